//! Cases to vary, and a model for them to name.

use porepinn_physics::{Builder, Built, Case, Error, Model, Problem, Shape, inventory, value_at};

/// Poisson's equation, stated as text.
pub const PLATE: &[&str] = &[
    r#"regions: {"plate": Box(x: (0, 2), y: (0, 1))}"#,
    r#"fields: {"plate": ["heat"]}"#,
    r#"equations: {"plate": ["laplacian(heat) = 1"]}"#,
];

/// The registered model.
pub const COLUMN: &[&str] = &[r#"model: "column""#];

/// Steady flow down a column, from a given head to none.
fn column(model: &Builder) -> Result<(), Error> {
    let z = model.axis('z', "m");
    let (length, inlet) = (model.positive("length", "10 m"), model.parameter("inlet", "2 m"));
    let permeability = model.positive("permeability", "1e-5 m/s");
    let soil = model.region_or("soil", Shape::interval(0.0, model.number(length)))?;
    let head = soil.field("head", "m");
    let flux = -permeability * head.d(z);
    soil.quantity("flux", "m/s", flux);
    soil.equation("mass", flux.d(z));
    soil.condition("top", "inlet", head - inlet);
    soil.condition("bottom", "outlet", head);
    soil.trial(head, inlet * soil.network("head", &[z / length]));
    let solution = inlet * (1.0 - z / length);
    model.reference("head", move |points, values| points.iter().map(|at| value_at(solution, at, values)).collect());
    Ok(())
}

inventory::submit! {
    Model { name: "column", summary: "Steady flow down a column", build: column, cases: &[] }
}

/// A case with the entries of `base`, each replaced by any of `changes` that has its name.
pub fn case(base: &[&str], changes: &[&str]) -> Case {
    let kept = base.iter().filter(|old| !changes.iter().any(|new| new.split(':').next() == old.split(':').next()));
    Case::parse(&format!("({})", kept.chain(changes).copied().collect::<Vec<_>>().join(", "))).unwrap()
}

#[track_caller]
pub fn build(base: &[&str], changes: &[&str]) -> Built {
    case(base, changes).build().unwrap()
}

#[track_caller]
pub fn refusal(base: &[&str], changes: &[&str]) -> Error {
    case(base, changes).build().err().unwrap_or_else(|| panic!("{changes:?} was accepted"))
}

/// Each term, as "place: equation".
pub fn terms(problem: &Problem) -> Vec<String> {
    let terms = problem.terms.iter();
    terms.map(|term| format!("{}: {}", problem.places[term.place].name, problem.text(term.residual))).collect()
}
