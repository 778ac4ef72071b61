//! The factorisations on the system's LAPACK, which uses its own threads.

use ndarray::ArrayView2;
use ndarray_linalg::{JobSvd, Lapack as Routines, MatrixLayout, SVDDCInto, UPLO};

use super::{Backend, Decomposition};

pub(crate) struct Lapack;

impl Backend for Lapack {
    const NAME: &str = "lapack";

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
