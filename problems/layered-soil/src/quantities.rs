//! What users predict and observe, as sums of the response to a unit load.

use porepinn_physics::schedule::age;
use porepinn_physics::{Builder, Expr, Point, TIME, Tap};

use crate::response::Response;
use crate::site::Site;

/// A quantity of the whole column: `factor` times its compression, plus `constant`.
pub struct Measure {
    pub name: &'static str,
    unit: &'static str,
    pub factor: Expr,
    pub constant: Expr,
    /// The settlement by creep that it counts, per unit of load and of ln(1 + t/t₀).
    pub creep: Expr,
}

pub fn measures(site: &Site) -> [Measure; 4] {
    let Site { loads, offset, .. } = site;
    let (load, zero, height) = (loads.scale, Expr::from(0.0), site.total(|_| 1.0.into()));
    let (storage, creep) = (site.total(|stratum| stratum.mv), site.total(|stratum| stratum.creep));
    [
        ("settlement", "m", load, *offset, creep),
        ("degree", "", 1.0 / storage, zero, zero),
        ("remaining_settlement", "m", -load, load * loads.last() * storage, zero),
        ("strain", "", load / height, *offset / height, creep),
    ]
    .map(|(name, unit, factor, constant, creep)| Measure { name, unit, factor, constant, creep })
}

const ALIASES: [(&str, &str, f64); 9] = [
    ("u", "pressure", 1.0),
    ("u", "pore_pressure", 1.0),
    ("u", "excess_pore_pressure", 1.0),
    ("settlement", "s", 1.0),
    ("settlement", "compression", 1.0),
    ("settlement", "heave", -1.0),
    ("degree", "degree_of_consolidation", 1.0),
    ("remaining_settlement", "residual_settlement", 1.0),
    ("strain", "vertical_strain", 1.0),
];

fn at(depth: f64, time: f64) -> Point {
    [depth, 0.0, 0.0, time]
}

pub fn add(model: &Builder, site: &Site, layers: &[Response]) {
    let parts: Vec<_> = layers.iter().map(|layer| (layer.region, site.loads.scale * layer.pressure)).collect();
    let own = site.clone();
    model.sum("u", "kPa", &[Expr::coordinate(0), Expr::coordinate(TIME)], &parts, move |point, taps| {
        let layer = own.layer_at(point[0]);
        let depth = point[0].clamp(own.strata[layer].top, own.strata[layer].bottom);
        own.loads.steps(point[TIME], |age, weight| taps.push(Tap::new(layer, at(depth, age), weight)));
    });
    measures(site).iter().for_each(|measure| add_measure(model, site, layers, measure));
    model.on_request("strain");
    if model.value(site.loads.scale) > 0.0 {
        ["settlement", "strain"].into_iter().for_each(|name| model.expect_positive(name));
    }
    limit(model, site);
    ALIASES.iter().for_each(|&(name, alias, sign)| model.alias(name, alias, sign));
}

/// No layer can lose more than its thickness.
fn limit(model: &Builder, site: &Site) {
    let decades = (1.0 + model.duration() / site.creep_time).ln();
    for (stratum, number) in site.strata.iter().zip(1..) {
        let strain = site.loads.scale * (stratum.mv + stratum.creep * decades);
        model.expect_fraction(&format!("the final strain of layer {number}"), strain);
    }
    // Noise and creep may take a measured degree somewhat past one.
    model.expect_at_most("degree", 2.0);
    if model.is_off(site.offset) {
        let height = site.strata.last().map_or(0.0, |stratum| stratum.bottom);
        model.expect_at_most("settlement", height);
        model.expect_at_most("remaining_settlement", height);
        model.expect_at_most("strain", 1.0);
    }
}

fn add_measure(model: &Builder, site: &Site, layers: &[Response], measure: &Measure) {
    let strata = layers.iter().zip(&site.strata);
    let mut parts: Vec<_> =
        strata.map(|(layer, stratum)| (layer.region, measure.factor * stratum.mv * layer.stress_integral)).collect();
    let crept = measure.factor * measure.creep * (1.0 + age() / site.creep_time).ln();
    parts.extend([crept, measure.constant].map(|expr| (layers[0].region, expr)));
    let (site, count) = (site.clone(), layers.len());
    model.sum(measure.name, measure.unit, &[Expr::coordinate(TIME)], &parts, move |point, taps| {
        site.loads.steps(point[TIME], |age, weight| {
            for (layer, stratum) in site.strata.iter().enumerate() {
                taps.push(Tap::new(layer, at(stratum.bottom, age), weight));
                taps.push(Tap::new(layer, at(stratum.top, age), -weight));
            }
            taps.push(Tap::new(count, at(0.0, age), weight));
        });
        taps.push(Tap::new(count + 1, at(0.0, point[TIME]), 1.0));
    });
}
