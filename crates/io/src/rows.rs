//! Which rows of a table are kept, and where each lies.

use std::fmt::Display;

use porepinn_physics::case::Source;
use porepinn_physics::{Point, Problem, Quantity, TIME, Unit, show};
use porepinn_table::{Origin, Table, Times};

use crate::assumption::lines;
use crate::headers::{Headers, Use, column_named};
use crate::names::{Meaning, axis_named};
use crate::{Assumed, Assumption, Error};

/// The rows of a table that are kept, as points.
pub(crate) struct Rows<'a> {
    pub table: &'a Table,
    pub source: &'a Source,
    pub uses: Vec<Use>,
    /// Each row and its point, which is NaN along an axis that it lacks.
    pub kept: Vec<(usize, Point)>,
    /// The unit of each axis that the table gives.
    pub units: [Option<Unit>; 4],
    /// The date of t = 0, if the source gives one.
    pub origin: Option<Origin>,
    pub assumptions: Vec<Assumption>,
}

/// A column of dates or clock times as seconds; nothing for a column of plain numbers.
fn times(table: &Table, source: &Source, used: &Use) -> Result<Option<Times>, Error> {
    let fail = |message: &str| Err(Error::input(format!("{}: {message}", source.file)));
    match source.start.as_deref() {
        start if table.is_clocks(used.column) => Ok(Some(table.elapsed(used.column, used.given.as_deref(), start)?)),
        Some(start) if table.is_dates(used.column) => Ok(Some(table.seconds_since(used.column, start)?)),
        None if table.is_dates(used.column) => {
            fail("its times are dates; say when t = 0 was, as in --start \"2024-03-31 14:05\"")
        }
        // A date that lost its format in a spreadsheet is a count of days, and would pass for a time.
        Some(_) if used.unit.is_none() => fail(
            "a start is given, and its times are plain numbers; if they are dates that lost their format, write them as dates, and if they count from the start, put their unit in the header",
        ),
        _ => Ok(None),
    }
}

impl<'a> Rows<'a> {
    pub fn new(table: &'a Table, source: &'a Source, problem: &Problem, headers: Headers) -> Result<Self, Error> {
        let (Headers { uses, mut assumptions, .. }, mut origin) = (headers, None);
        let mut assume = |kind: Assumed, text: String| assumptions.push(kind.of(&source.file, text));
        if !table.skipped().is_empty() {
            assume(Assumed::Rows, format!("the numbers on {} are not taken as readings", lines(table.skipped())));
        }
        let fail = |message: &dyn Display| Error::input(format!("{}: {message}", source.file));
        let mut kept: Vec<_> = (0..table.rows()).map(|row| (row, [f64::NAN; 4])).collect();
        let mut units: [Option<Unit>; 4] = Default::default();
        for (name, wanted) in source.only.iter() {
            let column = column_named(table, name).map_err(|error| fail(&error))?;
            let numbers = wanted.0.parse().ok().and_then(|wanted: f64| Some((wanted, table.numbers(column).ok()?)));
            kept.retain(|&(row, _)| match &numbers {
                Some((wanted, numbers)) => numbers[row] == Some(*wanted),
                None => table.text(row, column).to_lowercase() == wanted.0.to_lowercase(),
            });
        }
        for used in &uses {
            let Meaning::Axis(axis) = used.meaning else { continue };
            let unit = used.unit.as_ref().unwrap_or(&problem.axes.units[axis]);
            let (values, factor) = match if axis == TIME { times(table, source, used)? } else { None } {
                None => (table.numbers(used.column)?, used.sign * unit.factor()),
                Some(_) if unit.to_string().is_empty() => {
                    return Err(fail(
                        &"its times are dates or clock times, and this case's time has no unit; give numbers",
                    ));
                }
                Some(times) => {
                    times.assumed.into_iter().for_each(|text| assume(Assumed::Time, text));
                    origin = times.origin;
                    (times.seconds, 1.0)
                }
            };
            kept.iter_mut()
                .for_each(|(row, point)| point[axis] = values[*row].map_or(f64::NAN, |value| factor * value));
            units[axis] = Some(unit.clone());
        }
        for (name, value) in source.at.iter() {
            let axis = axis_named(problem, name).map_err(|error| fail(&error))?;
            if units[axis].is_some() {
                return Err(fail(&format!("`{name}` has a column and a value for all rows; keep one")));
            }
            let is_bare = value.measure().is_ok_and(|(number, unit)| number != 0.0 && unit.is_none());
            let (value, unit) =
                value.with_unit(&problem.axes.units[axis]).map_err(|error| fail(&error.within(name)))?;
            kept.iter_mut().for_each(|(_, point)| point[axis] = value);
            if is_bare && !unit.to_string().is_empty() {
                assume(Assumed::Unit, format!("the value of `{name}` has no unit, and is taken to be in {unit}"));
            }
            units[axis] = Some(unit);
        }
        for (name, (first, last)) in source.window.iter() {
            let axis = axis_named(problem, name).map_err(|error| fail(&error))?;
            let unit = units[axis].as_ref().unwrap_or(&problem.axes.units[axis]);
            let [first, last] =
                [first, last].map(|end| end.to_si(unit).map_err(|error| fail(&error.within("the window"))));
            let (first, last) = (first?, last?);
            let window = first - 1e-12 * first.abs()..=last + 1e-12 * last.abs();
            kept.retain(|(_, point)| window.contains(&point[axis]));
        }
        if kept.is_empty() {
            return Err(fail(&"no row passes the filter and the window; check --only and --window"));
        }
        if kept.len() < table.rows() {
            let (left, all) = (table.rows() - kept.len(), table.rows());
            assume(Assumed::Rows, format!("{left} of its {all} rows are left out by the filter or the window"));
        }
        let origin = origin.or_else(|| table.origin(source.start.as_deref()?).ok());
        Ok(Self { table, source, uses, kept, units, origin, assumptions })
    }

    pub fn at(&self, row: usize, message: impl Display) -> Error {
        Error::input(format!("{}, line {}: {message}", self.source.file, self.table.line(row)))
    }

    /// A row's point, on these axes alone.
    pub fn point(&self, problem: &Problem, axes: &[usize], &(row, point): &(usize, Point)) -> Result<Point, Error> {
        let Some(&axis) = axes.iter().find(|&&axis| !point[axis].is_finite()) else {
            return Ok(std::array::from_fn(|axis| if axes.contains(&axis) { point[axis] } else { 0.0 }));
        };
        let name = problem.axes.name(axis);
        Err(match self.units[axis] {
            Some(_) => self.at(row, format!("`{name}` is missing; fill it in, or remove the row")),
            None => Error::input(format!(
                "{}: there is no column `{name}`; add it, map one with --column {name}=HEADER, or give all rows one value with --at {name}=VALUE",
                self.source.file
            )),
        })
    }

    pub fn outside(&self, problem: &Problem, quantity: &Quantity, row: usize, point: &Point, what: &str) -> Error {
        let unit = &problem.axes.units[TIME];
        let time = |si| format!("{} {unit}", show(unit.from_si(si))).trim_end().to_string();
        let remedy = match problem.axes.time.filter(|_| quantity.axes.contains(&TIME) && !problem.axes.spans(point)) {
            Some((start, _)) if point[TIME] < start => {
                format!("time starts at {}, so check any --start, or leave earlier rows out with --window", time(start))
            }
            Some((_, end)) => {
                format!("time ends at {}, so run with a longer --set duration=…, or leave the row out", time(end))
            }
            None => "check the coordinates and their units, or leave the row out".into(),
        };
        self.at(row, format!("the point {} is outside {what}; {remedy}", problem.point_text(quantity, point)))
    }
}
