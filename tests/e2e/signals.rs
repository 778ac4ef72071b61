//! Signals that are ignored stay so, and a stop loses neither a run nor its report's words.

use std::process::{Child, Command};
use std::thread::sleep;
use std::time::Duration;

use crate::desk::{Desk, ENDLESS, Outcome};

fn wait_for(desk: &Desk, file: &str, child: &mut Child) {
    while !desk.path(file).exists() {
        assert!(child.try_wait().unwrap().is_none());
        sleep(Duration::from_millis(10));
    }
}

fn signal(child: &Child, name: &str) {
    assert!(Command::new("sh").args(["-c", &format!("kill -{name} {}", child.id())]).status().unwrap().success());
}

#[test]
fn a_signal_that_the_parent_ignores_stays_ignored() {
    let desk = Desk::new();
    let mut child = desk.start("trap '' HUP INT", &format!("{ENDLESS} --time-limit 300 --out run"));
    wait_for(&desk, "run/checkpoint.bin", &mut child);
    ["HUP", "INT"].iter().for_each(|name| signal(&child, name));
    // A run that had stopped would write at most one more.
    for _ in 0..2 {
        std::fs::remove_file(desk.path("run/checkpoint.bin")).unwrap();
        wait_for(&desk, "run/checkpoint.bin", &mut child);
    }
    assert!(!desk.path("run/report.json").exists());
    signal(&child, "TERM");
    Outcome::of(child).exits(130);
}

#[test]
fn an_interrupted_overwrite_keeps_the_earlier_run_and_can_go_on() {
    let desk = Desk::new();
    desk.solve("bar.ron", "run");
    let mut child = desk.start("", &format!("{ENDLESS} --time-limit 300 --out run --overwrite"));
    wait_for(&desk, "run/.porepinn-checkpoint", &mut child);
    signal(&child, "TERM");
    Outcome::of(child).exits(130).says(&["earlier run in run is kept", "--resume"]);
    assert_eq!(desk.report("run")["case"], "bar");
    desk.predict("run --grid 2");
    desk.call(&format!("{ENDLESS} --time-limit 0.1 --out run --resume")).exits(3);
    assert_eq!(desk.report("run")["case"], "terzaghi");
    assert!(desk.path("run/checkpoint.bin").exists() && !desk.path("run/.porepinn-checkpoint").exists());
}

#[cfg(target_os = "linux")]
#[test]
fn the_library_installs_no_handler() {
    let caught = || {
        let status = std::fs::read_to_string("/proc/self/status").unwrap();
        let mask = status.lines().find_map(|line| line.strip_prefix("SigCgt:")).unwrap();
        // The bits of SIGHUP, SIGINT and SIGTERM.
        u64::from_str_radix(mask.trim(), 16).unwrap() & 0x4003
    };
    let (desk, job) = (Desk::new(), porepinn::Job::open("terzaghi").unwrap().set("tolerance", 1e-3).unwrap());
    let run = job.prepare().unwrap().solve_into(&porepinn::Output::new(desk.path("run")), &mut ()).unwrap();
    run.predict_grid(&[3], &[]).unwrap().export(&desk.path("u.csv"), false).unwrap();
    assert_eq!(caught(), 0);
}
