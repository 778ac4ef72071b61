//! The model against Theis's solution, its own limits, and the solution in the Laplace domain.

use std::f64::consts::PI;

use porepinn_conformance::{case, check_all};
use porepinn_physics::quadrature::Gauss;
use porepinn_physics::{Built, Case, Point, Problem};
use porepinn_solver::{Settings, Solution, Start, Status, predict, solve};
use porepinn_well_test as _;

const DAY: f64 = 86_400.0;

fn well(entries: &str) -> Case {
    Case::parse(&format!(r#"(model: "well-test", {entries})"#)).unwrap()
}

fn solved(problem: &Problem, tolerance: f64) -> Solution {
    let settings = Settings { tolerance: Some(tolerance), ..Settings::default() };
    let solution = solve(problem, &settings, Start::default(), &mut ()).unwrap();
    assert_eq!(solution.status, Status::Converged, "{}", solution.verdict);
    solution
}

/// The drawdowns by the networks, and by the reference.
fn drawdowns(case: &Case, points: &[Point]) -> [Vec<f64>; 2] {
    let Built { problem, truth } = case.build().unwrap();
    let quantity = &problem.quantities[problem.quantity("drawdown").unwrap()];
    [predict(&problem, &solved(&problem, 5e-5).surrogate, quantity, points), truth.values("drawdown", points).unwrap()]
}

fn points(radii: &[f64], times: &[f64]) -> Vec<Point> {
    radii.iter().flat_map(|&r| times.iter().map(move |&t| [r, 0.0, 0.0, t])).collect()
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], share_of_greatest: f64) {
    let greatest = expected.iter().copied().fold(0.0, f64::max);
    let worst = found.iter().zip(expected).map(|(a, b)| (a - b).abs()).max_by(f64::total_cmp).unwrap() / greatest;
    println!("off by {worst:.1e} of the greatest drawdown");
    assert!(worst < share_of_greatest, "off by {worst:e} of the greatest drawdown");
}

/// Theis's drawdown for 1000 m³/d from the default aquifer, with this specific storage.
fn theis(radius: f64, time: f64, storage: f64) -> f64 {
    if time <= 0.0 {
        return 0.0;
    }
    // W(u) is the integral of exp(-exp x) from ln u upward.
    let start = (radius * radius * storage * DAY / (4.0 * 10.0 * time)).ln().min(4.0);
    1000.0 / (4.0 * PI * 200.0)
        * Gauss::new(80).over(start, 4.0).map(|(x, weight)| weight * (-x.exp()).exp()).sum::<f64>()
}

#[test]
fn conforms() {
    check_all();
}

#[test]
fn pumping_and_recovery_match_theis() {
    let case = well(r#"options: (rates: [(at: 0, to: 1000), (at: "12 h", to: 0)])"#);
    let points = points(&[3.0, 30.0, 300.0, 2000.0], &[60.0, 600.0, 6000.0, 43_200.0, 43_800.0, 50_000.0, DAY]);
    let expected: Vec<_> = points.iter().map(|&[r, .., t]| theis(r, t, 1e-5) - theis(r, t - DAY / 2.0, 1e-5)).collect();
    drawdowns(&case, &points).iter().for_each(|found| assert_close(found, &expected, 1e-4));
}

#[test]
fn every_case_matches_the_laplace_solution() {
    for name in ["well-test", "well-test-double-porosity", "well-test-recovery"] {
        let case = case(name);
        let end = case.build().unwrap().problem.axes.time.unwrap().1;
        let times: Vec<_> = (0..60).map(|index| end * 0.75_f64.powi(index)).chain([0.0]).collect();
        let [networks, reference] = drawdowns(&case, &points(&[0.0, 0.1, 0.2, 2.0, 20.0, 200.0], &times));
        assert_close(&networks, &reference, 1e-4);
    }
}

#[test]
fn the_casing_supplies_the_first_water_and_skin_adds_a_steady_loss() {
    let case = well(r#"parameters: {"casing_radius": 0.05, "skin": 4}"#);
    for found in drawdowns(&case, &points(&[0.0], &[0.02, DAY])) {
        assert_close(&found[..1], &[1000.0 * 0.02 / DAY / (PI * 0.05 * 0.05)], 1e-2);
        assert_close(&found[1..], &[theis(0.1, DAY, 1e-5) + 4.0 * 1000.0 / (2.0 * PI * 200.0)], 1e-4);
    }
}

#[test]
fn double_porosity_passes_from_the_fractures_storage_to_that_of_both() {
    let case = well(r#"parameters: {"storage_matrix": 4e-5, "resistance": 1000}, time: (0, 1000)"#);
    for found in drawdowns(&case, &points(&[5.0], &[10.0, 1000.0 * DAY])) {
        assert_close(&found, &[theis(5.0, 10.0, 1e-5), theis(5.0, 1000.0 * DAY, 5e-5)], 3e-4);
    }
}

#[test]
fn several_wells_give_the_properties() {
    let case = case("well-test-inverse");
    let Built { mut problem, truth } = case.build().unwrap();
    problem.readings = truth.readings(&problem, case.synthetic.as_ref().unwrap(), 0).unwrap();
    let estimates = solved(&problem, 1e-4).estimates;
    assert_eq!(estimates.len(), 3);
    for estimate in estimates {
        let truth = truth.parameters[estimate.parameter];
        assert!((estimate.value - truth).abs() < 3.0 * estimate.std_error, "{estimate:?}");
        assert!(estimate.std_error < 0.02 * truth, "{estimate:?}");
    }
}

#[test]
fn a_part_that_is_fitted_is_switched_on() {
    let problem = well(r#"fit: {"storage_matrix": (), "casing_radius": ()}"#).build().unwrap().problem;
    assert_eq!(problem.fields.len(), 2);
    assert!(problem.fitted().into_iter().all(|index| problem.parameters[index].value > 0.0));
}

#[test]
fn bad_cases_are_explained() {
    for (entries, expected) in [
        (r#"parameters: {"extent": 0.05}"#, "`extent` is 0.05 m; give one above `well_radius`"),
        (r#"parameters: {"skin": -2}"#, "give one at least 0"),
        (r#"options: (rates: [(at: 1, to: 5), (at: 0.5, to: 0)])"#, "rates: stage 2: `at` is 0.5; give 1 d or later"),
        (r#"fit: {"well_radius": ()}"#, "sets the shape of the domain"),
    ] {
        let error = well(entries).build().err().expect(entries).to_string();
        assert!(error.contains(expected), "{entries}: {error}");
    }
}
