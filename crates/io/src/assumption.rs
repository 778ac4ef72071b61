//! What a result rests on that the user did not state.

use serde::{Deserialize, Serialize};

/// One thing that was assumed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Assumption {
    /// What kind of thing it is.
    pub kind: Assumed,
    /// The parameter or the file that it concerns.
    pub subject: String,
    /// What was assumed.
    pub text: String,
}

/// The kinds of assumption.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Assumed {
    /// The value of a parameter that was neither set nor fitted.
    Default,
    /// The unit of a bare number.
    Unit,
    /// Which way readings count, and from where.
    Sign,
    /// Rows that were left out.
    Rows,
    /// What a column holds.
    Columns,
    /// How dates and clock times were read.
    Time,
}

impl Assumed {
    /// An assumption of this kind.
    pub fn of(self, subject: &str, text: impl Into<String>) -> Assumption {
        Assumption { kind: self, subject: subject.into(), text: text.into() }
    }
}

/// Numbers of lines as words, of which many are cut short.
pub(crate) fn lines(numbers: &[usize]) -> String {
    const SHOWN: usize = 8;
    let listed = numbers.iter().take(SHOWN).map(usize::to_string).collect::<Vec<_>>().join(", ");
    match numbers.len() {
        1 => format!("line {listed}"),
        ..=SHOWN => format!("lines {listed}"),
        count => format!("lines {listed} and {} more", count - SHOWN),
    }
}
