//! Nothing is overwritten unasked, and a place that cannot be written is a clear error.

use crate::desk::{Desk, ENDLESS, Outcome, QUICK};

#[test]
fn an_earlier_run_is_replaced_only_on_request() {
    let desk = Desk::new();
    desk.solve("bar.ron", "run");
    desk.write("run/notes.txt", "mine");
    desk.refuses(&format!("run terzaghi {QUICK} --out run"), &["earlier run", "--overwrite"]);
    desk.refuses(&format!("run terzaghi {QUICK} --out run --resume"), &["another case"]);
    desk.refuses(&format!("run terzaghi {QUICK} --set alpha=-1 --out run --overwrite"), &["alpha"]);
    assert_eq!(desk.solve("terzaghi --overwrite", "run")["case"], "terzaghi");
    assert_eq!(desk.read("run/notes.txt"), "mine");
}

#[test]
fn a_folder_that_is_not_ours_is_left_alone() {
    let desk = Desk::new();
    desk.write("thesis/report.json", "mine");
    desk.refuses(&format!("run terzaghi {QUICK} --out thesis"), &["other files"]);
    desk.refuses(&format!("run terzaghi {QUICK} --out thesis --resume"), &["other files"]);
}

#[test]
fn each_run_without_a_folder_gets_a_new_one() {
    let desk = Desk::new();
    desk.succeed(&format!("run bar.ron {QUICK}")).says(&["saved in runs/bar\n"]);
    desk.succeed(&format!("run bar.ron {QUICK}")).says(&["saved in runs/bar-2\n"]);
}

#[test]
fn an_unwritable_folder_is_found_before_the_solve() {
    // Permissions do not stop root, but a file in the way stops anyone.
    for out in ["bar.csv", "bar.csv/run"] {
        Desk::new().refuses(&format!("{ENDLESS} --time-limit 300 --out {out}"), &["cannot write bar.csv"]);
    }
}

#[test]
fn a_full_disk_exits_1_and_leaves_no_half_file() {
    let desk = Desk::new();
    let run = format!("run bar.ron {QUICK} --out run");
    Outcome::of(desk.start("trap '' XFSZ; ulimit -f 1", &run)).exits(1).says(&["model.bin", "disk is full"]);
    assert!(desk.contents("run").values().all(Vec::is_empty));
    desk.succeed(&run);
    if cfg!(target_os = "linux") {
        desk.call("predict run --grid 3 > /dev/full").exits(1).says(&["disk is full"]);
    }
}

#[test]
fn a_reader_that_stops_early_is_no_failure() {
    let desk = Desk::new();
    desk.solve("bar.ron", "run");
    let mut child = desk.start("", "predict run --grid 100 --quiet");
    drop(child.stdout.take());
    assert_eq!(Outcome::of(child).exits(0).stderr, "");
}
