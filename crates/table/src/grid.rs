//! The cells of a file, packed into one string.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::error::excerpt;
use crate::split::Separator;
use crate::{MAX_BYTES, MAX_COLUMNS, MAX_ROWS, Problem, TableError, unit};

/// The separator and the layout are judged from this many records.
pub(crate) const SAMPLE: usize = 2000;

/// Comments are kept only in case one is the header, so later ones are not needed.
const MAX_COMMENTS: usize = 10_000;

/// A record is a line, or a row of a sheet, that is neither empty nor a comment.
#[derive(Clone, Debug)]
pub(crate) struct Grid {
    pub file: String,
    /// `None` for a sheet, whose cells cannot shift.
    pub separator: Option<Separator>,
    /// Lines and texts of comments, without their marks.
    pub comments: Vec<(usize, String)>,
    /// Whether it is a sheet whose formats of numbers cannot be read.
    pub hides_formats: bool,
    text: String,
    /// Where in `text` each cell starts, then where the last ends.
    cells: Vec<u32>,
    /// The first cell of each record, then of the one being built.
    records: Vec<u32>,
    lines: Vec<u32>,
    /// The ascending indices of cells that a workbook stores as numbers.
    typed: Vec<u32>,
    /// By the index of the cell, the words that its format shows and that are no known unit.
    labels: BTreeMap<u32, String>,
}

impl Grid {
    pub fn new(file: &str, separator: Option<Separator>) -> Grid {
        Grid {
            file: file.into(),
            separator,
            comments: Vec::new(),
            hides_formats: false,
            text: String::new(),
            cells: vec![0],
            records: vec![0],
            lines: Vec::new(),
            typed: Vec::new(),
            labels: BTreeMap::new(),
        }
    }

    /// Adds a cell to the record being built.
    pub fn push(&mut self, cell: &str, line: usize) -> Result<(), TableError> {
        let cell = trim(cell);
        if self.cells.len() - self.open_record() > MAX_COLUMNS {
            // Spreadsheets can pad rows with thousands of separators.
            return if cell.is_empty() { Ok(()) } else { Err(Problem::TooManyColumns.on_line(&self.file, line)) };
        }
        if (self.text.len() + cell.len()).max(self.cells.len()) as u64 > MAX_BYTES {
            return Err(Problem::TooLarge.in_file(&self.file));
        }
        self.text.push_str(cell);
        self.cells.push(self.text.len() as u32);
        Ok(())
    }

    /// Adds a number that no decimal-mark convention applies to, and any words that its format shows.
    pub fn push_typed(&mut self, value: f64, shown: &str, line: usize) -> Result<(), TableError> {
        let (index, unit) = (self.cells.len() as u32 - 1, unit::read(shown).map(|unit| unit.to_string()));
        self.typed.push(index);
        self.labels.extend(unit.is_err().then(|| (index, shown.into())));
        let unit = unit.unwrap_or_default();
        self.push(&format!("{} {unit}", format!("{value:?}").trim_end_matches(".0")), line)
    }

    pub fn push_comment(&mut self, text: &str, line: usize) {
        if self.comments.len() < MAX_COMMENTS {
            self.comments.push((line, text.into()));
        }
    }

    /// Ends the record being built, or forgets it if all its cells are empty.
    pub fn end_record(&mut self, line: usize) -> Result<(), TableError> {
        let first = self.open_record();
        if self.cells[first] as usize == self.text.len() {
            self.cells.truncate(first + 1);
        } else if self.len() == MAX_ROWS {
            return Err(Problem::TooManyRows.in_file(&self.file));
        } else {
            self.records.push(self.cells.len() as u32 - 1);
            self.lines.push(line as u32);
        }
        Ok(())
    }

    fn open_record(&self) -> usize {
        self.records[self.len()] as usize
    }

    fn span(&self, record: usize) -> Range<usize> {
        self.records[record] as usize..self.records[record + 1] as usize
    }

    fn text_of(&self, cell: usize) -> &str {
        &self.text[self.cells[cell] as usize..self.cells[cell + 1] as usize]
    }

    pub fn len(&self) -> usize {
        self.lines.len()
    }

    pub fn line(&self, record: usize) -> usize {
        self.lines[record] as usize
    }

    pub fn width(&self, record: usize) -> usize {
        self.span(record).len()
    }

    pub fn record(&self, record: usize) -> impl Iterator<Item = &str> + Clone {
        self.span(record).map(|cell| self.text_of(cell))
    }

    /// A cell's text, which is empty beyond the end of its record.
    pub fn cell(&self, record: usize, position: usize) -> &str {
        self.span(record).nth(position).map_or("", |cell| self.text_of(cell))
    }

    pub fn is_typed(&self, record: usize, position: usize) -> bool {
        self.typed.binary_search(&(self.records[record] + position as u32)).is_ok()
    }

    pub fn label(&self, record: usize, position: usize) -> Option<&str> {
        self.labels.get(&(self.records[record] + position as u32)).map(String::as_str)
    }

    pub fn holds_comma(&self) -> bool {
        self.text.contains(',')
    }

    /// The start of a record, for a message.
    pub fn excerpt(&self, record: usize) -> String {
        excerpt(&self.record(record).collect::<Vec<_>>().join(" | "))
    }
}

/// Removes blanks, padding NULs and the byte-order marks left by joining files.
fn trim(cell: &str) -> &str {
    cell.trim_matches(|c: char| c <= ' ' || c.is_whitespace() || c == '\u{feff}')
}
