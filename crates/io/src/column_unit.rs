//! The unit of a column: what the file states, what the user gives, and that the two agree.

use porepinn_physics::case::Source;
use porepinn_physics::{TIME, Unit};
use porepinn_table::{Place, Problem, Stated, Table, TableError, is_clock_format, is_same_unit};

use crate::headers::Use;
use crate::names::{Meaning, Names};
use crate::{Assumed, Assumption, Error};

/// The option that gives a column a unit.
pub(crate) fn option(names: &Names, used: &Use, unit: &str) -> String {
    let sign = if used.is_negated { -used.sign } else { used.sign };
    let own = names.all.iter().find(|entry| (entry.1, entry.2) == (used.meaning, sign));
    let (name, minus) = (own.map_or("", |entry| &entry.0), if used.is_negated { "-" } else { "" });
    format!("--column '{name}={minus}{} ({unit})'", used.column + 1)
}

/// Whether a unit from the user may stand in place of what the file says.
fn is_settled_by_a_unit(error: &TableError, source: &Source) -> bool {
    match *error.problem {
        Problem::TwoUnits(..) => error.line.is_some(),
        Problem::ChangingUnit(..) => !source.only.is_empty(),
        _ => true,
    }
}

pub(crate) fn column_unit(
    table: &Table,
    source: &Source,
    names: &Names,
    used: &Use,
    assumptions: &mut Vec<Assumption>,
) -> Result<Option<Unit>, Error> {
    let (header, known) = (&table.columns()[used.column].name, names.of(used.meaning));
    let fail = |message: &dyn std::fmt::Display| Error::input(format!("{}: column `{header}`: {message}", source.file));
    let mut assume = |text: String| assumptions.push(Assumed::Unit.of(&source.file, text));
    let wanted = names.unit(used.meaning).map(Unit::dimension);
    let suits = |unit: &Unit| wanted.map_or(Ok(()), |wanted| unit.expect(wanted));
    let stated = table.unit(used.column, wanted, &known);
    let given = used.given.as_deref().filter(|text| !is_clock_format(text)).map(str::parse::<Unit>).transpose();
    // Dates and clock times are what they are. Their brackets hold a format, a zone, or the unit of the results.
    if used.meaning == Meaning::Axis(TIME) && (table.is_dates(used.column) || table.is_clocks(used.column)) {
        let stated = stated.ok().flatten().filter(|stated| stated.place == Place::Apart).map(|stated| stated.unit);
        return Ok(given.ok().flatten().or(stated).filter(|unit| suits(unit).is_ok()));
    }
    let given = given.map_err(|error| fail(&error))?;
    given.iter().try_for_each(suits).map_err(|error| fail(&error))?;
    let remedy = format!("give its unit, as in {}", option(names, used, "UNIT"));
    let unit = match (stated, given) {
        (Ok(None), given) => given,
        (Ok(Some(Stated { unit, place })), None) => {
            let or_else = if place == Place::Name { format!(", or {remedy}") } else { String::new() };
            suits(&unit).map_err(|error| fail(&format!("{error}{or_else}")))?;
            if let Place::Remark(line) = place {
                assume(format!("`{}` is taken to be in {unit}, as line {line} says", known[0]));
            }
            Some(unit)
        }
        // The end of a name such as level_min only looks like a unit.
        (Ok(Some(Stated { unit, place })), Some(given)) => {
            match is_same_unit(&unit, &given) || (place == Place::Name && suits(&unit).is_err()) {
                true => Some(given),
                false => {
                    return Err(fail(&format!(
                        "the file states the unit {unit} and --column gives {given}; remove the wrong one"
                    )));
                }
            }
        }
        (Err(error), Some(given)) if is_settled_by_a_unit(&error, source) => {
            assume(format!(
                "`{}` is taken to be in {given}, in place of what the file says of the column `{header}`",
                known[0]
            ));
            Some(given)
        }
        (Err(error), _) => {
            return Err(match *error.problem {
                Problem::TwoUnits(..) if error.line.is_none() => error.into(),
                Problem::Unit(_) if error.to_string().contains(char::REPLACEMENT_CHARACTER) => {
                    fail(&Problem::NotUtf8(table.columns()[used.column].header.clone()))
                }
                Problem::NotUtf8(_) => error.into(),
                _ => Error::input(format!("{error}; {remedy}")),
            });
        }
    };
    if table.hides_formats()
        && unit.as_ref().is_some_and(|unit| unit.factor() == 0.01 && unit.dimension() == Default::default())
    {
        let numbers = table.numbers(used.column)?;
        if numbers.iter().flatten().all(|number| number.abs() <= 2.0) {
            return Err(fail(
                &"its numbers may be fractions that are shown as percentages; save the workbook as xlsx or CSV, which tell",
            ));
        }
    }
    if let (None, Some(usual)) = (&unit, names.unit(used.meaning).filter(|usual| !usual.to_string().is_empty()))
        && !matches!(used.meaning, Meaning::Sigma(_))
    {
        assume(format!("`{}` has no unit, and is taken to be in {usual}", known[0]));
    }
    Ok(unit)
}
