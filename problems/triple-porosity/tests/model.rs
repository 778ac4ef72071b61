//! The conformance suite, and the balance of mass.

use porepinn_conformance::{case, check_all, unmet_without_sources};
use porepinn_physics::Symbol;
use porepinn_triple_porosity as _;

#[test]
fn conforms() {
    check_all();
}

#[test]
fn exchange_conserves_mass_and_runs_down_the_pressure() {
    let mut case = case("triple-porosity-uc");
    let values = [("k_fracture", 7.0), ("k_microfracture", 3.0), ("k_matrix", 0.5), ("mu", 2.0)];
    for (name, value) in values.into_iter().chain([("fracture_shape_factor", 4.0), ("shape_factor", 6.0)]) {
        case.parameters.insert(name, value.into());
    }
    let problem = case.build().unwrap().problem;
    // Uniform pressures leave only the exchange in each balance.
    let uniform = |symbol| match (symbol, problem.symbol_name(symbol).as_str()) {
        (Symbol::Parameter(index), _) => problem.parameters[index].value,
        (Symbol::Field(_, [0, 0, 0, 0]), "p_fracture") => 5.0,
        (Symbol::Field(_, [0, 0, 0, 0]), "p_microfracture") => 3.0,
        (Symbol::Field(_, [0, 0, 0, 0]), "p_matrix") => 2.0,
        _ => 0.0,
    };
    let outflow = |name| problem.terms.iter().find(|term| term.name == name).unwrap().residual.evaluate(uniform);
    let outflows = ["fracture", "microfracture", "matrix"].map(outflow);
    assert_eq!(outflows, [12.0, -10.5, -1.5]);
    assert_eq!(outflows.iter().sum::<f64>(), 0.0);
}

#[test]
fn the_flow_in_three_dimensions_conserves_mass() {
    let unmet = unmet_without_sources(&case("triple-porosity-3d"));
    assert!(!unmet.iter().any(|name| name == "continuity" || name == "mass"), "{unmet:?}");
}
