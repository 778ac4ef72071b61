//! Sweeps gather their runs, and make only those that are missing.

use crate::desk::{Csv, Desk, QUICK, assert_near};

#[test]
fn shards_add_up_to_the_whole_and_nothing_is_run_twice() {
    let desk = Desk::new();
    let sweep = |more: &str| desk.succeed(&format!("sweep terzaghi --vary alpha=1,4 --seeds 0..1 {QUICK} {more}"));
    let runs = |folder: &str| Csv::parse(&desk.read(&format!("{folder}/runs.csv")));
    sweep("--out whole");
    assert_eq!(runs("whole").cells("alpha"), ["1", "1", "4", "4"]);
    assert_eq!(runs("whole").cells("seed"), ["0", "1", "0", "1"]);
    let errors = runs("whole").numbers("relative_l2:u");
    let means = Csv::parse(&desk.read("whole/summary.csv")).numbers("relative_l2:u:mean");
    assert_near(means[1], (errors[2] + errors[3]) / 2.0, 1e-15);
    assert!(desk.read("whole/report.html").contains("<svg"));

    sweep("--out parts --shard 2/2");
    assert_eq!(runs("parts").cells("seed"), ["1", "1"]);
    let before = desk.contents("parts");
    let rest = sweep("--out parts").says(&["run 1 of 4", "run 3 of 4"]);
    assert_eq!(rest.stderr.matches("note: run").count(), 2);
    let after = desk.contents("parts");
    assert!(before.iter().filter(|file| file.0.ends_with("model.bin")).all(|(path, bytes)| after[path] == *bytes));
    assert_eq!(runs("parts").numbers("relative_l2:u"), errors);
}

#[test]
fn a_sweep_with_an_untrusted_run_says_so() {
    let desk = Desk::new();
    desk.call(&format!("sweep terzaghi --vary units=3,100 {QUICK} --out study")).exits(3).says(&["runs.csv"]);
    assert_eq!(Csv::parse(&desk.read("study/runs.csv")).cells("status"), ["not-converged", "converged"]);
}

#[test]
fn a_bad_sweep_is_refused_before_any_run() {
    let desk = Desk::new();
    for (options, word) in [
        ("--vary alpha=1,-1 --out study", "`alpha`"),
        ("--vary alhpa=1 --out study", "`alpha`"),
        ("--vary alpha=1 --vary alpha=2 --out study", "twice"),
        ("--vary seed=1,2 --out study", "--seeds"),
        ("--seeds 3..1 --out study", "--seeds"),
        ("--shard 3/2 --out study", "--shard"),
        ("--out .", "other files"),
    ] {
        desk.refuses(&format!("sweep terzaghi {QUICK} {options}"), &[word]);
    }
}
