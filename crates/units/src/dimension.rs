//! Powers of length, mass and time.

use std::fmt;
use std::ops::{Div, Mul};

const TOLERANCE: f64 = 1e-9;

/// The powers of length, mass and time in a quantity. It displays as its SI unit.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Dimension {
    /// The power of length.
    pub length: f64,
    /// The power of mass.
    pub mass: f64,
    /// The power of time.
    pub time: f64,
}

impl Dimension {
    /// A pure number.
    pub const NONE: Dimension = Dimension::new(0.0, 0.0, 0.0);
    /// Metres.
    pub const LENGTH: Dimension = Dimension::new(1.0, 0.0, 0.0);
    /// Kilograms.
    pub const MASS: Dimension = Dimension::new(0.0, 1.0, 0.0);
    /// Seconds.
    pub const TIME: Dimension = Dimension::new(0.0, 0.0, 1.0);
    /// Pascals.
    pub const PRESSURE: Dimension = Dimension::new(-1.0, 1.0, -2.0);

    /// The dimension with these powers.
    pub const fn new(length: f64, mass: f64, time: f64) -> Dimension {
        Dimension { length, mass, time }
    }

    /// The dimension of a quantity raised to `power`.
    pub fn powf(self, power: f64) -> Dimension {
        Dimension::new(self.length * power, self.mass * power, self.time * power)
    }

    /// Whether the powers agree, allowing for rounding.
    pub fn matches(self, other: Dimension) -> bool {
        let ratio = self / other;
        [ratio.length, ratio.mass, ratio.time].iter().all(|power| power.abs() < TOLERANCE)
    }
}

impl Mul for Dimension {
    type Output = Dimension;

    fn mul(self, other: Dimension) -> Dimension {
        Dimension::new(self.length + other.length, self.mass + other.mass, self.time + other.time)
    }
}

impl Div for Dimension {
    type Output = Dimension;

    fn div(self, other: Dimension) -> Dimension {
        self.mul(other.powf(-1.0))
    }
}

impl fmt::Display for Dimension {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        // Mass is written in pascals or kilograms, whichever leaves the smaller powers.
        let rest = *self / Dimension::PRESSURE.powf(self.mass);
        let size = |dimension: &Dimension| dimension.length.abs() + dimension.time.abs();
        let (symbol, rest) = if size(&rest) <= size(self) { ("Pa", rest) } else { ("kg", *self) };
        let factors = [(symbol, self.mass), ("m", rest.length), ("s", rest.time)];
        let side = |sign: f64| -> Vec<String> {
            let present = factors.iter().filter(|(_, power)| sign * power >= TOLERANCE);
            present.map(|(symbol, power)| raised(symbol, power.abs())).collect()
        };
        let (above, below) = (side(1.0), side(-1.0));
        let above = if above.is_empty() { "1".into() } else { above.join(" ") };
        formatter.pad(&match below.as_slice() {
            [] => above,
            [only] => format!("{above}/{only}"),
            _ => format!("{above}/({})", below.join(" ")),
        })
    }
}

fn raised(symbol: &str, power: f64) -> String {
    match power.round() {
        whole if (power - whole).abs() >= TOLERANCE => format!("{symbol}^{power}"),
        1.0 => symbol.into(),
        whole => format!("{symbol}{whole}"),
    }
}
