//! The smooth patches that boundaries are made of.

use std::f64::consts::{PI, TAU};

use crate::Point;
use crate::locate::Tolerance;
use crate::shape::hull;

/// A point of a surface.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    /// Where and when it lies.
    pub point: Point,
    /// The outward unit normal.
    pub normal: [f64; 3],
}

impl Sample {
    /// Two unit vectors at right angles to the normal and each other. In 2D the first is in the plane.
    pub fn tangents(&self) -> [[f64; 3]; 2] {
        let [x, y, z] = self.normal;
        let length = x.hypot(y);
        let [a, b] = if length > 0.0 { [-y / length, x / length] } else { [1.0, 0.0] };
        [[a, b, 0.0], [-z * b, z * a, x * b - y * a]]
    }
}

/// A patch, parametrised by the unit interval or square in proportion to measure.
/// `side` is 1 where the normal points away from the centre and -1 on the rim of a hole.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "the names of the variants and their fields say it all")]
pub enum Patch {
    End { point: Point, normal: [f64; 3] },
    Segment { from: Point, to: Point, normal: [f64; 3] },
    Arc { centre: Point, radius: f64, start: f64, sweep: f64, side: f64 },
    Rectangle { low: Point, high: Point, axes: [usize; 2], normal: [f64; 3] },
    Sphere { centre: Point, radius: f64, side: f64 },
}

/// The value a fraction `u` of the way from `a` to `b`, exact at both ends and when they are equal.
pub(crate) fn blend(a: f64, b: f64, u: f64) -> f64 {
    if u < 0.5 { a + (b - a) * u } else { b - (b - a) * (1.0 - u) }
}

pub(crate) fn distance(a: &Point, b: &Point) -> f64 {
    (0..3).map(|i| (a[i] - b[i]).powi(2)).sum::<f64>().sqrt()
}

/// Whether two boxes overlap or touch.
pub(crate) fn overlap(a: &(Point, Point), b: &(Point, Point), tolerance: &Tolerance) -> bool {
    (0..3).all(|i| a.0[i] <= b.1[i] + tolerance[i] && b.0[i] <= a.1[i] + tolerance[i])
}

impl Patch {
    pub(crate) fn parameters(&self) -> usize {
        match self {
            Patch::End { .. } => 0,
            Patch::Segment { .. } | Patch::Arc { .. } => 1,
            Patch::Rectangle { .. } | Patch::Sphere { .. } => 2,
        }
    }

    pub(crate) fn is_round(&self) -> bool {
        matches!(self, Patch::Arc { .. } | Patch::Sphere { .. })
    }

    /// Length or area. The end of an interval counts as 1.
    pub(crate) fn measure(&self) -> f64 {
        match self {
            Patch::End { .. } => 1.0,
            Patch::Segment { from, to, .. } => distance(from, to),
            Patch::Arc { radius, sweep, .. } => radius * sweep,
            Patch::Rectangle { low, high, axes, .. } => axes.iter().map(|&i| high[i] - low[i]).product(),
            Patch::Sphere { radius, .. } => 4.0 * PI * radius * radius,
        }
    }

    pub(crate) fn at(&self, u: f64, v: f64) -> Sample {
        let radial = |centre: Point, radius: f64, side: f64, unit: Point| Sample {
            point: std::array::from_fn(|i| centre[i] + radius * unit[i]),
            normal: std::array::from_fn(|i| side * unit[i]),
        };
        match *self {
            Patch::End { point, normal } => Sample { point, normal },
            Patch::Segment { from, to, normal } => {
                Sample { point: std::array::from_fn(|i| blend(from[i], to[i], u)), normal }
            }
            Patch::Arc { centre, radius, start, sweep, side } => {
                let (sin, cos) = (start + sweep * u).sin_cos();
                radial(centre, radius, side, [cos, sin, 0.0, 0.0])
            }
            Patch::Rectangle { low, high, axes, normal } => {
                let mut point = low;
                for (axis, fraction) in axes.into_iter().zip([u, v]) {
                    point[axis] = blend(low[axis], high[axis], fraction);
                }
                Sample { point, normal }
            }
            Patch::Sphere { centre, radius, side } => {
                // Equal steps in height cut a sphere into equal areas.
                let height = 2.0 * v - 1.0;
                let ring = (1.0 - height * height).sqrt();
                let (sin, cos) = (TAU * u).sin_cos();
                radial(centre, radius, side, [ring * cos, ring * sin, height, 0.0])
            }
        }
    }

    /// The lowest and highest corners of a box around it.
    pub fn bounds(&self) -> (Point, Point) {
        match *self {
            Patch::End { point, .. } => (point, point),
            Patch::Segment { from, to, .. } => hull([(from, from), (to, to)].into_iter()),
            Patch::Rectangle { low, high, .. } => (low, high),
            Patch::Arc { centre, radius, .. } | Patch::Sphere { centre, radius, .. } => {
                (centre.map(|c| c - radius), centre.map(|c| c + radius))
            }
        }
    }

    /// Whether the sample lies on this patch and faces the same way.
    pub(crate) fn holds(&self, sample: &Sample, tolerance: &Tolerance) -> bool {
        let point = sample.point;
        if !overlap(&self.bounds(), &(point, point), tolerance) {
            return false;
        }
        if let Patch::Arc { centre, start, sweep, .. } = *self
            && ((point[1] - centre[1]).atan2(point[0] - centre[0]) - start).rem_euclid(TAU) > sweep
        {
            return false;
        }
        let nearby = match *self {
            Patch::Arc { centre, radius, side, .. } | Patch::Sphere { centre, radius, side } => {
                let length = distance(&centre, &point);
                Sample {
                    point: std::array::from_fn(|i| blend(centre[i], point[i], radius / length)),
                    normal: std::array::from_fn(|i| side * (point[i] - centre[i]) / length),
                }
            }
            _ => self.at(0.0, 0.0),
        };
        let along = |vector: &dyn Fn(usize) -> f64| (0..3).map(|i| vector(i) * nearby.normal[i]).sum::<f64>();
        along(&|i| sample.normal[i]) > 1.0 - 1e-9
            && along(&|i| point[i] - nearby.point[i]).abs() <= along(&|i| tolerance[i].copysign(nearby.normal[i]))
    }
}
