//! The size of fields, and of changes to them.

use porepinn_space::{Patch, System, Window};
use serde::{Deserialize, Serialize};

/// The share of a field's size that rounding leaves of its error.
const ROUNDING: f64 = 2e-14;

/// The integrals of one, of an output and of its square about its mean.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Moments {
    measure: f64,
    mean: f64,
    spread: f64,
}

impl Moments {
    /// Those of some values, each of measure one.
    pub fn of(values: &[f64]) -> Self {
        let (measure, (mean, deviation)) = (values.len() as f64, crate::statistics::spread(values));
        Self { measure, mean, spread: measure * deviation * deviation }
    }

    /// Joins another part, whose measure counts so many times (Chan, Golub and LeVeque 1983).
    pub fn join(&mut self, other: Self, times: f64) {
        let (added, apart) = (times * other.measure, other.mean - self.mean);
        if added > 0.0 {
            let share = added / (self.measure + added);
            self.spread += times * other.spread + apart * apart * self.measure * share;
            (self.measure, self.mean) = (self.measure + added, self.mean + share * apart);
        }
    }

    /// The standard deviation, which no datum changes.
    pub fn variation(self) -> f64 {
        if self.measure > 0.0 { (self.spread / self.measure).sqrt() } else { 0.0 }
    }

    pub fn root_mean_square(self) -> f64 {
        self.variation().hypot(self.mean)
    }

    /// The error that rounding alone explains.
    pub fn rounding(self) -> f64 {
        ROUNDING * self.root_mean_square()
    }

    pub fn mean(self) -> f64 {
        self.mean
    }

    pub fn measure(self) -> f64 {
        self.measure
    }
}

/// Each patch's share in the norm over its window.
pub(crate) fn measures(window: &Window) -> Vec<f64> {
    let (start, end) = window.span();
    window
        .patches
        .iter()
        .map(|patch| patch.measure * if end > start { patch.duration() / (end - start) } else { 1.0 })
        .collect()
}

/// The moments over a window of each output that has these weights on each patch.
pub(crate) fn moments<'a>(
    system: &System,
    window: &Window,
    weights: impl Iterator<Item = &'a Vec<f64>>,
) -> Vec<Moments> {
    let mut all = vec![Moments::default(); window.atlas.ansatz.outputs()];
    for (((index, patch), weights), measure) in window.patches.iter().enumerate().zip(weights).zip(measures(window)) {
        for (output, coefficients) in system.coefficients(index, patch, weights) {
            let spread = measure * crate::statistics::squares(coefficients[1..].iter().copied());
            all[output].join(Moments { measure, mean: coefficients[0], spread }, 1.0);
        }
    }
    all
}

pub(crate) fn own_moments(system: &System, window: &Window) -> Vec<Moments> {
    moments(system, window, window.patches.iter().map(|patch| &patch.weights))
}

/// The weights of one window less those of another with the same patches.
pub(crate) fn difference(window: &Window, other: &Window) -> Vec<Vec<f64>> {
    let apart = |(own, other): (&Patch, &Patch)| {
        own.weights.iter().zip(&other.weights).map(|(own, other)| own - other).collect()
    };
    window.patches.iter().zip(&other.patches).map(apart).collect()
}

pub(crate) fn add(window: &mut Window, factor: f64, change: &[Vec<f64>]) {
    for (patch, change) in window.patches.iter_mut().zip(change) {
        patch.weights.iter_mut().zip(change).for_each(|(weight, change)| *weight += factor * change);
    }
}
