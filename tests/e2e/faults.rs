//! Files that were once misread in silence, each with its right result.

use serde_json::Value;

use crate::desk::{Desk, ROOT, assert_near, number};

/// The truth is k = 25 m/d and a storage of 2e-5 /m.
pub const WELL: &str = "well-test --at r=30m --fit k,storage_fracture --observations";

/// The truth is cv = 3.5 m2/yr and mv = 1.2e-3 /kPa.
pub const SOIL: &str = "layered-soil --set thickness=6m --set load=80kPa --fit cv,mv --observations";

/// A desk with the files on it.
pub fn desk() -> Desk {
    let desk = Desk::new();
    for entry in std::fs::read_dir(format!("{ROOT}/tests/fixtures/faults")).unwrap().flatten() {
        desk.write(&entry.file_name().to_string_lossy(), std::fs::read(entry.path()).unwrap());
    }
    desk
}

#[track_caller]
fn assert_fits(desk: &Desk, job: &str, truth: &[(&str, f64)]) -> Value {
    let report = desk.solve(&format!("{job} --overwrite"), "run");
    for &(name, value) in truth {
        let found = number(&report["parameters"][name]["value"]);
        assert!((found / value - 1.0).abs() < 0.03, "{job}: {name} is {found}");
    }
    report
}

#[track_caller]
fn assert_true(desk: &Desk, job: &str) -> Value {
    let is_well = job.starts_with("well-test");
    assert_fits(
        desk,
        job,
        if is_well { &[("k", 25.0), ("storage_fracture", 2e-5)] } else { &[("cv", 3.5), ("mv", 1.2e-3)] },
    )
}

/// The option that the refusal of a job advises, which begins with `start`.
#[track_caller]
fn advice(desk: &Desk, job: &str, cause: &str, start: &str) -> String {
    let message = desk.call(&format!("check {job}")).exits(2).says(&[cause, start]).stderr;
    let (option, rest) = message[message.rfind(start).unwrap()..].split_once(' ').unwrap();
    let end = rest.strip_prefix('\'').map_or_else(|| rest.find([' ', '\n']), |quoted| Some(quoted.find('\'')? + 2));
    format!("{option} {}", &rest[..end.unwrap()])
}

#[test]
fn a_stated_unit_is_used_also_with_a_chosen_column() {
    let desk = desk();
    for file in ["units-row-partial.csv", "units-row-words.csv", "units-after-slash.csv"] {
        assert_true(&desk, &format!("{WELL} {file}"));
        assert_true(&desk, &format!("{WELL} {file} --column t=1 --column drawdown=2"));
        desk.refuses(&format!("check {WELL} {file} --column 't=1 (h)'"), &["the file states the unit min"]);
    }
    for options in ["", "--column t=TIMESTAMP --column drawdown=4"] {
        assert_true(&desk, &format!("{WELL} logger.dat --start '2024-03-04 11:30' {options}"));
    }
}

#[test]
fn times_are_read_as_loggers_write_them() {
    let desk = desk();
    for file in ["zone-in-header.csv", "zone-names.csv"] {
        assert_true(&desk, &format!("{WELL} {file} --start 2024-03-31T00:30Z"));
    }
    desk.write("local.csv", desk.read("zone-names.csv").replace(" CET", "").replace(" CEST", ""));
    assert_true(&desk, &format!("{WELL} local.csv --start '2024-03-31 01:30' --time-zone Europe/Amsterdam"));
    for file in ["elapsed.csv", "elapsed.xlsx"] {
        assert_true(&desk, &format!("{WELL} {file}"));
    }
}

#[test]
fn advice_that_is_followed_gives_the_truth() {
    let desk = desk();
    desk.write("named.csv", desk.read("pump.csv").replace("time (min)", "time"));
    desk.write("foreign.csv", desk.read("pump.csv").replace("(min)", "(Minuten)"));
    desk.write("twice.csv", desk.read("two-wells.csv").replace("OW30", "s").replace("OW90", "head"));
    desk.write("rising.csv", desk.read("pump.csv").replace("drawdown", "head"));
    desk.write("shuffled.csv", desk.read("elapsed.csv").replace("24:00:00,1.28", "00:01:00,0.163"));
    for (job, file, cause, start) in [
        (WELL, "no-header.txt", "unit of time", "--column"),
        (WELL, "named.csv", "unit of time", "--column"),
        (WELL, "foreign.csv", "not a known unit", "--column"),
        (WELL, "twice.csv", "mean the same", "--column drawdown=2"),
        (WELL, "rising.csv", "rises", "--column"),
        (WELL, "shuffled.csv", "out of order", "--column"),
        (WELL, "thousands-dot.csv", "thousands", "--decimal ,"),
        (WELL, "windows-1252.csv", "not UTF-8", "--encoding"),
        (SOIL, "plate-no-unit.csv", "no unit, which is the likely cause", "--column"),
    ] {
        let job = format!("{job} {file}");
        assert_true(&desk, &format!("{job} {}", advice(&desk, &job, cause, start).replace("UNIT", "min")));
    }
}

#[test]
fn a_zone_that_cannot_be_read_is_asked_for() {
    let desk = desk();
    let local = desk.read("zone-names.csv").replace(" CET", "").replace(" CEST", "");
    desk.write("local.csv", format!("Time zone: Central European Time\n{local}"));
    let job = format!("{WELL} local.csv --start 2024-03-31T00:30Z");
    assert_true(&desk, &format!("{job} {}", advice(&desk, &job, "Central European Time", "--time-zone")));
}

#[test]
fn a_reading_before_the_start_is_named() {
    let desk = desk();
    desk.write("early.csv", desk.read("pump.csv").replacen("\n1,", "\n-5,0\n1,", 1));
    desk.refuses(&format!("check {WELL} early.csv"), &["line 2", "time starts at 0", "--window"]);
    assert_true(&desk, &format!("{WELL} early.csv --window t=0:1440"));
}

#[test]
fn a_unit_that_changes_needs_a_choice_of_rows() {
    let desk = desk();
    let rows: String = desk.read("pump.csv").lines().skip(1).map(|row| format!("{row},m\n")).collect();
    desk.write("long.csv", format!("minutes since start,drawdown,unit\n{rows}1500,130,cm\n"));
    let job = format!("{WELL} long.csv --column 'drawdown=2 (m)'");
    desk.refuses(&format!("check {job}"), &["line 22", "unit changes", "--only"]);
    assert_true(&desk, &format!("{job} --only unit=m"));
}

#[test]
fn a_format_gives_its_unit_or_is_refused() {
    let desk = desk();
    let write = |format: &str| {
        let (mut book, format) =
            (rust_xlsxwriter::Workbook::new(), rust_xlsxwriter::Format::new().set_num_format(format));
        let sheet = book.add_worksheet().write_row(0, 0, ["time (min)", "drawdown"]).unwrap();
        for row in 1..4 {
            sheet.write(row, 0, row).unwrap().write_number_with_format(row, 1, 2.0, &format).unwrap();
        }
        book.save(desk.path("book.xlsx")).unwrap();
    };
    for (format, metres) in [
        (r#"0.0" in""#, 0.0254),
        (r#"0.0\""#, 0.0254),
        (r#"0.0" ft.""#, 0.3048),
        ("0.0 [$cm]", 0.01),
        ("[Red]0.0", 1.0),
    ] {
        write(format);
        let source = porepinn::physics::case::Source {
            file: desk.path("book.xlsx").display().to_string(),
            at: [("r".to_string(), "30 m".into())].into_iter().collect(),
            ..Default::default()
        };
        let setup = porepinn::Job::open("well-test").unwrap().source(source).prepare().unwrap();
        assert_eq!(setup.problem.readings[0].values, [2.0 * metres; 3], "{format}");
    }
    write(r#"0.0" Zentimeter""#);
    desk.refuses(&format!("check {WELL} book.xlsx"), &["Zentimeter", "not a known unit", "--column"]);
}

#[test]
fn the_order_of_short_dates_is_asked_for() {
    let (desk, job) = (desk(), format!("{SOIL} year-first.csv --start 24/03/10"));
    let option = advice(&desk, &job, "more than one order", "--date-order year-first");
    desk.call(&format!("run {job} {option} --set units=4 --no-report --out run"));
    let readings = &porepinn::Run::open(desk.path("run")).unwrap().setup.problem.readings[0];
    assert!(readings.points.iter().map(|point| point[3] / 86_400.0).eq([1.0, 2.0, 3.0, 4.0, 5.0]));
}

#[test]
fn levels_get_their_datum() {
    let desk = desk();
    let report = assert_true(&desk, &format!("{WELL} levels.csv"));
    assert_near(number(&report["parameters"]["static_level"]["value"]), 3.5, 0.01);
    assert_true(&desk, &format!("{WELL} levels.csv --set static_level=3.5m"));
    assert_true(&desk, &format!("{WELL} levels.csv --datum 350cm"));
    let in_centimetres = |line: &str| match line.split_once(',').map(|(time, level)| (time, level.parse::<f64>())) {
        Some((time, Ok(level))) => format!("{time},{:.1}\n", 100.0 * level),
        _ => line.replace("(m)", "(cm)\n"),
    };
    desk.write("cm.csv", desk.read("levels.csv").lines().map(in_centimetres).collect::<String>());
    let level = &assert_true(&desk, &format!("{WELL} cm.csv"))["parameters"]["static_level"];
    assert_near(number(&level["value"]), 350.0, 1.0);
    assert_eq!(level["unit"], "cm");
    let both = format!("{WELL} levels.csv --observations levels.csv");
    desk.refuses(&format!("check {both}"), &["--datum", "--fit static_level"]);
    assert_true(&desk, &format!("{both} --fit static_level"));
}

#[test]
fn each_well_has_its_own_column() {
    let (desk, first, second) = (desk(), "--column drawdown=OW30 --at r=30m", "--column drawdown=OW90 --at r=90m");
    let job = format!("well-test --fit k,storage_fracture --observations two-wells.csv {first}");
    for again in ["--observations two-wells.csv", ""] {
        assert_eq!(
            assert_true(&desk, &format!("{job} {again} {second}"))["readings"][0]["count"],
            2 * (desk.read("two-wells.csv").lines().count() - 1)
        );
    }
    desk.refuses(&format!("check {job} --at r=90m"), &["2 times for 1 files"]);
}

#[test]
fn a_percent_format_counts_once() {
    assert_fits(&desk(), "layered-soil --fit cv --observations percent.xlsx", &[("cv", 2.0)]);
}

#[test]
fn a_table_about_the_site_is_passed_over() {
    let report = assert_true(&desk(), &format!("{SOIL} plate-two-headers.csv --start 2024-03-01"));
    assert!(report["assumptions"].to_string().contains("line 6 are not taken as readings"));
}

#[test]
fn mega_is_not_milli() {
    Desk::new().refuses("run well-test --set 'rate=1 Mm3/yr'", &["Mm3/yr", "million"]);
    Desk::new().refuses("run layered-soil --set load=1Mbar", &["Mbar", "million"]);
}

#[test]
fn a_long_schedule_gets_its_whole_report() {
    let desk = desk();
    desk.succeed("run many-stages.ron --tolerance 1e-4 --time-limit 300 --out run");
    assert!(number(&desk.report("run")["errors"]["u"]["relative_l2"]) < 1e-4);
    assert!(desk.path("run/figures/error-u.svg").exists());
}

#[test]
fn a_workbook_hides_no_sheet_and_no_formula() {
    let (desk, mut book) = (desk(), rust_xlsxwriter::Workbook::new());
    for (name, size) in [("Readings", 1.0), ("Old", 2.0)] {
        let sheet = book.add_worksheet().set_name(name).unwrap().set_hidden(name == "Old");
        sheet.write_row(0, 0, ["time (min)", "drawdown (m)", "level (cm)"]).unwrap();
        for row in 1..4 {
            sheet.write_row(row, 0, [f64::from(row), size]).unwrap().write_formula(row, 2, "=100*B2").unwrap();
        }
    }
    book.save(desk.path("book.xlsx")).unwrap();
    let job = porepinn::Job::open("well-test").unwrap();
    let source = porepinn::physics::case::Source {
        file: desk.path("book.xlsx").display().to_string(),
        at: [("r".to_string(), "30 m".into())].into_iter().collect(),
        ..Default::default()
    };
    assert_eq!(job.source(source).prepare().unwrap().problem.readings[0].values, [1.0; 3]);
    desk.refuses(&format!("check {WELL} book.xlsx --column drawdown=level"), &["line 2", "has no saved value"]);
}
