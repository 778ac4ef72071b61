//! Checks on a model: forecasts of readings that were held out, and a ranking of several fits.

use crate::desk::{Desk, assert_near, number};
use crate::faults::{SOIL, WELL, desk};

#[test]
fn a_hold_out_fits_the_early_readings_and_scores_the_rest() {
    let desk = desk();
    let terminal = desk.succeed(&format!("run {SOIL} plate.csv --hold-out 400d --out late")).stdout;
    let (late, window) = (desk.report("late"), desk.solve(&format!("{SOIL} plate.csv --window t=0:400"), "window"));
    let ([fitted, count], scores) =
        ([&late["readings"][0], &late["hold_out"][0]].map(|own| number(&own["count"])), &late["hold_out"][0]);
    assert_eq!((fitted, fitted + count), (number(&window["readings"][0]["count"]), 39.0));
    assert_near(number(&late["parameters"]["cv"]["value"]), number(&window["parameters"]["cv"]["value"]), 0.03);
    assert!(number(&scores["inside"]) > 0.8 && terminal.contains("held out"), "{terminal}");
    assert!(desk.read("late/figures/time-settlement.svg").contains("held out"));

    let forecast = desk.predict("window --points plate.csv --quantities settlement").numbers("settlement");
    let read = crate::desk::Csv::parse(&desk.read("plate.csv")).numbers("settlement (mm)");
    assert_near(
        number(&scores["bias"]),
        (fitted as usize..39).map(|row| forecast[row] - read[row]).sum::<f64>() / count,
        0.5,
    );

    for share in ["", "0.3", "30%"] {
        let job = format!("run {WELL} pump.csv --hold-out {share} --no-report --overwrite --out share --json");
        assert_eq!(desk.succeed(&job).json()["hold_out"][0]["count"], 6);
    }
    assert_eq!(desk.solve("share", "again")["hold_out"][0]["count"], 6);
    for (rest, words) in [
        ("400", "a time with its unit"),
        ("2m", "a time with its unit"),
        ("900d", "nothing to forecast"),
        ("1s", "nothing to fit"),
    ] {
        desk.refuses(&format!("run {SOIL} plate.csv --hold-out {rest}"), &[words]);
    }
}

/// The Laplace-domain drawdowns 30 m from a well, with noise of 5 mm that correlates at 0.8.
fn record(desk: &Desk, name: &str, parameters: &str) {
    let case =
        format!(r#"(model: "well-test", parameters: {{"k": "25 m/d", "storage_fracture": "2e-5 /m", {parameters}}})"#);
    let times: Vec<_> = (0..50).map(|row| [30.0, 0.0, 0.0, 20.0 * 1.18_f64.powi(row)]).collect();
    let exact =
        porepinn::physics::Case::parse(&case).unwrap().build().unwrap().truth.values("drawdown", &times).unwrap();
    let (mut rng, mut error, mut text) =
        (porepinn::physics::geometry::stream(1, 0), 0.0, "t (s),drawdown (m)\n".to_string());
    for (point, value) in times.iter().zip(exact) {
        error = 0.8 * error + 0.003 * ((0..12).map(|_| rand::RngExt::random::<f64>(&mut rng)).sum::<f64>() - 6.0);
        text += &format!("{},{}\n", point[3], value + error);
    }
    desk.write(name, text);
}

#[test]
fn compare_tells_single_from_double_porosity_under_correlated_noise() {
    let desk = desk();
    record(&desk, "single.csv", "");
    record(&desk, "double.csv", r#""storage_matrix": "2e-4 /m", "resistance": "20 d""#);
    for truth in ["single", "double"] {
        for (model, more) in [("single", ""), ("double", "--fit storage_matrix,resistance")] {
            desk.succeed(&format!("run {WELL} {truth}.csv {more} --no-report --out {truth}-{model}"));
        }
        let ranking = &desk.succeed(&format!("compare {truth}-double {truth}-single --json")).json()["ranking"];
        assert!(
            ranking[0]["run"] == format!("{truth}-{truth}") && number(&ranking[1]["difference"]) > 2.0,
            "{ranking}"
        );
        assert!((0.5..0.95).contains(&number(&ranking[0]["correlation"])), "{ranking}");
    }
    assert!(desk.succeed("compare double-single double-double").stdout.contains("very strong"));
    desk.refuses("compare single-single double-single", &["double-single has other readings than single-single"]);
    desk.solve("bar.ron", "forward");
    desk.refuses("compare forward single-single", &["forward has no readings"]);
    desk.succeed(&format!("run {WELL} double.csv --hold-out 200s --no-report --out early"))
        .says(&["do not forecast with this model"]);
}
