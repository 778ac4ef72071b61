//! The fits that the readings allow, and the error bands that they give.

use ndarray::Array2;
use porepinn_physics::{Point, Problem, Quantity};
use porepinn_space::{Directions, Space};
use serde::{Deserialize, Serialize};

use crate::{NORMAL_95, Surrogate, networks, predict};

/// The uncertainty of a surrogate.
#[derive(Clone, Debug)]
pub struct Posterior {
    /// F, where F Fᵀ is the covariance.
    pub factor: Factor,
    /// The surrogate that `factor` belongs to, if it is not the solution's own. The distance
    /// between the two then counts as error too.
    pub companion: Option<Surrogate>,
    /// Two for each fitted parameter, if the likelihood is no narrow parabola. They then replace `factor`.
    pub profiles: Vec<Profile>,
}

/// The best fits as one parameter moves one way from its best value: a profile trace (Bates and Watts 1988).
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Profile {
    /// From the best fit outward. They may be on poorer patches than the solution.
    pub stations: Vec<Station>,
    /// Whether the readings allow fits beyond the last, without end.
    pub is_open: bool,
}

/// One fit of a profile.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Station {
    /// Its fields.
    pub space: Space,
    /// The first is how far correlated noise shifts them for each level. The rest are a factor of their
    /// covariance while the profile's own parameter is held.
    pub directions: Directions,
    /// The root of the rise of χ², over that at the end of a 95% interval.
    pub level: f64,
    /// How far the parameter has moved, on a logarithmic scale.
    pub distance: f64,
}

impl Profile {
    /// Widens the least and greatest change from the best fit, at each point, to those that this allows.
    /// Beside the points stand the solution's `own` values there.
    fn widen(
        &self,
        problem: &Problem,
        quantity: &Quantity,
        (points, own): (&[Point], &[f64]),
        ranges: &mut [[f64; 2]],
    ) {
        let of = |Station { space, directions, level, .. }: &Station| {
            let (mut values, slopes) =
                (space.predict(problem, quantity, points), space.slopes(problem, quantity, points, directions));
            values.iter_mut().zip(slopes.col(0).iter()).for_each(|(value, shift)| *value += level * shift);
            [values, slopes.subcols(1, slopes.ncols() - 1).row_iter().map(|row| row.norm_l2()).collect::<Vec<_>>()]
        };
        let mut found: Vec<_> = self.stations.iter().map(of).collect();
        let Some([best, _]) = found.first().cloned() else { return };
        found.iter_mut().for_each(|[values, _]| values.iter_mut().zip(&best).for_each(|(value, best)| *value -= best));
        for ([near, far], [at_near, at_far]) in self.stations.array_windows().zip(found.array_windows()) {
            let inside = if far.level > 1.0 { (1.0 - near.level) / (far.level - near.level) } else { 1.0 };
            // What the held parameter leaves of the rise is there for the others.
            for share in [0.0, 0.2, 0.4, 0.55, 0.7, 0.82, 0.92, 0.98, 1.0].map(|share| share * inside) {
                let between = |near: f64, far: f64| near + share * (far - near);
                let reach = NORMAL_95 * (1.0 - between(near.level, far.level).powi(2)).max(0.0).sqrt();
                for (row, [low, high]) in ranges.iter_mut().enumerate() {
                    let [value, deviation] = [0, 1].map(|part| between(at_near[part][row], at_far[part][row]));
                    (*low, *high) = (low.min(value - reach * deviation), high.max(value + reach * deviation));
                }
            }
        }
        let last = found.len() - 1;
        for (row, [low, high]) in ranges.iter_mut().enumerate().filter(|_| self.is_open) {
            // What poorer patches miss at the best fit, they need not miss at the far end.
            let uncorrected = found[last][0][row] + best[row] - own[row];
            (*low, *high) = (low.min(uncorrected), high.max(uncorrected));
            let change = |index: usize| found[index][0][row] - found[index.saturating_sub(1)][0][row];
            let pace = |index: usize| {
                change(index) / (self.stations[index].distance - self.stations[index.saturating_sub(1)].distance)
            };
            if last == 0 {
                (*low, *high) = (f64::NEG_INFINITY, f64::INFINITY);
            } else if change(last).abs() > 0.05 * (*high - *low) {
                // A value that moves ever more slowly has a limit (Aitken 1926), and any other has none.
                let slowing = Some(pace(last) / pace(last - 1)).filter(|ratio| ratio.abs() < 0.5);
                let limit = found[last][0][row]
                    + change(last) * slowing.map_or(f64::INFINITY, |ratio| ratio.abs() / (1.0 - ratio.abs()));
                (*low, *high) = (low.min(limit), high.max(limit));
            }
        }
    }
}

/// A factor of a covariance, in the form that suits a surrogate.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Factor {
    /// Of a space's weights and parameters.
    Space(Directions),
    /// Of networks, as runs of format 1 hold it.
    Networks {
        /// Whether only the last layers are uncertain.
        readout: bool,
        /// The uncertain parameters.
        parameters: Vec<usize>,
        /// A row for each of those weights, then for each of those parameters.
        matrix: Array2<f64>,
    },
}

impl From<Directions> for Posterior {
    fn from(directions: Directions) -> Self {
        Self { factor: Factor::Space(directions), companion: None, profiles: Vec::new() }
    }
}

impl Posterior {
    /// How far the 95% band of a quantity reaches below and above its value, at many points. That is
    /// infinite on a side with no limit, and NaN where the quantity does not exist.
    pub fn band(
        &self,
        problem: &Problem,
        surrogate: &Surrogate,
        quantity: &Quantity,
        points: &[Point],
    ) -> Vec<[f64; 2]> {
        let owner = self.companion.as_ref().unwrap_or(surrogate);
        let inside: Vec<_> = points.iter().copied().filter(|point| quantity.exists(problem, point)).collect();
        let even = |deviations: Vec<f64>| deviations.into_iter().map(|deviation| [NORMAL_95 * deviation; 2]).collect();
        let mut reaches: Vec<[f64; 2]> = match (&self.factor, owner) {
            _ if !self.profiles.is_empty() => {
                let (mut ranges, values) = (vec![[0.0; 2]; inside.len()], predict(problem, owner, quantity, &inside));
                // Open profiles come last, so that they are judged beside all the rest.
                for is_open in [false, true] {
                    let own = self.profiles.iter().filter(|profile| profile.is_open == is_open);
                    own.for_each(|profile| profile.widen(problem, quantity, (&inside, &values), &mut ranges));
                }
                ranges.into_iter().map(|[low, high]| [-low, high]).collect()
            }
            (Factor::Space(directions), Surrogate::Space(space)) if directions.count > 0 => {
                even(space.spread(problem, quantity, &inside, directions))
            }
            (Factor::Networks { readout, parameters, matrix }, Surrogate::Networks(own)) if matrix.ncols() > 0 => {
                even(networks::spread(problem, own, (*readout, parameters), quantity, &inside, matrix.view()))
            }
            _ => vec![[0.0; 2]; inside.len()],
        };
        if self.companion.is_some() {
            let apart = predict(problem, owner, quantity, &inside)
                .into_iter()
                .zip(predict(problem, surrogate, quantity, &inside));
            reaches
                .iter_mut()
                .zip(apart)
                .for_each(|(own, (a, b))| *own = own.map(|reach| reach.hypot(NORMAL_95 * (a - b))));
        }
        let mut reaches = reaches.into_iter();
        points
            .iter()
            .map(|point| quantity.exists(problem, point).then(|| reaches.next()).flatten().unwrap_or([f64::NAN; 2]))
            .collect()
    }

    /// The standard deviation of a quantity at many points.
    pub fn deviation(
        &self,
        problem: &Problem,
        surrogate: &Surrogate,
        quantity: &Quantity,
        points: &[Point],
    ) -> Vec<f64> {
        self.band(problem, surrogate, quantity, points).into_iter().map(Self::deviation_of).collect()
    }

    /// The standard deviation whose 95% band holds one with these reaches.
    pub fn deviation_of([below, above]: [f64; 2]) -> f64 {
        below.max(above) / NORMAL_95
    }
}
