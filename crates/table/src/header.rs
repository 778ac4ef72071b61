//! Finds the names and units of the columns above the readings.

use crate::column::{CLOSING, OPENING};
use crate::date::{parse_clock, parse_stamp};
use crate::grid::Grid;
use crate::layout::Layout;
use crate::split::{Separator, split};
use crate::unit::{read, unit_word};
use crate::{Column, Problem, TableError};

/// The header is sought among this many records, and as many comments, above the readings.
const REACH: usize = 20;

/// What a row of units holds under columns that no model reads.
const OTHER_UNITS: &str = "c f k °c °f degc degf deg v mv volt volts hz ts rn";

/// The header's columns, by position in the grid.
pub(crate) struct Header {
    pub columns: Vec<Column>,
    /// The records it was read from, which a long file may repeat.
    pub records: std::ops::Range<usize>,
    /// Those that gave its names and units.
    pub used: Vec<usize>,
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
        if own { Some(cells) } else { names(&cells.join(" "), layout) }
    };
    let rows: Vec<Names> = above.iter().map(|&record| names_in(record).unwrap_or_default()).collect();
    if let Some((used, columns)) = choose(&rows, layout) {
        let used: Vec<_> = used.into_iter().map(|index| above[index]).collect();
        return Ok(Some(Header {
            columns,
            records: used.iter().copied().fold(layout.start, usize::min)..layout.start,
            used,
        }));
    }
    if let Some((_, columns)) = choose(&[rows, commented_rows(layout)].concat(), layout) {
        return Ok(Some(Header { columns, records: 0..0, used: Vec::new() }));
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
    let rows = above.filter_map(|(_, text)| names(text, layout));
    rows.filter(|names| !names.iter().any(|name| crate::cell::is_value(name) || name.ends_with(':'))).collect()
}

/// The names in a line. Where blanks part a date from its time of day, one name may serve both.
fn names(text: &str, layout: &Layout) -> Option<Names> {
    regroup(text, layout.width).or_else(|| {
        let cell = |position: usize| layout.grid.cell(layout.start, position);
        let date =
            (0..layout.width - 1).find(|&at| parse_stamp(cell(at)).is_some() && parse_clock(cell(at + 1)).is_some())?;
        let mut names = regroup(text, layout.width - 1).filter(|_| layout.grid.separator == Some(Separator::Blanks))?;
        names.insert(date, names[date].clone());
        Some(names)
    })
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

/// Among rows listed nearest first, those that give the names and units of the columns, and those columns.
fn choose(rows: &[Names], layout: &Layout) -> Option<(Vec<usize>, Vec<Column>)> {
    let numeric = layout.numeric.len();
    // An index column often has no name.
    let covers = |row: &Names| {
        let named = layout.numeric.iter().filter(|&&position| row.get(position).is_some_and(|name| has_words(name)));
        named.count() >= numeric.saturating_sub(1).max(numeric.min(2)).max(1)
    };
    let is_header =
        |index: usize| covers(&rows[index]) && !(is_units(&rows[index]) && rows[index + 1..].iter().any(covers));
    let known = |&index: &usize| rows[index].iter().filter(|cell| layout.is_expected(cell)).count();
    let nearest = (0..rows.len()).find(|&index| is_header(index))?;
    // Above a row that only seemed to be the header, one with the names that the caller expects is.
    let is_subhead = known(&nearest) == 0 && rows[nearest].iter().any(|cell| is_unit(cell));
    let above = (nearest + 1..rows.len().min(nearest + 3))
        .find(|index| is_subhead && covers(&rows[*index]) && known(index) > 0);
    let index = above.unwrap_or(nearest);
    // Single words under the names are units even if none is known, so that they are refused and not dropped.
    let is_words = |row: &Names| {
        let filled = row.iter().filter(|cell| has_words(cell)).count();
        row.len() > 1 && filled > 0 && row.iter().all(|cell| !cell.contains(' ')) && (filled > 1 || !has_words(&row[0]))
    };
    let units = ((0..index).rfind(|&row| rows[row].iter().any(|cell| is_unit(cell))))
        .or_else(|| {
            Some(index + 1)
                .filter(|&row| rows.get(row).is_some_and(|row| is_units(row) && row.len() == rows[index].len()))
        })
        .or_else(|| (0..index).rfind(|&row| is_words(&rows[row])));
    let column = |(position, text): (usize, &String)| {
        // A dash under a name is as often a filler as a claim that there is no dimension.
        let below = units.and_then(|row| rows[row].get(position)).filter(|cell| has_words(cell));
        Column::new(text, below.map(String::as_str))
    };
    Some(([index].into_iter().chain(units).collect(), rows[index].iter().enumerate().map(column).collect()))
}

fn has_words(cell: &str) -> bool {
    cell.contains(|c: char| !"-–—=_:".contains(c))
}

/// Whether a cell is a unit, or the format of a date or a time.
fn is_unit(cell: &str) -> bool {
    let lower = cell.to_lowercase();
    (cell.starts_with(OPENING) && cell.ends_with(CLOSING))
        || unit_word(lower.strip_prefix("in ").map_or(cell, |_| &cell[3..])).is_some()
        || (cell.contains(' ') && cell.split(' ').any(|word| unit_word(word).is_some()) && read(cell).is_ok())
        || OTHER_UNITS.split(' ').any(|unit| unit == lower)
        || crate::is_clock_format(cell)
        || lower.contains("yy")
        // Such as µm in another encoding, which must be refused and not dropped.
        || cell.starts_with(char::REPLACEMENT_CHARACTER)
}

fn is_units(row: &Names) -> bool {
    let filled = || row.iter().filter(|cell| has_words(cell));
    2 * filled().filter(|cell| is_unit(cell) || *cell == "in").count() > filled().count()
}
