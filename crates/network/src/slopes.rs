//! Trainable slopes: a unit computes activation(n · a · z) (Jagtap, Kawaguchi and Karniadakis).

use pulp::Simd;
use serde::{Deserialize, Serialize};

use crate::block::{Block, Row};
use crate::pack::Pack;

/// The fixed factor n on every trainable slope a. Slopes start at 1/n.
pub const SLOPE_FACTOR: f64 = 100.0;

/// Which hidden units share a trainable slope.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Slopes {
    /// No trainable slopes.
    Fixed,
    /// One for the network.
    Global,
    /// One for each hidden layer.
    Layer,
    /// One for each hidden unit.
    Neuron,
}

impl Slopes {
    pub(crate) fn count(self, hidden: &[usize]) -> usize {
        match self {
            Self::Fixed => 0,
            Self::Global => 1,
            Self::Layer => hidden.len(),
            Self::Neuron => hidden.iter().sum(),
        }
    }
}

/// The slopes of one layer, and its arguments once they are applied.
pub(crate) struct Scaling {
    /// Unit `u` has slope `first + u * step`.
    first: usize,
    step: usize,
    pub scaled: Block,
}

impl Scaling {
    pub fn new(slopes: Slopes, hidden: &[usize], layer: usize, channels: usize) -> Option<Self> {
        let (first, step) = match slopes {
            Slopes::Fixed => return None,
            Slopes::Global => (0, 0),
            Slopes::Layer => (layer, 0),
            Slopes::Neuron => (hidden[..layer].iter().sum(), 1),
        };
        Some(Self { first, step, scaled: Block::new(hidden[layer], channels) })
    }

    #[inline(always)]
    pub fn forward<S: Simd>(&mut self, simd: S, slopes: &[f64], sums: &Block) {
        for channel in 0..sums.channels {
            for unit in 0..sums.units {
                let factor = SLOPE_FACTOR * slopes[self.first + unit * self.step];
                for start in Pack::<S>::starts() {
                    let sum = Pack::load(simd, sums.row(unit, channel), start);
                    (sum * factor).store(self.scaled.row_mut(unit, channel), start);
                }
            }
        }
    }

    /// Turns the adjoints of the scaled sums into those of the sums, and adds each point's
    /// derivative by each slope to `by_slope`.
    #[inline(always)]
    pub fn reverse<S: Simd>(&self, simd: S, slopes: &[f64], sums: &Block, adjoints: &mut Block, by_slope: &mut [Row]) {
        for unit in 0..sums.units {
            let index = self.first + unit * self.step;
            let factor = SLOPE_FACTOR * slopes[index];
            for start in Pack::<S>::starts() {
                let mut of_factor = Pack::splat(simd, 0.0);
                for channel in 0..sums.channels {
                    let adjoint = Pack::load(simd, adjoints.row(unit, channel), start);
                    let sum = Pack::load(simd, sums.row(unit, channel), start);
                    of_factor = adjoint.mul_add(sum, of_factor);
                    (adjoint * factor).store(adjoints.row_mut(unit, channel), start);
                }
                of_factor.accumulate(Pack::splat(simd, SLOPE_FACTOR), &mut by_slope[index].0, start);
            }
        }
    }
}
