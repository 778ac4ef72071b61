//! The conformance suite, and solutions that need no source and so test the signs.

use porepinn_brinkman_forchheimer as _;
use porepinn_conformance::{case, check_all, unmet_without_sources};
use porepinn_physics::{Expr, Symbol};

#[test]
fn conforms() {
    check_all();
}

#[test]
fn uniform_flow_follows_forchheimers_law() {
    let mut case = case("brinkman-forchheimer");
    case.conditions = Default::default();
    case.parameters.insert("force_y", 9.8.into());
    let pressure = "force_y*y - (nu/permeability + 5*forchheimer/sqrt(permeability))*(3*x - 4*y)";
    for (field, formula) in [("u", "3"), ("v", "-4"), ("p", pressure)] {
        case.exact.insert(field, formula.into());
    }
    assert_eq!(unmet_without_sources(&case), [""; 0]);
}

#[test]
fn at_rest_the_jacobian_is_darcys() {
    let problem = case("brinkman-forchheimer").build().unwrap().problem;
    let rest = |symbol| if let Symbol::Parameter(index) = symbol { problem.parameters[index].value } else { 0.0 };
    let momentum = problem.terms.iter().find(|term| term.name == "momentum x").unwrap().residual;
    let slope = |symbol| momentum.partial(symbol).evaluate(rest);
    assert!(Expr::symbols(&[momentum]).into_iter().all(|symbol| slope(symbol).is_finite()));
    assert_eq!([0, 1].map(|field| slope(Symbol::Field(field, [0; 4]))), [2.0, 0.0]);
}
