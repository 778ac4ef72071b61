//! Readings as people keep them reach the solver as the same numbers.

use porepinn::Run;

use crate::desk::{Desk, assert_near};

/// Each reading's depth in m, time in s, value and noise in SI, as the saved run has them.
#[track_caller]
fn read(desk: &Desk, job: &str) -> Vec<[f64; 4]> {
    let outcome = desk.call(&format!("run {job} --set units=4 --no-report --time-limit 300 --out run --overwrite"));
    assert!(matches!(outcome.code, Some(0 | 3)), "{job}: {outcome:?}");
    let mut rows = Vec::new();
    for set in Run::open(desk.path("run")).unwrap().setup.problem.readings {
        let sigma = |row: usize| set.sigma.as_ref().map_or(0.0, |sigma| sigma[row]);
        rows.extend(set.points.iter().enumerate().map(|(row, at)| [at[0], at[3], set.values[row], sigma(row)]));
    }
    rows
}

#[track_caller]
fn assert_reads(job: &str, text: &str, options: &str, expected: &[[f64; 4]]) {
    let desk = Desk::new();
    desk.write("table.txt", text);
    let found = read(&desk, &format!("{job} --observations table.txt {options}"));
    let close = |(a, b): (&f64, &f64)| (a - b).abs() <= 1e-12 * b.abs();
    let same = found.len() == expected.len() && found.as_flattened().iter().zip(expected.as_flattened()).all(close);
    assert!(same, "{text}{options}: {found:?}");
}

#[test]
fn every_way_to_keep_a_record_gives_the_same_readings() {
    for (text, options) in [
        ("z,t,p\n1,0.5,60\n1,1.5,25\n", ""),
        ("p,t,z\n25,1.5,1\n60,0.5,1\n", ""),
        ("Depth (cm);Time [min];P (MPa)\n100;30;0,06\n100;90;0,025\n", ""),
        ("z_mm\ttime_s\tp_Pa\tremark\n1000\t1800\t60000\tok\n1000\t3600\t\tdry\n1000\t5400\t25000\t\n", ""),
        ("date,p\n2024-03-31 14:35,60\n2024-03-31 15:35,25\n", "--at z=1 --start '2024-03-31 14:05'"),
        ("date,p\n01/02/2024 00:30,60\n01/02/2024 01:30,25\n", "--at z=1 --start 2024-02-01 --date-order day-first"),
        ("clock,gauge\n30,60\n90,25\n", "--at 'z=100 cm' --column 't=clock (min)' --column p=gauge"),
        ("t,suction\n0.5,-60\n1.5,-25\n", "--at z=1 --column p=-suction"),
        ("well,z,t,p\nA,1,0.5,60\nB,1,1,7\nA,1,1.5,25\n", "--only well=A"),
        ("z,t,p\n1,0.1,90\n1,0.5,60\n1,1.5,25\n1,9,1\n", "--window 't=30 min:1.5'"),
        ("z,t,p\n1,0.5,60\n1,1,-1\n1,1.5,25\n", "--missing -1"),
        ("0.5 60\n1.5 25\n", "--at z=1"),
        ("60 1 0.5\n25 1 1.5\n", "--column p=1 --column z=2 --column t=3"),
    ] {
        assert_reads("bar.ron", text, options, &[[1.0, 1800.0, 60e3, 0.0], [1.0, 5400.0, 25e3, 0.0]]);
    }
}

#[test]
fn noise_comes_from_a_column_or_an_option() {
    for (text, options) in [
        ("z,t,p,sigma\n1,0.5,60,0.2\n", ""),
        ("z,t,p,p_sigma (Pa),sigma\n1,0.5,60,200,9\n", ""),
        ("z,t,p\n1,0.5,60\n", "--sigma '200 Pa'"),
        ("z,t,p\n1,0.5,60\n", "--set noise=0.2"),
    ] {
        assert_reads("bar.ron", text, options, &[[1.0, 1800.0, 60e3, 200.0]]);
    }
}

#[test]
fn settlement_may_have_either_sign() {
    for text in ["t (d),settlement (mm)\n100,3\n400,12\n", "t (d),settlement (mm)\n100,-3\n400,-12\n"] {
        assert_reads("large-strain-soil", text, "", &[[0.0, 8.64e6, 3e-3, 0.0], [0.0, 3.456e7, 12e-3, 0.0]]);
    }
}

#[test]
fn each_file_may_have_its_own_place() {
    let expected = [[0.5, 1800.0, 60e3, 0.0], [1.0, 1800.0, 60e3, 0.0]];
    assert_reads("bar.ron", "t,p\n0.5,60\n", "--observations table.txt --at z=1 --at z=0.5", &expected);
}

#[test]
fn a_workbook_is_read() {
    let workbook = r#""$ROOT/crates/table/tests/readings.xlsx" --sheet Readings --at z=5"#;
    let rows = read(&Desk::new(), &format!("large-strain-soil --observations {workbook}"));
    assert_eq!(rows, [[5.0, 30.0, -1250.5e3, 0.0], [5.0, 120.0, 3e3, 0.0]]);
}

#[test]
fn a_case_finds_its_tables_beside_itself() {
    let desk = Desk::new();
    desk.write("site/log.csv", "t,p\n0.5,60\n");
    let entry = r#"observations: [(file: "log.csv", at: {"z": 1})], version"#;
    desk.write("site/bar.ron", desk.read("bar.ron").replace("version:", &format!("{entry}:")));
    assert_near(read(&desk, "site/bar.ron")[0][2], 60e3, 0.0);
}

#[test]
fn what_is_in_doubt_is_asked_for() {
    let desk = Desk::new();
    for (text, options, remedy) in [
        ("date,p\n2024-03-31 14:35,60\n", "--at z=1", "--start"),
        ("date,p\n01/02/2024 00:30,60\n", "--at z=1 --start 2024-02-01", "--date-order"),
        ("date,p\n45382.6,60\n", "--at z=1 --start 2024-03-31", "write them as dates"),
        ("date,p\n2024-03-30,60\n", "--at z=1 --start 2024-03-31", "time starts at 0 h"),
        ("z;t;p\n1;1;1,234\n", "", "--decimal"),
        ("1,0.5,60\n", "", "--column"),
        ("z,t,time,p\n1,1,2,60\n", "", "--column"),
        ("z,t,p\n1,1,60\n", "--window t=1.5:2", "--window"),
    ] {
        desk.write("table.csv", text);
        desk.refuses(&format!("check bar.ron --observations table.csv {options}"), &[remedy]);
    }
}

#[test]
fn columns_that_give_nothing_are_mentioned() {
    let desk = Desk::new();
    desk.write("table.csv", "t (yr),z,u,settlement,battery\n1,5,90,,12\n");
    desk.succeed("check large-strain-soil --observations table.csv")
        .says(&["not used: battery", "`settlement` has no readings"]);
}
