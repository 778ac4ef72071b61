//! A result says what it assumed, in which units and on which dates, and whether it is possible.

use crate::desk::{Csv, Desk, QUICK, assert_near};
use crate::faults::{SOIL, WELL, desk};

#[test]
fn the_terminal_and_both_reports_list_what_was_assumed() {
    let desk = desk();
    let text =
        desk.read("pump.csv").replace(" (m)", "").replace(',', ",-").replace(",-d", ",d").replace("-0.312", "NA");
    desk.write("mine.csv", text);
    let job = format!("run {WELL} mine.csv --set well_radius=0.2 --window t=0:1000 --tolerance 1e-3 --out run");
    let (terminal, page) = (desk.succeed(&job).stdout, desk.read("run/report.html"));
    desk.succeed(&format!("run run {QUICK} --set rate=900m3/d --out again"));
    let [listed, again] = ["run", "again"].map(|run| desk.report(run)["assumptions"].as_array().unwrap().clone());
    for (kind, subject, words) in [
        ("default", "rate", "1000 m3/d"),
        ("default", "thickness", "20 m"),
        ("unit", "well_radius", "taken as 0.2 m"),
        ("unit", "mine.csv", "taken to be in m"),
        ("sign", "mine.csv", "sign is changed"),
        ("rows", "mine.csv", "not observed on line 4"),
        ("rows", "mine.csv", "left out by the filter or the window"),
    ] {
        let is_it = |it: &serde_json::Value| {
            it["kind"] == kind && it["subject"] == subject && it["text"].as_str().unwrap().contains(words)
        };
        assert!(listed.iter().any(is_it) && terminal.contains(words) && page.contains(words), "{words}: {terminal}");
        assert_eq!(again.iter().any(is_it), subject != "rate", "{words}");
    }
    assert!(listed.iter().all(|it| it["subject"] != "k"));
}

#[test]
fn only_the_users_own_case_gives_a_unit_of_time() {
    let desk = desk();
    desk.refuses("check well-test-recovery --observations no-header.txt --at r=30m", &["unit of time"]);
    desk.write("own.ron", r#"(model: "well-test", units: {"t": "min"})"#);
    desk.succeed("check own.ron --observations no-header.txt --at r=30m");
}

#[test]
fn an_impossible_result_is_not_to_be_trusted() {
    let desk = desk();
    let job = "layered-soil --set thickness=6m --set load=80kPa --fit cv,mv,offset --observations plate-no-unit.csv";
    for job in [job, "layered-soil --set mv=0.5/kPa", "well-test --set storage_fracture=0.2/m"] {
        desk.call(&format!("run {job} {QUICK} --out run --overwrite")).exits(3).says(&["physically impossible"]);
        desk.call("predict run --grid 2").exits(3);
    }
}

#[test]
fn quantities_of_one_kind_share_a_unit_which_exports_carry() {
    let desk = desk();
    let units = &desk.solve(&format!("{SOIL} plate.csv"), "run")["units"];
    assert_eq!([&units["settlement"], &units["remaining_settlement"], &units["z"]], ["mm", "mm", "m"]);
    desk.succeed("predict run --grid 3 --quantities settlement,remaining_settlement --out forecast.csv");
    let forecast = Csv::parse(&desk.read("forecast.csv"));
    assert_near(forecast.numbers("settlement (mm)")[1] + forecast.numbers("remaining_settlement (mm)")[1], 576.0, 10.0);
    assert_eq!(forecast.header[..3], ["t (d)", "settlement (mm)", "settlement_sd (mm)"]);
}

#[test]
fn a_record_in_dates_gets_forecasts_and_targets_in_dates() {
    let desk = desk();
    let job = format!("run {SOIL} plate-two-headers.csv --start 2024-03-01 --target degree=0.9 {QUICK} --out run");
    // The truth is 0.848 × 9 / 3.5 years later, on 6 May 2026.
    assert!(desk.succeed(&job).stdout.contains(" 2026-0"));
    let target = &desk.report("run")["targets"][0];
    let [early, date, late] =
        [&target["dates95"][0], &target["date"], &target["dates95"][1]].map(|date| date.as_str().unwrap());
    assert!("2026-03" < early && early < date && date < late && late < "2026-08", "{target}");
    for points in ["date\n2025-03-01\n", "t (d)\n365\n"] {
        desk.write("when.csv", points);
        let forecast = desk.predict("run --points when.csv");
        assert_eq!((forecast.cells("t"), forecast.cells("date")), (vec!["365"], vec!["2025-03-01T00:00:00"]));
    }
}

#[test]
fn forecasts_keep_the_zone_of_the_record() {
    let desk: Desk = desk();
    desk.solve(&format!("{WELL} zone-names.csv --start 2024-03-31T00:30Z --time-zone Europe/Berlin"), "run");
    desk.write("when.csv", "date\n2024-03-31 01:45\n2024-03-31 13:30\n");
    let forecast = desk.predict("run --points when.csv --at r=30m");
    assert_eq!(forecast.cells("date"), ["2024-03-31T01:45:00+01:00", "2024-03-31T13:30:00+02:00"]);
    assert_near(forecast.numbers("t")[1] * 24.0, 11.0, 1e-9);
}
