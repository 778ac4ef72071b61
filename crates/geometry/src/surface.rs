//! Sets of boundary pieces: choosing them, sampling them and drawing them.

use std::collections::HashSet;
use std::f64::consts::TAU;

use crate::cut::Piece;
use crate::faces::{EVERYTHING, Face, faces};
use crate::locate::Tolerance;
use crate::patch::{Patch, distance, overlap};
use crate::sampler::chebyshev;
use crate::{GeometryError, Sample, Sampler, Sequence, Shape, TIME};

/// One part in this many of a surface's points is shared equally among its pieces.
const EQUAL_PART: usize = 4;

/// How many straight lines draw a whole circle.
const CIRCLE_STEPS: f64 = 128.0;

/// A set of pieces of a shape's boundary.
#[derive(Clone, Debug)]
pub struct Surface {
    pieces: Vec<Piece>,
    /// What a point of a ragged piece must pass.
    rules: Vec<Rule>,
    whole_measure: f64,
}

#[derive(Clone, Debug)]
struct Rule {
    relation: Relation,
    shape: Shape,
    tolerance: Tolerance,
}

#[derive(Clone, Copy, Debug)]
enum Relation {
    Bounds,
    Within,
    Without,
}

impl Rule {
    fn new(relation: Relation, shape: &Shape) -> Rule {
        Rule { relation, shape: shape.clone(), tolerance: shape.tolerance() }
    }

    fn allows(&self, sample: &Sample) -> bool {
        match self.relation {
            Relation::Bounds => self.shape.ends_at(sample, &self.tolerance),
            Relation::Within => self.shape.covers(&sample.point, &self.tolerance),
            Relation::Without => !self.shape.covers(&sample.point, &self.tolerance),
        }
    }

    /// The parts of a face that bound the rule's shape and that no face in `counted` repeats.
    fn exposed(&self, face: &Face, all: &[Face], counted: &[&Face]) -> Vec<Piece> {
        let piece = Piece::exact(face.patch);
        if all.last().is_some_and(|last| last.solid == 1) {
            return vec![piece];
        }
        let rivals: Vec<_> = counted
            .iter()
            .filter(|other| other.solid != face.solid && overlap(&other.bounds, &face.bounds, &self.tolerance))
            .collect();
        let others = all.iter().filter(|other| other.solid != face.solid);
        piece.trim(others, &self.tolerance, |sample| {
            self.allows(sample) && !rivals.iter().any(|other| other.patch.holds(sample, &self.tolerance))
        })
    }

    /// The exposed parts of the faces that have any of the names, each counted once.
    fn pieces(&self, all: &[Face], names: &[&str]) -> Vec<Piece> {
        let chosen: Vec<&Face> =
            all.iter().filter(|face| face.names.iter().any(|name| names.contains(&&**name))).collect();
        chosen.iter().enumerate().flat_map(|(index, face)| self.exposed(face, all, &chosen[..index])).collect()
    }
}

fn measure(pieces: &[Piece]) -> f64 {
    pieces.iter().map(Piece::measure).sum()
}

impl Surface {
    /// The parts of a shape's boundary that have any of the names in [`Shape::boundary_names`].
    pub fn named(shape: &Shape, names: &[&str]) -> Result<Surface, GeometryError> {
        let valid = shape.boundary_names();
        if let Some(name) = names.iter().find(|name| !valid.iter().any(|known| known == *name)) {
            return Err(GeometryError::UnknownBoundary { name: name.to_string(), valid });
        }
        let mut surface = Surface::whole(shape);
        surface.pieces = surface.rules[0].pieces(&faces(shape), names);
        Ok(surface)
    }

    /// All of a shape's boundary.
    pub fn whole(shape: &Shape) -> Surface {
        let rule = Rule::new(Relation::Bounds, shape);
        let pieces = rule.pieces(&faces(shape), &[EVERYTHING]);
        Surface { whole_measure: measure(&pieces), pieces, rules: vec![rule] }
    }

    /// The interface of two shapes: the boundary of `a` that touches `b`, with normals out of `a`.
    pub fn between(a: &Shape, b: &Shape) -> Surface {
        Surface::whole(a).within(b)
    }

    /// Drops what touches `other`.
    pub fn without(self, other: &Shape) -> Surface {
        self.restrict(Relation::Without, other)
    }

    /// Keeps what lies in `other` or on its boundary.
    pub fn within(self, other: &Shape) -> Surface {
        self.restrict(Relation::Within, other)
    }

    fn restrict(mut self, relation: Relation, other: &Shape) -> Surface {
        self.rules.push(Rule::new(relation, other));
        let (faces, tolerance) = (faces(other), other.tolerance());
        let trim = |piece: &Piece| piece.trim(faces.iter(), &tolerance, |sample| self.allows(sample));
        self.pieces = self.pieces.iter().flat_map(trim).collect();
        self
    }

    fn allows(&self, sample: &Sample) -> bool {
        self.rules.iter().all(|rule| rule.allows(sample))
    }

    /// The smooth facets that it lies on. Where a sphere cuts one, only part of it belongs.
    pub fn facets(&self) -> impl Iterator<Item = &Patch> {
        self.pieces.iter().map(|piece| &piece.patch)
    }

    /// Whether a sample lies on the surface and faces the same way.
    pub fn holds(&self, sample: &Sample) -> bool {
        let tolerance = self.rules[0].tolerance.map(|gap| 4.0 * gap);
        let on =
            |piece: &Piece| piece.patch.holds(sample, &tolerance) && (piece.ragged.is_none() || self.allows(sample));
        self.pieces.iter().any(on)
    }

    /// Whether it has no length (in 2D), no area (in 3D) or no points (in 1D).
    pub fn is_empty(&self) -> bool {
        self.pieces.is_empty()
    }

    /// Its measure over that of its shape's whole boundary.
    pub fn share(&self) -> f64 {
        if self.is_empty() { 0.0 } else { measure(&self.pieces) / self.whole_measure }
    }

    /// Exactly `count` points, or none if the surface is empty. Pieces get points by measure, above
    /// an equal allowance that keeps a small well or a short edge from going unseen.
    pub fn sample(&self, count: usize, sampler: &mut Sampler) -> Vec<Sample> {
        if self.is_empty() {
            return Vec::new();
        }
        let pieces = self.pieces.len();
        let allowance = (count / (EQUAL_PART * pieces)).max((count / pieces).min(2));
        let rest = count - allowance * pieces;
        // Rounding running totals from a random offset favours no piece.
        let offset = if sampler.sequence == Sequence::Grid { 0.5 } else { sampler.uniform() };
        let (total, mut passed, mut given) = (measure(&self.pieces), 0.0, 0);
        let mut samples = Vec::with_capacity(count);
        for (index, piece) in self.pieces.iter().enumerate() {
            passed += piece.measure();
            let due = if index + 1 == pieces { rest } else { (rest as f64 * passed / total + offset) as usize };
            let due = due.clamp(given, rest);
            samples.extend(self.sample_piece(piece, allowance + due - given, sampler));
            given = due;
        }
        samples
    }

    /// Points and weights for an integral over the surface, from a `rule` of nodes and weights on
    /// (0, 1) applied along each piece.
    pub fn quadrature(&self, rule: &[(f64, f64)]) -> Vec<(Sample, f64)> {
        let mut nodes = Vec::new();
        for Piece { patch, ragged } in &self.pieces {
            let along = |axis| if axis < patch.parameters() { rule } else { &[(0.0, 1.0)] };
            for (u, across) in along(0) {
                let row = along(1).iter().map(|(v, up)| (patch.at(*u, *v), across * up * patch.measure()));
                nodes.extend(row.filter(|(sample, _)| ragged.is_none() || self.allows(sample)));
            }
        }
        nodes
    }

    fn sample_piece(&self, piece: &Piece, count: usize, sampler: &mut Sampler) -> Vec<Sample> {
        let graded = sampler.graded && !piece.patch.is_round();
        // The two ends of a grid would coincide on a whole circle.
        let wraps = sampler.sequence == Sequence::Grid && matches!(piece.patch, Patch::Arc { sweep: TAU, .. });
        let around = if sampler.timed { count.isqrt() } else { count };
        let stretch = if wraps { 1.0 - 1.0 / around.max(2) as f64 } else { 1.0 };
        let mut samples = sampler.draw(count, piece.patch.parameters(), |unit, time| {
            let [u, v] = [unit[0], unit[1]].map(|u| if graded { chebyshev(u) } else { u });
            let mut sample = piece.patch.at(u * stretch, v);
            sample.point[TIME] = time;
            (piece.ragged.is_none() || self.allows(&sample)).then_some(sample)
        });
        if let Some(ragged) = piece.ragged {
            // So little of the patch is left that rejection fell short: reuse the places found.
            for index in 0..count - samples.len() {
                let mut sample = samples.get(index).copied().unwrap_or(ragged.witness);
                sample.point[TIME] = if sampler.timed { sampler.uniform() } else { 0.0 };
                samples.push(sample);
            }
        }
        samples
    }
}

impl Shape {
    /// The names of the parts of the boundary. Faces buried in a union or cut away have none.
    ///
    /// A box has `left` and `right` along x, `bottom` and `top` along its last axis and, in 3D,
    /// `front` and `back` along y. A ball has a `rim` and a polygon `edge1`, `edge2` and so on.
    /// A holed shape adds `outer`, `outer.left`, `holes`, `hole1` and `hole1.rim`; a shape named `n` adds `n`
    /// and `n.left`. `boundary` is everything.
    pub fn boundary_names(&self) -> Vec<String> {
        let (rule, all) = (Rule::new(Relation::Bounds, self), faces(self));
        let exposed = all.iter().filter(|face| !rule.exposed(face, &all, &[]).is_empty());
        let mut seen = HashSet::new();
        let mut names: Vec<String> =
            exposed.flat_map(|face| &face.names).filter(|name| seen.insert(*name)).cloned().collect();
        names.sort_by_key(|name| name == EVERYTHING);
        names
    }

    /// Polylines that together draw the boundary of a 2D shape. Other shapes have none.
    pub fn outlines(&self) -> Vec<Vec<[f64; 2]>> {
        if self.dimension() != 2 {
            return Vec::new();
        }
        let [gap, ..] = self.tolerance();
        let mut lines: Vec<Vec<crate::Point>> = Vec::new();
        for Piece { patch, .. } in Surface::whole(self).pieces {
            let steps = match patch {
                Patch::Arc { sweep, .. } => (CIRCLE_STEPS * sweep / TAU).ceil().max(2.0) as usize,
                _ => 1,
            };
            let points = (0..=steps).map(|step| patch.at(step as f64 / steps as f64, 0.0).point);
            match lines.last_mut() {
                Some(line) if distance(&line[line.len() - 1], &patch.at(0.0, 0.0).point) <= gap => {
                    line.extend(points.skip(1));
                }
                _ => lines.push(points.collect()),
            }
        }
        lines.iter().map(|line| line.iter().map(|point| [point[0], point[1]]).collect()).collect()
    }
}
