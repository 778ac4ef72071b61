//! Each kind of problem gets its own pictures.

use porepinn_physics::Readings;

use crate::{CALIBRATION, Solved, UNTRAINED, names, words_of};

/// Diffusion along a radius that spans five decades.
const WELL: &str = r#"(
    coordinates: ["r"],
    regions: {"aquifer": Interval(0.1, 10000)},
    time: (0, 100),
    fields: {"aquifer": ["drawdown"]},
    equations: {"aquifer": ["dt(drawdown) = drr(drawdown) + dr(drawdown)/r"]},
    conditions: {"aquifer.boundary": ["drawdown = 1/r"]},
)"#;

fn assert_has(solved: &Solved, figures: &[&str], phrases: &[&str]) {
    let page = solved.page();
    let (names, words) = (names(&page), words_of(&page));
    figures.iter().for_each(|name| assert!(names.contains(name), "no {name} among {names:?}"));
    phrases.iter().for_each(|phrase| assert!(words.contains(phrase), "no {phrase} in {words}"));
}

#[test]
fn a_steady_line_gets_a_profile_with_its_band() {
    let solved = Solved::new(CALIBRATION, &[]);
    assert_eq!(names(&solved.page()), ["profile-h", "fit-h"]);
    assert_has(&solved, &[], &["The shaded band"]);
}

#[test]
fn plane_flow_gets_maps_and_streamlines() {
    let figures = ["map-u", "map-p_matrix", "error-p", "streamlines", "fit-v"];
    assert_has(&Solved::new("dual-porosity-holed", UNTRAINED), &figures, &["observed region", "x (m)", "u (m/s)"]);
}

#[test]
fn three_dimensions_get_slices_and_time_gets_frames() {
    assert_has(&Solved::new("triple-porosity-3d", UNTRAINED), &["map-w"], &["x = 0.5 m", "y = 0.5 m", "z = -0.125 m"]);
    assert_has(&Solved::new("transient-dual-porosity", UNTRAINED), &["map-u", "streamlines"], &["|t = "]);
}

#[test]
fn a_column_gets_isochrones_and_settlement_or_else_its_degree() {
    let figures = ["isochrones-u", "map-u", "time-settlement", "log-time-settlement", "root-time-settlement"];
    assert_has(&Solved::new("large-strain-soil", UNTRAINED), &figures, &["t (yr)", "u (kPa)", "√t (√yr)", "t = 60 yr"]);
    assert_has(&Solved::new("terzaghi", UNTRAINED), &["root-time-degree", "error-u"], &[]);
}

#[test]
fn a_fit_over_time_gets_records_residuals_and_uncertainty() {
    let solved = Solved::new("large-strain-inverse", &[("tolerance", "1e-2")]);
    assert_has(&solved, &["time-u", "residuals-u", "uncertainty-u"], &["z = 0.5", "NO: do not use this value"]);
}

#[test]
fn drawdown_is_drawn_at_each_radius_read_however_many_the_readings() {
    let mut solved = Solved::new(WELL, UNTRAINED);
    let porepinn_solver::Surrogate::Networks(networks) = &mut solved.solution.surrogate else { unreachable!() };
    networks.scales.iter_mut().for_each(|scale| scale.offset = 100.0);
    assert_eq!(names(&solved.page()).iter().filter(|name| name.starts_with("drawdown-r")).count(), 3);
    let points: Vec<_> = (0..100_000).map(|row| [[2.0, 30.0][row % 2], 0.0, 0.0, 1e-3 * row as f64]).collect();
    let values = points.iter().map(|point| (1.0 + point[3] / point[0]).ln()).collect();
    solved.problem.readings = vec![Readings { quantity: "drawdown".into(), points, values, sigma: None }];
    assert_has(&solved, &["drawdown-r-2", "drawdown-r-30", "residuals-drawdown"], &["derivative"]);
    assert!(solved.page().html.len() < 500_000);
}

#[test]
fn a_history_gets_a_chart_for_each_kind_of_column_with_values() {
    let mut solved = Solved::new(CALIBRATION, &[]);
    let columns = ["loss", "term:a", "beta:h", "slope:h:0", "point_weight:max", "parameter:recharge"];
    solved.history = columns.map(|name| (name.into(), vec![1.0, f64::NAN, 0.5])).into();
    solved.history.extend([("error".into(), vec![f64::NAN; 3]), ("blend:h:0".into(), Vec::new())]);
    assert_eq!(names(&solved.page())[2..], ["loss", "beta", "slopes", "point-weights", "parameter-recharge"]);
}

#[test]
fn constant_fields_are_drawn_and_broken_ones_left_out() {
    for case in ["dual-porosity-holed", "terzaghi", WELL] {
        let mut solved = Solved::new(case, UNTRAINED);
        for (weight, has_maps) in [(0.0, true), (f64::NAN, false), (f64::INFINITY, false)] {
            solved.fill(weight);
            let page = solved.page();
            assert_eq!(names(&page).iter().any(|name| name.starts_with("map-")), has_maps, "{case} with {weight}");
        }
    }
}
