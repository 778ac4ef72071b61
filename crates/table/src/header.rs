//! Finds the names and units of the columns above the readings.

use crate::grid::Grid;
use crate::layout::Layout;
use crate::split::{Separator, split};
use crate::{Column, Problem, TableError};

/// The header is sought among this many records, and as many comments, above the readings.
const REACH: usize = 20;

const OPENING: [char; 3] = ['(', '[', '（'];
const CLOSING: [char; 3] = [')', ']', '）'];

/// Words that tell a row of units from a row of names. Their meaning is the caller's business.
const UNIT_WORDS: &str = "m cm mm um µm km ft feet in s sec secs seconds min mins minutes h hr hrs hours d day days \
    week weeks month months yr year years kg g n kn pa hpa kpa mpa gpa bar mbar psi psf ksf tsf atm mh o l ml gal \
    gpm md cp c degc ts yyyy dd hh ss";

/// The header's columns, by position in the grid.
pub(crate) struct Header {
    pub columns: Vec<Column>,
    /// The records it was read from, which a long file may repeat.
    pub records: std::ops::Range<usize>,
}

type Names = Vec<String>;

pub(crate) fn find(layout: &Layout) -> Result<Option<Header>, TableError> {
    let grid = layout.grid;
    let blanks = grid.separator == Some(Separator::Blanks);
    let above = (0..layout.start).rev().take(REACH);
    let above: Vec<usize> =
        above.take_while(|&record| layout.is_prose(record) || !layout.holds_values(record)).collect();
    let names_in = |record: usize| {
        let cells: Names = grid.record(record).map(String::from).collect();
        let own = !blanks || (cells.len() == layout.width && !cells.iter().any(|cell| is_attached(cell)));
        if own { Some(cells) } else { regroup(&cells.join(" "), layout.width) }
    };
    let rows: Vec<Names> = above.iter().map(|&record| names_in(record).unwrap_or_default()).collect();
    if let Some((index, columns)) = choose(&rows, layout) {
        return Ok(Some(Header { columns, records: above[index]..layout.start }));
    }
    if let Some((_, columns)) = choose(&commented_rows(layout), layout) {
        return Ok(Some(Header { columns, records: 0..0 }));
    }
    // One cell is a title. Several that fit no columns must not pass for a file with no header.
    match above.iter().find(|&&record| layout.filled_count(record) > 1 || has_other_separator(grid, record)) {
        Some(&record) => {
            let problem = Problem::Header { text: grid.excerpt(record), expected: layout.width };
            Err(problem.on_line(&grid.file, grid.line(record)))
        }
        None => Ok(None),
    }
}

fn has_other_separator(grid: &Grid, record: usize) -> bool {
    grid.cell(record, 0).contains([';', '\t', '|'])
}

/// A unit, or a name with its comma, is not a cell of its own in a line split at blanks.
fn is_attached(cell: &str) -> bool {
    cell.starts_with(OPENING) || cell.ends_with([',', ';'])
}

/// The comments above the readings that split into one name for each column, nearest first.
fn commented_rows(layout: &Layout) -> Vec<Names> {
    let first_line = layout.grid.line(layout.start);
    let above = layout.grid.comments.iter().rev().filter(|(line, _)| *line < first_line).take(REACH);
    let rows = above.filter_map(|(_, text)| regroup(text, layout.width));
    rows.filter(|names| !names.iter().any(|name| crate::cell::is_value(name) || name.ends_with(':'))).collect()
}

/// Splits a line into exactly `width` names, whatever separates the readings below it.
fn regroup(text: &str, width: usize) -> Option<Names> {
    let cells = |separator| -> Names {
        let grid = split("", text, separator, 1).ok().filter(|grid| grid.len() == 1);
        grid.map(|grid| grid.record(0).map(String::from).collect()).unwrap_or_default()
    };
    let words = cells(Separator::Blanks);
    let mut with_units: Names = Vec::new();
    for word in &words {
        match with_units.last_mut() {
            Some(last)
                if word.starts_with(OPENING) || last.matches(OPENING).count() > last.matches(CLOSING).count() =>
            {
                *last = format!("{last} {word}");
            }
            _ => with_units.push(word.clone()),
        }
    }
    let tidy =
        |parts: Vec<&str>| parts.iter().map(|part| part.trim().to_string()).filter(|part| !part.is_empty()).collect();
    let marked = b"\t;|,".map(|mark| cells(Separator::Mark(mark))).into_iter().filter(|names| names.len() > 1);
    let spaced = [tidy(text.split("  ").collect()), tidy(text.split_inclusive(CLOSING).collect()), with_units];
    marked.chain(spaced).find(|names| names.len() == width)
}

/// Among rows listed nearest first, the one that names the columns, and those columns.
fn choose(rows: &[Names], layout: &Layout) -> Option<(usize, Vec<Column>)> {
    let numeric = layout.numeric.len();
    // An index column often has no name.
    let covers = |row: &Names| {
        let named = layout.numeric.iter().filter(|&&position| row.get(position).is_some_and(|name| has_words(name)));
        named.count() >= numeric.saturating_sub(1).max(numeric.min(2)).max(1)
    };
    let is_header =
        |index: usize| covers(&rows[index]) && !(is_units(&rows[index]) && rows[index + 1..].iter().any(covers));
    let index = (0..rows.len()).find(|&index| is_header(index))?;
    let units = rows[..index].iter().rfind(|row| is_units(row));
    let column = |(position, text): (usize, &String)| {
        let (name, unit) = split_unit(text);
        let below = units.and_then(|row| row.get(position)).map(|cell| split_unit(cell).1.unwrap_or(cell));
        // A dash under a name is as often a filler as a claim that there is no dimension.
        let unit = unit.or(below.filter(|unit| has_words(unit))).filter(|unit| !unit.is_empty());
        Column { name: name.into(), unit: unit.map(String::from) }
    };
    Some((index, rows[index].iter().enumerate().map(column).collect()))
}

fn has_words(cell: &str) -> bool {
    cell.contains(|c: char| !"-–—=_:".contains(c))
}

fn is_units(row: &Names) -> bool {
    let is_unit = |cell: &&String| {
        let mut words = cell.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
        let known = |word: &str| UNIT_WORDS.split(' ').any(|unit| unit.eq_ignore_ascii_case(word));
        (cell.starts_with(OPENING) && cell.ends_with(CLOSING))
            || (!cell.contains(OPENING) || cell.contains("/(")) && words.all(known)
    };
    let filled = || row.iter().filter(|cell| has_words(cell));
    2 * filled().filter(is_unit).count() > filled().count()
}

/// Splits "k (m2/(Pa s))" at the bracket that its last character closes.
fn split_unit(text: &str) -> (&str, Option<&str>) {
    let Some(open_ended) = text.strip_suffix(CLOSING) else {
        return (text, None);
    };
    let mut depth = 1;
    for (index, character) in open_ended.char_indices().rev() {
        depth += i32::from(CLOSING.contains(&character)) - i32::from(OPENING.contains(&character));
        if depth == 0 {
            let name = text[..index].trim_end_matches([' ', '_', '\n', '\r', '\u{a0}']);
            return (name, Some(open_ended[index + character.len_utf8()..].trim()));
        }
    }
    (text, None)
}
