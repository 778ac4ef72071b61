//! The frozen layer: products of Legendre polynomials of a network's inputs.
//!
//! It is what a layer of slow sines becomes once it is orthonormalised, and needs no bandwidth.

mod features;
mod moments;
mod rule;

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, PoisonError, RwLock};

use porepinn_physics::TIME;

pub(crate) use features::{Features, Inputs};
pub(crate) use moments::Moments;
pub(crate) use rule::{Rule, gauss};

/// The highest degree along each input; zero for one that a network does not have.
pub type Degree = [u8; 4];

/// The units of a frozen layer: every product whose degrees in space, each over its highest, add
/// up to at most one, with every degree in time. They come in order of that sum, their level.
pub(crate) struct Units {
    pub powers: Vec<Degree>,
    pub levels: Vec<f64>,
    /// The place of each among them.
    pub places: HashMap<Degree, usize>,
}

pub(crate) fn level(powers: Degree, degree: Degree) -> f64 {
    let share = |axis: usize| if powers[axis] == 0 { 0.0 } else { f64::from(powers[axis]) / f64::from(degree[axis]) };
    (0..TIME).map(share).sum()
}

impl Units {
    pub fn of(degree: Degree) -> Arc<Self> {
        static KNOWN: LazyLock<RwLock<HashMap<Degree, Arc<Units>>>> = LazyLock::new(RwLock::default);
        let known = KNOWN.read().unwrap_or_else(PoisonError::into_inner).get(&degree).cloned();
        known.unwrap_or_else(|| {
            let mut powers = vec![[0; 4]];
            for axis in 0..4 {
                let raise = |base: Degree| {
                    (0..=degree[axis])
                        .map(move |power| std::array::from_fn(|a| if a == axis { power } else { base[a] }))
                };
                powers =
                    powers.into_iter().flat_map(raise).filter(|&powers| level(powers, degree) < 1.0 + 1e-9).collect();
            }
            powers.sort_by_key(|&powers| ((1e6 * level(powers, degree)).round() as u32, powers[TIME]));
            let places = powers.iter().copied().zip(0..).collect();
            let units =
                Arc::new(Self { places, levels: powers.iter().map(|&powers| level(powers, degree)).collect(), powers });
            KNOWN.write().unwrap_or_else(PoisonError::into_inner).insert(degree, units.clone());
            units
        })
    }
}

/// The number of units in a frozen layer of a degree.
pub fn width(degree: Degree) -> usize {
    Units::of(degree).powers.len()
}

/// Legendre polynomials of mean square one on [-1, 1], and their derivatives up to `order`, at many
/// places. They are laid out by derivative, then degree, then place.
#[inline(always)]
pub(crate) fn legendre(places: &[f64], degree: u8, order: u8) -> Vec<f64> {
    let (count, rows) = (places.len(), usize::from(degree) + 1);
    let mut table = vec![0.0; (usize::from(order) + 1) * rows * count];
    table[..count].fill(1.0);
    for derivative in 0..=usize::from(order) {
        for power in 1..rows {
            // The recurrence x pₖ₋₁ = aₖ pₖ + aₖ₋₁ pₖ₋₂, differentiated.
            let a = |k: usize| k as f64 / (4.0 * (k * k) as f64 - 1.0).abs().sqrt();
            let (done, target) = table.split_at_mut((derivative * rows + power) * count);
            let row = |derivative: usize, power: usize| &done[(derivative * rows + power) * count..][..count];
            let (last, before) = (row(derivative, power - 1), row(derivative, power.saturating_sub(2)));
            let lower = row(derivative.saturating_sub(1), power - 1);
            let (scale, back, times) = (1.0 / a(power), a(power - 1), derivative as f64);
            for (index, entry) in target[..count].iter_mut().enumerate() {
                *entry = scale * (places[index] * last[index] + times * lower[index] - back * before[index]);
            }
        }
    }
    table
}
