//! Runs that are stopped, killed, repeated or begun from another.

use std::process::Command;
use std::thread::sleep;
use std::time::Duration;

use porepinn::solver::{Control, Observer, Progress};
use porepinn::{Existing, Job, Output, Status};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::desk::{Csv, Desk, ENDLESS, Outcome, ROOT};

#[test]
fn ctrl_c_saves_the_run_which_no_other_may_touch_meanwhile() {
    let desk = Desk::new();
    let run = format!("{ENDLESS} --time-limit 300 --out run");
    let mut child = desk.start("", &run);
    while !desk.path("run/checkpoint.bin").exists() && child.try_wait().unwrap().is_none() {
        sleep(Duration::from_millis(20));
    }
    let (rival, early) = (desk.call(&format!("{run} --overwrite")), desk.call("predict run --grid 3"));
    // `timeout` signals twice in a row, which must not count as a second Ctrl-C.
    Command::new("sh").args(["-c", &format!("kill -INT {0}; kill -TERM {0}", child.id())]).status().unwrap();
    Outcome::of(child).exits(130).says(&["saved in run"]);
    rival.exits(2).says(&["another run is writing"]);
    early.exits(2).says(&["has not ended"]);
    assert_eq!(desk.report("run")["status"], "interrupted");
    assert_eq!(Csv::parse(&desk.call("predict run --grid 3").exits(3).stdout).rows.len(), 9);
}

#[test]
fn kills_at_random_moments_change_no_bit() {
    let desk = Desk::new();
    let run = format!("{ENDLESS} --recipe l-laaf --set adam_steps=8000 --set quasi_newton_steps=300 --time-limit 300");
    desk.succeed(&format!("{run} --out whole"));
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    for _ in 0..4 {
        let mut child = desk.start("", &format!("{run} --out broken --resume"));
        sleep(Duration::from_millis(random.random_range(0..1800)));
        child.kill().unwrap();
        let outcome = Outcome::of(child);
        assert!(matches!(outcome.code, None | Some(0)), "{outcome:?}");
    }
    desk.succeed(&format!("{run} --out broken --resume"));
    assert_eq!(desk.predict("broken --grid 9"), desk.predict("whole --grid 9"));
    let losses = |run: &str| Csv::parse(&desk.read(&format!("{run}/history.csv"))).numbers("loss");
    assert_eq!(losses("broken"), losses("whole"));
}

/// Interrupts after so many steps.
struct Patience(usize);

impl Observer for Patience {
    fn step(&mut self, _: &Progress) -> Control {
        self.0 = self.0.saturating_sub(1);
        if self.0 == 0 { Control::Interrupt } else { Control::Continue }
    }
}

#[test]
fn interruptions_in_every_phase_change_no_bit() {
    let published = "recipe=dann hidden=2x8 points=60 adam_steps=40 quasi_newton_steps=40";
    for (case, settings) in [
        ("nonlinear-consolidation-inverse", "tolerance=1e-3"),
        ("large-strain", "hidden=2x8 points=100 steps=40 tolerance=1e-9"),
        ("large-strain", published),
        (&format!("{ROOT}/examples/burgers.ron"), "tolerance=1e-3"),
        (&format!("{ROOT}/examples/kovasznay.ron"), "tolerance=1e-8"),
        ("dual-porosity-uc", ""),
    ] {
        let desk = Desk::new();
        let mut changes =
            settings.split(' ').filter_map(|change| change.split_once('=')).chain([("time_limit", "300")]);
        let job = changes.try_fold(Job::open(case).unwrap(), |job, (name, value)| job.set(name, value)).unwrap();
        let output = Output { folder: desk.path("run"), existing: Existing::Resume, pictures: false };
        let attempt = |steps| job.prepare().unwrap().solve_into(&output, &mut Patience(steps)).unwrap().solution;
        let mut attempts = (2..).map(attempt).enumerate();
        let (stops, broken) = attempts.find(|attempt| attempt.1.status != Status::Interrupted).unwrap();
        let whole = job.solve().unwrap().solution;
        assert!(stops >= 1, "{settings}");
        assert!(broken.surrogate == whole.surrogate && broken.status == whole.status, "{case}: {settings}");
    }
}

#[test]
fn a_run_is_repeated_from_its_folder_alone() {
    let desk = Desk::new();
    desk.solve("bar.ron --observations bar.csv --fit c --seed 3", "first");
    ["bar.ron", "bar.csv"].iter().for_each(|file| std::fs::remove_file(desk.path(file)).unwrap());
    std::fs::rename(desk.path("first"), desk.path("moved")).unwrap();
    desk.succeed("run moved --no-report --time-limit 300 --out again");
    assert_eq!(desk.predict("again --grid 5"), desk.predict("moved --grid 5"));
}

#[test]
fn a_warm_start_begins_where_another_run_ended() {
    let desk = Desk::new();
    let first_loss = |options: &str, out: &str| {
        desk.succeed(&format!(
            "{ENDLESS} --set adam_steps=50 --set quasi_newton_steps=100 --time-limit 300 {options} --out {out}"
        ));
        Csv::parse(&desk.read(&format!("{out}/history.csv"))).numbers("loss")[0]
    };
    let cold = first_loss("", "cold");
    assert!(first_loss("--set alpha=2.1 --warm-start cold", "warm") < cold / 10.0);
    assert_eq!(desk.solve("terzaghi --set alpha=2.1 --warm-start cold", "auto")["status"], "converged");
    desk.refuses("run dual-porosity-uc --warm-start cold --time-limit 5", &["other fields"]);
}
