//! Finds the separator of a text file by trying each on its first rows.

use crate::cell::{is_measure, is_value, split_unit};
use crate::date::parse_stamp;
use crate::grid::SAMPLE;
use crate::split::Separator::{self, Blanks, Mark, Whole};
use crate::split::{declared, split};

const MARKS: [char; 5] = ['\t', ';', '|', ',', ' '];

pub(crate) fn find(text: &str, decimal: Option<char>) -> Separator {
    if let Some(separator) = declared(text) {
        return separator;
    }
    // Commas and blanks also occur inside cells, so rarer marks go first.
    let mut candidates = [Mark(b'\t'), Mark(b';'), Mark(b'|'), Mark(b','), Blanks, Whole];
    if decimal == Some(',') {
        candidates[3..].rotate_left(1);
    }
    let scores = candidates.map(|separator| clean_rows(text, separator));
    let best = scores.iter().copied().max().unwrap_or(0);
    // Titles and notes add a few rows to some scores, so the best need only be approached.
    let chosen = candidates.into_iter().zip(scores).find(|&(_, score)| 2 * score > best);
    chosen.map_or(Mark(b','), |(separator, _)| separator)
}

/// How many sampled rows the separator splits into values, leaving none stuck together.
fn clean_rows(text: &str, separator: Separator) -> usize {
    // A row that is too wide counts, so that the error about its width is the one reported.
    let Ok(grid) = split("", text, separator, SAMPLE) else {
        return 1;
    };
    let clean = |&record: &usize| {
        (grid.width(record) > 1 || separator == Whole)
            && grid.record(record).any(is_measure)
            && !grid.record(record).any(|cell| is_stuck(cell, separator))
    };
    (0..grid.len()).filter(clean).count()
}

/// Whether a cell looks like several values, as `5;1` does when `0,5;1,2` is split at commas.
fn is_stuck(cell: &str, separator: Separator) -> bool {
    // Split at commas, "0,5 100,2" gives "5 100", which would pass for a number.
    let doubtful = separator == Mark(b',') && cell.contains(' ') && parse_stamp(cell).is_none();
    let (cell, doubtful) = match split_unit(cell).filter(|_| is_measure(cell)) {
        Some((number, _)) => (number, doubtful && number.contains(' ')),
        None => (cell, doubtful),
    };
    let mut parts = cell.split(MARKS);
    cell.contains(MARKS)
        && (doubtful || !is_value(cell))
        && parts.next().is_some_and(is_value)
        && (cell.ends_with(MARKS) || parts.find(|part| !part.is_empty()).is_some_and(is_value))
}
