//! The time that each feature takes, through the command line and through the library.

use std::process::Stdio;

use ndarray::Array2;
use porepinn::io::Columns;
use porepinn::{Job, Output, Sweep};
use serde_json::json;

use crate::examples::example;
use crate::harness::statistics::time;
use crate::harness::workspace::execute;
use crate::harness::{Findings, Request, Result, Runner};

const METHOD: &str = "Seconds on all cores. The command line's include starting the process, and reading and writing \
    text; the library predicts from and into arrays. The solves themselves are timed by bench-all and calibration.";

/// A case in z and t that fits parameters, and so has error bands.
const INVERSE: &str = "nonlinear-consolidation-inverse";

#[derive(clap::Args)]
pub struct Options {
    /// The points and rows of the large jobs
    #[arg(long, value_name = "N", default_value_t = 1_000_000, value_parser = clap::value_parser!(u32).range(1000..))]
    points: u32,
}

struct Bench<'a> {
    runner: &'a Runner,
    findings: Findings,
}

/// Rows that fill the unit cube evenly.
fn scatter(count: usize, columns: usize) -> Array2<f64> {
    let strides = [0.819_172_513_396_164_4, 0.671_043_606_703_789_2, 0.549_700_477_901_970_2];
    Array2::from_shape_fn((count, columns), |(row, column)| ((row + 1) as f64 * strides[column]).fract())
}

impl Bench<'_> {
    fn command(&self, arguments: &[&str]) -> Result<String> {
        execute(self.runner.command().args(arguments).stdout(Stdio::null()))
    }

    fn record(&mut self, feature: &str, command_line: f64, library: f64) {
        self.findings.row("Seconds", json!({"feature": feature, "command line": command_line, "library": library}));
    }

    fn file(&self, names: &[&str], rows: &Array2<f64>) -> Result<String> {
        let columns = names.iter().zip(rows.columns()).map(|(name, column)| (name.to_string(), column.to_vec()));
        Ok(self.runner.table("scattered", &Columns(columns.collect()))?.display().to_string())
    }

    fn start_up(&mut self) -> Result {
        let seconds = time(21, || self.command(&["list"]))?;
        self.record("list the cases", seconds, time(21, || Ok(porepinn::physics::built_in_cases()?))?);
        self.findings.at_most("start-up of list (ms)", 1e3 * seconds, 20.0);
        Ok(())
    }

    /// Predicts fields that exist on the whole unit square.
    fn predict(&mut self, what: &str, request: &Request, axes: [&str; 2], fields: &[&str], count: usize) -> Result {
        let (outcome, points) = (self.runner.run(request)?, scatter(count, 2));
        let (run, file, folder) = (outcome.open()?, self.file(&axes, &points)?, outcome.folder.display().to_string());
        let command_line =
            time(1, || self.command(&["predict", &folder, "--points", &file, "--quantities", &fields.join(",")]))?;
        let both = |field: &&str| Ok((run.values(field, points.view())?, run.deviations(field, points.view())?));
        let library = time(1, || fields.iter().map(both).collect::<Result<Vec<_>>>())?;
        self.record(&format!("predict {what} at {count} points"), command_line, library);
        Ok(())
    }

    fn read(&mut self, count: usize) -> Result {
        let file = self.file(&["z", "t", "u"], &scatter(count, 3))?;
        let command_line = time(1, || self.command(&["check", INVERSE, "--observations", &file]))?;
        let library = time(1, || Ok(Job::open(INVERSE)?.observations(&file).prepare()?))?;
        self.record(&format!("read and check {count} rows"), command_line, library);
        Ok(())
    }

    fn sweep(&mut self) -> Result {
        let folder = self.runner.scratch("sweep")?.display().to_string();
        let grid = ["--set=tolerance=1e-4", "--vary=lambda=0.2,0.4,0.8", "--seeds=0..1", "--no-report"];
        let arguments = [&["sweep", "large-strain", "--out", &folder], &grid[..]].concat();
        let command_line = [time(1, || self.command(&arguments))?, time(1, || self.command(&arguments))?];
        let sweep = Sweep {
            job: Job::open("large-strain")?.set("tolerance", 1e-4)?,
            vary: vec![("lambda".into(), ["0.2", "0.4", "0.8"].map(String::from).into())],
            seeds: vec![0, 1],
            folder: self.runner.scratch("sweep")?,
            shard: (0, 1),
            pictures: false,
        };
        for (feature, seconds) in
            ["sweep six runs", "resume that sweep when it has ended"].into_iter().zip(command_line)
        {
            self.record(feature, seconds, time(1, || Ok(sweep.run(&mut ())?))?);
        }
        Ok(())
    }

    /// Everything that a run costs besides its solve: scoring, saving, the report and an export.
    fn overhead(&mut self, case: &str) -> Result {
        let folder = self.runner.scratch("report")?;
        let [out, export] = [folder.clone(), folder.join("grid.npz")].map(|path| path.display().to_string());
        let whole = time(1, || {
            self.command(&["run", case, "--out", &out])?;
            self.command(&["predict", &out, "--grid=101", "--out", &export])
        })?;
        let run = porepinn::Run::open(&folder)?;
        let output = Output::new(self.runner.scratch("report")?);
        let library = time(1, || {
            run.save(&output)?;
            Ok(run.predict_grid(&[101], &[])?.export(export.as_ref(), false)?)
        })?;
        self.record(&format!("score, save, report and export {case}"), whole - run.solution.seconds, library);
        self.findings.at_most(format!("{case}: seconds that the report and an export add"), library, 1.0);
        Ok(())
    }
}

pub fn run(runner: &Runner, options: &Options) -> Result {
    let (mut bench, large) = (Bench { runner, findings: Findings::new("Features", METHOD) }, options.points as usize);
    let (forward, suction) = (Request::built_in("large-strain"), Request::case("suction", &example("suction")?));
    bench.start_up()?;
    for count in [100, large] {
        bench.predict("a field", &forward, ["z", "t"], &["u"], count)?;
        bench.predict("a calibrated field with its band", &Request::built_in(INVERSE), ["z", "t"], &["u"], count)?;
        bench.read(count)?;
    }
    let pressures = ["p_fracture", "p_matrix"];
    bench.predict("two continued fields with their bands", &suction, ["x", "y"], &pressures, large / 10)?;
    bench.sweep()?;
    ["large-strain", INVERSE, "dual-porosity-uc"].into_iter().try_for_each(|case| bench.overhead(case))?;
    bench.findings.publish(&runner.folder)
}
