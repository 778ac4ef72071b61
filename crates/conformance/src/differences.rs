//! Derivatives of a reference solution that is known only by its values.

use porepinn_physics::Point;
use porepinn_physics::expr::Order;

use crate::estimate::Estimate;

/// The points of a stencil along one axis.
const NODES: i32 = 7;

/// The steps tried are the region's size over 2 to these powers.
const HALVINGS: std::ops::RangeInclusive<i32> = 4..=24;

/// A function on a box, whose values may each be off by `noise`.
pub(crate) struct Tabulated<F> {
    pub values: F,
    pub bounds: (Point, Point),
    pub noise: f64,
}

impl<F: Fn(&[Point]) -> Vec<f64>> Tabulated<F> {
    /// Lepski's rule: the step grows until the result changes by more than noise explains. That
    /// finds the scale of a thin layer, which a coarse step would pass over.
    pub fn derivative(&self, point: &Point, order: Order) -> Estimate {
        let mut best = self.difference(point, order, *HALVINGS.end());
        if order == [0; 4] {
            return best;
        }
        for halvings in HALVINGS.rev().skip(1) {
            let coarser = self.difference(point, order, halvings);
            if !best.agrees_with(coarser.value) {
                break;
            }
            best = coarser;
        }
        Estimate { error: 8.0 * best.error, ..best }
    }

    /// One finite difference, shifted where needed to stay in the box.
    fn difference(&self, point: &Point, order: Order, halvings: i32) -> Estimate {
        let (min, max) = self.bounds;
        let mut stencil = vec![(*point, 1.0)];
        for axis in (0..order.len()).filter(|&axis| order[axis] > 0) {
            let step = (max[axis] - min[axis]) * 0.5_f64.powi(halvings);
            let room = |distance: f64| (distance / step) as i32;
            let behind = (NODES / 2).max(NODES - 1 - room(max[axis] - point[axis])).min(room(point[axis] - min[axis]));
            let nodes = -behind..NODES - behind;
            let spread = |&(mut moved, weight): &(Point, f64), node: i32| {
                moved[axis] += f64::from(node) * step;
                (
                    moved,
                    weight * lagrange(nodes.clone(), node)[usize::from(order[axis])] / step.powi(order[axis].into()),
                )
            };
            stencil = nodes.clone().flat_map(|node| stencil.iter().map(move |entry| spread(entry, node))).collect();
        }
        let (points, weights): (Vec<_>, Vec<f64>) = stencil.into_iter().unzip();
        Estimate {
            value: (self.values)(&points).iter().zip(&weights).map(|(value, weight)| value * weight).sum(),
            error: self.noise * weights.iter().map(|weight| weight.abs()).sum::<f64>(),
        }
    }
}

/// The value and first two derivatives at zero of the polynomial that is one at `own` and zero at
/// the other nodes.
fn lagrange(nodes: impl Iterator<Item = i32>, own: i32) -> [f64; 3] {
    nodes.filter(|&node| node != own).fold([1.0, 0.0, 0.0], |[value, slope, bend], node| {
        let (factor, rate) = (f64::from(node) / f64::from(node - own), 1.0 / f64::from(own - node));
        [value * factor, slope * factor + value * rate, bend * factor + 2.0 * slope * rate]
    })
}

#[test]
fn a_thin_layer_at_an_end_is_resolved() {
    let values = |points: &[Point]| points.iter().map(|point| (-1e3 * point[0]).exp()).collect();
    let layer = Tabulated { values, bounds: ([0.0; 4], [1.0; 4]), noise: 1e-9 };
    let bend = layer.derivative(&[0.0; 4], [2, 0, 0, 0]);
    assert!(bend.agrees_with(1e6) && bend.error < 1e4, "{} ± {}", bend.value, bend.error);
}
