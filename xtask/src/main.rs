//! The tasks of porepinn's developers. Run `cargo xtask --help`.

mod install_check;
mod new_model;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use porepinn_benchmarks::Benchmark;

const RESULTS: &str = "\
Benchmarks write report.md, report.json and report.html under target/bench, and fail if they miss a check.
Repeating one goes on from the runs that it has made, unless porepinn has changed since. To time the same
build again, remove the benchmark's folder.";

/// Benchmarks, checks and scaffolding for porepinn.
#[derive(Parser)]
#[command(bin_name = "cargo xtask", after_help = RESULTS)]
struct Cli {
    #[command(subcommand)]
    task: Task,
    /// Also go on from runs that earlier builds of porepinn made
    #[arg(long, global = true)]
    resume: bool,
}

#[derive(Subcommand)]
enum Task {
    #[command(flatten)]
    Benchmark(Benchmark),
    /// Make a registered and tested model crate under problems/
    NewModel {
        /// Lower-case words joined by hyphens, such as leaky-aquifer
        name: String,
    },
    /// Install from git and from the packages, and try each binary
    InstallCheck,
}

fn main() -> ExitCode {
    let Cli { task, resume } = Cli::parse();
    let result = match task {
        Task::Benchmark(benchmark) => benchmark.run(resume),
        Task::NewModel { name } => new_model::run(&name),
        Task::InstallCheck => install_check::run(),
    };
    result.inspect_err(|error| eprintln!("error: {error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
