//! The rows that readings give.

use std::collections::BTreeMap;

use faer::{Mat, MatMut};
use porepinn_optim::Householder;
use porepinn_physics::{Point, Problem, Quantity};

use super::Block;
use crate::{Gradient, Space, Window};

/// The derivatives of a quantity at some points by a window's weights. The rows on the same patches
/// are reduced to a triangle, so that many readings cost the factorisation no more than a few.
pub struct Observed {
    /// Their weights are all one.
    pub blocks: Vec<Block>,
    /// The points of each block, and the reduction of their rows.
    reductions: Vec<(Vec<usize>, Householder)>,
    factors: Vec<f64>,
}

impl Observed {
    /// Each point's row is multiplied by its own one of the `factors`.
    pub fn new(problem: &Problem, window: &Window, quantity: &Quantity, points: &[Point], factors: Vec<f64>) -> Self {
        let (runs, mut first) = (Space { windows: vec![window.clone()] }.gradients(problem, quantity, points), 0);
        let mut sources: Vec<Vec<(&Gradient, usize)>> = vec![Vec::new(); points.len()];
        for (values, gradients) in &runs {
            for gradient in gradients {
                gradient
                    .points
                    .iter()
                    .enumerate()
                    .for_each(|(row, point)| sources[first + point].push((gradient, row)));
            }
            first += values.len();
        }
        // Each run of columns is named by its patch, its start and its length.
        let mut groups: BTreeMap<Vec<[usize; 3]>, Vec<usize>> = BTreeMap::new();
        for (point, sources) in sources.iter().enumerate() {
            let ranges = sources.iter().flat_map(|(gradient, _)| {
                gradient.columns.iter().map(|(range, _)| [gradient.patch.1, range.start, range.len()])
            });
            let mut ranges: Vec<_> = ranges.collect();
            ranges.sort_unstable();
            ranges.dedup();
            groups.entry(ranges).or_default().push(point);
        }
        let reduce = |(ranges, members): (Vec<[usize; 3]>, Vec<usize>)| {
            let start = |patch: usize, first: usize| {
                ranges.iter().take_while(|range| range[..2] != [patch, first]).map(|range| range[2]).sum::<usize>()
            };
            let mut rows = Mat::zeros(members.len(), ranges.iter().map(|range| range[2]).sum());
            for (row, &point) in members.iter().enumerate() {
                for &(gradient, own) in &sources[point] {
                    for (range, slopes) in &gradient.columns {
                        let start = start(gradient.patch.1, range.start);
                        (0..range.len())
                            .for_each(|column| rows[(row, start + column)] += factors[point] * slopes[(own, column)]);
                    }
                }
            }
            let (reflectors, count) = (Householder::dense(rows.as_mut()), rows.nrows().min(rows.ncols()));
            let part = |ranges: &[[usize; 3]]| {
                let mut part = Mat::zeros(count, window.patches[ranges[0][0]].columns());
                ranges.iter().for_each(|&[patch, first, width]| {
                    part.subcols_mut(first, width).copy_from(rows.submatrix(0, start(patch, first), count, width))
                });
                (ranges[0][0], part)
            };
            (
                Block { parts: ranges.chunk_by(|a, b| a[0] == b[0]).map(part).collect(), weights: vec![1.0; count] },
                (members, reflectors),
            )
        };
        let (blocks, reductions) = groups.into_iter().map(reduce).unzip();
        Self { blocks, reductions, factors }
    }

    /// The residuals of each block, from those at the points; and the rest, which no weight moves.
    pub fn rows(&self, residuals: &[f64]) -> (Vec<Vec<f64>>, Vec<f64>) {
        let mut rest = Vec::new();
        let reduce = |((members, reflectors), block): (&(Vec<usize>, Householder), &Block)| {
            let mut rows: Vec<_> = members.iter().map(|&point| self.factors[point] * residuals[point]).collect();
            reflectors.apply_transpose(MatMut::from_column_major_slice_mut(&mut rows, members.len(), 1));
            rest.extend(rows.split_off(block.weights.len()));
            rows
        };
        (self.reductions.iter().zip(&self.blocks).map(reduce).collect(), rest)
    }
}
