//! What can be wrong with a table, and where.

use std::fmt;

use porepinn_units::UnitError;

use crate::{DateOrder, MAX_COLUMNS, MAX_ROWS};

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
    #[error(
        "the file is not text or a workbook; save it as CSV (UTF-8) or xlsx, or name its encoding, as in --encoding utf-16le"
    )]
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
    #[error("{:?} could be read in more than one order; give {}", .0, .1.iter().map(|order| format!("--date-order {order}")).collect::<Vec<_>>().join(" or "))]
    AmbiguousDate(String, Vec<DateOrder>),
    #[error(
        "{0:?} could be hours and minutes, or minutes and seconds; give --column 't={1} (h:mm)' or --column 't={1} (mm:ss)'"
    )]
    HoursOrMinutes(String, usize),
    #[error(
        "{0:?} could be an elapsed time or a time of day; give --column 't={1} (h:mm:ss)' for the first, or for the second the time of t = 0, no later than the readings, as in --start 14:05"
    )]
    ElapsedOrClock(String, usize),
    #[error(
        "the times from {0:?} on are out of order, as times of day are at midnight; put a column of dates before them, or give --column 't={1} (h:mm:ss)' if they are elapsed times"
    )]
    ClockGoesBack(String, usize),
    #[error(
        "the zone's clocks skip or repeat {0:?}; write it with its offset, as in +01:00, or give a fixed --time-zone such as +01:00 if this clock never changed"
    )]
    ChangeOfClock(String),
    #[error(
        "the zone of its times is an abbreviation that means different things in different places; name the place, as in --time-zone America/Chicago"
    )]
    VagueZone,
    #[error(
        "{0:?} is not a known time zone; give --time-zone a name such as Europe/Berlin, or an offset such as +01:00"
    )]
    UnknownZone(String),
    #[error("{0:?} is not a known encoding; give --encoding a label such as windows-1252, shift_jis or utf-16le")]
    UnknownEncoding(String),
    #[error(
        "{0:?} cannot be read, since the file is not UTF-8; save it as UTF-8, or name its encoding, as in --encoding windows-1252"
    )]
    NotUtf8(String),
    #[error("the formula {0:?} has no saved value; open the workbook in a spreadsheet, recalculate it and save it")]
    Unsaved(String),
    #[error("{0:?} has a unit that other cells of its column lack; give them all the same unit or format")]
    OwnUnit(String),
    #[error("{0}")]
    Unit(UnitError),
    #[error("its unit is stated both as {0} and as {1}; remove the wrong one")]
    TwoUnits(String, String),
    #[error("the remark {0:?} may give its unit")]
    StrayUnit(String),
    #[error("the header {0:?} may end in the column's unit, or in a distance")]
    LabelOrUnit(String),
    #[error("the header {0:?} has a factor, which could multiply or divide its unit")]
    Scaled(String),
    #[error("the unit changes from {0:?} to {1:?}, so keep the rows of one with --only")]
    ChangingUnit(String, String),
    #[error(
        "the zone in {0:?} cannot be read, and the start has one; name the file's, as in --time-zone Europe/Berlin"
    )]
    UnreadZone(String),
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
