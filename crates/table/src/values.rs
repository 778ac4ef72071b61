//! Reads a column as numbers.

use std::cell::LazyCell;

use porepinn_units::Unit;

use crate::cell::{is_formula, is_missing, is_sentinel, split_unit};
use crate::number::{parse_number, proven_mark};
use crate::split::Separator;
use crate::{Problem, Table, TableError};

impl Table {
    /// A column's numbers, with `None` where a value is missing.
    ///
    /// The decimal mark is the one in the options, or else the one that a cell of the column proves.
    /// Failing both, the mark in 1.234 or 1,234 is a decimal mark unless the rest of the file says
    /// otherwise; a comma also needs the file's support. It separates thousands only in a column that
    /// also has whole hundreds, and a file that proves the other mark.
    ///
    /// A unit that every cell carries is left off; [`Table::unit`] gives it.
    pub fn numbers(&self, column: usize) -> Result<Vec<Option<f64>>, TableError> {
        self.check_column(column)?;
        let unit = self.cell_unit(column).unwrap_or_default();
        let bare = |text| without(text, unit);
        let proof = (0..self.rows()).find_map(|row| Some((row, proven_mark(bare(self.written(row, column)?))?)));
        let mark =
            self.options.decimal.or(proof.map(|(_, mark)| mark)).or_else(|| self.mark_beside_groups(column, unit));
        let commas_elsewhere = LazyCell::new(|| self.grid.holds_comma() && self.proves(','));
        let may_be_grouped = LazyCell::new(|| self.may_be_grouped(column, unit));
        let codes: Vec<f64> =
            self.options.missing.iter().filter_map(|code| parse_number(code.trim(), mark.unwrap_or('.'))).collect();
        let read = |row: usize| {
            let text = self.text(row, column);
            if is_missing(text, &self.options.missing) {
                return Ok(None);
            }
            let (text, written) = (bare(text), self.written(row, column).is_some());
            let own = if text.contains(',') { ',' } else { '.' };
            let used = if written { mark.unwrap_or(own) } else { '.' };
            let Some(value) = parse_number(text, used) else {
                return Err(self.fault(row, column, |value| match (proven_mark(text), self.options.decimal, proof) {
                    (Some(_), Some(mark), _) => Problem::MixedMarks { value, mark, source_of_mark: "--decimal".into() },
                    (Some(_), _, Some((first, mark))) => {
                        Problem::MixedMarks { value, mark, source_of_mark: format!("line {}", self.line(first)) }
                    }
                    _ if is_formula(text) && self.grid.separator.is_none() => Problem::Unsaved(value),
                    _ if text.contains(char::REPLACEMENT_CHARACTER) => Problem::NotUtf8(value),
                    _ if split_unit(text).is_some_and(|(_, unit)| unit.parse::<Unit>().is_ok()) => {
                        Problem::OwnUnit(value)
                    }
                    _ => Problem::NotANumber(value),
                }));
            };
            let is_open = written && mark.is_none() && text.contains(own);
            if is_open && (*commas_elsewhere != (own == ',') || (own == '.' && *may_be_grouped)) {
                return Err(self.fault(row, column, Problem::AmbiguousNumber));
            }
            if value.is_infinite() {
                return Err(self.fault(row, column, Problem::Infinite));
            }
            Ok((!is_sentinel(value) && !codes.contains(&value)).then_some(value))
        };
        (0..self.rows()).map(read).collect()
    }

    /// A cell's text, unless it is missing or a workbook stores it as a number.
    fn written(&self, row: usize, column: usize) -> Option<&str> {
        let (record, position) = self.place(row, column)?;
        let text = self.grid.cell(record, position);
        (!self.grid.is_typed(record, position) && !is_missing(text, &self.options.missing)).then_some(text)
    }

    /// The unit that all the cells of a column carry, unless they are a bare zero or a code for no reading.
    pub(crate) fn cell_unit(&self, column: usize) -> Option<&str> {
        let cells = (0..self.rows()).filter_map(|row| self.present(row, column));
        let mut units = cells.filter(|text| *text != "0").map(|text| Some(split_unit(text)?.1));
        let first = units.next()?.filter(|unit| unit.parse::<Unit>().is_ok())?;
        units.all(|unit| unit == Some(first)).then_some(first)
    }

    /// Whether some cell is a number with this decimal mark alone.
    fn proves(&self, mark: char) -> bool {
        let cells = (0..self.rows()).flat_map(|row| (0..self.columns().len()).map(move |column| (row, column)));
        let mut texts = cells.filter_map(|(row, column)| self.written(row, column));
        texts.any(|text| {
            text.contains(mark) && proven_mark(split_unit(text).map_or(text, |parts| parts.0)) == Some(mark)
        })
    }

    /// The decimal mark of the rest of the file, if a column runs like 720, 1,000, 1,200 with the other.
    fn mark_beside_groups(&self, column: usize, unit: &str) -> Option<char> {
        let texts = || (0..self.rows()).filter_map(|row| Some(without(self.written(row, column)?, unit)));
        let (own, other) =
            texts().find_map(|text| [(',', '.'), ('.', ',')].into_iter().find(|marks| text.contains(marks.0)))?;
        let has_hundreds =
            texts().any(|text| text.parse::<i32>().is_ok_and(|whole| (100..1000).contains(&whole.unsigned_abs())));
        (has_hundreds && self.proves(other) && !self.proves(own)).then_some(other)
    }

    /// Whether the points of a column such as 720, 1.200, 1.800 could as well separate thousands. Files
    /// with semicolons come from where they do.
    fn may_be_grouped(&self, column: usize, unit: &str) -> bool {
        let mut texts = (0..self.rows()).filter_map(|row| Some(without(self.written(row, column)?, unit)));
        let is_suspect = match self.grid.separator {
            Some(Separator::Mark(b';')) => true,
            _ => texts.any(|text| !text.contains('.') && text != "0"),
        };
        is_suspect && !self.proves('.')
    }
}

fn without<'a>(text: &'a str, unit: &str) -> &'a str {
    text.strip_suffix(unit).unwrap_or(text).trim_end()
}
