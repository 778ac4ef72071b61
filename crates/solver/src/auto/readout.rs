//! Stage 1: Gauss-Newton on the last layers alone, by QR, with a ridge that falls.

use porepinn_loss::{Free, Loss, Surrogate};
use serde::{Deserialize, Serialize};

use crate::meter::Task;
use crate::session::Stepper;
use crate::statistics::squares;
use crate::system::{Noise, System};

/// The least ridge: a little above the rounding error of rows of size one.
pub(crate) fn least_ridge() -> f64 {
    crate::networks::knob("RIDGE", 1e-13)
}

const FIRST_RIDGE: f64 = 1e-2;
const MOST_STEPS: usize = 40;

pub(crate) struct Readout<'a, 'b> {
    pub system: &'a mut System<'b>,
    pub free: Free,
    /// Whether the rows are linear in the weights, so that one step solves them.
    pub linear: bool,
    /// Whether to re-estimate the noise and the ridge as it goes.
    pub learn: bool,
    /// The share of the loss that a step must still promise.
    pub gain: f64,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Memory {
    pub noise: Noise,
    ridge: f64,
    steps: usize,
    stalls: usize,
}

impl Memory {
    pub fn new(noise: Noise) -> Self {
        Self { noise, ridge: 10.0 * FIRST_RIDGE, steps: 0, stalls: 0 }
    }
}

impl Readout<'_, '_> {
    /// The ridge at which to end: what the evidence asks for, if there are noisy readings.
    fn last_ridge(&self, surrogate: &Surrogate, noise: &Noise) -> f64 {
        (self.system.unit / noise.spread(surrogate, &self.free)).max(least_ridge())
    }
}

impl Stepper for Readout<'_, '_> {
    const PHASE: &'static str = "read-out";
    type Memory = Memory;

    fn step(&mut self, surrogate: &mut Surrogate, memory: &mut Memory) -> (f64, bool) {
        let before = self.system.weigh(surrogate, &mut memory.noise);
        if !before.is_finite() {
            return (before, true);
        }
        // Far from the solution a large ridge keeps the linearisation honest.
        let caution =
            if self.linear { 0.0 } else { (memory.ridge / 10.0).min(self.system.physics.total().max(before * 1e4)) };
        let last_ridge = self.last_ridge(surrogate, &memory.noise);
        let ridge = caution.max(last_ridge);
        let (meter, system, free) = (self.system.meter, &mut *self.system, &self.free);
        let start = free.get(surrogate);
        let moved = |step: &[f64], length: f64| start.iter().zip(step).map(|(x, d)| x + length * d).collect::<Vec<_>>();

        let mut triangle = system.factor_physics(surrogate, free, ridge, true);
        let learn = self.learn && !system.sets.is_empty();
        let unforced = learn.then(|| squares(moved(&triangle.step(), 1.0)));
        system.absorb_readings(surrogate, free, &mut triangle);
        let step = meter.time(Task::Factorisations, || triangle.step());
        if let Some(unforced) = unforced {
            memory.noise.measure_leverage(system, surrogate, free, &triangle);
            memory.noise.update_spread(squares(moved(&step, 1.0)) - unforced);
        }

        let penalty = |x: &[f64]| ridge * ridge * squares(x.iter().copied());
        let (old, promised) = (before + penalty(&start), triangle.remainder());
        let mut lengths = (0..8).map(|halvings| 0.5_f64.powi(halvings)).chain([0.0]);
        let (mut loss, mut new, mut length) = (before, old, 0.0);
        for trial in &mut lengths {
            let x = moved(&step, trial);
            free.set(surrogate, &x);
            loss = system.evaluate(surrogate);
            (new, length) = (loss + penalty(&x), trial);
            // Near the solution a full step may raise the loss a little and still be the best way on.
            if new < old || (trial == 1.0 && new < 1e-3 * memory.ridge && memory.stalls == 0) {
                break;
            }
        }

        let sigma = memory.noise.sigma.clone();
        if learn {
            memory.noise.update_sigma(system);
        }
        let near = |a: f64, b: f64, factor: f64| a <= factor * b && b <= factor * a;
        let settled = sigma.iter().zip(&memory.noise.sigma).all(|(&a, &b)| near(a, b, 1.1))
            && near(ridge, self.last_ridge(surrogate, &memory.noise), 1.3);
        memory.steps += 1;
        memory.ridge = ridge;
        memory.stalls += usize::from(new > 0.9 * old && length < 1.0 || new > old);
        // The step did what its model promised, so another would find the same model.
        let exhausted = length == 1.0 && (new - promised).abs() <= self.gain * new + 1e-26;
        (loss, (settled && exhausted) || memory.stalls >= 3 || memory.steps >= MOST_STEPS)
    }

    fn rows(&self) -> Vec<&Loss> {
        self.system.losses()
    }
}
