//! Public field and laboratory records, read unchanged from a folder outside the repository.

mod oedometer;
mod terzaghi;

use std::path::Path;

use porepinn::physics::Case;
use porepinn::solver::NORMAL_95;
use serde_json::json;

use crate::harness::{Findings, Outcome, Request, Result, Runner, workspace};

const METHOD: &str = "The case files are in xtask/records. The pumping test is held against a least-squares fit of the \
    Laplace-domain solution, and each loading step against one of Terzaghi's series with the same creep law.";

/// The fit of the Laplace-domain solution to the pumping test, with relative standard errors.
const YUCCA: [(&str, &str, f64); 5] = [
    ("k", "0.9100 m/d", 0.0065),
    ("storage_fracture", "3.334e-6 /m", 0.088),
    ("storage_matrix", "1.425e-4 /m", 0.099),
    ("resistance", "15.77 d", 0.091),
    ("casing_radius", "0.1090 m", 0.023),
];

/// The standard errors by which two fits of one model may differ.
const AGREEMENT: f64 = 0.5;

/// A record's case, with its tables in `data`.
fn record(name: &str, data: &Path) -> Result<Case> {
    let mut case = workspace::case(&format!("xtask/records/{name}.ron"))?;
    case.observations.iter_mut().for_each(|source| source.file = data.join(&source.file).display().to_string());
    Ok(case)
}

fn is_systematic(outcome: &Outcome) -> bool {
    outcome.report["readings"][0]["systematic"] == true && !outcome.warnings().is_empty()
}

fn pumping_test(findings: &mut Findings, outcome: &Outcome) -> Result {
    let run = outcome.open()?;
    findings.require("Yucca Mountain converges", outcome.is_converged());
    findings.require("Yucca Mountain warns of systematic residuals", is_systematic(outcome));
    findings.row("Yucca Mountain: readings", outcome.report["readings"][0].clone());
    for (name, reference, spread) in YUCCA {
        let parameters = &run.setup.problem.parameters;
        let ours = run.solution.estimates.iter().find(|estimate| parameters[estimate.parameter].name == name);
        let ours = ours.ok_or_else(|| format!("the pumping test did not fit `{name}`"))?;
        let (unit, (low, high)) = (&parameters[ours.parameter].unit, ours.interval95);
        let reference = porepinn::physics::case::Scalar::from(reference).to_si(unit)?;
        let row = json!({
            "parameter": name, "unit": unit, "ours": unit.from_si(ours.value), "reference": unit.from_si(reference),
            "our standard error (%)": 100.0 * ours.std_error / ours.value, "its standard error (%)": 100.0 * spread,
            "95% interval": [unit.from_si(low), unit.from_si(high)],
        });
        findings.row("Yucca Mountain: parameters", row);
        let (apart, widening) = ((ours.value / reference - 1.0).abs() / spread, (high - low) / ours.std_error);
        findings.at_most(format!("Yucca Mountain: {name}, standard errors apart"), apart, AGREEMENT);
        let check = format!("Yucca Mountain: {name}, interval over the classical one");
        findings.at_least(check, widening / (2.0 * NORMAL_95), 1.5);
    }
    Ok(())
}

fn piezocone(findings: &mut Findings, case: &Case, outcome: &Outcome) -> Result {
    let readings = &outcome.report["readings"][0];
    findings.row("Piezocone: readings", readings.clone());
    let text = workspace::read(Path::new(&case.observations[0].file))?;
    let has_pressure = |line: &&str| line.split(',').nth(3).is_some_and(|cell| cell != "-999999");
    let count = text.lines().skip(1).filter(has_pressure).count();
    findings.check("piezocone: readings", readings["count"].clone(), &count.to_string(), readings["count"] == count);
    findings.require("piezocone: the decaying model is reported as not fitting", is_systematic(outcome));
    Ok(())
}

pub fn run(runner: &Runner, data: &Path) -> Result {
    let (data, mut findings) = (std::path::absolute(data)?, Findings::new("Public records", METHOD));
    let (steps, cone) = (oedometer::steps(&data)?, record("cptu", &data)?);
    let mut requests = vec![Request::case("yucca", &record("yucca", &data)?), Request::case("cptu", &cone)];
    requests.extend(steps.iter().map(|(name, case)| Request::case(name, case)));
    let outcomes = runner.run_all(&requests)?;
    pumping_test(&mut findings, &outcomes[0])?;
    piezocone(&mut findings, &cone, &outcomes[1])?;
    oedometer::judge(&mut findings, &outcomes[2..])?;
    findings.publish(&runner.folder)
}
