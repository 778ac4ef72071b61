//! Checks that a shape describes a region.

use crate::shape::{edges, signed_area, turn};
use crate::{Shape, Surface};

/// The most vertices a polygon may have.
pub const MAX_VERTICES: usize = 10_000;

/// How deeply unions, holes and names may nest.
pub const MAX_NESTING: usize = 16;

/// Squares and volumes of lengths in this range neither overflow nor vanish.
const LENGTHS: std::ops::RangeInclusive<f64> = 1e-100..=1e100;

/// What is wrong with a shape or a boundary name. `place` is the path to the faulty part.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs)]
pub enum GeometryError {
    #[error("{place} has the value {value:e}; give a finite number smaller than 1e100")]
    NotFinite { place: String, value: f64 },
    #[error("{place} has {found} coordinates; give 1, 2 or 3")]
    Dimension { place: String, found: usize },
    #[error(
        "{place} has {found} coordinates where {expected} were expected; give every corner and part the same number"
    )]
    MixedDimensions { place: String, found: usize, expected: usize },
    #[error(
        "{place} runs from {min} to {max} along {axis}, so it has no size; make the maximum larger than the minimum"
    )]
    Flat { place: String, axis: char, min: f64, max: f64 },
    #[error("{place} has radius {radius}; give a positive radius")]
    Radius { place: String, radius: f64 },
    #[error("{place} has {found} distinct vertices; a polygon needs from 3 to {MAX_VERTICES}")]
    Vertices { place: String, found: usize },
    #[error(
        "{place} crosses or touches itself at edges {first} and {second}; list the vertices in order around the outline"
    )]
    SelfCrossing { place: String, first: usize, second: usize },
    #[error("{place} encloses nothing; {remedy}")]
    Empty { place: String, remedy: &'static str },
    #[error("the shape is nested more than {MAX_NESTING} deep; put its parts in one union or one list of holes")]
    TooDeep,
    #[error("the shape has no boundary called \"{name}\"; use one of: {}", abridged(valid))]
    UnknownBoundary { name: String, valid: Vec<String> },
}

fn abridged(names: &[String]) -> String {
    if names.len() <= 40 {
        return names.join(", ");
    }
    format!("{}, ..., {}", names[..20].join(", "), names[names.len() - 20..].join(", "))
}

impl Shape {
    /// Checks that the shape is well formed and encloses something.
    pub fn validate(&self) -> Result<(), GeometryError> {
        self.check("the shape", 0)?;
        if Surface::whole(self).is_empty() {
            let remedy = "make the holes smaller than the outer shape, and no part vanishingly thin";
            return Err(GeometryError::Empty { place: "the shape".into(), remedy });
        }
        Ok(())
    }

    fn check(&self, place: &str, depth: usize) -> Result<(), GeometryError> {
        if depth > MAX_NESTING {
            return Err(GeometryError::TooDeep);
        }
        let check_members = |members: &[Shape], kind: &str| {
            members.iter().zip(1..).try_for_each(|(member, number)| {
                let place = format!("{kind} {number} of {place}");
                member.check(&place, depth + 1)?;
                same_dimension(&place, member.dimension(), self.dimension())
            })
        };
        match self {
            Shape::Box { min, max } => {
                check_coordinates(place, min)?;
                check_coordinates(place, max)?;
                same_dimension(&format!("the upper corner of {place}"), max.len(), min.len())?;
                for ((&min, &max), axis) in min.iter().zip(max).zip(['x', 'y', 'z']) {
                    if max - min < *LENGTHS.start() {
                        return Err(GeometryError::Flat { place: place.into(), axis, min, max });
                    }
                }
                Ok(())
            }
            &Shape::Ball { ref centre, radius } => {
                check_coordinates(place, centre)?;
                check_coordinates(place, &[radius])?;
                if !LENGTHS.contains(&radius) {
                    return Err(GeometryError::Radius { place: place.into(), radius });
                }
                Ok(())
            }
            Shape::Polygon(vertices) => check_polygon(place, vertices),
            Shape::Union(parts) if parts.is_empty() => {
                Err(GeometryError::Empty { place: place.into(), remedy: "give the union at least one part" })
            }
            Shape::Union(parts) => check_members(parts, "part"),
            Shape::Holed { outer, holes } => {
                outer.check(&format!("the outer part of {place}"), depth + 1)?;
                check_members(holes, "hole")
            }
            Shape::Named(name, shape) => shape.check(&format!("shape \"{name}\""), depth + 1),
        }
    }
}

fn same_dimension(place: &str, found: usize, expected: usize) -> Result<(), GeometryError> {
    if found == expected {
        return Ok(());
    }
    Err(GeometryError::MixedDimensions { place: place.into(), found, expected })
}

fn check_coordinates(place: &str, values: &[f64]) -> Result<(), GeometryError> {
    if !(1..=3).contains(&values.len()) {
        return Err(GeometryError::Dimension { place: place.into(), found: values.len() });
    }
    match values.iter().find(|value| value.is_nan() || value.abs() > *LENGTHS.end()) {
        Some(&value) => Err(GeometryError::NotFinite { place: place.into(), value }),
        None => Ok(()),
    }
}

fn check_polygon(place: &str, vertices: &[[f64; 2]]) -> Result<(), GeometryError> {
    vertices.iter().try_for_each(|vertex| check_coordinates(place, vertex))?;
    let edges: Vec<_> = edges(vertices).collect();
    let count = edges.len();
    if !(3..=MAX_VERTICES).contains(&count) {
        return Err(GeometryError::Vertices { place: place.into(), found: count });
    }
    for (index, &(first, a, b)) in edges.iter().enumerate() {
        // Neighbours share a vertex, and the last edge is a neighbour of the first.
        let end = if index == 0 { count - 1 } else { count };
        let mut others = edges[..end].iter().skip(index + 2);
        if let Some(&(second, ..)) = others.find(|&&(_, c, d)| segments_meet(a, b, c, d)) {
            return Err(GeometryError::SelfCrossing { place: place.into(), first, second });
        }
    }
    if signed_area(vertices) == 0.0 {
        let remedy = "give vertices that do not lie on one line";
        return Err(GeometryError::Empty { place: place.into(), remedy });
    }
    Ok(())
}

fn segments_meet(a: [f64; 2], b: [f64; 2], c: [f64; 2], d: [f64; 2]) -> bool {
    let overlap = |i: usize| a[i].min(b[i]) <= c[i].max(d[i]) && c[i].min(d[i]) <= a[i].max(b[i]);
    let straddle = |p: f64, q: f64| p.min(q) <= 0.0 && p.max(q) >= 0.0;
    overlap(0) && overlap(1) && straddle(turn(a, b, c), turn(a, b, d)) && straddle(turn(c, d, a), turn(c, d, b))
}
