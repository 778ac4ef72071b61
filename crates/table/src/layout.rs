//! Finds where the readings start and which columns hold them.

use crate::cell::{is_missing, is_value, starts_like_value};
use crate::grid::{Grid, SAMPLE};
use crate::split::Separator;

/// What the first records of a grid show about its shape.
pub(crate) struct Layout<'a> {
    pub grid: &'a Grid,
    missing: &'a [String],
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
    pub fn find(grid: &'a Grid, missing: &'a [String]) -> Option<Layout<'a>> {
        let mut layout = Layout { grid, missing, start: 0, width: 0, numeric: Vec::new(), reach: 0 };
        let count = |record: usize| grid.record(record).filter(|cell| is_value(cell)).count();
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
            let values = regular.iter().filter(|&&record| is_value(grid.cell(record, position))).count();
            layout.numeric.extend((2 * values >= regular.len()).then_some(position));
            layout.reach = if values > 0 { position + 1 } else { layout.reach };
        }
        layout.start = (0..run[0].0).find(|&record| layout.is_typical(record)).unwrap_or(run[0].0);
        // Sparse or faulty readings above the first typical one are still readings.
        let above =
            (0..layout.start).rev().take_while(|&record| layout.holds_values(record) || layout.is_blank(record));
        layout.start = above.filter(|&record| layout.holds_values(record)).last().unwrap_or(layout.start);
        while layout.start < run[run.len() - 1].0 && layout.is_prose(layout.start) {
            layout.start += 1;
        }
        Some(layout)
    }

    fn filled(&self, record: usize) -> impl Iterator<Item = &'a str> + Clone {
        self.grid.record(record).filter(|cell| !is_missing(cell, self.missing))
    }

    fn is_text(&self, cell: &str) -> bool {
        !is_missing(cell, self.missing) && !is_value(cell)
    }

    fn numeric_cells(&self, record: usize) -> impl Iterator<Item = &'a str> {
        self.numeric.iter().map(move |&position| self.grid.cell(record, position))
    }

    fn is_typical(&self, record: usize) -> bool {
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
