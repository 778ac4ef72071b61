//! Blocked Householder QR that skips the zeros below a staircase, and keeps its reflectors.
//!
//! A panel of reflectors is `I - V T Vᵀ` with `T` upper triangular (Schreiber and Van Loan 1989).

use faer::linalg::matmul::matmul;
use faer::prelude::{Reborrow, ReborrowMut};
use faer::{Accum, Mat, MatMut, MatRef, Par};
use pulp::{Arch, Simd, WithSimd};
use rayon::prelude::*;

use crate::vector::{AddScaled, Dot};

/// The columns of a panel, in small and in large matrices.
const WIDTHS: [usize; 2] = [24, 48];

/// Panels up to this wide are factored a column at a time.
const LEAF: usize = 8;

/// The columns that one thread updates at a time. It is fixed, so that any number give the same bits.
const STRIP: usize = 192;

/// A column with a smaller squared norm counts as zero, for its squares are lost to underflow.
const NEGLIGIBLE: f64 = f64::MIN_POSITIVE / f64::EPSILON;

struct Panel {
    first: usize,
    vectors: Mat<f64>,
    weights: Mat<f64>,
}

/// The orthogonal factor of a QR factorisation.
pub struct Householder(Vec<Panel>);

impl Householder {
    /// Replaces `matrix` with its triangular factor. Column `j` is zero from row `stair(j)` on,
    /// which never falls. Gives up as soon as `stop` says so.
    pub fn new(mut matrix: MatMut<f64>, stair: impl Fn(usize) -> usize, stop: &dyn Fn() -> bool) -> Option<Self> {
        let (rows, columns) = matrix.shape();
        let (pivots, width) = (rows.min(columns), WIDTHS[usize::from(columns > 600)]);
        let mut panels = Vec::new();
        for first in (0..pivots).step_by(width) {
            if stop() {
                return None;
            }
            let width = width.min(pivots - first);
            let height = stair(first + width - 1).clamp(first + width, rows) - first;
            let block = matrix.rb_mut().submatrix_mut(first, first, height, columns - first);
            let (mut head, rest) = block.split_at_col_mut(width);
            let (mut vectors, mut weights) = (head.to_owned(), Mat::zeros(width, width));
            head.fill(0.0);
            factor_panel(vectors.as_mut(), head.subrows_mut(0, width), weights.as_mut());
            let transposed = vectors.transpose().to_owned();
            let update = |strip| reflect(vectors.as_ref(), transposed.as_ref(), weights.transpose(), strip);
            if rest.ncols() > 2 * STRIP {
                rest.par_col_chunks_mut(STRIP).for_each(update);
            } else {
                update(rest);
            }
            panels.push(Panel { first, vectors, weights });
        }
        Some(Self(panels))
    }

    /// The same for a matrix with no zeros to skip.
    pub fn dense(matrix: MatMut<f64>) -> Self {
        Self::new(matrix, |_| usize::MAX, &|| false).expect("nothing stops it")
    }

    /// Multiplies by `Qᵀ`.
    pub fn apply_transpose(&self, mut target: MatMut<f64>) {
        for Panel { first, vectors, weights } in &self.0 {
            let rows = target.rb_mut().subrows_mut(*first, vectors.nrows());
            reflect(vectors.as_ref(), vectors.transpose(), weights.transpose(), rows);
        }
    }

    /// Multiplies by `Q`.
    pub fn apply(&self, mut target: MatMut<f64>) {
        for Panel { first, vectors, weights } in self.0.iter().rev() {
            let rows = target.rb_mut().subrows_mut(*first, vectors.nrows());
            reflect(vectors.as_ref(), vectors.transpose(), weights.as_ref(), rows);
        }
    }
}

/// Subtracts `vectors weights transposed target` from `target`.
fn reflect(vectors: MatRef<f64>, transposed: MatRef<f64>, weights: MatRef<f64>, target: MatMut<f64>) {
    let mut work = Mat::zeros(vectors.ncols(), 2 * target.ncols());
    let (mut inner, mut change) = work.as_mut().split_at_col_mut(target.ncols());
    matmul(&mut inner, Accum::Replace, transposed, &target, 1.0, Par::Seq);
    matmul(&mut change, Accum::Replace, weights, &inner, 1.0, Par::Seq);
    matmul(target, Accum::Add, vectors, &change, -1.0, Par::Seq);
}

/// Factors a panel by halves (Elmroth and Gustavson 2000), leaving `V` in its place.
fn factor_panel(panel: MatMut<f64>, triangle: MatMut<f64>, weights: MatMut<f64>) {
    let width = panel.ncols();
    if width <= LEAF {
        return Arch::new().dispatch(Leaf { panel, triangle, weights });
    }
    let half = (width / 2).next_multiple_of(LEAF);
    let (mut left, mut right) = panel.split_at_col_mut(half);
    let (first_triangle, mut corner, _, second_triangle) = triangle.split_at_mut(half, half);
    let (mut first, coupling, _, mut second) = weights.split_at_mut(half, half);
    factor_panel(left.rb_mut(), first_triangle, first.rb_mut());
    reflect(left.rb(), left.rb().transpose(), first.rb().transpose(), right.rb_mut());
    let (mut above, mut below) = right.split_at_row_mut(half);
    corner.copy_from(&above);
    above.fill(0.0);
    factor_panel(below.rb_mut(), second_triangle, second.rb_mut());

    // T₁₂ = -T₁ (V₁ᵀ V₂) T₂
    let (mut inner, mut partial) = (Mat::zeros(half, width - half), Mat::zeros(half, width - half));
    matmul(&mut inner, Accum::Replace, left.rb().split_at_row(half).1.transpose(), &below, 1.0, Par::Seq);
    matmul(&mut partial, Accum::Replace, &first, &inner, 1.0, Par::Seq);
    matmul(coupling, Accum::Replace, &partial, &second, -1.0, Par::Seq);
}

struct Leaf<'a> {
    panel: MatMut<'a, f64>,
    triangle: MatMut<'a, f64>,
    weights: MatMut<'a, f64>,
}

impl WithSimd for Leaf<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { panel, mut triangle, mut weights } = self;
        let contiguous = |column| faer::ColMut::try_as_col_major_mut(column).expect("the panel is column-major");
        let mut columns: Vec<&mut [f64]> =
            panel.col_iter_mut().map(|column| contiguous(column).as_slice_mut()).collect();
        for j in 0..columns.len() {
            let (earlier, rest) = columns.split_at_mut(j);
            let (vector, later) = rest.split_first_mut().expect("column j exists");
            (0..j).for_each(|i| triangle[(i, j)] = std::mem::take(&mut vector[i]));
            let pivot = std::mem::take(&mut vector[j]);
            let squared = Dot(vector, vector).with_simd(simd);
            if squared < NEGLIGIBLE {
                triangle[(j, j)] = pivot;
                continue;
            }
            let reflected = -(pivot * pivot + squared).sqrt().copysign(pivot);
            let (tau, factor) = ((reflected - pivot) / reflected, 1.0 / (pivot - reflected));
            vector.iter_mut().for_each(|entry| *entry *= factor);
            (vector[j], triangle[(j, j)], weights[(j, j)]) = (1.0, reflected, tau);
            for column in later {
                let change = -tau * Dot(vector, column).with_simd(simd);
                AddScaled(column, change, vector).with_simd(simd);
            }
            for (k, column) in earlier.iter().enumerate() {
                let overlap = -tau * Dot(column, vector).with_simd(simd);
                (0..=k).for_each(|i| weights[(i, j)] += overlap * weights[(i, k)]);
            }
        }
    }
}
