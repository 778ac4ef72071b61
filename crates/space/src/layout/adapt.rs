//! Changing a window's patches: halving, raising, merging, giving poles, and moving on in time.

use std::array::from_fn;

use porepinn_physics::{Point, TIME};
use rayon::prelude::*;

use super::{Layout, Pole};
use crate::basis::{Moments, Rule};
use crate::window::Jet;
use crate::{Bounds, Degree, Patch, Window};

/// The least width of a patch, as a share of the domain's, and the least radius about a pole in its logarithm.
const SMALLEST: (f64, f64) = (1e-7, -280.0);

/// The most patches that narrow features may ask for.
const MOST_PATCHES: usize = 20_000;

/// A patch that touches a pole's ring is at most this many of its radii wide.
const GRADING: f64 = 1.5;

/// The least depth, in ln r, of a ring that is taken from a central patch.
const RING: f64 = 3.0;

/// A hole gets its ring at once if that is this many times as wide.
const SMALL_HOLE: f64 = 4.0;

/// What to do to a patch.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Change {
    /// What to add to the degree along each input.
    pub raise: Degree,
    /// The axes along which to halve it.
    pub split: [bool; 4],
    /// How far from the middle, as a share of its width, to do so.
    pub skew: [f64; 4],
    /// Whether to give a pole to each likely singular place that it touches.
    pub singular: bool,
}

impl Layout<'_> {
    /// Whether a patch has a field such as a pressure, which is of the size of the others' gradients. It
    /// may grow like 1/r toward a pole, so that no deep ring could hold it.
    fn has_multiplier(&self, patch: &Patch) -> bool {
        patch.layers[0].outputs.iter().any(|&output| self.orders[output].0 < 2)
    }

    /// The halves of a patch along an axis; none if it is too small. A central patch gives a ring and a smaller core.
    fn halves(&self, poles: &[Pole], patch: &Patch, axis: usize, skew: f64) -> Option<Vec<Patch>> {
        let (extent, domain) = (patch.extent(), &self.atlas.domain);
        let (at, is_wide) = match patch.pole {
            Some(pole) if axis == 0 && patch.is_central() => {
                let depth = poles[pole].outer().ln() - extent.high[0];
                let at = extent.high[0] - if self.has_multiplier(patch) { RING } else { RING.max(1.5 * depth) };
                (at.max(SMALLEST.1), extent.high[0] > SMALLEST.1)
            }
            Some(_) if axis < TIME => (extent.at(0.5 + skew)[axis], extent.size(axis) > 1e-6),
            _ => (
                extent.at(0.5 + skew)[axis],
                extent.size(axis) > (SMALLEST.0 * domain.size(axis)).max(64.0 * domain.margin(axis)),
            ),
        };
        let half = |bounds| {
            let half = self.patch(poles, &patch.zone, patch.pole, bounds, patch.degree())?;
            Some(Patch { parents: [&patch.parents[..], &[patch.bounds]].concat(), ..half })
        };
        is_wide.then(|| patch.bounds.halves(axis, at).into_iter().filter_map(half).collect())
    }

    /// Halves patches, again and again, along the axis that `choose` gives for each.
    fn divide(
        &self,
        poles: &[Pole],
        mut pending: Vec<Patch>,
        mut choose: impl FnMut(&Patch) -> Option<usize>,
    ) -> Vec<Patch> {
        let mut done = Vec::new();
        pending.reverse();
        while let Some(patch) = pending.pop() {
            match choose(&patch)
                .filter(|_| done.len() < MOST_PATCHES)
                .and_then(|axis| self.halves(poles, &patch, axis, 0.0))
            {
                Some(halves) => pending.extend(halves.into_iter().rev()),
                None => done.push(patch),
            }
        }
        done
    }

    /// How many times too wide a box of a patch's coordinates is for the narrowest feature in it.
    fn excess(&self, window: &Window, patch: &Patch, bounds: &Bounds) -> f64 {
        let bounds = patch.pole.map_or(*bounds, |pole| window.poles[pole].enclose(bounds));
        let own = self.features.iter().zip(&self.problem.places).filter(|(_, place)| place.region == patch.zone.region);
        own.flat_map(|(features, _)| features.excess(&bounds)).fold(0.0, f64::max)
    }

    /// Halves patches until their points see every narrow feature. Unless it may halve them in time,
    /// it gives nothing for a window that is too long.
    pub fn resolve(&self, window: &Window, in_time: bool) -> Option<Window> {
        let mut is_too_long = false;
        let choose = |patch: &Patch| {
            let extent = patch.extent();
            let left = |&axis: &usize| {
                let middle = extent.low[axis]
                    .midpoint(extent.high[axis])
                    .max(extent.high[axis] - if patch.is_central() && axis == 0 { 1.0 } else { f64::INFINITY });
                // The worse half counts most, or a point would be cut out in ever thinner strips.
                let [first, second] = extent.halves(axis, middle).map(|half| self.excess(window, patch, &half));
                first.max(second) + 0.01 * first.min(second)
            };
            let whole = self.excess(window, patch, &extent);
            let is_timed = || {
                extent.halves(TIME, extent.at(0.5)[TIME]).iter().all(|half| self.excess(window, patch, half) < whole)
            };
            let axes = self.atlas.axes().filter(|&axis| !is_too_long && whole > 1.0 && (axis != TIME || is_timed()));
            let axis = axes.min_by(|a, b| left(a).total_cmp(&left(b)))?;
            let is_shortest = extent.size(TIME) < SMALLEST.0 * self.atlas.domain.size(TIME);
            is_too_long |= axis == TIME && !in_time && !is_shortest;
            (axis != TIME || in_time).then_some(axis)
        };
        let patches = self.divide(&window.poles, window.patches.clone(), choose);
        (!is_too_long).then(|| window.with(patches))
    }

    /// Whether narrow features have asked for more patches than they may have.
    pub fn is_overrun(&self, window: &Window) -> bool {
        window.patches.len() >= MOST_PATCHES
            && window.patches.iter().any(|patch| self.excess(window, patch, &patch.extent()) > 1.0)
    }

    /// The poles that a patch touches and that the window does not have yet.
    pub fn poles_near<'a>(&'a self, window: &'a Window, patch: &'a Patch) -> impl Iterator<Item = &'a Pole> {
        let near = patch.extent().grown(&from_fn(|axis| window.margins()[axis] + 0.05 * patch.extent().size(axis)));
        let is_close = move |site: &usize| {
            let (centre, reach) = (self.sites[*site], near.size(0) + near.size(1));
            let point = [centre[0], centre[1], 0.0, near.low[TIME]];
            let distance = (0..2).map(|axis| (near.nearest(&point)[axis] - point[axis]).powi(2)).sum::<f64>().sqrt();
            distance < reach && self.pole(*site).is_some_and(|pole| distance <= pole.radii[0])
        };
        let sites = (0..self.sites.len()).filter(|_| patch.pole.is_none()).filter(is_close);
        sites.filter_map(|site| self.pole(site)).filter(|pole| !window.poles.contains(pole))
    }

    /// Gives a ring to each small hole or zone.
    pub fn ring_holes(&self, window: Window) -> Window {
        let is_small = |pole: &&Pole| pole.radii[0] > 0.0 && pole.outer() > SMALL_HOLE * pole.radii[0];
        let is_round = |site: &usize| {
            self.cuts.iter().any(
                |cut| matches!(cut.form, super::cut::Form::Sphere { centre, .. } if centre[..2] == self.sites[*site]),
            )
        };
        let small = (0..self.sites.len()).filter(is_round).filter_map(|site| self.pole(site)).filter(is_small);
        small.fold(window, |window, pole| self.with_pole(window, pole))
    }

    fn with_pole(&self, window: Window, pole: &Pole) -> Window {
        let (poles, ring) = (
            [&window.poles[..], std::slice::from_ref(pole)].concat(),
            pole.rims().last().expect("a pole has a rim").extent,
        );
        let is_near = |patch: &Patch| patch.pole.is_none() && patch.extent().touches(&ring);
        let mut near: Vec<_> = window.patches.iter().filter(|patch| is_near(patch)).map(Patch::degree).collect();
        near.sort_by_key(|degree| degree[0].max(degree[1]));
        let Some(&[x, y, _, time]) = near.get(near.len() / 2) else { return window };
        let mut times: Vec<_> =
            self.breaks().into_iter().filter(|&time| window.span().0 < time && time < window.span().1).collect();
        times.splice(..0, [window.span().0]);
        times.push(window.span().1);
        let sectors = times
            .array_windows()
            .flat_map(|&[start, end]| self.sectors(&poles, (start, end), [x.midpoint(y), x.midpoint(y), 0, time]));
        let sectors: Vec<_> = sectors.collect();
        if sectors.is_empty() || window.poles.contains(pole) {
            return window;
        }
        let trim = |patch: &Patch| match is_near(patch) {
            true => Some(Patch {
                parents: Vec::new(),
                ..self.patch(&poles, &patch.zone, None, patch.bounds, patch.degree())?
            }),
            false => Some(patch.clone()),
        };
        let rim = pole.rims().last().expect("a pole has a rim");
        let grade = |patch: &Patch| {
            let (extent, axis) = (patch.extent(), usize::from(patch.extent().size(1) > patch.extent().size(0)));
            (patch.pole.is_none() && rim.meets(&extent) && extent.size(axis) > GRADING * pole.outer()).then_some(axis)
        };
        let mut patches = self.divide(&poles, window.patches.iter().filter_map(trim).collect(), grade);
        patches.extend(sectors);
        Window::new(window.atlas, window.parameters, poles, patches)
    }

    /// Makes one change to each patch. All central patches of a pole go deeper together. Also gives
    /// the patch that each came from, unless a pole was added. New patches have no weights.
    pub fn change(&self, window: &Window, changes: &[Change]) -> (Window, Vec<usize>) {
        let deepens = |patch: &Patch| {
            window
                .patches
                .iter()
                .zip(changes)
                .any(|(other, change)| change.split[0] && other.is_central() && other.pole == patch.pole)
        };
        let apply = |(index, (patch, change)): (usize, (&Patch, &Change))| {
            let mut parts =
                vec![patch.raised(|_, degree| from_fn(|input| degree[input].saturating_add(change.raise[input])))];
            for axis in (0..4).filter(|&axis| change.split[axis] || (axis == 0 && patch.is_central() && deepens(patch)))
            {
                parts = parts
                    .into_iter()
                    .flat_map(|part| {
                        self.halves(&window.poles, &part, axis, change.skew[axis]).unwrap_or_else(|| vec![part])
                    })
                    .collect();
            }
            parts.into_iter().map(move |part| (part, index))
        };
        let (patches, origins) = window.patches.par_iter().zip(changes).enumerate().flat_map_iter(apply).unzip();
        let singular = window.patches.iter().zip(changes).filter(|(_, change)| change.singular);
        let poles = singular.flat_map(|(patch, _)| self.poles_near(window, patch));
        (poles.fold(window.with(patches), |window, pole| self.with_pole(window, pole)), origins)
    }

    fn projection(&self, window: &Window, patch: &Patch, layer: usize) -> (Rule, Moments) {
        let rule = self.rule(&window.poles, patch, &patch.bounds);
        let moments = Moments::new(&rule, patch.layers[layer].degree, |points| window.inputs(patch, layer, points));
        (rule, moments)
    }

    /// Gives each patch that has no weights those nearest to some `values` of its layer's outputs at its points.
    pub fn fill(&self, window: &mut Window, values: impl Fn(&Patch, &[usize], &[Point]) -> Vec<Vec<f64>> + Sync) {
        let fit = |patch: &Patch| {
            let of_layer = |layer: usize| {
                let (rule, moments) = self.projection(window, patch, layer);
                values(patch, &patch.layers[layer].outputs, &rule.points)
                    .into_iter()
                    .flat_map(move |values| moments.fit(&values))
            };
            patch.weights.is_empty().then(|| (0..patch.layers.len()).flat_map(of_layer).collect())
        };
        let weights: Vec<Option<Vec<f64>>> = window.patches.par_iter().map(fit).collect();
        window.patches.iter_mut().zip(weights).for_each(|(patch, new)| patch.weights.extend(new.into_iter().flatten()));
    }

    /// Gives each patch that has no weights those nearest to another window's fields, which are held
    /// at their first and last values outside its span.
    pub fn transfer(&self, from: &Window, mut to: Window) -> Window {
        let ((start, end), poles) = (from.span(), to.poles.clone());
        self.fill(&mut to, |patch, outputs, points| {
            let jets: Vec<_> = outputs.iter().map(|&output| Jet { side: 0, output, order: [0; 4] }).collect();
            let held: Vec<_> = points.iter().map(|&[x, y, z, time]| [x, y, z, time.clamp(start, end)]).collect();
            from.values(patch.zone.region, patch.pole.map(|pole| &poles[pole]), &held, &jets)
        });
        to
    }

    /// The same supports over another span of time, with no weights.
    pub fn advance(&self, window: &Window, (start, end): (f64, f64), degree: u8) -> Window {
        let advance = |patch: &Patch| {
            let mut patch = Patch { weights: Vec::new(), ..patch.clone() };
            for bounds in [&mut patch.bounds].into_iter().chain(&mut patch.trimmed).chain(&mut patch.parents) {
                *bounds = bounds.with(TIME, start, end);
            }
            for layer in patch.layers.iter_mut().filter(|layer| layer.degree[TIME] > 0) {
                (layer.centre[TIME], layer.matrix[TIME][TIME], layer.degree[TIME]) =
                    (start.midpoint(end), 2.0 / (end - start), degree);
            }
            patch.zone.witness[TIME] = patch.bounds.at(0.47)[TIME];
            patch.zone.signs = self.atlas.switches.signs(&patch.zone.witness).collect();
            patch
        };
        window.with(window.patches.iter().map(advance).collect())
    }

    /// The patch that two halves came from, with no weights, if these are such halves.
    pub fn merge(&self, window: &Window, first: &Patch, second: &Patch) -> Option<Patch> {
        let (&parent, earlier) = first.parents.split_last()?;
        let is_pair = first.parents == second.parents && first.zone == second.zone && first.pole == second.pole;
        let degree = from_fn(|input| first.degree()[input].max(second.degree()[input]));
        let whole = (is_pair && !first.is_central())
            .then(|| self.patch(&window.poles, &first.zone, first.pole, parent, degree))??;
        (self.excess(window, &whole, &whole.extent()) <= 1.0).then(|| Patch { parents: earlier.to_vec(), ..whole })
    }

    /// The mean square by which each output of a window misses the nearest one on a patch.
    pub fn misfit(&self, window: &Window, patch: &Patch) -> Vec<(usize, f64)> {
        let (rule, moments) = self.projection(window, patch, 0);
        let jets: Vec<_> =
            patch.layers[0].outputs.iter().map(|&output| Jet { side: 0, output, order: [0; 4] }).collect();
        let values = window.values(patch.zone.region, patch.pole.map(|pole| &window.poles[pole]), &rule.points, &jets);
        let trace = window.trace(patch, &rule.points, jets.iter().copied());
        let miss = |(jet, values): (&Jet, Vec<f64>)| {
            let fit = trace.layers[0]
                .as_ref()
                .map(|features| features.values(&moments.fit(&values), [[0; 4]].into_iter()).concat());
            let squares = values
                .iter()
                .zip(fit.unwrap_or_default())
                .zip(&rule.weights)
                .map(|((a, b), weight)| weight * (a - b).powi(2));
            (jet.output, squares.sum::<f64>() / rule.weights.iter().sum::<f64>())
        };
        jets.iter().zip(values).map(miss).collect()
    }
}
