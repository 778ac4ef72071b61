//! Flat cuts through space and time, and grids of values on them.

use porepinn_physics::{Point, TIME};

use super::subject::Subject;
use crate::draw::{Frame, Mark, Shading};

/// A map keeps its true shape unless one side is more than this many times the other.
const MOST_STRETCH: f64 = 4.0;

/// The times of maps in the plane, as shares of the span.
const SHARES: [f64; 4] = [0.05, 0.2, 0.5, 1.0];

/// The side of an image's pixel, in pixels of the figure.
const GRAIN: f64 = 1.5;

/// A rectangle along two axes. Places on it are fractions across and up.
pub(super) struct Plane<'a> {
    pub subject: &'a Subject<'a>,
    pub frame: Frame,
    /// The axes across and up.
    pub axes: [usize; 2],
    /// A point that fixes the other axes.
    pub through: Point,
}

impl<'a> Plane<'a> {
    /// The planes that show a quantity: none if it has fewer than two axes.
    pub fn cuts(subject: &'a Subject<'a>) -> Vec<Self> {
        let (min, max) = subject.bounds;
        let middle = |share: f64| -> Point {
            std::array::from_fn(|axis| min[axis] + if axis == TIME { share } else { 0.5 } * (max[axis] - min[axis]))
        };
        let plane = |axes, share, side| Self::new(subject, axes, middle(share), side);
        match (&subject.space()[..], subject.is_timed()) {
            (&[line], true) => vec![plane([TIME, line], 1.0, 380.0)],
            (&[x, y], false) => vec![plane([x, y], 1.0, 280.0)],
            (&[x, y], true) => SHARES.map(|share| plane([x, y], share, 220.0)).into(),
            (&[x, y, z], _) => [[x, y], [x, z], [y, z]].map(|axes| plane(axes, 1.0, 220.0)).into(),
            _ => Vec::new(),
        }
    }

    /// `side` is the longer side, in pixels.
    pub fn new(subject: &'a Subject<'a>, axes: [usize; 2], through: Point, side: f64) -> Self {
        let [x, y] = axes.map(|axis| subject.scale(axis));
        let [width, height] = axes.map(|axis| subject.bounds.1[axis] - subject.bounds.0[axis]);
        let shape = match height / width {
            ratio if axes[0] != TIME && ratio > 0.0 => ratio.clamp(MOST_STRETCH.recip(), MOST_STRETCH),
            _ => 0.76,
        };
        let size = (side / shape.max(1.0), side * shape.min(1.0));
        Self { subject, frame: Frame::new(x, y, size), axes, through }
    }

    /// The quantity's axes that do not lie in the plane.
    pub fn fixed(&self) -> Vec<usize> {
        self.subject.quantity.axes.iter().copied().filter(|axis| !self.axes.contains(axis)).collect()
    }

    /// The coordinates of a place, in the user's units.
    pub fn coordinates(&self, (across, up): (f64, f64)) -> (f64, f64) {
        (self.frame.x.value(across), self.frame.y.value(up))
    }

    pub fn point(&self, place: (f64, f64)) -> Point {
        let (x, y) = self.coordinates(place);
        self.subject.moved(self.subject.moved(self.through, self.axes[0], x), self.axes[1], y)
    }

    /// Evaluates a function at about `count` points.
    pub fn sample(&self, count: usize, values: impl FnOnce(&[Point]) -> Option<Vec<f64>>) -> Option<Grid> {
        let columns = (count as f64 * self.frame.size.0 / self.frame.size.1).sqrt() as usize;
        let rows = count / columns;
        let place =
            |node: usize| ((node % columns) as f64 / (columns - 1) as f64, (node / columns) as f64 / (rows - 1) as f64);
        let points: Vec<_> = (0..columns * rows).map(|node| self.point(place(node))).collect();
        Some(Grid { columns, rows, values: values(&points)? })
    }

    pub fn holds(&self, place: (f64, f64)) -> bool {
        self.subject.quantity.exists(self.subject.problem, &self.point(place))
    }

    /// An image of a function of place, clear where the quantity sampled in `grid` does not exist.
    pub fn image(&self, shading: &Shading, grid: &Grid, value: impl Fn((f64, f64)) -> f64) -> Mark {
        let pixels = ((self.frame.size.0 / GRAIN) as u32, (self.frame.size.1 / GRAIN) as u32);
        // Asking the shape is slow for long polygons, so only cells that its edge crosses do.
        let is_inside = |place| match grid.corners(place).count() {
            0 => false,
            4 => true,
            _ => self.holds(place),
        };
        shading.image(pixels, |across, up| if is_inside((across, up)) { value((across, up)) } else { f64::NAN })
    }
}

/// Values at evenly spaced places of a plane, row by row from the bottom; NaN where there is none.
pub(super) struct Grid {
    columns: usize,
    rows: usize,
    pub values: Vec<f64>,
}

impl Grid {
    /// The value and bilinear weight of each corner of a place's cell that has a value.
    fn corners(&self, (across, up): (f64, f64)) -> impl Iterator<Item = (f64, f64)> {
        let split = |fraction: f64, count: usize| {
            let position = fraction.clamp(0.0, 1.0) * (count - 1) as f64;
            let index = (position as usize).min(count - 2);
            (index, position - index as f64)
        };
        let ((column, x), (row, y)) = (split(across, self.columns), split(up, self.rows));
        let (below, above) = (&self.values[row * self.columns + column..], self.columns);
        let corners = [
            (below[0], (1.0 - x) * (1.0 - y)),
            (below[1], x * (1.0 - y)),
            (below[above], (1.0 - x) * y),
            (below[above + 1], x * y),
        ];
        corners.into_iter().filter(|corner| corner.0.is_finite())
    }

    /// Interpolates among those corners, so that colour reaches right up to a curved edge.
    pub fn at(&self, place: (f64, f64)) -> f64 {
        let add = |(sum, total), (value, weight): (f64, f64)| (sum + weight * value, total + weight);
        let (sum, total) = self.corners(place).fold((0.0, 0.0), add);
        sum / total
    }
}
