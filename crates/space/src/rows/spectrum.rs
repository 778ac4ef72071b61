//! Norms of outputs on patches, and how those are spread over the units.

use std::array::from_fn;

use super::System;
use crate::basis::{Units, level};
use crate::{Degree, Patch};

/// How an output's mean square falls off toward a patch's last units.
#[derive(Clone, Copy, Debug, Default)]
pub struct Spectrum {
    /// What the units beyond some lower degree hold, shared among the inputs by their powers.
    pub tail: [f64; 4],
    /// The same of as many degrees just below those.
    pub shoulder: [f64; 4],
}

impl System {
    /// Each output of a patch, with these weights, in terms of units that are orthonormal on it.
    pub fn coefficients<'a>(&'a self, index: usize, patch: &'a Patch, weights: &'a [f64]) -> impl Iterator<Item = (usize, Vec<f64>)> + 'a {
        let moments = &self.groups[self.interiors[index]].moments;
        patch.outputs().map(move |(output, _, columns)| (output, moments.of_weights(&weights[columns], false)))
    }

    /// The gradient, by those weights, of half the sum of each output's mean square times its `factor`.
    pub fn gradient(&self, index: usize, patch: &Patch, weights: &[f64], factor: impl Fn(usize) -> f64) -> Vec<f64> {
        let moments = &self.groups[self.interiors[index]].moments;
        let of = |(output, coefficients): (usize, Vec<f64>)| {
            let factor = factor(output);
            moments.of_weights(&coefficients, true).into_iter().map(move |slope| factor * slope)
        };
        self.coefficients(index, patch, weights).flat_map(of).collect()
    }

    /// The spectrum of each layer of a patch over its last `band` degrees, each output times its `factor`.
    pub fn spectra(&self, index: usize, patch: &Patch, band: u8, factor: impl Fn(usize) -> f64) -> Vec<Spectrum> {
        let mut spectra = vec![Spectrum::default(); patch.layers.len()];
        for ((output, coefficients), (_, layer, _)) in self.coefficients(index, patch, &patch.weights).zip(patch.outputs()) {
            let (degree, Spectrum { tail, shoulder }) = (patch.layers[layer].degree, &mut spectra[layer]);
            let [lower, lowest]: [Degree; 2] = [band, 2 * band].map(|drop| degree.map(|degree| degree.saturating_sub(drop)));
            for (&powers, coefficient) in Units::of(degree).powers.iter().zip(coefficients).filter(|(powers, _)| level(**powers, lowest) > 1.0 + 1e-9) {
                let shares: [f64; 4] = from_fn(|input| (f64::from(powers[input]) / f64::from(degree[input].max(1))).powi(3));
                let square = factor(output) * coefficient * coefficient / shares.iter().sum::<f64>();
                let sums = if level(powers, lower) > 1.0 + 1e-9 { &mut *tail } else { &mut *shoulder };
                sums.iter_mut().zip(shares).for_each(|(sum, share)| *sum += share * square);
            }
        }
        spectra
    }
}
