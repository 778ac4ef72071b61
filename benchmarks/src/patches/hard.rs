//! A folder of cases that each score themselves against an independent answer.

use std::f64::consts::PI;
use std::path::{Path, PathBuf};

use porepinn::io::Columns;
use porepinn::physics::Case;
use serde_json::json;

use super::{MARGIN, estimate};
use crate::harness::statistics::greatest;
use crate::harness::{Findings, Request, Result, Runner, Seeds, seeds, select, workspace};

const METHOD: &str = "Each case runs in its own process on all cores, with default settings. Errors are relative L2. A \
    reference cannot tell whether an estimate is right below a tenth of its case's stated accuracy.";

/// The share of the cases that must converge within their accuracy, and the folder whose cases all must.
const NEEDED: (f64, &str) = (40.0 / 44.0, "rock/");

/// This case's table is that of a point well, which is up to 0.6 m too deep within its Gaussian.
const NARROW_WELL: &str = "aquifers/narrow-well";

#[derive(clap::Args)]
pub struct Options {
    /// A folder whose folders hold case files
    folder: PathBuf,
    /// The seeds, with both ends included
    #[arg(long, value_name = "A..B", default_value = "0", value_parser = seeds)]
    seeds: Seeds,
    /// Run only these cases, each named with its folder
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    only: Vec<String>,
    /// The seconds that each run may take
    #[arg(long, value_name = "SECONDS", default_value_t = 120.0)]
    time_limit: f64,
}

/// Each case's name with its folder, and the case with its tables' absolute paths.
pub fn cases(folder: &Path) -> Result<Vec<(String, Case)>> {
    let (folder, mut cases) = (std::path::absolute(folder)?, Vec::new());
    let list = |folder: &Path| std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    for path in list(&folder)
        .flat_map(|inner| list(&inner))
        .filter(|path| path.extension().is_some_and(|ending| ending == "ron"))
    {
        let name = path.strip_prefix(&folder)?.with_extension("").display().to_string();
        let mut case = Case::parse(&workspace::read(&path)?).map_err(|error| format!("{name}: {error}"))?;
        for source in case.reference.iter_mut().chain(&mut case.observations) {
            source.file = path.with_file_name(&source.file).display().to_string();
        }
        cases.push((name, case));
    }
    cases.sort_by(|a, b| a.0.cmp(&b.0));
    if cases.is_empty() {
        Err(format!("no folder of {} holds a .ron file", folder.display()).into())
    } else {
        Ok(cases)
    }
}

/// The head about that Gaussian sink, at points that crowd toward it, by its double Fourier series.
/// The terms fall like the Gaussian's transform, which is below rounding at the last.
fn narrow_well() -> Columns {
    let (side, centre, width, strength) = (1000.0, [430.0, 570.0], 5.0, 0.01 / 1e-3);
    let waves: Vec<_> = (0..550).map(|mode| f64::from(mode) * PI / side).collect();
    let factors = |shape: fn(f64) -> f64, at: f64, centre: f64| -> Vec<f64> {
        let factor = |&wave: &f64| shape(wave * at) * shape(wave * centre) * (-(wave * width).powi(2) / 2.0).exp();
        waves.iter().map(|wave| factor(wave) * if *wave == 0.0 { 1.0 } else { 2.0 } / side).collect()
    };
    let mut columns = Columns::default();
    for index in 1..=2000 {
        let shares = [0.754_877_666_246_693, 0.569_840_290_998_053].map(|step| (f64::from(index) * step).fract());
        let [x, y] = [0, 1]
            .map(|axis| if index % 10 == 0 { centre[axis] + 40.0 * (shares[axis] - 0.5) } else { side * shares[axis] });
        let (along, across) = (factors(f64::sin, x, centre[0]), factors(f64::cos, y, centre[1]));
        let row = |(a, wave): (&f64, &f64)| {
            across.iter().zip(&waves).map(|(b, other)| a * b / (wave * wave + other * other)).sum::<f64>()
        };
        let drawdown = strength * along.iter().zip(&waves).skip(1).map(row).sum::<f64>();
        columns.push([("x".into(), x), ("y".into(), y), ("h".into(), 20.0 - x / side - drawdown)]);
    }
    columns
}

pub fn run(runner: &Runner, options: &Options) -> Result {
    let (mut findings, cases) =
        (Findings::new("Hard cases", METHOD), select(cases(&options.folder)?, &options.only, |case| &case.0)?);
    for seed in options.seeds.clone() {
        let (mut missed, mut overrun, mut understated, mut megabytes) = (Vec::new(), 0.0_f64, 0.0_f64, 0.0_f64);
        for (name, case) in &cases {
            let mut case = case.clone();
            if name == NARROW_WELL {
                case.reference[0].file = runner.table("narrow-well", &narrow_well())?.display().to_string();
            }
            let request = Request::case(&name.replace('/', "-"), &case)
                .option("seed", seed)
                .option("time-limit", options.time_limit);
            let outcome = runner.run(&request)?;
            let fields =
                || case.accuracy.iter().map(|(field, &goal)| (field, outcome.error(field, "relative_l2"), goal));
            let (field, error, goal) = fields()
                .max_by(|a, b| (a.1 / a.2).total_cmp(&(b.1 / b.2)))
                .ok_or(format!("{name} states no accuracy"))?;
            let is_met = outcome.is_converged() && error <= goal;
            missed.extend((!is_met).then_some(name.as_str()));
            if outcome.is_converged() {
                overrun = overrun.max(error / goal);
                understated = understated.max(greatest(
                    fields().map(|(field, error, goal)| error / estimate(&outcome, field).max(goal / MARGIN)),
                ));
            }
            megabytes = megabytes.max(outcome.megabytes());
            let row = json!({
                "case": name, "seed": seed, "status": outcome.status(), "field": field, "error": error, "estimate": estimate(&outcome, field),
                "goal": goal, "met": is_met, "patches": outcome.report["patches"], "seconds": outcome.seconds(), "MB": outcome.megabytes(),
            });
            findings.row("Runs", row);
        }
        findings.say(format!(
            "With seed {seed}, these cases miss their goals: {}.",
            if missed.is_empty() { "none".into() } else { missed.join(", ") }
        ));
        findings.at_least(
            format!("seed {seed}: cases that meet their goals"),
            (cases.len() - missed.len()) as f64,
            (NEEDED.0 * cases.len() as f64).round(),
        );
        findings.require(
            format!("seed {seed}: all of {} meet theirs", NEEDED.1),
            !missed.iter().any(|name| name.starts_with(NEEDED.1)),
        );
        findings.at_most(format!("seed {seed}: error over goal, of runs that exit 0"), overrun, MARGIN);
        findings.at_most(
            format!("seed {seed}: error over estimate, where the reference can tell"),
            understated,
            MARGIN,
        );
        findings.at_most(format!("seed {seed}: peak memory (MB)"), megabytes, 4000.0);
    }
    findings.publish(&runner.folder)
}
