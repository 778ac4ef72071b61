//! From values at the points of a rule to their moments against orthonormal polynomials.

use std::collections::BTreeMap;
use std::sync::Arc;

use faer::linalg::matmul::matmul;
use faer::linalg::triangular_solve::solve_upper_triangular_in_place;
use faer::{Accum, Mat, MatMut, MatRef, Par};
use porepinn_optim::Householder;
use porepinn_physics::{Point, TIME};

use super::{Degree, Features, Inputs, Rule, Units, gauss, legendre};

/// Keeps the fit of a unit that a cut patch cannot tell from the others finite.
const RIDGE: f64 = 1e-13;

pub(crate) enum Moments {
    /// Each point is a row of its own.
    Points(usize),
    /// Over a box, taken one axis at a time: the weighted polynomials at each axis's nodes.
    Tensor(Arc<Units>, Vec<(usize, Mat<f64>)>),
    /// Over any other shape.
    Dense(Arc<Units>, Cut),
}

/// The moments over a shape in space, taken at each of some times, or over a shape that moves.
pub(crate) struct Cut {
    /// `Qᵀ` of the units' values on the shape, times the roots of the weights.
    weighted: Mat<f64>,
    /// The weighted polynomials at each time.
    in_time: Mat<f64>,
    /// The row of the first and the column of the second that make each moment.
    factors: Vec<(usize, usize)>,
    /// `R` of all the units' values.
    triangle: Mat<f64>,
}

/// The weighted polynomials at the nodes of a Gauss rule.
fn table(count: usize, degree: u8) -> Mat<f64> {
    let nodes = gauss(count);
    let values = legendre(&nodes.iter().map(|node| 2.0 * node.0 - 1.0).collect::<Vec<_>>(), degree, 0);
    Mat::from_fn(count, usize::from(degree) + 1, |node, power| nodes[node].1 * values[power * count + node])
}

impl Cut {
    fn new(rule: &Rule, degree: Degree, inputs: impl FnOnce(&[Point]) -> Inputs) -> Self {
        let (count, in_time) = (rule.points.len() / rule.times, if rule.times > 1 { degree[TIME] } else { 0 });
        let split = |[x, y, z, time]: Degree| {
            if rule.times > 1 { ([x, y, z, 0], usize::from(time)) } else { ([x, y, z, time], 0) }
        };
        let (own, total) = (Units::of(split(degree).0), rule.weights[..count].iter().sum::<f64>());
        let (roots, width): (Vec<_>, _) =
            (rule.weights[..count].iter().map(|weight| (weight / total).sqrt()).collect(), own.powers.len());
        let mut upper =
            Features::new(&inputs(&rule.points[..count]), split(degree).0, [[0; 4]].into_iter()).matrix(&roots);
        upper.resize_with(count + width, width, |row, column| if row - count == column { RIDGE } else { 0.0 });
        let (reflectors, mut basis) = (Householder::dense(upper.as_mut()), Mat::identity(count + width, width));
        reflectors.apply(basis.as_mut());
        let sign = |test: usize| upper[(test, test)].signum();
        let weighted = Mat::from_fn(width, count, |test, point| sign(test) * roots[point] * basis[(point, test)]);
        let factors: Vec<_> =
            Units::of(degree).powers.iter().map(|&powers| (own.places[&split(powers).0], split(powers).1)).collect();
        let entry = |(test, a): (usize, usize), (unit, b): (usize, usize)| {
            if a == b { sign(test) * upper[(test, unit)] } else { 0.0 }
        };
        let triangle = Mat::from_fn(factors.len(), factors.len(), |test, unit| entry(factors[test], factors[unit]));
        Self { weighted, in_time: table(rule.times, in_time), factors, triangle }
    }

    fn apply(&self, values: &[f64], mut target: MatMut<f64>) {
        let (count, times) = (self.weighted.ncols(), self.in_time.nrows());
        let mut partial = Mat::zeros(self.weighted.nrows(), values.len() / count);
        matmul(
            &mut partial,
            Accum::Replace,
            &self.weighted,
            MatRef::from_column_major_slice(values, count, values.len() / count),
            1.0,
            Par::Seq,
        );
        for column in 0..target.ncols() {
            for (row, &(test, power)) in self.factors.iter().enumerate() {
                target[(row, column)] =
                    (0..times).map(|time| self.in_time[(time, power)] * partial[(test, column * times + time)]).sum();
            }
        }
    }
}

impl Moments {
    /// Against the polynomials of a degree in the `inputs` of some points, which on a box must span it.
    pub fn new(rule: &Rule, degree: Degree, inputs: impl FnOnce(&[Point]) -> Inputs) -> Self {
        let Some(counts) = rule.counts else { return Self::Dense(Units::of(degree), Cut::new(rule, degree, inputs)) };
        let along = |axis: usize| (axis, table(counts[axis], degree[axis]));
        Self::Tensor(Units::of(degree), (0..4).filter(|&axis| counts[axis] > 1).map(along).collect())
    }

    /// The polynomials; none for points.
    pub fn units(&self) -> Option<&Units> {
        match self {
            Self::Points(_) => None,
            Self::Tensor(units, _) | Self::Dense(units, ..) => Some(units),
        }
    }

    /// For each moment of the last degree in time, the one of a degree less; and that last degree.
    pub fn last_in_time(&self) -> (BTreeMap<usize, usize>, u8) {
        let Some(units) = self.units() else { return (BTreeMap::new(), 0) };
        let last = units.powers.iter().map(|powers| powers[TIME]).max().unwrap_or(0);
        let pair = |(row, &[x, y, z, time]): (usize, &Degree)| {
            (time == last && last > 0).then(|| (row, units.places[&[x, y, z, time - 1]]))
        };
        (units.powers.iter().enumerate().filter_map(pair).collect(), last)
    }

    pub fn rows(&self) -> usize {
        if let Self::Points(count) = self { *count } else { self.units().map_or(0, |units| units.powers.len()) }
    }

    /// Writes the moments of each of the columns that `values` holds one after another.
    pub fn apply(&self, values: &[f64], mut target: MatMut<f64>) {
        let columns = target.ncols();
        let matrix = MatRef::from_column_major_slice(values, values.len() / columns, columns);
        match self {
            Self::Points(_) => target.copy_from(matrix),
            Self::Dense(_, cut) => cut.apply(values, target),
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
            Self::Dense(_, Cut { triangle, .. }) if triangle.ncols() == weights.len() => {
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
        if let Self::Dense(_, Cut { triangle, .. }) = self {
            let column = MatMut::from_column_major_slice_mut(&mut weights, triangle.nrows(), 1);
            solve_upper_triangular_in_place(triangle.as_ref(), column, Par::Seq);
        }
        weights[0] += values[0];
        weights
    }
}
