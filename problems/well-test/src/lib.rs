//! Pumping tests in a confined aquifer of single or double porosity, with wellbore storage and skin.
//!
//! The problem is linear, so the networks solve for one step in the rate. The drawdown is a sum of
//! delayed copies of that response. docs/field-models.md is the reference.

mod bessel;
mod reference;
mod response;
mod trial;
mod well;

use porepinn_physics::{Builder, BuiltIn, Error, Model, TIME, Tap, case, inventory};
use well::{TIME_UNIT, Well};

/// The last time unless the case, its rates or its readings need another: a day.
const DURATION: f64 = 86_400.0;

fn build(model: &Builder) -> Result<(), Error> {
    let well = Well::read(model)?;
    let (r, t) = (model.axis('r', "m"), model.time(TIME_UNIT, DURATION.max(2.0 * well.rates.end())));
    model.open_ended();
    model.seal();
    let (aquifer, response) = response::state(model, &well)?;
    let own = well.clone();
    let drawdown = well.rates.scale / well.conductance() * response;
    model.sum("drawdown", "m", &[r, t], &[(aquifer, drawdown)], move |point, taps| {
        let place = own.place(point[0]);
        own.rates.steps(point[TIME], |age, weight| taps.push(Tap::new(0, [place, 0.0, 0.0, age], weight)));
    });
    if model.value(well.rates.scale) > 0.0 {
        model.expect_positive("drawdown");
    }
    model.alias("drawdown", "s", 1.0);
    model.alias("drawdown", "head", -1.0);
    model.reference("drawdown", move |points, parameters| reference::drawdown(&well, points, parameters));
    Ok(())
}

const CASES: &[BuiltIn] =
    &[case!("well-test"), case!("well-test-double-porosity"), case!("well-test-recovery"), case!("well-test-inverse")];

inventory::submit! {
    Model { name: "well-test", summary: "Pumping tests in single or double porosity, in real units", build, cases: CASES }
}
