//! A solved job.

use std::path::Path;
use std::sync::OnceLock;

use ndarray::{Array1, ArrayView2};
use porepinn_io::{Columns, Error, Saved};
use porepinn_physics::case::Measure;
use porepinn_physics::{Point, Quantity};
use porepinn_solver::{Posterior, Solution, predict};

use crate::score::{Scorer, natural_measure};
use crate::{Score, Setup, store};

/// A solution, with what it solves and how it came about.
pub struct Run {
    /// What was solved.
    pub setup: Setup,
    /// The status, the networks and the fitted parameters, in SI.
    pub solution: Solution,
    /// The columns of history.csv.
    pub history: Columns,
    pub(crate) scores: OnceLock<Vec<Score>>,
}

impl Run {
    /// Opens the run that was saved in a folder.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self, Error> {
        let saved = store::read(folder.as_ref())?;
        let setup = Setup::restore(&saved.name, saved.present_inputs())?;
        let Saved { resolved, solution, history, .. } = saved;
        let solution = resolved.arrange(solution, &setup.problem).map_err(|change| {
            let folder = folder.as_ref().display();
            Error::input(format!(
                "the model of {folder} has changed: {change}; repeat the run with `porepinn run {folder}`"
            ))
        })?;
        Ok(Self { setup, solution, history, scores: OnceLock::new() })
    }

    /// The errors against whatever the case knows of its solution.
    pub fn scores(&self) -> &[Score] {
        self.scores.get_or_init(|| Scorer::new(&self.setup).scores(&self.solution.surrogate).0)
    }

    /// The measure of error in which the case states its accuracy.
    pub fn measure(&self) -> Measure {
        self.setup.case.measure.unwrap_or(natural_measure(&self.setup.problem))
    }

    /// A field, a derived quantity or an expression such as `dx(p)`, in the user's units. Each row
    /// of `points` holds the coordinates that it depends on, time last. It is NaN where it does not
    /// exist.
    pub fn values(&self, name: &str, points: ArrayView2<f64>) -> Result<Array1<f64>, Error> {
        let (quantity, points) = self.resolve(name, points)?;
        Ok(self.values_at(&quantity, &points).into())
    }

    /// The standard deviations of the same, for a run that has fitted something to readings.
    pub fn deviations(&self, name: &str, points: ArrayView2<f64>) -> Result<Option<Array1<f64>>, Error> {
        let (quantity, points) = self.resolve(name, points)?;
        Ok(self
            .reaches_at(&quantity, &points)
            .map(|reaches| reaches.into_iter().map(Posterior::deviation_of).collect()))
    }

    /// The lower and upper ends of their 95% bands, which are infinite on a side with no limit.
    pub fn bands(&self, name: &str, points: ArrayView2<f64>) -> Result<Option<[Array1<f64>; 2]>, Error> {
        let (quantity, points) = self.resolve(name, points)?;
        Ok(self
            .reaches_at(&quantity, &points)
            .map(|reaches| ends(&self.values_at(&quantity, &points), &reaches).map(Array1::from)))
    }

    fn resolve(&self, name: &str, points: ArrayView2<f64>) -> Result<(Quantity, Vec<Point>), Error> {
        let (quantity, axes) = (self.setup.problem.derived(name)?, &self.setup.problem.axes);
        if points.ncols() != quantity.axes.len() {
            let names: Vec<_> = quantity.axes.iter().map(|&axis| axes.name(axis)).collect();
            return Err(Error::input(format!(
                "the points have {} columns; `{name}` needs ({})",
                points.ncols(),
                names.join(", ")
            )));
        }
        let point = |row: ndarray::ArrayView1<f64>| {
            let mut point = [0.0; 4];
            quantity.axes.iter().zip(row).for_each(|(&axis, &value)| point[axis] = axes.units[axis].to_si(value));
            point
        };
        let points = points.rows().into_iter().map(point).collect();
        Ok((quantity, points))
    }

    pub(crate) fn values_at(&self, quantity: &Quantity, points: &[Point]) -> Vec<f64> {
        in_unit(quantity, predict(&self.setup.problem, &self.solution.surrogate, quantity, points))
    }

    /// How far the 95% band reaches below and above each value.
    pub(crate) fn reaches_at(&self, quantity: &Quantity, points: &[Point]) -> Option<Vec<[f64; 2]>> {
        let reaches =
            self.solution.posterior.as_ref()?.band(&self.setup.problem, &self.solution.surrogate, quantity, points);
        Some(reaches.into_iter().map(|own| own.map(|reach| quantity.unit.from_si(reach))).collect())
    }
}

/// The lower and the upper ends of bands that reach so far from some values.
pub(crate) fn ends(values: &[f64], reaches: &[[f64; 2]]) -> [Vec<f64>; 2] {
    [(0, -1.0), (1, 1.0)]
        .map(|(side, sign)| values.iter().zip(reaches).map(|(value, own)| value + sign * own[side]).collect())
}

fn in_unit(quantity: &Quantity, values: Vec<f64>) -> Vec<f64> {
    values.into_iter().map(|value| quantity.unit.from_si(value)).collect()
}
