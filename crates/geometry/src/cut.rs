//! Cuts a patch where other faces meet it, and keeps the parts that pass a test.
//!
//! The test can change its answer only where a face meets the patch, so between cuts one point
//! decides. Only spheres defeat this; the parts near them are marked for rejection sampling.

use std::f64::consts::TAU;

use crate::faces::Face;
use crate::locate::Tolerance;
use crate::patch::{Patch, distance, overlap};
use crate::{Point, Sample};

/// Cuts closer than this fraction of a patch are one cut, blurred by rounding.
const SLIVER: f64 = 1e-7;

/// How many points measure a piece that could not be cut exactly.
const PROBES: usize = 1024;

/// A patch, all of which belongs to a surface unless it is `ragged`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Piece {
    pub patch: Patch,
    pub ragged: Option<Ragged>,
}

/// The share of a patch that belongs to the surface, and one point that is known to.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ragged {
    pub share: f64,
    pub witness: Sample,
}

impl Piece {
    pub fn exact(patch: Patch) -> Piece {
        Piece { patch, ragged: None }
    }

    pub fn measure(&self) -> f64 {
        self.patch.measure() * self.ragged.map_or(1.0, |ragged| ragged.share)
    }

    /// The parts that pass `keep`, a test whose answer changes only at `faces`.
    pub fn trim<'a>(
        &self,
        faces: impl Iterator<Item = &'a Face>,
        tolerance: &Tolerance,
        keep: impl Fn(&Sample) -> bool,
    ) -> Vec<Piece> {
        let bounds = self.patch.bounds();
        let near: Vec<&Face> = faces.filter(|face| overlap(&face.bounds, &bounds, tolerance)).collect();
        if self.patch.parameters() == 1 {
            return trim_curve(&self.patch, &near, keep);
        }
        let mut parts = vec![self.patch];
        for face in &near {
            parts = parts.into_iter().flat_map(|part| split_rectangle(part, &face.bounds, tolerance)).collect();
        }
        let decide = |patch: Patch| {
            let curved = |face: &&Face| {
                (patch.is_round() || face.patch.is_round()) && overlap(&face.bounds, &patch.bounds(), tolerance)
            };
            if self.ragged.is_some() || near.iter().any(curved) {
                return measure_by_probes(patch, &keep);
            }
            keep(&patch.at(0.5, 0.5)).then_some(Piece::exact(patch))
        };
        parts.into_iter().filter_map(decide).collect()
    }
}

/// Counts the points of a Fibonacci lattice that pass.
fn measure_by_probes(patch: Patch, keep: impl Fn(&Sample) -> bool) -> Option<Piece> {
    let golden = (5.0_f64.sqrt() - 1.0) / 2.0;
    let lattice = (0..PROBES).map(|k| k as f64 + 0.5).map(|k| patch.at((k * golden).fract(), k / PROBES as f64));
    let mut kept = lattice.filter(keep);
    let witness = kept.next()?;
    let share = (1 + kept.count()) as f64 / PROBES as f64;
    Some(Piece { patch, ragged: Some(Ragged { share, witness }) })
}

/// Splits a rectangle along the sides of a box that touches it. Other patches stay whole.
fn split_rectangle(patch: Patch, by: &(Point, Point), tolerance: &Tolerance) -> Vec<Patch> {
    let Patch::Rectangle { mut low, mut high, axes, normal } = patch else {
        return vec![patch];
    };
    let mut parts = Vec::new();
    if overlap(&(low, high), by, tolerance) {
        for axis in axes {
            for (position, below) in [(by.0[axis], true), (by.1[axis], false)] {
                if (position - low[axis]).min(high[axis] - position) <= SLIVER * (high[axis] - low[axis]) {
                    continue;
                }
                let (mut part_low, mut part_high) = (low, high);
                if below {
                    (part_high[axis], low[axis]) = (position, position);
                } else {
                    (part_low[axis], high[axis]) = (position, position);
                }
                parts.push(Patch::Rectangle { low: part_low, high: part_high, axes, normal });
            }
        }
    }
    parts.push(Patch::Rectangle { low, high, axes, normal });
    parts
}

fn trim_curve(curve: &Patch, faces: &[&Face], keep: impl Fn(&Sample) -> bool) -> Vec<Piece> {
    let mut cuts: Vec<f64> = faces
        .iter()
        .flat_map(|face| meetings(curve, &face.patch))
        .map(|point| parameter(curve, &point))
        .filter(|u| (SLIVER..1.0 - SLIVER).contains(u))
        .chain([0.0, 1.0])
        .collect();
    cuts.sort_by(f64::total_cmp);
    cuts.dedup_by(|next, last| *next - *last < SLIVER / 2.0);
    let mut spans: Vec<[f64; 2]> = Vec::new();
    for &[from, to] in cuts.array_windows().filter(|[from, to]| keep(&curve.at((from + to) / 2.0, 0.0))) {
        match spans.last_mut() {
            Some(last) if last[1] == from => last[1] = to,
            _ => spans.push([from, to]),
        }
    }
    let part = |[a, b]: [f64; 2]| match *curve {
        Patch::Arc { centre, radius, start, sweep, side } => {
            Patch::Arc { centre, radius, start: start + a * sweep, sweep: (b - a) * sweep, side }
        }
        _ => {
            let Sample { point: from, normal } = curve.at(a, 0.0);
            Patch::Segment { from, to: curve.at(b, 0.0).point, normal }
        }
    };
    spans.into_iter().map(part).map(Piece::exact).collect()
}

/// The parameter of the point of a curve's line or circle that is nearest to `point`.
fn parameter(curve: &Patch, point: &Point) -> f64 {
    match *curve {
        Patch::Arc { centre, start, sweep, .. } => {
            ((point[1] - centre[1]).atan2(point[0] - centre[0]) - start).rem_euclid(TAU) / sweep
        }
        Patch::Segment { from, to, .. } => {
            (0..2).map(|i| (point[i] - from[i]) * (to[i] - from[i])).sum::<f64>() / distance(&from, &to).powi(2)
        }
        _ => 0.0,
    }
}

/// Points that include every place where `other` crosses, joins or leaves `curve`.
/// Spare ones do no harm, because neighbouring spans are merged again.
fn meetings(curve: &Patch, other: &Patch) -> Vec<Point> {
    let height =
        |of: &Point, over: &Point, normal: &[f64; 3]| (0..2).map(|i| (of[i] - over[i]) * normal[i]).sum::<f64>();
    match (curve, other) {
        (Patch::Segment { from: origin, normal, .. }, Patch::Segment { from, to, .. }) => {
            let (a, b) = (height(from, origin, normal), height(to, origin, normal));
            let crossing = (a * b < 0.0).then(|| other.at(a / (a - b), 0.0).point);
            [*from, *to].into_iter().chain(crossing).collect()
        }
        (Patch::Segment { from, normal, .. }, Patch::Arc { centre, radius, .. })
        | (Patch::Arc { centre, radius, .. }, Patch::Segment { from, normal, .. }) => {
            chord(centre, *radius, [normal[0], normal[1]], height(from, centre, normal))
        }
        (Patch::Arc { centre, radius, .. }, Patch::Arc { centre: second, radius: second_radius, .. }) => {
            let apart = distance(centre, second);
            let offset = (apart * apart + radius * radius - second_radius * second_radius) / (2.0 * apart);
            chord(centre, *radius, [0, 1].map(|i| (second[i] - centre[i]) / apart), offset)
        }
        _ => Vec::new(),
    }
}

/// Where a circle meets the line that lies `offset` from its centre along `normal`.
/// A line that grazes or misses the circle gives its nearest point.
fn chord(centre: &Point, radius: f64, normal: [f64; 2], offset: f64) -> Vec<Point> {
    let square = radius * radius - offset * offset;
    let half = if square > 1e-8 * radius * radius { square.sqrt() } else { 0.0 };
    let [x, y] = [0, 1].map(|i| centre[i] + offset * normal[i]);
    [-half, half].map(|along| [x - along * normal[1], y + along * normal[0], 0.0, 0.0]).to_vec()
}
