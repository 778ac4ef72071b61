//! The first patches of a region, and the patch that a box makes of a zone.

use std::array::from_fn;
use std::f64::consts::TAU;

use porepinn_physics::{Point, TIME};

use super::cut::{Cut, Form};
use super::scan::Scan;
use super::{Layout, Pole};
use crate::basis::Rule;
use crate::{Bounds, Degree, Layer, Patch, Window, Zone};

/// The most boxes into which a region is divided to isolate the loops of level sets.
const MOST_BOXES: usize = 4000;

/// The widest angle of a first patch about a pole, and its greatest depth in ln r.
const SECTOR: (f64, f64) = (2.4, 2.5);

/// A patch gets inputs along its principal axes if the box along those is this many times smaller.
const SLANTED: f64 = 3.0;

/// The share of a pole's radius within which errors count less and less, for a pressure may be unbounded there.
const CORE: f64 = 1e-3;

/// The nodes along each axis of a rule that only has to find a patch's shape.
const OUTLINE: [usize; 4] = [6; 4];

/// The nodes along each axis that suit polynomials of a degree.
pub(crate) fn counts(degree: Degree, is_cut: bool) -> [usize; 4] {
    let spatial = degree[..TIME].iter().copied().max().unwrap_or(0);
    from_fn(|axis| 2 + usize::from(if is_cut && axis < TIME { spatial } else { degree[axis] }))
}

/// Turns the first two inputs to the principal axes of a rule, if that makes their box much smaller.
fn turn(layer: &mut Layer, rule: &Rule) {
    let scaled = |point: &Point| [0, 1].map(|axis| (point[axis] - layer.centre[axis]) * layer.matrix[axis][axis]);
    let mean = |value: &dyn Fn([f64; 2]) -> f64| {
        let sum: f64 = rule.points.iter().zip(&rule.weights).map(|(point, weight)| weight * value(scaled(point))).sum();
        sum / rule.weights.iter().sum::<f64>()
    };
    let (x, y) = (mean(&|p| p[0]), mean(&|p| p[1]));
    let (across, apart) = (mean(&|p| (p[0] - x) * (p[1] - y)), mean(&|p| (p[0] - x).powi(2) - (p[1] - y).powi(2)));
    let (sin, cos) = ((2.0 * across).atan2(apart) / 2.0).sin_cos();
    let turned =
        Bounds::around(rule.points.iter().map(scaled).map(|[x, y]| [cos * x + sin * y, cos * y - sin * x, 0.0, 0.0]));
    if SLANTED * turned.size(0) * turned.size(1) < 4.0 && turned.size(1) > 0.0 {
        let (middle, [a, b]) = (turned.at(0.5), [layer.matrix[0][0], layer.matrix[1][1]]);
        layer.centre[0] += (cos * middle[0] - sin * middle[1]) / a;
        layer.centre[1] += (sin * middle[0] + cos * middle[1]) / b;
        layer.matrix[0] = [cos * a, sin * b, 0.0, 0.0].map(|entry| 2.0 * entry / turned.size(0));
        layer.matrix[1] = [-sin * a, cos * b, 0.0, 0.0].map(|entry| 2.0 * entry / turned.size(1));
    }
}

impl Layout<'_> {
    /// The cuts that pass through a box, besides those that boxes already end at.
    pub(super) fn cuts_in(&self, poles: &[Pole], bounds: &Bounds) -> Vec<Cut> {
        let own = self.cuts.iter().filter(|cut| cut.aligned().is_none() && cut.meets(bounds)).cloned();
        own.chain(poles.iter().flat_map(Pole::rims).filter(|rim| rim.meets(bounds))).collect()
    }

    /// Whether a point belongs to a zone, and to no pole's patches.
    pub(super) fn holds(&self, poles: &[Pole], zone: &Zone, point: &Point) -> bool {
        self.problem.regions[zone.region].shape.encloses(point)
            && !poles.iter().any(|pole| pole.covers(point))
            && zone.misses(point, self.atlas.switches.signs(point)) == 0
    }

    /// A rule over the part of a patch that lies in a box.
    pub(crate) fn rule(&self, poles: &[Pole], patch: &Patch, bounds: &Bounds) -> Rule {
        let counts = counts(patch.degree(), patch.trimmed.is_some());
        if patch.trimmed.is_none() {
            return Rule::tensor(bounds, counts);
        }
        let rule = Scan::new(*bounds, &self.cuts_in(poles, bounds))
            .volume(counts, |point| self.holds(poles, &patch.zone, point));
        Rule { counts: None, ..rule }
    }

    /// The patch that a box makes of a zone, with no weights; none if they do not meet.
    pub(super) fn patch(
        &self,
        poles: &[Pole],
        zone: &Zone,
        pole: Option<usize>,
        bounds: Bounds,
        degree: Degree,
    ) -> Option<Patch> {
        let cuts = if pole.is_some() { Vec::new() } else { self.cuts_in(poles, &bounds) };
        let is_held = |point: &Point| pole.is_some() || self.holds(poles, zone, point);
        let rule = (!cuts.is_empty())
            .then(|| Scan::new(bounds, &cuts).volume(OUTLINE, is_held))
            .filter(|rule| rule.counts.is_none());
        let spatial =
            |bounds: &Bounds| (0..TIME).map(|axis| bounds.size(axis)).filter(|&size| size > 0.0).product::<f64>();
        let volume = rule.as_ref().map_or(spatial(&bounds), |rule| {
            rule.weights.iter().sum::<f64>() / if bounds.size(TIME) > 0.0 { bounds.size(TIME) } else { 1.0 }
        });
        if rule.as_ref().map_or(!is_held(&bounds.at(0.47)), |_| volume < 1e-14 * spatial(&bounds)) {
            return None;
        }
        // Gauss points stop a little short of the edges.
        let trimmed = rule.as_ref().and_then(|rule| {
            let inner = Bounds::around(rule.points.iter().copied());
            inner.grown(&from_fn(|axis| 0.04 * inner.size(axis))).common(&bounds)
        });
        let whole = spatial(&self.problem.bounds(zone.region).into());
        let measure = pole.map(|pole| &poles[pole]).map_or(volume / whole, |pole| {
            let [inner, outer] = [bounds.low[0], bounds.high[0]].map(f64::exp);
            let area = bounds.size(1) * (outer * outer - inner * inner) / 2.0 / whole;
            // The level in a well matters, however small the well.
            let decades = if pole.radii[0] > 0.0 { bounds.size(0) / (pole.outer() / pole.radii[0]).ln() } else { 0.0 };
            let fade = (outer / (CORE * pole.outer())).min(1.0).powi(2);
            area * fade + 0.1 * decades * bounds.size(1) / TAU / poles.len() as f64
        });
        let mut layer = Layer { outputs: Vec::new(), network: None, centre: [0.0; 4], matrix: [[0.0; 4]; 4], degree };
        layer.span(&trimmed.unwrap_or(if bounds.low[0].is_finite() { bounds } else { bounds.with(0, 0.0, 1.0) }));
        rule.iter().filter(|_| bounds.size(1) > 0.0).for_each(|rule| turn(&mut layer, rule));
        if layer.is_turned() {
            layer.degree[..2].fill(degree[0].max(degree[1]));
        }
        // An unknown coefficient belongs to the ground, and does not change with time.
        let (mut lasting, axes) = (layer.clone(), self.atlas.axes().count());
        lasting.degree[TIME] = 0;
        for network in self.atlas.ansatz.networks.iter().filter(|network| network.region == zone.region) {
            if network.inputs.len() < axes { &mut lasting } else { &mut layer }.outputs.extend(network.outputs.clone());
        }
        let layers = [layer, lasting].into_iter().filter(|layer| !layer.outputs.is_empty()).collect();
        Some(Patch {
            zone: zone.clone(),
            pole,
            bounds,
            trimmed,
            measure,
            layers,
            weights: Vec::new(),
            parents: Vec::new(),
        })
    }

    /// Where a box must be divided: at a cut across an axis, at the end of one that lies along its side,
    /// or in the middle if a level set may have a loop in it.
    fn division(&self, bounds: &Bounds, may_halve: bool) -> Option<(usize, f64)> {
        let gaps: Point = from_fn(|axis| 4.0 * self.atlas.domain.margin(axis));
        let is_inside =
            |&(axis, at): &(usize, f64)| at > bounds.low[axis] + gaps[axis] && at < bounds.high[axis] - gaps[axis];
        let (mut places, wider) = (Vec::new(), bounds.grown(&gaps));
        for cut in &self.cuts {
            let Some(((axis, at), part)) = cut.aligned().zip(cut.extent.common(&wider)) else { continue };
            let others = || self.atlas.axes().filter(|&other| other != axis);
            if others().all(|other| part.size(other) > 2.0 * gaps[other]) {
                let ends = others().flat_map(|other| [(other, part.low[other]), (other, part.high[other])]);
                if is_inside(&(axis, at)) { places.push((axis, at)) } else { places.extend(ends.filter(is_inside)) }
            }
        }
        let off_centre = |&(axis, at): &(usize, f64)| (at - bounds.at(0.5)[axis]).abs() / bounds.size(axis);
        places.into_iter().min_by(|a, b| off_centre(a).total_cmp(&off_centre(b))).or_else(|| {
            let cut = self.cuts.iter().find(|cut| may_halve && !cut.is_simple(bounds) && cut.meets(bounds))?;
            let share = |&axis: &usize| bounds.size(axis) / self.atlas.domain.size(axis);
            let axis = cut.axes.iter().copied().max_by(|a, b| share(a).total_cmp(&share(b)))?;
            (share(&axis) > 1e-5).then(|| (axis, bounds.at(0.49)[axis]))
        })
    }

    fn zone(&self, region: usize, point: &Point, sides: &[(Point, Point)]) -> Option<Zone> {
        let inward = |&(through, normal): &(Point, Point)| {
            let sign = super::dot(&from_fn(|axis| point[axis] - through[axis]), &normal).signum();
            (through, normal.map(|part| sign * part))
        };
        let (signs, sides) = (self.atlas.switches.signs(point).collect(), sides.iter().map(inward).collect());
        self.problem.regions[region].shape.encloses(point).then_some(Zone { region, signs, sides, witness: *point })
    }

    /// The fewest patches that respect every cut, over a span of time. They have no weights.
    pub fn cover(&self, (start, end): (f64, f64), degree: Degree, parameters: &[f64]) -> Window {
        let degree = from_fn(|axis| if self.atlas.domain.size(axis) > 0.0 { degree[axis] } else { 0 });
        let mut patches = Vec::new();
        for region in 0..self.problem.regions.len() {
            let (mut boxes, mut count) = (vec![Bounds::from(self.problem.bounds(region)).with(TIME, start, end)], 0);
            while let Some(bounds) = boxes.pop() {
                count += 1;
                if let Some((axis, at)) = self.division(&bounds, count < MOST_BOXES) {
                    boxes.extend(bounds.halves(axis, at).into_iter().rev());
                    continue;
                }
                let cuts = self.cuts_in(&[], &bounds);
                let side = |cut: &Cut| match cut.form {
                    Form::Plane { through, normal } => {
                        let ends = [0, 1].map(|axis| [cut.extent.low[axis], cut.extent.high[axis]]);
                        let rises = usize::from(normal[0] * normal[1] < 0.0);
                        let inner = bounds.grown(&from_fn(|axis| if axis < 2 { -bounds.margin(axis) } else { 0.0 }));
                        let ends_inside =
                            (0..2).any(|end| inner.contains(&[ends[0][end], ends[1][end ^ rises ^ 1], 0.0, start]));
                        (ends[0][0].is_finite() && !ends_inside).then_some((through, normal))
                    }
                    _ => None,
                };
                let (sides, mut zones): (Vec<_>, Vec<Zone>) = (cuts.iter().filter_map(side).collect(), Vec::new());
                Scan::new(bounds, &cuts).volume(OUTLINE, |point| {
                    let is_new = |zone: &Zone| {
                        zones.iter().all(|known| (&known.signs, &known.sides) != (&zone.signs, &zone.sides))
                    };
                    zones.extend(self.zone(region, point, &sides).filter(is_new));
                    false
                });
                patches.extend(zones.iter().filter_map(|zone| self.patch(&[], zone, None, bounds, degree)));
            }
        }
        Window::new(self.atlas.clone(), parameters.to_vec(), Vec::new(), patches)
    }

    /// The first patches about the last of the poles.
    pub(super) fn sectors(&self, poles: &[Pole], (start, end): (f64, f64), degree: Degree) -> Vec<Patch> {
        let (index, pole) = (poles.len() - 1, &poles[poles.len() - 1]);
        let divide = |ends: Vec<f64>, widest: f64| -> Vec<[f64; 2]> {
            let parts = |&[a, b]: &[f64; 2]| {
                let count = ((b - a) / widest).ceil();
                let end = move |part: f64| if part == count { b } else { a + (b - a) * part / count };
                (0..count as u32).map(f64::from).map(move |part| [end(part), end(part + 1.0)])
            };
            ends.array_windows().flat_map(parts).collect()
        };
        let mut depths: Vec<_> = pole.radii.iter().map(|radius| radius.ln()).collect();
        let core =
            (pole.radii[0] == 0.0).then(|| [std::mem::replace(&mut depths[0], pole.radii[1].ln() - 2.0), depths[0]]);
        let (rings, mut patches) = (divide(depths, SECTOR.1), Vec::new());
        for [from, to] in divide([&pole.angles[..], &[pole.angles[0] + TAU]].concat(), SECTOR.0) {
            for &[inner, outer] in core.iter().chain(&rings) {
                let bounds = Bounds { low: [inner, from, 0.0, start], high: [outer, to, 0.0, end] };
                let witness = pole.to_plane(&bounds.with(0, inner.max(outer - 1.0), outer).at(0.47));
                let zones = (0..self.problem.regions.len()).filter_map(|region| self.zone(region, &witness, &[]));
                patches.extend(zones.filter_map(|zone| self.patch(poles, &zone, Some(index), bounds, degree)));
            }
        }
        patches
    }
}
