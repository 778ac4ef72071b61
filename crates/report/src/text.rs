//! Numbers and names as people read them.

use porepinn_physics::Unit;

/// A number to four significant digits, without trailing zeros; a dash for NaN.
///
/// ```
/// use porepinn_report::number;
/// assert_eq!([number(2.34567), number(1.2e-9), number(98767.0)], ["2.346", "1.2e-9", "98770"]);
/// ```
pub fn number(value: f64) -> String {
    digits(value, 4)
}

/// The same for the end of an interval, which may have none.
pub fn limit(value: f64) -> String {
    if value.is_infinite() { "no limit".into() } else { number(value) }
}

/// A number to so many significant digits.
pub(crate) fn digits(value: f64, count: usize) -> String {
    let rounded: f64 = format!("{value:.*e}", count - 1).parse().unwrap_or(value);
    match rounded.abs() {
        size if size.is_nan() => "–".into(),
        0.0 => "0".into(),
        f64::INFINITY => if value > 0.0 { "∞" } else { "-∞" }.into(),
        1e-3..1e5 => rounded.to_string(),
        _ => format!("{rounded:e}"),
    }
}

/// A name with its unit, if it has one.
pub(crate) fn label(name: &str, unit: &Unit) -> String {
    let unit = unit.to_string();
    if unit.is_empty() { name.into() } else { format!("{name} ({unit})") }
}

/// A value in SI as a number in a unit, followed by that unit.
pub(crate) fn measure(value: f64, unit: &Unit) -> String {
    format!("{} {unit}", number(unit.from_si(value))).trim_end().into()
}

/// Text without the characters that XML cannot hold.
pub(crate) fn printable(text: &str) -> String {
    let allowed = |c: &char| matches!(c, '\n' | '\t') || !(c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'));
    text.chars().filter(allowed).collect()
}

/// Text for the inside of an HTML or SVG element.
pub(crate) fn escape(text: &str) -> String {
    html_escape::encode_text(&printable(text)).into()
}

/// Text of at most `length` characters, which keeps both ends because names differ at either.
pub(crate) fn shorten(text: &str, length: usize) -> String {
    let letters: Vec<_> = printable(text).chars().collect();
    if letters.len() <= length {
        return letters.iter().collect();
    }
    let kept = length.saturating_sub(1) / 2;
    letters[..kept].iter().chain(&['…']).chain(&letters[letters.len() - kept..]).collect()
}

/// A name that is safe as a file stem, also where case is ignored.
pub(crate) fn stem(name: &str) -> String {
    let words = name.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    let mut stem = words.collect::<Vec<_>>().join("-").to_lowercase();
    stem.truncate(80);
    if stem.is_empty() { "figure".into() } else { stem }
}
