//! The weight of each row.
//!
//! A row is divided by how far it moves when the fields vary as much as they do on its patch, so
//! that no unit, datum, contrast or shape matters. Its low moments then weigh far more than its
//! high ones. Plain least squares leaves each patch a tiny imbalance, and those add up.

use std::collections::BTreeMap;

use super::group::{Group, Linearised, Size};
use super::{Block, Kind, System};
use crate::Window;
use crate::kernel::At;

/// The constants of the weights.
#[derive(Clone, Copy, Debug)]
pub struct Weighting {
    /// The weight of a mean over that of the highest moment.
    pub conservation: f64,
    /// The shares of a patch's and of a face's degree at which the extra weight has gone.
    pub reach: (f64, f64),
    /// A field's scale on a patch is at least this share of its variation over the whole region.
    pub local_floor: f64,
    /// A field's scale is at least this share of what its equations balance it against.
    pub balance_floor: f64,
}

/// A system's rows and their derivatives at one state.
pub struct Linear {
    pub(super) terms: Vec<Linearised>,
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

pub(super) fn apply(rows: &mut [f64], weights: &[f64]) {
    rows.iter_mut().zip(weights).for_each(|(row, &weight)| *row = if weight == 0.0 { 0.0 } else { *row * weight });
}

impl Size {
    fn typical(&self) -> f64 {
        match self.values[..] {
            [only] => only,
            _ => (self.values.iter().filter(|value| value.is_normal()).map(|value| value.ln()).sum::<f64>() / self.values.len() as f64).exp(),
        }
    }
}

/// The scale at which an output would move a term as much as the other outputs do.
fn balance(sizes: &[Size], output: usize, scale: impl Fn(usize) -> f64) -> Option<f64> {
    let own: f64 = sizes.iter().filter(|size| size.output == output).map(Size::typical).sum();
    let others: f64 = sizes.iter().filter(|size| size.output != output).map(|size| size.typical() * scale(size.output)).sum();
    Some(others / own).filter(|ratio| ratio.is_normal())
}

impl Linear {
    /// The weighted blocks.
    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        self.terms.iter().map(|term| &term.block)
    }

    /// The weights of each block's rows.
    pub fn weights(&self) -> Vec<Vec<f64>> {
        self.blocks().map(|block| block.weights.clone()).collect()
    }

    /// The weighted residuals of each block.
    pub fn residuals(&self) -> Vec<Vec<f64>> {
        let weighted = |term: &Linearised| {
            let mut rows = term.residuals.clone();
            apply(&mut rows, &term.block.weights);
            rows
        };
        self.terms.iter().map(weighted).collect()
    }

    /// Each output's scale over its region: its `variation`, but no less than a share of what the
    /// terms balance it against. One that does not vary yet gets all of that.
    pub fn scales(&self, system: &System, window: &Window, variation: &[f64], weighting: &Weighting) -> Vec<f64> {
        let against = |output: usize, scales: &[f64], kinds: &[Kind]| {
            let mut sums: BTreeMap<usize, (f64, f64)> = BTreeMap::new();
            for ((group, index), term) in system.blocks().zip(&self.terms).filter(|((group, _), _)| kinds.contains(&group.kind)) {
                if let Some(ratio) = balance(&term.sizes, output, |other| scales[other]) {
                    let (sum, measure) = (sums.entry(group.terms.sources[index]).or_default(), window.patches[group.sides[0].0].measure);
                    *sum = (sum.0 + measure * ratio.ln(), sum.1 + measure);
                }
            }
            sums.values().map(|(sum, measure)| (sum / measure).exp()).reduce(f64::min)
        };
        if variation.len() == 1 {
            return vec![if variation[0] > 0.0 { variation[0] } else { 1.0 }];
        }
        let floor = |output| weighting.balance_floor * against(output, variation, &[Kind::Equation]).unwrap_or(0.0);
        let mut scales: Vec<_> = (0..variation.len()).map(|output| if variation[output] > 0.0 { variation[output].max(floor(output)) } else { 0.0 }).collect();
        while let Some(first) = scales.iter().position(|&scale| scale == 0.0) {
            let follows = |kinds: &[Kind]| (first..scales.len()).filter(|&output| scales[output] == 0.0).find_map(|output| Some((output, against(output, &scales, kinds)?)));
            let (output, scale) = follows(&[Kind::Equation]).or_else(|| follows(&[Kind::Condition])).unwrap_or((first, 1.0));
            scales[output] = scale;
        }
        scales
    }

    /// Weights every row, from each output's scale over its region. Priors are weighted by `belief`.
    pub fn weigh(&mut self, system: &System, window: &Window, scales: &[f64], belief: f64, weighting: &Weighting) {
        let vary = |(index, patch): (usize, &crate::Patch)| {
            let mut own = scales.to_vec();
            for (output, coefficients) in system.coefficients(index, patch, &patch.weights).filter(|_| window.patches.len() > 1 && system.groups[0].moments.levels().is_some()) {
                let variation = coefficients[1..].iter().map(|value| value * value).sum::<f64>().sqrt();
                own[output] = variation.max(weighting.local_floor * scales[output]);
            }
            own
        };
        let varied: Vec<_> = window.patches.iter().enumerate().map(vary).collect();
        let (mut local, mut floors) = (varied.clone(), vec![vec![f64::INFINITY; scales.len()]; varied.len()]);
        let (mut storage, mut stores) = (vec![BTreeMap::new(); varied.len()], vec![false; varied.len()]);
        for ((group, index), Linearised { sizes, .. }) in system.blocks().zip(&self.terms) {
            let patch = group.sides[0].0;
            if group.kind == Kind::Equation {
                for output in sizes.iter().map(|size| size.output) {
                    floors[patch][output] = floors[patch][output].min(balance(sizes, output, |other| varied[patch][other]).unwrap_or(f64::INFINITY));
                }
            }
            if matches!(group.kind, Kind::Equation | Kind::Condition) {
                let sum = |part: &dyn Fn(&Size) -> f64| sizes.iter().map(|size| part(size) * varied[size.patch][size.output]).sum::<f64>();
                storage[patch].insert(group.terms.sources[index], sum(&|size| size.in_time) / sum(&Size::typical));
                stores[patch] |= sum(&|size| size.in_time) > 0.0;
            }
        }
        for (scale, floor) in local.iter_mut().flatten().zip(floors.iter().flatten()).filter(|(_, floor)| floor.is_finite()) {
            *scale = scale.max(weighting.balance_floor * floor);
        }
        for ((group, index), term) in system.blocks().zip(&mut self.terms) {
            let patch = group.sides[0].0;
            // Where a patch stores next to nothing, its first state must yield to its equations.
            let factor = match group.kind {
                Kind::Start => storage[patch].get(&group.terms.sources[index]).copied().unwrap_or(1.0),
                Kind::Initial if stores[patch] && group.moments.levels().is_some() => storage[patch].values().copied().fold(0.0, f64::max),
                _ => 1.0,
            };
            let size = |row: usize| term.sizes.iter().map(|size| size.values[row.min(size.values.len() - 1)] * local[size.patch][size.output]).sum::<f64>();
            let (rows, emphasis) = (group.moments.rows(), emphasis(group, index, window, weighting));
            let weight = |row: usize| match group.kind {
                Kind::Prior => belief * if group.moments.levels().is_some() { window.patches[patch].measure.sqrt() } else { emphasis[row] },
                _ => Some(factor * emphasis[row] / size(row)).filter(|weight| weight.is_finite()).unwrap_or(0.0),
            };
            term.block.weights = (0..rows).map(weight).collect();
        }
    }

    /// A ridge for each weight: a `share` of the greatest entry in its output's columns.
    pub fn ridge(&self, window: &Window, share: f64) -> Vec<Vec<f64>> {
        let mut greatest = vec![vec![0.0_f64; window.atlas.ansatz.outputs()]; window.patches.len()];
        for Linearised { block, sizes, .. } in &self.terms {
            for Size { patch, output, values, .. } in sizes {
                let entries = values.iter().zip(&block.weights).map(|(size, weight)| size * weight);
                greatest[*patch][*output] = greatest[*patch][*output].max(entries.map(|entry| entry * entry).sum::<f64>().sqrt());
            }
        }
        let of = |(patch, greatest): (&crate::Patch, Vec<f64>)| patch.outputs().flat_map(|(output, _, columns)| vec![share * greatest[output]; columns.len()]).collect();
        window.patches.iter().zip(greatest).map(of).collect()
    }

    /// How well each block is met, given its weighted `residuals` and each output's scale.
    pub fn assess<'a>(&'a self, system: &'a System, window: &'a Window, residuals: &'a [Vec<f64>], scales: &'a [f64]) -> impl Iterator<Item = Rows> + 'a {
        system.blocks().zip(&self.terms).zip(residuals).map(move |(((group, index), term), rows)| {
            let (patch, weights) = (group.sides[0].0, &term.block.weights);
            let smooth = group.moments.levels().map_or(1.0, |_| f64::from(window.patches[patch].degree()[0] / 2).powi(group.terms.orders[index]));
            let size: f64 = term.sizes.iter().map(|size| size.typical() * scales[size.output]).sum();
            let plain = |row: usize| match (group.moments.levels(), weights[row]) {
                (None, _) | (_, 0.0) => rows[row],
                (_, weight) => rows[row] / weight * smooth / size,
            };
            let residual = (0..rows.len()).map(|row| plain(row).powi(2)).sum::<f64>().sqrt();
            let imbalance = if group.moments.levels().is_some() { group.share * plain(0).abs() } else { 0.0 };
            Rows { term: group.terms.sources[index], kind: group.kind, patch, residual, imbalance }
        })
    }
}

/// The weight of each of a term's rows, once they are scaled.
fn emphasis(group: &Group, term: usize, window: &Window, weighting: &Weighting) -> Vec<f64> {
    let Some(levels) = group.moments.levels() else {
        let at = At { points: &group.places(window), normals: &group.normals, parameters: &window.parameters };
        let root = (group.moments.rows() as f64).sqrt();
        return group.terms.emphasis.run(&at, &[])[term].iter().map(|emphasis| emphasis / root).collect();
    };
    let reach = if group.kind == Kind::Equation { weighting.reach.0 } else { weighting.reach.1 } * group.share.sqrt();
    levels.iter().map(|level| group.share.sqrt() * weighting.conservation.powf((1.0 - level / reach).max(0.0))).collect()
}
