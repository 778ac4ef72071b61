//! Whether the readings leave a field open.

use porepinn_physics::{Expr, Quantity, Symbol};

use super::refine::{Found, Setting};
use crate::session::Session;
use crate::statistics::squares;

/// A field whose standard deviation is this share of its own variation is not determined.
const OPEN: f64 = 0.3;

impl Setting<'_> {
    /// A network whose outputs the readings leave open, if there is one.
    pub fn open<'a>(&self, session: &Session, found: &'a Found) -> Option<&'a str> {
        let (problem, ansatz) = (session.problem, found.solved.space.ansatz());
        // Readings with few to spare say little of how much the fields vary, so the prior cannot be trusted.
        let count: usize = problem.readings.iter().map(|readings| readings.values.len()).sum();
        let open = if found.belief.leverage.iter().sum::<f64>() > 0.7 * count as f64 { 0.03 * OPEN } else { OPEN };
        let is_open = |spec: &&porepinn_physics::NetworkSpec| {
            let is_own = |symbol: &Symbol| matches!(symbol, Symbol::Output(output, _) if spec.outputs.contains(output));
            let reads = |quantity: &Quantity| {
                quantity.parts.iter().any(|part| Expr::symbols(&[ansatz.apply(part.1)]).iter().any(is_own))
            };
            // A field that hardly varies is known well enough if it is known about as well as it is read.
            let noises = problem
                .observed()
                .zip(found.belief.sigma.iter().zip(&self.sizes))
                .filter(|((quantity, _), _)| reads(quantity));
            let noise = noises.map(|(_, (sigma, size))| sigma / size).reduce(f64::min);
            // The components of a vector share a scale.
            let norm = |of: &dyn Fn(usize) -> f64| {
                squares(spec.outputs.clone().map(|output| of(output) * found.solved.accuracy.scales[output])).sqrt()
            };
            let deviation = norm(&|output| found.deviations[output]) / norm(&|_| 1.0);
            // One that is not read, such as a pressure, follows from those of its region that are.
            let follows =
                problem.observed().flat_map(|(quantity, _)| &quantity.parts).any(|part| part.0 == spec.region)
                    && !problem.is_unknown(spec);
            deviation.is_nan()
                || noise.map_or(!follows && deviation > OPEN, |noise| deviation > open * (10.0 * noise).max(1.0))
        };
        ansatz.networks.iter().find(is_open).map(|spec| spec.name.as_str())
    }
}
