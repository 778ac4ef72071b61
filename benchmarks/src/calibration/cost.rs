//! The time and memory that a fit takes.

use porepinn::physics::case::Layout;
use porepinn::physics::{Case, built_in_cases};
use serde_json::json;

use super::parameters::DRAINAGE;
use crate::harness::statistics::median;
use crate::harness::{Findings, Request, Result, Runner, workspace};

const READINGS: usize = 100_000;

/// Times every registered case that fits parameters, and the same case with them known.
pub fn against_forward(runner: &Runner, findings: &mut Findings) -> Result {
    let mut ratios = Vec::new();
    for name in built_in_cases()?.into_iter().map(|case| case.name) {
        let case = workspace::case(name)?;
        if case.fit.is_empty() || case.synthetic.is_none() {
            continue;
        }
        let known = Case { fit: Default::default(), synthetic: None, ..case };
        let fit = runner.run_afresh(&Request::built_in(name))?.seconds();
        let forward = runner.run_afresh(&Request::case(name, &known))?.seconds();
        findings
            .row("Seconds on all cores", json!({"case": name, "fit": fit, "forward": forward, "ratio": fit / forward}));
        ratios.push(fit / forward);
    }
    findings.at_most("time of a fit over its forward solve, median of the cases", median(ratios), 5.0);
    Ok(())
}

pub fn many_readings(runner: &Runner, findings: &mut Findings) -> Result {
    let mut case = workspace::case(DRAINAGE)?;
    case.synthetic.as_mut().ok_or("the case makes no readings")?.at = Layout::Scattered(READINGS);
    let outcome = runner.run(&Request::case(DRAINAGE, &case))?;
    let row = json!({"readings": READINGS, "seconds": outcome.seconds(), "peak memory (MB)": outcome.megabytes()});
    findings.row("A large fit", row);
    findings.require(format!("{READINGS} readings converge"), outcome.is_converged());
    findings.at_most(format!("{READINGS} readings: peak memory (MB)"), outcome.megabytes(), 1000.0);
    Ok(())
}
