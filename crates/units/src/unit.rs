//! A unit as someone wrote it, with its size.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::parse::parse_scale;
use crate::{Dimension, UnitError};

/// A unit such as `m2/yr`. It displays and serialises as the text it was read from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Unit {
    text: String,
    factor: f64,
    dimension: Dimension,
}

impl Unit {
    /// The unit of a pure number, which displays as nothing.
    pub fn none() -> Unit {
        Unit { text: String::new(), factor: 1.0, dimension: Dimension::NONE }
    }

    /// The SI unit of a dimension. That of a pure number is [`Unit::none`].
    pub fn si(dimension: Dimension) -> Unit {
        if dimension.matches(Dimension::NONE) {
            return Unit::none();
        }
        Unit { text: dimension.to_string(), factor: 1.0, dimension }
    }

    /// The size of the unit in SI.
    pub fn factor(&self) -> f64 {
        self.factor
    }

    /// What the unit measures.
    pub fn dimension(&self) -> Dimension {
        self.dimension
    }

    /// Converts a value in this unit to SI.
    pub fn to_si(&self, value: f64) -> f64 {
        value * self.factor
    }

    /// Converts a value in SI to this unit.
    pub fn from_si(&self, value: f64) -> f64 {
        value / self.factor
    }

    /// Checks that the unit measures `expected`.
    pub fn expect(&self, expected: Dimension) -> Result<(), UnitError> {
        if self.dimension.matches(expected) {
            return Ok(());
        }
        Err(UnitError::Mismatch { text: self.text.clone(), found: self.dimension, expected })
    }
}

impl Default for Unit {
    fn default() -> Unit {
        Unit::none()
    }
}

impl FromStr for Unit {
    type Err = UnitError;

    fn from_str(text: &str) -> Result<Unit, UnitError> {
        let text = text.trim();
        let (factor, dimension) = parse_scale(text)?;
        Ok(Unit { text: text.into(), factor, dimension })
    }
}

impl TryFrom<String> for Unit {
    type Error = UnitError;

    fn try_from(text: String) -> Result<Unit, UnitError> {
        text.parse()
    }
}

impl From<Unit> for String {
    fn from(unit: Unit) -> String {
        unit.text
    }
}

impl fmt::Display for Unit {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(&self.text)
    }
}
