//! Splits text into a grid.
//!
//! A strict CSV reader will not do: it has no runs of blanks, and one stray quote in a remark would
//! swallow the rows that follow.

use crate::TableError;
use crate::cell::{is_value, starts_like_value};
use crate::grid::Grid;

/// What lies between the cells of a line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Separator {
    /// One ASCII character.
    Mark(u8),
    /// Any run of spaces and tabs.
    Blanks,
    /// Nothing: the file has one column.
    Whole,
}

impl Separator {
    fn matches(self, byte: u8) -> bool {
        match self {
            Separator::Mark(mark) => byte == mark,
            Separator::Blanks => byte == b' ' || byte == b'\t',
            Separator::Whole => false,
        }
    }

    fn ends_cell(self, byte: u8) -> bool {
        is_line_end(byte) || self.matches(byte)
    }

    fn skip_padding(self, text: &str) -> &str {
        let pads = |byte: u8| byte == b' ' || (byte == b'\t' && self != Separator::Mark(b'\t'));
        &text[text.bytes().take_while(|&byte| pads(byte)).count()..]
    }
}

fn is_line_end(byte: u8) -> bool {
    byte == b'\n' || byte == b'\r'
}

/// The text before the first ASCII byte that `ends` it, and the rest.
fn until(text: &str, ends: impl Fn(u8) -> bool) -> (&str, &str) {
    text.split_at(text.bytes().position(ends).unwrap_or(text.len()))
}

/// What follows the mark, if the text starts a comment.
pub(crate) fn comment(text: &str) -> Option<&str> {
    match text.as_bytes() {
        // A lone percent sign is a unit.
        [b'%'] | [b'%', b',' | b';' | b'\t' | b'|', ..] => None,
        [b'#', ..] => {
            let errors = ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"];
            (!errors.iter().any(|error| text.starts_with(error))).then(|| text.trim_start_matches('#'))
        }
        [b'%', ..] | [b'/', b'/', ..] => Some(text.trim_start_matches(['%', '/'])),
        [b'`', b'`', b'`', ..] => Some(""),
        _ => None,
    }
}

/// Splits `text`, stopping after `limit` records.
pub(crate) fn split(file: &str, text: &str, separator: Separator, limit: usize) -> Result<Grid, TableError> {
    let mut grid = Grid::new(file, Some(separator));
    let (mut rest, mut line) = (text, 1);
    while !rest.is_empty() && grid.len() < limit {
        let start = separator.skip_padding(rest);
        if comment(start).is_some() || (line == 1 && declared(start).is_some()) {
            let (whole, after) = until(start, is_line_end);
            grid.push_comment(comment(whole).unwrap_or(""), line);
            rest = after;
        } else {
            rest = split_record(&mut grid, rest, separator, &mut line)?;
        }
        rest = rest.strip_prefix("\r\n").or(rest.get(1..)).unwrap_or("");
        line += 1;
    }
    Ok(grid)
}

/// The separator that a first line such as `sep=;` declares.
pub(crate) fn declared(text: &str) -> Option<Separator> {
    match text.trim_start_matches('"').as_bytes() {
        [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', b' ', ..] => Some(Separator::Blanks),
        &[b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', mark, ..] if mark.is_ascii_punctuation() || mark == b'\t' => {
            Some(Separator::Mark(mark))
        }
        _ => None,
    }
}

/// Adds one record and returns the text from its line end on.
fn split_record<'a>(
    grid: &mut Grid,
    mut rest: &'a str,
    separator: Separator,
    line: &mut usize,
) -> Result<&'a str, TableError> {
    let first_line = *line;
    loop {
        rest = separator.skip_padding(rest);
        if let Some((cell, after)) = quoted(rest, separator) {
            *line += cell.matches(['\n', '\r']).count() - cell.matches("\r\n").count();
            if cell.contains('"') {
                grid.push(&cell.replace("\"\"", "\""), first_line)?;
            } else {
                grid.push(cell, first_line)?;
            }
            rest = after;
        } else {
            let (cell, after) = until(rest, |byte| separator.ends_cell(byte));
            if !cell.is_empty() || separator != Separator::Blanks {
                grid.push(cell, first_line)?;
            }
            rest = after;
        }
        if rest.bytes().next().is_none_or(is_line_end) {
            grid.end_record(first_line)?;
            return Ok(rest);
        }
        rest = &rest[1..];
    }
}

/// The inside of a quoted cell and what follows it. A quote that is not properly closed is just text.
fn quoted(text: &str, separator: Separator) -> Option<(&str, &str)> {
    let inside = text.strip_prefix('"')?;
    let mut end = inside.find('"')?;
    while inside[end + 1..].starts_with('"') {
        end += 2 + inside[end + 2..].find('"')?;
    }
    let (cell, after) = (&inside[..end], &inside[end + 1..]);
    let after = if separator == Separator::Blanks { after } else { separator.skip_padding(after) };
    // Two ditto marks on different lines look like one quoted cell with rows inside it.
    let is_row = |line: &str| {
        let mut cells = line.split(|c: char| c.is_ascii() && separator.matches(c as u8)).map(str::trim);
        line.bytes().any(|byte| separator.matches(byte)) && cells.any(|cell| starts_like_value(cell) && is_value(cell))
    };
    let closed = after.bytes().next().is_none_or(|byte| separator.ends_cell(byte));
    (closed && !cell.split(['\n', '\r']).skip(1).any(is_row)).then_some((cell, after))
}
