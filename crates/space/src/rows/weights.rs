//! The weight of each row.
//!
//! A row is divided by how far it moves when the fields vary as much as they do on its patch, so
//! that no unit, datum, contrast or shape matters. Its low moments then weigh far more than its
//! high ones. Plain least squares leaves each patch a tiny imbalance, and those add up.

use std::collections::BTreeMap;

use porepinn_physics::TIME;

use super::group::{Group, Linearised, Size};
use super::{Block, Kind, System};
use crate::basis::Units;
use crate::kernel::At;
use crate::{Degree, Window};

/// The constants of the weights.
#[derive(Clone, Copy, Debug)]
pub struct Weighting {
    /// The weight of a mean over that of the highest moment.
    pub conservation: f64,
    /// The share of a face's degree at which the extra weight has gone. In a patch it lasts to the end.
    pub reach: f64,
    /// The ridge that keeps a field of a lower degree in time where no first state holds it.
    pub last_in_time: f64,
    /// A field's scale on a patch is at least this share of its variation over the whole region.
    pub local_floor: f64,
    /// A field's scale is at least this share of what its equations balance it against.
    pub balance_floor: f64,
}

/// A system's rows and their derivatives at one state.
pub struct Linear {
    pub(super) terms: Vec<Linearised>,
    /// Each output's scale on each patch, once the rows are weighted.
    pub local: Vec<Vec<f64>>,
}

/// What a block of weighted rows is, and how well it is met.
pub struct Rows {
    /// The term of the problem that it comes from.
    pub term: usize,
    /// What it is for.
    pub kind: Kind,
    /// Its first patch.
    pub patch: usize,
    /// Its root mean square residual, over how far it moves when the fields vary smoothly by their scales.
    pub residual: f64,
    /// The same of its mean.
    pub imbalance: f64,
}

fn apply(rows: &mut [f64], weights: &[f64]) {
    rows.iter_mut().zip(weights).for_each(|(row, &weight)| *row = if weight == 0.0 { 0.0 } else { *row * weight });
}

impl Size {
    fn typical(&self) -> f64 {
        match self.values[..] {
            [only] => only,
            _ => (self.values.iter().filter(|value| value.is_normal()).map(|value| value.ln()).sum::<f64>()
                / self.values.len() as f64)
                .exp(),
        }
    }
}

/// The scale at which an output would move a term as much as the other outputs do.
fn balance(sizes: &[Size], output: usize, scale: impl Fn(usize) -> f64) -> Option<f64> {
    let own: f64 = sizes.iter().filter(|size| size.output == output).map(Size::typical).sum();
    let others: f64 =
        sizes.iter().filter(|size| size.output != output).map(|size| size.typical() * scale(size.output)).sum();
    Some(others / own).filter(|ratio| ratio.is_normal())
}

impl Linear {
    /// The weighted blocks.
    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        self.terms.iter().map(|term| &term.block)
    }

    /// The weighted residuals of each block.
    pub fn residuals(&self) -> Vec<Vec<f64>> {
        self.weighted(self.terms.iter().map(|term| term.residuals.clone()).collect())
    }

    /// For each term of a kind, the geometric mean of some ratio of its sizes.
    fn typical(
        &self,
        system: &System,
        window: &Window,
        kind: Kind,
        ratio: impl Fn(&[Size]) -> Option<f64>,
    ) -> Vec<f64> {
        let mut sums: BTreeMap<usize, (f64, f64)> = BTreeMap::new();
        for ((group, index), term) in system.blocks().zip(&self.terms).filter(|((group, _), _)| group.kind == kind) {
            if let Some(ratio) = ratio(&term.sizes) {
                let (sum, measure) =
                    (sums.entry(group.terms.sources[index]).or_default(), window.patches[group.sides[0].0].measure);
                *sum = (sum.0 + measure * ratio.ln(), sum.1 + measure);
            }
        }
        sums.values().map(|(sum, measure)| (sum / measure).exp()).collect()
    }

    /// Each output's scale over its region: its `variation`, but no less than a share of what the
    /// terms balance it against. One that does not vary yet gets all of that.
    pub fn scales(&self, system: &System, window: &Window, variation: &[f64], weighting: &Weighting) -> Vec<f64> {
        let against = |output: usize, scales: &[f64]| {
            let ratios =
                self.typical(system, window, Kind::Equation, |sizes| balance(sizes, output, |other| scales[other]));
            ratios.into_iter().reduce(f64::min)
        };
        if variation.len() == 1 {
            return vec![if variation[0] > 0.0 { variation[0] } else { 1.0 }];
        }
        let floor = |output| weighting.balance_floor * against(output, variation).unwrap_or(0.0);
        let mut scales: Vec<_> = (0..variation.len())
            .map(|output| if variation[output] > 0.0 { variation[output].max(floor(output)) } else { 0.0 })
            .collect();
        loop {
            let mut new = Vec::new();
            let follows = |scales: &[f64]| {
                (0..scales.len())
                    .filter(|&output| scales[output] == 0.0)
                    .find_map(|output| Some((output, against(output, scales)?)))
            };
            while let Some((output, scale)) = follows(&scales) {
                scales[output] = scale;
            }
            let Some(first) = scales.iter().position(|&scale| scale == 0.0) else { return scales };
            let mut next = Some((first, 1.0));
            while let Some((output, scale)) = next {
                scales[output] = scale;
                new.push(output);
                next = follows(&scales);
            }
            // Conditions may tie two regions in ways that ask for very different ratios. Between those,
            // each condition falls to one side.
            let ratio = |sizes: &[Size]| {
                let sum = |is_new: bool| {
                    sizes
                        .iter()
                        .filter(|size| new.contains(&size.output) == is_new)
                        .map(|size| size.typical() * scales[size.output])
                        .sum::<f64>()
                };
                Some(sum(false) / sum(true)).filter(|ratio| ratio.is_normal())
            };
            let ratios = self.typical(system, window, Kind::Condition, ratio);
            let (least, greatest) = (ratios.iter().copied().reduce(f64::min), ratios.iter().copied().reduce(f64::max));
            let factor = least.zip(greatest).map_or(1.0, |(least, greatest)| least.sqrt() * greatest.sqrt());
            new.iter().for_each(|&output| scales[output] *= factor);
        }
    }

    /// For each output, the most that any term of a kind could move it while the others vary by their scales.
    pub fn reach(&self, system: &System, window: &Window, kind: Kind, scales: &[f64]) -> Vec<f64> {
        let of =
            |output: usize| self.typical(system, window, kind, |sizes| balance(sizes, output, |other| scales[other]));
        (0..scales.len()).map(|output| of(output).into_iter().fold(scales[output], f64::max)).collect()
    }

    /// Weights every row, from each output's scale over its region. Priors are weighted by `belief`.
    pub fn weigh(&mut self, system: &System, window: &Window, scales: &[f64], belief: f64, weighting: &Weighting) {
        let vary = |(index, patch): (usize, &crate::Patch)| {
            let mut own = scales.to_vec();
            for (output, coefficients) in system
                .coefficients(index, patch, &patch.weights)
                .filter(|_| window.patches.len() > 1 && !system.groups[0].tests.is_pointwise())
            {
                let variation = coefficients[1..].iter().map(|value| value * value).sum::<f64>().sqrt();
                own[output] = variation.max(weighting.local_floor * scales[output]);
            }
            own
        };
        let varied: Vec<_> = window.patches.iter().enumerate().map(vary).collect();
        let (mut local, mut floors) = (varied.clone(), vec![vec![f64::INFINITY; scales.len()]; varied.len()]);
        for ((group, _), Linearised { sizes, .. }) in system.blocks().zip(&self.terms) {
            let patch = group.sides[0].0;
            if group.kind == Kind::Equation {
                for output in sizes.iter().map(|size| size.output) {
                    floors[patch][output] = floors[patch][output]
                        .min(balance(sizes, output, |other| varied[patch][other]).unwrap_or(f64::INFINITY));
                }
            }
        }
        for (scale, floor) in
            local.iter_mut().flatten().zip(floors.iter().flatten()).filter(|(_, floor)| floor.is_finite())
        {
            *scale = scale.max(weighting.balance_floor * floor);
        }
        for ((group, index), term) in system.blocks().zip(&mut self.terms) {
            let patch = group.sides[0].0;
            let size = |row: usize| {
                term.sizes
                    .iter()
                    .map(|size| size.values[row.min(size.values.len() - 1)] * local[size.patch][size.output])
                    .sum::<f64>()
            };
            let (rows, emphasis) = (group.tests.count(), emphasis(group, index, window, weighting));
            let weight = |row: usize| match group.kind {
                Kind::Prior => {
                    belief
                        * if !group.tests.is_pointwise() { window.patches[patch].measure.sqrt() } else { emphasis[row] }
                }
                _ => Some(emphasis[row] / size(row))
                    .filter(|weight| !weight.is_infinite() && emphasis[row] != 0.0)
                    .unwrap_or(0.0),
            };
            (term.block.weights, term.local_size) = ((0..rows).map(weight).collect(), size(0));
        }
        self.local = local;
    }

    /// A ridge for each weight: a `share` of the greatest entry in its output's columns.
    pub fn ridge(&self, system: &System, window: &Window, share: f64, weighting: &Weighting) -> Vec<Vec<f64>> {
        let mut greatest = vec![vec![0.0_f64; window.atlas.ansatz.outputs()]; window.patches.len()];
        for Linearised { block, sizes, .. } in &self.terms {
            for Size { patch, output, values, .. } in sizes {
                let entries = values.iter().zip(&block.weights).map(|(size, weight)| size * weight);
                greatest[*patch][*output] =
                    greatest[*patch][*output].max(entries.map(|entry| entry * entry).sum::<f64>().sqrt());
            }
        }
        let of = |((patch, greatest), local): ((&crate::Patch, Vec<f64>), &Vec<f64>)| {
            let mut ridge = Vec::new();
            for (output, layer, _) in patch.outputs() {
                let degree = patch.layers[layer].degree;
                let is_last = |powers: &Degree| system.is_radau && degree[TIME] > 0 && powers[TIME] == degree[TIME];
                ridge.extend(Units::of(degree).powers.iter().map(|powers| {
                    if is_last(powers) { weighting.last_in_time / local[output] } else { share * greatest[output] }
                }));
            }
            ridge
        };
        window.patches.iter().zip(greatest).zip(&self.local).map(of).collect()
    }

    /// How well each block is met, given its plain `residuals` and each output's scale.
    pub fn assess<'a>(
        &'a self,
        system: &'a System,
        window: &'a Window,
        residuals: &'a [Vec<f64>],
        scales: &'a [f64],
    ) -> impl Iterator<Item = Rows> + 'a {
        system.blocks().zip(&self.terms).zip(residuals).map(move |(((group, index), term), rows)| {
            let patch = group.sides[0].0;
            let size =
                term.sizes.iter().map(|size| size.typical() * scales[size.output]).sum::<f64>().max(term.local_size);
            let smooth = f64::from(window.patches[patch].degree()[0] / 2).powi(group.terms.orders[index]);
            // A row that no weight moves, and that is not met, counts as infinite.
            let scaled = |row: usize| match (group.tests.is_pointwise(), rows[row]) {
                (_, 0.0) => 0.0,
                (true, _) if term.block.weights[row] == 0.0 => 0.0,
                (true, value) => value * term.block.weights[row],
                (false, value) => value * smooth / size,
            };
            let residual = (0..rows.len()).map(|row| scaled(row).powi(2)).sum::<f64>().sqrt();
            let imbalance = if group.tests.is_pointwise() || group.kind == Kind::Initial {
                0.0
            } else {
                group.shares.1 * scaled(0).abs()
            };
            Rows { term: group.terms.sources[index], kind: group.kind, patch, residual, imbalance }
        })
    }

    /// Weights plain residuals.
    pub fn weighted(&self, mut residuals: Vec<Vec<f64>>) -> Vec<Vec<f64>> {
        residuals.iter_mut().zip(self.blocks()).for_each(|(rows, block)| apply(rows, &block.weights));
        residuals
    }
}

/// The weight of each of a term's rows, once they are scaled.
fn emphasis(group: &Group, term: usize, window: &Window, weighting: &Weighting) -> Vec<f64> {
    if group.tests.is_pointwise() {
        let at = At { points: &group.places(window), normals: &group.normals, parameters: &window.parameters };
        let root = (group.tests.count() as f64).sqrt();
        return group.terms.emphasis.run(&at, &[])[term].iter().map(|emphasis| emphasis / root).collect();
    }
    // Where a small patch meets a large one, it follows that one's values, and that one takes up its
    // flux as a whole, as in mortar methods (Bernardi, Maday and Patera 1994).
    let share =
        if group.terms.orders[term] > 0 && group.kind == Kind::Face { group.shares.0 } else { group.shares.1.sqrt() };
    let reach =
        share * if matches!(group.kind, Kind::Equation | Kind::Start | Kind::Initial) { 1.0 } else { weighting.reach };
    let weight = |level: f64| {
        if level > 0.0 {
            weighting.conservation.powf((1.0 - level / reach).max(0.0))
        } else {
            weighting.conservation * share.sqrt()
        }
    };
    group.tests.levels().map(weight).collect()
}
