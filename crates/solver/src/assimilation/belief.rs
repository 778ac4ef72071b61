//! The readings' noise and the prior on the weights, as rows beside those of the physics.
//!
//! Rows of the physics are scaled to relative residuals. Readings are divided by their noise, and
//! weights by their prior deviation. Both are then multiplied by one small number, the slack: the
//! residual of the physics that counts as one standard deviation. It is small so that the fields
//! cannot bend the physics to fit noise.

use porepinn_physics::{Expr, Problem, Symbol};
use porepinn_space::{Observed, Space, Window};
use serde::{Deserialize, Serialize};

use crate::forward::Prior;
use crate::statistics::{rms, variation};

/// How much the best-measured readings weigh against the physics, where it is solved closely.
const LOOSENESS: f64 = 1e-2;

/// The slack at which the physics is still solved, however noisy the readings.
const LOOSEST: f64 = 2e-5;

/// The noise, relative to the readings' variation, that is assumed until it has been estimated.
const FIRST_NOISE: f64 = 0.03;

/// A field's mean, or the logarithm of an unknown coefficient, may move this many scales in one step.
const FREE: f64 = 30.0;

/// A weight of degree k has the prior deviation `spread` times `decay` to the k, in scales of its output.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Smoothness {
    pub spread: f64,
    pub decay: f64,
}

/// The total degree of each weight of a patch, and its output. It has none if its prior is flat.
type Degrees = Vec<(Option<u8>, usize)>;

/// What has been learnt from the readings.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Belief {
    /// The typical noise of each set of readings.
    pub sigma: Vec<f64>,
    /// The prior in each region.
    pub smoothness: Vec<Smoothness>,
    /// The residual that the patches cannot get below.
    pub residual: f64,
    /// The effective number of unknowns that each set determines.
    pub leverage: Vec<f64>,
    /// The rows of each set that are left out as gross errors.
    pub outliers: Vec<Vec<usize>>,
}

/// A belief, with the readings that it is about.
pub(super) struct Evidence<'a> {
    pub problem: &'a Problem,
    /// The variation of each set of readings.
    pub sizes: &'a [f64],
    pub belief: Belief,
    /// Whether the readings count, or only the prior does.
    pub has_readings: bool,
}

/// The variation of each set of readings, or else its size or its noise.
pub(super) fn sizes(problem: &Problem) -> Vec<f64> {
    let of = |readings: &porepinn_physics::Readings| {
        let noise = readings.stated_noise().map_or(0.0, |sigma| rms(&sigma));
        [variation(&readings.values).max(noise), rms(&readings.values), 1.0]
            .into_iter()
            .find(|&size| size > 1e-12 * rms(&readings.values))
            .unwrap_or(1.0)
    };
    problem.readings.iter().map(of).collect()
}

impl Belief {
    /// Whether another would give much the same fields and bands.
    pub fn is_near(&self, other: &Self) -> bool {
        let is_near = |a: f64, b: f64, factor: f64| a <= factor * b && b <= factor * a;
        // The prior matters most at about the degree that the readings just determine.
        let middle = |prior: &Smoothness| prior.spread * prior.decay.powi(4);
        let is_alike =
            |(a, b): (&Smoothness, &Smoothness)| is_near(middle(a), middle(b), 1.3) && is_near(a.decay, b.decay, 1.1);
        self.outliers == other.outliers
            && self.smoothness.iter().zip(&other.smoothness).all(is_alike)
            && self.sigma.iter().zip(&other.sigma).all(|(&a, &b)| is_near(a, b, 1.2))
    }
}

impl<'a> Evidence<'a> {
    pub fn first_belief(problem: &Problem, sizes: &[f64]) -> Belief {
        let sigma = problem
            .readings
            .iter()
            .zip(sizes)
            .map(|(readings, size)| readings.stated_noise().map_or(FIRST_NOISE * size, |sigma| rms(&sigma)));
        Belief {
            sigma: sigma.collect(),
            smoothness: vec![Smoothness { spread: 3.0, decay: 0.5 }; problem.regions.len()],
            residual: 1e-3,
            leverage: vec![0.0; sizes.len()],
            outliers: vec![Vec::new(); sizes.len()],
        }
    }

    pub fn new(problem: &'a Problem, sizes: &'a [f64], belief: &Belief) -> Self {
        Self { problem, sizes, belief: belief.clone(), has_readings: true }
    }

    /// The noise of each set's mean, relative to its variation.
    fn precisions(&self) -> impl Iterator<Item = f64> {
        let counts = self.problem.readings.iter().map(|readings| (readings.values.len() as f64).sqrt());
        self.belief.sigma.iter().zip(self.sizes).zip(counts).map(|((sigma, size), root)| sigma / (size * root))
    }

    /// Whether the noise is so small that it is the patches' own error.
    pub fn is_exact(&self) -> bool {
        self.belief.sigma.iter().zip(self.sizes).all(|(sigma, size)| *sigma < 1e-6 * size)
    }

    /// The factor on each reading of each set.
    fn factors(&self) -> impl Iterator<Item = Vec<f64>> {
        let slack = self.slack() * f64::from(self.has_readings);
        let sets = self.problem.readings.iter().zip(&self.belief.sigma).zip(&self.belief.outliers);
        sets.map(move |((readings, &sigma), outliers)| {
            let mut noise = readings.stated_noise().unwrap_or_else(|| vec![sigma; readings.values.len()]);
            outliers.iter().for_each(|&row| noise[row] = f64::INFINITY);
            noise.into_iter().map(|sigma| slack / sigma).collect()
        })
    }

    /// Fit less reading, for each set.
    pub fn misfits(&self, window: &Window) -> Vec<Vec<f64>> {
        let space = Space::from(window.clone());
        let of = |(quantity, readings): (_, &porepinn_physics::Readings)| {
            space
                .predict(self.problem, quantity, &readings.points)
                .iter()
                .zip(&readings.values)
                .map(|(fit, value)| fit - value)
                .collect()
        };
        self.problem.observed().map(of).collect()
    }

    pub fn degrees(&self, window: &Window) -> Vec<Degrees> {
        let ansatz = &window.atlas.ansatz;
        let of = |patch: &porepinn_space::Patch| {
            let own = |(output, layer, _): (usize, usize, _)| {
                // An unknown coefficient has a prior of its own, among the terms.
                let is_unknown = self.problem.is_unknown(&ansatz.networks[ansatz.owner(output)]);
                patch.layers[layer]
                    .orders()
                    .into_iter()
                    .map(move |order| (Some(order).filter(|&order| order > 0 && !is_unknown), output))
            };
            patch.outputs().flat_map(own).collect()
        };
        window.patches.iter().map(of).collect()
    }
}

impl Prior for Evidence<'_> {
    fn observe(&self, window: &Window) -> Vec<Observed> {
        let of = |((quantity, readings), factors): ((_, &porepinn_physics::Readings), _)| {
            Observed::new(self.problem, window, quantity, &readings.points, factors)
        };
        self.problem.observed().zip(self.factors()).filter(|_| self.has_readings).map(of).collect()
    }

    fn residuals(&self, window: &Window, observed: &[Observed], ridge: &[Vec<f64>]) -> Vec<Vec<f64>> {
        let pull = |((patch, ridge), degrees): ((&porepinn_space::Patch, &Vec<f64>), Degrees)| {
            patch
                .weights
                .iter()
                .zip(ridge)
                .zip(degrees)
                .map(|((weight, ridge), (degree, _))| degree.map_or(0.0, |_| weight * ridge))
                .collect()
        };
        let readings =
            observed.iter().zip(self.misfits(window)).flat_map(|(observed, misfits)| observed.rows(&misfits).0);
        readings.chain(window.patches.iter().zip(ridge).zip(self.degrees(window)).map(pull)).collect()
    }

    fn ridge(&self, window: &Window, scales: &[Vec<f64>], levels: &[f64]) -> Vec<Vec<f64>> {
        let slack = self.slack();
        let of = |((patch, degrees), scales): ((&porepinn_space::Patch, Degrees), &Vec<f64>)| {
            let Smoothness { spread, decay } = self.belief.smoothness[patch.zone.region];
            let deviation = |(degree, output): (Option<u8>, usize)| match degree {
                Some(degree) => scales[output] * spread * decay.powi(degree.into()),
                None => FREE * spread.max(1.0) * scales[output].max(levels[output]),
            };
            degrees.into_iter().map(|weight| slack / deviation(weight)).collect()
        };
        window.patches.iter().zip(self.degrees(window)).zip(scales).map(of).collect()
    }

    /// Physics that is held tighter than the patches can meet it would choose the fields that they
    /// meet best, whatever the readings say.
    fn slack(&self) -> f64 {
        let precision = self.precisions().fold(f64::INFINITY, f64::min);
        // Where the noise is stated, a large residual may be the pull of readings that miss it.
        let is_stated = self.problem.readings.iter().all(|readings| readings.stated_noise().is_some());
        (LOOSENESS * precision)
            .min(LOOSEST)
            .max(if is_stated { 0.0 } else { 0.1 * self.belief.residual })
            .min(precision)
    }

    fn is_linear(&self) -> bool {
        let ansatz = self.problem.ansatz(porepinn_physics::Inputs::Raw);
        let outputs =
            |expr: Expr| Expr::symbols(&[expr]).into_iter().filter(|symbol| matches!(symbol, Symbol::Output(..)));
        let mut parts =
            self.problem.observed().flat_map(|(quantity, _)| &quantity.parts).map(|part| ansatz.apply(part.1));
        parts.all(|expr| outputs(expr).all(|output| outputs(expr.partial(output)).next().is_none()))
    }
}
