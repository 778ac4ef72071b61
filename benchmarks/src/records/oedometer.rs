//! The loading steps of oedometer tests, each against an independent fit.

use std::path::Path;

use porepinn::io::table::Table;
use porepinn::physics::{Case, Problem, TIME};
use rayon::prelude::*;
use serde_json::json;

use super::terzaghi::Specimen;
use super::{AGREEMENT, record};
use crate::harness::statistics::greatest;
use crate::harness::{Findings, Outcome, Result};
use crate::least_squares::{Fit, fit};

/// What each step must give. The offset is fitted too, and comes last.
const WANTED: [&str; 3] = ["cv", "mv", "creep"];

/// A name and a case for each step in which the stress rises. The records' own labels are not reliable.
pub fn steps(data: &Path) -> Result<Vec<(String, Case)>> {
    let (folder, template, mut steps) = (data.join("oedometer-bro"), record("oedometer", data)?, Vec::new());
    let entries = std::fs::read_dir(&folder).map_err(|error| format!("{}: {error}", folder.display()))?;
    let mut files: Vec<_> = entries.map(|entry| Ok(entry?.path())).collect::<Result<_>>()?;
    files.retain(|file| file.extension().is_some_and(|extension| extension == "csv"));
    files.sort();
    for file in files {
        let table = Table::read(&file, &Default::default())?;
        let mut stages: Vec<_> = table.numbers(0)?.into_iter().zip(table.numbers(2)?).collect();
        stages.dedup();
        let (name, mut before) = (file.file_name().unwrap_or_default().to_string_lossy(), 0.0);
        for (step, stress) in stages.into_iter().filter_map(|(step, stress)| step.zip(stress)) {
            let rise = stress - std::mem::replace(&mut before, stress);
            if rise > 0.0 {
                let mut case = template.clone();
                case.parameters.insert("load", format!("{rise} kPa").as_str().into());
                case.observations[0].file = file.display().to_string();
                case.observations[0].only.insert("step", step.into());
                steps.push((format!("{}-step-{step}", name.split(['_', '.']).next().unwrap_or_default()), case));
            }
        }
    }
    Ok(steps)
}

/// The fit, in SI, that starts from the best of a range of c_v which spans all clays and peats.
fn independent(problem: &Problem) -> Option<Fit> {
    let known = |name| problem.parameters.iter().find(|own| own.name == name).map(|own| own.value);
    let (thickness, load, creep_time) = (known("thickness")?, known("load")?, known("creep_time")?);
    let readings = problem.readings.first()?;
    let strains = |x: &[f64]| -> Vec<_> {
        let specimen = Specimen { thickness, cv: x[0], mv: x[1], creep: x[2], creep_time };
        readings.points.iter().map(|point| load * specimen.strain(point[TIME]) + x[3] / thickness).collect()
    };
    // For a given c_v the strain is linear in the others, so two sums of the series serve its whole fit.
    let linear = |cv: f64| {
        let (primary, secondary) = (strains(&[cv, 1.0, 0.0, 0.0]), strains(&[cv, 0.0, 1.0, 0.0]));
        let sum =
            |x: &[f64]| primary.iter().zip(&secondary).map(|(a, b)| x[0] * a + x[1] * b + x[2] / thickness).collect();
        Some((cv, fit(readings, &[1e-6, 1e-7, 1e-3], sum).ok()?))
    };
    let scan = (-30..=-12).filter_map(|thirds| linear(10.0_f64.powf(f64::from(thirds) / 3.0)));
    let (cv, best) = scan.min_by(|a, b| a.1.squares.total_cmp(&b.1.squares))?;
    fit(readings, &[vec![cv], best.values].concat(), strains).ok()
}

pub fn judge(findings: &mut Findings, outcomes: &[Outcome]) -> Result {
    let runs: Vec<_> = outcomes.iter().map(Outcome::open).collect::<Result<_>>()?;
    let fits: Vec<_> = runs.par_iter().map(|run| independent(&run.setup.problem)).collect();
    let mut given = 0;
    for ((outcome, run), series) in outcomes.iter().zip(&runs).zip(fits) {
        let (step, parameters) = (&run.setup.name, &run.setup.problem.parameters);
        let (mut gaps, mut is_trusted) = (Vec::new(), outcome.is_converged());
        for (index, name) in WANTED.into_iter().enumerate() {
            let ours = run.solution.estimates.iter().find(|estimate| parameters[estimate.parameter].name == name);
            let ours = ours.ok_or_else(|| format!("{step} did not fit `{name}`"))?;
            let (value, error) =
                series.as_ref().map_or((f64::NAN, f64::NAN), |fit| (fit.values[index], fit.std_errors[index]));
            let (unit, gap) = (&parameters[ours.parameter].unit, (ours.value - value).abs() / error);
            let row = json!({
                "step": step, "parameter": name, "unit": unit, "ours": unit.from_si(ours.value),
                "95% interval": outcome.report["parameters"][name]["interval95"], "determined": ours.determined,
                "independent": unit.from_si(value), "standard errors apart": gap,
            });
            findings.row("Oedometer: parameters", row);
            gaps.push(gap);
            is_trusted &= ours.determined;
        }
        let agrees = greatest(gaps) <= AGREEMENT;
        given += usize::from(is_trusted && agrees);
        let verdict = (!outcome.is_converged()).then_some(run.solution.verdict.as_str());
        let reasons = verdict.into_iter().chain(outcome.warnings()).collect::<Vec<_>>().join("; ");
        let row = json!({
            "step": step, "status": outcome.status(), "seconds": outcome.seconds(), "agrees": agrees,
            "all determined": is_trusted, "why not": (!is_trusted).then_some(&reasons),
        });
        findings.row("Oedometer: steps", row);
        if !(is_trusted && agrees) {
            findings.require(format!("{step} says why the record cannot"), !is_trusted && !reasons.is_empty());
        }
    }
    findings.at_least(format!("loading steps, of {}, that are determined and agree", runs.len()), given as f64, 12.0);
    Ok(())
}
