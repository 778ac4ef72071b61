//! The solver on built-in cases and on text, against known solutions.

mod patches;
mod recipes;

use porepinn_all as _;
use porepinn_physics::{Built, Case, built_in};
use porepinn_solver::{Observer, Settings, Solution, Start, Status, predict, solve};

/// A built-in case or the text of one, with its synthetic readings.
fn build(case: &str) -> Built {
    let case = Case::parse(built_in(case).map_or(case, |found| found.text)).unwrap();
    let mut built = case.build().unwrap();
    if let Some(plan) = &case.synthetic {
        built.problem.readings = built.truth.readings(&built.problem, plan, 0).unwrap();
    }
    built
}

/// Solves on one thread, with settings written as `name=value name=value`.
fn run(built: &Built, changes: &str, observer: &mut dyn Observer) -> Solution {
    let mut settings = Settings::default();
    for (name, value) in changes.split_whitespace().filter_map(|change| change.split_once('=')) {
        settings.set(name, value).unwrap();
    }
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    pool.install(|| solve(&built.problem, &settings, Start::default(), observer)).unwrap()
}

/// Each error of a field on its unseen part, with the standard deviation there.
fn errors(Built { problem, truth }: &Built, solution: &Solution, name: &str) -> Vec<(f64, f64)> {
    let quantity = &problem.quantities[problem.quantity(name).unwrap()];
    let mut points = problem.grid(quantity.parts[0].0, 21);
    points.retain(|point| !problem.is_observed(quantity.parts[0].0, point));
    let fit = predict(problem, &solution.surrogate, quantity, &points);
    let bands = solution
        .posterior
        .as_ref()
        .map(|posterior| posterior.deviation(problem, &solution.surrogate, quantity, &points));
    let errors = fit.iter().zip(truth.values(name, &points).unwrap()).map(|(fit, truth)| (fit - truth).abs());
    errors.zip(bands.unwrap_or(vec![0.0; points.len()])).collect()
}

fn rms_error(built: &Built, solution: &Solution, name: &str) -> f64 {
    let errors = errors(built, solution, name);
    (errors.iter().map(|(error, _)| error * error).sum::<f64>() / errors.len() as f64).sqrt()
}

#[test]
fn a_given_accuracy_takes_a_limited_amount_of_work() {
    for (case, tolerance, field, flops) in [("large-strain", 1e-4, "u", 1e9), ("dual-porosity-uc", 1e-5, "p", 2e9)] {
        let built = build(case);
        let solution = run(&built, &format!("tolerance={tolerance}"), &mut ());
        assert_eq!(solution.status, Status::Converged);
        assert!(rms_error(&built, &solution, field) < 1e-5, "{case}");
        assert!(solution.work.flops <= flops, "{case}: {:?}", solution.work);
    }
}

#[test]
fn a_column_with_a_drained_face_starts_from_its_load() {
    let built = build(r#"(model: "large-strain", options: (top: Drained, bottom: Closed))"#);
    let solution = run(&built, "tolerance=1e-3", &mut ());
    assert!(rms_error(&built, &solution, "u") < 1e-3);
}

#[test]
fn a_singular_corner_gets_networks_of_its_own() {
    let built = build(
        r#"(
            regions: {"l": Polygon([(0, 0), (1, 0), (1, 1), (-1, 1), (-1, -1), (0, -1)])},
            fields: {"l": ["p"]},
            define: {"P": "(x^2 + y^2)^(1/3)*cos(2/3*atan2(x + y, y - x))"},
            equations: {"l": ["laplacian(p) = 0"]},
            conditions: {"boundary": ["p = P"]},
            solution: {"p": "P"},
        )"#,
    );
    let solution = run(&built, "stages=readout tolerance=1e-4", &mut ());
    assert_eq!(solution.surrogate.space().unwrap().windows[0].poles[0].centre, [0.0; 2]);
    let at_corner = predict(&built.problem, &solution.surrogate, &built.problem.quantities[0], &[[0.0; 4], [-0.0; 4]]);
    assert!(at_corner.iter().all(|value| value.abs() < 1e-2), "{at_corner:?}");
    assert!(rms_error(&built, &solution, "p") < 1e-3, "{}", rms_error(&built, &solution, "p"));
}

#[test]
fn a_boundary_value_may_disagree_with_the_initial_one() {
    let built = build(
        r#"(
            regions: {"bar": Interval(0, 1)}, time: (0, 0.2), fields: {"bar": ["u"]},
            equations: {"bar": ["dt(u) = dxx(u)"]},
            conditions: {"initial": ["u = 0"], "left": ["u = 1"], "right": ["u = 0"]},
            define: {"w": "2*sqrt(t + 1e-300)"},
            solution: {"u": "erfc(x/w) - erfc((2 - x)/w) + erfc((2 + x)/w) - erfc((4 - x)/w)"},
        )"#,
    );
    let solution = run(&built, "stages=readout tolerance=1e-4", &mut ());
    assert_eq!(solution.status, Status::Converged);
    // The first point is the corner itself, where the solution has no one value.
    let worst = errors(&built, &solution, "u").into_iter().skip(1).map(|entry| entry.0).fold(0.0, f64::max);
    assert!(worst < 1e-3, "{worst}");
}

#[test]
fn a_narrow_well_gets_networks_of_its_own() {
    let built = build(
        r#"(
            regions: {"aquifer": Holed(Box(x: (-100, 100), y: (-60, 100)), [Disc(centre: (0, 0), radius: 0.1)])},
            fields: {"aquifer": ["h"]},
            equations: {"aquifer": ["laplacian(h) = 0"]},
            conditions: {"outer": ["h = ln(x^2 + y^2) + x/50"], "holes": ["dn(h) = -20 + nx/50"]},
            solution: {"h": "ln(x^2 + y^2) + x/50"},
        )"#,
    );
    let solution = run(&built, "stages=readout tolerance=1e-4", &mut ());
    assert_eq!(solution.status, Status::Converged);
    assert!(rms_error(&built, &solution, "h") < 1e-2, "{}", rms_error(&built, &solution, "h"));
}

#[test]
fn transport_needs_its_inflow() {
    for (inflow, status) in [("", Status::Underdetermined), (r#""left": ["u = -sin(2*t)"]"#, Status::Converged)] {
        let case = format!(
            r#"(regions: {{"pipe": Interval(0, 1)}}, time: (0, 1), fields: {{"pipe": ["u"]}},
                equations: {{"pipe": ["dt(u) + 2*dx(u) = 0"]}}, conditions: {{"initial": ["u = sin(x)"], {inflow}}})"#
        );
        assert_eq!(run(&build(&case), "", &mut ()).status, status);
    }
}

#[test]
fn deep_networks_reach_what_is_asked() {
    let built = build("terzaghi");
    let solution = run(&built, "hidden=2x8 points=256 tolerance=1e-3", &mut ());
    assert_eq!(solution.status, Status::Converged);
    assert!(rms_error(&built, &solution, "u") < 1e-3);
}

#[test]
fn a_missing_condition_is_never_called_converged() {
    let heat = |conditions: &str| {
        let case = format!(
            r#"(regions: {{"bar": Interval(0, 1)}}, time: (0, 1), fields: {{"bar": ["u"]}},
                equations: {{"bar": ["dt(u) = 0.1*dxx(u)"]}}, conditions: {{{conditions}}})"#
        );
        run(&build(&case), "tolerance=1e-3", &mut ()).status
    };
    assert_eq!(heat(r#""initial": ["u = sin(pi*x)"], "boundary": ["u = 0"]"#), Status::Converged);
    assert_eq!(heat(r#""initial": ["u = sin(pi*x)"], "left": ["u = 0"]"#), Status::Underdetermined);
    assert_eq!(heat(r#""boundary": ["u = t"]"#), Status::Underdetermined);
}

/// Strong suction under a shear flow, read at so many points of each region.
fn suction(count: usize, noise: f64, stated: bool) -> Built {
    let mut built = build(&format!(
        r#"(
            model: "dual-porosity",
            regions: {{"free": Box(x: (0, 1), y: (1, 2)), "porous": Box(x: (0, 1), y: (0, 1))}},
            observed: {{"free": Box(x: (0.1, 0.9), y: (1, 1.9)), "porous": Box(x: (0.1, 0.9), y: (0.1, 1))}},
            define: {{"E": "exp(sqrt(2)*(y - 1))/sqrt(2)"}},
            solution: {{"u": "4 - exp(3 - 3*y)", "v": "-3", "p_fracture": "1.5*(y - 1 + E)", "p_matrix": "1.5*(y - 1 - E)"}},
            synthetic: (fields: ["u", "v", "p_fracture", "p_matrix"], at: Scattered({count}), noise: {noise}),
        )"#
    ));
    built.problem.readings.iter_mut().filter(|_| !stated).for_each(|readings| readings.sigma = None);
    built
}

#[test]
fn bands_hold_the_truth_where_nothing_was_read() {
    for (count, noise, most) in [(128, 0.01, 0.025), (20, 0.0, 1e-3)] {
        let built = suction(count, noise, false);
        let solution = run(&built, "", &mut ());
        assert_eq!(solution.status, Status::Converged, "{}", solution.verdict);
        let fields = ["u", "v", "p_fracture", "p_matrix"];
        assert!(fields.iter().all(|name| rms_error(&built, &solution, name) < most), "{count} readings");
        let all: Vec<_> = fields.iter().flat_map(|name| errors(&built, &solution, name)).collect();
        assert!(100 * all.iter().filter(|(error, sd)| *error <= 1.96 * sd).count() >= 85 * all.len());
    }
}

#[test]
fn a_few_readings_leave_the_fields_open() {
    for (noise, stated) in [(0.0, false), (0.0, true), (0.01, true)] {
        assert_eq!(run(&suction(2, noise, stated), "", &mut ()).status, Status::Underdetermined, "{noise} {stated}");
    }
}

#[test]
fn readings_of_other_physics_miss_their_stated_noise() {
    let mut built = suction(64, 0.001, true);
    built.problem.parameters.iter_mut().find(|parameter| parameter.name == "k_fracture").unwrap().value = 2.0;
    assert_eq!(run(&built, "", &mut ()).status, Status::Misfit);
}

#[test]
fn parameters_are_fitted_with_no_outer_conditions() {
    let mut built = suction(128, 0.001, true);
    for parameter in
        built.problem.parameters.iter_mut().filter(|parameter| ["k_fracture", "slip"].contains(&&*parameter.name))
    {
        (parameter.value, parameter.fitted) = (2.0, true);
    }
    let solution = run(&built, "", &mut ());
    assert_eq!(solution.status, Status::Converged, "{}", solution.verdict);
    for estimate in &solution.estimates {
        assert!((estimate.value - 1.0).abs() < 3.0 * estimate.std_error && estimate.determined, "{estimate:?}");
    }
}
