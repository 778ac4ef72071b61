//! A QR factorisation that takes its rows a chunk at a time.

use faer::linalg::triangular_solve::solve_upper_triangular_in_place;
use faer::{ColMut, Mat, MatMut};
use ndarray::{Array2, ArrayView2, ShapeBuilder, s};
use rayon::prelude::*;

use crate::Rows;
use crate::backend::{Backend, Selected, Window};
use crate::dense::{as_faer, as_faer_mut, pool};
use crate::vector::add_scaled;

/// The fewest entries worth copying on another thread.
const COPY_GRAIN: usize = 1 << 15;

/// The upper-triangular `R` of a streamed Householder QR of `[J | r]`.
///
/// It knows how far right each of its rows is filled and does no work beyond. Chunks may come in
/// any order; in order of their last column, a block-banded problem stays banded.
#[derive(Clone, Debug)]
pub struct Triangle {
    unknowns: usize,
    /// Column-major, `unknowns + 1` square.
    entries: Vec<f64>,
    /// For each unknown before the tail: its row is zero from this column up to the tail.
    fill: Vec<usize>,
    scratch: Scratch,
}

impl Triangle {
    /// Starts as `diag(ridge)`, whose entries may be zero, with no residual. The last `tail`
    /// unknowns are dense columns that any row may touch without widening the band.
    pub fn new(ridge: &[f64], tail: usize) -> Self {
        Self::with_ridge(ridge, &vec![0.0; ridge.len()], tail)
    }

    /// As [`Triangle::new`], the diagonal rows having these residuals.
    pub fn with_ridge(ridge: &[f64], residual: &[f64], tail: usize) -> Self {
        let unknowns = ridge.len();
        assert_eq!(residual.len(), unknowns, "one residual per unknown");
        assert!(tail <= unknowns, "the tail is longer than the unknowns");
        let size = unknowns + 1;
        let mut triangle = Self {
            unknowns,
            entries: vec![0.0; size * size],
            fill: (1..=unknowns - tail).collect(),
            scratch: Scratch(Mat::new()),
        };
        for (index, (&ridge, &residual)) in ridge.iter().zip(residual).enumerate() {
            if ridge == 0.0 {
                triangle.add_remainder(residual);
            } else {
                triangle.entries[index * size + index] = ridge;
                triangle.entries[unknowns * size + index] = residual;
            }
        }
        triangle
    }

    /// The `d` that minimises `|J d + r|`. An unknown with a zero pivot gets zero.
    ///
    /// Only a zero column has a zero pivot: columns that depend on each other need a ridge.
    pub fn step(&self) -> Vec<f64> {
        let residual = &self.column(self.unknowns)[..self.unknowns];
        let mut step: Vec<f64> = residual.iter().map(|value| -value).collect();
        for index in (0..self.unknowns).rev() {
            let column = self.column(index);
            let pivot = column[index];
            let value = if pivot == 0.0 { 0.0 } else { step[index] / pivot };
            step[index] = value;
            add_scaled(&mut step[..index], -value, &column[..index]);
        }
        step
    }

    /// The minimum of `|J d + r|²`.
    pub fn remainder(&self) -> f64 {
        self.column(self.unknowns)[self.unknowns].powi(2)
    }

    /// All of `R`, with the residual's column and row last.
    pub fn matrix(&self) -> ArrayView2<'_, f64> {
        let size = self.unknowns + 1;
        ArrayView2::from_shape((size, size).f(), &self.entries).expect("the entries are square")
    }

    /// `R⁻¹ right`, for as many of the first unknowns as `right` has rows. It is not finite if a
    /// pivot is zero.
    pub fn solve(&self, mut right: Array2<f64>) -> Array2<f64> {
        let factor = self.matrix().slice_move(s![..right.nrows(), ..right.nrows()]);
        solve_upper_triangular_in_place(as_faer(factor), as_faer_mut(&mut right), pool());
        right
    }

    fn column(&self, index: usize) -> &[f64] {
        let size = self.unknowns + 1;
        &self.entries[index * size..][..size]
    }

    /// Adds a row that has a residual and no unknowns.
    fn add_remainder(&mut self, residual: f64) {
        let corner = self.entries.last_mut().expect("the residual has a column");
        *corner = corner.hypot(residual);
    }

    /// Adds a chunk of rows to the problem.
    pub fn absorb(&mut self, rows: Rows) {
        let (count, stored) = (rows.count, rows.matrix(self.unknowns));
        let columns: Vec<usize> = rows.unknowns().chain([self.unknowns]).collect();
        if count == 0 {
            return;
        }
        let (body, size) = (self.fill.len(), self.unknowns + 1);
        let banded = &columns[..columns.partition_point(|&column| column < body)];
        let start = banded.first().map_or(body, |&first| first);
        let mut end = banded.last().map_or(body, |last| last + 1);
        // Eliminating a column mixes the chunk with that row of R: each inherits the other's fill.
        let mut row = start;
        while row < end {
            end = end.max(self.fill[row]);
            self.fill[row] = end;
            row += 1;
        }
        let window = Window { band: start..end, tail: body..size, fill: &self.fill };

        let mut chunk = self.scratch.matrix(count, window.columns().count());
        let sources: Vec<_> = window.columns().map(|j| columns.binary_search(&j)).collect();
        let stage = |(target, source): (ColMut<f64>, &Result<usize, usize>)| {
            let (mut used, mut padding) = target.as_mat_mut().split_at_row_mut(count);
            padding.fill(0.0);
            match source {
                Ok(index) => used.copy_from(stored.subcols(*index, 1)),
                Err(_) => used.fill(0.0),
            }
        };
        let share = COPY_GRAIN.div_ceil(count);
        let targets = chunk.as_mut().par_col_iter_mut();
        targets.zip(&sources).with_min_len(share).for_each(stage);

        let factor = MatMut::from_column_major_slice_mut(&mut self.entries, size, size);
        Selected::update_triangle(factor, chunk, &window);
    }
}

/// Storage for the chunk being absorbed. A clone starts empty: the contents are never read again.
#[derive(Debug)]
struct Scratch(Mat<f64>);

impl Scratch {
    /// An aligned matrix of stale values, its height rounded up to whole SIMD vectors.
    fn matrix(&mut self, rows: usize, columns: usize) -> MatMut<'_, f64> {
        let rows = rows.next_multiple_of(8);
        // An odd number of cache lines per column keeps the columns out of each other's cache sets.
        let stride = rows | 8;
        if self.0.nrows() < stride * columns {
            self.0 = Mat::zeros(stride * columns, 1);
        }
        let entries = self.0.col_as_slice_mut(0);
        MatMut::from_column_major_slice_with_stride_mut(entries, rows, columns, stride)
    }
}

impl Clone for Scratch {
    fn clone(&self) -> Self {
        Self(Mat::new())
    }
}
