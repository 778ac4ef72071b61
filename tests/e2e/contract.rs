//! What scripts rely on: keys, columns, streams, exit codes and bits.

use crate::desk::{Csv, Desk, ENDLESS, Outcome, QUICK, assert_near, number};

#[test]
fn the_report_and_the_history_have_their_keys() {
    let desk = Desk::new();
    let report = desk.solve("terzaghi", "run");
    assert_eq!(report["status"], "converged");
    let [rms, relative, max] = ["rms", "relative_l2", "max"].map(|key| number(&report["errors"]["u"][key]));
    assert!(0.0 < rms && rms < max && rms < relative && relative < 1e-2, "{report}");

    let history = Csv::parse(&desk.read("run/history.csv"));
    let (seconds, loss) = (history.numbers("seconds"), history.numbers("loss"));
    assert!(history.numbers("iteration").is_sorted() && seconds.is_sorted());
    assert!(loss.iter().all(|&loss| loss > 0.0));
    assert_eq!(seconds.last(), Some(&number(&report["seconds"])));
    assert_near(*history.numbers("error").last().unwrap(), relative, 0.1 * relative);
}

#[test]
fn a_run_without_readings_or_a_reference_has_no_bands_or_errors() {
    let desk = Desk::new();
    assert_eq!(desk.solve("bar.ron", "run")["errors"], serde_json::json!({}));
    assert!(!Csv::parse(&desk.read("run/history.csv")).header.contains(&"error".into()));
    assert_eq!(desk.predict("run --grid 2").header, ["z", "t", "p"]);
}

#[test]
fn results_go_to_stdout_and_messages_to_stderr_without_decoration() {
    let desk = Desk::new();
    let run = desk.succeed(&format!("run terzaghi {QUICK} --out run")).says(&["saved in run"]);
    assert!(run.stdout.starts_with("converged") && !run.stdout.contains("saved in"), "{run:?}");
    for Outcome { stdout, stderr, .. } in [run, desk.succeed("--help"), desk.call("run --unknown").exits(2)] {
        assert!(!(stdout + &stderr).contains(['\x1b', '\r']));
    }
}

#[test]
fn json_is_all_that_stdout_holds() {
    let desk = Desk::new();
    assert_eq!(
        desk.succeed(&format!("run terzaghi {QUICK} --out run --json")).json()["errors"],
        desk.report("run")["errors"]
    );
    let columns = desk.succeed("predict run --grid 3 --json").json();
    assert_eq!(columns["u"], serde_json::json!(desk.predict("run --grid 3").numbers("u")));
    let failure = desk.call("run nothing --json").exits(2).json();
    assert!(failure["status"] == "error" && failure["error"].as_str().unwrap().contains("nothing"));
}

#[test]
fn quiet_prints_nothing_but_warnings() {
    let desk = Desk::new();
    let outcome = desk.succeed(&format!("run terzaghi {QUICK} --out run --quiet"));
    assert_eq!(outcome.stdout + &outcome.stderr, "");
    desk.call(&format!("{ENDLESS} --time-limit 0.01 --quiet")).exits(3).says(&["NOT TO BE TRUSTED"]);
}

#[test]
fn the_seed_and_thread_count_decide_the_bits() {
    let desk = Desk::new();
    let predict = |seed: u64, out: &str| {
        desk.solve(&format!("large-strain --threads 2 --seed {seed}"), out);
        desk.predict(&format!("{out} --grid 7"))
    };
    let first = predict(5, "first");
    assert_eq!(first, predict(5, "again"));
    assert_ne!(first, predict(6, "other"));
}

#[test]
fn a_run_cut_short_is_saved_and_labelled() {
    let desk = Desk::new();
    desk.call(&format!("{ENDLESS} --time-limit 0.05 --out run")).exits(3).says(&["time limit"]);
    assert_eq!(desk.report("run")["status"], "time-limit");
    let prediction = desk.call("predict run --grid 3").exits(3).says(&["NOT TO BE TRUSTED"]);
    assert_eq!(Csv::parse(&prediction.stdout).rows.len(), 9);
}

#[test]
fn a_fixed_budget_that_is_spent_is_a_success() {
    let desk = Desk::new();
    desk.succeed(&format!("{ENDLESS} --set adam_steps=20 --set quasi_newton_steps=5 --time-limit 300 --out run"));
    assert_eq!(desk.report("run")["status"], "budget-spent");
}

#[test]
fn a_tolerance_that_is_missed_is_not_a_success() {
    let desk = Desk::new();
    desk.call("run terzaghi --set units=6 --tolerance 1e-9 --no-report --time-limit 300 --out run").exits(3);
    assert_eq!(desk.report("run")["status"], "not-converged");
}
