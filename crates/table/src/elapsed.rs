//! Reads a column of hours, minutes and seconds that has no dates beside it.

use crate::date::{Clock, parse_clock, parse_stamp};
use crate::error::excerpt;
use crate::{Problem, Table, TableError, Times};

const DAY: f64 = 86_400.0;

/// A length of time as written.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    days: Option<f64>,
    /// In seconds, if its first number counts hours.
    length: f64,
    /// Whether it has two numbers, and so could as well be minutes and seconds.
    is_short: bool,
}

/// Reads 26:05:00, 5:30.2, and the forms with days: 1 day, 2:05:00, 1d 2:05:00, 1.02:05:00 and 1:02:05:00.
pub(crate) fn parse_span(text: &str) -> Option<Span> {
    if let Some(size) = text.strip_prefix('-').filter(|size| !size.starts_with('-')) {
        return parse_span(size)
            .filter(|span| span.days.unwrap_or(0.0) == 0.0)
            .map(|span| Span { length: -span.length, ..span });
    }
    let number = |text: &str| text.parse::<u32>().ok().map(f64::from);
    let (first, rest) = text.split_once(':')?;
    let (days, clock) = match first.rfind([' ', '.']) {
        _ if rest.matches(':').count() == 2 => (Some(number(first)?), rest),
        Some(end) if first[end..].starts_with('.') && rest.contains(':') => {
            (Some(number(&first[..end])?), &text[end + 1..])
        }
        Some(end) => {
            let count = first[..end].trim_end_matches(',');
            let count = ["days", "day", "d"].iter().find_map(|word| count.strip_suffix(word))?;
            (Some(number(count.trim())?), &text[end + 1..])
        }
        None => (None, text),
    };
    let sixtieth = |text: &str| {
        let is_plain = text.bytes().take_while(u8::is_ascii_digit).count() == 2;
        text.replace(',', ".").parse::<f64>().ok().filter(|value| is_plain && *value < 60.0)
    };
    let mut parts = clock.splitn(3, ':');
    let (hours, minutes, seconds) = (number(parts.next()?)?, sixtieth(parts.next()?)?, parts.next());
    let length = 3600.0 * hours + 60.0 * minutes + seconds.map_or(Some(0.0), sixtieth)?;
    Some(Span { days, length, is_short: seconds.is_none() && days.is_none() })
}

/// For a format such as h:mm:ss or mm:ss, whether its first number counts hours.
fn counts_hours(format: &str) -> Option<bool> {
    let format = format.to_lowercase();
    let is_format = format.contains(':') && format.chars().all(|c| "dhms:.[]0 inrec".contains(c));
    is_format.then(|| format.contains('h'))
}

/// Whether a text is a format such as h:mm:ss.
pub fn is_clock_format(text: &str) -> bool {
    counts_hours(text).is_some()
}

impl Table {
    /// Whether a column holds hours and minutes with no dates. Its first value decides.
    pub fn is_clocks(&self, column: usize) -> bool {
        let is_clock = |text: &str| parse_span(text).is_some() || parse_clock(text).is_some();
        self.first_present(column).is_some_and(is_clock) && !self.is_dates(column)
    }

    /// Whether a column's header says that it counts from some event, and not from midnight.
    pub(crate) fn is_called_elapsed(&self, column: usize) -> bool {
        let header = self.columns().get(column).map(|column| column.header.to_lowercase()).unwrap_or_default();
        ["elapsed", "duration", "since"].iter().any(|word| header.contains(word))
    }

    /// The seconds in a column of hours and minutes. They are elapsed times if the caller gives
    /// their `format` or the table shows it, and else times of day on the day of `start`.
    pub fn elapsed(&self, column: usize, format: Option<&str>, start: Option<&str>) -> Result<Times, TableError> {
        self.check_column(column)?;
        let read = |row: usize| {
            let clock = |text| Some(Span { days: None, length: parse_clock(text)?.seconds, is_short: false });
            let span = |text| {
                parse_span(text).or_else(|| clock(text)).ok_or_else(|| self.fault(row, column, Problem::NotATime))
            };
            self.present(row, column).map(span).transpose()
        };
        let spans: Vec<_> = (0..self.rows()).map(read).collect::<Result<_, _>>()?;
        let first = spans.iter().position(Option::is_some).unwrap_or(0);
        let doubt =
            |row, problem: fn(String, usize) -> Problem| self.fault(row, column, |text| problem(text, column + 1));
        let is_stated = format.is_some()
            || self.is_called_elapsed(column)
            || spans.iter().flatten().any(|span| span.days.is_some() || !(0.0..DAY).contains(&span.length));

        let statements = self.columns()[column].statements();
        let from_unit = |text: &&str| match text.parse::<porepinn_units::Unit>().ok()?.factor() {
            60.0 => Some(false),
            3600.0 => Some(true),
            _ => None,
        };
        let has_fraction = (0..self.rows())
            .any(|row| spans[row].is_some_and(|span| span.is_short) && self.text(row, column).contains(['.', ',']));
        let in_hours = (format.iter().chain(&statements).find_map(|text| counts_hours(text)))
            .or(statements.iter().find_map(from_unit))
            .or(has_fraction.then_some(false))
            .or((start.is_some() && !is_stated).then_some(true));
        if let (None, Some(row)) = (in_hours, spans.iter().position(|span| span.is_some_and(|span| span.is_short))) {
            return Err(doubt(row, Problem::HoursOrMinutes));
        }
        let in_minutes = |span: &Span| span.is_short && in_hours == Some(false);
        let length =
            |span: Span| span.days.unwrap_or(0.0) * DAY + span.length / if in_minutes(&span) { 60.0 } else { 1.0 };
        let mut seconds: Vec<_> = spans.iter().map(|span| span.map(length)).collect();
        let origin =
            start.filter(|start| parse_clock(start.trim()).is_none()).map(|start| self.origin(start)).transpose()?;
        if is_stated || spans.iter().flatten().any(in_minutes) {
            return Ok(Times { seconds, origin, assumed: Vec::new() });
        }

        let values = || seconds.iter().flatten().copied();
        let (least, most) = (values().fold(DAY, f64::min), values().fold(0.0, f64::max));
        if !values().is_sorted() && !values().rev().is_sorted() {
            return Err(doubt(first, Problem::ClockGoesBack));
        }
        // Readings of a test crowd toward its start, and few tests start just after midnight.
        let begins_at_zero = least < 3600.0 && least <= 0.1 * most;
        let Some(start) = start else {
            let assumed = vec!["its times are taken as elapsed, and not as times of day".into()];
            return if begins_at_zero {
                Ok(Times { seconds, origin, assumed })
            } else {
                Err(doubt(first, Problem::ElapsedOrClock))
            };
        };
        let clock = parse_clock(start.trim()).or_else(|| Some(parse_stamp(start.trim())?.clock.unwrap_or_default()));
        let Clock { seconds: zero, .. } =
            clock.ok_or_else(|| Problem::Start(excerpt(start)).in_file(&self.grid.file))?;
        if begins_at_zero && least < zero {
            return Err(doubt(first, Problem::ElapsedOrClock));
        }
        seconds.iter_mut().flatten().for_each(|second| *second -= zero);
        Ok(Times {
            seconds,
            origin,
            assumed: vec!["its times are taken as times of day, on the day of the start".into()],
        })
    }
}
