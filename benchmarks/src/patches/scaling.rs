//! How time and memory grow with the patches and with the duration.

use porepinn::physics::Case;
use serde_json::json;

use crate::harness::statistics::median;
use crate::harness::{Findings, Request, Result, Runner, number};

const METHOD: &str = "A source that jumps on a chequerboard fixes the number of patches, and a loose tolerance leaves \
    them as they are. The tide runs to a tolerance of 1e-8. Times are medians of three runs on all cores.";

fn chequerboard(side: u32) -> String {
    format!(
        r#"(regions: {{"a": Box(x: (0, 1), y: (0, 1))}}, fields: {{"a": ["u"]}}, settings: {{"tolerance": 0.1}},
            equations: {{"a": ["laplacian(u) + step(sin({side}*pi*x))*step(sin({side}*pi*y)) = 0"]}}, conditions: {{"boundary": ["u = 0"]}})"#
    )
}

fn tide(periods: u32) -> String {
    format!(
        r#"(regions: {{"a": Interval(0, 1)}}, time: (0, {periods}), fields: {{"a": ["u"]}}, settings: {{"tolerance": 1e-8}},
            equations: {{"a": ["dt(u) = dxx(u)"]}}, define: {{"tide": "exp(-sqrt(pi)*x)*cos(2*pi*t - sqrt(pi)*x)"}},
            conditions: {{"initial": ["u = tide"], "left, right": ["u = tide"]}})"#
    )
}

pub fn run(runner: &Runner) -> Result {
    let mut findings = Findings::new("Growth of time and memory", METHOD);
    let mut measure = |name: &str, text: String| -> Result<[f64; 3]> {
        let request = Request::case(name, &Case::parse(&text)?);
        let runs: Vec<_> = (0..3).map(|_| runner.run_afresh(&request)).collect::<Result<_>>()?;
        let figures =
            [number(&runs[0].report["patches"]), median(runs.iter().map(|run| run.seconds())), runs[0].megabytes()];
        findings.require(format!("{name} converges"), runs[0].is_converged());
        findings.row("Runs", json!({"case": name, "patches": figures[0], "seconds": figures[1], "MB": figures[2]}));
        Ok(figures)
    };
    let (few, many) = (measure("few-patches", chequerboard(16))?, measure("many-patches", chequerboard(51))?);
    let (short, long) = (measure("short-tide", tide(60))?, measure("long-tide", tide(600))?);
    findings.at_least("patches, many over few", many[0] / few[0], 10.0);
    findings.at_most("their time", many[1] / few[1], 35.0);
    findings.at_most("their memory", many[2] / few[2], 15.0);
    findings.at_most("time of ten times the duration", long[1] / short[1], 12.0);
    findings.publish(&runner.folder)
}
