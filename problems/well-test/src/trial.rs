//! Coordinates in which the cone of depression is smooth, from the first instant to the last.

use porepinn_physics::crowding::over_inputs;
use porepinn_physics::schedule::age;
use porepinn_physics::{Expr, Point};

use crate::well::Well;

/// The radius of the cone, in units of √(k t/S).
const REACH: f64 = 5.0;

/// The logarithms of the cone's radius, over the radius in hand and over the well's, at which the
/// inputs for radius and time are half way to their limits.
const KNEES: (f64, f64) = (2.0, 10.0);

/// The shares of the clock that go to the cone's growth and to the emptying of the casing, where each
/// end of the exchange with the matrix gets one. A casing hides the early growth.
const SHARES_WITH_CASING: (f64, f64) = (0.4, 1.6);
const SHARE_OF_GROWTH_ALONE: f64 = 3.0;

/// Factors on the inputs for radius and time, in proportion to the detail that each holds.
const DETAIL: [f64; 2] = [1.4, 2.4];

/// How the networks see radius and time.
pub struct Cone {
    /// Logarithmic inside the cone, and vanishing beyond it and at the start.
    pub envelope: Expr,
    unit_inputs: [Expr; 2],
    extent: f64,
    duration: f64,
}

impl Cone {
    pub fn new(well: &Well, duration: f64) -> Self {
        let (r, reach) = (Expr::coordinate(0), reach(well, age()));
        // While the cone is thinner than the well, the flow is planar and the cone is the only scale.
        let near = well.radius * reach / (well.radius + reach);
        let depth = |ratio: Expr| (1.0 + ratio * ratio).ln() / 2.0;
        let (here, screen) = (depth(reach * well.nearness() / (r + near * well.nearness())), depth(reach / near));
        let squash = |depth: Expr| depth / (depth + KNEES.0);
        let across = 1.0 - 2.0 * squash(here) / squash(screen);
        let progress = 2.0 * clock(well, age()) / clock(well, duration.into()) - 1.0;
        // Behind a skin, the level in the casing starts from zero only if the inflow does.
        let delay = if (well.skin * well.casing_time).is_zero() { 1.0.into() } else { passed(age(), emptying(well)) };
        let envelope = delay * here * near / well.radius;
        Self { envelope, unit_inputs: [across, progress], extent: well.radii.1, duration }
    }

    /// A network's inputs, for radius and for time.
    pub fn inputs(&self) -> [Expr; 2] {
        [0, 1].map(|axis| DETAIL[axis] * self.unit_inputs[axis])
    }

    pub fn crowding(&self) -> impl Fn(Point, &[f64]) -> Point + Send + Sync + use<> {
        over_inputs(self.unit_inputs, (0.0, self.extent), self.duration)
    }
}

/// The cone spreads with the fractures' storage, halts while the matrix feeds them, and then spreads
/// with the storage of both.
fn reach(well: &Well, time: Expr) -> Expr {
    let per_storage = well.matrix.map_or(1.0 / well.storage, |matrix| {
        let ahead = matrix.storage / well.storage / (1.0 + time / (3.0 * matrix.first_exchange));
        (1.0 + ahead) / (well.storage + matrix.storage)
    });
    REACH * (well.k * time * per_storage).sqrt()
}

/// Roughly the time at which the aquifer takes over from the casing.
fn emptying(well: &Well) -> Expr {
    let casing_time = well.casing_time;
    2.0 * casing_time * (well.skin + (2.0 + (well.k * casing_time / well.storage).sqrt() / well.radius).ln())
}

/// Rises like √t, and is half way to one at the time `half`.
fn passed(time: Expr, half: Expr) -> Expr {
    time.sqrt() / (time.sqrt() + half.sqrt())
}

/// A test spans many decades of time, and the clock runs only in those where something changes.
fn clock(well: &Well, time: Expr) -> Expr {
    let growth = (1.0 + reach(well, time) / well.radius).ln();
    let grown = growth / (growth + KNEES.1);
    let early = match well.casing_time.is_zero() {
        true => SHARE_OF_GROWTH_ALONE * grown,
        false => SHARES_WITH_CASING.0 * grown + SHARES_WITH_CASING.1 * passed(time, emptying(well)),
    };
    well.matrix.map_or(early, |matrix| early + passed(time, matrix.first_exchange) + passed(time, 2.0 * matrix.lag))
}
