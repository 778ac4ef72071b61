//! Boxes in space and time, and an index that finds those near a place.

use std::array::from_fn;

use porepinn_physics::Point;
use porepinn_physics::expr::Interval;
use serde::{Deserialize, Serialize};

/// A box. It has no width along an axis that does not exist, or across a face.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bounds {
    /// The least of each coordinate.
    pub low: Point,
    /// The greatest.
    pub high: Point,
}

impl From<(Point, Point)> for Bounds {
    fn from((low, high): (Point, Point)) -> Self {
        Self { low, high }
    }
}

impl Bounds {
    pub(crate) const ALL: Self = Self { low: [f64::NEG_INFINITY; 4], high: [f64::INFINITY; 4] };

    pub(crate) fn around(points: impl IntoIterator<Item = Point>) -> Self {
        let empty = Self { low: Self::ALL.high, high: Self::ALL.low };
        points.into_iter().fold(empty, |so_far, point| so_far.hull(&(point, point).into()))
    }

    pub(crate) fn hull(&self, other: &Self) -> Self {
        Self { low: from_fn(|a| self.low[a].min(other.low[a])), high: from_fn(|a| self.high[a].max(other.high[a])) }
    }

    /// The width along an axis.
    pub fn size(&self, axis: usize) -> f64 {
        self.high[axis] - self.low[axis]
    }

    /// The point this share of the way along each axis.
    pub(crate) fn at(&self, share: f64) -> Point {
        from_fn(|axis| self.low[axis] + share * self.size(axis))
    }

    pub(crate) fn range(&self, axis: usize) -> Interval {
        Interval { low: self.low[axis], high: self.high[axis] }
    }

    pub(crate) fn with(mut self, axis: usize, low: f64, high: f64) -> Self {
        (self.low[axis], self.high[axis]) = (low, high);
        self
    }

    pub(crate) fn halves(&self, axis: usize, at: f64) -> [Self; 2] {
        [self.with(axis, self.low[axis], at), self.with(axis, at, self.high[axis])]
    }

    pub(crate) fn shifted(&self, by: &Point) -> Self {
        Self { low: from_fn(|axis| self.low[axis] + by[axis]), high: from_fn(|axis| self.high[axis] + by[axis]) }
    }

    pub(crate) fn grown(&self, by: &Point) -> Self {
        Self { low: from_fn(|axis| self.low[axis] - by[axis]), high: from_fn(|axis| self.high[axis] + by[axis]) }
    }

    pub(crate) fn touches(&self, other: &Self) -> bool {
        (0..4).all(|axis| self.low[axis] <= other.high[axis] && other.low[axis] <= self.high[axis])
    }

    pub(crate) fn common(&self, other: &Self) -> Option<Self> {
        let (low, high) = (from_fn(|a| self.low[a].max(other.low[a])), from_fn(|a| self.high[a].min(other.high[a])));
        self.touches(other).then_some(Self { low, high })
    }

    pub(crate) fn contains(&self, point: &Point) -> bool {
        self.touches(&(*point, *point).into())
    }

    pub(crate) fn nearest(&self, point: &Point) -> Point {
        from_fn(|axis| point[axis].max(self.low[axis]).min(self.high[axis]))
    }

    /// A distance along an axis that rounding cannot blur, and that is nothing beside the box.
    pub(crate) fn margin(&self, axis: usize) -> f64 {
        (1e-9 * self.size(axis)).max(8.0 * f64::EPSILON * self.low[axis].abs().max(self.high[axis].abs()))
    }
}

/// A bounding volume hierarchy.
#[derive(Clone, Debug, Default)]
pub(crate) struct Index {
    /// Each subtree's box, its number of nodes, and its item if it is a leaf; parents come first.
    nodes: Vec<(Bounds, usize, Option<usize>)>,
}

impl Index {
    pub fn new(boxes: impl Iterator<Item = Bounds>) -> Self {
        let (mut items, mut index): (Vec<_>, _) = (boxes.enumerate().collect(), Self::default());
        index.add(&mut items);
        index
    }

    fn add(&mut self, items: &mut [(usize, Bounds)]) {
        let Some(hull) = items.iter().map(|item| item.1).reduce(|a, b| a.hull(&b)) else { return };
        self.nodes.push((hull, 2 * items.len() - 1, (items.len() == 1).then_some(items[0].0)));
        if items.len() > 1 {
            let ends = Bounds::around(items.iter().map(|item| item.1.high));
            let spread = |axis: &usize| ends.size(*axis) / hull.size(*axis).max(f64::MIN_POSITIVE);
            let axis = (0..4).max_by(|a, b| spread(a).total_cmp(&spread(b))).unwrap_or(0);
            items.sort_by(|a, b| a.1.high[axis].total_cmp(&b.1.high[axis]));
            let (first, second) = items.split_at_mut(items.len() / 2);
            self.add(first);
            self.add(second);
        }
    }

    /// The items whose boxes touch one.
    pub fn touching(&self, bounds: Bounds) -> impl Iterator<Item = usize> + '_ {
        let mut next = 0;
        std::iter::from_fn(move || {
            loop {
                let (hull, count, item) = self.nodes.get(next)?;
                let touches = hull.touches(&bounds);
                next += if touches { 1 } else { *count };
                if touches && item.is_some() {
                    return *item;
                }
            }
        })
    }
}
