//! Which patches to refine (Dörfler 1996), and whether by degree or by halving (Mavriplis 1994).

use porepinn_physics::TIME;
use porepinn_space::{Change, Layout, Patch, Spectrum, Window};

use super::round::{Indicator, Round};
use crate::Policy;

/// An input is refined if its tail is at least this share of the greatest.
const ANISOTROPY: f64 = 0.2;

/// A place is singular if its patch's tail is this many times those of its other neighbours.
const SINGULAR: f64 = 10.0;

/// A patch is divided near one end if its tail lies this far toward that.
const OFF_CENTRE: f64 = 0.75;

/// A trimmed patch is divided if its share of the error is this many times its tail.
const HOLLOW: f64 = 1e3;

/// An error is spread if the median patch has this share of the worst one's.
const SPREAD: f64 = 0.02;

/// A neighbour is large if it has this many times the measure.
const LARGE: f64 = 6.0;

/// A coarser patch may add this share of its part of the squared goal.
const SLACK: f64 = 1e-3;

impl Indicator {
    /// What the last units hold along each input.
    pub fn tail(&self) -> [f64; 4] {
        std::array::from_fn(|input| self.spectra.iter().map(|spectrum| spectrum.tail[input]).sum())
    }

    /// The part of its share that a shorter window would remove.
    pub fn in_time(&self) -> f64 {
        self.share * self.tail()[TIME] / self.tail().iter().sum::<f64>().max(f64::MIN_POSITIVE)
    }
}

/// Whether a patch's error stands out from that of its neighbours, at a place that could have a pole.
fn is_singular(layout: &Layout, round: &Round, index: usize) -> bool {
    let (window, patch) = (&round.coarse, &round.coarse.patches[index]);
    let density =
        |index: usize| round.indicators[index].tail()[..TIME].iter().sum::<f64>() / window.patches[index].measure;
    let has_site = |index: usize| layout.poles_near(window, &window.patches[index]).next().is_some();
    let plain = || {
        window
            .near(&window.enclose(patch))
            .filter(|&other| window.patches[other].zone.region == patch.zone.region && !has_site(other))
    };
    // A layer along a wall is rough across it alone, and a wide patch may hold anything.
    let ([x, y, ..], extent) = (round.indicators[index].tail(), patch.extent());
    let is_point =
        x.min(y) > 1e-3 * x.max(y) && (0..2).all(|axis| extent.size(axis) < 0.51 * window.atlas.domain.size(axis));
    is_point
        && has_site(index)
        && plain().next().is_some()
        && plain().all(|other| SINGULAR * density(other) < density(index))
}

fn change(policy: &Policy, patch: &Patch, indicator: &Indicator, in_time: bool, is_spread: bool) -> Change {
    let (mut change, tail) = (Change::default(), indicator.tail());
    let inputs = || (0..4).filter(|&input| patch.degree()[input] > 0 && (in_time || input != TIME));
    let greatest = inputs().map(|input| tail[input]).fold(0.0, f64::max);
    for input in inputs().filter(|&input| is_spread || tail[input] >= ANISOTROPY * greatest) {
        let shoulder: f64 = indicator.spectra.iter().map(|Spectrum { shoulder, .. }| shoulder[input]).sum();
        let body: f64 = indicator.spectra.iter().map(|Spectrum { body, .. }| body[input]).sum();
        // The last units also take up what the others cannot meet, and so may hide a decay.
        let (decay, room) = (
            (tail[input] / shoulder).min(shoulder / body).sqrt(),
            policy.degrees.1.saturating_sub(patch.degree()[input]),
        );
        let centre = indicator.spectra[0].centre[input];
        change.raise[input] = room.min(match decay {
            _ if patch.is_central() && input == 0 => 0,
            // Polynomials can follow a field round a hollow without meeting its equations there.
            _ if patch.trimmed.is_some() && indicator.share > HOLLOW * tail.iter().sum::<f64>() => 0,
            _ if decay < 0.1 * policy.smooth => 4,
            _ if decay < policy.smooth => 2,
            _ if is_spread && room > 8 => 4,
            _ => 0,
        });
        change.split[input] = change.raise[input] == 0;
        change.skew[input] =
            if centre.abs() > OFF_CENTRE && room > 0 && !is_spread { policy.grading.copysign(centre) } else { 0.0 };
    }
    if patch.layers[0].is_turned() {
        let (raise, extent) = (change.raise[0].max(change.raise[1]), patch.extent());
        let split =
            [0, 1].map(|axis| (change.split[0] || change.split[1]) && (axis == 1) == (extent.size(1) > extent.size(0)));
        change.raise[..2].fill(raise);
        change.split[..2].copy_from_slice(&split);
    }
    if patch.is_central() {
        // Its error lies in what it leaves out below, which the angle's tail may well hide.
        change.split[0] = true;
        change.raise[1] = change.raise[1]
            .max(2 * u8::from(std::mem::take(&mut change.split[1]) && patch.degree()[1] < policy.degrees.1));
    }
    change
}

/// The next window's patches, with the weights of the corrected fields. Unless it may halve them
/// `in_time`, the error along time is left out.
pub(crate) fn refine(policy: &Policy, layout: &Layout, round: &Round, goal: f64, in_time: bool) -> Window {
    let share =
        |index: usize| round.indicators[index].share - if in_time { 0.0 } else { round.indicators[index].in_time() };
    let mut order: Vec<_> = (0..round.indicators.len()).collect();
    order.sort_by(|&a, &b| share(b).total_cmp(&share(a)));
    let mut left: f64 = order.iter().map(|&index| share(index)).sum();
    let (enough, mut changes) = (
        left * policy.unmarked.max((0.3 * goal / round.accuracy.error()).powi(2)).min(0.3),
        vec![Change::default(); order.len()],
    );
    let count = order
        .iter()
        .take_while(|&&index| {
            left -= share(index);
            left + share(index) > enough
        })
        .count();
    let window = &round.coarse;
    // Waves need a higher degree rather than more patches.
    let is_spread = in_time
        && count >= 12
        && share(order[order.len() / 2]) > SPREAD * share(order[0])
        && round.accuracy.error() > 0.1;
    let marked = if is_spread { &order } else { &order[..count] };
    // A small patch beside a large one that is as rough only inherits that one's error.
    let density = |index: usize| round.indicators[index].tail().iter().sum::<f64>() / window.patches[index].measure;
    let inherits = |index: usize| {
        let patch = &window.patches[index];
        let is_source = |other: usize| {
            let large = &window.patches[other];
            large.pole == patch.pole
                && large.zone.region == patch.zone.region
                && large.measure > LARGE * patch.measure
                && density(other) > 0.1 * density(index)
                && share(other) > share(order[count - 1])
        };
        patch.pole.is_none() && window.near(&window.enclose(patch)).any(is_source)
    };
    for &index in marked.iter().filter(|&&index| is_spread || !inherits(index)) {
        changes[index] = change(policy, &round.coarse.patches[index], &round.indicators[index], in_time, is_spread);
        if changes[index].split[..TIME].contains(&true) && is_singular(layout, round, index) {
            changes[index] = Change { singular: true, ..Change::default() };
        }
    }
    // The richer space is solved already, so it is the cheapest if most of it is wanted anyway.
    let is_raised = |change: &Change| change.raise[..TIME] != [0; 3];
    let wanted: usize = window
        .patches
        .iter()
        .zip(&changes)
        .filter(|(_, change)| is_raised(change))
        .map(|(patch, _)| patch.columns())
        .sum();
    let is_smooth =
        changes.iter().all(|change| *change == Change::default() || is_raised(change) && change.split == [false; 4]);
    if in_time
        && is_smooth
        && !is_spread
        && 3 * wanted > window.columns()
        && round.fine.patches.iter().all(|patch| patch.degree()[0] <= policy.degrees.1)
    {
        return round.fine.clone();
    }
    let (mut next, _) = layout.change(&round.coarse, &changes);
    next.patches.iter_mut().for_each(|patch| patch.weights.clear());
    layout.transfer(&round.fine, next)
}

/// The patches of a round, merged or of lower degree wherever that would still meet the goal.
pub(super) fn coarsen(policy: &Policy, layout: &Layout, round: &Round, goal: f64) -> Window {
    let (window, Round { accuracy, indicators, .. }) = (&round.coarse, round);
    let (allowed, mut patches) = (SLACK * goal * goal / indicators.len() as f64, Vec::<Patch>::new());
    let lowest = policy.degrees.0;
    let mut is_spare = false;
    for (patch, indicator) in window.patches.iter().zip(indicators) {
        let fits = |whole: &Patch| {
            let squares = layout
                .misfit(&round.fine, &whole.raised(|_, [x, y, z, time]| [x, y, z, time + policy.enrichment[TIME]]))
                .into_iter();
            squares
                .map(|(output, square)| {
                    square * whole.measure / accuracy.moments[output].measure() / accuracy.scales[output].powi(2)
                })
                .sum::<f64>()
                < allowed
        };
        let is_small = indicator.share - indicator.in_time() < 30.0 * allowed;
        if let Some(whole) = patches
            .last()
            .filter(|_| is_spare && is_small)
            .and_then(|last| layout.merge(window, last, patch))
            .filter(fits)
        {
            patches.pop();
            patches.push(whole);
            is_spare = false;
            continue;
        }
        let drop = |input: usize| {
            u8::from(
                is_small
                    && input != TIME
                    && patch.degree()[input] > lowest
                    && indicator.spectra[0].shoulder[input] < allowed,
            )
        };
        patches.push(patch.raised(|_, degree| std::array::from_fn(|input| degree[input] - drop(input))));
        is_spare = is_small;
    }
    Window::new(window.atlas.clone(), window.parameters.clone(), window.poles.clone(), patches)
}
