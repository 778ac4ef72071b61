//! Reads a column as numbers.

use std::cell::LazyCell;

use crate::cell::{is_missing, is_sentinel};
use crate::number::{parse_number, proven_mark};
use crate::{Problem, Table, TableError};

impl Table {
    /// A column's numbers, with `None` where a value is missing.
    ///
    /// The decimal mark is the one in the options, or else the one that a cell of the column proves.
    /// Failing both, the mark in 1.234 or 1,234 is a decimal mark unless the rest of the file says
    /// otherwise; a comma also needs the file's support. It is never taken to separate thousands.
    pub fn numbers(&self, column: usize) -> Result<Vec<Option<f64>>, TableError> {
        self.check_column(column)?;
        let proof = (0..self.rows()).find_map(|row| Some((row, proven_mark(self.written(row, column)?)?)));
        let mark = self.options.decimal.or(proof.map(|(_, mark)| mark));
        let commas_elsewhere = LazyCell::new(|| self.proves_decimal_commas());
        let codes: Vec<f64> =
            self.options.missing.iter().filter_map(|code| parse_number(code.trim(), mark.unwrap_or('.'))).collect();
        let read = |row: usize| {
            let text = self.text(row, column);
            if is_missing(text, &self.options.missing) {
                return Ok(None);
            }
            let written = self.written(row, column).is_some();
            let own = if text.contains(',') { ',' } else { '.' };
            let used = if written { mark.unwrap_or(own) } else { '.' };
            let Some(value) = parse_number(text, used) else {
                return Err(self.fault(row, column, |value| match (proven_mark(text), self.options.decimal, proof) {
                    (Some(_), Some(mark), _) => Problem::MixedMarks { value, mark, source_of_mark: "--decimal".into() },
                    (Some(_), _, Some((first, mark))) => {
                        Problem::MixedMarks { value, mark, source_of_mark: format!("line {}", self.line(first)) }
                    }
                    _ => Problem::NotANumber(value),
                }));
            };
            if written && mark.is_none() && text.contains(own) && *commas_elsewhere != (own == ',') {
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

    fn proves_decimal_commas(&self) -> bool {
        let cells = (0..self.rows()).flat_map(|row| (0..self.columns().len()).map(move |column| (row, column)));
        let mut texts = cells.filter_map(|(row, column)| self.written(row, column));
        self.grid.holds_comma() && texts.any(|text| text.contains(',') && proven_mark(text) == Some(','))
    }
}
