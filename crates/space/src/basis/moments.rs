//! From values at the points of a rule to their moments against orthonormal polynomials.

use std::sync::Arc;

use faer::linalg::matmul::matmul;
use faer::linalg::triangular_solve::solve_upper_triangular_in_place;
use faer::{Accum, Mat, MatMut, MatRef, Par};
use porepinn_optim::Householder;

use super::{Degree, Features, Inputs, Rule, Units, gauss, legendre};

/// Keeps the fit of a unit that a cut patch cannot tell from the others finite.
const RIDGE: f64 = 1e-13;

pub(crate) enum Moments {
    /// Each point is a row of its own.
    Points(usize),
    /// Over a box, taken one axis at a time: the weighted polynomials at each axis's nodes.
    Tensor(Arc<Units>, Vec<(usize, Mat<f64>)>),
    /// Over any other shape: `Qᵀ` times the roots of the weights, and `R`, of the units' values.
    Dense(Arc<Units>, Mat<f64>, Mat<f64>),
}

impl Moments {
    /// Against the polynomials of a degree in these `inputs`, which on a box must span it.
    pub fn new(rule: &Rule, degree: Degree, inputs: impl FnOnce() -> Inputs) -> Self {
        let units = Units::of(degree);
        if let Some(counts) = rule.counts {
            let along = |axis: usize| {
                let (nodes, rows) = (gauss(counts[axis]), usize::from(degree[axis]) + 1);
                let table = legendre(&nodes.iter().map(|node| 2.0 * node.0 - 1.0).collect::<Vec<_>>(), degree[axis], 0);
                (axis, Mat::from_fn(nodes.len(), rows, |node, power| nodes[node].1 * table[power * nodes.len() + node]))
            };
            return Self::Tensor(units, (0..4).filter(|&axis| counts[axis] > 1).map(along).collect());
        }
        let (total, count, width) = (rule.weights.iter().sum::<f64>(), rule.points.len(), units.powers.len());
        let roots: Vec<_> = rule.weights.iter().map(|weight| (weight / total).sqrt()).collect();
        let mut triangle = Features::new(&inputs(), degree, [[0; 4]].into_iter()).matrix(&roots);
        triangle.resize_with(count + width, width, |row, column| if row - count == column { RIDGE } else { 0.0 });
        let (reflectors, mut basis) = (Householder::dense(triangle.as_mut()), Mat::identity(count + width, width));
        reflectors.apply(basis.as_mut());
        let weighted = Mat::from_fn(width, count, |test, point| roots[point] * basis[(point, test)]);
        Self::Dense(units, weighted, triangle.subrows(0, width).to_owned())
    }

    /// The level of each row's polynomial; none for points.
    pub fn levels(&self) -> Option<&[f64]> {
        match self {
            Self::Points(_) => None,
            Self::Tensor(units, _) | Self::Dense(units, ..) => Some(&units.levels),
        }
    }

    pub fn rows(&self) -> usize {
        if let Self::Points(count) = self { *count } else { self.levels().map_or(0, <[f64]>::len) }
    }

    /// Writes the moments of each of the columns that `values` holds one after another.
    pub fn apply(&self, values: &[f64], mut target: MatMut<f64>) {
        let columns = target.ncols();
        let matrix = MatRef::from_column_major_slice(values, values.len() / columns, columns);
        match self {
            Self::Points(_) => target.copy_from(matrix),
            Self::Dense(_, weighted, _) => matmul(target, Accum::Replace, weighted, matrix, 1.0, Par::Seq),
            Self::Tensor(units, axes) => {
                // Each product sums over the fastest axis, and puts its moments slowest.
                let (mut partial, mut strides, mut stride) = (Vec::new(), [0; 4], columns);
                for (step, (axis, table)) in axes.iter().enumerate() {
                    let source = if step == 0 { values } else { &partial };
                    let (rest, powers) = (source.len() / table.nrows(), table.ncols());
                    let mut next = vec![0.0; rest * powers];
                    let into = MatMut::from_column_major_slice_mut(&mut next, rest, powers);
                    let source = MatRef::from_row_major_slice(source, rest, table.nrows());
                    matmul(into, Accum::Replace, source, table, 1.0, Par::Seq);
                    (partial, strides[*axis]) = (next, stride);
                    stride *= powers;
                }
                let all = if axes.is_empty() { values } else { &partial };
                for (row, powers) in units.powers.iter().enumerate() {
                    let start: usize = (0..4).map(|axis| strides[axis] * usize::from(powers[axis])).sum();
                    (0..columns).for_each(|column| target[(row, column)] = all[start + column]);
                }
            }
        }
    }

    pub fn of(&self, values: &[f64]) -> Vec<f64> {
        let mut moments = vec![0.0; self.rows()];
        self.apply(values, MatMut::from_column_major_slice_mut(&mut moments, self.rows(), 1));
        moments
    }

    /// The moments of the output that has these weights, or the transpose of that map.
    pub fn of_weights(&self, weights: &[f64], transposed: bool) -> Vec<f64> {
        match self {
            Self::Dense(_, _, triangle) if triangle.ncols() == weights.len() => {
                let triangle = if transposed { triangle.transpose() } else { triangle.as_ref() };
                (triangle * faer::ColRef::from_slice(weights)).iter().copied().collect()
            }
            _ => weights.to_vec(),
        }
    }

    /// The weights of the output that is nearest to these values.
    pub fn fit(&self, values: &[f64]) -> Vec<f64> {
        // Fitting the change from one value keeps a datum out of the rounding.
        let mut weights = self.of(&values.iter().map(|value| value - values[0]).collect::<Vec<_>>());
        if let Self::Dense(_, _, triangle) = self {
            let column = MatMut::from_column_major_slice_mut(&mut weights, triangle.nrows(), 1);
            solve_upper_triangular_in_place(triangle.as_ref(), column, Par::Seq);
        }
        weights[0] += values[0];
        weights
    }
}
