//! The two papers' studies, with their figures beside ours.

mod charts;
mod studies;

use std::collections::BTreeMap;

use serde_json::json;

use crate::harness::{Findings, Outcome, Request, Result, Runner, Seeds, number, seeds, select};
use studies::{Study, Variant, studies};

#[derive(clap::Args, Default)]
pub struct Options {
    /// The studies to run [default: all]
    #[arg(value_name = "STUDY,...", value_delimiter = ',')]
    pub studies: Vec<String>,
    /// Use the published numbers of points and steps: about an hour of one core for each run
    #[arg(long)]
    pub full: bool,
    /// The seeds, with both ends included [default: 0, and more for the studies over seeds]
    #[arg(long, value_name = "A..B", value_parser = seeds)]
    pub seeds: Option<Seeds>,
    /// Change the budget, as in adam_steps=5000
    #[arg(long, value_name = "NAME=VALUE")]
    pub set: Vec<String>,
}

/// Settings by name, the last of each name winning. In this form studies can share their runs.
fn merge<'a>(settings: impl IntoIterator<Item = &'a str>) -> BTreeMap<&'a str, &'a str> {
    let named = |setting: &'a str| (setting.split_once('=').map_or(setting, |pair| pair.0), setting);
    settings.into_iter().flat_map(str::split_whitespace).map(named).collect()
}

impl Options {
    fn seeds(&self, study: &Study) -> Seeds {
        self.seeds.clone().unwrap_or(0..=study.seeds - 1)
    }

    fn budget(&self, study: &Study) -> String {
        let small = if self.full { "" } else { study.paper.small };
        let settings = merge([small].into_iter().chain(self.set.iter().map(String::as_str)));
        settings.into_values().collect::<Vec<_>>().join(" ")
    }

    fn requests(&self, study: &Study, variant: &Variant) -> Vec<Request> {
        let budget = self.budget(study);
        let settings = merge([budget.as_str(), &variant.settings]).into_values();
        let request = settings.fold(Request::built_in(study.case), Request::set);
        self.seeds(study).map(|seed| request.clone().option("seed", seed)).collect()
    }
}

/// A variant, and its run for each seed.
struct Trial<'a> {
    variant: &'a Variant,
    runs: Vec<&'a Outcome>,
}

impl Trial<'_> {
    /// The run with the least error, which is the one that the papers print.
    fn best(&self) -> &Outcome {
        let error = |run: &&Outcome| run.last("error").abs();
        self.runs.iter().copied().min_by(|a, b| error(a).total_cmp(&error(b))).expect("there is at least one seed")
    }

    fn setting(&self, name: &str) -> &str {
        self.best().report["settings"][name].as_str().unwrap_or_default()
    }

    fn published(&self, field: &str) -> [f64; 2] {
        self.variant.errors.iter().find(|entry| entry.0 == field).map_or([f64::NAN; 2], |entry| entry.1)
    }
}

fn tabulate(findings: &mut Findings, study: &Study, trial: &Trial) {
    let (label, best) = (&trial.variant.label, trial.best());
    for run in &trial.runs {
        let row = json!({
            "variant": label, "seed": run.report["settings"]["seed"], "status": run.status(),
            "steps": run.last("iteration") as u64, "last loss": run.last("loss"), "published loss": trial.variant.loss,
            "worst field's error": run.last("error"), "seconds on one core": run.seconds(),
        });
        findings.row("Runs", row);
    }
    for field in best.names("errors") {
        let mut row = json!({"variant": label, "field": field});
        for (measure, published) in study.paper.measures.into_iter().zip(trial.published(field)) {
            row[measure.replace('_', " ")] = best.error(field, measure).into();
            row[format!("published {}", measure.replace('_', " "))] = published.into();
        }
        row["mean square"] = best.error(field, "mean_square").into();
        row["rms where observed"] = best.report["errors"][field]["observed"]["rms"].clone();
        findings.row("Errors of the best seed, on the unseen part where there is one", row);
    }
}

/// What a published recipe must reach at its published budget.
fn judge(findings: &mut Findings, trial: &Trial) {
    let (best, published) = (trial.best(), trial.published("u")[0]);
    if trial.setting("recipe") == "l-laaf" && published.is_finite() {
        findings.at_most("l-laaf: relative L2 over the published", best.error("u", "relative_l2") / published, 3.0);
    }
    if trial.variant.label == "DANN" {
        findings.at_most("dann: loss", best.last("loss"), 1e-5);
        for field in ["velocity", "p_fracture", "p_matrix"] {
            let observed = number(&best.report["errors"][field]["observed"]["rms"]);
            findings.at_most(format!("dann: RMS of {field} where observed"), observed, 1e-3);
        }
    }
}

fn publish(runner: &Runner, options: &Options, study: &Study, trials: &[Trial]) -> Result {
    let budget = options.budget(study);
    let method = match budget.as_str() {
        "" => "The networks, points and steps are as published.".into(),
        _ => format!(
            "The networks are as published, but the budget is `{budget}` where a variant does not change it. \
            The published figures come from the full budget, so the two do not compare directly."
        ),
    };
    let mut findings = Findings::new(&format!("{}: {}", study.title, study.case), &method);
    for trial in trials {
        tabulate(&mut findings, study, trial);
        if budget.is_empty() {
            judge(&mut findings, trial);
        }
    }
    (study.draw)(&mut findings, trials)?;
    findings.publish(&runner.folder.join(if options.full { "full" } else { "small" }).join(study.name))
}

pub fn run(runner: &Runner, options: &Options) -> Result {
    let studies = select(studies(options.full), &options.studies, |study| study.name)?;
    let mut requests = Vec::new();
    for study in &studies {
        for request in study.variants.iter().flat_map(|variant| options.requests(study, variant)) {
            requests.extend((!requests.contains(&request)).then_some(request));
        }
    }
    let outcomes = runner.run_all(&requests)?;
    let outcome = |wanted: &Request| Some(&outcomes[requests.iter().position(|request| request == wanted)?]);
    let mut failures = Vec::new();
    for study in &studies {
        let trial =
            |variant| Trial { variant, runs: options.requests(study, variant).iter().filter_map(outcome).collect() };
        let published = publish(runner, options, study, &study.variants.iter().map(trial).collect::<Vec<_>>());
        failures.extend(published.err().map(|error| format!("{}: {error}", study.name)));
    }
    if failures.is_empty() { Ok(()) } else { Err(failures.join("\n").into()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_variant_is_a_valid_job() {
        for study in studies(false) {
            for variant in &study.variants {
                let settings = merge([study.paper.small, &variant.settings]).into_values();
                let mut changes = settings.map(|setting| setting.split_once('=').unwrap());
                let job =
                    changes.try_fold(porepinn::Job::open(study.case).unwrap(), |job, (name, to)| job.set(name, to));
                job.unwrap().prepare().unwrap();
            }
        }
    }
}
