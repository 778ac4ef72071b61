//! Which moments of a residual become rows.

use faer::Mat;
use porepinn_physics::TIME;

use crate::basis::{Moments, Units};

/// The test functions of a group.
pub(crate) struct Tests {
    pub moments: Moments,
    /// Each row, as the first of two moments times a factor, plus the second times another.
    rows: Vec<[(usize, f64); 2]>,
    is_radau: bool,
}

impl Tests {
    /// One row for each moment.
    pub fn new(moments: Moments) -> Self {
        Self { rows: (0..moments.rows()).map(|row| [(row, 1.0), (row, 0.0)]).collect(), moments, is_radau: false }
    }

    /// Leaves out the moments above a level.
    pub fn truncate(&mut self, level: f64) {
        let Some(units) = self.moments.units() else { return };
        self.rows.retain(|[(row, _), _]| units.levels[*row] <= level);
    }

    /// Puts the residual at the end in place of the last two moments in time.
    ///
    /// A patch whose first state is given cannot meet every moment in time. This choice is the Radau
    /// IIA method, which damps what is too fast for the window (Hairer and Wanner 1996).
    pub fn radau(&mut self) {
        let (before, degree) = self.moments.last_in_time();
        let [lower, upper] = [-1.0, 1.0].map(|offset| (0.5 + offset / (4.0 * f64::from(degree))).sqrt());
        self.rows.retain(|[(row, _), _]| !before.values().any(|other| other == row));
        self.is_radau = true;
        for row in &mut self.rows {
            if let Some(&other) = before.get(&row[0].0) {
                *row = [(other, lower), (row[0].0, upper)];
            }
        }
    }

    pub fn count(&self) -> usize {
        self.rows.len()
    }

    /// Whether each row is the residual at one point.
    pub fn is_pointwise(&self) -> bool {
        self.moments.units().is_none()
    }

    /// The level of each row's polynomial in space, and in time unless every moment there can be met; none for points.
    pub fn levels(&self) -> impl Iterator<Item = f64> {
        let last = f64::from(self.moments.last_in_time().1.max(1));
        let level = move |units: &Units, row: usize| {
            units.levels[row] + if self.is_radau { 0.0 } else { f64::from(units.powers[row][TIME]) / last }
        };
        self.moments
            .units()
            .into_iter()
            .flat_map(move |units| self.rows.iter().map(move |[(row, _), _]| level(units, *row)))
    }

    /// The rows of some values at the points.
    pub fn of(&self, values: &[f64]) -> Vec<f64> {
        let moments = self.moments.of(values);
        self.rows.iter().map(|&[(a, p), (b, q)]| p * moments[a] + q * moments[b]).collect()
    }

    /// The rows of columns of moments.
    pub fn select(&self, moments: Mat<f64>) -> Mat<f64> {
        if self.count() == moments.nrows() {
            return moments;
        }
        Mat::from_fn(self.count(), moments.ncols(), |row, column| {
            self.rows[row].iter().map(|&(moment, factor)| factor * moments[(moment, column)]).sum()
        })
    }
}
