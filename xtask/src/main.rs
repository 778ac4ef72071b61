//! The tasks of porepinn's developers. Run `cargo xtask --help`.
//!
//! The benchmarks are called as a program, because `cargo package --workspace` refuses a dependency
//! on an unpublished crate.

mod install_check;
mod new_model;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use clap::{Parser, Subcommand};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const BENCHMARKS: &str = "\
Benchmarks, each with its own --help:
  bench-all, bench-hard, bench-generated, bench-conduit, papers, examples, calibration, coverage,
  validate, bench-scaling, bench-policy, bench-kernels, bench-features, bench-peers

Each writes report.md, report.json and report.html under target/bench, and fails if it misses a check.
Repeating one goes on from the runs that it has made, unless porepinn has changed since; --resume keeps
them even then. To time the same build again, remove the benchmark's folder.";

/// Benchmarks, checks and scaffolding for porepinn.
#[derive(Parser)]
#[command(bin_name = "cargo xtask", after_help = BENCHMARKS)]
struct Cli {
    #[command(subcommand)]
    task: Task,
}

#[derive(Subcommand)]
enum Task {
    /// Make a registered and tested model crate under problems/
    NewModel {
        /// Lower-case words joined by hyphens, such as leaky-aquifer
        name: String,
    },
    /// Install from git and from the packages, and try each binary
    InstallCheck,
    #[command(external_subcommand)]
    Benchmark(Vec<String>),
}

/// A path in the repository.
fn path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(relative)
}

fn cargo() -> Command {
    Command::new(env!("CARGO"))
}

fn benchmark(arguments: &[String]) -> Result<ExitCode> {
    let run = ["run", "--release", "--quiet", "--package=porepinn-benchmarks", "--"];
    Ok(if cargo().args(run).args(arguments).status()?.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn main() -> ExitCode {
    let result = match Cli::parse().task {
        Task::NewModel { name } => new_model::run(&name).map(|()| ExitCode::SUCCESS),
        Task::InstallCheck => install_check::run().map(|()| ExitCode::SUCCESS),
        Task::Benchmark(arguments) => benchmark(&arguments),
    };
    result.inspect_err(|error| eprintln!("error: {error}")).unwrap_or(ExitCode::FAILURE)
}
