//! Quadrature rules.

use std::sync::OnceLock;

use porepinn_physics::quadrature::Gauss;
use porepinn_physics::{Point, TIME};

use crate::Bounds;

/// The most nodes of a rule along one axis.
const MOST_NODES: usize = 256;

/// The nodes in (0, 1) and the weights of the Gauss-Legendre rule with so many.
pub(crate) fn gauss(count: usize) -> &'static [(f64, f64)] {
    static RULES: [OnceLock<Vec<(f64, f64)>>; MOST_NODES] = [const { OnceLock::new() }; MOST_NODES];
    let count = count.clamp(1, MOST_NODES);
    RULES[count - 1].get_or_init(|| Gauss::new(count).over(0.0, 1.0).collect())
}

/// Points and weights, in the coordinates of a chart.
#[derive(Clone, Debug)]
pub(crate) struct Rule {
    pub points: Vec<Point>,
    pub weights: Vec<f64>,
    /// The nodes along each axis, if it is a product of Gauss rules with the first axis fastest.
    pub counts: Option<[usize; 4]>,
    /// The nodes of a Gauss rule in time, if its points are the same at each of those in turn; else one.
    pub times: usize,
}

impl Default for Rule {
    fn default() -> Self {
        Self { points: Vec::new(), weights: Vec::new(), counts: None, times: 1 }
    }
}

impl Rule {
    pub fn tensor(bounds: &Bounds, counts: [usize; 4]) -> Self {
        let counts = std::array::from_fn(|axis| if bounds.size(axis) > 0.0 { counts[axis] } else { 1 });
        let corner = Self { points: vec![bounds.high], weights: vec![1.0], ..Self::default() };
        let wide = (0..4).filter(|&axis| bounds.size(axis) > 0.0);
        Self { counts: Some(counts), ..wide.fold(corner, |rule, axis| rule.along(axis, bounds, counts[axis])) }
    }

    pub fn push(&mut self, point: Point, weight: f64) {
        self.points.push(point);
        self.weights.push(weight);
    }

    /// Its product with a Gauss rule along one more axis. If that runs from minus infinity, it is
    /// the logarithm of a radius, and the rule is in the radius.
    pub fn along(self, axis: usize, bounds: &Bounds, count: usize) -> Self {
        let (mut product, low, high) = (Self::default(), bounds.low[axis], bounds.high[axis]);
        for &(node, share) in gauss(count) {
            let (place, width) =
                if low.is_finite() { (low + node * (high - low), high - low) } else { (high + node.ln(), 1.0) };
            for (mut point, weight) in self.points.iter().copied().zip(&self.weights) {
                point[axis] = place;
                product.push(point, weight * share * width);
            }
        }
        Self { times: if axis == TIME { count } else { 1 }, ..product }
    }
}
