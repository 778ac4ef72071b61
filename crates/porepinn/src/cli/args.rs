//! The command line's grammar.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};

const EXAMPLES: &str = "\
Examples:
  porepinn run dual-porosity-observed --observations readings.csv --out flow
  porepinn predict flow --points points.csv
  porepinn run large-strain --set lambda=0.8
  porepinn run layered-soil --observations settlement.csv --fit cv,mv --target degree=0.9
  porepinn sweep large-strain --vary lambda=0.2,0.4,0.8 --seeds 0..4 --out study

Exit status:
  0    converged, or a fixed-budget recipe ran to its end
  1    the system failed, as when a disk is full
  2    bad input; nothing was written
  3    not to be trusted; the best state is saved and labelled so
  130  interrupted, and saved";

/// Whole fields, calibrated parameters and error bars for flow in porous ground.
#[derive(Parser)]
#[command(name = "porepinn", version, after_help = EXAMPLES, max_term_width = 110)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// Print results as JSON
    #[arg(long, global = true)]
    pub json: bool,
    /// Print no progress, notes or summary; warnings and errors still show
    #[arg(long, short, global = true)]
    pub quiet: bool,
    /// The number of threads [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
}

#[derive(Subcommand)]
pub enum Command {
    /// List the built-in cases and models
    List,
    /// Solve a case, and save the run with its report
    #[command(after_help = EXAMPLES)]
    Run {
        #[command(flatten)]
        job: JobArgs,
        /// The folder to save in [default: a new one under runs/]
        #[arg(long, short, value_name = "DIR")]
        out: Option<PathBuf>,
        /// Replace an earlier run in that folder, and no other file
        #[arg(long, alias = "force", requires = "out")]
        overwrite: bool,
        /// Go on from the last checkpoint in that folder
        #[arg(long, requires = "out", conflicts_with = "overwrite")]
        resume: bool,
        /// Leave out report.html and its figures
        #[arg(long)]
        no_report: bool,
    },
    /// Print or export a saved run's values at points
    #[command(
        after_help = "Examples:\n  porepinn predict flow --points points.csv\n  porepinn predict flow --grid 101x201 --quantities 'p,dx(p),flux_fracture_y' --out flow.vtu"
    )]
    Predict {
        /// The folder of the run
        dir: PathBuf,
        /// A table with a column for each coordinate
        #[arg(long, value_name = "FILE", required_unless_present = "grid")]
        points: Option<String>,
        /// A grid over the domain: one count, or one for each axis, as in 101x51
        #[arg(long, value_name = "COUNTS", value_delimiter = 'x', conflicts_with = "points")]
        grid: Vec<usize>,
        /// Fields, derived quantities and expressions such as dx(p), or `all` [default: the main ones]
        #[arg(long, value_name = "NAME,...")]
        quantities: Vec<String>,
        /// A .csv, .npz, .vtu or .pvd file to write in place of printing
        #[arg(long, short, value_name = "FILE")]
        out: Option<PathBuf>,
        /// Replace that file
        #[arg(long, alias = "force", requires = "out")]
        overwrite: bool,
        #[command(flatten)]
        table: TableArgs,
    },
    /// Rank runs on the same readings, by an information criterion that allows for correlated residuals
    Compare {
        /// The folders of the runs
        #[arg(required = true, num_args = 2.., value_name = "DIR")]
        dirs: Vec<PathBuf>,
    },
    /// Show a case's equations, units and points, and look for mistakes, without solving
    Check {
        #[command(flatten)]
        job: JobArgs,
    },
    /// Write a commented case file to start from
    New {
        /// The file to write [default: print it]
        file: Option<PathBuf>,
        /// Copy this built-in case, with its parameters listed
        #[arg(long, value_name = "CASE")]
        from: Option<String>,
    },
    /// Run a grid of seeds, settings and parameters into one table; repeating it resumes
    #[command(
        after_help = "Examples:\n  porepinn sweep large-strain --vary recipe=plain,l-laaf --vary loss_weight=0.5,0.9 --seeds 0..2 --out study\n  parallel porepinn sweep large-strain --seeds 0..99 --out study --threads 1 --shard {}/8 ::: 1 2 3 4 5 6 7 8"
    )]
    Sweep {
        #[command(flatten)]
        job: JobArgs,
        /// A parameter or setting and the values to try
        #[arg(long, value_name = "NAME=A,B,...")]
        vary: Vec<String>,
        /// The seeds: a list, or FIRST..LAST with both included
        #[arg(long, value_name = "SEEDS", conflicts_with = "seed")]
        seeds: Option<String>,
        /// Make only the I-th of N shares of the runs, counting from 1
        #[arg(long, value_name = "I/N", default_value = "1/1")]
        shard: String,
        /// The folder of the runs and the tables
        #[arg(long, short, value_name = "DIR")]
        out: PathBuf,
        /// Leave out each run's own report.html
        #[arg(long)]
        no_report: bool,
    },
    /// Print a script that completes commands in a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
pub struct JobArgs {
    /// A built-in name, a RON case file, or the folder of a run to repeat
    pub case: String,
    /// A table of readings, in place of the case's own; may be repeated
    #[arg(long, value_name = "FILE")]
    pub observations: Vec<String>,
    /// Change a parameter or a setting, or the noise, duration or options
    #[arg(long, value_name = "NAME=VALUE")]
    pub set: Vec<String>,
    /// Fit these parameters
    #[arg(long, value_name = "NAME[=GUESS],...", value_delimiter = ',')]
    pub fit: Vec<String>,
    /// Fit a parameter inside these bounds
    #[arg(long, value_name = "NAME=LOW:HIGH")]
    pub bounds: Vec<String>,
    /// Fit a parameter with this normal prior
    #[arg(long, value_name = "NAME=MEAN:SD")]
    pub prior: Vec<String>,
    /// Hold parameters that the case fits
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    pub fix: Vec<String>,
    /// Fit the readings that look like gross errors too
    #[arg(long)]
    pub keep_outliers: bool,
    /// Fit only the early readings, and check the forecast on the rest: a share, or all after a time such as 200d
    #[arg(long, value_name = "SHARE|TIME", num_args = 0..=1, default_missing_value = "0.3")]
    pub hold_out: Option<String>,
    /// Report the time at which a quantity reaches a value
    #[arg(long, value_name = "NAME=VALUE")]
    pub target: Vec<String>,
    /// auto, dann, l-laaf or plain [default: auto]
    #[arg(long, value_name = "NAME")]
    pub recipe: Option<String>,
    /// The seed of every random choice [default: 0]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// The error wanted, relative to each field's variation [default: go on while digits come cheaply]
    #[arg(long, value_name = "T", allow_negative_numbers = true)]
    pub tolerance: Option<String>,
    /// Stop after so long, with the best state so far
    #[arg(long, value_name = "SECONDS", allow_negative_numbers = true)]
    pub time_limit: Option<String>,
    /// Begin from the fields of this finished run
    #[arg(long, value_name = "DIR")]
    pub warm_start: Option<PathBuf>,
    /// The noise of readings that have no sigma column [default: estimated]
    #[arg(long, value_name = "VALUE", requires = "observations", allow_negative_numbers = true)]
    pub sigma: Option<String>,
    #[command(flatten)]
    pub table: TableArgs,
}

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "Reading tables")]
pub struct TableArgs {
    /// The header or number of a coordinate's or quantity's column, as in t='2 (min)'; a leading - changes the sign.
    /// Give it once, or once for each file in turn; given several times for one file, it reads that many columns
    #[arg(long, value_name = "NAME=COLUMN")]
    pub column: Vec<String>,
    /// A coordinate that all rows share; give it once, or once for each file in turn
    #[arg(long, value_name = "NAME=VALUE")]
    pub at: Vec<String>,
    /// Keep only the rows with this value in this column; once, or for each file
    #[arg(long, value_name = "COLUMN=VALUE")]
    pub only: Vec<String>,
    /// Keep only the rows with a coordinate in this range
    #[arg(long, value_name = "NAME=FIRST:LAST")]
    pub window: Vec<String>,
    /// The date and time of t = 0, for a column of dates
    #[arg(long, value_name = "DATE")]
    pub start: Option<String>,
    /// The zone of times that state none, as in Europe/Berlin or +01:00
    #[arg(long, value_name = "ZONE", allow_hyphen_values = true)]
    pub time_zone: Option<String>,
    /// The reading at which the quantity is zero, such as a well's static level; once, or for each file
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true)]
    pub datum: Vec<String>,
    /// The sheet of a workbook, by name or number; once, or for each file
    #[arg(long, value_name = "SHEET")]
    pub sheet: Vec<String>,
    /// The encoding of a text file that is not UTF-8, as in windows-1252
    #[arg(long, value_name = "LABEL")]
    pub encoding: Option<String>,
    /// The decimal mark, where the table leaves it in doubt
    #[arg(long, value_name = "MARK")]
    pub decimal: Option<char>,
    /// The order of dates, where the table leaves it in doubt
    #[arg(long, value_name = "ORDER")]
    pub date_order: Option<DateOrder>,
    /// A further mark for a missing value
    #[arg(long, value_name = "MARK", allow_hyphen_values = true)]
    pub missing: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum DateOrder {
    #[value(name = "day-first")]
    Day,
    #[value(name = "month-first")]
    Month,
    #[value(name = "year-first")]
    Year,
}
