//! Reads one date or time of day.

use jiff::civil::Date;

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

/// No date is written with more characters than this.
const LONGEST: usize = 60;

/// A date as written, before the order of day and month is settled.
#[derive(Clone, Copy)]
pub(crate) struct Stamp {
    year: i16,
    /// Month and day if `settled`, else the two numbers in the order written.
    pair: [i8; 2],
    settled: bool,
    pub clock: Option<Clock>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Clock {
    /// Seconds since midnight.
    pub seconds: f64,
    /// Seconds ahead of UTC, if stated.
    pub offset: Option<f64>,
}

impl Stamp {
    /// Whether the day comes first, if only one order can be meant.
    pub fn proven_order(&self) -> Option<bool> {
        let [first, second] = self.pair;
        (!self.settled && (first > 12) != (second > 12)).then_some(first > 12)
    }

    pub fn is_ambiguous(&self) -> bool {
        !self.settled && self.pair[0] != self.pair[1] && self.pair.iter().all(|number| (1..=12).contains(number))
    }

    /// The date, unless the calendar has no such day.
    pub fn date(&self, day_first: bool) -> Option<Date> {
        let [first, second] = self.pair;
        let (month, day) = if day_first && !self.settled { (second, first) } else { (first, second) };
        Date::new(self.year, month, day).ok()
    }
}

/// Reads dates such as 2024-03-31, 31/03/2024, 31 Mar 2024 and March 31, 2024, with an optional time.
pub(crate) fn parse_stamp(text: &str) -> Option<Stamp> {
    if text.len() > LONGEST {
        return None;
    }
    let (date, clock) = match text.find(':') {
        Some(colon) => {
            let date = text[..colon].trim_end_matches(|c: char| c.is_ascii_digit());
            (date.strip_suffix(['T', ' ', '_'])?, Some(parse_clock(&text[date.len()..])?))
        }
        None => (text, None),
    };
    let mut parts = date.split(['-', '/', '.', ' ', ',']).filter(|part| !part.is_empty());
    let (Some(a), Some(b), Some(c), None) = (parts.next(), parts.next(), parts.next(), parts.next()) else {
        return None;
    };
    let (year, pair, settled) = match (month_named(a), month_named(b)) {
        (Some(month), _) => (c, [month, small(b)?], true),
        (_, Some(month)) if a.len() == 4 && small(a).is_none() => (a, [month, small(c)?], true),
        (_, Some(month)) => (c, [month, small(a)?], true),
        _ => {
            // One mark joins all three numbers; otherwise "1.5 2024" would be a date.
            let joined = |mark: char| date.matches(mark).count() == 2;
            // 24-03-01 is as often year first as year last.
            if !(joined('/') || joined('.') || (joined('-') && a.len().max(c.len()) == 4)) {
                return None;
            }
            if a.len() == 4 { (a, [small(b)?, small(c)?], true) } else { (c, [small(a)?, small(b)?], false) }
        }
    };
    let year = match (year.len(), year.parse::<i16>().ok()?) {
        (4, year) => year,
        // The POSIX rule for two digits.
        (2, year) => year + if year < 69 { 2000 } else { 1900 },
        _ => return None,
    };
    Some(Stamp { year, pair, settled, clock })
}

fn month_named(text: &str) -> Option<i8> {
    let matches =
        |month: &&str| text.len() >= 3 && month.get(..text.len()).is_some_and(|start| start.eq_ignore_ascii_case(text));
    MONTHS.iter().position(matches).map(|index| index as i8 + 1)
}

/// A number of one or two digits, perhaps an ordinal.
fn small(text: &str) -> Option<i8> {
    let digits = ["st", "nd", "rd", "th"].iter().find_map(|ending| text.strip_suffix(ending)).unwrap_or(text);
    (digits.len() <= 2 && digits.bytes().all(|byte| byte.is_ascii_digit())).then(|| digits.parse().ok())?
}

/// Reads times such as 14:05, 2:05:30.5 PM and 14:05:30+01:00.
pub(crate) fn parse_clock(text: &str) -> Option<Clock> {
    let end = text.find(|c: char| !c.is_ascii_digit() && !":.,".contains(c)).unwrap_or(text.len());
    let mut parts = text[..end].splitn(3, ':');
    let (mut hour, minute) = (small(parts.next()?)?, small(parts.next()?)?);
    let second: f64 = parts.next().map_or(Some(0.0), |second| second.replace(',', ".").parse().ok())?;
    let suffix = text[end..].trim().to_ascii_uppercase();
    let mut zone = suffix.as_str();
    for (half, added) in [("AM", 0), ("PM", 12)] {
        if let Some(rest) = zone.strip_prefix(half).filter(|_| hour <= 12) {
            (hour, zone) = (hour % 12 + added, rest.trim());
        }
    }
    let seconds = f64::from(hour) * 3600.0 + f64::from(minute) * 60.0 + second;
    let offset = if zone.is_empty() { None } else { Some(parse_offset(zone)?) };
    (minute < 60 && second < 61.0 && seconds <= 86_400.0).then_some(Clock { seconds, offset })
}

fn parse_offset(zone: &str) -> Option<f64> {
    let offset = ["Z", "UTC", "GMT"].iter().find_map(|name| zone.strip_prefix(name)).unwrap_or(zone);
    if offset.is_empty() {
        return Some(0.0);
    }
    let digits = offset.strip_prefix(['+', '-'])?;
    let (hours, minutes) = match digits.split_once(':') {
        Some(parts) => parts,
        None if digits.len() == 4 => digits.split_at_checked(2)?,
        None => (digits, "0"),
    };
    let seconds = f64::from(small(hours)?) * 3600.0 + f64::from(small(minutes)?) * 60.0;
    Some(if offset.starts_with('-') { -seconds } else { seconds })
}
