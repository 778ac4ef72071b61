//! The conformance suite, and solutions that need no source and so test the signs.

use porepinn_conformance::{case, check_all, unmet_without_sources};
use porepinn_transient_dual_porosity as _;

#[test]
fn conforms() {
    check_all();
}

const INTERFACE: [&str; 4] = ["no exchange, matrix", "mass", "normal force", "slip"];

fn unmet_at_the_interface(case: &porepinn_physics::Case) -> Vec<String> {
    unmet_without_sources(case).into_iter().filter(|name| INTERFACE.contains(&name.as_str())).collect()
}

#[test]
fn both_flows_meet_the_interface_conditions() {
    for case in ["transient-dual-porosity", "transient-dual-porosity-uc"].map(case) {
        let terms = case.build().unwrap().problem.terms;
        assert!(INTERFACE.iter().all(|&name| terms.iter().any(|term| term.name == name)));
        assert_eq!(unmet_at_the_interface(&case), [""; 0]);
    }
}

#[test]
fn the_stress_and_the_law_of_slip_each_matter() {
    for options in ["(stress: Symmetric)", "(slip_law: BeaversJoseph)"] {
        let mut case = case("transient-dual-porosity");
        case.options = porepinn_physics::Case::parse(&format!("(options: {options})")).unwrap().options;
        assert_eq!(unmet_at_the_interface(&case), ["slip"], "{options}");
    }
}

#[test]
fn waves_of_velocity_and_pressure_decay() {
    let mut case = case("transient-dual-porosity");
    for (name, value) in [("nu", 0.5), ("k_fracture", 2.0), ("storage_fracture", 4.0), ("storage_matrix", 0.02)] {
        case.parameters.insert(name, value.into());
    }
    // Every diffusivity is one half.
    for (field, amplitude) in [("u", 1), ("v", 0), ("p", 0), ("p_fracture", 1), ("p_matrix", 1)] {
        case.exact.insert(field, format!("{amplitude}*sin(y)*exp(-t/2)"));
    }
    case.conditions = Default::default();
    assert_eq!(unmet_without_sources(&case), unmet_at_the_interface(&case));
}
