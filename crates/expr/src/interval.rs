//! Interval arithmetic (Moore 1966), without directed rounding: bounds on an expression over a box.

use std::f64::consts::{FRAC_PI_2, PI, TAU};
use std::ops::Neg;

use crate::{Binary, Unary};

/// All numbers from `low` to `high`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    /// The least.
    pub low: f64,
    /// The greatest.
    pub high: f64,
}

impl From<f64> for Interval {
    fn from(value: f64) -> Self {
        Self { low: value, high: value }
    }
}

impl Neg for Interval {
    type Output = Self;

    fn neg(self) -> Self {
        Self { low: -self.high, high: -self.low }
    }
}

impl Interval {
    /// Every number.
    pub const ALL: Self = Self { low: f64::NEG_INFINITY, high: f64::INFINITY };

    /// The least interval that holds the values; every number if one is NaN.
    pub fn around(values: impl IntoIterator<Item = f64>) -> Self {
        values.into_iter().fold(Self { low: f64::INFINITY, high: f64::NEG_INFINITY }, |so_far, value| {
            if value.is_nan() { Self::ALL } else { Self { low: so_far.low.min(value), high: so_far.high.max(value) } }
        })
    }

    /// The distance between its ends.
    pub fn width(self) -> f64 {
        self.high - self.low
    }

    /// Whether a number lies in it.
    pub fn contains(self, value: f64) -> bool {
        (self.low..=self.high).contains(&value)
    }

    /// The absolute values.
    pub fn abs(self) -> Self {
        Self { low: self.low.max(-self.high).max(0.0), high: self.high.max(-self.low) }
    }

    fn monotone(self, function: impl Fn(f64) -> f64) -> Self {
        Self::around([function(self.low), function(self.high)])
    }

    fn meets(self, phase: f64, period: f64) -> bool {
        phase + period * ((self.low - phase) / period).ceil() <= self.high
    }

    pub(crate) fn apply(self, function: Unary) -> Self {
        let value = |x| function.apply(x);
        let wave = |crest: f64| {
            let ends = self.monotone(value);
            let low = if self.meets(crest + PI, TAU) { -1.0 } else { ends.low };
            Self { low, high: if self.meets(crest, TAU) { 1.0 } else { ends.high } }
        };
        match function {
            Unary::Sin => wave(FRAC_PI_2),
            Unary::Cos => wave(0.0),
            Unary::Tan if self.meets(FRAC_PI_2, PI) => Self::ALL,
            Unary::Cosh | Unary::Abs => self.abs().monotone(value),
            Unary::Ln | Unary::Sqrt => self.monotone(|x| value(x.max(0.0))),
            _ => self.monotone(value),
        }
    }

    pub(crate) fn combine(self, operation: Binary, other: Self) -> Self {
        let corners = |a: Self, b: Self| {
            let pairs = [(a.low, b.low), (a.low, b.high), (a.high, b.low), (a.high, b.high)];
            Self::around(pairs.map(|(a, b)| operation.apply(a, b)))
        };
        let whole = other.low == other.high && other.low.fract() == 0.0;
        match operation {
            Binary::Divide if other.contains(0.0) => Self::ALL,
            Binary::Power if whole && other.low % 2.0 == 0.0 => corners(self.abs(), other),
            Binary::Power if whole && other.low < 0.0 && self.contains(0.0) => Self::ALL,
            Binary::Power if !whole => corners(self.monotone(|x| x.max(0.0)), other),
            Binary::Atan2 if other.low <= 0.0 && self.contains(0.0) => Self { low: -PI, high: PI },
            _ => corners(self, other),
        }
    }
}
