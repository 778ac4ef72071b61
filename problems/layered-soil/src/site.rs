//! A site's options, checked and turned into parameters.

use std::f64::consts::LN_10;

use porepinn_physics::schedule::Schedule;
use porepinn_physics::{Builder, Error, Expr, show};

use crate::options::{Drains, Face, Grid, Options, Properties, TIME_UNIT};

/// The most layers. Each has a network, and they are solved together.
const MAX_LAYERS: usize = 12;

/// One layer. Its depths are in SI, and the rest are expressions of parameters.
#[derive(Clone, Copy)]
pub struct Stratum {
    pub top: f64,
    pub bottom: f64,
    pub thickness: Expr,
    pub cv: Expr,
    pub mv: Expr,
    /// η/m_v, the rate at which drains alone would empty it.
    pub relief: Expr,
    /// The creep strain per unit of load and of ln(1 + t/t₀).
    pub creep: Expr,
}

#[derive(Clone)]
pub struct Site {
    pub strata: Vec<Stratum>,
    /// The top and the bottom, each with the rate at which its pressure falls if that is continuous.
    pub faces: [(Face, Expr); 2],
    pub loads: Schedule,
    pub creep_time: Expr,
    /// What settlement readings show with no consolidation.
    pub offset: Expr,
}

impl Site {
    pub fn read(model: &Builder) -> Result<Self, Error> {
        let Options { layers, top, bottom, loads, drains } = model.options()?;
        let count = layers.as_ref().map_or(1, Vec::len);
        if !(1..=MAX_LAYERS).contains(&count) {
            return Err(Error::new(format!(
                "options: `layers` has {count} entries; give 1 to {MAX_LAYERS}, merging layers that are alike"
            )));
        }
        if (top, bottom) == (Face::Closed, Face::Closed) && drains.is_none() {
            return Err(Error::new("options: both faces are closed, so nothing drains; open one, or add `drains`"));
        }
        let drains = drains.map(|drains| hansbo(model, &drains, count)).transpose();
        let drains = drains.map_err(|error| error.within("options: drains"))?;
        let mut strata: Vec<Stratum> = Vec::new();
        for index in 0..count {
            let suffix = if count == 1 { String::new() } else { format!("_{}", index + 1) };
            let factor = drains.filter(|&(_, reached)| index < reached).map(|(factor, _)| factor);
            if let Some(layers) = &layers {
                preset(model, &layers[index], &suffix, factor.is_some())
                    .map_err(|error| error.within(format!("options: layer {}", index + 1)))?;
            }
            strata.push(Stratum::declare(model, &suffix, strata.last().map_or(0.0, |above| above.bottom), factor));
        }
        let faces = [(top, "top_rate"), (bottom, "bottom_rate")].map(|(face, name)| {
            (face, if face == Face::Continuous { model.positive(name, "0.01 /d") } else { 0.0.into() })
        });
        let loads = Schedule::read(model, ("load", "100 kPa"), loads.as_deref(), TIME_UNIT)
            .map_err(|error| error.within("options: loads"))?;
        let (creep_time, offset) = (model.positive("creep_time", "1 d"), model.parameter("offset", "0 m"));
        Ok(Self { strata, faces, loads, creep_time, offset })
    }

    /// The sum over the layers of their thickness times a property.
    pub fn total(&self, property: impl Fn(&Stratum) -> Expr) -> Expr {
        self.strata.iter().map(|stratum| stratum.thickness * property(stratum)).sum()
    }

    /// The layer that holds a depth.
    pub fn layer_at(&self, depth: f64) -> usize {
        self.strata.partition_point(|stratum| stratum.bottom < depth).min(self.strata.len() - 1)
    }
}

fn preset(model: &Builder, properties: &Properties, suffix: &str, has_drains: bool) -> Result<(), Error> {
    let Properties { thickness, cv, mv, ch, creep } = properties;
    if has_drains && ch.is_none() {
        return Err(Error::new("drains pass through it and it has no `ch`; add one, such as ch: \"4 m2/yr\""));
    }
    let values = [Some(thickness), Some(cv), Some(mv), ch.as_ref(), creep.as_ref()];
    for (name, value) in ["thickness", "cv", "mv", "ch", "creep"].into_iter().zip(values) {
        value.into_iter().for_each(|value| model.preset(&format!("{name}{suffix}"), value));
    }
    Ok(())
}

impl Stratum {
    /// `drains` is the factor that turns c_h into the rate of relief, if drains pass through.
    fn declare(model: &Builder, suffix: &str, top: f64, drains: Option<Expr>) -> Self {
        let positive = |name: &str, default| model.positive(&format!("{name}{suffix}"), default);
        let (thickness, cv, mv) =
            (positive("thickness", "10 m"), positive("cv", "2 m2/yr"), positive("mv", "1e-3 /kPa"));
        let relief = drains.map_or(0.0.into(), |factor| factor * positive("ch", "4 m2/yr"));
        let creep = model.bounded(&format!("creep{suffix}"), "0 /kPa", 0.0, f64::INFINITY);
        let creep = if model.is_off(creep) { 0.0.into() } else { creep / LN_10 };
        Self { top, bottom: top + model.number(thickness), thickness, cv, mv, relief, creep }
    }
}

/// Hansbo's 8/(D² F), and the number of layers that the drains pass through.
fn hansbo(model: &Builder, drains: &Drains, layers: usize) -> Result<(Expr, usize), Error> {
    let reached = drains.layers.unwrap_or(layers);
    if !(1..=layers).contains(&reached) {
        return Err(Error::new(format!(
            "`layers` is {reached}; give 1 to {layers}, the number that they pass through"
        )));
    }
    model.preset("spacing", &drains.spacing);
    let cell = model.positive("spacing", "1.5 m")
        * match drains.grid {
            Grid::Triangular => 1.05,
            Grid::Square => 1.13,
        };
    let (drain, smear) = (model.positive("drain_diameter", "0.066 m"), model.positive("smear_diameter", "0.2 m"));
    let (n, s, ratio) = (cell / drain, smear / drain, model.positive("smear_ratio", "1"));
    let (n2, s2) = (n * n, s * s);
    // The full form. Its first term alone, the usual short form, drains too fast where n is small.
    let resistance = (n2 * ((n / s).ln() + ratio * s.ln() - 0.75)
        + s2 * (1.0 - s2 / (4.0 * n2))
        + ratio * ((s2 * s2 - 1.0) / (4.0 * n2) - s2 + 1.0))
        / (n2 - 1.0);
    let sizes = [drain, smear, cell].map(|size| model.value(size));
    if sizes[0] > sizes[1] || sizes[1] > sizes[2] || sizes[0] >= sizes[2] {
        let [drain, smear, cell] = sizes.map(show);
        return Err(Error::new(format!(
            "the diameters of the drain, its smear and the soil that it serves are {drain}, {smear} and {cell} m; they must rise, so check `drain_diameter`, `smear_diameter` and `spacing`"
        )));
    }
    Ok((8.0 / (cell * cell * resistance), reached))
}
