//! Finds where the readings start and which columns hold them.

use crate::cell::{is_measure, is_missing, is_value, starts_like_value};
use crate::grid::{Grid, SAMPLE};
use crate::split::Separator;
use crate::{Column, Options};

/// What the first records of a grid show about its shape.
pub(crate) struct Layout<'a> {
    pub grid: &'a Grid,
    options: &'a Options,
    /// The record of the first reading.
    pub start: usize,
    /// The number of cells that most readings have.
    pub width: usize,
    /// The positions where most readings have a value.
    pub numeric: Vec<usize>,
    /// One past the last position where any sampled reading has a value.
    pub reach: usize,
}

impl<'a> Layout<'a> {
    /// `None` when there are no readings.
    pub fn find(grid: &'a Grid, options: &'a Options) -> Option<Layout<'a>> {
        let mut layout = Layout { grid, options, start: 0, width: 0, numeric: Vec::new(), reach: 0 };
        let count = |record: usize| match layout.filled(record).all(is_measure) {
            true => grid.record(record).filter(|cell| is_measure(cell)).count(),
            false => grid.record(record).filter(|cell| is_value(cell)).count(),
        };
        let counts: Vec<(usize, usize)> = (0..grid.len().min(SAMPLE)).map(|record| (record, count(record))).collect();
        // The unbroken run of records with the most values is the table; others may be its preamble.
        let runs = counts.split(|&(_, values)| values == 0).filter(|run| !run.is_empty());
        let run = runs.max_by_key(|run| run.iter().map(|(_, values)| values).sum::<usize>())?;
        let mut widths: Vec<usize> = run.iter().map(|&(record, _)| grid.width(record)).collect();
        widths.sort_unstable();
        layout.width = widths[widths.len() / 2];
        // A ragged record may have shifted, so it says nothing about where values belong.
        let regular: Vec<usize> =
            run.iter().map(|&(record, _)| record).filter(|&record| grid.width(record) == layout.width).collect();
        for position in 0..layout.width {
            let values = regular.iter().filter(|&&record| is_measure(grid.cell(record, position))).count();
            layout.numeric.extend((2 * values >= regular.len()).then_some(position));
            layout.reach = if values > 0 { position + 1 } else { layout.reach };
        }
        layout.start = (layout.top(run[0].0)..run[0].0).find(|&record| layout.is_typical(record)).unwrap_or(run[0].0);
        // Sparse or faulty readings above the first typical one are still readings.
        let above =
            (0..layout.start).rev().take_while(|&record| layout.holds_values(record) || layout.is_blank(record));
        layout.start = above.filter(|&record| layout.holds_values(record)).last().unwrap_or(layout.start);
        while layout.start < run[run.len() - 1].0 && layout.is_prose(layout.start) {
            layout.start += 1;
        }
        Some(layout)
    }

    /// The first record that may belong to the same table as this one. Readings may be broken by
    /// notes and by their header again, but what has a different header is a different table.
    fn top(&self, record: usize) -> usize {
        let names = |record: usize| self.numeric_cells(record).map(|cell| Column::named(cell).name.to_lowercase());
        let is_header = |&record: &usize| {
            let stands_apart = record > 0 && self.grid.line(record) > self.grid.line(record - 1) + 1;
            self.is_prose(record)
                && self.filled_count(record) >= self.numeric.len().max(2)
                && (stands_apart || self.filled(record).any(|cell| self.is_expected(cell)))
        };
        let headers: Vec<_> = (0..record).filter(is_header).collect();
        let Some(&own) = headers.last() else { return 0 };
        headers.into_iter().find(|&other| names(other).eq(names(own))).unwrap_or(own)
    }

    /// Whether a cell has one of the names that the caller looks for.
    pub fn is_expected(&self, cell: &str) -> bool {
        let column = Column::named(cell);
        let names = [column.name.as_str()].into_iter().chain(column.endings().into_iter().map(|parts| parts.0));
        names
            .filter(|name| !["s", "h", "d"].contains(name))
            .any(|name| self.options.names.iter().any(|known| known.eq_ignore_ascii_case(name)))
    }

    fn filled(&self, record: usize) -> impl Iterator<Item = &'a str> + Clone {
        self.grid.record(record).filter(|cell| !is_missing(cell, &self.options.missing))
    }

    fn is_text(&self, cell: &str) -> bool {
        !is_missing(cell, &self.options.missing) && !is_value(cell)
    }

    fn numeric_cells(&self, record: usize) -> impl Iterator<Item = &'a str> {
        self.numeric.iter().map(move |&position| self.grid.cell(record, position))
    }

    pub fn is_typical(&self, record: usize) -> bool {
        2 * self.numeric_cells(record).filter(|cell| is_value(cell)).count() > self.numeric.len()
            && !self.numeric_cells(record).any(|cell| self.is_text(cell))
    }

    pub fn is_blank(&self, record: usize) -> bool {
        self.filled(record).next().is_none()
    }

    pub fn filled_count(&self, record: usize) -> usize {
        self.filled(record).count()
    }

    /// Whether a record has a value, or nothing but cells that start like one.
    pub fn holds_values(&self, record: usize) -> bool {
        self.filled(record).any(is_value) || (!self.is_blank(record) && self.filled(record).all(starts_like_value))
    }

    /// Whether a record is words, though a number may be among them, as in "Pump off after 3 h".
    pub fn is_prose(&self, record: usize) -> bool {
        let wordy = |cell: &str| self.is_text(cell) && !starts_like_value(cell);
        let words = self.filled(record).filter(|cell| wordy(cell)).count();
        if self.grid.separator == Some(Separator::Blanks) && self.grid.width(record) != self.width {
            let labels = self.width - self.numeric.len();
            return wordy(self.grid.cell(record, 0)) && words > labels && 2 * words >= self.filled_count(record);
        }
        words > 0 && words == self.filled_count(record)
    }
}
