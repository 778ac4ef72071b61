//! Jumps, narrow features, data far from one, and verdicts on what cannot be solved.

use porepinn_physics::Built;
use porepinn_solver::{Settings, Solution, Status, check, predict};

use crate::{build, run};

/// One field `u` in a region `a`, with the rest of its case.
fn case(shape: &str, equation: &str, rest: &str) -> Built {
    build(&format!(
        r#"(regions: {{"a": {shape}}}, fields: {{"a": ["u"]}}, equations: {{"a": ["{equation}"]}}, {rest})"#
    ))
}

const SQUARE: &str = "Box(x: (0, 1), y: (0, 1))";

/// Solves to a tolerance, and checks the error against that and against its own estimate.
#[track_caller]
fn assert_solves(built: &Built, tolerance: f64) -> Solution {
    let (solution, quantity) = (run(built, &format!("tolerance={tolerance}"), &mut ()), &built.problem.quantities[0]);
    assert_eq!(solution.status, Status::Converged, "{}", solution.verdict);
    let points = built.problem.scatter(quantity, 3000);
    let (fit, truth) = (
        predict(&built.problem, &solution.surrogate, quantity, &points),
        built.truth.values(&quantity.name, &points).unwrap(),
    );
    let norm = |values: &mut dyn Iterator<Item = f64>| values.map(|value| value * value).sum::<f64>().sqrt();
    let (error, mean) =
        (norm(&mut fit.iter().zip(&truth).map(|(a, b)| a - b)), truth.iter().sum::<f64>() / truth.len() as f64);
    let (of_variation, relative) =
        (error / norm(&mut truth.iter().map(|value| value - mean)), error / norm(&mut truth.iter().copied()));
    assert!(of_variation <= tolerance, "{of_variation:e}");
    assert!(relative <= 10.0 * solution.estimated_error[0].1, "{relative:e} and {:?}", solution.estimated_error);
    solution
}

#[test]
fn a_coefficient_keeps_its_jump() {
    let rest = r#"conditions: {"left": ["u = 0"], "right": ["u = 1"]}, solution: {"u": "(min(x, 0.3) + max(x - 0.3, 0)/100)/0.307"}"#;
    assert_solves(&case("Interval(0, 1)", "dx((1 + 99*step(x - 0.3))*dx(u)) = 0", rest), 1e-10);
}

#[test]
fn a_small_source_in_three_dimensions_is_found() {
    let rest = r#"define: {"R": "(x - 0.4)^2 + (y - 0.55)^2 + (z - 0.3)^2", "U": "(R + 0.01)^(-0.5)"},
        conditions: {"boundary": ["u = U"]}, solution: {"u": "U"}"#;
    assert_solves(&case("Box(x: (0, 1), y: (0, 1), z: (0, 1))", "laplacian(u) = -0.03*(R + 0.01)^(-2.5)", rest), 1e-2);
}

#[test]
fn a_short_pulse_is_found_in_a_long_run() {
    let rest = r#"time: (0, 1000), conditions: {"initial": ["u = 5"], "boundary": ["dn(u) = 0"]},
        solution: {"u": "5 + 0.005*sqrt(pi)*(1 + erf((t - 371)/0.01))"}"#;
    assert_solves(&case("Interval(0, 1)", "dt(u) = dxx(u) + exp(-((t - 371)/0.01)^2)", rest), 1e-6);
}

#[test]
fn a_datum_changes_neither_the_patches_nor_the_error() {
    let patches = [0.0, 101_325.0].map(|datum| {
        let rest = format!(r#"define: {{"U": "{datum} + exp(5*x)*sin(5*y)/100"}}, conditions: {{"boundary": ["u = U"]}}, solution: {{"u": "U"}}"#);
        assert_solves(&case(SQUARE, "laplacian(u) = 0", &rest), 1e-6).surrogate.weight_count()
    });
    assert_eq!(patches[0], patches[1]);
}

#[test]
fn a_thin_conduit_keeps_its_mass() {
    let built = build(
        r#"(model: "dual-porosity", regions: {"free": Box(x: (0, 100), y: (0, 0.1)), "porous": Box(x: (0, 100), y: (-10, 0))},
            parameters: {"k_fracture": 1e-10, "k_matrix": 1e-15, "nu": 1e-6, "mu": 1e-3, "rho": 1000},
            conditions: {"free.top": ["velocity = 0"], "free.left, free.right": ["u = 0", "dx(v) = 0"],
                "porous.left, porous.right": ["dn(p_fracture) = 0", "dn(p_matrix) = 0"],
                "porous.bottom": ["p_fracture = 101325 + cos(pi*x/100)", "p_matrix = 101325 + cos(pi*x/100)"]})"#,
    );
    let (solution, problem) = (run(&built, "tolerance=1e-4", &mut ()), &built.problem);
    let at = |name, points: &[_]| {
        predict(problem, &solution.surrogate, &problem.quantities[problem.quantity(name).unwrap()], points)
    };
    let mean = |values: Vec<f64>| values.iter().sum::<f64>() / values.len() as f64;
    let shares = || (0..400).map(|step| (f64::from(step) + 0.5) / 400.0);
    let discharge = 0.1 * mean(at("u", &shares().map(|share| [50.0, 0.1 * share, 0.0, 0.0]).collect::<Vec<_>>()));
    let inflow =
        50.0 * mean(at("flux_fracture_y", &shares().map(|share| [50.0 * share, -1e-9, 0.0, 0.0]).collect::<Vec<_>>()));
    assert!(solution.status.is_success() && (discharge / inflow - 1.0).abs() < 1e-4, "{discharge} and {inflow}");
}

#[test]
fn a_nonlinear_solve_starts_from_its_conditions() {
    let rest = r#"conditions: {"left": ["u = 1"], "right": ["u = 9"]}, solution: {"u": "(1 + 242*x)^0.4"}"#;
    assert_solves(&case("Interval(0, 1)", "dx(u^1.5*dx(u)) = 0", rest), 1e-8);
}

#[test]
fn a_source_in_a_sealed_box_cannot_balance() {
    let rest = r#"conditions: {"boundary": ["dn(u) = 0"], "point(0, 0)": ["u = 101325"]}"#;
    let solution = run(&case(SQUARE, "laplacian(u) = 1", rest), "", &mut ());
    assert_eq!(solution.status, Status::NotConverged);
    assert!(solution.verdict.contains("flows cannot balance") && solution.work.flops < 1e10, "{solution:?}");
}

#[test]
fn a_shortfall_gives_the_accuracy_the_place_and_the_remedy() {
    let built = case(SQUARE, "laplacian(u) = 0", r#"conditions: {"boundary": ["u = sin(90*x)*y"]}"#);
    let solution = run(&built, "memory=0.01 tolerance=1e-9", &mut ());
    assert_eq!(solution.status, Status::NotConverged);
    assert!(
        ["estimated error is", "near x = ", "`memory`"].iter().all(|words| solution.verdict.contains(words)),
        "{}",
        solution.verdict
    );
}

#[test]
fn a_jump_that_no_face_can_follow_is_refused_by_name() {
    let held = r#"conditions: {"boundary": ["u = x"]}"#;
    for (equation, points, words) in [
        ("div((1 + step(u - 0.5))*grad(u)) = 0", None, "step(u - 0.5)"),
        ("laplacian(u) = step(x - 0.5)", Some(100), "`points`"),
    ] {
        let error = check(&case(SQUARE, equation, held).problem, &Settings { points, ..Settings::default() }, None)
            .unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
    }
}

#[test]
fn a_parameter_is_fitted_through_windows_of_time() {
    let rest = r#"time: (0, 0.05), parameters: {"c": 0.3}, fit: {"c": (guess: 2)},
        conditions: {"initial": ["u = 0"], "left": ["u = 1"], "right": ["u = 0"]},
        solution: {"u": "erfc(x/(2*sqrt(c*t + 1e-300)))"}, synthetic: (fields: ["u"], at: Scattered(200), noise: 0.003)"#;
    let solution = run(&case("Interval(0, 1)", "dt(u) = c*dxx(u)", rest), "", &mut ());
    let estimate = &solution.estimates[0];
    assert!(
        solution.status.is_success() && solution.surrogate.space().unwrap().windows.len() > 3,
        "{}",
        solution.verdict
    );
    assert!((estimate.value - 0.3).abs() < 3.0 * estimate.std_error && estimate.std_error < 2e-3, "{estimate:?}");
}
