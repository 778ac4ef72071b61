//! What a header says of one column.

use std::ops::Range;

pub(crate) const OPENING: [char; 5] = ['(', '[', '（', '{', '<'];
pub(crate) const CLOSING: [char; 5] = [')', ']', '）', '}', '>'];

/// What may stand between a name and its unit.
const JOINTS: [char; 9] = ['_', ' ', '/', ',', ':', '-', '.', '\n', '\u{a0}'];

/// No name is joined to a unit in a header longer than this.
const LONGEST: usize = 200;

/// What the header says of a column.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Column {
    /// The header as written.
    pub header: String,
    /// The header without the brackets that end it, or the column's number, from 1, if it has none.
    pub name: String,
    /// Its cell in a row of units.
    pub(crate) below: Option<String>,
}

impl Column {
    /// A column with this header.
    pub fn named(header: &str) -> Self {
        Self::new(header, None)
    }

    pub(crate) fn new(header: &str, below: Option<&str>) -> Self {
        let last = brackets(header).pop().filter(|last| last.end == header.len());
        let name =
            header[..last.map_or(header.len(), |last| last.start)].trim_end_matches([' ', '_', '\n', '\r', '\u{a0}']);
        let below = below.map(|cell| match &brackets(cell)[..] {
            [whole] if whole.len() == cell.len() => inside(cell).to_string(),
            _ => cell.to_string(),
        });
        Self { header: header.into(), name: name.into(), below }
    }

    /// The header and the cell below it.
    pub(crate) fn words(&self) -> String {
        format!("{} {}", self.header, self.below.as_deref().unwrap_or_default())
    }

    /// What stands where a unit would: in the header's brackets, and in the row of units.
    pub(crate) fn statements(&self) -> Vec<&str> {
        // The brackets of k/(m s) belong to a longer unit.
        let is_apart = |group: &Range<usize>| !self.header[..group.start].ends_with('/');
        let groups = brackets(&self.header).into_iter().filter(is_apart).map(|group| inside(&self.header[group]));
        groups.chain(self.below.as_deref()).filter(|text| !text.is_empty()).collect()
    }

    /// The header before its first bracket, or after one that opens it.
    pub fn lead(&self) -> &str {
        match brackets(&self.header).first() {
            Some(first) if first.start == 0 => &self.header[first.end..],
            first => &self.header[..first.map_or(self.header.len(), |first| first.start)],
        }
        .trim_matches(JOINTS)
    }

    /// Each way to part the name into a shorter one and an ending, as `time_s`, `time/s`, `time, s`,
    /// `time in s` and `timeSec` are. The longest ending comes first.
    pub fn endings(&self) -> Vec<(&str, &str)> {
        let name = self.name.trim_end_matches(JOINTS);
        if name.len() > LONGEST {
            return Vec::new();
        }
        let starts_word = |&(at, letter): &(usize, char)| {
            let before = &name[..at];
            let hump = before.ends_with(char::is_lowercase) && letter.is_uppercase();
            at > 0 && !JOINTS.contains(&letter) && (before.ends_with(JOINTS) || hump || letter == '%')
        };
        let part = |(at, _): (usize, char)| {
            let before = name[..at].trim_end_matches(JOINTS);
            let is_in = |end: usize| {
                before.get(end..).is_some_and(|word| word.eq_ignore_ascii_case("in")) && before[..end].ends_with(JOINTS)
            };
            let end = before.len().checked_sub(2).filter(|&end| is_in(end)).unwrap_or(before.len());
            (before[..end].trim_end_matches(JOINTS), &name[at..])
        };
        name.char_indices().filter(starts_word).map(part).collect()
    }
}

/// Where the outermost pairs of brackets lie.
fn brackets(text: &str) -> Vec<Range<usize>> {
    let (mut groups, mut start, mut depth) = (Vec::new(), 0, 0);
    for (at, character) in text.char_indices() {
        if OPENING.contains(&character) {
            start = if depth == 0 { at } else { start };
            depth += 1;
        } else if CLOSING.contains(&character) && depth > 0 {
            depth -= 1;
            groups.extend((depth == 0).then(|| start..at + character.len_utf8()));
        }
    }
    groups
}

fn inside(group: &str) -> &str {
    group.strip_prefix(OPENING).and_then(|rest| rest.strip_suffix(CLOSING)).unwrap_or(group).trim()
}
