//! The least-squares problem that `auto` solves: physics, readings and priors, weighted together.
//!
//! Physics rows are scaled to relative residuals. Readings are divided by their noise and then
//! multiplied by one small number, the *unit*, which is the physics residual that counts as much as
//! one standard deviation. It is small so that the fields cannot bend the physics to fit noise.

use porepinn_loss::{Chunk, Free, Loss, Surrogate};
use porepinn_optim::{Gram, LeastSquares, Rows, Triangle};
use porepinn_physics::{Problem, Role};
use serde::{Deserialize, Serialize};

use crate::meter::{Meter, Task};
use crate::points::{PHYSICS, Points};
use crate::statistics::{rms, squares};

/// How much the best-measured readings weigh against a boundary condition.
const LOOSENESS: f64 = 1e-2;

/// The greatest unit: however noisy the readings, the physics is still solved.
const GREATEST_UNIT: f64 = 2e-5;

/// The noise, relative to a quantity's size, that is assumed until it has been estimated.
const FIRST_NOISE: f64 = 0.03;

/// The same for the spread. From a tight prior the search would end by calling everything noise.
const FIRST_SPREAD: f64 = 100.0;

/// The same for the slack.
const FIRST_SLACK: f64 = 1e-3;

/// What has been learnt of the readings' noise and of the fields' size.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Noise {
    /// The typical noise of each noisy set of readings.
    pub sigma: Vec<f64>,
    /// The prior standard deviation of a free weight; zero until estimated.
    pub spread: f64,
    /// The physics residual that the networks cannot get below.
    pub slack: f64,
    /// The effective number of unknowns that each set determines.
    pub leverage: Vec<f64>,
}

/// Readings that have, or may have, noise.
pub(crate) struct Set {
    pub loss: Loss,
    pub count: f64,
    pub stated: Option<Vec<f64>>,
    /// The quantity's natural size.
    pub size: f64,
}

/// Rows that hold the weights back.
#[derive(Clone, Copy)]
pub(crate) struct Ridge {
    /// Their pull toward zero.
    pub anchor: f64,
    /// Their pull toward where they are.
    pub damping: f64,
}

pub(crate) struct System<'a> {
    pub meter: &'a Meter,
    /// Equations, conditions, and readings that are declared exact.
    pub physics: Loss,
    pub sets: Vec<Set>,
    pub prior: Loss,
    /// See the module's description; zero without noisy readings.
    pub unit: f64,
}

pub(crate) fn rows(chunk: Chunk<'_>) -> Rows<'_> {
    Rows { values: chunk.values, stride: chunk.stride, count: chunk.count, columns: chunk.columns }
}

fn chunk_flops(chunk: &Chunk) -> f64 {
    chunk.count as f64 * ((chunk.values.len() / chunk.stride) as f64).powi(2)
}

/// Adds a loss's rows to a QR factor.
pub(crate) fn absorb(meter: &Meter, loss: &mut Loss, surrogate: &Surrogate, free: &Free, triangle: &mut Triangle) {
    meter.time(Task::Jacobians, || {
        loss.jacobian(surrogate, free, |chunk| {
            meter.count(|work| work.flops += 2.0 * chunk_flops(&chunk));
            meter.time(Task::Factorisations, || triangle.absorb(rows(chunk)));
        });
    });
}

impl<'a> System<'a> {
    /// The physics at these points, and the readings too if `assimilate`.
    pub fn new(meter: &'a Meter, problem: &Problem, points: &Points, surrogate: &Surrogate, assimilate: bool) -> Self {
        let mut physics = points.loss(problem, &PHYSICS, surrogate);
        let mut sets = Vec::new();
        for (quantity, readings) in problem.observed().filter(|_| assimilate) {
            let mut own = Loss::new(&problem.fitted());
            let loss = if readings.are_exact() { &mut physics } else { &mut own };
            loss.add_quantity(problem, quantity, &readings.points, &readings.values, surrogate);
            if !readings.are_exact() {
                sets.push(Set {
                    loss: own,
                    count: readings.values.len() as f64,
                    stated: readings.stated_noise(),
                    size: 1.0,
                });
            }
        }
        Self { meter, physics, sets, prior: points.loss(problem, &[Role::Prior], surrogate), unit: 0.0 }
    }

    pub fn losses(&self) -> Vec<&Loss> {
        [&self.physics, &self.prior].into_iter().chain(self.sets.iter().map(|set| &set.loss)).collect()
    }

    pub fn losses_mut(&mut self) -> impl Iterator<Item = &mut Loss> {
        [&mut self.physics, &mut self.prior].into_iter().chain(self.sets.iter_mut().map(|set| &mut set.loss))
    }

    /// The noise of the best-measured set's mean, relative to its size.
    fn precision(&self, noise: &Noise) -> f64 {
        let each = self.sets.iter().zip(&noise.sigma).map(|(set, sigma)| sigma / (set.size * set.count.sqrt()));
        each.reduce(f64::min).unwrap_or(0.0)
    }

    fn tight_unit(&self, noise: &Noise) -> f64 {
        (LOOSENESS * self.precision(noise)).min(GREATEST_UNIT)
    }

    /// The unit that suits what is known of the noise. Physics held tighter than the networks can
    /// meet it would choose the fields that they meet best, whatever the readings say.
    pub fn unit_for(&self, noise: &Noise) -> f64 {
        self.tight_unit(noise).max(0.1 * noise.slack).min(self.precision(noise))
    }

    /// Whether the noise is so small that it is the networks' own error.
    pub fn is_exact(&self, noise: &Noise) -> bool {
        self.sets.iter().zip(&noise.sigma).all(|(set, sigma)| *sigma < 1e-4 * set.size)
    }

    /// The physics residual that the readings' pull explains, so that no network would do better.
    pub fn floor(&self, noise: &Noise) -> f64 {
        let strain = self.misfits().iter().zip(&noise.sigma).map(|(misfit, sigma)| misfit / sigma).fold(1.0, f64::max);
        5.0 * self.tight_unit(noise) * strain
    }

    /// Weights every row for the present state, and returns the loss.
    pub fn weigh(&mut self, surrogate: &Surrogate, noise: &mut Noise) -> f64 {
        self.meter.time(Task::Residuals, || self.physics.equilibrate(surrogate));
        for set in &mut self.sets {
            set.size = set.loss.natural_size(0, surrogate).max(f64::MIN_POSITIVE);
        }
        if noise.sigma.len() < self.sets.len() {
            (noise.slack, noise.spread) = (FIRST_SLACK, FIRST_SPREAD);
            noise.sigma =
                self.sets.iter().map(|set| set.stated.as_deref().map_or(FIRST_NOISE * set.size, rms)).collect();
        }
        let unit = self.unit_for(noise);
        for (set, sigma) in self.sets.iter_mut().zip(&noise.sigma) {
            let stated = set.stated.as_ref();
            set.loss.set_weights(0, |row| unit / stated.map_or(*sigma, |stated| stated[row]));
        }
        // With only exact readings a prior merely breaks ties.
        let belief = if self.sets.is_empty() { 1e-9 } else { unit };
        for block in 0..self.prior.blocks().len() {
            let weight = belief / (self.prior.blocks()[block].count as f64).sqrt();
            self.prior.set_weights(block, |_| weight);
        }
        self.unit = unit;
        self.meter.count(|work| work.evaluations += 1);
        let meter = self.meter;
        self.physics.total()
            + meter
                .time(Task::Residuals, || self.losses_mut().skip(1).map(|loss| loss.evaluate(surrogate)).sum::<f64>())
    }

    pub fn evaluate(&mut self, surrogate: &Surrogate) -> f64 {
        let meter = self.meter;
        meter.count(|work| work.evaluations += 1);
        meter.time(Task::Residuals, || self.losses_mut().map(|loss| loss.evaluate(surrogate)).sum())
    }

    /// The QR factor of the physics and the priors, with a ridge on the weights.
    pub fn factor_physics(&mut self, surrogate: &Surrogate, free: &Free, Ridge { anchor, damping }: Ridge) -> Triangle {
        let ridge = anchor.hypot(damping);
        let mut diagonal = vec![ridge; free.weight_count()];
        let mut pull: Vec<_> =
            free.get(surrogate)[..diagonal.len()].iter().map(|x| x * anchor * anchor / ridge).collect();
        diagonal.resize(free.count(), 0.0);
        pull.resize(free.count(), 0.0);
        let mut triangle = Triangle::with_ridge(&diagonal, &pull, free.parameters.len());
        self.meter.count(|work| work.factorisations += 1);
        absorb(self.meter, &mut self.physics, surrogate, free, &mut triangle);
        absorb(self.meter, &mut self.prior, surrogate, free, &mut triangle);
        triangle
    }

    pub fn absorb_readings(&mut self, surrogate: &Surrogate, free: &Free, triangle: &mut Triangle) {
        self.sets.iter_mut().for_each(|set| absorb(self.meter, &mut set.loss, surrogate, free, triangle));
    }

    /// The root mean square misfit of each noisy set, at the last evaluation.
    pub fn misfits(&self) -> Vec<f64> {
        self.sets.iter().map(|set| (squares(set.loss.residuals(0, 0)) / set.count).sqrt()).collect()
    }
}

/// A system as a function of a vector of free numbers.
pub(crate) struct Varied<'a, 'b> {
    pub system: &'a mut System<'b>,
    pub surrogate: &'a mut Surrogate,
    pub free: &'a Free,
}

impl LeastSquares for Varied<'_, '_> {
    fn residuals(&mut self, x: &[f64], out: &mut Vec<f64>) {
        self.free.set(self.surrogate, x);
        self.system.evaluate(self.surrogate);
        out.clear();
        self.system.losses().into_iter().for_each(|loss| loss.append_residuals(out));
    }

    fn linearise(&mut self, x: &[f64], gram: &mut Gram) {
        self.free.set(self.surrogate, x);
        let meter = self.system.meter;
        for loss in self.system.losses_mut() {
            meter.time(Task::Jacobians, || {
                loss.jacobian(self.surrogate, self.free, |chunk| {
                    meter.count(|work| work.flops += chunk_flops(&chunk));
                    meter.time(Task::Gram, || gram.absorb(rows(chunk)));
                });
            });
        }
    }

    fn pull(&mut self, x: &[f64], mut vector: &[f64], out: &mut [f64]) {
        self.free.set(self.surrogate, x);
        let meter = self.system.meter;
        meter.count(|work| work.evaluations += 1);
        for loss in self.system.losses_mut() {
            let own;
            (own, vector) = vector.split_at(loss.padded_rows());
            meter.time(Task::Gradients, || loss.pull(self.surrogate, self.free, own, out));
        }
    }
}
