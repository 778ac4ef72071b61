//! Reads one date or time of day.

use jiff::civil::Date;

use crate::DateOrder;
use crate::zone::{Zone, parse_zone};

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

/// No date is written with more characters than this.
const LONGEST: usize = 80;

/// A date as written, before the order of day, month and year is settled.
#[derive(Clone)]
pub(crate) struct Stamp {
    /// What it is in each [`DateOrder`], if the calendar has that day.
    dates: [Option<Date>; 3],
    /// Whether it is like 24-Mar-25, which few write with the year first.
    pub is_day_first_by_custom: bool,
    pub clock: Option<Clock>,
}

#[derive(Clone, Default)]
pub(crate) struct Clock {
    /// Seconds since midnight.
    pub seconds: f64,
    pub zone: Option<Zone>,
}

impl Stamp {
    pub fn date(&self, order: DateOrder) -> Option<Date> {
        self.dates[order as usize]
    }

    pub fn zone(&self) -> Option<&Zone> {
        self.clock.as_ref()?.zone.as_ref()
    }
}

/// Reads dates such as 2024-03-31, 20240331, 31/03/24, 31 Mar 2024 and March 31, 2024, with an optional time.
pub(crate) fn parse_stamp(text: &str) -> Option<Stamp> {
    if text.len() > LONGEST {
        return None;
    }
    if let Some(spelt) = spell_out(text) {
        return parse_stamp(&spelt);
    }
    let (date, clock) = match text.find(':') {
        Some(colon) => {
            let date = text[..colon].trim_end_matches(|c: char| c.is_ascii_digit());
            (date.strip_suffix(['T', ' ', '_'])?, Some(parse_clock(&text[date.len()..])?))
        }
        None => (text, None),
    };
    let parts = date.split(['-', '/', '.', ' ', ',', '年', '月', '日']);
    let mut parts = parts.filter(|part| !part.is_empty() && *part != "at" && named(&WEEKDAYS, part).is_none());
    let (Some(a), Some(b), Some(c), None) = (parts.next(), parts.next(), parts.next(), parts.next()) else {
        return None;
    };
    let on = |year: &str, month: i8, day: &str| {
        let year = match (year.len(), year.parse::<u16>().ok()? as i16) {
            (4, year) => year,
            // The POSIX rule for two digits.
            (2, year) => year + if year < 69 { 2000 } else { 1900 },
            _ => return None,
        };
        Some(Date::new(year, month, small(day)?).ok())
    };
    let mut is_day_first_by_custom = false;
    let dates = match (named(&MONTHS, a), named(&MONTHS, b)) {
        (Some(month), _) => [on(c, month, b)?; 3],
        (_, Some(month)) if small(a).is_none() => [on(a, month, c)?; 3],
        (_, Some(month)) => {
            is_day_first_by_custom = c.len() == 2;
            [on(c, month, a)?, on(c, month, a)?, on(a, month, c).unwrap_or(on(c, month, a)?)]
        }
        // One mark joins all three numbers; otherwise "1.5 2024" would be a date.
        _ if !date.contains('年')
            && !['/', '.', '-'].iter().any(|&mark| date.trim_end_matches('.').matches(mark).count() == 2) =>
        {
            return None;
        }
        _ if a.len() == 4 => [on(a, small(b)?, c)?; 3],
        _ => {
            let year_first = on(a, small(b)?, c);
            let [day_first, month_first] = [on(c, small(b)?, a), on(c, small(a)?, b)];
            day_first.or(year_first)?;
            [day_first, month_first, year_first].map(Option::flatten)
        }
    };
    Some(Stamp { dates, is_day_first_by_custom, clock })
}

/// A date in ISO 8601's basic form, such as 20240331T1405, with its marks put in.
fn spell_out(text: &str) -> Option<String> {
    let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    let (date, rest) =
        text.split_at_checked(8).filter(|(date, _)| digits(date) == 8 && ["19", "20"].contains(&&date[..2]))?;
    let (date, rest) =
        (format!("{}-{}-{}", &date[..4], &date[4..6], &date[6..]), rest.trim_start_matches(['T', ' ', '_']));
    match digits(rest) {
        _ if rest.is_empty() => Some(date),
        4 => Some(format!("{date} {}:{}", &rest[..2], &rest[2..])),
        6 => Some(format!("{date} {}:{}:{}", &rest[..2], &rest[2..4], &rest[4..])),
        _ => rest.contains(':').then(|| format!("{date} {rest}")),
    }
}

/// The place, from 1, of the name that a text begins.
fn named(names: &[&str], text: &str) -> Option<i8> {
    let matches =
        |name: &&str| text.len() >= 3 && name.get(..text.len()).is_some_and(|start| start.eq_ignore_ascii_case(text));
    names.iter().position(matches).map(|index| index as i8 + 1)
}

/// A number of one or two digits, perhaps an ordinal.
fn small(text: &str) -> Option<i8> {
    let digits = ["st", "nd", "rd", "th"].iter().find_map(|ending| text.strip_suffix(ending)).unwrap_or(text);
    (digits.len() <= 2 && digits.bytes().all(|byte| byte.is_ascii_digit())).then(|| digits.parse().ok())?
}

/// Reads times such as 14:05, 2:05:30.5 PM, 14:05:30+01:00 and 14:05 CET.
pub(crate) fn parse_clock(text: &str) -> Option<Clock> {
    let end = text.find(|c: char| !c.is_ascii_digit() && !":.,".contains(c)).unwrap_or(text.len());
    let mut parts = text[..end].splitn(3, ':');
    let (mut hour, minute) = (small(parts.next()?)?, small(parts.next()?)?);
    let second: f64 = parts.next().map_or(Some(0.0), |second| second.replace(',', ".").parse().ok())?;
    let mut zone = text[end..].trim();
    for (half, added) in [("AM", 0), ("A.M.", 0), ("PM", 12), ("P.M.", 12)] {
        let parts = zone.split_at_checked(half.len()).filter(|parts| parts.0.eq_ignore_ascii_case(half) && hour <= 12);
        if let Some((_, rest)) = parts.filter(|parts| !parts.1.starts_with(char::is_alphabetic)) {
            (hour, zone) = (hour % 12 + added, rest.trim());
        }
    }
    let seconds = f64::from(hour) * 3600.0 + f64::from(minute) * 60.0 + second;
    let zone = if zone.is_empty() { None } else { Some(parse_zone(zone)?) };
    (minute < 60 && second < 61.0 && seconds <= 86_400.0).then_some(Clock { seconds, zone })
}
