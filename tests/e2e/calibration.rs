//! Fitting parameters, and results in the user's units. bar.csv was made with c = 0.3 m²/h.

use serde_json::Value;

use crate::desk::{Csv, Desk, QUICK, assert_near, bar_pressure, number};

const FIT: &str = "bar.ron --observations bar.csv";

fn estimate(report: &Value) -> [f64; 4] {
    let c = &report["parameters"]["c"];
    [&c["value"], &c["std_error"], &c["interval95"][0], &c["interval95"][1]].map(number)
}

#[test]
fn a_fit_agrees_with_least_squares_on_the_closed_form() {
    let desk = Desk::new();
    let report = desk.solve(&format!("{FIT} --fit c=2"), "fit");
    let [value, std_error, low, high] = estimate(&report);
    assert!(report["parameters"]["c"]["determined"] == true && report["parameters"]["c"]["unit"] == "m2/h");
    assert!(low < 0.3 && 0.3 < high);

    let readings = Csv::parse(desk.read("bar.csv").split_once('\n').unwrap().1);
    let [z, minutes, p] = ["z (m)", "time (min)", "p (kPa)"].map(|name| readings.numbers(name));
    let cost = |c| (0..p.len()).map(|row| (bar_pressure(c, z[row], minutes[row] / 60.0) - p[row]).powi(2)).sum::<f64>();
    let [below, here, above] = [value - std_error, value, value + std_error].map(cost);
    let curvature = below - 2.0 * here + above;
    // In standard errors: the step to the least cost, and the width of the cost's parabola.
    assert_near((below - above) / (2.0 * curvature), 0.0, 0.1);
    assert_near((2.0 * here / (p.len() - 1) as f64 / curvature).sqrt(), 1.0, 0.1);
}

#[test]
fn results_come_in_the_units_of_the_case_the_readings_or_the_points() {
    let desk = Desk::new();
    desk.write("bar.csv", desk.read("bar.csv").replace("p (kPa)", "p (hPa)"));
    desk.write("case.ron", desk.read("bar.ron").replace("100 kPa", "100 hPa"));
    desk.solve("case.ron --observations bar.csv --fit c", "fit");
    desk.write("points.csv", "z (cm),t (min)\n100,30\n");
    desk.succeed("predict fit --points points.csv").says(&["z in cm", "t in min", "p in kPa"]);
    let prediction = desk.predict("fit --points points.csv");
    assert_eq!(prediction.rows[0][..2], ["100", "30"]);
    assert_near(prediction.numbers("p")[0], bar_pressure(0.3, 1.0, 0.5) / 10.0, 4.0 * prediction.numbers("p_sd")[0]);

    desk.write("plate.csv", "t (d),settlement (mm)\n3650,250\n");
    let check = desk.succeed("check large-strain-soil --observations plate.csv --set 'load=0.1 MPa' --json").json();
    let unit = |table: &str, name: &str| {
        check[table].as_array().unwrap().iter().find(|row| row["name"] == name).unwrap()["unit"].clone()
    };
    assert_eq!(
        [unit("coordinates", "t"), unit("quantities", "settlement"), unit("parameters", "load")],
        ["d", "mm", "MPa"]
    );
}

#[test]
fn a_bound_holds_and_leaves_the_parameter_undetermined() {
    let desk = Desk::new();
    desk.call(&format!("run {FIT} --fit c=0.5 --bounds c=0.31:1 {QUICK} --out fit"));
    let report = desk.report("fit");
    assert!((0.31..0.311).contains(&estimate(&report)[0]), "{report}");
    assert_eq!(report["parameters"]["c"]["determined"], false);
}

#[test]
fn a_prior_is_weighed_against_the_readings() {
    let desk = Desk::new();
    let [alone, spread, ..] = estimate(&desk.solve(&format!("{FIT} --sigma 0.2 --fit c"), "alone"));
    let prior = format!("--prior c={}:{spread}", alone + 2.0 * spread);
    let [value, std_error, ..] = estimate(&desk.solve(&format!("{FIT} --sigma 0.2 {prior}"), "both"));
    assert_near(value, alone + spread, 0.1 * spread);
    assert_near(std_error, spread / 2.0_f64.sqrt(), 0.1 * spread);
}

#[test]
fn readings_that_miss_their_stated_noise_are_not_trusted() {
    let desk = Desk::new();
    desk.call(&format!("run {FIT} --sigma 0.01 --fit c {QUICK} --out fit")).exits(3);
    assert_eq!(desk.report("fit")["status"], "misfit");
}

#[test]
fn set_changes_the_truth_and_fix_holds_a_parameter() {
    let report = Desk::new().solve("nonlinear-consolidation-inverse --fix beta --set alpha=6 --set noise=0.002", "fit");
    assert_eq!(report["parameters"].as_object().unwrap().len(), 1);
    assert_eq!(report["fixed"]["beta"]["value"], 2.0);
    let alpha = &report["parameters"]["alpha"];
    assert_near(number(&alpha["value"]), 6.0, 4.0 * number(&alpha["std_error"]));
}

#[test]
fn a_target_is_reached_when_the_prediction_says() {
    let desk = Desk::new();
    let report = desk.solve("large-strain-soil --target degree=0.5 --target 'settlement=50 m'", "run");
    desk.write("when.csv", format!("t\n{}\n", report["targets"][0]["time"]));
    assert_near(desk.predict("run --points when.csv").numbers("degree")[0], 0.5, 1e-6);
    assert_eq!(report["targets"][1]["time"], Value::Null);
    desk.refuses("run large-strain-soil --target u=5 --time-limit 5", &["time alone"]);
}

#[test]
fn a_bare_number_keeps_the_unit_of_its_parameter() {
    let report = Desk::new().solve("bar.ron --set c=0.25", "run");
    assert_eq!(report["fixed"]["c"]["unit"], "m2/h");
    assert_near(number(&report["fixed"]["c"]["value"]), 0.25, 1e-15);
}
