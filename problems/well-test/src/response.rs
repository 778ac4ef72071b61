//! The equations for one step in the rate, with drawdown in units of Q/(2π k H).
//!
//! The aquifer has no end, so the fields' coordinate is the distance from the well's screen, shrunk to
//! fit the region: see [`Well::place`].

use porepinn_physics::schedule::age;
use porepinn_physics::{Builder, Error, Expr, RegionBuilder, Shape, TIME};

use crate::trial::Cone;
use crate::well::Well;

/// Returns the aquifer, and the drawdown that a well at each distance shows.
pub fn state<'a>(model: &'a Builder, well: &Well) -> Result<(RegionBuilder<'a>, Expr), Error> {
    let (r, t) = (Expr::coordinate(0), Expr::coordinate(TIME));
    let aquifer = model.region_or("aquifer", Shape::interval(0.0, well.radii.1))?;
    let cone = Cone::new(well, model.duration());
    aquifer.crowd(cone.crowding());
    let field = |name: &str, onset: Expr| {
        let field = aquifer.field(name, "");
        model.on_request(name);
        aquifer.initial(name, field);
        aquifer.trial(field, onset * cone.envelope * aquifer.network(name, &cone.inputs()));
        field
    };
    let fractures = field("fracture_response", 1.0.into());
    let mut released = well.storage * fractures.d(t);
    if let Some(matrix) = well.matrix {
        let blocks = field("matrix_response", age() / (age() + matrix.lag));
        aquifer.equation("exchange", matrix.lag * blocks.d(t) - (fractures - blocks));
        released = released + matrix.storage * blocks.d(t);
    }
    let outward = |expr: Expr| well.nearness().powi(2) * expr.d(r);
    let (slope, curvature) = (outward(fractures), well.nearness() / (r + well.radius * well.nearness()));
    aquifer.equation("flow", released - well.k * (outward(slope) + curvature * slope));
    let inflow = -well.radius * slope;
    let level = fractures + well.skin * inflow;
    aquifer.condition("left", "pumping", inflow + well.casing_time * level.d(t) - 1.0);
    Ok((aquifer, fractures + (1.0 - r.step()) * well.skin * inflow))
}
