//! Reads a column as dates.

use crate::cell::{is_missing, is_sentinel};
use crate::date::{Clock, Stamp, parse_clock, parse_stamp};
use crate::error::excerpt;
use crate::{Problem, Table, TableError};

impl Table {
    /// Whether a column holds dates, or the times of day of the dates just before it.
    /// Its first value decides, so that a later slip is reported as a faulty date.
    pub fn is_dates(&self, column: usize) -> bool {
        self.date_columns(column).is_some()
    }

    /// The seconds from `start` to each date in a column, with `None` where one is missing.
    ///
    /// A column of dates followed by a column of times of day is read as one, through either.
    /// Times with no UTC offset share the first offset stated; daylight saving is never assumed.
    pub fn seconds_since(&self, column: usize, start: &str) -> Result<Vec<Option<f64>>, TableError> {
        self.check_column(column)?;
        let (dates, clocks) = self.date_columns(column).unwrap_or((column, None));
        let stamps: Vec<Option<Stamp>> =
            (0..self.rows()).map(|row| self.stamp(row, dates, clocks)).collect::<Result<_, _>>()?;
        let order = self.options.day_first.or_else(|| stamps.iter().flatten().find_map(Stamp::proven_order));
        if let (None, Some(row)) =
            (order, stamps.iter().position(|stamp| stamp.is_some_and(|stamp| stamp.is_ambiguous())))
        {
            return Err(self.fault(row, dates, Problem::AmbiguousDate));
        }
        let origin = parse_stamp(start.trim()).filter(|origin| order.is_some() || !origin.is_ambiguous());
        let (origin, origin_date) = origin
            .and_then(|origin| Some((origin, origin.date(origin.proven_order().or(order).unwrap_or(true))?)))
            .ok_or_else(|| Problem::Start(excerpt(start)).in_file(&self.grid.file))?;
        let usual_offset = stamps.iter().flatten().chain([&origin]).find_map(|stamp| stamp.clock?.offset);
        let universal = |stamp: &Stamp| {
            let Clock { seconds, offset } = stamp.clock.unwrap_or_default();
            seconds - offset.or(usual_offset).unwrap_or(0.0)
        };
        let elapsed = |row: usize, stamp: &Stamp| {
            let date = stamp.date(order.unwrap_or(true)).ok_or_else(|| self.fault(row, dates, Problem::NotADate))?;
            Ok(date.duration_since(origin_date).as_secs_f64() + (universal(stamp) - universal(&origin)))
        };
        stamps.iter().enumerate().map(|(row, stamp)| stamp.map(|stamp| elapsed(row, &stamp)).transpose()).collect()
    }

    /// The column of dates and any column of times of day that `column` is one of.
    fn date_columns(&self, column: usize) -> Option<(usize, Option<usize>)> {
        let first = |column: usize| (0..self.rows()).find_map(|row| self.present(row, column));
        let is_clock = |column: usize| first(column).and_then(parse_clock).is_some();
        let dates = if is_clock(column) { column.checked_sub(1)? } else { column };
        let stamp = parse_stamp(first(dates)?)?;
        let at_midnight = stamp.clock.is_none_or(|clock| clock.seconds == 0.0);
        let clocks = (at_midnight && is_clock(dates + 1)).then_some(dates + 1);
        (dates == column || clocks.is_some()).then_some((dates, clocks))
    }

    fn present(&self, row: usize, column: usize) -> Option<&str> {
        let text = self.text(row, column);
        (!is_missing(text, &self.options.missing) && !text.parse().is_ok_and(is_sentinel)).then_some(text)
    }

    fn stamp(&self, row: usize, dates: usize, clocks: Option<usize>) -> Result<Option<Stamp>, TableError> {
        let clock = clocks.map(|clocks| (clocks, self.present(row, clocks)));
        let date = self.present(row, dates);
        if date.is_none() && clock.is_none_or(|(_, text)| text.is_none()) {
            return Ok(None);
        }
        let mut stamp = date.and_then(parse_stamp).ok_or_else(|| self.fault(row, dates, Problem::NotADate))?;
        if let Some((clocks, text)) = clock {
            stamp.clock = Some(text.and_then(parse_clock).ok_or_else(|| self.fault(row, clocks, Problem::NotATime))?);
        }
        Ok(Some(stamp))
    }
}
