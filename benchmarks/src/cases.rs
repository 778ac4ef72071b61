//! Every registered case, against its stated accuracy and the published figures.

use porepinn::physics::built_in_cases;
use porepinn::report::{Axis, Series, Style};
use serde_json::json;

use crate::harness::statistics::greatest;
use crate::harness::{Findings, Outcome, Request, Result, Runner, Seeds, seeds, select, workspace};
use crate::papers;

/// The cases that wait for a user's readings, and for which the repository has some.
const READINGS: [(&str, &str); 1] = [("dual-porosity-observed", "examples/readings.csv")];

const METHOD: &str = "Each case runs in its own process on all cores, with the default recipe. Errors are on the unseen \
    part where a case has one. The accuracy and the published figure are in the case's own measure.";

#[derive(clap::Args)]
pub struct Options {
    /// The seeds, with both ends included
    #[arg(long, value_name = "A..B", default_value = "0", value_parser = seeds)]
    seeds: Seeds,
    /// Run only these cases
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    only: Vec<String>,
    /// Then run the papers' studies at their published budgets, which takes days of one core
    #[arg(long)]
    full: bool,
}

impl Options {
    pub fn studies(&self) -> Option<papers::Options> {
        self.full.then(|| papers::Options { full: true, seeds: Some(self.seeds.clone()), ..Default::default() })
    }
}

/// How to run a case, unless it needs readings that only a user has.
fn request(name: &str) -> Result<Option<Request>> {
    if let Some((_, file)) = READINGS.iter().find(|entry| entry.0 == name) {
        return Ok(Some(Request::built_in(name).option("observations", workspace::path(file).display())));
    }
    let case = workspace::case(name)?;
    let is_whole = case.synthetic.is_some()
        || !case.observations.is_empty()
        || !case.accuracy.is_empty()
        || (case.fit.is_empty()
            && case.unknowns.is_empty()
            && porepinn::solver::is_determined(&case.build()?.problem)?);
    Ok(is_whole.then(|| Request::built_in(name)))
}

fn tabulate(findings: &mut Findings, name: &str, seed: u64, outcome: &Outcome) {
    let report = &outcome.report;
    let row = json!({
        "case": name, "seed": seed, "status": outcome.status(), "weights": report["weights"],
        "steps": report["work"]["steps"], "seconds": outcome.seconds(), "peak memory (MB)": outcome.megabytes(),
    });
    findings.row("Runs", row);
    for field in outcome.names("errors") {
        let error = |measure| outcome.error(field, measure);
        let row = json!({
            "case": name, "seed": seed, "field": field, "RMS": error("rms"), "mean square": error("mean_square"),
            "mean absolute": error("mean_absolute"), "relative L2": error("relative_l2"), "max": error("max"),
            "measure": report["measure"], "published": report["published"][field],
        });
        findings.row("Errors", row);
    }
}

pub fn run(runner: &Runner, options: &Options) -> Result {
    let (mut findings, mut curves) = (Findings::new("Every registered case", METHOD), Vec::new());
    for name in select(built_in_cases()?, &options.only, |case| case.name)?.into_iter().map(|case| case.name) {
        let Some(request) = request(name)? else {
            findings.say(format!("`{name}` is skipped: it needs the user's observations."));
            continue;
        };
        let mut outcomes = Vec::new();
        for seed in options.seeds.clone() {
            match runner.run(&request.clone().option("seed", seed)) {
                Ok(outcome) => {
                    tabulate(&mut findings, name, seed, &outcome);
                    outcomes.push(outcome);
                }
                Err(error) => findings.check(format!("{name}, seed {seed}"), error.to_string(), "a result", false),
            }
        }
        let Some(first) = outcomes.first() else { continue };
        findings.require(format!("{name} converges"), outcomes.iter().all(Outcome::is_converged));
        let measure = first.report["measure"].as_str().unwrap_or_default();
        for (field, &accuracy) in workspace::case(name)?.accuracy.iter() {
            let worst = greatest(outcomes.iter().map(|outcome| outcome.error(field, measure)));
            findings.at_most(format!("{name}: {measure} of {field}, worst seed"), worst, accuracy);
        }
        curves.push(Series::new(name, Style::Line, first.curve("seconds", "error")));
    }
    curves.retain(|curve| !curve.points.is_empty());
    // More curves than this cannot be told apart by colour.
    for some in curves.chunks(6) {
        findings.chart("Error against time", Axis::log("seconds"), Axis::log("worst field's error"), some.to_vec());
    }
    findings.publish(&runner.folder)
}
