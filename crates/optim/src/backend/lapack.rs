//! The factorisations on the system's LAPACK, which uses its own threads.

use faer::MatMut;
use ndarray::ArrayView2;
use ndarray_linalg::{JobSvd, Lapack as Routines, MatrixLayout, SVDDCInto, UPLO};

use super::{Backend, Decomposition, Window};

pub(crate) struct Lapack;

impl Backend for Lapack {
    const NAME: &str = "lapack";

    // ndarray-linalg does not bind `tpqrt`, so the window is stacked on the chunk for `geqrf`.
    fn update_triangle(mut factor: MatMut<f64>, chunk: MatMut<f64>, window: &Window) {
        let indices: Vec<usize> = window.columns().collect();
        let height = indices.len() + chunk.nrows();
        let mut stack = Vec::with_capacity(height * indices.len());
        for (&column, below) in indices.iter().zip(chunk.col_iter()) {
            stack.extend(indices.iter().map(|&row| factor[(row, column)]));
            stack.extend(below.iter());
        }
        f64::householder(column_major(height, indices.len()), &mut stack).expect("geqrf fails only on a bad shape");
        for (position, reduced) in stack.chunks(height).enumerate() {
            for (&row, &value) in indices[..=position].iter().zip(reduced) {
                factor[(row, indices[position])] = value;
            }
        }
    }

    fn cholesky(entries: &mut [f64], size: usize) -> bool {
        size == 0 || f64::cholesky(column_major(size, size), UPLO::Lower, entries).is_ok()
    }

    fn svd(matrix: ArrayView2<f64>) -> Option<Decomposition> {
        let packed = matrix.as_standard_layout().into_owned();
        let (left, values, right) = packed.svddc_into(JobSvd::Some).ok()?;
        Some((left?, values.to_vec(), right?.reversed_axes()))
    }
}

fn column_major(rows: usize, columns: usize) -> MatrixLayout {
    let index = |size| i32::try_from(size).expect("the size fits LAPACK's integers");
    MatrixLayout::F { col: index(columns), lda: index(rows) }
}
