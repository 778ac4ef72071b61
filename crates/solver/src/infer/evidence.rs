//! The readings' noise and the ridge, chosen from the data by MacKay's evidence updates.

use ndarray::{ArrayView2, Axis, s};
use porepinn_loss::{Free, Surrogate};
use porepinn_optim::product;

use crate::meter::Task;
use crate::statistics::squares;
use crate::system::{Noise, System};

/// How many readings' worth of the other sets' noise each set's estimate starts from.
const POOLING: f64 = 2.0;

/// The noise, relative to a quantity's size, below which readings are as good as exact.
const LEAST_NOISE: f64 = 1e-12;

impl Noise {
    /// The prior's spread, never so small that a field could not vary by its own scale.
    pub fn spread(&self, surrogate: &Surrogate, free: &Free) -> f64 {
        let narrowest = surrogate.architectures.iter().filter_map(|layers| layers.hidden.last()).min();
        let least = if free.is_readout() { (2.0 / *narrowest.unwrap_or(&1) as f64).sqrt() } else { 1.0 };
        self.spread.max(least)
    }

    /// Finds how many unknowns each set determines: the trace of its rows' hat matrix, from a
    /// [`sketch`](super::sketch) of the inverse factor.
    pub fn measure_leverage(
        &mut self,
        system: &mut System,
        surrogate: &Surrogate,
        free: &Free,
        inverse: ArrayView2<f64>,
    ) {
        let of = |loss: &mut porepinn_loss::Loss| {
            let mut sum = 0.0;
            loss.jacobian(surrogate, free, |chunk| {
                let rows = inverse.select(Axis(0), &chunk.columns.iter().cloned().flatten().collect::<Vec<_>>());
                sum += squares(product(chunk.matrix().slice(s![.., ..-1]), rows.view(), true));
            });
            sum
        };
        self.leverage =
            system.meter.time(Task::Jacobians, || system.sets.iter_mut().map(|set| &mut set.loss).map(of).collect());
    }

    /// Updates the prior's spread from the squared length that the readings add to the weights,
    /// beyond what the physics alone asks for.
    pub fn update_spread(&mut self, added: f64) {
        let determined: f64 = self.leverage.iter().sum();
        if added > 0.0 && determined > 0.0 {
            self.spread = (added / determined).sqrt();
        }
    }

    /// Updates each unstated noise from the residuals at the last evaluation.
    pub fn update_sigma(&mut self, system: &System) {
        let relative: Vec<_> =
            system.misfits().iter().zip(&system.sets).map(|(rms, set)| set.count * (rms / set.size).powi(2)).collect();
        let freedom = |index: usize| (system.sets[index].count - self.leverage.get(index).unwrap_or(&0.0)).max(0.0);
        let unstated: Vec<_> = (0..system.sets.len()).filter(|&index| system.sets[index].stated.is_none()).collect();
        let all: f64 = unstated.iter().map(|&index| freedom(index)).sum();
        if all < 1.0 {
            return;
        }
        let pooled = unstated.iter().map(|&index| relative[index]).sum::<f64>() / all;
        for index in unstated {
            let variance = (relative[index] + POOLING * pooled) / (freedom(index) + POOLING);
            self.sigma[index] = variance.sqrt().max(LEAST_NOISE) * system.sets[index].size;
        }
    }
}
