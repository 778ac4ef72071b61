//! A case, with the text and the place that it came from.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;
use porepinn_physics::case::{MAX_NESTING, Outline, Scalar, Source};
use porepinn_physics::{BuiltIn, Case, Dimension, Problem, built_in};
use porepinn_table::{DateOrder, Options, Table};

use crate::Error;

/// The largest case file that is read: 4 MiB.
pub const MAX_CASE_BYTES: u64 = 4 << 20;

/// The most characters of a faulty line that a message shows on each side of the fault.
const CONTEXT: usize = 70;

/// A case that can say where its mistakes are, and open the tables that it names.
#[derive(Clone, Debug)]
pub struct CaseFile {
    /// The built-in name or the path.
    pub name: String,
    /// What it says.
    pub case: Case,
    text: String,
    folder: PathBuf,
    built_in: Option<&'static BuiltIn>,
}

impl CaseFile {
    /// Opens a built-in case or a file.
    pub fn open(name: &str) -> Result<Self, Error> {
        let path = Path::new(name);
        match built_in(name) {
            Ok(case) => Self::parse(name, case.text, Path::new("")).map(|file| Self { built_in: Some(case), ..file }),
            Err(error) if !path.exists() && path.extension().is_none() && path.components().count() == 1 => {
                Err(Error::input(format!("{error} (`porepinn list` shows the cases; no file has that name either)")))
            }
            Err(_) => {
                let (file, mut text) = (File::open(path).map_err(|error| Error::reading(path, error))?, String::new());
                let mut decoder = DecodeReaderBytesBuilder::new().strip_bom(true).build(file.take(MAX_CASE_BYTES + 1));
                decoder.read_to_string(&mut text).map_err(|error| {
                    Error::input(format!("cannot read {name} as text ({error}); give a RON case file, saved as UTF-8"))
                })?;
                Self::parse(name, &text, path.parent().unwrap_or(path))
            }
        }
    }

    /// Reads a case from RON. Its tables are looked for in `folder`.
    pub fn parse(name: &str, text: &str, folder: &Path) -> Result<Self, Error> {
        if text.len() as u64 > MAX_CASE_BYTES {
            return Err(Error::input(format!(
                "{name} is over the limit of 4 MiB; keep readings and outlines in tables"
            )));
        }
        if text.trim().is_empty() {
            return Err(Error::input(format!("{name} is empty; `porepinn new` writes a case to start from")));
        }
        let mut file =
            Self { name: name.into(), case: Case::default(), text: text.into(), folder: folder.into(), built_in: None };
        file.case = Case::parse(text).map_err(|error| {
            let (start, end) = (error.span.start, error.span.end);
            let at = if start.line == end.line { start } else { end };
            file.point_at(at.line, at.col, end.col.saturating_sub(at.col), &explain(&error.code))
        })?;
        let mut case = std::mem::take(&mut file.case);
        case.regions.values_mut().chain(case.observed.values_mut()).try_for_each(|outline| file.fill(outline))?;
        Ok(Self { case, ..file })
    }

    /// Replaces each outline that names a file by its polygon.
    fn fill(&self, outline: &mut Outline) -> Result<(), Error> {
        let Outline::File(file) = outline else {
            return outline.parts_mut().into_iter().try_for_each(|part| self.fill(part));
        };
        let table = self.table(&Source { file: file.clone(), ..Source::default() }, None)?;
        let named = |name: &str| crate::headers::column_named(&table, name).ok();
        let columns = named("x").zip(named("y")).or((table.columns().len() == 2).then_some((0, 1)));
        let (x, y) = columns.ok_or_else(|| Error::input(format!("{file}: an outline needs the columns x and y")))?;
        let along = |column: usize| -> Result<Vec<Scalar>, Error> {
            let unit =
                table.unit(column, Some(Dimension::LENGTH), &["x", "y"])?.map(|stated| stated.unit).unwrap_or_default();
            let scalar = |(row, value): (usize, Option<f64>)| match value {
                Some(value) => Ok(format!("{value:?} {unit}").as_str().into()),
                None => Err(Error::input(format!("{file}, line {}: a vertex needs both x and y", table.line(row)))),
            };
            table.numbers(column)?.into_iter().enumerate().map(scalar).collect()
        };
        let mut vertices: Vec<_> = along(x)?.into_iter().zip(along(y)?).collect();
        vertices.dedup();
        if vertices.len() > 1 && vertices.first() == vertices.last() {
            vertices.pop();
        }
        *outline = Outline::Polygon(vertices);
        Ok(())
    }

    /// Opens a table that the case names. The names in a `problem` help to find its header.
    pub fn table(&self, source: &Source, problem: Option<&Problem>) -> Result<Table, Error> {
        let mut embedded = self.built_in.iter().flat_map(|case| case.files);
        match embedded.find(|file| file.0 == source.file) {
            Some((name, text)) => Ok(Table::parse(name, text.as_bytes(), &options(source, problem))?),
            None => Self::table_in(&self.folder, source, problem),
        }
    }

    /// Opens a table whose path is relative to `folder`.
    pub fn table_in(folder: &Path, source: &Source, problem: Option<&Problem>) -> Result<Table, Error> {
        Ok(Table::read(&folder.join(&source.file), &options(source, problem))?)
    }

    /// A mistake in the case, with its line and column where the text shows them.
    pub fn locate(&self, error: porepinn_physics::Error) -> Error {
        let place = error.quote.as_ref().filter(|_| self.built_in.is_none()).and_then(|(quote, span)| {
            let start = self.text.find(&format!("\"{quote}\"")).map(|at| at + 1).or_else(|| {
                let mut found = self.text.match_indices(quote.as_str());
                found.next().filter(|_| found.next().is_none()).map(|found| found.0)
            })?;
            let before = self.text.get(..start + span.start)?;
            let column = before.rsplit('\n').next()?.chars().count() + 1;
            Some((before.matches('\n').count() + 1, column, quote.get(span.clone())?.chars().count()))
        });
        match place {
            Some((line, column, length)) => self.point_at(line, column, length, &error.message),
            None => Error::input(format!("{}: {error}", self.name)),
        }
    }

    fn point_at(&self, line: usize, column: usize, length: usize, message: &str) -> Error {
        let skipped = column.saturating_sub(CONTEXT + 1);
        let text = self.text.lines().nth(line.saturating_sub(1)).unwrap_or_default().chars();
        let shown: String =
            text.skip(skipped).take(2 * CONTEXT).map(|c| if c.is_control() { ' ' } else { c }).collect();
        let marks = " ".repeat(column.saturating_sub(1 + skipped)) + &"^".repeat(length.clamp(1, CONTEXT));
        Error::input(format!("{}, line {line}, column {column}: {message}\n  | {shown}\n  | {marks}", self.name))
    }
}

fn explain(error: &ron::Error) -> String {
    let unknown =
        |what, name, known: &[&str]| porepinn_physics::Error::unknown(what, name, known.iter().copied()).message;
    match error {
        ron::Error::NoSuchStructField { expected, found, .. } => unknown("entry", found, expected),
        ron::Error::NoSuchEnumVariant { expected, found, .. } => unknown("choice", found, expected),
        ron::Error::ExceededRecursionLimit => format!("brackets nest deeper than the limit of {MAX_NESTING}"),
        _ => format!("{error}; compare with the case that `porepinn new` writes"),
    }
}

fn options(source: &Source, problem: Option<&Problem>) -> Options {
    let Source { sheet, decimal, day_first, year_first, time_zone, encoding, missing, .. } = source.clone();
    let year_last = day_first.map(|day_first| if day_first { DateOrder::DayFirst } else { DateOrder::MonthFirst });
    let date_order = year_first.then_some(DateOrder::YearFirst).or(year_last);
    let names = problem.map(|problem| crate::names::expected(source, problem)).unwrap_or_default();
    Options { sheet, decimal, date_order, time_zone, encoding, names, missing }
}
