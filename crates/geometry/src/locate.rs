//! Whether a point lies inside a shape, outside it or on its boundary.

use crate::shape::{edges, padded};
use crate::{Point, Sample, Shape};

/// How far from a boundary, along each axis, a point still counts as on it.
pub(crate) type Tolerance = [f64; 3];

const RELATIVE_TOLERANCE: f64 = 1e-9;

/// Probes step this many tolerances, to get clear of the boundary they start on.
const PROBE: f64 = 4.0;

#[derive(Clone, Copy, PartialEq)]
enum Location {
    Inside,
    Outside,
    /// On the boundary of one box, ball or polygon.
    Edge,
    /// On the boundaries of several, which may cancel.
    Seam,
}

use Location::{Edge, Inside, Outside, Seam};

impl Location {
    fn or(self, other: Location) -> Location {
        match (self, other) {
            (Inside, _) | (_, Inside) => Inside,
            (Outside, only) | (only, Outside) => only,
            _ => Seam,
        }
    }

    fn opposite(self) -> Location {
        match self {
            Inside => Outside,
            Outside => Inside,
            border => border,
        }
    }

    fn at_depth(depth: f64, tolerance: f64) -> Location {
        if depth > tolerance {
            Inside
        } else if depth >= -tolerance {
            Edge
        } else {
            Outside
        }
    }
}

impl Shape {
    /// Whether the point lies in the shape or on its boundary, to 1e-9 of the size of each axis.
    pub fn contains(&self, point: &Point) -> bool {
        self.covers(point, &self.tolerance())
    }

    /// Whether the point lies in the shape and clear of its boundary.
    pub fn contains_strictly(&self, point: &Point) -> bool {
        self.resolve(point, &self.tolerance()) == Inside
    }

    /// Whether the point lies inside, with no tolerance.
    pub fn encloses(&self, point: &Point) -> bool {
        self.locate(point, &[0.0; 3]) != Outside
    }

    /// How far from the boundary, along each axis, a point still counts as on it.
    pub fn tolerance(&self) -> Tolerance {
        let (low, high) = self.bounds();
        std::array::from_fn(|axis| {
            // Far from the origin, as in map coordinates, rounding is the coarser limit.
            let rounding = 4.0 * f64::EPSILON * low[axis].abs().max(high[axis].abs());
            (RELATIVE_TOLERANCE * (high[axis] - low[axis])).max(rounding)
        })
    }

    /// [`Shape::contains`], for callers that ask about many points.
    pub(crate) fn covers(&self, point: &Point, tolerance: &Tolerance) -> bool {
        self.resolve(point, tolerance) != Outside
    }

    /// Whether the shape lies just behind the sample and not just ahead of it.
    pub(crate) fn ends_at(&self, sample: &Sample, tolerance: &Tolerance) -> bool {
        self.probe(&sample.point, sample.normal.map(|n| -n), tolerance)
            && !self.probe(&sample.point, sample.normal, tolerance)
    }

    fn probe(&self, point: &Point, direction: [f64; 3], tolerance: &Tolerance) -> bool {
        let moved: [f64; 3] = std::array::from_fn(|i| point[i] + PROBE * tolerance[i] * direction[i]);
        self.locate(&padded(&moved), &[0.0; 3]) == Inside
    }

    /// Settles a seam by looking around it: two parts that touch leave no boundary there.
    fn resolve(&self, point: &Point, tolerance: &Tolerance) -> Location {
        let location = self.locate(point, tolerance);
        if location != Seam {
            return location;
        }
        // Unequal steps keep the probes off diagonals, along which seams often run.
        let steps = [-2.9, -0.53, 0.47, 3.1];
        let direction = |k: usize| [steps[k % 4], 1.09 * steps[k / 4 % 4], 1.21 * steps[k / 16]];
        let probes = 4_usize.pow(self.dimension().min(3) as u32);
        match (0..probes).filter(|&k| self.probe(point, direction(k), tolerance)).count() {
            0 => Outside,
            hits if hits == probes => Inside,
            _ => Edge,
        }
    }

    fn locate(&self, point: &Point, tolerance: &Tolerance) -> Location {
        match self {
            Shape::Box { min, max } => {
                let mut location = Inside;
                for (axis, (low, high)) in min.iter().zip(max).take(3).enumerate() {
                    let depth = (point[axis] - low).min(high - point[axis]);
                    match Location::at_depth(depth, tolerance[axis]) {
                        Outside => return Outside,
                        Inside => {}
                        _ => location = Edge,
                    }
                }
                location
            }
            Shape::Ball { centre, radius } => {
                let square: f64 = centre.iter().zip(point).map(|(c, p)| (p - c).powi(2)).sum();
                Location::at_depth(radius - square.sqrt(), tolerance.iter().copied().fold(0.0, f64::max))
            }
            Shape::Polygon(vertices) => locate_in_polygon(vertices, point, tolerance),
            Shape::Union(parts) => parts.iter().fold(Outside, |so_far, part| so_far.or(part.locate(point, tolerance))),
            Shape::Holed { outer, holes } => {
                let beyond = outer.locate(point, tolerance).opposite();
                holes.iter().fold(beyond, |so_far, hole| so_far.or(hole.locate(point, tolerance))).opposite()
            }
            Shape::Named(_, shape) => shape.locate(point, tolerance),
        }
    }
}

/// The even-odd rule, with a ray toward +x.
fn locate_in_polygon(vertices: &[[f64; 2]], point: &Point, tolerance: &Tolerance) -> Location {
    let [x, y, ..] = *point;
    let mut inside = false;
    for (_, a, b) in edges(vertices) {
        if y < a[1].min(b[1]) - tolerance[1] || y > a[1].max(b[1]) + tolerance[1] {
            continue;
        }
        let (run, rise) = (b[0] - a[0], b[1] - a[1]);
        let side = run * (y - a[1]) - rise * (x - a[0]);
        if side.abs() <= run.abs() * tolerance[1] + rise.abs() * tolerance[0]
            && (a[0].min(b[0]) - tolerance[0]..=a[0].max(b[0]) + tolerance[0]).contains(&x)
        {
            return Edge;
        }
        inside ^= (a[1] > y) != (b[1] > y) && (side > 0.0) == (rise > 0.0);
    }
    if inside { Inside } else { Outside }
}
