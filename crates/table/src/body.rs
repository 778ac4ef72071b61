//! Picks the records that are readings and checks that their cells line up.

use crate::cell::{is_value, starts_like_value};
use crate::header::Header;
use crate::layout::Layout;
use crate::split::Separator;
use crate::{Problem, TableError};

/// Labels of rows that a spreadsheet works out from the readings above them.
const SUMMARIES: [&str; 9] = ["total", "totals", "sum", "mean", "average", "median", "minimum", "maximum", "count"];

/// The records of the readings. Only blank rows, notes, repeated headers and summaries are left out.
pub(crate) fn readings(layout: &Layout, header: Option<&Header>) -> Result<Vec<u32>, TableError> {
    let grid = layout.grid;
    let width = header.map_or(layout.width, |header| header.columns.len());
    let is_summary = |record: usize| {
        let label = grid.record(record).find(|cell| !cell.is_empty()).unwrap_or("").trim_end_matches(':');
        SUMMARIES.iter().any(|summary| summary.eq_ignore_ascii_case(label))
    };
    let is_footer = |record: usize| layout.is_blank(record) || layout.is_prose(record) || is_summary(record);
    let end = (layout.start..grid.len()).rfind(|&record| !is_footer(record)).map_or(layout.start, |last| last + 1);
    let repeats_header = |record: usize| {
        header.is_some_and(|header| header.records.clone().any(|own| grid.record(own).eq(grid.record(record))))
    };
    // Words that fill a row may be a failed reading or the header of a second table, so they stay.
    let is_note = |record: usize| {
        let sentence = grid.separator == Some(Separator::Blanks) && grid.width(record) != width;
        layout.is_prose(record) && (sentence || (width > 1 && layout.filled_count(record) == 1))
    };
    let mut records = Vec::with_capacity(end - layout.start);
    for record in layout.start..end {
        let plain = grid.record(record).next().is_some_and(starts_like_value);
        if !plain && (layout.is_blank(record) || repeats_header(record) || is_note(record)) {
            continue;
        }
        if grid.separator.is_some() && may_have_shifted(layout, record, width) {
            let problem = Problem::Ragged { text: grid.excerpt(record), found: grid.width(record), expected: width };
            return Err(problem.on_line(&grid.file, grid.line(record)));
        }
        records.push(record as u32);
    }
    Ok(records)
}

/// A row may lack its last remarks or add some, but may not lack or add a value.
fn may_have_shifted(layout: &Layout, record: usize, width: usize) -> bool {
    let grid = layout.grid;
    let found = grid.width(record);
    if found == width {
        return false;
    }
    if grid.record(record).skip(width).any(is_value) {
        return true;
    }
    // A row that is longer or shorter than the rest gives itself away by a value among the remarks.
    let value_among_remarks = || grid.record(record).take(width).skip(layout.reach).any(is_value);
    found < layout.reach.min(width) || (found > layout.width.max(width) && value_among_remarks())
}
