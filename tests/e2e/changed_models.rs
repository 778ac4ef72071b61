//! A saved run means the same after its model has changed.

use std::cell::Cell;

use ndarray::array;
use porepinn::physics::{Builder, Error, Model, Shape, inventory};
use porepinn::{Job, Output, Run};

use crate::desk::{Desk, assert_near};

#[derive(Clone, Copy, PartialEq)]
enum Edition {
    First,
    /// Other defaults and units, one more parameter, and everything in another order.
    Revised,
    /// `rate` has another name.
    Renamed,
}

thread_local! {
    static EDITION: Cell<Edition> = const { Cell::new(Edition::First) };
}

/// A head that rises at `rate` from `stage`, and a level that slopes along a channel.
fn build(model: &Builder) -> Result<(), Error> {
    let revised = EDITION.get() == Edition::Revised;
    let mut parameters = match EDITION.get() {
        Edition::First => vec![("length", "2 m"), ("stage", "1 m"), ("rate", "3 m/s")],
        Edition::Revised => vec![("rate", "7 m/s"), ("extra", "0 m"), ("stage", "500 cm"), ("length", "1 m")],
        Edition::Renamed => vec![("length", "2 m"), ("stage", "1 m"), ("pace", "3 m/s")],
    }
    .into_iter()
    .map(|(name, default)| (name, model.parameter(name, default)))
    .collect::<Vec<_>>();
    parameters.retain(|entry| entry.0 != "extra");
    parameters.sort_by_key(|entry| entry.0);
    let [length, rate, stage] = [0, 1, 2].map(|index| parameters[index].1);
    let (x, t) = (model.axis('x', "m"), model.time("s", if revised { 0.5 } else { 1.0 }));
    let channel = model.region_or("channel", Shape::interval(0.0, model.number(length)))?;
    let (head, level) = if revised {
        let level = channel.field("level", "cm");
        (channel.field("head", "m"), level)
    } else {
        (channel.field("head", "m"), channel.field("level", "m"))
    };
    channel.equation("rise", head - stage - rate * t);
    channel.equation("slope", level - stage * x / length);
    Ok(())
}

inventory::submit! {
    Model { name: "changing", summary: "A model that these tests change", build, cases: &[] }
}

const CASE: &str = r#"(
    model: "changing",
    fit: {"stage": (), "rate": ()},
    outputs: {"above": "head - stage + length"},
    solution: {"head": "stage + rate*t", "level": "stage*x/length"},
    synthetic: (fields: ["head"], at: Grid(5), noise: "1 cm"),
    settings: {"tolerance": 1e-4},
)"#;

fn solve(case: &str, desk: &Desk) -> Run {
    let output = Output { pictures: false, ..Output::new(desk.path("run")) };
    Job::parse("channel", case).unwrap().prepare().unwrap().solve_into(&output, &mut ()).unwrap()
}

#[test]
fn new_defaults_and_a_new_order_do_not_alter_a_run() {
    let desk = Desk::new();
    let old = solve(CASE, &desk);
    EDITION.set(Edition::Revised);
    let new = Run::open(desk.path("run")).unwrap();
    let names: Vec<_> = new.setup.problem.parameters.iter().map(|parameter| &parameter.name[..]).collect();
    assert_eq!(names, ["rate", "extra", "stage", "length"]);
    // The second point lies outside the revised defaults of both the region and the time.
    let points = array![[0.5, 0.2], [1.9, 0.9]];
    for name in ["head", "level", "above"] {
        let numbers = |run: &Run| {
            let deviations = run.deviations(name, points.view()).unwrap().unwrap();
            run.values(name, points.view()).unwrap().into_iter().chain(deviations)
        };
        numbers(&new).zip(numbers(&old)).for_each(|(a, b)| assert_near(a, b, 1e-10));
    }
    for entry in ["parameters", "correlations", "errors"] {
        assert!(old.summary()[entry].as_object().is_some_and(|entries| !entries.is_empty()), "{entry}");
        assert_eq!(new.summary()[entry], old.summary()[entry]);
    }
    let repeated = Job::open(desk.path("run")).unwrap().prepare().unwrap();
    assert_eq!(repeated.problem.values(), [6.0, 0.0, 2.0, 2.0]);
    assert_eq!(repeated.truth.parameters, [3.0, 0.0, 1.0, 2.0]);
}

#[test]
fn a_run_whose_parameter_is_gone_is_refused() {
    let desk = Desk::new();
    solve(r#"(model: "changing", settings: {"tolerance": 1e-3})"#, &desk);
    EDITION.set(Edition::Renamed);
    let error = Run::open(desk.path("run")).err().unwrap().to_string();
    assert!(error.contains("no parameter `rate`") && error.contains("repeat the run"), "{error}");
}
