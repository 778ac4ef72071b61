//! A job with its files read and everything checked.

use std::path::Path;

use porepinn_io::table::Origin;
use porepinn_io::{Assumed, Assumption, CaseFile, Error, Inputs, Record, merge};
use porepinn_physics::case::VERSION;
use porepinn_physics::{Built, Case, Problem, Readings, TIME, Truth};
use porepinn_solver::{Settings, Surrogate};

use crate::Job;
use crate::assumptions::shared_units;
use crate::outliers::Rows;
use crate::record::unbounded;

/// How many times longer than its readings an open-ended record is solved for, to allow forecasts.
const HORIZON: f64 = 10.0;

/// All that a solve needs.
#[derive(Clone)]
pub struct Setup {
    /// The built-in name or the file's stem.
    pub name: String,
    /// The case, with every change.
    pub case: Case,
    /// What the solver gets.
    pub problem: Problem,
    /// The readings that are forecast, and that the solver does not get.
    pub held_out: Vec<Readings>,
    /// The solver's settings.
    pub settings: Settings,
    /// What scores the run.
    pub truth: Truth,
    /// Remarks on columns that gave nothing.
    pub notes: Vec<String>,
    pub(crate) inputs: Inputs,
    pub(crate) warm: Option<Surrogate>,
    /// The tables that were read, to name the row of a reading.
    pub(crate) tables: Vec<Rows>,
}

fn settings(file: &CaseFile) -> Result<Settings, Error> {
    let mut settings = Settings::default();
    let set = file.case.settings.iter().try_for_each(|(name, value)| settings.set(name, &value.0));
    set.map(|()| settings).map_err(|error| file.locate(error))
}

impl Job {
    /// Reads the job's files and checks everything that can be checked without solving.
    pub fn prepare(&self) -> Result<Setup, Error> {
        let mut file = self.file.clone();
        let (settings, given) = (settings(&file)?, !self.observations.is_empty());
        if given {
            file.case.synthetic = None;
        }
        let own = std::mem::take(&mut file.case.observations);
        let mut sources = if given { self.observations.clone() } else { own };
        match (&self.noise, &mut file.case.synthetic) {
            (None, _) => {}
            (noise, Some(synthetic)) => synthetic.noise.clone_from(noise),
            _ if sources.is_empty() => {
                return Err(Error::input("`noise` is set, but no readings are made or read; remove it"));
            }
            (noise, None) => sources.iter_mut().for_each(|source| source.sigma.clone_from(noise)),
        }
        let (Built { problem, truth }, mut record) = self.read_tables(&mut file, &sources)?;
        let span = problem.axes.time.filter(|_| problem.axes.open_ended && file.case.time.is_none());
        let (mut origin, mut reference) = (record.origin.map(|origin| origin.to_string()), Vec::new());
        for source in std::mem::take(&mut file.case.reference) {
            let table = file.table(&source, Some(&problem))?;
            reference.extend(Record::read(&table, &source, &unbounded(&problem, &file.case), false)?.readings);
        }
        let tables = record.lines.into_iter().zip(&record.readings).map(Rows::new).collect();
        if let Some(saved) = &self.saved {
            reference.extend_from_slice(&saved.reference);
            if !given && file.case.synthetic.is_none() {
                (record.readings, record.units, origin) =
                    (saved.readings.clone(), saved.units.clone(), saved.origin.clone());
                let is_of_value = |it: &&Assumption| {
                    matches!(it.kind, Assumed::Default | Assumed::Unit)
                        && problem.parameters.iter().any(|p| p.name == it.subject)
                };
                record.assumptions = saved.assumptions.iter().filter(|it| !is_of_value(it)).cloned().collect();
            }
        }
        if let Some((start, end)) = span {
            let last =
                record.readings.iter().flat_map(|set| &set.points).map(|point| point[TIME]).fold(start, f64::max);
            if 2.0 * last > end {
                let time = |si| format!("{:?} {}", problem.axes.units[TIME].from_si(si), problem.axes.units[TIME]);
                file.case.time = Some((time(start).as_str().into(), time(HORIZON * last).as_str().into()));
            }
        }
        if let Some(plan) = &file.case.synthetic {
            let made = truth.readings(&problem, plan, settings.seed.unwrap_or(0));
            record.readings.extend(made.map_err(|error| file.locate(error))?);
        }

        // The time limit says when to stop, not what to solve.
        file.case.settings.remove("time_limit");
        file.case.version = Some(VERSION);
        let inputs = Inputs {
            case: file.case.to_ron(),
            readings: merge(record.readings),
            reference: merge(reference),
            shared_units: shared_units(&file.case, &problem, &record.units),
            units: record.units,
            origin,
            assumptions: [self.assumed_values(&file.case, &problem), record.assumptions].concat(),
        };
        let name = Path::new(&file.name).file_stem().unwrap_or_default().to_string_lossy();
        let setup =
            Setup { settings, tables, notes: record.notes, warm: self.warm.clone(), ..Setup::restore(&name, inputs)? };
        porepinn_solver::check(&setup.problem, &setup.settings, setup.warm.as_ref())
            .map_err(|error| file.locate(error))?;
        // The system's limit only refuses. As a setting it would steer the solve, and the bits with it.
        if let Some(bytes) = crate::memory::limit() {
            let capped = Settings { memory: Some(bytes / 1e9), ..setup.settings.clone() };
            porepinn_solver::check(&setup.problem, &capped, None)
                .map_err(|error| Error::input(format!("{}: {error} on a system that allows more", file.name)))?;
        }
        crate::target::check(&setup).map_err(|error| file.locate(error))?;
        Ok(setup)
    }
}

impl Setup {
    /// What the result rests on that the user did not state.
    pub fn assumptions(&self) -> &[Assumption] {
        &self.inputs.assumptions
    }

    /// The date of t = 0, if the readings came with one.
    pub fn origin(&self) -> Option<Origin> {
        Origin::parse(self.inputs.origin.as_deref()?)
    }

    /// Builds the problem that `inputs` describe. A new run and a reopened one both come this way,
    /// so they cannot differ.
    pub(crate) fn restore(name: &str, inputs: Inputs) -> Result<Self, Error> {
        let file = CaseFile::parse(name, &inputs.case, Path::new(""))?;
        let (settings, case) = (settings(&file)?, file.case);
        let Built { mut problem, mut truth } = case.build()?;
        problem.readings.clone_from(&inputs.readings);
        // The first file to state a unit sets that of the results.
        for (name, unit) in inputs.units.iter().rev().chain(&inputs.shared_units) {
            match (problem.quantity(name), (0..=TIME).find(|&axis| problem.axes.name(axis) == *name)) {
                (_, Some(axis)) => problem.axes.units[axis] = unit.clone(),
                (Ok(index), _) => problem.quantities[index].unit = unit.clone(),
                _ => {}
            }
        }
        let held_out = crate::hold_out::split(&mut problem, &case)?;
        // A model's own solution is no truth where its parameters are what the readings must tell.
        let fits = !(case.fit.is_empty() && case.unknowns.is_empty());
        if fits && case.synthetic.is_none() && case.exact.is_empty() && case.solution.is_empty() {
            truth = Truth::default();
        }
        Ok(Self {
            name: name.into(),
            case,
            problem,
            held_out,
            settings,
            truth,
            notes: Vec::new(),
            inputs,
            warm: None,
            tables: Vec::new(),
        })
    }
}
