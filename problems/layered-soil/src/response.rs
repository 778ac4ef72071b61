//! The equations for one unit of load, applied at time zero.
//!
//! A layer's field is the integral over depth of its effective stress, 1 - u. Its compression is
//! then the difference of two values, and the flow of water follows from the field's rate of change.
//! That conserves water between layers however much their permeabilities differ.

use porepinn_physics::{Builder, Error, Expr, RegionBuilder, Shape, TIME};

use crate::options::Face;
use crate::site::{Site, Stratum};
use crate::trial::Frame;

/// The weight of the equation for the uniform part, which only has to keep that part in bounds.
const UNIFORM_EMPHASIS: f64 = 3e-3;

/// One layer's part of the response.
#[derive(Clone, Copy)]
pub struct Response<'a> {
    pub region: RegionBuilder<'a>,
    pub stress_integral: Expr,
    pub pressure: Expr,
    /// Darcy's flux, downward.
    flux: Expr,
}

pub fn state<'a>(model: &'a Builder, site: &Site) -> Result<Vec<Response<'a>>, Error> {
    let each = |(index, stratum)| layer(model, site, stratum, index + 1);
    let layers: Vec<_> = site.strata.iter().enumerate().map(each).collect::<Result<_, _>>()?;
    for (above, below) in layers.iter().zip(&layers[1..]) {
        above.region.interface(below.region, "pressure", above.pressure - below.pressure);
        above.region.interface(below.region, "flux", above.flux - below.flux);
    }
    let ends = [("top", layers[0]), ("bottom", layers[layers.len() - 1])];
    for ((side, layer), (face, rate)) in ends.into_iter().zip(site.faces) {
        let residual = match face {
            Face::Drained => layer.pressure,
            Face::Closed => layer.flux,
            Face::Continuous => layer.pressure - (-rate * Expr::coordinate(TIME)).exp(),
        };
        layer.region.condition(side, "drainage", residual);
    }
    Ok(layers)
}

fn layer<'a>(model: &'a Builder, site: &Site, stratum: &Stratum, number: usize) -> Result<Response<'a>, Error> {
    let (z, t) = (Expr::coordinate(0), Expr::coordinate(TIME));
    let region = model.region_or(&format!("layer_{number}"), Shape::interval(stratum.top, stratum.bottom))?;
    let frame = Frame::new(site, *stratum, model.duration());
    region.crowd(frame.crowding());
    let uniform = uniform_part(region, model, site, stratum, &frame, &format!("uniform_stress_{number}"));
    let name = format!("stress_integral_{number}");
    let stress_integral = region.field(&name, "m");
    model.on_request(&name);
    let above: Expr = site.strata[..number - 1].iter().map(|stratum| stratum.thickness).sum();
    let from_middle = z - (above + stratum.thickness / 2.0);
    let Stratum { cv, mv, relief, creep, .. } = *stratum;
    // The balance ∂ε/∂t = ∂flux/∂z + η u, integrated over depth.
    let flux = mv * (stress_integral.d(t) - relief * (from_middle - stress_integral))
        + from_middle * creep / (t + site.creep_time);
    let pressure = 1.0 - stress_integral.d(z);
    region.trial(stress_integral, from_middle * uniform + frame.disturbed() * region.network(&name, &frame.inputs()));
    region.equation("consolidation", flux + cv * mv * pressure.d(z));
    region.initial("loaded", stress_integral);
    Ok(Response { region, stress_integral, pressure, flux })
}

/// The effective stress that drains and creep give the middle of a layer before its faces are felt.
/// After that the other network could stand in for it, and only its own equation keeps the two from
/// growing to cancel each other.
fn uniform_part(
    region: RegionBuilder,
    model: &Builder,
    site: &Site,
    stratum: &Stratum,
    frame: &Frame,
    name: &str,
) -> Expr {
    let Stratum { mv, relief, creep, .. } = *stratum;
    if relief.is_zero() && creep.is_zero() {
        return 0.0.into();
    }
    let (t, stress) = (Expr::coordinate(TIME), region.field(name, ""));
    model.on_request(name);
    let rise = relief * (1.0 - stress) - creep / (mv * (t + site.creep_time)) - frame.leak() * stress;
    region.equation("uniform stress", stress.d(t) - rise);
    region.emphasise(UNIFORM_EMPHASIS.into());
    let trial = frame.onset() * region.network(name, &frame.inputs()[1..]);
    region.trial(stress, trial);
    trial
}
