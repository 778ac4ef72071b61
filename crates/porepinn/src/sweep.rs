//! A grid of runs over seeds, settings and parameters, gathered into one table.
//!
//! Each run has a folder that is named after everything it was given. A sweep therefore resumes,
//! grows and splits over machines with no record of its own.

use std::path::PathBuf;

use porepinn_io::{Error, Folder, text_csv};
use porepinn_report::{Axis, Chart, Series, Style, Table, number, page};
use porepinn_solver::{Observer, Status};
use serde_json::Value;

use crate::store::{FIGURES, PAGE, SUMMARY, can_go_on};
use crate::{Existing, Job, Output, Setup, interrupt};

/// The most runs in a sweep.
pub const MAX_RUNS: usize = 100_000;

/// A job to run for every combination of some values.
#[derive(Clone, Debug)]
pub struct Sweep {
    /// What the runs share.
    pub job: Job,
    /// Each name that varies, with its values.
    pub vary: Vec<(String, Vec<String>)>,
    /// The seeds over which each combination is averaged.
    pub seeds: Vec<u64>,
    /// The folder that holds the runs and the tables.
    pub folder: PathBuf,
    /// Which of how many equal shares of the runs to make here, from zero.
    pub shard: (usize, usize),
    /// Whether each run gets its own report.html.
    pub pictures: bool,
}

/// A run that has ended: its values, the seed last, and its report.json.
struct Ended {
    values: Vec<String>,
    summary: Value,
}

impl Ended {
    fn is_trusted(&self) -> bool {
        serde_json::from_value(self.summary["status"].clone()).is_ok_and(Status::is_success)
    }

    fn figures(&self) -> Vec<(String, f64)> {
        let (summary, measure) = (&self.summary, self.summary["measure"].as_str().unwrap_or_default());
        let each = |group: &str, key: &str, prefix: &str| -> Vec<_> {
            let entries = summary[group].as_object().into_iter().flatten();
            entries.map(|(name, entry)| (format!("{prefix}{name}"), entry[key].as_f64().unwrap_or(f64::NAN))).collect()
        };
        let own = ["residual", "seconds"].map(|key| (key.to_string(), summary[key].as_f64().unwrap_or(f64::NAN)));
        [
            each("errors", measure, &format!("{measure}:")),
            each("parameters", "value", "parameter:"),
            each("parameters", "std_error", "std_error:"),
            own.into(),
        ]
        .concat()
    }

    fn figure(&self, name: &str) -> f64 {
        self.figures().into_iter().find(|entry| entry.0 == name).map_or(f64::NAN, |entry| entry.1)
    }
}

/// The mean and the sample standard deviation of a figure.
fn spread(runs: &[Ended], name: &str) -> (f64, f64) {
    let (values, count): (Vec<_>, _) = (runs.iter().map(|run| run.figure(name)).collect(), runs.len() as f64);
    let mean = values.iter().sum::<f64>() / count;
    (mean, (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0)).sqrt())
}

impl Sweep {
    fn cell(&self, mut index: usize) -> Result<(Vec<String>, Setup, PathBuf), Error> {
        let seeds = ("seed".to_string(), self.seeds.iter().map(u64::to_string).collect());
        let mut values = Vec::new();
        for (_, choices) in self.vary.iter().chain([&seeds]).rev() {
            values.insert(0, choices[index % choices.len()].clone());
            index /= choices.len();
        }
        let mut changes = self.vary.iter().chain([&seeds]).zip(&values);
        let setup = changes.try_fold(self.job.clone(), |job, ((name, _), value)| job.set(name, value))?.prepare()?;
        let label: String =
            values.join("_").chars().filter(|&c| c.is_ascii_alphanumeric() || "_.-".contains(c)).take(60).collect();
        let folder = self.folder.join(format!("run_{label}_{:08x}", setup.inputs.fingerprint()));
        Ok((values, setup, folder))
    }

    /// Makes this shard's runs that have not ended, then writes the tables of all that have.
    /// Returns the table of means, and the status of the worst run.
    pub fn run(&self, observer: &mut dyn Observer) -> Result<(Table, Status), Error> {
        let count = self.vary.iter().fold(self.seeds.len(), |count, entry| count.saturating_mul(entry.1.len()));
        if !(1..=MAX_RUNS).contains(&count) {
            return Err(Error::input(format!("the sweep has {count} runs; give 1 to {MAX_RUNS}")));
        }
        for (index, (name, _)) in self.vary.iter().enumerate() {
            if name == "seed" {
                return Err(Error::input("each combination is averaged over seeds; give them with --seeds"));
            } else if self.vary[..index].iter().any(|earlier| earlier.0 == *name) {
                return Err(Error::input(format!("`{name}` is varied twice; list all its values in one --vary")));
            }
        }
        let cells = (0..count).map(|index| self.cell(index).map(|(values, _, folder)| (values, folder)));
        let cells: Vec<_> = cells.collect::<Result<_, _>>()?;
        let is_run = self.folder.join(SUMMARY).exists();
        if Folder::is_occupied(&self.folder) && (is_run || !Folder::is_ours(&self.folder)) {
            return Err(Error::input(format!(
                "{} holds other files; choose a new or empty folder",
                self.folder.display()
            )));
        }
        let folder = Folder::claim(&self.folder)?;
        let read = |(values, folder): &(Vec<String>, PathBuf)| {
            let summary: Value = serde_json::from_slice(&std::fs::read(folder.join(SUMMARY)).ok()?).ok()?;
            let status = serde_json::from_value(summary["status"].clone()).ok()?;
            Some((Ended { values: values.clone(), summary }, status))
        };
        for index in (self.shard.0..count).step_by(self.shard.1.max(1)) {
            if read(&cells[index]).is_none_or(|(_, status)| can_go_on(status)) {
                let (values, setup, folder) = self.cell(index)?;
                observer.note(&format!("run {} of {count}: {}", index + 1, values.join(", ")));
                let output = Output { folder, existing: Existing::Resume, pictures: self.pictures };
                if setup.solve_into(&output, observer)?.solution.status == Status::Interrupted
                    || interrupt::is_requested()
                {
                    break;
                }
            }
        }
        let (ended, statuses): (Vec<_>, Vec<Status>) = cells.iter().filter_map(read).unzip();
        let own = || statuses.iter().copied();
        let worst = own()
            .find(|&status| status == Status::Interrupted)
            .or(interrupt::is_requested().then_some(Status::Interrupted))
            .or(own().find(|status| !status.is_success()));
        Ok((self.write(&folder, &ended, count)?, worst.unwrap_or(Status::Converged)))
    }

    fn write(&self, folder: &Folder, ended: &[Ended], count: usize) -> Result<Table, Error> {
        let mut figures: Vec<String> = Vec::new();
        for (name, _) in ended.iter().flat_map(Ended::figures) {
            figures.extend((!figures.contains(&name)).then_some(name));
        }
        let varied = self.vary.len();
        let header = |own: [&str; 2], figures: Vec<String>| {
            [self.vary.iter().map(|entry| entry.0.clone()).collect(), own.map(String::from).into(), figures].concat()
        };
        let cell = |value: f64| if value.is_nan() { String::new() } else { format!("{value:e}") };
        let row = |run: &Ended| {
            let status = run.summary["status"].as_str().unwrap_or_default().to_string();
            [run.values.clone(), vec![status], figures.iter().map(|name| cell(run.figure(name))).collect()].concat()
        };
        folder.write(
            "runs.csv",
            text_csv([header(["seed", "status"], figures.clone())].into_iter().chain(ended.iter().map(row))),
        )?;

        let groups: Vec<_> = ended.chunk_by(|a, b| a.values[..varied] == b.values[..varied]).collect();
        let rows = |show: &dyn Fn((f64, f64)) -> Vec<String>| -> Vec<_> {
            let row = |runs: &&[Ended]| {
                let counts =
                    [runs.len(), runs.iter().filter(|run| run.is_trusted()).count()].map(|count| count.to_string());
                let means: Vec<_> = figures.iter().flat_map(|name| show(spread(runs, name))).collect();
                [&runs[0].values[..varied], &counts, &means].concat()
            };
            groups.iter().map(row).collect()
        };
        let both = figures.iter().flat_map(|name| [format!("{name}:mean"), format!("{name}:sd")]).collect();
        let exact = rows(&|(mean, sd)| vec![cell(mean), cell(sd)]);
        folder.write("summary.csv", text_csv([header(["runs", "trusted"], both)].into_iter().chain(exact)))?;

        let table = Table {
            title: format!("Mean and standard deviation over seeds; {} of {count} runs have ended", ended.len()),
            header: header(["runs", "trusted"], figures.clone()),
            rows: rows(&|(mean, sd)| {
                vec![if sd.is_nan() { number(mean) } else { format!("{} ± {}", number(mean), number(sd)) }]
            }),
        };
        let charts = figures.iter().map(|name| self.chart(&groups, name).figure(name)).collect();
        let title = format!("Sweep of {}", self.job.file.name);
        let page = page(&title, &self.job.file.case.description, &[table.clone(), self.assumed()?], charts);
        page.figures
            .iter()
            .try_for_each(|figure| folder.write(&format!("{FIGURES}/{}.svg", figure.name), &figure.svg))?;
        folder.write(PAGE, &page.html)?;
        Ok(table)
    }

    /// What the first run assumes, and so the others too.
    pub(crate) fn assumed(&self) -> Result<Table, Error> {
        Ok(self.cell(0)?.1.assumed_table())
    }

    /// One figure of every run, and its mean, against the combination.
    fn chart(&self, groups: &[&[Ended]], name: &str) -> Chart {
        let labels: Vec<_> = groups.iter().map(|runs| runs[0].values[..self.vary.len()].join(", ")).collect();
        let names: Vec<_> = self.vary.iter().map(|entry| entry.0.as_str()).collect();
        let each = groups
            .iter()
            .enumerate()
            .flat_map(|(index, runs)| runs.iter().map(move |run| (index as f64, run.figure(name))));
        let means = groups.iter().enumerate().map(|(index, runs)| (index as f64, spread(runs, name).0));

        Chart {
            title: name.into(),
            x: Axis::categories(names.join(", "), labels),
            y: if name.starts_with("parameter:") { Axis::linear(name) } else { Axis::log(name) },
            series: vec![Series::new("each seed", Style::Dots, each), Series::new("mean", Style::Line, means)],
        }
    }
}
