//! Files of format version 1 keep their meaning.
//!
//! Until that format is released, `tests/fixtures/regenerate` writes the saved run again. After
//! that, a failure here calls for a new version and a reader for the old one.

use crate::desk::{Csv, Desk, assert_near, bar_pressure};

#[test]
fn a_saved_run_of_version_1_predicts_the_same() {
    let expected = Csv::parse(include_str!("../fixtures/version-1/predictions.csv"));
    let found = Desk::new().predict(r#""$ROOT/tests/fixtures/version-1" --grid 5x3"#);
    assert_eq!((&found.header, found.rows.len()), (&expected.header, expected.rows.len()));
    for name in &expected.header {
        // Processors round differently, so the last bits are free.
        found.numbers(name).into_iter().zip(expected.numbers(name)).for_each(|(a, b)| assert_near(a, b, 1e-8));
    }
}

#[test]
fn a_case_of_version_1_has_the_same_solution() {
    let desk = Desk::new();
    desk.succeed("run bar.ron --tolerance 1e-7 --no-report --time-limit 300 --out run");
    let [z, t, p] = ["z", "t", "p"].map(|name| desk.predict("run --grid 5").numbers(name));
    (0..25).for_each(|row| assert_near(p[row], bar_pressure(0.5, z[row], t[row]), 1e-3));
}
