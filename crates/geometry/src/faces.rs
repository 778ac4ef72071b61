//! The named faces of every box, ball and polygon in a shape, whether buried or not.

use std::f64::consts::TAU;

use crate::patch::{Patch, distance};
use crate::shape::{edges, padded, signed_area};
use crate::{Point, Shape};

/// The name of a shape's whole boundary.
pub(crate) const EVERYTHING: &str = "boundary";

#[derive(Clone, Debug)]
pub(crate) struct Face {
    pub patch: Patch,
    /// The box around the patch, kept because most pairs of faces are far apart.
    pub bounds: (Point, Point),
    pub names: Vec<String>,
    /// Which box, ball or polygon it belongs to.
    pub solid: usize,
}

/// The most parts of a name such as `west.outer.left`. Without a limit each level of nesting would
/// double the names.
const MOST_PARTS: usize = 4;

impl Face {
    fn own(&mut self, owner: &str) {
        let mut new = qualified(owner, &self.names);
        new.retain(|name| !self.names.contains(name));
        self.names.extend(new);
    }
}

pub(crate) fn faces(shape: &Shape) -> Vec<Face> {
    let mut faces = collect(shape, 1.0, &mut 0);
    faces.iter_mut().for_each(|face| face.names.push(EVERYTHING.into()));
    faces
}

/// `side` is -1 inside a hole, where normals turn round.
fn collect(shape: &Shape, side: f64, solids: &mut usize) -> Vec<Face> {
    let patches = match shape {
        Shape::Box { .. } => box_faces(shape, side),
        Shape::Ball { .. } if shape.dimension() == 1 => {
            box_faces(shape, side).into_iter().map(|(patch, _)| (patch, "rim".into())).collect()
        }
        &Shape::Ball { ref centre, radius } => {
            let patch = match centre.len() {
                2 => Patch::Arc { centre: padded(centre), radius, start: 0.0, sweep: TAU, side },
                _ => Patch::Sphere { centre: padded(centre), radius, side },
            };
            vec![(patch, "rim".into())]
        }
        Shape::Polygon(vertices) => polygon_faces(vertices, side),
        Shape::Union(parts) => {
            return parts.iter().flat_map(|part| collect(part, side, solids)).collect();
        }
        Shape::Named(name, inner) => {
            let mut faces = collect(inner, side, solids);
            faces.iter_mut().for_each(|face| face.own(name));
            return faces;
        }
        Shape::Holed { outer, holes } => {
            let mut faces = collect(outer, side, solids);
            faces.iter_mut().for_each(|face| face.own("outer"));
            for (hole, number) in holes.iter().zip(1..) {
                let (name, inner) = match hole {
                    Shape::Named(name, inner) => (name.clone(), &**inner),
                    _ => (format!("hole{number}"), hole),
                };
                // A hole's faces lose their bare names, so that "left" is the outer shape's alone.
                for mut face in collect(inner, -side, solids) {
                    face.names = qualified(&name, &face.names);
                    face.names.push("holes".into());
                    faces.push(face);
                }
            }
            return faces;
        }
    };
    *solids += 1;
    let face =
        |(patch, name): (Patch, String)| Face { patch, bounds: patch.bounds(), names: vec![name], solid: *solids };
    patches.into_iter().map(face).collect()
}

/// `owner`, then `owner.name` for each name.
fn qualified(owner: &str, names: &[String]) -> Vec<String> {
    let pieces = names.iter().filter(|name| name.split('.').count() < MOST_PARTS).map(|name| format!("{owner}.{name}"));
    std::iter::once(owner.to_string()).chain(pieces).collect()
}

fn box_faces(shape: &Shape, side: f64) -> Vec<(Patch, String)> {
    let names: &[[&str; 2]] = match shape.dimension() {
        1 => &[["left", "right"]],
        2 => &[["left", "right"], ["bottom", "top"]],
        _ => &[["left", "right"], ["front", "back"], ["bottom", "top"]],
    };
    let (min, max) = shape.bounds();
    let mut faces = Vec::new();
    for (axis, [lower, upper]) in names.iter().enumerate() {
        for (name, position, sign) in [(lower, min[axis], -side), (upper, max[axis], side)] {
            let (mut low, mut high, mut normal) = (min, max, [0.0; 3]);
            (low[axis], high[axis], normal[axis]) = (position, position, sign);
            let patch = match names.len() {
                1 => Patch::End { point: low, normal },
                2 => Patch::Segment { from: low, to: high, normal },
                _ => Patch::Rectangle { low, high, axes: [(axis + 1) % 3, (axis + 2) % 3], normal },
            };
            faces.push((patch, name.to_string()));
        }
    }
    faces
}

fn polygon_faces(vertices: &[[f64; 2]], side: f64) -> Vec<(Patch, String)> {
    let outward = side * signed_area(vertices).signum();
    edges(vertices)
        .map(|(number, from, to)| {
            let (from, to) = (padded(&from), padded(&to));
            let scale = outward / distance(&from, &to);
            let normal = [scale * (to[1] - from[1]), scale * (from[0] - to[0]), 0.0];
            (Patch::Segment { from, to, normal }, format!("edge{number}"))
        })
        .collect()
}
