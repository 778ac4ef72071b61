//! The shape type and its extent.

use crate::Point;

/// A region of space in one, two or three dimensions.
#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    /// An interval, a rectangle or a brick, with sides along the axes.
    Box {
        /// The lowest value of each coordinate.
        min: Vec<f64>,
        /// The highest value of each coordinate.
        max: Vec<f64>,
    },
    /// A disc or a solid sphere.
    Ball {
        /// The centre.
        centre: Vec<f64>,
        /// The radius.
        radius: f64,
    },
    /// A simple polygon of either winding. The first vertex may be repeated at the end.
    Polygon(Vec<[f64; 2]>),
    /// Everything that lies in any of the parts.
    Union(Vec<Shape>),
    /// A shape with others cut out of it.
    Holed {
        /// The shape that is cut.
        outer: Box<Shape>,
        /// What is cut out. Holes may cross the outer boundary.
        holes: Vec<Shape>,
    },
    /// A shape whose boundary is called `name`, with pieces `name.left` and so on.
    Named(String, Box<Shape>),
}

impl Shape {
    /// The interval from `a` to `b`.
    pub fn interval(a: f64, b: f64) -> Shape {
        Shape::Box { min: vec![a], max: vec![b] }
    }

    /// The number of space dimensions.
    pub fn dimension(&self) -> usize {
        match self {
            Shape::Box { min, .. } => min.len(),
            Shape::Ball { centre, .. } => centre.len(),
            Shape::Polygon(_) => 2,
            Shape::Union(parts) => parts.first().map_or(0, Shape::dimension),
            Shape::Holed { outer: shape, .. } | Shape::Named(_, shape) => shape.dimension(),
        }
    }

    /// The lowest and highest corners of a box around the shape. Holes do not shrink it.
    pub fn bounds(&self) -> (Point, Point) {
        match self {
            Shape::Box { min, max } => (padded(min), padded(max)),
            Shape::Ball { centre, radius } => {
                let (mut low, mut high) = (padded(centre), padded(centre));
                for axis in 0..centre.len().min(3) {
                    low[axis] -= radius;
                    high[axis] += radius;
                }
                (low, high)
            }
            Shape::Polygon(vertices) => hull(vertices.iter().map(|v| (padded(v), padded(v)))),
            Shape::Union(parts) => hull(parts.iter().map(Shape::bounds)),
            Shape::Holed { outer: shape, .. } | Shape::Named(_, shape) => shape.bounds(),
        }
    }

    /// The shape under any names.
    pub(crate) fn unnamed(&self) -> &Shape {
        match self {
            Shape::Named(_, shape) => shape.unnamed(),
            shape => shape,
        }
    }
}

/// The point with these space coordinates.
pub(crate) fn padded(coordinates: &[f64]) -> Point {
    let at = |axis: usize| coordinates.get(axis).copied().unwrap_or(0.0);
    [at(0), at(1), at(2), 0.0]
}

/// The smallest box around several boxes.
pub(crate) fn hull(boxes: impl Iterator<Item = (Point, Point)>) -> (Point, Point) {
    boxes
        .reduce(|a, b| (std::array::from_fn(|i| a.0[i].min(b.0[i])), std::array::from_fn(|i| a.1[i].max(b.1[i]))))
        .unwrap_or_default()
}

/// A polygon's edges with their numbers, from 1, leaving out those between repeated vertices.
pub(crate) fn edges(vertices: &[[f64; 2]]) -> impl Iterator<Item = (usize, [f64; 2], [f64; 2])> {
    let following = vertices.iter().skip(1).chain(vertices.first());
    (1..).zip(vertices.iter().zip(following)).filter(|(_, (a, b))| a != b).map(|(k, (a, b))| (k, *a, *b))
}

/// Twice the signed area of a triangle: positive when it turns anticlockwise.
pub(crate) fn turn(a: [f64; 2], b: [f64; 2], c: [f64; 2]) -> f64 {
    (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
}

/// A polygon's area: positive when it winds anticlockwise.
pub(crate) fn signed_area(vertices: &[[f64; 2]]) -> f64 {
    edges(vertices).map(|(_, a, b)| turn(vertices[0], a, b) / 2.0).sum()
}
