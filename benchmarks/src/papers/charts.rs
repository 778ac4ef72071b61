//! The pictures of a study.

use ndarray::Array2;
use porepinn::report::{Axis, Series, Style};
use serde_json::json;

use super::Trial;
use crate::harness::statistics::{deviation, mean};
use crate::harness::{Findings, Result};

/// Adds a study's pictures, and any table that goes with them.
pub(super) type Draw = fn(&mut Findings, &[Trial]) -> Result;

/// One column of each variant's history against another.
fn curves(trials: &[Trial], x: &str, y: &str, style: Style) -> Vec<Series> {
    trials.iter().map(|trial| Series::new(&trial.variant.label, style, trial.best().curve(x, y))).collect()
}

pub(super) fn convergence(findings: &mut Findings, trials: &[Trial]) -> Result {
    for (title, column) in [("Loss against step", "loss"), ("Error against step", "error")] {
        findings.chart(
            title,
            Axis::linear("step"),
            Axis::log(column),
            curves(trials, "iteration", column, Style::Line),
        );
    }
    Ok(())
}

pub(super) fn generalisation(findings: &mut Findings, trials: &[Trial]) -> Result {
    findings.say(
        "Continuation is ill-posed and the theorem's constant is unknown: this is a measured relation, not a bound.",
    );
    let mut paths = curves(trials, "loss", "error", Style::Dots);
    paths.iter_mut().flat_map(|path| &mut path.points).for_each(|point| point.0 = point.0.sqrt());
    findings.chart("True error against training error", Axis::log("root of the loss"), Axis::log("unseen RMS"), paths);
    let (mut true_errors, mut training_errors) = (Vec::new(), Vec::new());
    for trial in trials {
        let count = trial.setting("points").parse()?;
        true_errors.push((count, trial.best().last("error")));
        training_errors.push((count, trial.best().last("loss").sqrt()));
    }
    let series = [("unseen RMS", true_errors), ("root of the loss", training_errors)];
    let series = series.map(|(name, points)| Series::new(name, Style::Line, points));
    findings.chart(
        "Errors against the number of points",
        Axis::log("points in each region"),
        Axis::log("error"),
        series,
    );
    Ok(())
}

pub(super) fn stability(findings: &mut Findings, trials: &[Trial]) -> Result {
    let mut series = Vec::new();
    for alike in trials.chunk_by(|a, b| a.setting("recipe") == b.setting("recipe")) {
        let (recipe, mut each, mut means) = (alike[0].setting("recipe"), Vec::new(), Vec::new());
        for trial in alike {
            let weight: f64 = trial.setting("loss_weight").parse()?;
            let errors: Vec<_> = trial.runs.iter().map(|run| run.error("u", "relative_l2")).collect();
            let mean = mean(errors.iter().copied());
            let row = json!({"recipe": recipe, "w": weight, "mean": mean, "standard deviation": deviation(&errors)});
            findings.row("Relative L2 error over seeds", row);
            each.extend(errors.iter().map(|&error| (weight, error)));
            means.push((weight, mean));
        }
        series.extend([Series::new(recipe, Style::Dots, each), Series::new(recipe, Style::Line, means)]);
    }
    findings.chart("Each seed's error, and the mean", Axis::linear("loss weight w"), Axis::log("relative L2"), series);
    Ok(())
}

pub(super) fn profiles(findings: &mut Findings, trials: &[Trial]) -> Result {
    let depths: Vec<_> = (0..=50).map(|index| f64::from(index) / 50.0).collect();
    for trial in trials {
        let (run, mut series) = (trial.best().open()?, Vec::new());
        for time in [0.2, 0.4, 0.6, 0.8] {
            let rows: Vec<_> = depths.iter().map(|&z| [z, time]).collect();
            let points: Vec<_> = depths.iter().map(|&z| [z, 0.0, 0.0, time]).collect();
            let ours = run.values("u", Array2::from(rows).view())?;
            let exact = run.setup.truth.values("u", &points).ok_or("the case has no known solution")?;
            series.push(Series::new(format!("t = {time}"), Style::Line, ours.into_iter().zip(depths.clone())));
            series.push(Series::new("", Style::Dashed, exact.into_iter().zip(depths.clone())));
        }
        let title = format!("{}; the exact solution is dashed", trial.variant.label);
        findings.chart(&title, Axis::linear("u"), Axis { reversed: true, ..Axis::linear("z") }, series);
    }
    Ok(())
}

pub(super) fn parameters(findings: &mut Findings, trials: &[Trial]) -> Result {
    let setup = trials[0].best().open()?.setup;
    for index in setup.problem.fitted() {
        let (name, truth) = (&setup.problem.parameters[index].name, setup.truth.parameters[index]);
        let mut series = curves(trials, "iteration", &format!("parameter:{name}"), Style::Line);
        series.push(Series::new("", Style::Dashed, [(0.0, truth), (trials[0].best().last("iteration"), truth)]));
        findings.chart(&format!("{name}; the truth is dashed"), Axis::linear("step"), Axis::linear(name), series);
        for trial in trials {
            let fit = &trial.best().report["parameters"][name];
            let row = json!({
                "variant": trial.variant.label, "parameter": name, "truth": truth, "value": fit["value"],
                "standard error": fit["std_error"], "determined": fit["determined"],
            });
            findings.row("Fitted parameters", row);
        }
    }
    convergence(findings, trials)
}
