//! Finds the units that a logger's preamble, a title or a note states.

use porepinn_units::Unit;

use crate::Problem;
use crate::cell::starts_like_value;
use crate::error::excerpt;
use crate::unit::{is_same_unit, unit_word};

/// Words that do not narrow a statement such as "all readings are in mm" to some other thing.
const GENERAL: &str = "in unit units all are is the of and note given measured measure values value readings reading \
    measurements measurement data length lengths level levels water";

/// Words for the readings as a whole, whatever else a title says before them.
const READINGS: [&str; 4] = ["values", "readings", "measurements", "levels"];

/// A line that is not part of the table, with its number.
pub(crate) type Remark = (usize, String);

/// The unit that remarks state for something that goes by these `names`, and its line. One stated
/// under one of the names comes before one stated for everything.
pub(crate) fn unit(
    remarks: &[Remark],
    names: &[&str],
    fits: impl Fn(&Unit) -> bool,
) -> Result<Option<(usize, Unit)>, (usize, Problem)> {
    let is_name = |word: &str| {
        let word = word.to_lowercase();
        names.iter().map(|name| name.to_lowercase()).any(|name| word == name || (name.len() > 2 && word == name + "s"))
    };
    let is_label = |word: &str| ["unit", "units"].iter().any(|label| label.eq_ignore_ascii_case(word));
    let is_general = |word: &str| GENERAL.split(' ').any(|general| general.eq_ignore_ascii_case(word));
    let (mut own, mut general, mut doubtful) = (Vec::new(), Vec::new(), None);
    for (index, (line, text)) in remarks.iter().enumerate() {
        let list = words(text);
        // Some loggers give a channel's name a line of its own, above its unit.
        let heading = index.checked_sub(1).map(|above| words(&remarks[above].1)).filter(|above| above.len() == 1);
        let mut subject = heading.filter(|_| list.first().is_some_and(|first| is_label(first))).unwrap_or_default();
        let mut is_list = list.iter().all(|word| unit_word(word).is_some());
        for (at, &word) in list.iter().enumerate() {
            let before = at.checked_sub(1).map_or("", |before| list[before]);
            let is_bracketed = [format!("({word})"), format!("[{word}]")].iter().any(|form| text.contains(form));
            let has_value = list.get(at + 1).is_some_and(|next| starts_like_value(next));
            let is_own = subject.iter().any(|word| is_name(word));
            let is_of_readings = subject.iter().any(|word| READINGS.iter().any(|all| all.eq_ignore_ascii_case(word)));
            let all = subject.iter().rposition(|word| word.eq_ignore_ascii_case("all")).filter(|_| is_of_readings);
            let is_open = subject[all.unwrap_or(0)..].iter().all(|word| is_general(word));
            let is_introduced = is_list
                || is_label(before)
                || before.eq_ignore_ascii_case("in")
                || is_name(before)
                || (is_bracketed && is_own);
            let plain = word
                .parse()
                .ok()
                .filter(|_| (is_label(before) && at + 1 == list.len()) || (is_own && is_bracketed && word == "in"));
            match unit_word(word).or(plain).filter(|_| is_introduced && !has_value) {
                Some(unit) if is_own && (fits(&unit) || is_label(before)) => own.push((*line, unit)),
                Some(unit) if is_open && fits(&unit) => general.push((*line, unit)),
                Some(unit) if (is_label(before) || is_of_readings) && fits(&unit) => {
                    doubtful = Some((*line, Problem::StrayUnit(excerpt(text))))
                }
                Some(_) => {}
                None if is_introduced
                    && (is_own || is_open)
                    && word.starts_with(char::REPLACEMENT_CHARACTER)
                    && word.ends_with('m') =>
                {
                    return Err((*line, Problem::NotUtf8(excerpt(word))));
                }
                None if is_own && is_label(before) && at + 1 == list.len() => {
                    return Err((*line, Problem::StrayUnit(excerpt(text))));
                }
                None => {
                    subject.push(word);
                    is_list = false;
                    continue;
                }
            }
            is_list = is_open && (is_list || is_label(before));
            subject.clear();
        }
    }
    let found = if own.is_empty() { general } else { own };
    match found.iter().find(|other| !is_same_unit(&other.1, &found[0].1)) {
        Some((line, other)) => Err((*line, Problem::TwoUnits(found[0].1.to_string(), other.to_string()))),
        None if found.is_empty() => doubtful.map_or(Ok(None), Err),
        None => Ok(found.into_iter().next()),
    }
}

fn words(text: &str) -> Vec<&str> {
    let words = text.split(|c: char| c.is_whitespace() || ",;:|=()[]\"_*".contains(c));
    words.map(|word| word.trim_end_matches('.')).filter(|word| !word.is_empty()).take(100).collect()
}
