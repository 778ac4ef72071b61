//! One trust-region step of the parameters, inside their bounds.

use faer::Mat;
use ndarray::{Array1, Array2, Axis};
use porepinn_optim::{Householder, svd};
use porepinn_physics::{Parameter, Problem};

/// The share of its first guess within which a parameter is near zero.
const NEAR_ZERO: f64 = 0.1;

/// The least singular value, of columns of length one, that is told from zero.
const LEAST_SINGULAR: f64 = 1e-12;

/// For each fitted parameter that has a prior: its column, the slope of its row, and the row's residual.
pub(crate) fn priors(problem: &Problem, values: &[f64]) -> impl Iterator<Item = (usize, f64, f64)> {
    problem.fitted().into_iter().enumerate().filter_map(|(column, index)| {
        let (mean, deviation) = problem.parameters[index].prior?;
        Some((column, 1.0 / deviation, (values[index] - mean) / deviation))
    })
}

/// The step that leaves least of a residual, damped until no part exceeds `radius` (Levenberg 1944).
fn damped(rows: Array2<f64>, residual: &Array1<f64>, radius: f64) -> Array1<f64> {
    let Some((left, singular, right)) = (rows.ncols() > 0).then(|| svd(rows.view())).flatten() else {
        return Array1::zeros(rows.ncols());
    };
    let (projected, mut damping) = (left.t().dot(residual), (1e-7 * singular[0]).powi(2).max(f64::MIN_POSITIVE));
    loop {
        let step =
            right.dot(&singular.iter().zip(&projected).map(|(s, r)| -s * r / (s * s + damping)).collect::<Array1<_>>());
        if !step.iter().any(|change| change.abs() > radius) {
            return step;
        }
        damping *= 1.5;
    }
}

/// χ² near the present parameters, as a constant plus |rows δ + residual|².
#[derive(Clone)]
pub(crate) struct Reduced {
    rows: Array2<f64>,
    residual: Array1<f64>,
}

impl Reduced {
    /// From some blocks of rows, each with the residual as its last column, and the parameters' priors.
    pub fn new(problem: &Problem, values: &[f64], blocks: impl Iterator<Item = Mat<f64>>) -> Self {
        let count = problem.fitted().len();
        let mut triangle = Mat::zeros(count, count + 1);
        for (column, slope, residual) in priors(problem, values) {
            (triangle[(column, column)], triangle[(column, count)]) = (slope, residual);
        }
        for block in blocks {
            triangle = faer::concat![[triangle], [block]];
            Householder::dense(triangle.as_mut());
            triangle.truncate(count, count + 1);
        }
        Self {
            rows: Array2::from_shape_fn((count, count), |place| triangle[place]),
            residual: (0..count).map(|row| triangle[(row, count)]).collect(),
        }
    }

    /// New values, none of them more than `radius` away in relative terms, and the fall of χ² that
    /// they promise. The parameter in the `held` column gets the value beside that.
    pub fn step(
        &self,
        parameters: &[&Parameter],
        values: &[f64],
        radius: f64,
        held: Option<(usize, f64)>,
    ) -> (Vec<f64>, f64) {
        let gradient = self.rows.t().dot(&self.residual);
        let length = |column: usize| self.rows.column(column).dot(&self.rows.column(column)).sqrt();
        let misfit = self.residual.dot(&self.residual).sqrt();
        // A parameter that must stay above a bound moves by factors of its distance from it.
        let size = |column: usize| match parameters[column].strict {
            true => values[column] - parameters[column].bounds.0,
            false => values[column].abs().max((misfit / length(column)).min(parameters[column].typical())),
        };
        let left_by = |new: &[f64]| {
            let change = |column: usize| match parameters[column].strict {
                true => size(column) * ((new[column] - parameters[column].bounds.0) / size(column)).ln(),
                false => new[column] - values[column],
            };
            &self.residual + self.rows.dot(&(0..new.len()).map(change).collect::<Array1<_>>())
        };
        let can_move = |&column: &usize| {
            let (least, greatest) = parameters[column].bounds;
            let pressed = if gradient[column] > 0.0 { values[column] <= least } else { values[column] >= greatest };
            held.is_none_or(|held| held.0 != column) && !pressed && length(column) > 0.0 && size(column).is_normal()
        };
        let (mut moving, mut start): (Vec<_>, _) = ((0..values.len()).filter(can_move).collect(), values.to_vec());
        held.into_iter().for_each(|(column, value)| start[column] = value);
        // One that meets a bound stays there, and the others are found again: an active set.
        loop {
            let sizes: Array1<f64> = moving.iter().map(|&column| size(column)).collect();
            let (step, mut new) =
                (damped(self.rows.select(Axis(1), &moving) * &sizes, &left_by(&start), radius), start.clone());
            let mut stopped = None;
            for ((&column, size), change) in moving.iter().zip(&sizes).zip(step) {
                let Parameter { bounds: (least, greatest), strict, .. } = *parameters[column];
                let wanted = if strict { least + size * change.exp() } else { values[column] + size * change };
                // A coefficient of the wrong sign may have no solution, so zero is only crossed from near it.
                let is_leap = wanted / values[column] < NEAR_ZERO
                    && values[column].abs() > NEAR_ZERO * parameters[column].typical();
                new[column] =
                    if is_leap && !strict { 0.9 * NEAR_ZERO * values[column] } else { wanted }.clamp(least, greatest);
                let share = (new[column] - values[column]) / (wanted - values[column]);
                stopped = if share < stopped.map_or(1.0, |(_, least)| least) { Some((column, share)) } else { stopped };
            }
            let Some((column, _)) = stopped else {
                let left = left_by(&new);
                return (new, misfit * misfit - left.dot(&left));
            };
            start[column] = new[column];
            moving.retain(|&other| other != column);
        }
    }

    /// The same, with each parameter also known to within one of these deviations.
    pub fn within(&self, deviations: &[f64]) -> Self {
        let ridge = Array2::from_diag(&deviations.iter().map(|deviation| deviation.recip()).collect::<Array1<_>>());
        Self {
            rows: ndarray::concatenate![Axis(0), self.rows, ridge],
            residual: ndarray::concatenate![Axis(0), self.residual, Array1::zeros(deviations.len())],
        }
    }

    /// G, where G Gᵀ is the parameters' covariance. A direction that the readings do not see at all
    /// gets a huge variance.
    pub fn covariance_factor(&self) -> Array2<f64> {
        let lengths = self.rows.map_axis(Axis(0), |column| column.dot(&column).sqrt().max(1e-100));
        match (!lengths.is_empty()).then(|| svd((&self.rows / &lengths).view())).flatten() {
            Some((_, singular, right)) => {
                right / Array1::from(singular).mapv(|value| value.max(LEAST_SINGULAR)) / lengths.insert_axis(Axis(1))
            }
            None => Array2::from_elem((lengths.len(), lengths.len()), f64::NAN),
        }
    }
}
