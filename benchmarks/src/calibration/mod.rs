//! Whether fitted parameters, their intervals and the error bands are right, and what they cost.

mod bands;
mod cost;
mod parameters;

use crate::harness::{Findings, Result, Runner, Seeds, seeds};

const METHOD: &str = "All readings are generated from known solutions. The independent fit is a Gauss-Newton fit of \
    the case's series solution to the same readings, started from the truth; it uses no network.";

#[derive(clap::Args)]
pub struct Options {
    /// The draws of noise over which intervals must cover the truth
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u64).range(1..))]
    draws: u64,
    /// The seeds of the noisy continuation, with both ends included
    #[arg(long, value_name = "A..B", default_value = "0..4", value_parser = seeds)]
    seeds: Seeds,
}

pub fn run(runner: &Runner, options: &Options) -> Result {
    let mut findings = Findings::new("Calibration and error bands", METHOD);
    parameters::against_series(runner, &mut findings)?;
    parameters::undetermined(runner, &mut findings)?;
    parameters::coverage(runner, &mut findings, options.draws)?;
    bands::noisy(runner, &mut findings, &options.seeds)?;
    bands::scant(runner, &mut findings)?;
    cost::against_forward(runner, &mut findings)?;
    cost::many_readings(runner, &mut findings)?;
    findings.publish(&runner.folder)
}
