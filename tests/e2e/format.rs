//! Files of every format keep their meaning.
//!
//! The fixtures were saved by the release of their format, and never change. A failure here calls
//! for a change to the reader, or for a new version.

use std::fs;
use std::path::Path;

use porepinn::io::Saved;
use porepinn::{Output, Run};

use crate::desk::{Csv, Desk, QUICK, ROOT, assert_near, bar_pressure};

fn fixture(name: &str) -> Vec<u8> {
    fs::read(format!("{ROOT}/tests/fixtures/{name}")).unwrap()
}

/// The header line and the body of a saved file.
fn unseal(file: &[u8]) -> (&[u8], Vec<u8>) {
    let (header, rest) = file.split_at(file.iter().position(|&byte| byte == b'\n').unwrap() + 1);
    (header, rest[..rest.len() - 4].to_vec())
}

fn seal(header: &[u8], body: &[u8]) -> Vec<u8> {
    [header, body, &crc32fast::hash(body).to_le_bytes()].concat()
}

fn find(bytes: &[u8], part: &[u8]) -> usize {
    bytes.windows(part.len()).position(|window| window == part).unwrap()
}

/// Some of the runs were cut short, and `predict` says so with its exit code.
#[track_caller]
fn predict(desk: &Desk, run: &str) -> Csv {
    let outcome = desk.call(&format!("predict {run} --grid 4"));
    assert!(matches!(outcome.code, Some(0 | 3)), "{outcome:#?}");
    Csv::parse(&outcome.stdout)
}

/// Processors round differently, so the last digits of each quantity are free.
#[track_caller]
fn assert_predicts(found: &Csv, run: &str) {
    let expected = Csv::parse(&String::from_utf8(fixture(&format!("{run}/expected.csv"))).unwrap());
    assert!(found.header.starts_with(&expected.header) && found.rows.len() == expected.rows.len(), "{run}: {found:?}");
    for name in &expected.header {
        let size = expected.numbers(name.trim_end_matches("_sd")).into_iter().map(f64::abs).fold(1.0, f64::max);
        for (a, b) in found.numbers(name).into_iter().zip(expected.numbers(name)) {
            assert!((a - b).abs() <= 1e-8 * size || (a.is_nan() && b.is_nan()), "{run}: {name} is {a}, not {b}");
        }
    }
}

#[test]
fn every_run_of_format_1_predicts_the_same_also_once_saved_again() {
    let runs: Vec<_> = fs::read_dir(format!("{ROOT}/tests/fixtures/format-1")).unwrap().flatten().collect();
    assert_eq!(runs.len(), 15);
    for entry in runs {
        let (desk, name) = (Desk::new(), format!("format-1/{}", entry.file_name().display()));
        let found = predict(&desk, &format!(r#""$ROOT/tests/fixtures/{name}""#));
        assert_predicts(&found, &name);
        let old = Run::open(entry.path()).unwrap();
        old.save(&Output { pictures: false, ..Output::new(desk.path("new")) }).unwrap();
        assert!(fs::read(desk.path("new/model.bin")).unwrap().starts_with(b"porepinn run 2\n"));
        assert_eq!(predict(&desk, "new"), found, "{name}");
        let new = Run::open(desk.path("new")).unwrap();
        assert!(new.solution.surrogate == old.solution.surrogate, "{name}");
        let rest = |run: &Run| format!("{:?} {:?} {:?}", run.solution.estimates, run.solution.misfits, run.history);
        assert_eq!(rest(&new), rest(&old), "{name}");
    }
}

#[test]
fn a_run_of_format_1_predicts_the_same_on_a_grid_of_unequal_sides() {
    let expected = Csv::parse(include_str!("../fixtures/version-1/predictions.csv"));
    let found = Desk::new().predict(r#""$ROOT/tests/fixtures/version-1" --grid 5x3"#);
    assert!(found.header.starts_with(&expected.header) && found.rows.len() == expected.rows.len(), "{found:?}");
    for name in &expected.header {
        found.numbers(name).into_iter().zip(expected.numbers(name)).for_each(|(a, b)| assert_near(a, b, 1e-8));
    }
}

#[test]
fn a_run_of_format_2_predicts_the_same() {
    assert_predicts(&predict(&Desk::new(), r#""$ROOT/tests/fixtures/format-2/bar""#), "format-2/bar");
}

#[test]
fn a_case_of_version_1_has_the_same_solution() {
    let desk = Desk::new();
    desk.succeed("run bar.ron --tolerance 1e-7 --no-report --time-limit 300 --out run");
    let [z, t, p] = ["z", "t", "p"].map(|name| desk.predict("run --grid 5").numbers(name));
    (0..25).for_each(|row| assert_near(p[row], bar_pressure(0.5, z[row], t[row]), 1e-3));
}

/// Without this line, the run is one from a release whose defaults were 6 m and 80 kPa.
#[test]
fn other_defaults_do_not_alter_a_run_of_format_1() {
    let (desk, file) = (Desk::new(), fixture("format-1/layered-fit/model.bin"));
    let ((header, mut body), line) = (unseal(&file), br#"parameters: {"thickness": "6m", "load": "80kPa"},"#);
    let start = find(&body, line);
    body[start..][..line.len()].fill(b' ');
    desk.write("run/model.bin", seal(header, &body));
    assert_predicts(&predict(&desk, "run"), "format-1/layered-fit");
}

#[test]
fn a_capital_m_in_a_run_of_format_1_still_means_milli() {
    let (desk, file) = (Desk::new(), fixture("format-1/well-fit/model.bin"));
    let (header, mut body) = unseal(&file);
    let start = find(&body, br#""extent": "150 m""#);
    body[start..][..17].copy_from_slice(br#""extent":"15e4Mm""#);
    desk.write("run/model.bin", seal(header, &body));
    assert_predicts(&predict(&desk, "run"), "format-1/well-fit");
}

#[test]
fn a_checkpoint_of_format_1_starts_its_job_again() {
    let job = "bar.ron --observations bar.csv --fit c --set units=40";
    for command in [job, "old"] {
        let desk = Desk::new();
        desk.solve(job, "whole");
        desk.write("old/.porepinn", "");
        desk.write("old/checkpoint.bin", fixture("format-1-checkpoint/checkpoint.bin"));
        desk.refuses(&format!("run {job} --set load=90 {QUICK} --out old --resume"), &["another case"]);
        desk.succeed(&format!("run {command} {QUICK} --out old --resume"))
            .says(&["format 1", "starts again from its saved inputs"]);
        assert_eq!(desk.predict("old --grid 4"), desk.predict("whole --grid 4"));
        assert!(!desk.path("old/checkpoint.bin").exists());
    }
}

#[test]
fn a_sweep_names_its_folders_as_the_first_release_did() {
    let desk = Desk::new();
    desk.succeed(&format!(
        "sweep bar.ron --observations bar.csv --fit c --vary load=100 --seeds 0 {QUICK} --out study"
    ));
    assert!(desk.path("study/run_100_0_b6f73587/model.bin").exists());
}

#[test]
fn format_2_keeps_every_bit_and_skips_fields_that_it_does_not_know() {
    let (desk, odd) = (Desk::new(), [f64::from_bits(0xfff8_0000_0000_0123), f64::INFINITY, -0.0, 5e-324, 0.1]);
    let mut saved = Saved::read(&Path::new(ROOT).join("tests/fixtures/format-2/bar/model.bin")).unwrap();
    saved.history.0 = vec![("odd".into(), odd.into())];
    saved.write(&desk.path("model.bin")).unwrap();
    let file = fs::read(desk.path("model.bin")).unwrap();
    let (header, mut body) = unseal(&file);
    // The body is a map with a count of two bytes; this adds `"later": true`.
    assert_eq!(body[0], 0xde);
    body[2] += 1;
    body.extend(b"\xa5later\xc3");
    desk.write("model.bin", seal(header, &body));
    let history = Saved::read(&desk.path("model.bin")).unwrap().history;
    assert!(history.get("odd").unwrap().iter().map(|value| value.to_bits()).eq(odd.map(f64::to_bits)));
}

#[test]
fn damage_behind_a_good_checksum_is_an_error_and_never_a_panic() {
    let desk = Desk::new();
    for name in ["version-1/model.bin", "format-2/bar/model.bin"] {
        let (file, mut refused) = (fixture(name), 0);
        let (header, body) = unseal(&file);
        for (index, change) in (0..body.len()).step_by(5).zip([1, 0x44].into_iter().cycle()) {
            let mut body = body.clone();
            body[index] ^= change;
            desk.write("run/model.bin", seal(header, &body));
            match Run::open(desk.path("run")) {
                Ok(run) => drop(run.deviations("p", ndarray::array![[1.0, 1.0]].view())),
                Err(_) => refused += 1,
            }
        }
        assert!(refused > 50, "{name}: {refused}");
        desk.write("run/model.bin", seal(header, &body[..body.len() - 1]));
        desk.refuses("predict run --grid 2", &["model.bin", "damaged"]);
    }
}

#[test]
fn a_checkpoint_that_is_damaged_or_of_a_later_format_is_named() {
    let (desk, whole) = (Desk::new(), fixture("format-1-checkpoint/checkpoint.bin"));
    desk.write("old/.porepinn", "");
    for (bytes, word) in [
        (&whole[..whole.len() - 1], "damaged"),
        (&seal(b"porepinn checkpoint 2\n", &unseal(&whole).1), "damaged"),
        (b"porepinn checkpoint 3\n", "version 3"),
    ] {
        desk.write("old/checkpoint.bin", bytes);
        desk.refuses(&format!("run bar.ron {QUICK} --out old --resume"), &["checkpoint.bin", word]);
    }
}
