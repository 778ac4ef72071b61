//! The accuracy, speed and published studies of porepinn, measured. `cargo xtask` runs them.

mod calibration;
mod cases;
mod coverage;
mod examples;
mod features;
mod harness;
mod kernels;
mod least_squares;
mod papers;
mod patches;
mod peers;
mod records;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use harness::Result;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
struct Cli {
    #[command(subcommand)]
    benchmark: Benchmark,
    /// Also go on from runs that earlier builds of porepinn made
    #[arg(long, global = true)]
    resume: bool,
}

#[derive(clap::Subcommand)]
enum Benchmark {
    /// Run every registered case against its stated accuracy
    BenchAll(cases::Options),
    /// Run a folder of hard cases against their stated accuracies
    BenchHard(patches::hard::Options),
    /// Check the estimated error on random problems with closed forms
    BenchGenerated(patches::generated::Options),
    /// Reconstruct the flow in a karst conduit from many draws of readings
    BenchConduit {
        /// How many draws
        #[arg(long, value_name = "N", default_value_t = 20)]
        draws: u64,
    },
    /// Measure how time and memory grow with the patches and the duration
    BenchScaling,
    /// Measure what each constant of the solver's policy is worth
    BenchPolicy {
        /// The folder of hard cases
        folder: PathBuf,
    },
    /// Repeat the two papers' studies, with their figures beside ours
    Papers(papers::Options),
    /// Check the accuracy and speed of models that are stated as text
    Examples {
        /// A folder with ref-cavity-pinnacle, without which the cavity is skipped
        data: Option<PathBuf>,
    },
    /// Check fitted parameters, their intervals and error bands
    Calibration(calibration::Options),
    /// Check how often intervals and forecast bands hold the truth, and how wide they are
    Coverage(coverage::Options),
    /// Fit the public field and laboratory records
    Validate {
        /// A folder with yucca-double-porosity, oedometer-bro and cptu-bro
        data: PathBuf,
    },
    /// Measure the steps of the optimisers against the processor's limit
    BenchKernels(kernels::Options),
    /// Time each feature through the command line and the library
    BenchFeatures(features::Options),
    /// Race other libraries to an accurate answer
    BenchPeers(peers::Options),
}

impl Benchmark {
    fn run(&self, any_build: bool) -> Result {
        let runner = |name| harness::Runner::new(name, any_build);
        match self {
            Self::BenchAll(options) => {
                let cases = cases::run(&runner("all")?, options);
                let studies = options.studies().map_or(Ok(()), |studies| papers::run(&runner("papers")?, &studies));
                cases.and(studies)
            }
            Self::BenchHard(options) => patches::hard::run(&runner("hard")?, options),
            Self::BenchGenerated(options) => patches::generated::run(&runner("generated")?, options),
            Self::BenchConduit { draws } => patches::conduit::run(&runner("conduit")?, *draws),
            Self::BenchScaling => patches::scaling::run(&runner("scaling")?),
            Self::BenchPolicy { folder } => patches::policy::run(&runner("policy")?, folder),
            Self::Papers(options) => papers::run(&runner("papers")?, options),
            Self::Examples { data } => examples::run(&runner("examples")?, data.as_deref()),
            Self::Calibration(options) => calibration::run(&runner("calibration")?, options),
            Self::Coverage(options) => coverage::run(&runner("coverage")?, options),
            Self::Validate { data } => records::run(&runner("validate")?, data),
            Self::BenchKernels(options) => kernels::run(&runner("kernels")?, options),
            Self::BenchFeatures(options) => features::run(&runner("features")?, options),
            Self::BenchPeers(options) => peers::run(&runner("peers")?, options),
        }
    }
}

fn main() -> ExitCode {
    let Cli { benchmark, resume } = Cli::parse();
    let result = benchmark.run(resume).inspect_err(|error| eprintln!("error: {error}"));
    result.map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
