//! What kind of thing a cell holds.

use crate::date::{parse_clock, parse_stamp};
use crate::elapsed::parse_span;
use crate::number::parse_number;

const MISSING_MARKS: [&str; 14] =
    ["", "na", "n/a", "n.a.", "n.a", "nan", "-nan", "null", "none", "nil", "#n/a", "<na>", "missing", "?"];

/// Whether the cell is a number in either convention, a percentage, a date, a time or a formula.
pub(crate) fn is_value(cell: &str) -> bool {
    is_number(cell)
        || is_formula(cell)
        || parse_span(cell).is_some()
        || split_unit(cell).is_some_and(|(_, unit)| unit == "%")
        || parse_stamp(cell).is_some()
        || parse_clock(cell).is_some()
}

/// Whether the cell is a value, or a number with its unit. The second is as often a header, as "30 m" is.
pub(crate) fn is_measure(cell: &str) -> bool {
    is_value(cell) || split_unit(cell).is_some_and(|(_, unit)| unit.parse::<porepinn_units::Unit>().is_ok())
}

fn is_number(cell: &str) -> bool {
    parse_number(cell, '.').or_else(|| parse_number(cell, ',')).is_some()
}

pub(crate) fn is_formula(cell: &str) -> bool {
    cell.starts_with('=') && !cell.starts_with("==") && cell.contains(char::is_alphanumeric)
}

/// Parts a cell such as "16.7%" or "12 mm" into a number and whatever word follows it.
pub(crate) fn split_unit(cell: &str) -> Option<(&str, &str)> {
    let is_start = |&(at, c): &(usize, char)| {
        let is_exponent =
            "eEdD".contains(c) && cell[at + 1..].starts_with(|next: char| next.is_ascii_digit() || "+-".contains(next));
        (c.is_alphabetic() || c == '%') && !is_exponent
    };
    let (number, unit) = cell.split_at(cell.char_indices().find(is_start)?.0);
    Some((number.trim_end(), unit)).filter(|(number, _)| is_number(number))
}

/// Whether the cell starts as a number does, so that it may be a reading with a slip in it.
pub(crate) fn starts_like_value(cell: &str) -> bool {
    let digits = cell.trim_start_matches(['-', '+', '−', '.', '<', '>', '~']);
    let reciprocal_unit = cell.strip_prefix("1/").is_some_and(|unit| unit.starts_with(char::is_alphabetic));
    digits.starts_with(char::is_numeric) && !reciprocal_unit
}

/// Whether the cell is empty, dashes, a usual mark for a missing value or one of the user's.
pub(crate) fn is_missing(cell: &str, marks: &[String]) -> bool {
    let usual = || {
        MISSING_MARKS.iter().any(|mark| mark.eq_ignore_ascii_case(cell)) || cell.chars().all(|c| "-–—−=:.".contains(c))
    };
    (!cell.ends_with(|c: char| c.is_ascii_digit()) && usual())
        || marks.iter().any(|mark| mark.trim().eq_ignore_ascii_case(cell))
}

/// Whether a number is a logger's code for no reading: -999, -9999 and so on, with .9, .99 or .25.
pub(crate) fn is_sentinel(value: f64) -> bool {
    value <= -999.0
        && (3..=9).any(|digits| {
            let excess = 1.0 - 10_f64.powi(digits) - value;
            [0.0, 0.25, 0.9, 0.99, 0.999].iter().any(|tail| (excess - tail).abs() < 1e-6)
        })
}
