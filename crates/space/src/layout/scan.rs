//! Gauss rules over the parts into which cuts divide a box, and over the cuts themselves.
//!
//! The integral is taken one axis at a time, and each axis is broken wherever the order of the cuts
//! along the later ones changes (Saye 2015). Every point lies exactly on its surface.

use std::array::from_fn;
use std::f64::consts::PI;
use std::hash::{DefaultHasher, Hash, Hasher};

use porepinn_physics::Point;

use super::cut::{Cut, bisect};
use crate::Bounds;
use crate::basis::{Rule, gauss};

/// The places of each stretch at which the order of the cuts is compared.
const PROBES: [f64; 6] = [1e-7, 0.13, 0.37, 0.61, 0.89, 1.0 - 1e-7];

/// The most changes that are sought between two probes.
const MOST_CHANGES: usize = 6;

/// A stretch of a cut that is a graph over the other axes.
pub(crate) struct Sheet {
    /// The axis along which it is a graph.
    pub axis: usize,
    pub rule: Rule,
    pub normals: Vec<Point>,
}

pub(crate) struct Scan<'a> {
    bounds: Bounds,
    cuts: &'a [Cut],
    /// The axes that some cut depends on; lines run along the last.
    axes: Vec<usize>,
    /// Whether lines are also told apart by where the cuts face them most squarely.
    is_for_sheets: bool,
}

impl<'a> Scan<'a> {
    pub fn new(bounds: Bounds, cuts: &'a [Cut]) -> Self {
        let is_cut = |&axis: &usize| bounds.size(axis) > 0.0 && cuts.iter().any(|cut| cut.axes.contains(&axis));
        let mut axes: Vec<_> = (0..4).filter(is_cut).collect();
        let normals: Vec<_> = cuts.iter().map(|cut| cut.normal(&bounds.at(0.49))).collect();
        let facing = |&axis: &usize| normals.iter().map(|normal| normal[axis].abs()).sum::<f64>() * bounds.size(axis);
        axes.sort_by(|a, b| facing(a).total_cmp(&facing(b)));
        Self { bounds, cuts, axes, is_for_sheets: false }
    }

    /// The axis that a normal is nearest to. The bias settles a tie at 45 degrees one way throughout.
    fn facing(&self, normal: &Point) -> Option<usize> {
        let length = |axis: usize| if axis == 3 { self.bounds.size(3) / self.bounds.size(0) } else { 1.0 };
        let share = |&axis: &usize| normal[axis].abs() * length(axis) * (1.0 + 0.013 * axis as f64);
        self.axes.iter().copied().max_by(|a, b| share(a).total_cmp(&share(b)))
    }

    /// The cuts along the line through a point, in order.
    fn crossings(&self, point: &Point) -> Vec<(f64, usize)> {
        let (mut found, axis) = (Vec::new(), self.axes[self.axes.len() - 1]);
        for (index, cut) in self.cuts.iter().enumerate() {
            cut.crossings(point, axis, &self.bounds, |place| found.push((place, index)));
        }
        found.sort_by(|a, b| a.0.total_cmp(&b.0));
        found.dedup_by(|next, last| {
            let is_same = next.0 - last.0 < self.bounds.margin(axis);
            last.1 = if is_same { last.1.min(next.1) } else { last.1 };
            is_same
        });
        found
    }

    /// A number that changes when the order of the cuts over the axes from `level` on does.
    fn signature(&self, level: usize, mut point: Point) -> u64 {
        let (mut hasher, axis) = (DefaultHasher::new(), self.axes[level]);
        if level + 1 == self.axes.len() {
            for (place, cut) in self.crossings(&point) {
                point[axis] = place;
                (cut, self.is_for_sheets && self.facing(&self.cuts[cut].normal(&point)) == Some(axis))
                    .hash(&mut hasher);
            }
        } else {
            let mut later: Vec<_> = (self.breaks(level, point).array_windows())
                .map(|&[a, b]| self.signature(level + 1, from_fn(|i| if i == axis { a.midpoint(b) } else { point[i] })))
                .collect();
            later.dedup();
            later.hash(&mut hasher);
        }
        hasher.finish()
    }

    /// The ends of the stretches of an outer axis within which that order stays the same.
    fn breaks(&self, level: usize, point: Point) -> Vec<f64> {
        let (axis, later) = (self.axes[level], &self.axes[level + 1..]);
        let (low, high) = (self.bounds.low[axis], self.bounds.high[axis]);
        let mut known = vec![low, high];
        for cut in self.cuts {
            known.extend([cut.extent.low[axis], cut.extent.high[axis]].into_iter().filter(|&at| low < at && at < high));
            for corner in 0..1_usize << later.len() {
                let mut edge = point;
                for (bit, &other) in later.iter().enumerate() {
                    edge[other] = if corner >> bit & 1 == 1 { self.bounds.high[other] } else { self.bounds.low[other] };
                }
                cut.crossings(&edge, axis, &self.bounds, |place| known.push(place));
            }
        }
        let tidy = |places: &mut Vec<f64>| {
            places.sort_by(f64::total_cmp);
            places.dedup_by(|next, last| *next - *last < 4.0 * self.bounds.margin(axis));
        };
        tidy(&mut known);
        let signature = |place: f64| self.signature(level + 1, from_fn(|i| if i == axis { place } else { point[i] }));
        let (mut breaks, steps) = (known.clone(), if self.axes.len() > 2 { 12 } else { 36 });
        for &[a, b] in known.array_windows() {
            let probes = PROBES.map(|share| a + share * (b - a)).map(|place| (place, signature(place)));
            for &[mut from, to] in probes.array_windows() {
                for _ in 0..MOST_CHANGES {
                    if from.1 != to.1 {
                        let (_, place) = bisect(from.0, to.0, steps, |place| signature(place) == from.1);
                        breaks.extend(((place - a).min(b - place) > 1e-5 * (b - a)).then_some(place));
                        from = (place, signature(place));
                    }
                }
            }
        }
        tidy(&mut breaks);
        breaks
    }

    /// The lines of a rule, each as a point on it and its weight.
    fn lines(&self, counts: [usize; 4], level: usize, point: Point, weight: f64, lines: &mut Vec<(Point, f64)>) {
        if level + 1 == self.axes.len() {
            return lines.push((point, weight));
        }
        // A line that grazes a curved cut makes the integrand a square root, which a cosine smooths.
        let (axis, grazes) = (self.axes[level], !self.is_for_sheets && self.cuts.iter().any(Cut::is_curved));
        for &[a, b] in self.breaks(level, point).array_windows() {
            for &(node, share) in gauss(counts[axis] + if grazes { counts[axis] / 2 } else { 0 }) {
                let (sin, cos) = (PI * node).sin_cos();
                let (node, share) = if grazes { ((1.0 - cos) / 2.0, share * PI * sin / 2.0) } else { (node, share) };
                let point = from_fn(|other| if other == axis { a + node * (b - a) } else { point[other] });
                self.lines(counts, level + 1, point, weight * share * (b - a), lines);
            }
        }
    }

    /// Hands over each line's weight, and the ends of its stretches with the cut at each.
    fn each_line(&self, counts: [usize; 4], mut take: impl FnMut(f64, &dyn Fn(f64) -> Point, &[(f64, usize)])) {
        let (mut lines, axis) = (Vec::new(), self.axes[self.axes.len() - 1]);
        self.lines(counts, 0, self.bounds.at(0.5), 1.0, &mut lines);
        for (point, weight) in lines {
            let ends = [&[(self.bounds.low[axis], 0)], &self.crossings(&point)[..], &[(self.bounds.high[axis], 0)]];
            take(weight, &|place| from_fn(|other| if other == axis { place } else { point[other] }), &ends.concat());
        }
    }

    fn uncut(&self) -> impl Iterator<Item = usize> {
        (0..4).filter(|axis| self.bounds.size(*axis) > 0.0 && !self.axes.contains(axis))
    }

    /// A rule over the parts whose points pass `keep`.
    pub fn volume(&self, counts: [usize; 4], mut keep: impl FnMut(&Point) -> bool) -> Rule {
        let Some(&axis) = self.axes.last() else {
            return if keep(&self.bounds.at(0.5)) { Rule::tensor(&self.bounds, counts) } else { Rule::default() };
        };
        let (mut rule, mut is_whole) = (Rule::default(), true);
        self.each_line(counts, |weight, at, ends| {
            for &[(a, _), (b, _)] in ends.array_windows() {
                let is_kept = keep(&at(a + 0.47 * (b - a)));
                is_whole &= is_kept;
                for &(node, share) in gauss(counts[axis]).iter().filter(|_| is_kept) {
                    rule.push(at(a + node * (b - a)), weight * share * (b - a));
                }
            }
        });
        if is_whole {
            Rule::tensor(&self.bounds, counts)
        } else {
            self.uncut().fold(rule, |rule, axis| rule.along(axis, &self.bounds, counts[axis]))
        }
    }

    /// The surfaces that have a point that passes `is_face` with another just beyond it. Their
    /// normals point from the first to the second.
    pub fn sheets(mut self, counts: [usize; 4], is_face: impl Fn(&Point, &Point) -> bool) -> Vec<Sheet> {
        self.is_for_sheets = true;
        let mut sheets: Vec<((usize, usize, bool), Sheet)> = Vec::new();
        for _ in 0..self.axes.len() {
            self.axes.rotate_left(1);
            let axis = self.axes[self.axes.len() - 1];
            self.each_line(counts, |weight, at, ends| {
                for &[(before, _), (place, cut), (after, _)] in ends.array_windows() {
                    let (point, sides) = (at(place), [before, after].map(|end| at(place + 0.47 * (end - place))));
                    let normal = self.cuts[cut].normal(&point);
                    let forward = [true, false].into_iter().filter(|_| self.facing(&normal) == Some(axis));
                    for forward in
                        forward.filter(|&forward| is_face(&sides[usize::from(!forward)], &sides[usize::from(forward)]))
                    {
                        let key = (cut, axis, forward);
                        if sheets.iter().all(|sheet| sheet.0 != key) {
                            sheets.push((key, Sheet { axis, rule: Rule::default(), normals: Vec::new() }));
                        }
                        let (_, sheet) = sheets.iter_mut().find(|sheet| sheet.0 == key).expect("it was just added");
                        sheet.rule.push(point, weight / normal[axis].abs());
                        sheet
                            .normals
                            .push(normal.map(|part| if (normal[axis] > 0.0) == forward { part } else { -part }));
                    }
                }
            });
        }
        let extend = |Sheet { axis: own, rule, normals }, axis: usize| Sheet {
            axis: own,
            rule: rule.along(axis, &self.bounds, counts[axis]),
            normals: normals.repeat(counts[axis]),
        };
        sheets.into_iter().map(|(_, sheet)| self.uncut().fold(sheet, extend)).collect()
    }
}
