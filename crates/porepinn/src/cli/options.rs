//! From the text of options to jobs and sources.

use porepinn_io::Error;
use porepinn_physics::case::{Fit, Map, Scalar, Source};

use super::args::{DateOrder, JobArgs, TableArgs};
use crate::{Job, MAX_RUNS, Run};

/// Splits `NAME=VALUE`.
pub(super) fn pair<'a>(option: &str, text: &'a str) -> Result<(&'a str, &'a str), Error> {
    let pair = text.split_once('=').map(|(name, value)| (name.trim(), value.trim()));
    pair.filter(|(name, value)| !name.is_empty() && !value.is_empty())
        .ok_or_else(|| Error::input(format!("--{option} {text}: expected a name, `=` and a value")))
}

/// Splits `NAME=FIRST:SECOND`.
fn ends<'a>(option: &str, text: &'a str) -> Result<(&'a str, (Scalar, Scalar)), Error> {
    let (name, both) = pair(option, text)?;
    let (first, second) = both
        .split_once(':')
        .ok_or_else(|| Error::input(format!("--{option} {text}: expected two values, as in {name}=1:2")))?;
    Ok((name, (first.into(), second.into())))
}

/// Splits at the commas that are outside brackets.
pub(super) fn list(text: &str) -> Vec<String> {
    let mut depth = 0;
    let parts = |character| {
        depth += i32::from("([".contains(character)) - i32::from(")]".contains(character));
        character == ',' && depth == 0
    };
    text.split(parts).map(|part| part.trim().into()).collect()
}

pub(super) fn seeds(text: &str) -> Result<Vec<u64>, Error> {
    let range = |part: &str| {
        let (first, last) = part.split_once("..").unwrap_or((part, part));
        let (first, last): (u64, u64) = (first.trim().parse().ok()?, last.trim_start_matches('=').trim().parse().ok()?);
        (last.checked_sub(first)? < MAX_RUNS as u64).then_some(first..=last)
    };
    let ranges: Option<Vec<_>> = text.split(',').map(range).collect();
    let ranges = ranges.ok_or_else(|| {
        Error::input(format!("--seeds {text}: expected a list such as 1,2,3 or 0..4, of up to {MAX_RUNS} seeds"))
    })?;
    Ok(ranges.into_iter().flatten().take(MAX_RUNS + 1).collect())
}

/// Reads `I/N`, and counts I from zero.
pub(super) fn shard(text: &str) -> Result<(usize, usize), Error> {
    let numbers = text
        .split_once('/')
        .and_then(|(index, count)| Some((index.parse::<usize>().ok()?.checked_sub(1)?, count.parse().ok()?)));
    numbers
        .filter(|(index, count)| index < count)
        .ok_or_else(|| Error::input(format!("--shard {text}: expected I/N with I from 1 to N, as in 2/8")))
}

/// The value for the `index`-th of `count` tables, of an option that is given once or once for each.
fn in_turn<'a>(what: &str, values: &[&'a str], (index, count): (usize, usize)) -> Result<Option<&'a str>, Error> {
    match values.len() {
        0 => Ok(None),
        given if given == 1 || given == count => Ok(Some(values[index % given])),
        given => Err(Error::input(format!(
            "{what} is given {given} times for {count} files; give it once, or once for each"
        ))),
    }
}

/// The values that an option such as `--at NAME=VALUE` gives to each name, in order.
fn by_name<'a>(option: &str, texts: &'a [String]) -> Result<Vec<(&'a str, Vec<&'a str>)>, Error> {
    let mut names: Vec<(&str, Vec<&str>)> = Vec::new();
    for text in texts {
        let (name, value) = pair(option, text)?;
        match names.iter_mut().find(|entry| entry.0 == name) {
            Some(entry) => entry.1.push(value),
            None => names.push((name, vec![value])),
        }
    }
    Ok(names)
}

impl TableArgs {
    /// How to read each of some files. One file is read as often as its columns, rows or sheets are chosen.
    pub(super) fn sources(&self, files: &[String]) -> Result<Vec<Source>, Error> {
        let choices = [by_name("column", &self.column)?, by_name("only", &self.only)?].concat();
        let parts = choices.iter().map(|entry| entry.1.len()).fold(self.sheet.len().max(1), usize::max);
        let count = if files.len() == 1 { parts } else { files.len() };
        (0..count).map(|index| self.source(&files[index % files.len()], (index, count))).collect()
    }

    /// How to read `file`, which has this turn among so many.
    pub(super) fn source(&self, file: &str, turn: (usize, usize)) -> Result<Source, Error> {
        fn map<V: for<'a> From<&'a str>>(
            option: &str,
            texts: &[String],
            turn: (usize, usize),
        ) -> Result<Map<V>, Error> {
            let own = |(name, values): (&str, Vec<&str>)| {
                let value = in_turn(&format!("--{option} for `{name}`"), &values, turn)?;
                Ok((name.to_string(), value.unwrap_or_default().into()))
            };
            by_name(option, texts)?.into_iter().map(own).collect()
        }
        let one = |option: &str, values: &[String]| {
            let values: Vec<_> = values.iter().map(String::as_str).collect();
            in_turn(option, &values, turn).map(|value| value.map(String::from))
        };
        let window = |(name, both): (&str, &String)| {
            ends("window", &format!("{name}={both}")).map(|found| (name.to_string(), found.1))
        };
        Ok(Source {
            file: file.into(),
            columns: map("column", &self.column, turn)?,
            at: map("at", &self.at, turn)?,
            only: map("only", &self.only, turn)?,
            window: map::<String>("window", &self.window, turn)?.iter().map(window).collect::<Result<_, _>>()?,
            start: self.start.clone(),
            time_zone: self.time_zone.clone(),
            datum: one("--datum", &self.datum)?.as_deref().map(Scalar::from),
            sigma: None,
            sheet: one("--sheet", &self.sheet)?,
            encoding: self.encoding.clone(),
            decimal: self.decimal,
            day_first: self.date_order.filter(|&order| order != DateOrder::Year).map(|order| order == DateOrder::Day),
            year_first: self.date_order == Some(DateOrder::Year),
            missing: self.missing.clone(),
        })
    }
}

impl JobArgs {
    pub(super) fn job(&self) -> Result<Job, Error> {
        let mut job = Job::open(&self.case)?;
        let mut changes: Vec<_> = self.set.iter().map(|text| pair("set", text)).collect::<Result<_, _>>()?;
        // The options decide which parameters there are.
        changes.sort_by_key(|change| change.0 != "options");
        job = changes.into_iter().try_fold(job, |job, (name, value)| job.set(name, value))?;
        let seed = self.seed.map(|seed| seed.to_string());
        for (name, value) in [
            ("recipe", &self.recipe),
            ("seed", &seed),
            ("tolerance", &self.tolerance),
            ("time_limit", &self.time_limit),
        ] {
            job = value.iter().try_fold(job, |job, value| job.set(name, value))?;
        }
        job = if self.keep_outliers { job.set("outliers", "keep")? } else { job };
        job = self.hold_out.iter().fold(job, Job::hold_out);
        job = self.fix.iter().try_fold(job, |job, name| job.fix(name.trim()))?;
        for text in &self.fit {
            let (name, guess) =
                text.split_once('=').map_or((text.as_str(), None), |(name, guess)| (name, Some(guess.into())));
            job = job.fit(name.trim(), Fit { guess, ..Fit::default() });
        }
        for text in &self.bounds {
            let (name, bounds) = ends("bounds", text)?;
            job = job.fit(name, Fit { bounds: Some(bounds), ..Fit::default() });
        }
        for text in &self.prior {
            let (name, prior) = ends("prior", text)?;
            job = job.fit(name, Fit { prior: Some(prior), ..Fit::default() });
        }
        for text in &self.target {
            let ((name, value), targets) = (pair("target", text)?, &mut job.case().targets);
            targets.insert(name, targets.get(name).into_iter().flatten().cloned().chain([value.into()]).collect());
        }
        if self.observations.is_empty() && self.table != TableArgs::default() {
            return Err(Error::input(
                "options for reading tables apply to --observations; for a case's own tables, put them in the case file",
            ));
        }
        for source in self.table.sources(&self.observations)? {
            job = job.source(Source { sigma: self.sigma.as_deref().map(Scalar::from), ..source });
        }
        self.warm_start.iter().try_fold(job, |job, folder| Ok(job.warm_start(&Run::open(folder)?)))
    }
}
