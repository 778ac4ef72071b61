//! Bad input exits 2, names its cause and writes nothing.

use crate::desk::{BAR, Desk};

const PICTURE: &[u8] = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01\x08\x06\0\0\0\x1f\x15\xc4\x89";

#[test]
fn a_mistake_in_a_case_is_pointed_at() {
    let desk = Desk::new();
    for (right, wrong, words) in [
        ("load*sin", "laod*sin", &["case.ron, line 12, column 35", "did you mean `load`"][..]),
        ("dzz(p)", "dzz(p", &["line 11, column"]),
        ("equations:", "equatoins:", &["line 11, column 5", "did you mean `equations`"]),
        ("Interval", "Intervall", &["line 6, column 22", "did you mean `Interval`"]),
        ("\"boundary\"", "\"boundry\"", &["line 12, column", "did you mean `boundary`"]),
        ("\"boundary\"", "\"point(5)\"", &["line 12, column", "point(5)"]),
        ("0.5 m2/h", "0.5 m2/hh", &["line 10, column", "hh"]),
        ("0.5 m2/h", "0.5 m/h", &["line 11, column", "unit"]),
        ("0.5 m2/h", "NaN", &["NaN"]),
        ("0.5 m2/h", "1e999 m2/h", &["1e999"]),
        ("Interval(0, 2)", "Interval(2, 2)", &["`bar`"]),
        ("Interval(0, 2)", "Interval(0, inf)", &["inf"]),
        ("\"2 h\"", "\"0 h\"", &["time"]),
        ("version: 1", "version: 99", &["version 99"]),
        ("[\"p\"]", "[\"p\", \"q\"]", &["`q`"]),
    ] {
        desk.write("case.ron", BAR.replace(right, wrong));
        desk.refuses("run case.ron --time-limit 5", words);
    }
}

#[test]
fn a_bad_option_is_named() {
    let desk = Desk::new();
    for (arguments, words) in [
        ("large-strian", &["did you mean `large-strain`"][..]),
        ("missing.ron", &["missing.ron"]),
        ("large-strain --set lamda=1", &["did you mean `lambda`"]),
        ("large-strain --set lambda", &["--set lambda"]),
        ("large-strain --set lambda=nan", &["lambda"]),
        ("large-strain --set lambda=inf", &["lambda"]),
        ("large-strain --fit lambda", &["no readings"]),
        ("large-strain --recipe best", &["best", "auto"]),
        ("large-strain --tolerance -1", &["tolerance", "positive"]),
        ("large-strain --threads 0", &["--threads"]),
        ("large-strain --set adam_steps=5", &["adam_steps", "no effect"]),
        ("large-strain-soil --set k=-1e-9", &["`k`"]),
        ("large-strain-soil --set 'k=5 kPa'", &["`k`", "kPa"]),
        ("dual-porosity-uc --set k_fracture=-1", &["`k_fracture`"]),
        ("bar.ron --observations bar.csv --fit c --bounds c=2:1", &["`c`"]),
    ] {
        desk.refuses(&format!("run {arguments} --time-limit 5"), words);
    }
}

#[test]
fn a_job_too_big_for_memory_is_refused_with_its_estimate() {
    let run = "run dual-porosity-uc --set points=2e7 --time-limit 5";
    Desk::new().refuses(run, &["needs about", "GB"]);
}

#[test]
fn a_damaged_case_file_is_named() {
    let desk = Desk::new();
    let nested = format!("(regions: {{\"a\": {}", "Union([".repeat(5000));
    for (bytes, word) in [
        (&b""[..], "empty"),
        (&BAR.as_bytes()[..300], "line"),
        (PICTURE, "text"),
        (b"x,y\n1,2\n", "line 1"),
        (nested.as_bytes(), "limit"),
    ] {
        desk.write("case.ron", bytes);
        desk.refuses("run case.ron --time-limit 5", &["case.ron", word]);
    }
}

#[test]
fn a_damaged_table_is_named() {
    let desk = Desk::new();
    for (bytes, words) in [
        (&b""[..], &["empty"][..]),
        (PICTURE, &["not text"]),
        (b"z,t,p\n", &["no rows"]),
        (b"z,t,p\n1,1,50\n1,2,20\n1.5", &["line 4"]),
        (b"z,t,p\n1,1,50\n1,2,inf\n", &["line 3", "not finite"]),
        (b"z,t,p\n1,1,50\n1,2,1e306\n", &["line 3", "too large"]),
        (b"z,t,p\n1,1,50\nNaN,2,20\n", &["line 3", "`z` is missing"]),
        (b"z,t,p\n1,1,NaN\n", &["every reading is missing"]),
        (b"z,t,p\n1,1,50\n7,1,50\n", &["line 3", "outside"]),
        (b"z,t,p,sigma\n1,1,50,-1\n", &["line 2", "noise"]),
        (b"z,t,p (m)\n1,1,50\n", &["column `p`"]),
        (b"z,t,q\n1,1,50\n", &["no column holds a quantity"]),
        (b"t,p\n1,50\n", &["no column `z`"]),
    ] {
        desk.write("table.csv", bytes);
        desk.refuses("run bar.ron --observations table.csv --time-limit 5", &[&["table.csv"], words].concat());
    }
}

#[test]
fn a_damaged_run_is_named() {
    let desk = Desk::new();
    desk.solve("bar.ron", "run");
    let whole = std::fs::read(desk.path("run/model.bin")).unwrap();
    let mut flipped = whole.clone();
    flipped[whole.len() / 2] ^= 1;
    for (bytes, word) in [
        (&b""[..], "not a saved run"),
        (PICTURE, "not a saved run"),
        (&whole[..whole.len() - 1], "damaged"),
        (&whole[..14], "damaged"),
        (&flipped, "damaged"),
        (b"porepinn run 99\n", "version 99"),
    ] {
        desk.write("run/model.bin", bytes);
        desk.refuses("predict run --grid 2", &["model.bin", word]);
    }
    desk.refuses("predict . --grid 2", &["no saved run"]);
}

#[test]
#[cfg(target_os = "linux")]
fn what_the_system_cannot_hold_is_refused_with_its_estimate() {
    let desk = Desk::new();
    desk.solve("bar.ron", "run");
    for command in ["run terzaghi --set points=1e7 --time-limit 5", "predict run --grid 4400"] {
        crate::desk::Outcome::of(desk.start("ulimit -v 1000000", command)).exits(2).says(&["needs about", "system"]);
    }
}
