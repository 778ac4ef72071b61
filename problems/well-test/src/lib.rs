//! Pumping tests in a confined aquifer of single or double porosity, with wellbore storage and skin.
//!
//! The problem is linear, so the networks solve for one step in the rate. The drawdown is a sum of
//! delayed copies of that response. docs/field-models.md is the reference.

mod bessel;
mod guess;
mod reference;
mod response;
mod trial;
mod well;

use porepinn_physics::schedule::FIRST_INSTANT;
use porepinn_physics::{Builder, BuiltIn, Error, Model, Point, TIME, Tap, case, inventory};
use well::{TIME_UNIT, Well};

/// The last time unless the case, its rates or its readings need another: a day.
const DURATION: f64 = 86_400.0;

fn build(model: &Builder) -> Result<(), Error> {
    let well = Well::read(model)?;
    let (r, t) = (model.axis('r', "m"), model.time(TIME_UNIT, DURATION.max(2.0 * well.rates.end())));
    model.open_ended();
    model.seal();
    let (aquifer, response) = response::state(model, &well)?;
    let drawdown = well.rates.scale / well.conductance() * response;
    let own = well.clone();
    let steps = move |point: &Point, taps: &mut Vec<Tap>| {
        let place = own.place(point[0]);
        own.rates.steps(point[TIME], |age, weight| taps.push(Tap::new(0, [place, 0.0, 0.0, age], weight)));
    };
    model.sum("drawdown", "m", &[r, t], &[(aquifer, drawdown)], steps.clone());
    if let Some(level) = model.datum("drawdown", "static_level", "0 m") {
        model.sum("head", "m", &[r, t], &[(aquifer, -drawdown), (aquifer, level)], move |point, taps| {
            steps(point, taps);
            taps.push(Tap::new(1, [0.0, 0.0, 0.0, point[TIME].max(FIRST_INSTANT)], 1.0));
        });
    }
    let storage = well.storage + well.matrix.map_or(0.0.into(), |matrix| matrix.storage);
    model.expect_fraction("the storativity", storage * well.thickness);
    if model.value(well.rates.scale) > 0.0 {
        model.expect_positive("drawdown");
    }
    model.alias("drawdown", "s", 1.0);
    model.alias("drawdown", "head", -1.0);
    guess::add(model, &well);
    model.reference("drawdown", move |points, parameters| reference::drawdown(&well, points, parameters));
    Ok(())
}

const CASES: &[BuiltIn] =
    &[case!("well-test"), case!("well-test-double-porosity"), case!("well-test-recovery"), case!("well-test-inverse")];

inventory::submit! {
    Model { name: "well-test", summary: "Pumping tests in single or double porosity, in real units", build, cases: CASES }
}
