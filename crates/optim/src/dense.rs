//! Products and decompositions of ndarray matrices, and the bridge between ndarray and faer.

use std::ops::Range;

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};
use ndarray::{Array2, ArrayView2};

use crate::backend::{Backend, Selected};

/// The thin singular value decomposition `(U, s, V)`, with `matrix = U diag(s) Vᵀ` and `s`
/// descending. `None` if an entry is not finite or the iteration does not converge.
pub fn svd(matrix: ArrayView2<f64>) -> Option<(Array2<f64>, Vec<f64>, Array2<f64>)> {
    if matrix.is_empty() {
        let empty = |rows| Array2::zeros((rows, 0));
        return Some((empty(matrix.nrows()), Vec::new(), empty(matrix.ncols())));
    }
    let finite = matrix.iter().all(|value| value.is_finite());
    finite.then(|| Selected::svd(matrix))?
}

/// The product `a b`, for any strides; on the current rayon pool if `parallel`.
pub fn product(a: ArrayView2<f64>, b: ArrayView2<f64>, parallel: bool) -> Array2<f64> {
    let mut result = Array2::zeros((a.nrows(), b.ncols()));
    let threads = if parallel { pool() } else { Par::Seq };
    let target = as_faer_mut(&mut result);
    matmul(target, Accum::Replace, as_faer(a), as_faer(b), 1.0, threads);
    result
}

/// The current rayon pool, in faer's terms.
pub(crate) fn pool() -> Par {
    match rayon::current_num_threads() {
        1 => Par::Seq,
        threads => Par::rayon(threads),
    }
}

/// The same entries as a faer view.
pub(crate) fn as_faer(view: ArrayView2<'_, f64>) -> MatRef<'_, f64> {
    let ((rows, columns), strides) = (view.dim(), view.strides());
    // SAFETY: both libraries find entry (i, j) at pointer + i strides[0] + j strides[1], and the
    // result borrows those entries, shared, for the view's own lifetime.
    unsafe { MatRef::from_raw_parts(view.as_ptr(), rows, columns, strides[0], strides[1]) }
}

/// The entries of a row-major array as a mutable faer view.
pub(crate) fn as_faer_mut(array: &mut Array2<f64>) -> MatMut<'_, f64> {
    let (rows, columns) = array.dim();
    let entries = array.as_slice_mut().expect("the array is row-major");
    MatMut::from_row_major_slice_mut(entries, rows, columns)
}

/// Borrows ascending, disjoint ranges of columns all at once.
pub(crate) fn strips<'a>(
    mut matrix: MatMut<'a, f64>,
    ranges: impl IntoIterator<Item = Range<usize>>,
) -> Vec<MatMut<'a, f64>> {
    let mut strips = Vec::new();
    let mut position = 0;
    for range in ranges {
        let (left, right) = matrix.split_at_col_mut(range.end - position);
        strips.push(left.subcols_mut(range.start - position, range.len()));
        (matrix, position) = (right, range.end);
    }
    strips
}

/// Cuts a range into consecutive pieces of `width`; the last may be shorter.
pub(crate) fn pieces(range: Range<usize>, width: usize) -> impl Iterator<Item = Range<usize>> {
    let end = range.end;
    range.step_by(width).map(move |start| start..end.min(start + width))
}
