//! The headers that mean something in a problem.

use porepinn_physics::case::Source;
use porepinn_physics::{Dimension, Problem, TIME, Unit};
use porepinn_table::{Column, Table};

/// What a column can hold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Meaning {
    Axis(usize),
    Quantity(usize),
    /// The noise of one quantity, or of all.
    Sigma(Option<usize>),
}

/// A header, what it means, and the sign to apply.
pub(crate) type Name = (String, Meaning, f64);

pub(crate) struct Names<'a> {
    pub problem: &'a Problem,
    pub all: Vec<Name>,
}

const TIME_WORDS: [&str; 11] = [
    "time",
    "elapsed",
    "elapsed_time",
    "time_elapsed",
    "date",
    "datetime",
    "date_time",
    "date_and_time",
    "date_&_time",
    "timestamp",
    "time_stamp",
];

/// A name without its letter case and its way of joining words.
pub(crate) fn plain(name: &str) -> String {
    let lower = name.trim().to_lowercase();
    let words: Vec<_> = lower.split(|c: char| c.is_whitespace() || "-_/.".contains(c)).collect();
    let kept = words.iter().enumerate().filter(|(at, word)| !word.is_empty() || *at == 0);
    kept.map(|entry| *entry.1).collect::<Vec<_>>().join("_")
}

impl<'a> Names<'a> {
    /// The names of the coordinates, and of the quantities too for a `source` of readings.
    pub fn new(problem: &'a Problem, readings: Option<&Source>) -> Self {
        let axes = problem.axes.present();
        let mut all: Vec<_> = axes.iter().map(|&axis| (problem.axes.name(axis), Meaning::Axis(axis), 1.0)).collect();
        for (index, quantity) in problem.quantities.iter().enumerate().filter(|_| readings.is_some()) {
            // A level less its own datum is a change, whatever level the model has.
            let has_datum = readings.is_some_and(|source| source.datum.is_some());
            let aliases = quantity.aliases.iter().filter(|alias| has_datum || problem.quantity(&alias.0).is_err());
            for (name, sign) in [&(quantity.name.clone(), 1.0)].into_iter().chain(aliases) {
                all.push((format!("{name}_sigma"), Meaning::Sigma(Some(index)), 1.0));
                all.push((name.clone(), Meaning::Quantity(index), *sign));
            }
        }
        all.extend(readings.map(|_| ("sigma".into(), Meaning::Sigma(None), 1.0)));
        for axis in axes {
            let words: &[&str] = match (axis, problem.axes.names[axis]) {
                (TIME, _) => &TIME_WORDS,
                (0, Some('z')) => &["depth"],
                (0, Some('r')) => &["radius", "distance"],
                _ => &[],
            };
            all.extend(words.iter().map(|&word| (word.into(), Meaning::Axis(axis), 1.0)));
        }
        Self { problem, all }
    }

    pub fn find(&self, name: &str) -> Option<(Meaning, f64)> {
        let (exact, name) = (self.all.iter().find(|entry| entry.0 == name), plain(name));
        exact.or_else(|| self.all.iter().find(|entry| plain(&entry.0) == name)).map(|entry| (entry.1, entry.2))
    }

    /// Every name with this meaning, the problem's own first.
    pub fn of(&self, meaning: Meaning) -> Vec<&str> {
        self.all.iter().filter(|entry| entry.1 == meaning).map(|entry| entry.0.as_str()).collect()
    }

    /// The unit of a column that states none.
    pub fn unit(&self, meaning: Meaning) -> Option<&Unit> {
        match meaning {
            Meaning::Axis(axis) => Some(&self.problem.axes.units[axis]),
            Meaning::Quantity(index) | Meaning::Sigma(Some(index)) => Some(&self.problem.quantities[index].unit),
            Meaning::Sigma(None) => None,
        }
    }

    /// The meaning of a header that is a name, alone or with a unit that suits it, as `time_s` is.
    pub fn meant(&self, column: &Column) -> Option<(Meaning, f64)> {
        let with_unit = |(name, unit): (&str, &str)| {
            let (found, is_word) = (self.find(name)?, unit.starts_with(|c: char| c.is_alphabetic() || c == '%'));
            let dimension = unit.parse::<Unit>().ok().filter(|_| is_word)?.dimension();
            self.unit(found.0).is_none_or(|own| own.dimension().matches(dimension)).then_some(found)
        };
        self.find(&column.name).or_else(|| column.endings().into_iter().find_map(with_unit))
    }

    /// What a header suggests, which counts only where no other means it: `time (min) since start`,
    /// `minutes`, `days since loading`, `Date Time, GMT+01:00`.
    pub fn suggested(&self, table: &Table, column: usize) -> Option<(Meaning, f64)> {
        let own = &table.columns()[column];
        let name = plain(own.lead());
        let count = name.split_once("_since_").or(name.split_once("_after_")).map_or(&name[..], |parts| parts.0);
        let is_unit =
            count.len() > 2 && count.parse::<Unit>().is_ok_and(|unit| unit.dimension().matches(Dimension::TIME));
        let is_time = is_unit
            || ["elapsed_", "time_since_", "time_after_"].iter().any(|start| name.starts_with(start))
            || (["dat", "time"].iter().any(|word| name.contains(word))
                && (table.is_dates(column) || table.is_clocks(column)));
        let time = (is_time && self.problem.axes.time.is_some()).then_some((Meaning::Axis(TIME), 1.0));
        self.find(own.lead()).filter(|_| own.lead().len() > 1).or(time)
    }

    pub fn list(&self) -> String {
        let axes = self.problem.axes.present().into_iter().map(|axis| self.problem.axes.name(axis));
        let known = self.problem.quantities.iter().filter(|q| q.primary && self.find(&q.name).is_some());
        axes.chain(known.map(|quantity| quantity.name.clone())).collect::<Vec<_>>().join(", ")
    }
}

/// The headers to look for in a table of a problem.
pub(crate) fn expected(source: &Source, problem: &Problem) -> Vec<String> {
    let mapped = source.columns.iter().map(|(_, text)| Column::named(text.trim_start_matches('-')).name);
    Names::new(problem, Some(source)).all.into_iter().map(|entry| entry.0).chain(mapped).collect()
}

/// The axis that a name means.
pub(crate) fn axis_named(problem: &Problem, name: &str) -> Result<usize, String> {
    let names = Names::new(problem, None);
    match names.find(name) {
        Some((Meaning::Axis(axis), _)) => Ok(axis),
        _ => Err(format!("`{name}` is not a coordinate; use one of: {}", names.list())),
    }
}
