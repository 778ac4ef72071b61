//! The table, and how a file becomes one.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::grid::Grid;
use crate::layout::Layout;
use crate::remarks::Remark;
use crate::{Column, DateOrder, MAX_BYTES, Problem, TableError, body, header, separator, split, workbook};

/// The most remarks that are searched for units and zones.
const MAX_REMARKS: usize = 500;

/// Named columns of readings.
#[derive(Clone, Debug)]
pub struct Table {
    pub(crate) grid: Grid,
    pub(crate) options: Options,
    columns: Vec<Column>,
    /// Where each column and each row lies in the grid.
    positions: Vec<usize>,
    records: Vec<u32>,
    has_header: bool,
    /// The comments and notes, and what stands above and below the table.
    pub(crate) remarks: Vec<Remark>,
    skipped: Vec<usize>,
}

/// The user's answers to what a file may leave open.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The sheet of a workbook, by name or by number from 1.
    pub sheet: Option<String>,
    /// The decimal mark: a point or a comma.
    pub decimal: Option<char>,
    /// How to read 01/02/03.
    pub date_order: Option<DateOrder>,
    /// The zone of times that state none, by name or offset.
    pub time_zone: Option<String>,
    /// The label of a text file's encoding, if it is not UTF-8 and has no byte-order mark.
    pub encoding: Option<String>,
    /// Headers that the caller looks for, which tell the table from what surrounds it.
    pub names: Vec<String>,
    /// Marks for a missing value, besides the usual ones.
    pub missing: Vec<String>,
}

impl Table {
    /// Reads a text file or a workbook. Its content tells which, whatever its extension.
    pub fn read(path: &Path, options: &Options) -> Result<Table, TableError> {
        let name = path.display().to_string();
        let unreadable = |error| Problem::Unreadable(error).in_file(&name);
        let file = File::open(path).map_err(unreadable)?;
        if file.metadata().map_err(unreadable)?.len() > MAX_BYTES {
            return Err(Problem::TooLarge.in_file(&name));
        }
        // A pipe states no length, so the read is capped as well.
        let mut bytes = Vec::new();
        file.take(MAX_BYTES + 1).read_to_end(&mut bytes).map_err(unreadable)?;
        Table::parse(&name, &bytes, options)
    }

    /// Reads the contents of a file, which errors will call `name`.
    pub fn parse(name: &str, bytes: &[u8], options: &Options) -> Result<Table, TableError> {
        if let Some(mark) = options.decimal.filter(|mark| !['.', ','].contains(mark)) {
            return Err(Problem::DecimalOption(mark).in_file(name));
        }
        if bytes.len() as u64 > MAX_BYTES {
            return Err(Problem::TooLarge.in_file(name));
        }
        let grid = if workbook::is_workbook(bytes) {
            workbook::read(name, bytes, options)?
        } else {
            let text = decode(bytes, options.encoding.as_deref()).map_err(|problem| problem.in_file(name))?;
            split::split(name, &text, separator::find(&text, options.decimal), usize::MAX)?
        };
        Table::arrange(grid, options)
    }

    fn arrange(grid: Grid, options: &Options) -> Result<Table, TableError> {
        let no_readings = || Problem::NoReadings.in_file(&grid.file);
        let layout = Layout::find(&grid, options).ok_or_else(no_readings)?;
        let header = header::find(&layout)?;
        let records = body::readings(&layout, header.as_ref())?;
        if records.is_empty() {
            return Err(no_readings());
        }
        let (has_header, used) = (header.is_some(), header.as_ref().map_or(&[][..], |header| &header.used));
        let others = || {
            (0..grid.len()).filter(|record| records.binary_search(&(*record as u32)).is_err() && !used.contains(record))
        };
        let remark = |record: usize| (grid.line(record), grid.record(record).collect::<Vec<_>>().join(" | "));
        let mut remarks: Vec<_> = others().map(remark).take(MAX_REMARKS).collect();
        remarks.extend(grid.comments.iter().take(MAX_REMARKS).cloned());
        remarks.sort_by_key(|remark| remark.0);
        let is_data = |&record: &usize| {
            if record < layout.start { layout.is_typical(record) } else { layout.holds_values(record) }
        };
        let skipped = others().filter(is_data).map(|record| grid.line(record)).collect();
        let mut all = header.map_or_else(|| vec![Column::default(); layout.width], |header| header.columns);
        if grid.separator.is_none() {
            all.resize(layout.width, Column::default());
        }
        let is_used = |&position: &usize| {
            !all[position].header.is_empty()
                || records.iter().any(|&record| !grid.cell(record as usize, position).is_empty())
        };
        let mut positions: Vec<usize> = (0..all.len()).filter(is_used).collect();
        // With no header a column is known by its place, so an empty one between others keeps it.
        if let (false, Some(&first), Some(&last)) = (has_header, positions.first(), positions.last()) {
            positions = (first..=last).collect();
        }
        let mut columns: Vec<Column> = positions.iter().map(|&position| all[position].clone()).collect();
        for (column, number) in columns.iter_mut().zip(1..).filter(|(column, _)| column.name.is_empty()) {
            column.name = format!("{number}");
        }
        Ok(Table { grid, options: options.clone(), columns, positions, records, has_header, remarks, skipped })
    }

    /// The columns, from left to right.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// Whether the file names its columns.
    pub fn has_header(&self) -> bool {
        self.has_header
    }

    /// The lines that hold values and are not readings, as those of another table or a total.
    pub fn skipped(&self) -> &[usize] {
        &self.skipped
    }

    /// Whether it is from a workbook whose formats cannot be read, so that a cell shown as 50% gives 0.5.
    pub fn hides_formats(&self) -> bool {
        self.grid.hides_formats
    }

    /// The number of rows of readings, which is at least 1.
    pub fn rows(&self) -> usize {
        self.records.len()
    }

    /// The line of the file, from 1, on which a row starts; 0 if there is no such row.
    pub fn line(&self, row: usize) -> usize {
        self.records.get(row).map_or(0, |&record| self.grid.line(record as usize))
    }

    /// A cell's trimmed text; empty if there is no such cell.
    pub fn text(&self, row: usize, column: usize) -> &str {
        self.place(row, column).map_or("", |(record, position)| self.grid.cell(record, position))
    }

    /// A cell's record and position in the grid.
    pub(crate) fn place(&self, row: usize, column: usize) -> Option<(usize, usize)> {
        Some((*self.records.get(row)? as usize, *self.positions.get(column)?))
    }

    pub(crate) fn check_column(&self, column: usize) -> Result<(), TableError> {
        let fault = || Problem::NoColumn(column.saturating_add(1)).in_file(&self.grid.file);
        self.columns.get(column).map(drop).ok_or_else(fault)
    }

    /// An error about a cell, whose text is handed to `problem`.
    pub(crate) fn fault(&self, row: usize, column: usize, problem: impl FnOnce(String) -> Problem) -> TableError {
        let error = problem(crate::error::excerpt(self.text(row, column))).on_line(&self.grid.file, self.line(row));
        TableError { column: self.columns.get(column).map(|column| column.name.clone()), ..error }
    }
}

fn decode(bytes: &[u8], label: Option<&str>) -> Result<String, Problem> {
    let named = |label: &str| {
        Encoding::for_label_no_replacement(label.as_bytes()).ok_or(Problem::UnknownEncoding(label.into()))
    };
    let mut decoded = Vec::with_capacity(bytes.len());
    DecodeReaderBytesBuilder::new()
        .encoding(label.map(named).transpose()?)
        .bom_override(true)
        .build(bytes)
        .read_to_end(&mut decoded)
        .map_err(Problem::Unreadable)?;
    let start = &decoded[..decoded.len().min(4096)];
    // Text may hold a stray control character, but one byte in nine of compressed data is one.
    let controls = start.iter().filter(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace()).count();
    if controls > 2 + start.len() / 20 {
        return Err(Problem::Binary);
    }
    if decoded.trim_ascii().is_empty() {
        return Err(Problem::Empty);
    }
    Ok(String::from_utf8_lossy(&decoded).into_owned())
}
