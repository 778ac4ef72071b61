//! The error bands of a continuation from noisy or scant readings.

use ndarray::Array2;
use porepinn::io::Columns;
use porepinn::physics::Point;
use porepinn::solver::NORMAL_95;
use porepinn::{Job, Run, Status};
use serde_json::json;

use crate::examples::example;
use crate::harness::statistics::{greatest, mean, rms};
use crate::harness::{Findings, Outcome, Request, Result, Runner, Seeds};

/// The least share of unseen points at which a 95% band must hold the truth.
const HELD: f64 = 0.85;

/// The error and the half-width of the band, at each unseen point of a field.
struct Band(Vec<(f64, f64)>);

impl Band {
    fn of(run: &Run, field: &str) -> Result<Self> {
        let problem = &run.setup.problem;
        let region = problem.quantities[problem.quantity(field)?].parts[0].0;
        let mut points = problem.grid(region, 41);
        points.retain(|point| !problem.is_observed(region, point));
        let rows = Array2::from_shape_fn((points.len(), 2), |(row, axis)| points[row][axis]);
        let truth = run.setup.truth.values(field, &points).ok_or("the case has no known solution")?;
        let errors = run.values(field, rows.view())? - ndarray::Array1::from(truth);
        let deviations = run.deviations(field, rows.view())?.ok_or("the run has no error bands")?;
        Ok(Self(errors.into_iter().zip(deviations * NORMAL_95).collect()))
    }

    fn held(&self) -> f64 {
        mean(self.0.iter().map(|(error, reach)| f64::from(error.abs() <= *reach)))
    }

    fn width(&self) -> f64 {
        rms(self.0.iter().map(|point| point.1)) / rms(self.0.iter().map(|point| point.0))
    }
}

/// The example, given some of its own readings as a table that does not state their noise.
fn from_table(runner: &Runner, change: (&str, u64), keep: impl Fn(usize, &Point) -> bool) -> Result<Request> {
    let (case, mut columns) = (example("suction")?, Columns::default());
    for set in Job::parse("suction", &case.to_ron())?.set(change.0, change.1)?.prepare()?.problem.readings {
        for (index, point) in set.points.iter().enumerate().filter(|(index, point)| keep(*index, point)) {
            columns.push([("x".into(), point[0]), ("y".into(), point[1]), (set.quantity.clone(), set.values[index])]);
        }
    }
    Ok(Request::case("suction", &case).option("observations", runner.table("suction", &columns)?.display()))
}

pub fn noisy(runner: &Runner, findings: &mut Findings, seeds: &Seeds) -> Result {
    for (noise, is_stated) in [("stated", true), ("unstated", false)] {
        let request = |seed| -> Result<_> {
            let request = match is_stated {
                true => Request::case("suction", &example("suction")?),
                false => from_table(runner, ("seed", seed), |_, _| true)?,
            };
            Ok(request.option("seed", seed))
        };
        let outcomes = runner.run_all(&seeds.clone().map(request).collect::<Result<Vec<_>>>()?)?;
        findings.require(format!("noise {noise}: every seed converges"), outcomes.iter().all(Outcome::is_converged));
        for field in ["velocity", "p_fracture", "p_matrix"] {
            let worst = greatest(outcomes.iter().map(|outcome| outcome.error(field, "rms")));
            findings.at_most(format!("noise {noise}: unseen RMS of {field}, worst seed"), worst, 0.025);
        }
        let runs: Vec<_> = outcomes.iter().map(Outcome::open).collect::<Result<_>>()?;
        for field in runs[0].setup.problem.fields.iter().map(|field| &field.name) {
            let mut pooled = Band(Vec::new());
            for ((seed, run), outcome) in seeds.clone().zip(&runs).zip(&outcomes) {
                let band = Band::of(run, field)?;
                let row = json!({
                    "noise": noise, "field": field, "seed": seed, "unseen RMS": outcome.error(field, "rms"),
                    "share inside the band": band.held(), "half-width over error": band.width(),
                });
                findings.row("Continuation from 256 readings at noise 0.01", row);
                pooled.0.extend(band.0);
            }
            findings.at_least(format!("noise {noise}: share of {field} in its band, all seeds"), pooled.held(), HELD);
            findings.at_most(format!("noise {noise}: band of {field} over its error, all seeds"), pooled.width(), 5.0);
        }
    }
    Ok(())
}

/// Too few readings must never give a confident wrong field.
pub fn scant(runner: &Runner, findings: &mut Findings) -> Result {
    let three = from_table(runner, ("noise", 0), |index, point| index < if point[1] > 1.0 { 2 } else { 1 })?;
    let corner = from_table(runner, ("noise", 0), |_, point| point[0] < 0.4 && point[1] < 0.4)?.option("sigma", 0);
    let outcomes = runner.run_all(&[three, corner])?;
    for (label, outcome) in ["three readings", "exact readings in one corner"].into_iter().zip(outcomes) {
        let run = outcome.open()?;
        let holds = |field: &str| Band::of(&run, field).is_ok_and(|band| band.held() >= HELD);
        let is_honest = run.solution.status == Status::Underdetermined
            || run.setup.problem.fields.iter().all(|field| holds(&field.name));
        findings.check(label, outcome.status(), "underdetermined, or bands that hold the truth", is_honest);
    }
    Ok(())
}
