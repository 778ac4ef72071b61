//! One-dimensional consolidation: Terzaghi's theory and two nonlinear ones, in dimensionless form
//! and in real units.

mod column;
mod heat;

use column::{Column, Law};
use porepinn_physics::{Builder, BuiltIn, Error, Expr, Model, case, inventory};

/// A column of unit thickness, load and diffusivity.
fn dimensionless(model: &Builder, rates: [&str; 2], law: Law) -> Result<(), Error> {
    let one = Expr::from(1.0);
    let column = Column { thickness: one, load: one, cv: one, law, units: ["", "", ""], duration: 1.0 };
    column.state(model, rates)
}

fn terzaghi(model: &Builder) -> Result<(), Error> {
    dimensionless(model, ["2", "3"], Law::Linear)
}

fn large_strain(model: &Builder) -> Result<(), Error> {
    dimensionless(model, ["2", "3"], Law::LargeStrain { mv: model.positive("lambda", "0.4") })
}

fn nonlinear(model: &Builder) -> Result<(), Error> {
    let initial_stress = 1.0 / (model.above("stress_ratio", "3", 1.0) - 1.0);
    dimensionless(model, ["4", "2"], Law::LogStress { mv: 1.0.into(), initial_stress })
}

/// A column in real units, whose `law` is made from its compressibility.
fn soil(model: &Builder, rates: [&str; 2], law: impl FnOnce(Expr) -> Law) -> Result<(), Error> {
    let (thickness, load) = (model.positive("thickness", "10 m"), model.positive("load", "100 kPa"));
    let (mv, k) = (model.positive("mv", "4e-3 /kPa"), model.positive("k", "1e-9 m/s"));
    let cv = k / (mv * model.positive("gamma_w", "9.8 kN/m3"));
    model.open_ended();
    Column { thickness, load, cv, law: law(mv), units: ["m", "yr", "kPa"], duration: 3.92e9 }.state(model, rates)
}

fn large_strain_soil(model: &Builder) -> Result<(), Error> {
    soil(model, ["2", "3"], |mv| Law::LargeStrain { mv })
}

fn nonlinear_soil(model: &Builder) -> Result<(), Error> {
    soil(model, ["4", "2"], |mv| Law::LogStress { mv, initial_stress: model.positive("initial_stress", "50 kPa") })
}

macro_rules! register {
    ($($name:literal, $summary:literal, $build:ident, [$($case:literal),*];)*) => {$(
        inventory::submit! {
            Model { name: $name, summary: $summary, build: $build, cases: { const CASES: &[BuiltIn] = &[$(case!($case)),*]; CASES } }
        }
    )*};
}

register! {
    "terzaghi", "Linear consolidation, dimensionless", terzaghi, ["terzaghi"];
    "large-strain", "Large-strain consolidation, dimensionless", large_strain,
        ["large-strain", "large-strain-inverse"];
    "nonlinear-consolidation", "Consolidation with strain logarithmic in stress, dimensionless", nonlinear,
        ["nonlinear-consolidation", "nonlinear-consolidation-inverse"];
    "large-strain-soil", "Large-strain consolidation in real units", large_strain_soil, ["large-strain-soil"];
    "nonlinear-soil", "Consolidation with strain logarithmic in stress, in real units", nonlinear_soil,
        ["nonlinear-soil"];
}
