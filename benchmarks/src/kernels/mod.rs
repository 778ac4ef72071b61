//! The optimisers' steps, as shares of the fastest matrix product that the machine manages.

mod dense;
mod gradient;

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, Par};
use porepinn::Job;
use porepinn::solver::{Observer, Solution, Start};
use serde_json::json;

use crate::harness::statistics::{greatest, time};
use crate::harness::{Findings, Result, Runner};
pub use gradient::published_step;

const METHOD: &str = "The peak is faer's product of two large matrices on one core, measured in the same run. Rates \
    are on one core, and count only the operations of matrix products and factorisations.";

/// How many times faster two threads must be than one.
const SPEED_UP: f64 = 1.7;

#[derive(clap::Args)]
pub struct Options {
    /// The points of the largest solve
    #[arg(long, value_name = "N", default_value_t = 1_000_000)]
    points: usize,
}

/// GFLOP/s.
fn rate(flops: f64, seconds: f64) -> f64 {
    flops / seconds / 1e9
}

fn peak(threads: Par) -> Result<f64> {
    const SIDE: usize = 1536;
    let factor = Mat::from_fn(SIDE, SIDE, |row, column| ((row + 2 * column) as f64).sin());
    let mut product = Mat::<f64>::zeros(SIDE, SIDE);
    let mut multiply = || {
        matmul(product.as_mut(), Accum::Replace, factor.as_ref(), factor.as_ref(), 1.0, threads);
        Ok(())
    };
    let times: Vec<_> = (0..6).map(|_| time(1, &mut multiply)).collect::<Result<_>>()?;
    Ok(greatest(times.into_iter().map(|seconds| rate(2.0 * (SIDE as f64).powi(3), seconds))))
}

/// Solves in this process with no scoring, and with settings written as `NAME=VALUE NAME=VALUE`.
fn solve(job: Job, settings: &str, threads: usize, observer: &mut dyn Observer) -> Result<Solution> {
    let mut changes = settings.split_whitespace().filter_map(|setting| setting.split_once('='));
    let setup = changes.try_fold(job, |job, (name, value)| job.set(name, value))?.prepare()?;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
    Ok(pool.install(|| porepinn::solver::solve(&setup.problem, &setup.settings, Start::default(), observer))?)
}

pub fn run(runner: &Runner, options: &Options) -> Result {
    let (mut findings, peak_of_one) = (Findings::new("Kernels", METHOD), peak(Par::Seq)?);
    findings.row("Peak", json!({"GFLOP/s on one thread": peak_of_one, "on two": peak(Par::rayon(2))?}));
    gradient::shares(&mut findings, peak_of_one)?;
    gradient::levels(&mut findings, peak_of_one)?;
    dense::shares(&mut findings, peak_of_one)?;
    gradient::scaling(&mut findings)?;
    dense::scaling(&mut findings)?;
    dense::limits(runner, &mut findings, options.points)?;
    findings.publish(&runner.folder)
}
