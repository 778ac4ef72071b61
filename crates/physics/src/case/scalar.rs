//! A value as a user writes it: a number, or text such as `"10 m"`.

use std::fmt;

use porepinn_units::{Unit, parse_measure};
use serde::de::{self, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Error;

/// A number, a number with a unit, or a word.
#[derive(Clone, Debug, PartialEq)]
pub struct Scalar(pub String);

impl Scalar {
    /// The number as written and its unit, if it has one.
    pub fn measure(&self) -> Result<(f64, Option<Unit>), Error> {
        parse_measure(&self.0).map_err(|error| Error::new(error).at(&self.0))
    }

    /// The value in SI and the unit that it was written in. A bare number is in `unit`; any other
    /// must have its dimension.
    pub fn with_unit(&self, unit: &Unit) -> Result<(f64, Unit), Error> {
        let (number, written) = self.measure()?;
        let written = written.unwrap_or_else(|| unit.clone());
        written.expect(unit.dimension()).map_err(|error| Error::new(error).at(&self.0))?;
        Ok((written.to_si(number), written))
    }

    /// The value in SI, as [`with_unit`](Self::with_unit) reads it.
    pub fn to_si(&self, unit: &Unit) -> Result<f64, Error> {
        Ok(self.with_unit(unit)?.0)
    }
}

impl From<f64> for Scalar {
    fn from(value: f64) -> Self {
        Self(format!("{value:?}"))
    }
}

impl From<&str> for Scalar {
    fn from(text: &str) -> Self {
        Self(text.trim().into())
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl Serialize for Scalar {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.0)
    }
}

struct AnyScalar;

macro_rules! as_text {
    ($($method:ident $type:ty),*) => {$(
        fn $method<E: de::Error>(self, value: $type) -> Result<Scalar, E> {
            Ok(value.to_string().as_str().into())
        }
    )*};
}

impl Visitor<'_> for AnyScalar {
    type Value = Scalar;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a number, or text in quotes such as \"10 m\"")
    }

    // RON hands over a short decimal as an f32 only when that loses nothing.
    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Scalar, E> {
        Ok(value.into())
    }

    as_text!(visit_bool bool, visit_i64 i64, visit_u64 u64, visit_str &str);
}

impl<'de> Deserialize<'de> for Scalar {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyScalar)
    }
}
