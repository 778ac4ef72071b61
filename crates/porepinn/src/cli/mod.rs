//! The command line.
//!
//! It offers every model that is linked into the program, so a crate with its own model needs only:
//!
//! ```no_run
//! fn main() -> std::process::ExitCode {
//!     porepinn::cli::main()
//! }
//! ```

mod args;
mod describe;
mod options;
mod signals;
mod terminal;

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use porepinn_io::{Error, Folder, write_atomic};
use porepinn_report::Table;
use porepinn_solver::{Observer, Status};
use serde_json::{Value, json};

use crate::summary::table;
use crate::{Existing, Output, Prediction, Rank, Run, Setup, Sweep, interrupt};
use args::{Cli, Command};
use terminal::{Watcher, say};

/// Runs the command that the program was started with.
pub fn main() -> ExitCode {
    let cli = Cli::parse();
    if let Some(threads) = cli.threads {
        // A program that embeds this one may have made the pool already.
        let _ = rayon::ThreadPoolBuilder::new().num_threads(threads.into()).build_global();
    }
    let code = match cli.execute() {
        Ok(Status::Interrupted) => 130,
        Ok(_) if interrupt::is_requested() => 130,
        Ok(status) => 3 * u8::from(!status.is_success()),
        Err(error) => {
            say(format_args!("error: {error}"));
            if cli.json {
                let _ = print(format!("{:#}\n", json!({"status": "error", "error": error.to_string()})));
            }
            if matches!(error, Error::Input(_)) { 2 } else { 1 }
        }
    };
    code.into()
}

/// Writes to stdout. A reader that has seen enough, such as `head`, is no failure.
fn emit(fill: impl FnOnce(&mut dyn Write) -> std::io::Result<()>) -> Result<(), Error> {
    let mut out = std::io::stdout().lock();
    match fill(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(Error::writing(Path::new("the output"), error)),
        _ => Ok(()),
    }
}

fn print(text: impl AsRef<[u8]>) -> Result<(), Error> {
    emit(|out| out.write_all(text.as_ref()))
}

/// Says on stderr whatever stands against trusting a run.
fn warn(run: &Run) {
    run.solution.warnings.iter().for_each(|warning| say(format_args!("warning: {warning}")));
    if !run.solution.status.is_success() {
        say(format_args!("NOT TO BE TRUSTED ({}): {}", run.solution.status.name(), run.solution.verdict));
    }
}

impl Cli {
    fn show(&self, tables: &[Table]) -> Result<(), Error> {
        print(if self.json { format!("{:#}\n", terminal::json(tables)) } else { terminal::text(tables) })
    }

    fn note(&self, text: impl std::fmt::Display) {
        if !self.quiet {
            say(text);
        }
    }

    fn execute(&self) -> Result<Status, Error> {
        match &self.command {
            Command::List => self.show(&describe::list()?)?,
            Command::Run { job, out, overwrite, resume, no_report } => {
                let setup = job.job()?.prepare()?;
                let folder = out.clone().map_or_else(|| Folder::fresh(Path::new("runs"), &setup.name), Ok)?;
                let existing = match (overwrite, resume) {
                    (true, _) => Existing::Overwrite,
                    (_, true) => Existing::Resume,
                    _ => Existing::Refuse,
                };
                return self.run(setup, &Output { folder, existing, pictures: !no_report });
            }
            Command::Predict { dir, points, grid, quantities, out, overwrite, table } => {
                let (run, names): (_, Vec<_>) =
                    (Run::open(dir)?, quantities.iter().flat_map(|text| options::list(text)).collect());
                let prediction = match points {
                    Some(file) => run.predict_table(&table.source(file, (0, 1))?, &names)?,
                    None => run.predict_grid(grid, &names)?,
                };
                match out {
                    Some(path) => {
                        signals::listen();
                        match prediction.export(path, *overwrite) {
                            Err(_) if interrupt::is_requested() => return Ok(Status::Interrupted),
                            result => result?,
                        }
                    }
                    None => self.print_prediction(&prediction)?,
                }
                if !prediction.units.is_empty() {
                    let units: Vec<_> =
                        prediction.units.iter().map(|(name, unit)| format!("{name} in {unit}")).collect();
                    self.note(format_args!("units: {}", units.join(", ")));
                }
                for it in run.setup.assumptions().iter().chain(&prediction.assumptions) {
                    self.note(format_args!("assumed of {}: {}", it.subject, it.text));
                }
                warn(&run);
                return Ok(if run.solution.status.is_success() { Status::Converged } else { Status::NotConverged });
            }
            Command::Compare { dirs } => self.compare(dirs)?,
            Command::Check { job } => self.check(&job.job()?.prepare()?)?,
            Command::New { file, from } => match (describe::new(from.as_deref())?, file) {
                (text, None) => print(text)?,
                (_, Some(path)) if path.exists() => {
                    return Err(Error::input(format!("{} exists; choose another name", path.display())));
                }
                (text, Some(path)) => write_atomic(path, |out| out.write_all(text.as_bytes()))?,
            },
            Command::Sweep { job, vary, seeds, shard, out, no_report } => {
                let varied = |text: &String| {
                    options::pair("vary", text).map(|(name, values)| (name.into(), options::list(values)))
                };
                let sweep = Sweep {
                    vary: vary.iter().map(varied).collect::<Result<_, _>>()?,
                    seeds: seeds.as_deref().map_or(Ok(vec![job.seed.unwrap_or(0)]), options::seeds)?,
                    shard: options::shard(shard)?,
                    job: job.job()?,
                    folder: out.clone(),
                    pictures: !no_report,
                };
                let (table, status) = sweep.run(&mut Watcher::new(self.quiet))?;
                self.note(&table.title);
                self.show(&[Table { title: "Means".into(), ..table }, sweep.assumed()?])?;
                if !status.is_success() {
                    say(format_args!("NOT TO BE TRUSTED: some runs are {}; runs.csv says which", status.name()));
                }
                return Ok(status);
            }
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(*shell, &mut Self::command(), "porepinn", &mut script);
                print(script)?;
            }
        }
        Ok(Status::Converged)
    }

    fn run(&self, setup: Setup, output: &Output) -> Result<Status, Error> {
        let mut watcher = Watcher::new(self.quiet);
        setup.notes.iter().for_each(|note| watcher.note(note));
        let run = setup.solve_into(output, &mut watcher)?;
        drop(watcher);
        let solution = &run.solution;
        if self.json {
            print(format!("{:#}\n", run.summary()))?;
        } else if !self.quiet {
            let tables =
                terminal::text(&[&run.fit_tables()[..], &run.result_tables(), &[run.setup.assumed_table()]].concat());
            let gap = if tables.is_empty() { "" } else { "\n" };
            print(format!(
                "{} in {:.2} s: {}\n{gap}{tables}",
                solution.status.name(),
                solution.seconds,
                solution.verdict
            ))?;
        }
        warn(&run);
        self.note(format_args!("saved in {}", output.folder.display()));
        Ok(solution.status)
    }

    fn compare(&self, folders: &[PathBuf]) -> Result<(), Error> {
        let open = |folder: &PathBuf| Run::open(folder).map(|run| (folder.display().to_string(), run));
        let ranks = crate::compare(&folders.iter().map(open).collect::<Result<Vec<_>, _>>()?)?;
        if self.json {
            return print(format!("{:#}\n", json!({"ranking": ranks})));
        }
        let row = |Rank { run, fitted, difference, weight, correlation, evidence, .. }| {
            vec![
                run,
                fitted.join(", "),
                format!("{difference:.1}"),
                format!("{weight:.3}"),
                format!("{correlation:.2}"),
                evidence.into(),
            ]
        };
        let header = ["run", "fitted", "criterion above the best", "weight", "correlation", "evidence against it"];
        self.show(&[table("The best first", &header, ranks.into_iter().map(row))])
    }

    fn check(&self, setup: &Setup) -> Result<(), Error> {
        setup.notes.iter().for_each(|note| self.note(format_args!("note: {note}")));
        if !porepinn_solver::is_determined(&setup.problem)? && setup.problem.readings.is_empty() {
            if !self.json {
                self.show(&describe::check(setup))?;
            }
            return Err(Error::input(format!("{}: {}", setup.name, porepinn_solver::UNDETERMINED)));
        }
        self.show(&describe::check(setup))
    }

    fn print_prediction(&self, prediction: &Prediction) -> Result<(), Error> {
        if !self.json {
            return emit(|out| prediction.write_csv(false, out));
        }
        let mut columns: Value = prediction.columns.0.iter().map(|(name, values)| (name, json!(values))).collect();
        if prediction.origin.is_some() {
            columns["date"] = (0..prediction.columns.rows()).map(|row| prediction.date(row)).collect();
        }
        print(format!("{columns}\n"))
    }
}
