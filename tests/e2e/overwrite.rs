//! An overwrite touches only a run's own files, and leaves one run whole whenever it fails.

use std::fs;
use std::thread::sleep;
use std::time::Instant;

use porepinn::Run;

use crate::desk::{Desk, Outcome, QUICK, ROOT};

const MINE: [&str; 5] = ["case.ron", "history.csv", "report.html", "figures/map-p.svg", "figures/sketch.svg"];

const NEXT: &str = "run bar.ron --tolerance 1e-3 --set load=50 --out run --overwrite";

/// A folder with the user's files and a run among them.
fn desk() -> Desk {
    let desk = Desk::new();
    MINE.iter().for_each(|name| desk.write(&format!("run/{name}"), "mine"));
    desk.succeed("run terzaghi --tolerance 1e-3 --out run --overwrite").says(&["case-2.ron"]);
    desk
}

/// The name of the run that the folder holds, all of whose files must be there and be its own.
#[track_caller]
fn whole_run(desk: &Desk) -> String {
    let name = Run::open(desk.path("run")).unwrap().setup.name;
    MINE.iter().for_each(|name| assert_eq!(desk.read(&format!("run/{name}")), "mine"));
    assert_eq!(desk.report("run")["case"], name);
    assert!(desk.read("run/report-2.html").contains(&format!("<h1>{name}</h1>")));
    assert_eq!(desk.read("run/case-2.ron").contains("terzaghi"), name == "terzaghi");
    assert!(desk.path("run/history-2.csv").exists());
    assert_eq!(desk.path("run/figures/map-u.svg").exists(), name == "terzaghi");
    assert_eq!(desk.path("run/figures/map-p-2.svg").exists(), name == "bar");
    name
}

#[test]
fn the_users_files_are_kept_also_if_a_run_once_wrote_them() {
    let desk = desk();
    desk.succeed(NEXT);
    assert_eq!(whole_run(&desk), "bar");
    desk.write("run/case-2.ron", "edited");
    desk.succeed(NEXT).says(&["case-3.ron"]);
    assert_eq!(desk.read("run/case-2.ron"), "edited");
    desk.write("thesis/report.json", "mine");
    desk.refuses(&format!("run terzaghi {QUICK} --out thesis --overwrite"), &["report.json", "move it"]);
}

#[test]
fn a_run_that_kept_no_list_is_known_by_its_contents() {
    let desk = Desk::new();
    desk.succeed("run terzaghi --tolerance 1e-3 --out run");
    fs::remove_file(desk.path("run/.porepinn-files")).unwrap();
    desk.write("run/figures/sketch.svg", "<svg>mine</svg>");
    desk.solve("bar.ron --overwrite", "run");
    let left: Vec<_> =
        desk.contents("run").into_keys().filter_map(|path| Some(path.file_name()?.to_str()?.to_string())).collect();
    assert_eq!(
        left.join(" "),
        "run .porepinn .porepinn-files case.ron figures sketch.svg history.csv model.bin report.json"
    );
    fs::copy(format!("{ROOT}/tests/fixtures/format-1/hole/model.bin"), desk.path("run/model.bin")).unwrap();
    assert_eq!(desk.solve("terzaghi --overwrite", "run")["case"], "terzaghi");
}

#[test]
fn a_full_disk_leaves_the_earlier_run() {
    let desk = desk();
    let before = desk.contents("run");
    for blocks in (0..).map(|power| 1 << power) {
        let outcome = Outcome::of(desk.start(&format!("trap '' XFSZ; ulimit -f {blocks}"), NEXT));
        if outcome.code == Some(0) {
            assert!(blocks > 8);
            break;
        }
        outcome.exits(1).says(&["disk is full"]);
        assert!(desk.contents("run") == before, "{blocks}");
    }
    assert_eq!(whole_run(&desk), "bar");
}

#[test]
fn a_kill_leaves_one_run_or_the_other() {
    let (desk, start) = (desk(), Instant::now());
    desk.succeed(NEXT);
    let length = start.elapsed();
    for tenth in 1..=12 {
        if whole_run(&desk) == "bar" {
            desk.succeed("run terzaghi --tolerance 1e-3 --out run --overwrite");
        }
        let mut child = desk.start("", NEXT);
        sleep(length * tenth / 10);
        child.kill().and_then(|()| child.wait()).unwrap();
    }
    whole_run(&desk);
}

/// The moves take too short a time for a kill to find, so each state between them is made by hand.
#[test]
fn a_run_that_was_killed_while_moving_in_is_completed() {
    let made = desk();
    made.succeed(NEXT);
    let new: Vec<_> = made.read("run/.porepinn-files").lines().map(|line| line[9..].to_string()).collect();
    let old = desk();
    for moved in 0..=new.len() {
        let desk = Desk::new();
        let copy = |from: &Desk, name: &str, to: &str| {
            desk.write(&format!("run/{to}{name}"), fs::read(from.path(&format!("run/{name}"))).unwrap())
        };
        MINE.iter().for_each(|name| copy(&old, name, ""));
        if moved == 0 {
            old.read("run/.porepinn-files").lines().take(4).for_each(|line| copy(&old, &line[9..], ""));
            copy(&old, ".porepinn-files", "");
        }
        new.iter()
            .enumerate()
            .for_each(|(index, name)| copy(&made, name, if index < moved { "" } else { ".porepinn-next/" }));
        copy(&made, ".porepinn-files", ".porepinn-next/");
        assert_eq!(whole_run(&desk), "bar");
    }
}
