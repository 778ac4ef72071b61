//! Coordinates in which a layer's response is smooth, from the first instant to the last.

use porepinn_physics::crowding::over_inputs;
use porepinn_physics::schedule::age;
use porepinn_physics::{Expr, Point};

use crate::options::Face;
use crate::site::{Site, Stratum};

/// The depth, in units of √(c t), over which the depth input changes near a face.
const REACH: f64 = 5.0;

/// Drains stop that depth from growing after so many of their time constants.
const ARREST: f64 = 4.0;

/// The time factors, of the fastest layer and of the whole column, between which the clock is
/// logarithmic.
const KNEES: (f64, f64) = (0.08, 6.0);

/// The share of its pace that the clock keeps after consolidation, if the soil creeps.
const CREEP_PACE: f64 = 0.25;

/// Factors on the inputs for depth and time, in proportion to the detail that each holds.
const DETAIL: [f64; 2] = [1.3, 2.7];

/// How a layer's networks see depth and time.
pub struct Frame {
    /// The depth to which the faces have made themselves felt.
    reach: Expr,
    /// The clock, from zero to one.
    elapsed: Expr,
    across: Expr,
    stratum: Stratum,
    duration: f64,
}

impl Frame {
    pub fn new(site: &Site, stratum: Stratum, duration: f64) -> Self {
        let Stratum { top, bottom, thickness, cv, relief, .. } = stratum;
        let reach = REACH * (cv * age() / (1.0 + relief * age() / ARREST)).sqrt();
        let (z, squash) = (Expr::coordinate(0), |distance: Expr| (distance / reach).tanh());
        let across = (squash(z - top) - squash(bottom - z)) / squash(thickness);
        Self { reach, elapsed: clock(site, age()) / clock(site, duration.into()), across, stratum, duration }
    }

    fn unit_inputs(&self) -> [Expr; 2] {
        [self.across, 2.0 * self.elapsed - 1.0]
    }

    /// A network's inputs, for depth and for time.
    pub fn inputs(&self) -> [Expr; 2] {
        [0, 1].map(|axis| DETAIL[axis] * self.unit_inputs()[axis])
    }

    pub fn crowding(&self) -> impl Fn(Point, &[f64]) -> Point + Send + Sync + use<> {
        over_inputs(self.unit_inputs(), (self.stratum.top, self.stratum.bottom), self.duration)
    }

    /// The thickness that the faces have disturbed.
    pub fn disturbed(&self) -> Expr {
        self.stratum.thickness * self.reach / (self.reach + self.stratum.thickness / 4.0)
    }

    /// Starts in proportion to time, and reaches one.
    pub fn onset(&self) -> Expr {
        self.elapsed.powi(2)
    }

    /// A rate that is negligible until the faces are felt in the middle, and then that of drainage.
    pub fn leak(&self) -> Expr {
        let felt = (self.reach / (REACH * self.stratum.thickness)).powi(2);
        self.stratum.cv / self.stratum.thickness.powi(2) * felt / (1.0 + felt)
    }
}

/// Runs like √t before the fastest process, then like ln t, and stops after the slowest.
fn clock(site: &Site, time: Expr) -> Expr {
    let creeps = !site.total(|stratum| stratum.creep).is_zero();
    let pace = |stratum: &Stratum| stratum.cv / (KNEES.0 * stratum.thickness.powi(2)) + stratum.relief;
    let fastest = site.strata.iter().map(pace).chain(site.faces.map(|face| face.1)).sum::<Expr>()
        + f64::from(creeps) / site.creep_time;
    let since = |rate: Expr| (1.0 + (time * rate).sqrt()).ln();
    since(fastest) - (1.0 - CREEP_PACE * f64::from(creeps)) * since(1.0 / (KNEES.1 * slowest(site)))
}

/// Roughly the time that the whole column takes to drain: its storage times its resistance.
fn slowest(site: &Site) -> Expr {
    let storage = site.total(|stratum| stratum.mv);
    let open = site.faces.iter().filter(|face| face.0 != Face::Closed).count() as f64;
    let vertical = open.max(1.0).powi(2) / site.total(|stratum| 1.0 / (stratum.cv * stratum.mv));
    let radial = match site.strata.iter().any(|stratum| stratum.relief.is_zero()) {
        true => 0.0.into(),
        false => storage * storage / site.total(|stratum| stratum.mv / stratum.relief),
    };
    let faces = site.faces.iter().filter(|face| face.0 == Face::Continuous).map(|face| 1.0 / face.1);
    storage / (vertical + radial) + faces.sum::<Expr>()
}
