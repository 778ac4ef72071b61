//! Where values fall along an axis, and which get a tick.

use plotters::coord::ranged1d::Ranged;
use plotters::coord::types::RangedCoordf64;

use crate::text::digits;

/// Larger values count as infinite, so that differences and margins cannot overflow.
const LARGEST: f64 = 1e150;

/// A range narrower than this, relative to its values, counts as one value.
const NARROWEST: f64 = 1e-7;

/// An axis of a chart.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Axis {
    /// What it measures, with the unit.
    pub label: String,
    /// Whether it is logarithmic.
    pub log: bool,
    /// Whether values grow downward, or leftward.
    pub reversed: bool,
    /// Names to show at 0, 1, 2 and so on, in place of numbers.
    pub categories: Vec<String>,
}

impl Axis {
    /// A linear axis.
    pub fn linear(label: impl Into<String>) -> Self {
        Self { label: label.into(), ..Self::default() }
    }

    /// A logarithmic axis, which leaves out values that are not positive.
    pub fn log(label: impl Into<String>) -> Self {
        Self { log: true, ..Self::linear(label) }
    }

    /// An axis with the first name at 0, the second at 1, and so on.
    pub fn categories(label: impl Into<String>, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { categories: names.into_iter().map(Into::into).collect(), ..Self::linear(label) }
    }

    pub(crate) fn shows(&self, value: f64) -> bool {
        value.abs() < LARGEST && (!self.log || value > LARGEST.recip())
    }

    fn warp(&self, value: f64) -> f64 {
        if self.log { value.log10() } else { value }
    }
}

/// An axis with a range, which is always finite and never empty.
#[derive(Clone)]
pub(crate) struct Scale {
    pub axis: Axis,
    /// Logarithms, on a logarithmic axis.
    ends: (f64, f64),
}

impl Scale {
    /// The range of the values that the axis can show.
    pub fn tight(axis: &Axis, values: impl IntoIterator<Item = f64>) -> Self {
        let shown = values.into_iter().filter(|&value| axis.shows(value)).map(|value| axis.warp(value));
        let (low, high) =
            shown.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or((0.0, 1.0));
        let size = low.abs().max(high.abs());
        let ends = match axis.log || size < LARGEST.recip() {
            true if high - low < NARROWEST => (low - 1.0, high + 1.0),
            false if high - low < NARROWEST * size => (low - 0.1 * size, high + 0.1 * size),
            _ => (low, high),
        };
        Self { axis: axis.clone(), ends }
    }

    /// The same with a margin, or the range of the categories.
    pub fn around(axis: &Axis, values: impl IntoIterator<Item = f64>) -> Self {
        if !axis.categories.is_empty() {
            return Self::tight(&Axis { log: false, ..axis.clone() }, [-0.5, axis.categories.len() as f64 - 0.5]);
        }
        let Self { axis, ends: (low, high) } = Self::tight(axis, values);
        let margin = 0.03 * (high - low);
        Self { axis, ends: (low - margin, high + margin) }
    }

    pub fn shows(&self, value: f64) -> bool {
        self.axis.shows(value)
    }

    /// How far along a value lies, from 0 to 1 inside the range; minus infinity for what is below
    /// every logarithm.
    pub fn fraction(&self, value: f64) -> f64 {
        let value = if self.axis.log && value < 0.0 { 0.0 } else { value };
        self.directed((self.axis.warp(value) - self.ends.0) / (self.ends.1 - self.ends.0))
    }

    /// The inverse of [`Self::fraction`].
    pub fn value(&self, fraction: f64) -> f64 {
        let warped = self.ends.0 + self.directed(fraction) * (self.ends.1 - self.ends.0);
        if self.axis.log { 10_f64.powf(warped) } else { warped }
    }

    /// The same with as few digits as keep it near, and inside the range.
    pub fn round_value(&self, fraction: f64) -> f64 {
        let value = self.value(fraction);
        let is_near = |round: &f64| {
            let found = self.fraction(*round);
            found <= 1.0 + 1e-12 && (found - fraction).abs() <= 0.05 * fraction + 1e-12
        };
        (1..=3).filter_map(|count| digits(value, count).parse().ok()).find(is_near).unwrap_or(value)
    }

    fn directed(&self, fraction: f64) -> f64 {
        if self.axis.reversed { 1.0 - fraction } else { fraction }
    }

    /// The fraction and label of each tick: at most `most` numbers, or every category.
    pub fn ticks(&self, most: usize) -> Vec<(f64, String)> {
        if !self.axis.categories.is_empty() {
            return (0..).map(|index| self.fraction(f64::from(index))).zip(self.axis.categories.clone()).collect();
        }
        let most = most.max(2);
        let values = self.decades(most).unwrap_or_else(|| self.even_values(most));
        let label = |value: f64| match self.axis.log && self.ends.0 < -4.0 && self.ends.1 - self.ends.0 > 1.0 {
            true if value != 1.0 => format!("{value:.0e}"),
            _ => digits(value, 10),
        };
        values.into_iter().map(|value| (self.fraction(value), label(value))).collect()
    }

    /// Powers of ten, with 2 and 5 between where they fit; nothing if that gives too few.
    fn decades(&self, most: usize) -> Option<Vec<f64>> {
        let (low, high) = self.axis.log.then_some(self.ends)?;
        let step = ((high - low) / most as f64).ceil() as i32;
        let factors: &[f64] = if 3.0 * (high - low) <= (most as f64).max(6.0) { &[1.0, 2.0, 5.0] } else { &[1.0] };
        let powers = (low.floor() as i32..=high.ceil() as i32).filter(|power| power % step == 0);
        let values = powers.flat_map(|power| factors.iter().map(move |factor| factor * 10_f64.powi(power)));
        let inside: Vec<_> = values.filter(|value| (low - 1e-9..=high + 1e-9).contains(&value.log10())).collect();
        (inside.len() >= 2).then_some(inside)
    }

    fn even_values(&self, most: usize) -> Vec<f64> {
        let (a, b) = (self.value(0.0), self.value(1.0));
        // The plotting crate takes any range narrower than 2e-16 for a point.
        let unit = 10_f64.powf((a - b).abs().log10().floor());
        let range = RangedCoordf64::from(a.min(b) / unit - 1e-6..a.max(b) / unit + 1e-6);
        range.key_points(most).into_iter().map(|value| (value * 1e3).round() / 1e3 * unit).collect()
    }
}
