//! Fitted parameters, against the truth and against an independent fit of the series solution.

use porepinn::physics::Case;
use porepinn::physics::case::{Layout, Synthetic};
use porepinn::report::{Axis, Series, Style};
use porepinn::solver::NORMAL_95;
use porepinn::{Run, Setup};
use serde_json::json;

use crate::harness::statistics::mean;
use crate::harness::{Findings, Outcome, Request, Result, Runner, workspace};
use crate::least_squares::{Fit, fit};

pub const DRAINAGE: &str = "nonlinear-consolidation-inverse";
const STRAIN: &str = "large-strain-inverse";

fn independent(Setup { problem, truth, .. }: &Setup) -> Result<Fit> {
    let (fitted, readings) = (problem.fitted(), &problem.readings[0]);
    let series = |values: &[f64]| {
        let mut truth = truth.clone();
        fitted.iter().zip(values).for_each(|(&index, &value)| truth.parameters[index] = value);
        truth.values(&readings.quantity, &readings.points).expect("the readings were made from this solution")
    };
    fit(readings, &fitted.iter().map(|&index| truth.parameters[index]).collect::<Vec<_>>(), series)
}

fn compare(findings: &mut Findings, label: &str, outcome: &Outcome) -> Result {
    let Run { setup, solution, .. } = outcome.open()?;
    let series = independent(&setup)?;
    findings.require(format!("{label} converges"), outcome.is_converged() && !solution.estimates.is_empty());
    for (ours, (&value, &error)) in solution.estimates.iter().zip(series.values.iter().zip(&series.std_errors)) {
        let (parameter, truth) = (&setup.problem.parameters[ours.parameter], setup.truth.parameters[ours.parameter]);
        let (name, show) = (format!("{label}: {}", parameter.name), |si| parameter.unit.from_si(si));
        let row = json!({
            "fit": name, "unit": parameter.unit, "truth": show(truth), "ours": show(ours.value),
            "independent": show(value), "our standard error": show(ours.std_error),
            "its standard error": show(error),
        });
        findings.row("Against an independent fit", row);
        findings.require(format!("{name} is determined"), ours.determined);
        findings.at_most(format!("{name}, standard errors apart"), (ours.value - value).abs() / error, 0.1);
        findings.at_most(format!("{name}, mismatch of standard errors"), (ours.std_error / error - 1.0).abs(), 0.1);
    }
    Ok(())
}

pub fn against_series(runner: &Runner, findings: &mut Findings) -> Result {
    let soil = |name| -> Result<_> {
        let plan = Synthetic { fields: vec!["u".into()], at: Layout::Grid(11), noise: Some("5 kPa".into()) };
        let case = Case { synthetic: Some(plan), ..workspace::case(name)? };
        Ok(Request::case(name, &case).option("fit", "mv=1e-3 /kPa"))
    };
    let fits = [
        ("guesses 10 times too high", Request::built_in(DRAINAGE).option("fit", "alpha=40,beta=20")),
        ("guesses 10 times too low", Request::built_in(DRAINAGE).option("fit", "alpha=0.4,beta=0.2")),
        ("large strain at noise 0.001", Request::built_in(STRAIN).set("noise=0.001")),
        ("large-strain soil in real units", soil("large-strain-soil")?),
        ("nonlinear soil in real units", soil("nonlinear-soil")?),
    ];
    let outcomes = runner.run_all(&fits.clone().map(|fit| fit.1))?;
    fits.iter().zip(&outcomes).try_for_each(|((label, _), outcome)| compare(findings, label, outcome))
}

pub fn undetermined(runner: &Runner, findings: &mut Findings) -> Result {
    let outcome = runner.run(&Request::built_in(STRAIN).set("noise=0.05"))?;
    let lambda = &outcome.report["parameters"]["lambda"];
    findings.row("lambda at noise 0.05", lambda.clone());
    findings.require("lambda is reported as not determined at noise 0.05", lambda["determined"] == false);
    Ok(())
}

pub fn coverage(runner: &Runner, findings: &mut Findings, draws: u64) -> Result {
    let requests: Vec<_> = (0..draws).map(|seed| Request::built_in(DRAINAGE).option("seed", seed)).collect();
    let outcomes = runner.run_all(&requests)?;
    findings.require("every draw converges", outcomes.iter().all(Outcome::is_converged));
    let runs: Vec<_> = outcomes.iter().map(Outcome::open).collect::<Result<_>>()?;
    let fits: Vec<_> = runs.iter().map(|run| independent(&run.setup)).collect::<Result<_>>()?;
    let Setup { problem, truth, .. } = &runs[0].setup;
    for (place, index) in problem.fitted().into_iter().enumerate() {
        let (name, truth) = (&problem.parameters[index].name, truth.parameters[index]);
        let estimates: Vec<_> = runs.iter().filter_map(|run| run.solution.estimates.get(place)).collect();
        let band: Vec<_> = estimates.iter().map(|estimate| estimate.interval95).collect();
        let ours = band.iter().filter(|(low, high)| (*low..=*high).contains(&truth)).count() as f64 / draws as f64;
        let covers = |fit: &Fit| f64::from((fit.values[place] - truth).abs() <= NORMAL_95 * fit.std_errors[place]);
        let row =
            json!({"parameter": name, "draws": draws, "ours": ours, "independent": mean(fits.iter().map(covers))});
        findings.row("The share of 95% intervals that cover the truth", row);
        findings.check(format!("{name}: coverage"), ours, "0.9 to 0.99", (0.9..=0.99).contains(&ours));
        let values = estimates.iter().enumerate().map(|(draw, estimate)| (draw as f64, estimate.value));
        let series = [
            Series { band, ..Series::new("95% interval", Style::Dots, values) },
            Series::new("", Style::Dashed, [(0.0, truth), ((draws - 1) as f64, truth)]),
        ];
        findings.chart(&format!("{name}; the truth is dashed"), Axis::linear("draw"), Axis::linear(name), series);
    }
    Ok(())
}
