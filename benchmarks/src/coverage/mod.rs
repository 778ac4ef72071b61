//! How often intervals and forecast bands hold the truth, how wide they are, and whether the search finds the best fit.

mod design;
mod profile;

use clap::ValueEnum;
use porepinn::physics::Problem;
use porepinn::report::number;
use porepinn::solver::{Settings, Solution, Start, predict, solve};
use rayon::prelude::*;
use serde_json::json;

use crate::harness::statistics::{greatest, mean, median};
use crate::harness::{Findings, Result, Runner};
use design::{Design, Noise, Record};

const METHOD: &str = "Readings are a series or Laplace-domain solution with noise, which the solver is not told. A \
    record in time has 40, with noise of 3 mm of settlement or 5 mm of drawdown, and the paper's cases have 121 at \
    0.05. Autoregressive noise correlates at 0.8, and contaminated noise is ten times as large in one reading of 20. \
    First guesses are 2.5 times off. The independent profile likelihood uses the exact solution, starts from the truth \
    and knows the size and correlation of every error. A width is ours over its, as a median over \
    the draws. It is that of the reciprocal where an upper end has no limit. Each fit runs on one core.";

/// The draws that get a second fit, from far guesses.
const FEW: u64 = 40;

#[derive(clap::Args)]
pub struct Options {
    /// The draws of each design with each kind of noise
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = clap::value_parser!(u64).range(1..))]
    draws: u64,
    /// Run only the designs whose names start with one of these
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    only: Vec<String>,
    /// Run only these kinds of noise
    #[arg(long, value_name = "KIND,...", value_delimiter = ',')]
    noise: Vec<Noise>,
}

/// What one draw gave.
struct Trial {
    /// Of each parameter, and then of the forecast.
    intervals: Vec<[f64; 2]>,
    independent: Vec<[f64; 2]>,
    solution: Solution,
}

fn fit(problem: &Problem) -> Solution {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().expect("a thread can be started");
    // A worker that waited on the pool itself would take up other draws meanwhile.
    let job = || {
        pool.install(|| solve(problem, &Settings::default(), Start::default(), &mut ())).expect("each design is sound")
    };
    std::thread::scope(|scope| scope.spawn(job).join()).expect("a fit does not panic")
}

/// Guesses that are some times too high or too low, by the bits of a draw's number.
fn problem(design: &Design, record: &Record, draw: u64, factor: f64) -> Problem {
    design
        .problem(record, |column| if draw >> column & 1 == 1 { factor } else { factor.recip() })
        .expect("each design builds")
}

fn trial(design: &Design, noise: Noise, draw: u64) -> Trial {
    let record = design.draw(noise, draw);
    let (problem, points) = (problem(design, &record, draw, 2.5), [design.forecast]);
    let (mut solution, (quantity, _)) = (fit(&problem), problem.observed().next().expect("there are readings"));
    let value = predict(&problem, &solution.surrogate, quantity, &points)[0];
    let [below, above] = solution
        .posterior
        .take()
        .map_or([f64::NAN; 2], |own| own.band(&problem, &solution.surrogate, quantity, &points)[0]);
    let intervals = solution
        .estimates
        .iter()
        .map(|estimate| estimate.interval95.into())
        .chain([[value - below, value + above]])
        .collect();
    Trial { intervals, independent: profile::intervals(design, &record), solution }
}

/// The width of an interval over that of an `independent` one, unless that has no limit on either side.
fn width(own: [f64; 2], independent: [f64; 2]) -> Option<f64> {
    let is_open = own[1].is_infinite() || independent[1].is_infinite();
    let of = |[low, high]: [f64; 2]| if is_open { 1.0 / low.max(0.0) - 1.0 / high } else { high - low };
    of(independent).is_finite().then(|| of(own) / of(independent))
}

/// Whether a fit explains its readings as well as another, to a tenth of the rise that ends an interval.
fn is_as_good(own: &Solution, other: &Solution) -> bool {
    let each = own.misfits.iter().zip(&other.misfits);
    !own.misfits.is_empty()
        && each.map(|(own, other)| 2.0 * own.count as f64 * (own.rms / other.rms).ln()).sum::<f64>() < 0.4
}

fn is_determined(solution: &Solution) -> bool {
    solution.status.is_success() && solution.estimates.iter().all(|estimate| estimate.determined)
}

fn check_intervals(findings: &mut Findings, design: &Design, label: &str, trials: &[Trial]) {
    let (problem, mut truths) = (&design.built.problem, design.truth());
    truths.push(design.exact(&truths, &[design.forecast])[0]);
    let names = problem.fitted().into_iter().map(|index| problem.parameters[index].name.as_str()).chain(["forecast"]);
    let share = |test: &dyn Fn(&Trial) -> bool| mean(trials.iter().map(|trial| f64::from(test(trial))));
    let miss = |trial: &Trial, target: usize| {
        trial.intervals.get(target).map_or(f64::NAN, |[low, high]| (low - truths[target]).max(truths[target] - high))
    };
    for (target, name) in names.enumerate() {
        let covered = share(&|trial| miss(trial, target) <= 0.0);
        let widths: Vec<_> =
            trials.iter().filter_map(|trial| width(*trial.intervals.get(target)?, trial.independent[target])).collect();
        let limited =
            share(&|trial| trial.intervals.get(target).is_some_and(|[low, high]| *low > 0.0 && high.is_finite()));
        let width = (!widths.is_empty()).then(|| median(widths));
        findings.row("Intervals", json!({"design": label, "of": name, "holds the truth": covered, "width": width, "limited both ways": limited}));
        findings.at_least(format!("{label}: {name} is held"), covered, 0.9);
        width.into_iter().for_each(|width| findings.at_most(format!("{label}: width of {name}"), width, 1.5));
    }
    for (draw, Trial { solution, .. }) in
        trials.iter().enumerate().filter(|(_, trial)| !trial.solution.status.is_success())
    {
        findings.row("Fits that exit 3", json!({"design": label, "draw": draw, "verdict": solution.verdict}));
    }
    let is_wrong = |trial: &Trial| {
        let mut own = trial.solution.estimates.iter().enumerate().filter(|(_, estimate)| estimate.determined);
        own.any(|(target, estimate)| miss(trial, target) > (estimate.interval95.1 - estimate.interval95.0) / 2.0)
    };
    for (draw, trial) in trials.iter().enumerate().filter(|(_, trial)| is_wrong(trial)) {
        let over_truth = |(ends, truth): (&[f64; 2], &f64)| ends.map(|end| number(end / truth)).join(" to ");
        let intervals: Vec<_> = trial.intervals.iter().zip(&truths).map(over_truth).collect();
        findings.row(
            "Determined and far off",
            json!({"design": label, "draw": draw, "intervals over the truth": intervals.join(", ")}),
        );
    }
    let (wrong, named) =
        (share(&is_wrong), share(&|trial| trial.solution.misfits.iter().any(|misfit| !misfit.outliers.is_empty())));
    let seconds = || trials.iter().map(|trial| trial.solution.seconds);
    let row = json!({
        "design": label, "exit 0": share(&|trial| trial.solution.status.is_success()), "determined": share(&|trial| is_determined(&trial.solution)),
        "determined and far off": wrong, "names a reading": named, "median seconds": median(seconds()), "most seconds": greatest(seconds()),
    });
    findings.row("Fits", row);
    findings.at_most(format!("{label}: determined and far off"), wrong, 0.02);
    if !label.ends_with("contaminated") {
        findings.at_most(format!("{label}: names a reading"), named, 0.05);
    }
}

/// Fits some draws again from guesses that are 1000 times off, and gives the share that reach the best fit.
fn check_search(findings: &mut Findings, design: &Design, trials: &[Trial]) -> f64 {
    let again = |draw: usize| fit(&problem(design, &design.draw(Noise::Independent, draw as u64), draw as u64, 1000.0));
    let far: Vec<_> = (0..trials.len()).into_par_iter().with_max_len(1).map(again).collect();
    let missed: Vec<_> = far.iter().zip(trials).filter(|(far, near)| !is_as_good(far, &near.solution)).collect();
    let (reached, trusted) =
        (1.0 - missed.len() as f64 / far.len() as f64, missed.iter().filter(|entry| is_determined(entry.0)).count());
    for (far, near) in &missed {
        let [far_values, near_values] = [far, &near.solution]
            .map(|own| own.estimates.iter().map(|estimate| number(estimate.value)).collect::<Vec<_>>().join(", "));
        findings.row(
            "Other fits than the best",
            json!({"design": design.name, "in SI": far_values, "the best": near_values, "verdict": far.verdict}),
        );
    }
    let row = json!({
        "design": design.name, "runs": far.len(), "reach the best fit": reached, "exit 0": mean(far.iter().map(|own| f64::from(own.status.is_success()))),
        "median seconds": median(far.iter().map(|own| own.seconds)),
    });
    findings.row("From guesses 1000 times off", row);
    findings.at_most(format!("{}: other fits that exit 0 as determined", design.name), trusted as f64, 0.0);
    reached
}

pub fn run(runner: &Runner, Options { draws, only, noise: kinds }: &Options) -> Result {
    let (mut findings, mut reached, few) =
        (Findings::new("Coverage of intervals and forecasts", METHOD), Vec::new(), FEW.min(*draws));
    for design in
        Design::all()?.iter().filter(|design| only.is_empty() || only.iter().any(|name| design.name.starts_with(name)))
    {
        for &noise in Noise::value_variants().iter().filter(|noise| kinds.is_empty() || kinds.contains(noise)) {
            let one = |draw: usize| trial(design, noise, draw as u64);
            let trials: Vec<_> = (0..*draws as usize).into_par_iter().with_max_len(1).map(one).collect();
            let label = format!("{}, {noise:?}", design.name).to_lowercase();
            check_intervals(&mut findings, design, &label, &trials);
            reached.extend(
                (noise == Noise::Independent).then(|| check_search(&mut findings, design, &trials[..few as usize])),
            );
            eprintln!("{label}: {:.0} s of fits", trials.iter().map(|trial| trial.solution.seconds).sum::<f64>());
        }
    }
    if !reached.is_empty() {
        findings.at_least("share of the guesses 1000 times off that reach the best fit", mean(reached), 0.95);
    }
    findings.publish(&runner.folder)
}
