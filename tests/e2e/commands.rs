//! `list`, `check`, `new` and `completions`, and the same program with a model from outside.

use crate::desk::{Desk, assert_near, number};

#[test]
fn every_listed_case_can_be_copied_and_checked() {
    let desk = Desk::new();
    let list = desk.succeed("list --json").json();
    let names: Vec<_> = list["cases"].as_array().unwrap().iter().map(|case| case["name"].as_str().unwrap()).collect();
    assert!(names.contains(&"dual-porosity-observed") && names.is_sorted(), "{names:?}");
    for name in names {
        desk.succeed(&format!("new {name}.ron --from {name}"));
        let (copy, original) = (desk.call(&format!("check {name}.ron")), desk.call(&format!("check {name}")));
        assert!(copy.code == Some(0) || copy.stderr.contains("--observations"), "{name}: {copy:?}");
        assert!(original.code == Some(0) || original.stderr.contains("--observations"), "{name}: {original:?}");
    }
}

#[test]
fn check_shows_the_problem_and_writes_nothing() {
    let desk = Desk::new();
    let before = desk.contents("");
    let text = desk.succeed("check bar.ron --observations bar.csv --fit c --set points=77").stdout;
    let has_line = |words: &[&str]| text.lines().any(|line| words.iter().all(|word| line.contains(word)));
    assert!(has_line(&["dzz(p)", "77", "Pa/s"]) && has_line(&["m2/h", "fitted"]) && has_line(&["kPa", "36"]), "{text}");
    assert!(desk.contents("") == before);
}

#[test]
fn check_finds_a_field_that_nothing_pins_down() {
    let desk = Desk::new();
    let case = r#"(
        regions: {"bar": Interval(0, 1)}, fields: {"bar": ["p"]},
        equations: {"bar": ["dxx(p) = 0"]}, conditions: {"boundary": ["dx(p) = 1"]},
    )"#;
    desk.write("open.ron", case);
    desk.call("check open.ron").exits(2).says(&["`p`", "constant"]);
}

#[test]
fn the_template_solves() {
    let desk = Desk::new();
    desk.succeed("new block.ron");
    assert_eq!(desk.succeed("new").stdout, desk.read("block.ron"));
    assert!(number(&desk.solve("block.ron", "run")["errors"]["p"]["relative_l2"]) < 1e-2);
    desk.refuses("new block.ron", &["exists"]);
}

#[test]
fn help_and_completions_know_the_options() {
    let desk = Desk::new();
    assert!(desk.succeed("--help").stdout.contains("porepinn predict flow --points"));
    for shell in ["bash", "zsh", "fish"] {
        assert!(desk.succeed(&format!("completions {shell}")).stdout.contains("warm-start"), "{shell}");
    }
}

#[test]
fn an_outside_crate_gets_the_whole_command_line() {
    let mut desk = Desk::new();
    let stock = std::mem::replace(&mut desk.program, env!("CARGO_BIN_EXE_porepinn-with-own-model"));
    let list = desk.succeed("list").stdout;
    assert!(list.contains("leaky-aquifer") && list.contains("terzaghi"));
    desk.solve("riverbank --set 'leakage=50 cm'", "run");
    assert_near(desk.predict("run --grid 2").numbers("head")[1], (-2.0_f64).exp(), 1e-3);
    desk.program = stock;
    desk.refuses("predict run --grid 2", &["leaky-aquifer"]);
}
