//! The examples that state their own equations are short and well posed, and conform.

use porepinn_physics::{Built, Case};

fn example(name: &str) -> String {
    std::fs::read_to_string(format!("{}/../../examples/{name}.ron", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[test]
fn each_example_conforms() {
    for name in ["burgers", "kovasznay", "lid-driven-cavity", "pentagon", "permeability"] {
        let text = example(name);
        let case = Case::parse(&text).unwrap();
        assert!(text.lines().count() <= 25 && case.settings.is_empty(), "{name}");
        assert_eq!(porepinn_conformance::check(&case), Ok(()), "{name}");
        let Built { mut problem, truth } = case.build().unwrap();
        if let Some(plan) = &case.synthetic {
            problem.readings = truth.readings(&problem, plan, 0).unwrap();
        }
        assert_eq!(problem.check_pinned(), Ok(()), "{name}");
    }
}

#[test]
fn the_permeability_has_a_tenfold_contrast() {
    let Built { problem, truth } = Case::parse(&example("permeability")).unwrap().build().unwrap();
    let mut values = truth.values("k", &problem.grid(0, 41)).unwrap();
    values.sort_by(f64::total_cmp);
    let contrast = values[values.len() - 1] / values[0];
    assert!((contrast - 10.0).abs() < 0.1, "{contrast}");
}
