//! Samples the inside of a shape.

use crate::patch::blend;
use crate::sampler::chebyshev;
use crate::{Point, Sampler, Shape, Surface, TIME};

/// One part in this many of a graded shape's points is drawn near its boundary.
const NEAR_PART: usize = 3;

/// Those points lie within this share of the shape's least width from the boundary.
const NEAR_DEPTH: f64 = 0.25;

/// A step inward is halved at most this often before the boundary point itself is taken.
const HALVINGS: usize = 40;

impl Shape {
    /// Exactly `count` points of a valid shape.
    pub fn sample(&self, count: usize, sampler: &mut Sampler) -> Vec<Point> {
        let (low, high) = self.bounds();
        let (dimension, tolerance) = (self.dimension().min(3), self.tolerance());
        let core = match self.unnamed() {
            Shape::Holed { outer, .. } => outer.unnamed(),
            shape => shape,
        };
        let graded = sampler.graded && matches!(core, Shape::Box { .. });
        let plain_box = matches!(self.unnamed(), Shape::Box { .. });
        let near = if sampler.graded && !plain_box { count / NEAR_PART } else { 0 };
        let mut points = sampler.draw(count - near, dimension, |unit, time| {
            let mut point = [0.0, 0.0, 0.0, time];
            for axis in 0..dimension {
                let fraction = if graded { chebyshev(unit[axis]) } else { unit[axis] };
                point[axis] = blend(low[axis], high[axis], fraction);
            }
            self.covers(&point, &tolerance).then_some(point)
        });
        // Stepping in from the boundary also fills shapes too thin to hit by rejection.
        if points.len() < count {
            let width = (0..dimension).map(|axis| high[axis] - low[axis]).fold(f64::INFINITY, f64::min);
            for start in Surface::whole(self).sample(count - points.len(), sampler) {
                // The cube reaches the scale of a narrow well as well as that of the whole shape.
                let depth = NEAR_DEPTH * width * sampler.uniform().powi(3);
                let steps = std::iter::successors(Some(depth), |depth| Some(depth / 2.0)).take(HALVINGS);
                let mut inward = steps.map(|depth| {
                    std::array::from_fn(|i| {
                        if i == TIME { start.point[i] } else { start.point[i] - depth * start.normal[i] }
                    })
                });
                points.push(inward.find(|point| self.covers(point, &tolerance)).unwrap_or(start.point));
            }
        }
        points
    }
}
