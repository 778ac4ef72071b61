//! What can be wrong with a unit or a measure.

use crate::Dimension;

/// A unit or measure that cannot be read or is of the wrong kind. `text` is what was written.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs)]
pub enum UnitError {
    #[error(
        "\"{symbol}\" in \"{text}\" is not a known unit; use one of {}, joined as in m2/s or Pa.s",
        crate::symbols::listing()
    )]
    Unknown { text: String, symbol: String },
    #[error("\"{symbol}\" in \"{text}\" could be {}; write the one you mean, with its capitals", choices.join(" or "))]
    Ambiguous { text: String, symbol: String, choices: Vec<&'static str> },
    #[error(
        "the capital M of \"{symbol}\" in \"{text}\" could mean a million, a thousand or a thousandth; write {milli} for the last, or put the factor in the number, as in 1e6 m3"
    )]
    Prefix { text: String, symbol: String, milli: &'static str },
    #[error("cannot read the unit \"{text}\" at character {position}: expected {expected}")]
    Syntax { text: String, position: usize, expected: &'static str },
    #[error("the unit \"{text}\" is too large or too small to compute with; check its powers")]
    OutOfRange { text: String },
    #[error(
        "\"{text}\" is not a finite number with an optional unit; write it like 2.5, 1e-9 or \"10 m\", with a decimal point and no thousands separator"
    )]
    Number { text: String },
    #[error("the unit \"{text}\" measures {}, but {} was expected; {}", kind(found), kind(expected), remedy(expected))]
    Mismatch { text: String, found: Dimension, expected: Dimension },
}

fn kind(dimension: &Dimension) -> String {
    if dimension.matches(Dimension::NONE) { "a pure number".into() } else { format!("a quantity in {dimension}") }
}

fn remedy(expected: &Dimension) -> String {
    if expected.matches(Dimension::NONE) {
        "leave the unit out".into()
    } else {
        format!("use a unit that converts to {expected}")
    }
}
