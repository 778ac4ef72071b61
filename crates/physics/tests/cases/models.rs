//! What a case can change in a registered model.

use porepinn_physics::{Built, Dimension, Expr, Inputs, Role, Symbol, value_at};

use crate::fixtures::{COLUMN, build, case, terms};

#[test]
fn a_model_left_alone_keeps_its_trial_function_and_reference() {
    let Built { problem, truth } = build(COLUMN, &[r#"parameters: {"length": 4}"#]);
    assert_eq!(problem.bounds(0).1[0], 4.0);
    assert_eq!(truth.values("head", &[[1.0, 0.0, 0.0, 0.0]]), Some(vec![1.5]));
    assert_ne!(problem.ansatz(Inputs::Tailored), problem.ansatz(Inputs::Scaled));
}

#[test]
fn a_change_to_what_they_assume_drops_them() {
    for change in [
        r#"regions: {"soil": Interval(1, 2)}"#,
        r#"conditions: {"top": ["head = 0"]}"#,
        r#"coefficients: {"permeability": "1 + z"}"#,
    ] {
        let Built { problem, truth } = build(COLUMN, &[change]);
        assert!(problem.tailored.is_none() && truth.values("head", &[[1.0; 4]]).is_none(), "{change}");
    }
}

#[test]
fn a_condition_replaces_the_models_on_that_side_only() {
    let problem = build(COLUMN, &[r#"conditions: {"bottom": ["dz(head) = 0"]}"#]).problem;
    assert_eq!(terms(&problem)[1..], ["top: head - inlet", "bottom: dz(head)"]);
}

#[test]
fn a_coefficient_that_varies_is_differentiated() {
    let Built { problem, truth } =
        build(COLUMN, &[r#"coefficients: {"permeability": "1 + z^2"}"#, r#"exact: {"head": "z^2"}"#]);
    let point = [3.0, 0.0, 0.0, 0.0];
    // The flux is -2z - 2z³.
    assert_eq!(truth.values("flux", &[point]), Some(vec![-60.0]));
    assert_eq!(value_at(problem.terms[0].source, &point, &[]), -56.0);
    assert!(problem.parameters.iter().all(|parameter| parameter.name != "permeability"));
}

#[test]
fn an_unknown_coefficient_is_a_positive_field_with_a_prior() {
    let problem = build(COLUMN, &[r#"unknowns: {"permeability": (guess: "2 cm/s")}"#]).problem;
    assert_eq!((problem.fields[1].name.as_str(), problem.fields[1].guess), ("permeability", Some(0.02)));
    assert!(Expr::symbols(&[problem.terms[0].residual]).contains(&Symbol::Field(1, [1, 0, 0, 0])));
    assert_eq!(problem.terms.iter().filter(|term| term.role == Role::Prior).count(), 1);
    assert_eq!(problem.ansatz(Inputs::Scaled).trials[1].evaluate(|_| -3.0), 0.02 * (-3.0_f64).exp());
}

#[test]
fn values_are_held_in_si_and_shown_as_written() {
    let changes = [
        r#"units: {"z": "cm", "head": "mm"}"#,
        r#"regions: {"soil": Interval(50, "2 m")}"#,
        r#"parameters: {"permeability": "8.64 m/day"}"#,
        r#"outputs: {"slope": "dzz(head)"}"#,
    ];
    let problem = build(COLUMN, &changes).problem;
    let (min, max) = problem.bounds(0);
    assert_eq!((min[0], max[0], problem.fields[0].unit.factor()), (0.5, 2.0, 1e-3));
    let permeability = &problem.parameters[2];
    assert!((permeability.value - 1e-4).abs() < 1e-18);
    assert_eq!(permeability.show(permeability.value), "8.64 m/day");
    let output = &problem.quantities[problem.quantity("slope").unwrap()];
    assert!(output.unit.dimension().matches(Dimension::LENGTH.powf(-1.0)));
}

#[test]
fn synthetic_readings_follow_the_truth_and_the_guess_does_not() {
    let plan = r#"synthetic: (fields: ["head"], at: Grid(2001), noise: "1 cm")"#;
    let case = case(COLUMN, &[r#"parameters: {"inlet": 7}"#, r#"fit: {"inlet": ()}"#, plan]);
    let Built { problem, truth } = case.build().unwrap();
    assert_eq!((problem.fitted(), problem.values()[1], truth.parameters[1]), (vec![1], 4.0, 7.0));
    let read = |seed| truth.readings(&problem, case.synthetic.as_ref().unwrap(), seed).unwrap().remove(0);
    let readings = read(0);
    let errors = readings.points.iter().zip(&readings.values).map(|(point, value)| value - (7.0 - 0.7 * point[0]));
    let noise = (errors.map(|error| error * error).sum::<f64>() / 2001.0).sqrt();
    assert!((noise - 0.01).abs() < 1e-3, "{noise}");
    assert!(read(0) == readings && read(1).values != readings.values && read(1).points == readings.points);
}
