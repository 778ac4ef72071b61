//! Reads a column as dates.

use jiff::SignedDuration;
use jiff::civil::{Date, DateTime};
use jiff::tz::{AmbiguousOffset, Offset, TimeZone};

use crate::cell::{is_missing, is_sentinel};
use crate::date::{Stamp, parse_clock, parse_stamp};
use crate::error::excerpt;
use crate::order::{DateOrder, Doubt, settle};
use crate::zone::{Zone, mentions_zone, parse_zone, zone_within};
use crate::{Origin, Problem, Table, TableError};

/// A column of dates or clock times, as seconds.
#[derive(Clone, Debug)]
pub struct Times {
    /// The seconds from t = 0, with `None` where a time is missing.
    pub seconds: Vec<Option<f64>>,
    /// The date of t = 0, if it is known.
    pub origin: Option<Origin>,
    /// What the table and the options left open, and how it was taken.
    pub assumed: Vec<String>,
}

/// A local time, and the offsets that its zone allows for it.
type Local = (DateTime, AmbiguousOffset);

impl Table {
    /// Whether a column holds dates, or the times of day of another that does.
    /// Its first value decides, so that a later slip is reported as a faulty date.
    pub fn is_dates(&self, column: usize) -> bool {
        self.date_columns(column).is_some()
    }

    /// The seconds from `start` to each date in a column.
    ///
    /// A column of dates and a column of times of day are read as one, through either. A time
    /// with no zone of its own is in the first that is stated: by the header or a remark, the
    /// options, another time, or the start. With none at all, the clock is taken never to change.
    pub fn seconds_since(&self, column: usize, start: &str) -> Result<Times, TableError> {
        self.check_column(column)?;
        let (dates, clocks) = self.date_columns(column).unwrap_or((column, None));
        let stamps: Vec<_> = (0..self.rows()).map(|row| self.stamp(row, dates, clocks)).collect::<Result<_, _>>()?;
        let first = parse_stamp(start.trim()).ok_or_else(|| self.bad_start(start))?;
        let headers: Vec<_> =
            [Some(dates), clocks].into_iter().flatten().map(|at| self.columns()[at].words()).collect();
        let stated = self.options.date_order.or_else(|| DateOrder::within(&headers[0]));
        let (order, day, is_inferred) = settle(&stamps, &first, stated).map_err(|doubt| match doubt {
            Doubt::Invalid(row) => self.fault(row, dates, Problem::NotADate),
            Doubt::Ambiguous(row, orders) => self.fault(row, dates, |text| Problem::AmbiguousDate(text, orders)),
            Doubt::Start => self.bad_start(start),
        })?;
        let mut assumed =
            Vec::from_iter(is_inferred.then(|| format!("its dates are taken as {order}, which suits the start")));

        let chosen = self.chosen_zone()?;
        let known = |zone: &Zone| match (zone, &chosen) {
            (Zone::Known(zone), _) | (Zone::Vague, Some(zone)) => Ok(zone.clone()),
            (Zone::Vague, None) => Err(Problem::VagueZone.in_file(&self.grid.file)),
        };
        let remarks = self
            .remarks
            .iter()
            .map(|remark| &remark.1)
            .filter(|text| ["zone", "time", "utc", "gmt"].iter().any(|word| text.to_lowercase().contains(word)));
        let beside = self.zone_column(clocks.unwrap_or(dates));
        let own = |row: usize| stamps[row].as_ref()?.zone().cloned().or_else(|| parse_zone(self.text(row, beside?)));
        let mut statements = headers.iter().chain(remarks);
        let of_file = statements.clone().find_map(|text| zone_within(text)).as_ref().map(known).transpose()?;
        let of_times = (0..stamps.len()).find_map(own).as_ref().map(known).transpose()?;
        let of_start = first.zone().map(known).transpose()?;
        if let (None, None, None, Some(_)) = (&of_file, &chosen, &of_times, &of_start)
            && let Some(text) = statements.find(|text| mentions_zone(text))
        {
            return Err(Problem::UnreadZone(excerpt(text.trim())).in_file(&self.grid.file));
        }
        let usual = [&of_file, &chosen, &of_times, &of_start].into_iter().flatten().next().cloned();
        let shown = chosen.clone().or(usual.clone());
        let has_clock = |row: usize| {
            stamps[row].as_ref().is_some_and(|stamp| stamp.clock.as_ref().is_some_and(|clock| clock.seconds != 0.0))
        };
        if of_file.is_none() && chosen.is_none() && (0..stamps.len()).any(|row| has_clock(row) && own(row).is_none()) {
            let taken =
                if usual.is_some() { "share the first zone stated" } else { "come from a clock that never changed" };
            assumed.push(format!("times with no zone are taken to {taken}; --time-zone names one"));
        }
        if of_start.is_none() && chosen.is_none() && usual.is_some() {
            assumed.push("the start names no zone, and is taken to be in the first that the file states".into());
        }
        let origin = self.origin_at(local(day, &first), of_start, shown, start)?;

        let usual = usual.unwrap_or(TimeZone::UTC);
        let place = |row: usize| {
            let Some(stamp) = &stamps[row] else { return Ok(None) };
            let time = local(stamp.date(order).ok_or_else(|| self.fault(row, dates, Problem::NotADate))?, stamp);
            let zone = own(row).as_ref().map(known).transpose()?;
            Ok(Some((time, zone.as_ref().unwrap_or(&usual).to_ambiguous_timestamp(time).offset())))
        };
        let locals: Vec<Option<Local>> = (0..stamps.len()).map(place).collect::<Result<_, TableError>>()?;
        let zero = Offset::UTC.to_datetime(origin.moment.timestamp());
        let offsets =
            offsets(&locals).map_err(|row| self.fault(row, clocks.unwrap_or(dates), Problem::ChangeOfClock))?;
        let since = |(local, offset): (&Option<Local>, Offset)| {
            Some(local.as_ref()?.0.duration_since(zero).as_secs_f64() - f64::from(offset.seconds()))
        };
        Ok(Times { seconds: locals.iter().zip(offsets).map(since).collect(), origin: Some(origin), assumed })
    }

    /// The date of t = 0 for a table that has no dates of its own.
    pub fn origin(&self, start: &str) -> Result<Origin, TableError> {
        let first = parse_stamp(start.trim()).ok_or_else(|| self.bad_start(start))?;
        let (_, day, _) = settle(&[], &first, self.options.date_order).map_err(|_| self.bad_start(start))?;
        let own = match first.zone() {
            Some(Zone::Known(zone)) => Some(zone.clone()),
            _ => None,
        };
        self.origin_at(local(day, &first), own.clone(), self.chosen_zone()?.or(own), start)
    }

    fn origin_at(
        &self,
        time: DateTime,
        own: Option<TimeZone>,
        shown: Option<TimeZone>,
        start: &str,
    ) -> Result<Origin, TableError> {
        let (is_zoned, shown) = (shown.is_some(), shown.unwrap_or(TimeZone::UTC));
        let moment = own.unwrap_or(shown.clone()).into_ambiguous_zoned_datetime(time).unambiguous();
        let moment = moment.map_err(|_| Problem::ChangeOfClock(excerpt(start)).in_file(&self.grid.file))?;
        Ok(Origin { moment: moment.with_time_zone(shown), is_zoned })
    }

    fn bad_start(&self, start: &str) -> TableError {
        Problem::Start(excerpt(start)).in_file(&self.grid.file)
    }

    fn chosen_zone(&self) -> Result<Option<TimeZone>, TableError> {
        let read = |name: &String| match parse_zone(name) {
            Some(Zone::Known(zone)) => Ok(zone),
            _ => Err(Problem::UnknownZone(excerpt(name)).in_file(&self.grid.file)),
        };
        self.options.time_zone.as_ref().map(read).transpose()
    }

    /// A column that gives each row's zone, as the files of some surveys have.
    fn zone_column(&self, times: usize) -> Option<usize> {
        let names = ["tz", "tz_cd", "zone", "timezone", "time zone", "time_zone", "utc offset", "utc_offset"];
        let is_name =
            |text: &str| text.len() > 1 && text.starts_with(char::is_alphabetic) && zone_within(text).is_some();
        let named = self.columns().iter().position(|column| names.contains(&column.name.to_lowercase().as_str()));
        let is_zones = |&at: &usize| self.first_present(at).and_then(parse_zone).is_some();
        named.filter(is_zones).or(self.first_present(times + 1).is_some_and(is_name).then_some(times + 1))
    }

    /// The column of dates and any column of times of day that `column` is one of.
    pub fn date_columns(&self, column: usize) -> Option<(usize, Option<usize>)> {
        let is_clock =
            |&at: &usize| self.first_present(at).and_then(parse_clock).is_some() && !self.is_called_elapsed(at);
        let stamp = |at: usize| {
            let (text, header) = (self.first_present(at)?, self.columns()[at].words().to_lowercase());
            // 20240331 is a number too.
            let is_meant =
                text.parse::<f64>().is_err() || ["dat", "stamp", "yy"].iter().any(|word| header.contains(word));
            parse_stamp(text).filter(|_| is_meant)
        };
        let is_day = |&at: &usize| stamp(at).is_some_and(|stamp| stamp.clock.is_none_or(|clock| clock.seconds == 0.0));
        // The two stand side by side, or else are the only ones of their kinds.
        let partner = |beside: Option<usize>, suits: &dyn Fn(&usize) -> bool, is_own: &dyn Fn(&usize) -> bool| {
            let all = |test: &dyn Fn(&usize) -> bool| (0..self.columns().len()).filter(test).collect::<Vec<_>>();
            beside.filter(suits).or_else(|| match (&all(suits)[..], all(is_own).len()) {
                (&[only], 1) => Some(only),
                _ => None,
            })
        };
        if is_clock(&column) {
            return Some((partner(column.checked_sub(1), &is_day, &is_clock)?, Some(column)));
        }
        stamp(column)?;
        Some((column, is_day(&column).then(|| partner(Some(column + 1), &is_clock, &is_day)).flatten()))
    }

    pub(crate) fn first_present(&self, column: usize) -> Option<&str> {
        (0..self.rows()).find_map(|row| self.present(row, column))
    }

    pub(crate) fn present(&self, row: usize, column: usize) -> Option<&str> {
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

fn local(day: Date, stamp: &Stamp) -> DateTime {
    let seconds = stamp.clock.as_ref().map_or(0.0, |clock| clock.seconds);
    DateTime::from(day).saturating_add(SignedDuration::from_secs_f64(seconds))
}

/// The offset of each time, or else the row of one that the zone skips or leaves in doubt. Times in
/// the hour that is repeated are told apart by the one place where they start again.
fn offsets(locals: &[Option<Local>]) -> Result<Vec<Offset>, usize> {
    let present: Vec<_> = locals.iter().enumerate().filter_map(|(row, local)| Some((row, (*local)?))).collect();
    let rises = present.first().zip(present.last()).is_none_or(|(first, last)| first.1.0 <= last.1.0);
    let mut offsets = vec![Offset::UTC; locals.len()];
    for run in present.chunk_by(|a, b| a.1.1 == b.1.1) {
        let turns = (1..run.len())
            .filter(|&at| if rises { run[at].1.0 <= run[at - 1].1.0 } else { run[at].1.0 >= run[at - 1].1.0 });
        let (turn, early, late) = match run[0].1.1 {
            AmbiguousOffset::Unambiguous { offset } => (0, offset, offset),
            AmbiguousOffset::Fold { before, after } => match turns.collect::<Vec<_>>()[..] {
                [turn] if rises => (turn, before, after),
                [turn] => (turn, after, before),
                _ => return Err(run[0].0),
            },
            AmbiguousOffset::Gap { .. } => return Err(run[0].0),
        };
        run.iter().enumerate().for_each(|(at, (row, _))| offsets[*row] = if at < turn { early } else { late });
    }
    Ok(offsets)
}
