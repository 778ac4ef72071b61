//! Fits that are hard to get right: short records, gross errors, bounds and poor guesses.

use serde_json::Value;

use crate::desk::{Desk, assert_near, number};
use crate::faults::{SOIL, WELL, desk};

/// A parameter's value and the ends of its interval, with infinity for one that has no limit.
fn estimate(report: &Value, name: &str) -> [f64; 3] {
    let own = &report["parameters"][name];
    [&own["value"], &own["interval95"][0], &own["interval95"][1]].map(|value| value.as_f64().unwrap_or(f64::INFINITY))
}

#[track_caller]
fn assert_finds(report: &Value, name: &str, truth: f64) {
    let [_, low, high] = estimate(report, name);
    assert!(low < truth && truth < high && high < 1.3 * low, "{name}: {low} to {high}");
    assert_eq!(report["parameters"][name]["determined"], true);
}

fn fit(desk: &Desk, job: &str) -> Value {
    desk.succeed(&format!("run {job} --no-report --overwrite --out run"));
    desk.report("run")
}

#[test]
fn an_early_record_gives_no_limit_and_a_band_that_holds_the_truth() {
    let desk = desk();
    desk.write("when.csv", "t (d)\n3000\n");
    // The profile of Terzaghi's series ends at these values if the errors are known to be independent.
    for (file, most) in [("plate-early-a.csv", 25.2), ("plate-early-b.csv", 26.15)] {
        let terminal = desk.succeed(&format!("run {SOIL} {file} --target degree=0.9 --overwrite --out run")).stdout;
        let (report, page) = (desk.report("run"), desk.read("run/report.html"));
        let ([_, low, high], mv) = (estimate(&report, "cv"), &report["parameters"]["mv"]);
        assert!(
            low == 0.0 && (most..1.5 * most).contains(&high) && report["parameters"]["cv"]["determined"] == false,
            "{report}"
        );
        assert!(mv["interval95"][1].is_null() && report["targets"][0]["interval95"][1].is_null(), "{report}");
        assert!(terminal.matches("to no limit").count() == 2 && page.contains("to no limit"), "{terminal}");

        let forecast = desk.predict("run --points when.csv --quantities settlement,remaining_settlement");
        let [value, sd, low, high] =
            ["", "_sd", "_low", "_high"].map(|end| forecast.numbers(&format!("settlement{end}"))[0]);
        assert!(low < 576.0 && 576.0 < high && high < value + 1.97 * sd, "{forecast:?}");
        // The most that such a record allows is to go on with the root of time.
        assert_near(high, 576.0 * 2.0 * (3.5 * 3000.0 / 365.25 / 9.0 / std::f64::consts::PI).sqrt(), 40.0);
        assert_eq!(forecast.cells("remaining_settlement_high"), ["inf"]);
        let json = desk.succeed("predict run --points when.csv --quantities remaining_settlement --json").json();
        assert!(json["remaining_settlement_high"][0].is_null() && json["remaining_settlement_low"][0].is_number());
    }
}

/// The time to any degree of consolidation is in inverse proportion to cv.
#[test]
fn the_interval_of_a_target_is_that_of_its_parameter() {
    let report = fit(&desk(), &format!("{SOIL} plate.csv --target degree=0.9"));
    let ([cv, low, high], target) = (estimate(&report, "cv"), &report["targets"][0]);
    for (end, other) in [high, low].into_iter().enumerate() {
        assert_near(number(&target["interval95"][end]), number(&target["time"]) * cv / other, 4.0);
    }
    assert_eq!(report["warnings"], serde_json::json!([]));
}

#[test]
fn a_gross_error_is_left_out_named_and_marked() {
    let desk = desk();
    for (file, row) in [("plate-one-zero.csv", 39), ("plate-one-digit.csv", 40)] {
        desk.succeed(&format!("run {SOIL} {file} --overwrite --out run"))
            .says(&[&format!("{file} row {row} "), "--keep-outliers"]);
        let report = desk.report("run");
        assert_finds(&report, "cv", 3.5);
        assert_finds(&report, "mv", 1.2e-3);
        assert!(report["outliers"].as_array().unwrap().len() == 1 && report["readings"][0]["count"] == 38, "{report}");
        assert!(desk.read("run/figures/time-settlement.svg").contains("left out"));
        desk.succeed("predict run --grid 2").says(&[&format!("{file} row {row} ")]);
    }
    let kept = fit(&desk, &format!("{SOIL} plate-one-zero.csv --keep-outliers"));
    assert!(kept["readings"][0]["count"] == 39 && (estimate(&kept, "cv")[0] - 7.5).abs() < 0.1, "{kept}");
}

#[test]
fn a_clean_record_gives_least_squares() {
    let desk = desk();
    let [own, all] = ["", "--keep-outliers"].map(|option| fit(&desk, &format!("{WELL} pump.csv {option}")));
    assert_eq!(own["parameters"], all["parameters"]);
}

#[test]
fn gross_errors_do_not_move_a_reconstruction() {
    let (desk, text) = (Desk::new(), include_str!("../../examples/conduit.csv"));
    let spoil = |(row, line): (usize, &str)| match (row, &line.split(',').collect::<Vec<_>>()[..]) {
        (20, [x, y, ..]) => format!("{x},{y},0.002,,\n"),
        (150, [x, y, ..]) => format!("{x},{y},,0,\n"),
        _ => format!("{line}\n"),
    };
    desk.write("spoilt.csv", text.lines().enumerate().map(spoil).collect::<String>());
    let report = fit(&desk, r#""$ROOT/examples/conduit.ron" --observations spoilt.csv"#);
    assert!(
        ["spoilt.csv row 21 ", "spoilt.csv row 151 "].iter().all(|row| report["warnings"].to_string().contains(row)),
        "{report}"
    );
    assert!(
        report["outliers"].as_array().unwrap().len() == 2
            && number(&report["errors"]["velocity"]["relative_l2"]) < 0.01,
        "{report}"
    );
}

#[test]
fn an_active_bound_converges_and_is_reported() {
    let desk = desk();
    let bounded = fit(&desk, &format!("{SOIL} plate.csv --bounds cv=0.5:3"));
    assert!(
        bounded["parameters"]["cv"]["at_bound"] == true
            && bounded["warnings"].to_string().contains("`cv` is at its bound, 3 m2/yr")
    );
    let held = fit(&desk, &format!("{} plate.csv --set cv=3", SOIL.replace("cv,mv", "mv")));
    assert_near(estimate(&bounded, "mv")[0], estimate(&held, "mv")[0], 2e-7);
}

#[test]
fn the_search_passes_a_nearer_minimum() {
    let report = fit(&desk(), "oscillator.ron --observations oscillator.csv --fit w=12");
    assert_finds(&report, "w", 20.0);
    assert_eq!(report["warnings"], serde_json::json!([]));
}

#[test]
fn the_search_leaves_a_plateau_with_or_without_the_models_guess() {
    let desk = desk();
    assert_finds(&fit(&desk, &format!("{WELL} pump.csv --fit k=0.025,storage_fracture=2e-2")), "k", 25.0);
    desk.write("mine.ron", crate::desk::BAR.replace("    equations", "    positive: [\"c\"],\n    equations"));
    for guess in ["300", "3e-4"] {
        assert_finds(&fit(&desk, &format!("mine.ron --observations bar.csv --fit c={guess}")), "c", 0.3);
    }
    desk.refuses("run mine.ron --set c=-1", &["`c`", "above 0"]);
    desk.write("slip.ron", desk.read("mine.ron").replace("[\"c\"]", "[\"cv\"]"));
    desk.refuses("run slip.ron", &["`cv`", "positive"]);
}

#[test]
fn a_run_that_fitted_nothing_has_no_band() {
    let desk = Desk::new();
    desk.solve("bar.ron --observations bar.csv", "run");
    assert_eq!(desk.predict("run --grid 2").header, ["z", "t", "p"]);
}
