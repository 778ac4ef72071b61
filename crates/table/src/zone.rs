//! Time zones, by offset, abbreviation or name.

use jiff::tz::{Offset, TimeZone};

/// Abbreviations that have one meaning in common use, with their hours ahead of UTC.
const ABBREVIATIONS: [(&str, f64); 18] = [
    ("UTC GMT Z WET", 0.0),
    ("WEST BST CET MEZ", 1.0),
    ("CEST MESZ EET SAST", 2.0),
    ("EEST MSK", 3.0),
    ("AWST SGT HKT", 8.0),
    ("JST KST", 9.0),
    ("ACST", 9.5),
    ("AEST", 10.0),
    ("ACDT", 10.5),
    ("AEDT", 11.0),
    ("NZST", 12.0),
    ("NZDT", 13.0),
    ("EDT", -4.0),
    ("EST CDT", -5.0),
    ("MDT", -6.0),
    ("MST PDT", -7.0),
    ("PST AKDT", -8.0),
    ("AKST", -9.0),
];

/// What a file says of its clock.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Zone {
    Known(TimeZone),
    /// An abbreviation such as CST or IST, which means different things in different places.
    Vague,
}

/// Reads zones such as Z, +01:00, GMT-5, CEST, Europe/Berlin and +01:00\[Europe/Berlin\].
pub(crate) fn parse_zone(text: &str) -> Option<Zone> {
    let text = text.trim().trim_start_matches(['(', '[']).trim_end_matches([')', ']']);
    // An offset is exact also in the hour that a region's clocks repeat.
    let text = text.split(['[', '(']).next()?.trim().replace('−', "-");
    let capitals = text.to_ascii_uppercase();
    let listed = ABBREVIATIONS.iter().find(|entry| entry.0.split(' ').any(|name| name == capitals));
    let seconds = match listed {
        Some((_, hours)) => (hours * 3600.0) as i32,
        None if text.contains('/') => return TimeZone::get(&text).ok().map(Zone::Known),
        None if capitals.starts_with(['+', '-']) => offset(&capitals)?,
        None if capitals.starts_with("UTC") || capitals.starts_with("GMT") => offset(&capitals[3..].replace(' ', ""))?,
        None => {
            let is_short = (3..=4).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_uppercase());
            return (is_short && text.ends_with('T')).then_some(Zone::Vague);
        }
    };
    Some(Zone::Known(Offset::from_seconds(seconds).ok()?.to_time_zone()))
}

fn offset(text: &str) -> Option<i32> {
    let digits = text.strip_prefix(['+', '-'])?;
    let (hours, minutes) = match digits.split_once(':') {
        Some(parts) => parts,
        None if digits.len() == 4 => digits.split_at_checked(2)?,
        None => (digits, "0"),
    };
    let seconds = i32::from(hours.parse::<u8>().ok()?) * 3600 + i32::from(minutes.parse::<u8>().ok()?) * 60;
    Some(if text.starts_with('-') { -seconds } else { seconds })
}

/// The zone that a header or a remark names among other words.
pub(crate) fn zone_within(text: &str) -> Option<Zone> {
    // In "UTC offset: +1" the zone is the offset, and not UTC.
    let capitals = text.to_uppercase().replace('−', "-");
    if let Some((_, rest)) =
        capitals.split_once("OFFSET").filter(|_| capitals.contains("UTC") || capitals.contains("GMT"))
    {
        let mut words =
            rest.split(|c: char| c.is_whitespace() || ",;|=()[]".contains(c)).map(|word| word.trim_start_matches(':'));
        let size = words.find(|word| word.contains(char::is_numeric))?;
        return parse_zone(size).or_else(|| parse_zone(&format!("+{size}")));
    }
    let joined = text.replace(" +", "+").replace("+ ", "+").replace(" -", "-").replace("- ", "-");
    let words = joined.split(|c: char| c.is_whitespace() || ",;|=()[]".contains(c));
    let zone = |word: &str| {
        let endings = word.match_indices(['_', ':', '+', '-']).map(|(at, mark)| at + usize::from("_:".contains(mark)));
        let mut zones = [0].into_iter().chain(endings).filter_map(|at| Some((&word[at..], parse_zone(&word[at..])?)));
        // Words of a header such as TEST, z, west and the end of OW-1 are no zones.
        let is_meant = |(text, zone): &(&str, Zone)| match zone {
            Zone::Vague => ["CST", "IST", "AST", "ADT"].contains(text),
            _ if text.starts_with(['+', '-']) => text.contains(':'),
            _ => text.len() > 1 && *text != "west" && *text != "West" && *text != "wet" && *text != "est",
        };
        zones.find(is_meant).map(|found| found.1)
    };
    words.filter(|word| word.len() <= 60).find_map(zone)
}

/// Whether a header or a remark speaks of a zone, as "local time", "(WAT)" and "Time zone: Pacific Time" do.
pub(crate) fn mentions_zone(text: &str) -> bool {
    let lower = text.to_lowercase().replace('_', " ");
    let phrases = ["time zone", "timezone", "local", "standard time", "daylight time", "summer time", "utc offset"];
    phrases.iter().any(|phrase| lower.contains(phrase))
        || text.split(['(', '[']).skip(1).any(|rest| rest.split([')', ']']).next().and_then(parse_zone).is_some())
}
