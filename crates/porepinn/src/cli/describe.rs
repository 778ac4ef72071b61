//! What `list`, `check` and `new` print.

use porepinn_io::Error;
use porepinn_physics::{Case, Parameter, Quantity, built_in, built_in_cases, dimension_of, models, show};
use porepinn_report::Table;
use porepinn_solver::point_counts;

use crate::summary::table;
use crate::{Job, Setup};

pub(super) fn list() -> Result<Vec<Table>, Error> {
    let description = |text| Case::parse(text).map(|case| case.description).unwrap_or_default();
    let cases = built_in_cases()?.into_iter().map(|case| vec![case.name.into(), description(case.text)]);
    let models = models()?.into_iter().map(|model| vec![model.name.into(), model.summary.into()]);
    Ok(vec![table("Cases", &["name", "description"], cases), table("Models", &["name", "description"], models)])
}

pub(super) fn check(setup: &Setup) -> Vec<Table> {
    let problem = &setup.problem;
    let (min, max) = problem.joint_bounds(0..problem.regions.len());
    let axis = |axis: usize| {
        let unit = &problem.axes.units[axis];
        vec![problem.axes.name(axis), show(unit.from_si(min[axis])), show(unit.from_si(max[axis])), unit.to_string()]
    };
    let parameter = |p: &Parameter| {
        vec![
            p.name.clone(),
            show(p.unit.from_si(p.value)),
            p.unit.to_string(),
            if p.fitted { "fitted" } else { "fixed" }.into(),
        ]
    };
    let quantity = |quantity: &Quantity| {
        let axes: Vec<_> = quantity.axes.iter().map(|&axis| problem.axes.name(axis)).collect();
        let count: usize =
            problem.readings.iter().filter(|set| set.quantity == quantity.name).map(|set| set.values.len()).sum();
        vec![
            quantity.name.clone(),
            axes.join(", "),
            quantity.unit.to_string(),
            if count > 0 { count.to_string() } else { String::new() },
        ]
    };
    let counts = point_counts(problem, &setup.settings);
    let term = |term: &porepinn_physics::Term| {
        let unit =
            dimension_of(term.residual, problem).map(|dimension| porepinn_physics::Unit::si(dimension).to_string());
        vec![
            problem.places[term.place].name.clone(),
            counts[term.place].to_string(),
            unit.unwrap_or_default(),
            problem.equation_text(term),
        ]
    };
    vec![
        table("Coordinates", &["name", "from", "to", "unit"], problem.axes.present().into_iter().map(axis)),
        table("Parameters", &["name", "value", "unit", "role"], problem.parameters.iter().map(parameter)),
        table("Quantities", &["name", "of", "unit", "readings"], problem.quantities.iter().map(quantity)),
        table("Terms", &["place", "points", "unit", "equation"], problem.terms.iter().map(term)),
        setup.assumed_table(),
    ]
}

/// A case to start from: the template, or a built-in case with its parameters spelt out.
pub(super) fn new(from: Option<&str>) -> Result<String, Error> {
    let Some(name) = from else { return Ok(include_str!("template.ron").into()) };
    let mut job = Job::open(built_in(name)?.name)?;
    let case = job.case();
    // The tables of a built-in case exist only inside the program.
    (case.observations, case.reference, case.published, case.accuracy) = Default::default();
    let fit = std::mem::take(&mut case.fit);
    let parameters = case.build()?.problem.parameters;
    case.parameters = parameters.iter().map(|p| (p.name.clone(), p.show(p.value).as_str().into())).collect();
    case.fit = fit;
    Ok(format!(
        "// Change any value; `porepinn check` shows the equations, and `porepinn run` solves them.\n{}",
        case.to_ron()
    ))
}
