//! Blocked Householder QR of a triangle on top of a rectangle, as LAPACK's `tpqrt`.
//!
//! Reflector `j` is `I - τ u uᵀ` with `u = [e_j; v]`, so only `v` is stored, in the rectangle. A
//! panel of them is `I - U T Uᵀ` with `T` upper triangular (the compact WY form).

use std::cell::RefCell;
use std::ops::Range;

use faer::linalg::matmul::matmul;
use faer::prelude::{Reborrow, ReborrowMut};
use faer::{Accum, Mat, MatMut, MatRef, Par, unzip, zip};

use super::Window;
use super::sweep::sweep;
use crate::dense::{pieces, strips};
use crate::vector::{add_scaled, dot, scale};

/// Panel widths, both whole multiples of the height of faer's kernels. The wide one halves the
/// memory traffic, the narrow one the share of slow panel work.
const NARROW: usize = 24;
const WIDE: usize = 48;

/// Panels up to this wide are factored a column at a time.
const LEAF: usize = 8;

/// A column with a smaller squared norm counts as zero, for its squares are lost to underflow.
const NEGLIGIBLE: f64 = f64::MIN_POSITIVE / f64::EPSILON;

thread_local! {
    static WORK: RefCell<Mat<f64>> = RefCell::new(Mat::zeros(WIDE, 2 * WIDE));
}

/// Some adjacent columns of the triangle and of the rectangle.
struct Block<'a> {
    columns: Range<usize>,
    top: MatMut<'a, f64>,
    bottom: MatMut<'a, f64>,
}

/// What applying a factored block takes, besides `V` itself.
struct Panel {
    /// `Vᵀ`, copied once so that no product has to transpose it.
    transposed: Mat<f64>,
    /// `Tᵀ`.
    weights: Mat<f64>,
}

pub(super) fn update_triangle(factor: MatMut<f64>, chunk: MatMut<f64>, window: &Window) {
    let rows = chunk.nrows();
    let enough_blocks = chunk.ncols() >= (4 * WIDE * rayon::current_num_threads()).max(1000);
    let width = if rows >= 128 && enough_blocks { WIDE } else { NARROW };
    let ranges: Vec<_> = pieces(window.band.clone(), width).chain(pieces(window.tail.clone(), width)).collect();
    let mut blocks = Vec::with_capacity(ranges.len());
    let mut rest = chunk;
    for (top, columns) in strips(factor, ranges.iter().cloned()).into_iter().zip(ranges) {
        let bottom;
        (bottom, rest) = rest.split_at_col_mut(columns.len());
        blocks.push(Block { columns, top, bottom });
    }

    let factor_block = |block: &mut Block| {
        let width = block.columns.len();
        let mut panel = Panel { transposed: Mat::zeros(width, rows), weights: Mat::zeros(width, width) };
        factor_panel(
            block.top.rb_mut().subrows_mut(block.columns.start, width),
            block.bottom.rb_mut(),
            panel.transposed.as_mut(),
            panel.weights.as_mut(),
        );
        Some(panel)
    };
    let apply = |done: &Block, panel: &Panel, block: &mut Block| {
        let (first, last) = (done.columns.start, done.columns.end - 1);
        let start = block.columns.start;
        if start >= window.tail.start || start < window.fill[last] {
            reflect(
                done.bottom.rb(),
                panel.transposed.as_ref(),
                panel.weights.as_ref(),
                block.top.rb_mut().subrows_mut(first, done.columns.len()),
                block.bottom.rb_mut(),
            );
        }
    };
    sweep(&mut blocks, 4 * rows * width * width, factor_block, apply);
}

/// Multiplies `[top; bottom]` by `I - U Tᵀ Uᵀ`.
fn reflect(vectors: MatRef<f64>, transposed: MatRef<f64>, weights: MatRef<f64>, top: MatMut<f64>, bottom: MatMut<f64>) {
    with_work(top.shape(), |mut inner, mut change| {
        inner.copy_from(&top);
        matmul(&mut inner, Accum::Add, transposed, &bottom, 1.0, Par::Seq);
        matmul(&mut change, Accum::Replace, weights, &inner, -1.0, Par::Seq);
        matmul(bottom, Accum::Add, vectors, &change, 1.0, Par::Seq);
        zip!(top, &change).for_each(|unzip!(entry, change)| *entry += *change);
    });
}

/// Factors a panel by halves, so that most of the work is matrix products.
fn factor_panel(top: MatMut<f64>, bottom: MatMut<f64>, transposed: MatMut<f64>, weights: MatMut<f64>) {
    let width = top.ncols();
    if width <= LEAF {
        return factor_leaf(top, bottom, transposed, weights);
    }
    let half = (width / 2).next_multiple_of(LEAF);
    let (top_left, top_right, _, top_rest) = top.split_at_mut(half, half);
    let (mut left, mut right) = bottom.split_at_col_mut(half);
    let (mut left_rows, mut right_rows) = transposed.split_at_row_mut(half);
    let (mut first, _, coupling, mut second) = weights.split_at_mut(half, half);

    factor_panel(top_left, left.rb_mut(), left_rows.rb_mut(), first.rb_mut());
    reflect(left.rb(), left_rows.rb(), first.rb(), top_right, right.rb_mut());
    factor_panel(top_rest, right, right_rows.rb_mut(), second.rb_mut());

    // T₁₂ᵀ = -T₂ᵀ (V₂ᵀ V₁) T₁ᵀ
    with_work(coupling.shape(), |mut inner, mut partial| {
        matmul(&mut inner, Accum::Replace, &right_rows, &left, 1.0, Par::Seq);
        matmul(&mut partial, Accum::Replace, &inner, &first, 1.0, Par::Seq);
        matmul(coupling, Accum::Replace, &second, &partial, -1.0, Par::Seq);
    });
}

fn factor_leaf(mut top: MatMut<f64>, mut bottom: MatMut<f64>, mut transposed: MatMut<f64>, mut weights: MatMut<f64>) {
    let width = top.ncols();
    for j in 0..width {
        let (mut earlier, rest) = bottom.rb_mut().split_at_col_mut(j);
        let (current, mut later) = rest.split_at_col_mut(1);
        let vector = column_mut(current, 0);
        let squared = dot(vector, vector);
        if squared < NEGLIGIBLE {
            vector.fill(0.0);
            continue;
        }
        let pivot = top[(j, j)];
        let reflected = -(pivot * pivot + squared).sqrt().copysign(pivot);
        let tau = (reflected - pivot) / reflected;
        top[(j, j)] = reflected;
        scale(vector, 1.0 / (pivot - reflected));

        for k in j + 1..width {
            let column = column_mut(later.rb_mut(), k - j - 1);
            let change = -tau * (top[(j, k)] + dot(vector, column));
            top[(j, k)] += change;
            add_scaled(column, change, vector);
        }
        // Column j of T is -τ T Vᵀ v above its diagonal.
        weights[(j, j)] = tau;
        for k in 0..j {
            let overlap = -tau * dot(column_mut(earlier.rb_mut(), k), vector);
            for i in 0..=k {
                weights[(j, i)] += overlap * weights[(k, i)];
            }
        }
    }
    transposed.copy_from(bottom.transpose());
}

/// Lends two matrices of stale values, each at most a wide panel square.
fn with_work((rows, columns): (usize, usize), task: impl FnOnce(MatMut<f64>, MatMut<f64>)) {
    WORK.with_borrow_mut(|work| {
        let both = work.as_mut().submatrix_mut(0, 0, rows, 2 * columns);
        let (first, second) = both.split_at_col_mut(columns);
        task(first, second);
    });
}

/// One column of a column-major matrix.
fn column_mut(matrix: MatMut<'_, f64>, index: usize) -> &mut [f64] {
    let column = matrix.col_mut(index).try_as_col_major_mut();
    column.expect("the matrix is column-major").as_slice_mut()
}
