//! The conformance suite, and solutions that need no source and so test the signs.

use porepinn_conformance::{case, check_all, unmet_without_sources};
use porepinn_dual_porosity as _;

#[test]
fn conforms() {
    check_all();
}

#[test]
fn the_published_solution_meets_the_interface_conditions() {
    assert_eq!(unmet_without_sources(&case("dual-porosity-uc")), ["momentum x", "momentum y", "fracture", "matrix"]);
}

#[test]
fn the_porous_pair_holds_with_unequal_permeabilities() {
    let mut case = case("dual-porosity-observed");
    for (name, value) in [("k_fracture", 3.0), ("k_matrix", 0.2), ("shape_factor", 1.7), ("mu", 0.6)] {
        case.parameters.insert(name, value.into());
    }
    case.define.insert("H", "exp(x)*cos(y)".into());
    case.define.insert("E", "exp(y*sqrt(shape_factor*(k_fracture + k_matrix)/k_fracture))".into());
    case.solution.insert("p_fracture", "H - E/k_fracture".into());
    case.solution.insert("p_matrix", "H + E/k_matrix".into());
    let porous =
        |case: &_| unmet_without_sources(case).iter().filter(|&name| name == "fracture" || name == "matrix").count();
    assert_eq!(porous(&case), 0);
    case.solution.insert("p_matrix", "H + E/k_fracture".into());
    assert_eq!(porous(&case), 2);
}

/// Uniform suction W under a shear flow u = a + e^{-W (y - 1)/ν}, with no parameter equal to one.
#[test]
fn a_sheared_flow_with_suction_meets_every_term() {
    let mut case = case("dual-porosity-observed");
    let values = [("nu", 0.7), ("mu", 1.3), ("rho", 2.0), ("slip", 0.4), ("k_fracture", 3.0), ("W", 0.5)];
    values.into_iter().for_each(|(name, value)| case.parameters.insert(name, value.into()));
    case.parameters.insert("k_matrix", 0.2.into());
    case.define.insert("eta", "sqrt(shape_factor*(k_fracture + k_matrix)/k_fracture)".into());
    case.define.insert("G", "W*mu/(k_fracture + k_matrix)".into());
    case.define.insert("E", "-G*k_matrix/eta*exp(eta*(y - 1))".into());
    for (field, formula) in [
        ("u", "exp(-W*(y - 1)/nu) - 1 - W*sqrt(k_fracture)/(slip*nu)"),
        ("v", "-W"),
        ("p", "G*(1 + k_matrix/(eta*k_fracture))/rho"),
        ("p_fracture", "G*y - E/k_fracture"),
        ("p_matrix", "G*y + E/k_matrix"),
    ] {
        case.solution.insert(field, formula.into());
    }
    assert_eq!(unmet_without_sources(&case), [""; 0]);
}
