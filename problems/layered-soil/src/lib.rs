//! Consolidation of layered soil under staged loads, with vertical drains and secondary compression.
//!
//! The problem is linear, so the networks solve for one unit of load, applied at once. Every
//! quantity is a sum of delayed copies of that response. docs/field-models.md is the reference.

mod guess;
mod options;
mod quantities;
mod reference;
mod response;
mod site;
mod trial;

use porepinn_physics::{Builder, BuiltIn, Error, Model, case, inventory};
use site::Site;

/// The last time unless the case, its loads or its readings need another: 20 years.
const DURATION: f64 = 20.0 * 365.25 * 86_400.0;

fn build(model: &Builder) -> Result<(), Error> {
    let site = Site::read(model)?;
    model.axis('z', "m");
    model.time(options::TIME_UNIT, DURATION.max(2.0 * site.loads.end()));
    model.open_ended();
    model.seal();
    let responses = response::state(model, &site)?;
    quantities::add(model, &site, &responses);
    guess::add(model, &site);
    reference::add(model, &site);
    Ok(())
}

const CASES: &[BuiltIn] = &[
    case!("layered-soil"),
    case!("layered-soil-four-layers"),
    case!("layered-soil-embankment"),
    case!("layered-soil-inverse"),
];

inventory::submit! {
    Model { name: "layered-soil", summary: "Layered soil with staged loads, drains and creep, in real units", build, cases: CASES }
}
