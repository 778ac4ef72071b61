//! The factorisations in pure Rust, built on faer.

use faer::diag::DiagMut;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::matmul::matmul;
use faer::linalg::svd::{ComputeSvdVectors, svd, svd_scratch};
use faer::linalg::triangular_solve::solve_lower_triangular_in_place;
use faer::prelude::{Reborrow, ReborrowMut, default};
use faer::{Accum, Mat, MatMut, Par};
use ndarray::{Array2, ArrayView2};

use super::sweep::sweep;
use super::{Backend, Decomposition};
use crate::dense::{as_faer, pieces, pool, strips};

/// Below this many singular values, threads cost more than they save.
const PARALLEL_SVD: usize = 256;

pub(crate) struct Faer;

impl Backend for Faer {
    const NAME: &str = "faer";

    fn cholesky(entries: &mut [f64], size: usize) -> bool {
        // Wide strips save memory traffic, but each thread needs several.
        let wide = size >= 750 * rayon::current_num_threads().max(2);
        let width = if wide { 96 } else { 48 };
        let matrix = MatMut::from_column_major_slice_mut(entries, size, size);
        let mut blocks: Vec<_> = strips(matrix, pieces(0..size, width))
            .into_iter()
            .enumerate()
            .map(|(index, strip)| strip.split_at_row_mut(index * width).1)
            .collect();
        sweep(&mut blocks, size * width * width, factor_strip, |done, (), strip| {
            let panel = done.rb().subrows(done.nrows() - strip.nrows(), strip.nrows());
            let head = panel.subrows(0, strip.ncols()).transpose();
            matmul(strip.rb_mut(), Accum::Add, panel, head, -1.0, Par::Seq);
        })
    }

    fn svd(matrix: ArrayView2<f64>) -> Option<Decomposition> {
        let (rows, columns) = matrix.dim();
        let rank = rows.min(columns);
        let threads = if rank < PARALLEL_SVD { Par::Seq } else { pool() };
        let thin = ComputeSvdVectors::Thin;
        let scratch = svd_scratch::<f64>(rows, columns, thin, thin, threads, default());
        let (mut left, mut right) = (Mat::zeros(rows, rank), Mat::zeros(columns, rank));
        let mut values = vec![0.0; rank];
        svd(
            as_faer(matrix),
            DiagMut::from_slice_mut(&mut values),
            Some(left.as_mut()),
            Some(right.as_mut()),
            threads,
            MemStack::new(&mut MemBuffer::new(scratch)),
            default(),
        )
        .ok()?;
        let array = |from: Mat<f64>| Array2::from_shape_fn(from.shape(), |index| from[index]);
        Some((array(left), values, array(right)))
    }
}

/// Factors the square head of a strip of columns and solves for the rows below it.
fn factor_strip(strip: &mut MatMut<f64>) -> Option<()> {
    let width = strip.ncols();
    let (mut head, below) = strip.rb_mut().split_at_row_mut(width);
    let mut scratch = MemBuffer::new(cholesky_in_place_scratch::<f64>(width, Par::Seq, default()));
    let stack = MemStack::new(&mut scratch);
    cholesky_in_place(head.rb_mut(), default(), Par::Seq, stack, default()).ok()?;
    solve_lower_triangular_in_place(head.rb(), below.transpose_mut(), Par::Seq);
    Some(())
}
