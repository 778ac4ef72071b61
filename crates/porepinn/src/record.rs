//! The readings of all a job's tables.

use std::path::Path;

use porepinn_io::{Assumed, CaseFile, Error, Record};
use porepinn_physics::case::{Fit, Source};
use porepinn_physics::{Built, Case, Problem};

use crate::Job;

/// A problem whose time has no end, if readings may lengthen it.
pub(crate) fn unbounded(problem: &Problem, case: &Case) -> Problem {
    let mut problem = problem.clone();
    if problem.axes.open_ended && case.time.is_none() {
        problem.axes.time = problem.axes.time.map(|(start, _)| (start, f64::INFINITY));
    }
    problem
}

impl Job {
    /// Builds a case and reads its tables. Where they hold levels, the case gains their datum to fit.
    pub(crate) fn read_tables(&self, file: &mut CaseFile, sources: &[Source]) -> Result<(Built, Record), Error> {
        let built = file.case.build().map_err(|error| file.locate(error))?;
        let problem = unbounded(&built.problem, &file.case);
        let record = self.gather(file, sources, &problem)?;
        let Some((level, guess)) = record.levels.iter().find_map(|level| Some((level, level.guess?))) else {
            return Ok((built, record));
        };
        let name = &level.datum;
        if record.levels.len() > 1 || !level.is_one_place {
            return Err(Error::input(format!(
                "the readings are levels, and each well may rest at its own; give --datum VALUE for each, or --fit {name} if they share one"
            )));
        }
        let quantity = problem.quantities.iter().find(|quantity| quantity.datum.as_ref() == Some(name));
        let stated = quantity.and_then(|quantity| record.units.iter().find(|entry| entry.0 == quantity.name));
        let unit =
            stated.map(|entry| entry.1.clone()).or(quantity.map(|quantity| quantity.unit.clone())).unwrap_or_default();
        let guess = unit.from_si(guess);
        file.case.fit.insert(name, Fit { guess: Some(format!("{guess:?} {unit}").as_str().into()), ..Fit::default() });
        let (built, mut record) = self.read_tables(file, sources)?;
        let text =
            format!("the readings are taken as levels above a datum, so it is fitted; --set {name}=VALUE holds it");
        record.assumptions.push(Assumed::Sign.of(name, text));
        Ok((built, record))
    }

    fn gather(&self, file: &CaseFile, sources: &[Source], problem: &Problem) -> Result<Record, Error> {
        let (mut all, mut origins) = (Record::default(), Vec::new());
        let needs_time_unit = problem.axes.open_ended && !self.names_time_unit();
        for source in sources {
            let table = match self.observations.is_empty() {
                true => file.table(source, Some(problem))?,
                false => CaseFile::table_in(Path::new(""), source, Some(problem))?,
            };
            let Record { readings, lines, units, notes, assumptions, origin, levels } =
                Record::read(&table, source, problem, needs_time_unit)?;
            all.readings.extend(readings);
            all.lines.extend(lines);
            all.units.extend(units.into_iter().filter(|entry| file.case.units.get(&entry.0).is_none()));
            all.notes.extend(notes);
            all.levels.extend(levels);
            origins.extend(origin);
            for assumption in assumptions {
                all.assumptions.extend((!all.assumptions.contains(&assumption)).then_some(assumption));
            }
        }
        // Records that count from different days have no calendar in common.
        all.origin = origins.first().filter(|first| origins.iter().all(|other| other == *first)).cloned();
        Ok(all)
    }
}
