//! Finds the unit that a file states for a column, wherever it does.

use porepinn_units::{Dimension, Unit, UnitError};

use crate::error::excerpt;
use crate::{Problem, Table, TableError, remarks};

/// Words before and after a unit that leave its size alone, as in "decimal hours" and "m below top".
const BEFORE: [&str; 4] = ["in", "elapsed", "decimal", "cumulative"];
const AFTER: [&str; 8] = ["since", "after", "from", "elapsed", "above", "below", "relative", "of"];

/// What levels count from, which may also be joined to the unit, as in mAOD and mbgl.
const DATUMS: [&str; 9] = ["asl", "amsl", "msl", "aod", "ahd", "nap", "bgl", "bgs", "btoc"];

/// A unit that a file states.
#[derive(Clone, Debug, PartialEq)]
pub struct Stated {
    /// The unit.
    pub unit: Unit,
    /// Where it stands.
    pub place: Place,
}

/// Where a file states a unit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    /// In the header's brackets, in a row or a column of units, or in every cell.
    Apart,
    /// Among the words of the column's name.
    Name,
    /// In a remark on this line.
    Remark(usize),
}

/// The unit that a word is, unless it is more likely a word or a symbol of its own, as `in` and `t` are.
pub(crate) fn unit_word(word: &str) -> Option<Unit> {
    let is_clear =
        ["m", "s", "h", "d", "%"].contains(&word) || (word.chars().count() > 1 && !word.eq_ignore_ascii_case("in"));
    word.parse().ok().filter(|_| is_clear && word.contains(|c: char| c.is_alphabetic() || c == '%'))
}

/// Reads a unit with any words about it that leave its size alone.
pub(crate) fn read(text: &str) -> Result<Unit, UnitError> {
    let lower = text.to_lowercase();
    let joined = DATUMS.iter().filter_map(|datum| lower.strip_suffix(datum)).find(|unit| ["m", "ft"].contains(unit));
    let text = match text {
        "\"" | "″" => "in",
        "'" | "′" => "ft",
        _ => joined.unwrap_or(text),
    };
    let is_among = |list: &[&str], word: &str| list.iter().any(|known| known.eq_ignore_ascii_case(word));
    let words: Vec<_> = text.split([' ', ',']).filter(|word| !word.is_empty()).collect();
    let start =
        usize::from(words.len() > 1 && is_among(&BEFORE, words[0]) && words[1..].join(" ").parse::<Unit>().is_ok());
    let is_after = |&at: &usize| is_among(&AFTER, words[at]) || is_among(&DATUMS, words[at]);
    let end = (start + 1..words.len()).find(is_after).unwrap_or(words.len());
    let core = words[start..end].join(" ");
    // A date after "since" is an origin of its own, and "in of mercury" is not a length.
    let rest = words[end..].join(" ").to_lowercase();
    let is_harmless = !rest.contains(char::is_numeric) && !rest.starts_with("of ") || rest == "of water";
    let unit = if is_harmless && rest == "of water" { format!("{core}H2O") } else { core };
    unit.trim_end_matches('.').parse().ok().filter(|_| is_harmless).map_or_else(|| text.parse(), Ok)
}

/// A pressure in centimetres of water is also a head in centimetres.
fn suited(unit: Unit, wanted: Option<Dimension>) -> Unit {
    let text = unit.to_string().to_lowercase().replace('₂', "2");
    let length = text.strip_suffix("h2o").and_then(|length| length.parse().ok());
    length.filter(|_| wanted.is_some_and(|wanted| wanted.matches(Dimension::LENGTH))).unwrap_or(unit)
}

/// Whether two units are the same but for their spelling.
pub fn is_same_unit(a: &Unit, b: &Unit) -> bool {
    a.dimension().matches(b.dimension()) && (a.factor() / b.factor() - 1.0).abs() < 1e-9
}

impl Table {
    /// The unit that the file states for a column of this dimension, which remarks may call by any
    /// of `names`. A unit of another dimension is given back too, for the caller to refuse.
    pub fn unit(&self, column: usize, wanted: Option<Dimension>, names: &[&str]) -> Result<Option<Stated>, TableError> {
        self.check_column(column)?;
        let own = &self.columns()[column];
        let fault =
            |problem: Problem| TableError { column: Some(own.name.clone()), ..problem.in_file(&self.grid.file) };
        let stated = |unit, place| Ok(Some(Stated { unit: suited(unit, wanted), place }));
        let fits =
            |unit: &Unit| wanted.is_none_or(|wanted| suited(unit.clone(), Some(wanted)).dimension().matches(wanted));
        if is_scaled(&own.name) {
            return Err(fault(Problem::Scaled(excerpt(&own.header))));
        }
        let (mut units, mut unread) = (Vec::new(), None);
        let all_names = [names, &[own.name.as_str()]].concat();
        let beside = self.unit_beside(column, &all_names, fits)?;
        let label = (0..self.rows())
            .find_map(|row| self.place(row, column).and_then(|(record, at)| self.grid.label(record, at)));
        for text in [self.cell_unit(column), label, beside].into_iter().flatten().chain(own.statements()) {
            match read(text) {
                Ok(unit) => units.push(suited(unit, wanted)),
                // Such as (x1000) or (10^-3), which changes the size of any unit beside it.
                Err(error) if text.trim_start_matches(['x', 'X', '×', '*', '/', ' ']).starts_with(char::is_numeric) => {
                    return Err(fault(Problem::Unit(error)));
                }
                Err(error) => unread = Some(error),
            }
        }
        if let Some(other) = units.iter().find(|unit| !is_same_unit(unit, &units[0])) {
            return Err(fault(Problem::TwoUnits(units[0].to_string(), other.to_string())));
        }
        if let Some(unit) = units.pop() {
            return stated(unit, Place::Apart);
        }
        if own.header.contains(char::REPLACEMENT_CHARACTER) {
            return Err(fault(Problem::NotUtf8(excerpt(&own.header))));
        }
        let named = self.units_in_name(column, names);
        if let Some(unit) = named.iter().find(|unit| fits(unit)) {
            return stated(unit.clone(), Place::Name);
        }
        if let Some(error) = unread {
            return Err(fault(Problem::Unit(error)));
        }
        match remarks::unit(&self.remarks, &all_names, fits)
            .map_err(|(line, problem)| TableError { line: Some(line), ..fault(problem) })?
        {
            Some((line, unit)) => stated(unit, Place::Remark(line)),
            None if after_number(&own.name).is_some_and(|unit| fits(&unit)) => {
                Err(fault(Problem::LabelOrUnit(excerpt(&own.name))))
            }
            None if let Some(Err(error)) = after_in(&own.name).map(read)
                && wanted.is_some_and(|wanted| !wanted.matches(Dimension::NONE)) =>
            {
                Err(fault(Problem::Unit(error)))
            }
            None => named
                .into_iter()
                .find(|unit| unit.to_string().len() > 1)
                .map_or(Ok(None), |unit| stated(unit, Place::Name)),
        }
    }

    /// The units that the words of a column's name could be, the likeliest first.
    fn units_in_name(&self, column: usize, names: &[&str]) -> Vec<Unit> {
        let own = &self.columns()[column];
        let is_known = |name: &str| names.iter().any(|known| known.eq_ignore_ascii_case(name));
        let ending = |(before, ending): (&str, &str)| {
            // "OW at 30 m" gives a distance.
            let is_label = before.rsplit([' ', '=']).next().is_some_and(|word| word.parse::<f64>().is_ok());
            let is_plain = is_known(before)
                || ending == "in"
                || (before == before.to_uppercase() && before.len() > 4 && "MSHD".contains(ending));
            let unit = read(ending).ok().filter(|_| ending.starts_with(|c: char| c.is_alphabetic() || c == '%'))?;
            (!is_label && (is_plain || unit_word(&unit.to_string()).is_some()) && !is_numbered(&unit)).then_some(unit)
        };
        let words: Vec<_> = own.name.split(['_', ' ', ',', '.', '-', '(', '[']).collect();
        let inner = |at: usize| {
            let is_label = at > 0 && words[at - 1].parse::<f64>().is_ok();
            unit_word(words[at]).filter(|unit| {
                !is_label && !is_numbered(unit) && (at > 0 || words[at].len() > 1) && !is_known(words[at])
            })
        };
        let lower = own.name.to_lowercase();
        let joined = names.iter().filter(|name| name.len() > 3).filter_map(|name| lower.strip_prefix(name));
        let joined =
            joined.filter(|rest| rest.len() > 1 && rest.chars().all(char::is_alphabetic)).filter_map(unit_word);
        own.endings().into_iter().filter_map(ending).chain((0..words.len()).filter_map(inner)).chain(joined).collect()
    }
}

/// Whether a name has a factor, as in "s*100" and "s x 10^3", which changes the size of its unit.
fn is_scaled(name: &str) -> bool {
    let packed = name.replace(" x", "*").replace('×', "*").replace(' ', "");
    packed.contains("*10") || packed.contains("*1e")
}

/// The word that ends a name such as "Absenkung in Zentimetern".
fn after_in(name: &str) -> Option<&str> {
    Some(name.rsplit_once(" in ")?.1).filter(|word| word.chars().all(char::is_alphabetic))
}

/// The unit that ends a name such as "Well 2 cm" or "OW 100 ft", which may be the column's or a distance's.
/// Metres are a distance's, as is what follows "at".
fn after_number(name: &str) -> Option<Unit> {
    let [.., before, number, unit] = name.split(' ').collect::<Vec<_>>()[..] else { return None };
    unit_word(unit)
        .filter(|unit| number.parse::<f64>().is_ok() && !["at", "=", "@"].contains(&before) && unit.factor() != 1.0)
}

/// Whether a unit is more likely the number of an instrument, as P1, S2 and m3 are.
fn is_numbered(unit: &Unit) -> bool {
    let text = unit.to_string();
    text.ends_with(|c: char| c.is_ascii_digit()) && !text.contains(['/', ' '])
}
