//! Stage 1: Gauss-Newton on the last layers alone, by QR, with a damping that falls to nothing.

use porepinn_loss::{Free, Loss, Surrogate};
use serde::{Deserialize, Serialize};

use crate::infer;
use crate::meter::Task;
use crate::session::Stepper;
use crate::statistics::squares;
use crate::system::{Noise, Ridge, System};

/// The least ridge: a little above the rounding error of rows of size one.
pub(crate) const LEAST_RIDGE: f64 = 1e-13;

/// The damping of a first step from nothing. With none, that step leaves huge weights behind.
const FIRST_DAMPING: f64 = 1e-2;

const MOST_STEPS: usize = 40;

/// Enough random directions to count the unknowns that readings determine to about 5%.
const LEVERAGE_COLUMNS: usize = 96;

pub(crate) struct Readout<'a, 'b> {
    pub system: &'a mut System<'b>,
    pub free: Free,
    /// Whether to re-estimate the noise and the ridge as it goes.
    pub learn: bool,
    /// The share of the loss that a step must still promise.
    pub gain: f64,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Memory {
    pub noise: Noise,
    damping: f64,
    steps: usize,
    stalls: usize,
}

impl Memory {
    /// A `near` start is one whose linearisation can be trusted.
    pub fn new(noise: Noise, near: bool) -> Self {
        Self { noise, damping: if near { 0.0 } else { FIRST_DAMPING }, steps: 0, stalls: 0 }
    }
}

impl Readout<'_, '_> {
    /// The pull of the weights toward zero: what the evidence asks for, if there are noisy readings.
    fn anchor(&self, surrogate: &Surrogate, noise: &Noise) -> f64 {
        (self.system.unit_for(noise) / noise.spread(surrogate, &self.free)).max(LEAST_RIDGE)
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
        let (anchor, damping) = (self.anchor(surrogate, &memory.noise), memory.damping);
        let (meter, system, free) = (self.system.meter, &mut *self.system, &self.free);
        let start = free.get(surrogate);
        let moved = |step: &[f64], length: f64| start.iter().zip(step).map(|(x, d)| x + length * d).collect::<Vec<_>>();

        let mut triangle = system.factor_physics(surrogate, free, Ridge { anchor, damping });
        // A large network starts from what the smaller ones have learnt.
        let lessons = match free.count() {
            ..600 => 14,
            600..1500 => 4,
            _ => 2,
        };
        let learn = self.learn && !system.sets.is_empty() && memory.steps < lessons && damping <= 10.0 * anchor;
        if learn {
            memory.noise.slack = triangle.remainder().sqrt();
        }
        let unforced = learn.then(|| squares(moved(&triangle.step(), 1.0)));
        system.absorb_readings(surrogate, free, &mut triangle);
        let step = meter.time(Task::Factorisations, || triangle.step());
        if let Some(unforced) = unforced {
            let inverse = infer::sketch(meter, &triangle, free.count(), LEVERAGE_COLUMNS);
            memory.noise.measure_leverage(system, surrogate, free, inverse.view());
            memory.noise.update_spread(squares(moved(&step, 1.0)) - unforced);
        }

        let penalty = |x: &[f64]| anchor * anchor * squares(x.iter().copied());
        let old = before + penalty(&start);
        let (mut loss, mut new, mut length) = (before, old, 0.0);
        for trial in (0..6).map(|halvings| 0.5_f64.powi(halvings)).chain([0.0]) {
            let x = moved(&step, trial);
            free.set(surrogate, &x);
            loss = system.evaluate(surrogate);
            (new, length) = (loss + penalty(&x), trial);
            if new < old {
                break;
            }
        }

        let sigma = memory.noise.sigma.clone();
        if learn {
            memory.noise.update_sigma(system);
            // Too small to be the pull of the readings on the physics, or to matter if it is.
            let residual = system.physics.total().sqrt();
            memory.noise.slack = memory.noise.slack.max(if residual < 1e-6 { residual } else { 0.0 });
        }
        let near = |a: f64, b: f64, factor: f64| a <= factor * b && b <= factor * a;
        // The networks' own error changes with the next rung anyway.
        let (of_noise, of_anchor) = if system.is_exact(&memory.noise) { (3.0, 5.0) } else { (1.1, 1.3) };
        let settled = sigma.iter().zip(&memory.noise.sigma).all(|(&a, &b)| near(a, b, of_noise))
            && near(anchor, self.anchor(surrogate, &memory.noise), of_anchor);
        // The step did what its model promised, so another would find the same model.
        let (promised, slack) = (triangle.remainder(), self.gain * new + 1e-26);
        let exhausted = damping <= anchor && ((new - promised).abs() <= slack || old - promised <= slack);
        memory.steps += 1;
        memory.stalls += usize::from(new > 0.9 * old && length < 1.0);
        memory.damping = match length {
            1.0 if new - promised <= slack => damping / 1e4,
            1.0 => damping / 100.0,
            // The step was too long by about this factor, in directions that damping holds back.
            _ => (10.0 * damping).max((old / squares(step)).sqrt() * 0.3 / length.max(0.01)).min(1.0),
        };
        (loss, (settled && exhausted) || memory.stalls >= 3 || memory.steps >= MOST_STEPS)
    }

    fn rows(&self) -> Vec<&Loss> {
        self.system.losses()
    }
}
