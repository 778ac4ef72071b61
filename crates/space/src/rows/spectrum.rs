//! Norms of outputs on patches, and how those are spread over the units.

use std::array::from_fn;

use porepinn_physics::TIME;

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
    /// And of as many below those again.
    pub body: [f64; 4],
    /// Where along each input the first two lie, from minus one at its start to one at its end.
    pub centre: [f64; 4],
    /// What the units that change with time hold.
    pub motion: f64,
}

impl System {
    /// Each output of a patch, with these weights, in terms of units that are orthonormal on it.
    pub fn coefficients<'a>(
        &'a self,
        index: usize,
        patch: &'a Patch,
        weights: &'a [f64],
    ) -> impl Iterator<Item = (usize, Vec<f64>)> + 'a {
        let moments = &self.groups[self.interiors[index]].tests.moments;
        patch.outputs().map(move |(output, _, columns)| (output, moments.of_weights(&weights[columns], false)))
    }

    /// The gradient, by those weights, of half the sum of each output's mean square times its `factor`.
    pub fn gradient(&self, index: usize, patch: &Patch, weights: &[f64], factor: impl Fn(usize) -> f64) -> Vec<f64> {
        let moments = &self.groups[self.interiors[index]].tests.moments;
        let of = |(output, coefficients): (usize, Vec<f64>)| {
            let factor = factor(output);
            moments.of_weights(&coefficients, true).into_iter().map(move |slope| factor * slope)
        };
        self.coefficients(index, patch, weights).flat_map(of).collect()
    }

    /// The spectrum of each layer of a patch over its last `band` degrees, each output times its `factor`.
    pub fn spectra(&self, index: usize, patch: &Patch, band: Degree, factor: impl Fn(usize) -> f64) -> Vec<Spectrum> {
        let (mut spectra, mut squares) =
            (vec![Spectrum::default(); patch.layers.len()], vec![[f64::MIN_POSITIVE; 4]; patch.layers.len()]);
        for ((output, coefficients), (_, layer, _)) in
            self.coefficients(index, patch, &patch.weights).zip(patch.outputs())
        {
            let (degree, Spectrum { tail, shoulder, body, centre, motion }) =
                (patch.layers[layer].degree, &mut spectra[layer]);
            let [lower, low, lowest]: [Degree; 3] =
                [1, 2, 3].map(|bands| from_fn(|input| degree[input].saturating_sub(bands * band[input])));
            let (units, factor) = (Units::of(degree), factor(output));
            for (&powers, coefficient) in units.powers.iter().zip(&coefficients) {
                let square = factor * coefficient * coefficient;
                *motion += if powers[TIME] > 0 { square } else { 0.0 };
                let power = powers[TIME] + u8::from(self.is_radau && !self.has_rate[output]);
                if power > low[TIME] {
                    (if power > lower[TIME] { &mut *tail } else { &mut *shoulder })[TIME] += square;
                }
                if level(powers, lowest) <= 1.0 + 1e-9 {
                    continue;
                }
                let shares: [f64; TIME] =
                    from_fn(|input| (f64::from(powers[input]) / f64::from(degree[input].max(1))).powi(3));
                let sums = if level(powers, lower) > 1.0 + 1e-9 {
                    &mut *tail
                } else if level(powers, low) > 1.0 + 1e-9 {
                    &mut *shoulder
                } else {
                    &mut *body
                };
                sums.iter_mut()
                    .zip(shares)
                    .for_each(|(sum, share)| *sum += share * square / shares.iter().sum::<f64>());
                // Successive coefficients agree in sign for a layer at the end, and alternate for one at the start.
                for input in (0..TIME).filter(|&input| {
                    2 * powers[input] > degree[input] && level(powers, low) > 1.0 + 1e-9 && patch.trimmed.is_none()
                }) {
                    let before = coefficients[units.places[&from_fn(|other| powers[other] - u8::from(other == input))]];
                    centre[input] += 2.0 * factor * before * coefficient;
                    squares[layer][input] += square + factor * before * before;
                }
            }
        }
        for (spectrum, squares) in spectra.iter_mut().zip(squares) {
            spectrum.centre = from_fn(|input| spectrum.centre[input] / squares[input]);
        }
        spectra
    }
}
