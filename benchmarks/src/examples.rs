//! The examples that state their models as text, with no help from hand-set weights or sizes.

use std::f64::consts::PI;
use std::path::Path;

use porepinn::io::Columns;
use porepinn::physics::Case;
use porepinn::physics::case::Source;
use porepinn::report::{Axis, Series, Style};
use serde_json::json;

use crate::harness::statistics::{greatest, median};
use crate::harness::{Findings, Request, Result, Runner, workspace};

const METHOD: &str = "Each file of examples/ runs as it stands, with the default recipe, on all cores.";

/// The times that each side of a comparison of speeds is run.
const REPEATS: usize = 7;

pub fn example(name: &str) -> Result<Case> {
    workspace::case(&format!("examples/{name}.ron"))
}

/// An example that is scored against a table.
pub fn scored(name: &str, table: &Path) -> Result<Case> {
    let file = std::path::absolute(table)?.display().to_string();
    Ok(Case { reference: vec![Source { file, ..Source::default() }], ..example(name)? })
}

/// The columns x, t and u of Burgers' example, by the transform of Cole (1951) and Hopf (1950). The
/// trapezoidal rule is exact to rounding for so smooth an integrand.
pub fn cole_hopf() -> Columns {
    let (viscosity, mut columns) = (0.01 / PI, Columns::default());
    for index in 1..=4000 {
        let [x, t] = [0.754_877_666_246_693, 0.569_840_290_998_053].map(|step| (f64::from(index) * step).fract());
        let (x, width) = (2.0 * x - 1.0, (4.0 * viscosity * t).sqrt());
        let term = |z: f64| (-z * z - (PI * (x - width * z)).cos() / (2.0 * PI * viscosity)).exp();
        let nodes = || (-600..=600).map(|node| f64::from(node) / 40.0);
        let u = -nodes().map(|z| (PI * (x - width * z)).sin() * term(z)).sum::<f64>() / nodes().map(term).sum::<f64>();
        columns.push([("x".into(), x), ("t".into(), t), ("u".into(), u)]);
    }
    columns
}

fn scaled(mut case: Case) -> Case {
    for equation in case.equations.values_mut().flatten() {
        *equation = equation.split('=').map(|side| format!("1e6*({})", side.trim())).collect::<Vec<_>>().join(" = ");
    }
    case
}

fn text_against_rust(runner: &Runner, findings: &mut Findings) -> Result {
    let text = Request::case("channel", &workspace::case("benchmarks/cases/brinkman-channel-as-text.ron")?);
    let sides = [("Rust", Request::built_in("brinkman-channel")), ("text", text)];
    let mut outcomes = [Vec::new(), Vec::new()];
    // Taking turns spreads any drift of the machine's speed over both.
    for side in (0..2 * REPEATS).map(|turn| turn % 2) {
        outcomes[side].push(runner.run_afresh(&sides[side].1)?);
    }
    let seconds = outcomes.each_ref().map(|runs| median(runs.iter().map(|run| run.seconds())));
    for (side, (name, _)) in sides.iter().enumerate() {
        let run = &outcomes[side][0];
        let row = json!({
            "stated in": name, "weights": run.report["weights"], "steps": run.report["work"]["steps"],
            "relative L2 of velocity": run.error("velocity", "relative_l2"), "median seconds": seconds[side],
        });
        findings.row("The Brinkman channel, stated twice", row);
        findings.require(format!("the channel in {name} converges"), run.is_converged());
    }
    findings.at_most("time in text over time in Rust", seconds[1] / seconds[0], 1.1);
    Ok(())
}

pub fn run(runner: &Runner, data: Option<&Path>) -> Result {
    let mut findings = Findings::new("Models stated as text", METHOD);
    let mut examples: Vec<(_, _, &[&str], _)> = vec![
        ("kovasznay", example("kovasznay")?, &["u", "v", "p"], 1e-8),
        ("pentagon", example("pentagon")?, &["u"], 1e-7),
        ("pentagon-times-1e6", scaled(example("pentagon")?), &["u"], 1e-7),
        ("permeability", example("permeability")?, &["k"], 0.02),
        ("burgers", scored("burgers", &runner.table("burgers", &cole_hopf())?)?, &["u"], 1e-7),
    ];
    if let Some(data) = data {
        let cavity = scored("lid-driven-cavity", &data.join("ref-cavity-pinnacle/lid_driven_a4.csv"))?;
        examples.push(("lid-driven-cavity", cavity, &["velocity"], 5e-3));
    } else {
        findings.say("The cavity is skipped: no folder of reference tables was given.");
    }
    let mut curves = Vec::new();
    for (name, case, fields, accuracy) in examples {
        let outcome = runner.run(&Request::case(name, &case))?;
        let error = greatest(fields.iter().map(|field| outcome.error(field, "relative_l2")));
        let row = json!({
            "example": name, "status": outcome.status(), "relative L2": error, "weights": outcome.report["weights"],
            "steps": outcome.report["work"]["steps"], "seconds": outcome.seconds(),
            "seconds to that accuracy": outcome.curve("seconds", "error").into_iter().find(|point| point.1 <= accuracy).map(|point| point.0),
            "peak memory (MB)": outcome.megabytes(),
        });
        findings.row("Runs", row);
        findings.require(format!("{name} converges"), outcome.is_converged());
        findings.at_most(format!("{name}: relative L2 of {}", fields.join(", ")), error, accuracy);
        curves.push(Series::new(name, Style::Line, outcome.curve("seconds", "error")));
    }
    findings.chart("Error against time", Axis::log("seconds"), Axis::log("worst field's relative L2"), curves);
    for name in ["burgers", "kovasznay", "lid-driven-cavity", "pentagon"] {
        let lines = workspace::read(&workspace::path(format!("examples/{name}.ron")))?.lines().count();
        findings.at_most(format!("{name}: lines"), lines as f64, 25.0);
    }
    text_against_rust(runner, &mut findings)?;
    findings.publish(&runner.folder)
}
