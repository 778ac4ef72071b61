//! What can be wrong with a table, and where.

use std::fmt;

use crate::{MAX_COLUMNS, MAX_ROWS};

/// A problem and its place.
#[derive(Debug)]
pub struct TableError {
    /// The file, and the sheet if it is a workbook.
    pub file: String,
    /// The line of the file or row of the sheet, from 1.
    pub line: Option<usize>,
    /// The column's name.
    pub column: Option<String>,
    /// What is wrong, and the remedy.
    pub problem: Box<Problem>,
}

impl fmt::Display for TableError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.file)?;
        if let Some(line) = self.line {
            write!(formatter, ", line {line}")?;
        }
        if let Some(column) = &self.column {
            write!(formatter, ", column {:?}", excerpt(column))?;
        }
        write!(formatter, ": {}", self.problem)
    }
}

impl std::error::Error for TableError {}

/// What is wrong with a file or a cell.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum Problem {
    #[error("cannot read the file ({0}); check its path and permissions")]
    Unreadable(std::io::Error),
    #[error("the file is empty; expected a table of readings, so export it again")]
    Empty,
    #[error("the file is not text or a workbook; save it as CSV (UTF-8) or xlsx")]
    Binary,
    #[error(
        "cannot read the workbook ({0}); it may be cut short, damaged or locked, so save it again or export it as CSV"
    )]
    Workbook(String),
    #[error("the table is larger than 1 GiB; thin out the readings or split the file")]
    TooLarge,
    #[error("the table has more than {MAX_ROWS} rows; thin out the readings or split the file")]
    TooManyRows,
    #[error("the row has more than {MAX_COLUMNS} columns; put each reading on a row of its own")]
    TooManyColumns,
    #[error("there is no sheet {name:?}; give --sheet one of {sheets:?}")]
    UnknownSheet { name: String, sheets: Vec<String> },
    #[error("several sheets hold readings; give --sheet one of {0:?}")]
    SeveralSheets(Vec<String>),
    #[error(
        "found no rows of readings; expected plain numbers in columns, separated by commas, semicolons, tabs or spaces, with any units in the header"
    )]
    NoReadings,
    #[error(
        "cannot match the header {text:?} to the {expected} columns below it; separate the names with commas, or start the line with # if it is a title"
    )]
    Header { text: String, expected: usize },
    #[error(
        "the row {text:?} has {found} cells where {expected} were expected, so its columns may have shifted; give every row the same cells, write NA for a missing value, and quote any cell that holds the separator"
    )]
    Ragged { text: String, found: usize, expected: usize },
    #[error("there is no column {0}; check the header")]
    NoColumn(usize),
    #[error("{0:?} is not a decimal mark; give --decimal . or --decimal ,")]
    DecimalOption(char),
    #[error(
        "{0:?} is not a number; correct it, with any unit in the header, or give --missing {0:?} if it marks a missing value"
    )]
    NotANumber(String),
    #[error("{0:?} is not finite; correct it, or give --missing {0:?} if it marks a missing value")]
    Infinite(String),
    #[error(
        "in {0:?} the mark could be a decimal mark or separate thousands; give --decimal . or --decimal , to say which is the file's decimal mark"
    )]
    AmbiguousNumber(String),
    #[error(
        "{value:?} does not use the decimal mark {mark:?} set by {source_of_mark}; use one decimal mark throughout, and name it with --decimal"
    )]
    MixedMarks { value: String, mark: char, source_of_mark: String },
    #[error("{0:?} is not a valid date; write dates like 2024-03-31 or 2024-03-31 14:05:00, or check --date-order")]
    NotADate(String),
    #[error("{0:?} could have the day or the month first; give --date-order day-first or --date-order month-first")]
    AmbiguousDate(String),
    #[error("{0:?} is not a time of day; write times like 14:05 or 14:05:00")]
    NotATime(String),
    #[error("the start {0:?} is not a date that reads one way only; write it like 2024-03-31 or 2024-03-31 14:05:00")]
    Start(String),
}

impl Problem {
    pub(crate) fn in_file(self, file: &str) -> TableError {
        TableError { file: file.into(), line: None, column: None, problem: Box::new(self) }
    }

    pub(crate) fn on_line(self, file: &str, line: usize) -> TableError {
        TableError { line: Some(line), ..self.in_file(file) }
    }
}

/// Enough of a text to recognise it in a message.
pub(crate) fn excerpt(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.into(),
    }
}
