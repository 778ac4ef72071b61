//! What the columns of a table mean.

use porepinn_physics::case::Source;
use porepinn_physics::{Problem, TIME, Unit};
use porepinn_table::Table;

use crate::Error;

/// The shortest header that can be told from a word of its own when it is one letter off.
const MISSPELT: usize = 6;

/// What a column can hold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Meaning {
    Axis(usize),
    Quantity(usize),
    /// The noise of one quantity, or of all.
    Sigma(Option<usize>),
}

/// A column that is used.
pub(crate) struct Use {
    pub meaning: Meaning,
    pub column: usize,
    /// The unit, if the table or the mapping states one.
    pub unit: Option<Unit>,
    pub sign: f64,
}

/// The names that mean something in a problem, each with its sign.
struct Names<'a>(&'a Problem, Vec<(String, Meaning, f64)>);

fn plain(name: &str) -> String {
    name.trim().to_lowercase().replace([' ', '-'], "_")
}

impl<'a> Names<'a> {
    fn new(problem: &'a Problem, readings: bool) -> Self {
        let axes = problem.axes.present();
        let mut names: Vec<_> = axes.iter().map(|&axis| (problem.axes.name(axis), Meaning::Axis(axis), 1.0)).collect();
        for (index, quantity) in problem.quantities.iter().enumerate().filter(|_| readings) {
            for (name, sign) in [&(quantity.name.clone(), 1.0)].into_iter().chain(&quantity.aliases) {
                names.push((format!("{name}_sigma"), Meaning::Sigma(Some(index)), 1.0));
                names.push((name.clone(), Meaning::Quantity(index), *sign));
            }
        }
        names.extend(readings.then(|| ("sigma".into(), Meaning::Sigma(None), 1.0)));
        for axis in axes {
            let words: &[&str] = match (axis, problem.axes.names[axis]) {
                (TIME, _) => &["time", "elapsed", "elapsed_time", "date", "datetime", "date_time", "timestamp"],
                (0, Some('z')) => &["depth"],
                (0, Some('r')) => &["radius", "distance"],
                _ => &[],
            };
            names.extend(words.iter().map(|&word| (word.into(), Meaning::Axis(axis), 1.0)));
        }
        Self(problem, names)
    }

    fn find(&self, name: &str) -> Option<(Meaning, f64)> {
        let exact = self.1.iter().find(|entry| entry.0 == name);
        exact.or_else(|| self.1.iter().find(|entry| plain(&entry.0) == plain(name))).map(|entry| (entry.1, entry.2))
    }

    fn unit(&self, meaning: Meaning) -> Option<&Unit> {
        match meaning {
            Meaning::Axis(axis) => Some(&self.0.axes.units[axis]),
            Meaning::Quantity(index) | Meaning::Sigma(Some(index)) => Some(&self.0.quantities[index].unit),
            Meaning::Sigma(None) => None,
        }
    }

    /// A header such as `time_s`: a name, and a unit that suits it.
    fn with_suffix(&self, header: &str) -> Option<(Meaning, f64, Unit)> {
        let (name, unit) = header.rsplit_once(['_', ' '])?;
        let ((meaning, sign), unit) = (self.find(name)?, unit.parse::<Unit>().ok()?);
        let suits = unit.dimension().matches(self.unit(meaning)?.dimension())
            && unit.to_string().starts_with(char::is_alphabetic);
        suits.then_some((meaning, sign, unit))
    }

    fn list(&self) -> String {
        let axes = self.0.axes.present().into_iter().map(|axis| self.0.axes.name(axis));
        let known = self.0.quantities.iter().filter(|q| q.primary && self.find(&q.name).is_some());
        axes.chain(known.map(|quantity| quantity.name.clone())).collect::<Vec<_>>().join(", ")
    }
}

/// The column with this header or number.
pub(crate) fn column_named(table: &Table, name: &str) -> Result<usize, String> {
    let headers = || table.columns().iter().map(|column| column.name.as_str());
    let number = name.parse().ok().filter(|number| (1..=table.columns().len()).contains(number));
    let found = headers()
        .position(|header| header == name)
        .or_else(|| headers().position(|header| plain(header) == plain(name)));
    found.or(number.map(|number| number - 1)).ok_or_else(|| {
        format!(
            "there is no column `{name}`; use a number from 1, or one of: {}",
            headers().collect::<Vec<_>>().join(", ")
        )
    })
}

/// Finds the coordinates of a table, and the quantities too if it holds `readings`. Also returns
/// the headers that mean nothing.
pub(crate) fn interpret(
    table: &Table,
    source: &Source,
    problem: &Problem,
    readings: bool,
) -> Result<(Vec<Use>, Vec<String>), Error> {
    let names = Names::new(problem, readings);
    let fail = |message: String| Error::input(format!("{}: {message}", source.file));
    let read_unit = |column: usize, text: Option<&str>| {
        let unit = text.or(table.columns()[column].unit.as_deref()).map(str::parse::<Unit>).transpose();
        // A date's brackets hold its format or its zone.
        let unit = if table.is_dates(column) { Ok(None) } else { unit };
        unit.map_err(|error| fail(format!("column `{}`: {error}", table.columns()[column].name)))
    };
    let mut uses = Vec::new();
    for (name, text) in source.columns.iter() {
        let (meaning, sign) =
            names.find(name).ok_or_else(|| fail(format!("`{name}` cannot be read; use one of: {}", names.list())))?;
        let (sign, text) = text.trim().strip_prefix('-').map_or((sign, text.trim()), |rest| (-sign, rest));
        let bracketed = text.strip_suffix([')', ']']).and_then(|text| text.split_once(['(', '[']));
        let (header, unit) = bracketed.map_or((text, None), |(header, unit)| (header.trim(), Some(unit)));
        let column = column_named(table, header).map_err(fail)?;
        let suffix = || names.with_suffix(&format!("{name}_{}", table.columns()[column].name.rsplit_once('_')?.1));
        let unit = read_unit(column, unit)?.or_else(|| suffix().map(|found| found.2));
        uses.push(Use { meaning, column, unit, sign });
    }

    let (mapped, mut unused) = (uses.len(), Vec::new());
    for (column, header) in table.columns().iter().map(|column| &column.name).enumerate() {
        if uses.iter().any(|other| other.column == column) {
            continue;
        }
        let (meaning, sign, unit) = match (names.find(header), names.with_suffix(header)) {
            (Some((meaning, sign)), _) => (meaning, sign, None),
            (None, Some((meaning, sign, unit))) => (meaning, sign, Some(unit)),
            (None, None) => {
                unused.push(header.clone());
                continue;
            }
        };
        match uses.iter().position(|other| other.meaning == meaning) {
            None => uses.push(Use { meaning, column, unit: read_unit(column, None)?.or(unit), sign }),
            // A column of dates and the times of day beside it are one.
            Some(first) if first < mapped || (table.is_dates(column) && uses[first].column + 1 == column) => {}
            Some(first) => {
                let other = &table.columns()[uses[first].column].name;
                return Err(fail(format!(
                    "the columns `{other}` and `{header}` mean the same; choose one with --column NAME=NUMBER"
                )));
            }
        }
    }
    if !table.has_header() && mapped == 0 {
        uses = by_position(table, source, problem, readings).ok_or_else(|| {
            fail(format!(
                "no header says what its columns are; add one, or give --column NAME=NUMBER for those of {}",
                names.list()
            ))
        })?;
        unused.clear();
    }

    for header in unused.iter().filter(|header| mapped == 0 && header.len() >= MISSPELT) {
        let is_open =
            |meaning| matches!(meaning, Meaning::Quantity(_)) && uses.iter().all(|other| other.meaning != meaning);
        let close = |entry: &&(String, Meaning, f64)| {
            is_open(entry.1) && strsim::damerau_levenshtein(&plain(header), &entry.0) == 1
        };
        if let Some((name, ..)) = names.1.iter().find(close) {
            return Err(fail(format!(
                "the column `{header}` is unknown; did you mean `{name}`? Correct it, or give it a different name"
            )));
        }
    }
    if readings && !uses.iter().any(|used| matches!(used.meaning, Meaning::Quantity(_))) {
        let unknown = if unused.is_empty() { String::new() } else { format!(" (unknown: {})", unused.join(", ")) };
        return Err(fail(format!(
            "no column holds a quantity of this case{unknown}; name them from {}, or map them with --column NAME=HEADER",
            names.list()
        )));
    }
    for used in &uses {
        if let Some((unit, wanted)) = used.unit.as_ref().zip(names.unit(used.meaning)) {
            let header = &table.columns()[used.column].name;
            unit.expect(wanted.dimension()).map_err(|error| fail(format!("column `{header}`: {error}")))?;
        }
    }
    Ok((uses, unused))
}

/// The only reading of a table with no header: the coordinates in their order, then one quantity.
fn by_position(table: &Table, source: &Source, problem: &Problem, readings: bool) -> Option<Vec<Use>> {
    let open = |axes: &[usize]| -> Vec<_> {
        let open = axes.iter().filter(|&&axis| source.at.get(&problem.axes.name(axis)).is_none());
        open.map(|&axis| Meaning::Axis(axis)).collect()
    };
    let layouts: Vec<_> = match readings {
        false => vec![open(&problem.axes.present())],
        true => (problem.quantities.iter().enumerate().filter(|entry| entry.1.primary))
            .map(|(index, quantity)| [open(&quantity.axes), vec![Meaning::Quantity(index)]].concat())
            .collect(),
    };
    let mut fitting = layouts.into_iter().filter(|layout| layout.len() == table.columns().len());
    let layout = fitting.next().filter(|_| fitting.next().is_none())?;
    // Time is written first as often as last.
    let doubtful = readings && layout.contains(&Meaning::Axis(TIME)) && layout.len() > 2;
    let uses = layout.into_iter().enumerate().map(|(column, meaning)| Use { meaning, column, unit: None, sign: 1.0 });
    (!doubtful).then(|| uses.collect())
}

/// The axis that a name means.
pub(crate) fn axis_named(problem: &Problem, name: &str) -> Result<usize, String> {
    let names = Names::new(problem, false);
    match names.find(name) {
        Some((Meaning::Axis(axis), _)) => Ok(axis),
        _ => Err(format!("`{name}` is not a coordinate; use one of: {}", names.list())),
    }
}
