//! Normal equations that take their rows a chunk at a time.

use std::ops::Range;

use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::{Accum, Mat, Par};
use rayon::prelude::*;

use crate::Rows;
use crate::dense::{pieces, strips};
use crate::vector::dot;

/// Tile sides are multiples of the height of faer's widest kernel.
const TILE_UNIT: usize = 48;

/// `JᵀJ` and `Jᵀr`.
#[derive(Clone, Debug)]
pub struct Gram {
    /// Only the lower triangle is kept.
    lower: Mat<f64>,
    gradient: Vec<f64>,
}

impl Gram {
    /// The normal equations of no rows in this many unknowns.
    pub fn new(unknowns: usize) -> Self {
        Self { lower: Mat::zeros(unknowns, unknowns), gradient: vec![0.0; unknowns] }
    }

    /// Forgets every row.
    pub fn clear(&mut self) {
        self.gradient.fill(0.0);
        for column in 0..self.gradient.len() {
            self.lower.col_as_slice_mut(column)[column..].fill(0.0);
        }
    }

    /// Adds a chunk of rows, touching only the blocks of its columns.
    pub fn absorb(&mut self, rows: Rows) {
        let stored = rows.matrix(self.gradient.len());
        if rows.count == 0 {
            return;
        }
        let width = stored.ncols() - 1;
        let side = tile_side(width);
        let ranges: Vec<_> = joined(rows.columns).into_iter().flat_map(|range| pieces(range, side)).collect();
        let mut rest = stored;
        let mut parts = Vec::with_capacity(ranges.len());
        for range in &ranges {
            let part;
            (part, rest) = rest.split_at_col(range.len());
            parts.push(part);
        }

        let mut tiles = Vec::new();
        for (j, strip) in strips(self.lower.as_mut(), ranges.iter().cloned()).into_iter().enumerate() {
            let below = strips(strip.transpose_mut(), ranges[j..].iter().cloned());
            tiles.extend((j..).zip(below).map(|(i, tile)| (i, j, tile.transpose_mut())));
        }
        tiles.into_par_iter().with_max_len(1).for_each(|(i, j, tile)| {
            let (left, right) = (parts[i].transpose(), parts[j]);
            if i == j {
                let (lower, full) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
                triangular::matmul(tile, lower, Accum::Add, left, full, right, full, 1.0, Par::Seq);
            } else {
                matmul(tile, Accum::Add, left, right, 1.0, Par::Seq);
            }
        });

        let column = |index: usize| &rows.values[index * rows.stride..][..rows.count];
        let slopes = (0..width).into_par_iter().with_min_len(4 * TILE_UNIT);
        let slopes: Vec<f64> = slopes.map(|index| dot(column(index), column(width))).collect();
        for (unknown, slope) in rows.unknowns().zip(slopes) {
            self.gradient[unknown] += slope;
        }
    }

    /// `Jᵀr`, the gradient of `|r|²/2`.
    pub fn gradient(&self) -> &[f64] {
        &self.gradient
    }

    /// The diagonal of `JᵀJ`: the squared norm of each column.
    pub fn diagonal(&self) -> Vec<f64> {
        self.lower.diagonal().column_vector().iter().copied().collect()
    }

    /// One column of `JᵀJ`, from the diagonal down.
    pub(crate) fn lower_column(&self, index: usize) -> &[f64] {
        &self.lower.col_as_slice(index)[index..]
    }
}

/// Large tiles multiply fastest, but each thread needs about four to even out the load.
fn tile_side(width: usize) -> usize {
    let threads = rayon::current_num_threads();
    let across = if threads == 1 { 1 } else { (8 * threads).isqrt() };
    width.div_ceil(across).next_multiple_of(TILE_UNIT).clamp(TILE_UNIT, 8 * TILE_UNIT)
}

/// The same columns, with ranges that touch made one.
fn joined(ranges: &[Range<usize>]) -> Vec<Range<usize>> {
    let mut joined: Vec<Range<usize>> = Vec::new();
    for range in ranges.iter().filter(|range| !range.is_empty()) {
        match joined.last_mut() {
            Some(last) if last.end == range.start => last.end = range.end,
            _ => joined.push(range.clone()),
        }
    }
    joined
}
