//! What each constant of the solver's policy is worth.

use std::path::Path;

use porepinn::Job;
use porepinn::solver::{Policy, Start, solve};
use serde_json::json;

use super::hard::cases;
use crate::harness::{Findings, Result, Runner, select};

const METHOD: &str = "Each case is solved to an estimated error of 1e-4 with one constant changed. A cell is the \
    operations that this takes, over those with the whole policy. It is empty if the solve does not get there within ten \
    times those operations.";

const CASES: [&str; 6] = [
    "aquifers/lognormal",
    "aquifers/narrow-well",
    "aquifers/sheet-pile",
    "fronts/biot-column",
    "fronts/tracer-1000",
    "rock/closed-conduit",
];

type Change = (&'static str, fn(&mut Policy));

const CHANGES: [Change; 9] = [
    ("nothing", |_| {}),
    ("no extra weight on means", |policy| policy.weighting.conservation = 1.0),
    ("extra weight on a face's mean alone", |policy| policy.weighting.reach = 0.01),
    ("one scale for all patches", |policy| policy.weighting.local_floor = 1.0),
    ("no ridge on the last degree in time", |policy| policy.weighting.last_in_time = 1e-14),
    ("never raise a degree", |policy| policy.smooth = 0.0),
    ("always raise it", |policy| policy.smooth = 1e9),
    ("always divide in the middle", |policy| policy.grading = 0.0),
    ("refine every patch", |policy| policy.unmarked = 0.0),
];

pub fn run(runner: &Runner, folder: &Path) -> Result {
    let (mut findings, cases) = (
        Findings::new("The policy's constants", METHOD),
        select(cases(folder)?, &CASES.map(String::from), |case| &case.0)?,
    );
    let mut whole = vec![f64::INFINITY; cases.len()];
    for (change, apply) in CHANGES {
        let mut row = json!({"change": change});
        for ((name, case), whole) in cases.iter().zip(&mut whole) {
            let setup = Job::parse(name, &case.to_ron())?.set("tolerance", 1e-4)?.prepare()?;
            let mut policy = Policy::of(&setup.problem);
            policy.most_flops = policy.most_flops.min(10.0 * *whole);
            apply(&mut policy);
            let solution =
                solve(&setup.problem, &setup.settings, Start { policy: Some(policy), ..Start::default() }, &mut ())?;
            if whole.is_infinite() {
                findings.require(format!("{name} converges"), solution.status.is_success());
                *whole = solution.work.flops;
            }
            row[name] = json!(solution.status.is_success().then_some(solution.work.flops / *whole));
        }
        findings.row("Operations", row);
    }
    findings.publish(&runner.folder)
}
