//! The speed and the memory of a Levenberg-Marquardt step, on Burgers' equation.

use porepinn::Job;
use porepinn::solver::Solution;
use serde_json::json;

use super::{SPEED_UP, rate, solve};
use crate::examples::example;
use crate::harness::{Findings, Request, Result, Runner};

/// A network of 1009 weights.
const THOUSAND: &str = "stages=deep hidden=3x21";

/// What one step takes.
struct Step {
    weights: usize,
    seconds: f64,
    gram: f64,
    factorisations: f64,
    flops: f64,
}

impl Step {
    /// Two solves that differ by some steps share their set-up, which therefore cancels.
    fn measure(settings: &str, steps: usize, threads: usize) -> Result<Self> {
        let job = Job::parse("burgers", &example("burgers")?.to_ron())?;
        let run = |steps: usize| solve(job.clone(), &format!("{settings} steps={steps}"), threads, &mut ());
        let (short, long) = (run(1)?, run(1 + steps)?);
        let each = |figure: &dyn Fn(&Solution) -> f64| {
            (figure(&long) - figure(&short)) / (long.work.steps as f64 - short.work.steps as f64)
        };
        let phase = |name| each(&|run| run.breakdown.iter().find(|own| own.0 == name).map_or(f64::NAN, |own| own.1));
        Ok(Self {
            weights: long.surrogate.weight_count(),
            seconds: each(&|run| run.seconds),
            gram: phase("gram"),
            factorisations: phase("factorisations"),
            flops: each(&|run| run.work.flops),
        })
    }
}

pub fn shares(findings: &mut Findings, peak: f64) -> Result {
    for (settings, steps) in [(THOUSAND, 20), ("stages=deep hidden=3x32", 4)] {
        let Step { weights, seconds, gram, factorisations, flops } = Step::measure(settings, steps, 1)?;
        let (share, rate) = ((gram + factorisations) / seconds, rate(flops, gram + factorisations));
        let row = json!({
            "weights": weights, "ms": 1e3 * seconds, "Gram (ms)": 1e3 * gram, "factorisation (ms)": 1e3 * factorisations,
            "their GFLOP/s": rate,
        });
        findings.row("One Levenberg-Marquardt step", row);
        findings.at_least(format!("{weights} weights: share of time in Gram product and factorisation"), share, 0.7);
        findings.at_least(format!("{weights} weights: their share of the peak"), rate / peak, 0.7);
    }
    Ok(())
}

pub fn scaling(findings: &mut Findings) -> Result {
    let sized = |points: usize, steps, threads| Step::measure(&format!("{THOUSAND} points={points}"), steps, threads);
    let (one, two, large) = (sized(2048, 15, 1)?, sized(2048, 15, 2)?, sized(20_480, 3, 1)?);
    findings.at_least("Gram product: two threads against one", one.gram / two.gram, SPEED_UP);
    findings.at_most("Levenberg-Marquardt step: time for ten times the points", large.seconds / one.seconds, 11.0);
    Ok(())
}

/// Jobs that a careless method could not hold, each in its own process so that its memory shows.
pub fn limits(runner: &Runner, findings: &mut Findings, points: usize) -> Result {
    let request = Request::case("burgers", &example("burgers")?).set("steps=1");
    let many = runner.run_afresh(&request.clone().set(&format!("{THOUSAND} points={points}")))?;
    let wide = runner.run_afresh(&request.set("stages=deep hidden=4x128 points=512"))?;
    for (points, outcome) in [(points, &many), (512, &wide)] {
        let row = json!({
            "points": points, "weights": outcome.report["weights"], "seconds": outcome.seconds(),
            "peak memory (MB)": outcome.megabytes(),
        });
        findings.row("Whole solves of one step, on all cores", row);
    }
    findings.at_most(format!("{points} points: peak memory (MB)"), many.megabytes(), 1000.0);
    let says_so = wide.warnings().iter().any(|warning| warning.contains("L-BFGS"));
    findings.require("a network too large for a dense step falls to L-BFGS, and says so", says_so);
    Ok(())
}
