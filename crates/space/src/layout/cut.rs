//! The surfaces that patches must not straddle: boundaries, and the places where data jump.

use std::array::from_fn;
use std::sync::Arc;

use porepinn_physics::geometry::Facet;
use porepinn_physics::{Expr, Point, TIME};

use crate::Bounds;
use crate::formula::{Formulas, axes_of};

/// The stretches of a line in which a general level set is sought.
const STRETCHES: usize = 8;

#[derive(Clone, Debug)]
pub(crate) enum Form {
    Plane {
        through: Point,
        normal: Point,
    },
    /// Round in the cut's axes.
    Sphere {
        centre: Point,
        radius: f64,
    },
    /// The zero set of a function, with its gradient.
    Level(Arc<[Formulas; 2]>),
}

#[derive(Clone, Debug)]
pub(crate) struct Cut {
    pub form: Form,
    /// It exists only in this box.
    pub extent: Bounds,
    /// The axes that its equation depends on.
    pub axes: Vec<usize>,
}

pub(crate) fn dot(a: &Point, b: &Point) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Where a function changes sign between two places.
pub(crate) fn bisect(mut low: f64, mut high: f64, steps: usize, is_low: impl Fn(f64) -> bool) -> (f64, f64) {
    for _ in 0..steps {
        let middle = low.midpoint(high);
        *(if is_low(middle) { &mut low } else { &mut high }) = middle;
    }
    (low, high)
}

impl Cut {
    pub fn plane(through: Point, normal: Point, extent: Bounds) -> Self {
        let axes = (0..4).filter(|&axis| normal[axis] != 0.0).collect();
        Self { form: Form::Plane { through, normal }, extent, axes }
    }

    pub fn across(axis: usize, at: f64) -> Self {
        Self::plane([at; 4], from_fn(|other| f64::from(other == axis)), Bounds::ALL.with(axis, at, at))
    }

    pub fn sphere(centre: Point, radius: f64, axes: Vec<usize>) -> Self {
        let around = |extent: Bounds, &axis: &usize| extent.with(axis, centre[axis] - radius, centre[axis] + radius);
        Self { extent: axes.iter().fold(Bounds::ALL, around), form: Form::Sphere { centre, radius }, axes }
    }

    pub fn level(expr: Expr) -> Self {
        let gradient = (0..4).map(|axis| expr.along(axis).without_jumps()).collect();
        let form = Form::Level(Arc::new([Formulas::new(vec![expr]), Formulas::new(gradient)]));
        Self { form, extent: Bounds::ALL, axes: axes_of(expr).unwrap_or_default() }
    }

    pub fn of(facet: &Facet, dimension: usize) -> Self {
        let extent = Bounds::from(facet.bounds()).with(TIME, f64::NEG_INFINITY, f64::INFINITY);
        match *facet {
            Facet::End { point: through, normal: [x, y, z] }
            | Facet::Segment { from: through, normal: [x, y, z], .. }
            | Facet::Rectangle { low: through, normal: [x, y, z], .. } => Self::plane(through, [x, y, z, 0.0], extent),
            Facet::Arc { centre, radius, .. } | Facet::Sphere { centre, radius, .. } => {
                Self::sphere(centre, radius, (0..dimension).collect())
            }
        }
    }

    /// The axis that it lies across and where, if it is such a plane.
    pub fn aligned(&self) -> Option<(usize, f64)> {
        match (&self.form, &self.axes[..]) {
            (Form::Plane { through, .. }, &[axis]) => Some((axis, through[axis])),
            _ => None,
        }
    }

    pub fn is_curved(&self) -> bool {
        !matches!(self.form, Form::Plane { .. })
    }

    fn offset(&self, point: &Point, from: &Point) -> Point {
        from_fn(|axis| if self.axes.contains(&axis) { point[axis] - from[axis] } else { 0.0 })
    }

    /// A function that is zero on it: the signed distance, unless it is a general level set.
    pub fn value(&self, point: &Point) -> f64 {
        match &self.form {
            Form::Plane { through, normal } => dot(&self.offset(point, through), normal),
            Form::Sphere { centre, radius } => {
                let offset = self.offset(point, centre);
                dot(&offset, &offset).sqrt() - radius
            }
            Form::Level(level) => level[0].at(point).sum(),
        }
    }

    /// The unit normal, toward where its value is positive.
    pub fn normal(&self, point: &Point) -> Point {
        let gradient = match &self.form {
            Form::Plane { normal, .. } => *normal,
            Form::Sphere { centre, .. } => self.offset(point, centre),
            Form::Level(level) => level[1].at(point).collect::<Vec<_>>().try_into().expect("one slope for each axis"),
        };
        let length = dot(&gradient, &gradient).sqrt();
        gradient.map(|slope| slope / length)
    }

    /// Whether it may pass through the inside of a box.
    pub fn meets(&self, bounds: &Bounds) -> bool {
        let inner = bounds.grown(&from_fn(|axis| if bounds.size(axis) > 0.0 { -bounds.margin(axis) } else { 0.0 }));
        let Some(part) = inner.common(&self.extent) else { return false };
        let corner = |is_high: &dyn Fn(usize) -> bool| from_fn(|a| if is_high(a) { part.high[a] } else { part.low[a] });
        let (least, greatest) = match &self.form {
            Form::Plane { normal, .. } => (corner(&|axis| normal[axis] < 0.0), corner(&|axis| normal[axis] > 0.0)),
            Form::Sphere { centre, .. } => (part.nearest(centre), corner(&|axis| part.at(0.5)[axis] > centre[axis])),
            Form::Level(level) => return level[0].over(&part)[0].contains(0.0),
        };
        self.value(&least) <= 0.0 && self.value(&greatest) >= 0.0
    }

    /// Whether it is a graph over the other axes throughout a box, so that it has no loop to miss there.
    pub fn is_simple(&self, bounds: &Bounds) -> bool {
        let Form::Level(level) = &self.form else { return true };
        level[1].over(bounds).iter().any(|slope| !slope.contains(0.0))
    }

    /// Hands over each place where it crosses the box along an axis through a point.
    pub fn crossings(&self, point: &Point, axis: usize, bounds: &Bounds, mut take: impl FnMut(f64)) {
        let at = |place: f64| from_fn(|other| if other == axis { place } else { point[other] });
        let (low, high, margin) = (bounds.low[axis], bounds.high[axis], bounds.margin(axis));
        let within = |other: &usize| *other == axis || self.extent.range(*other).contains(point[*other]);
        if !self.axes.contains(&axis) || !self.axes.iter().all(within) {
            return;
        }
        let mut offer = |place: f64| {
            if place > low + margin && place < high - margin {
                take(place);
            }
        };
        match &self.form {
            Form::Plane { through, normal } => offer(through[axis] - self.value(&at(through[axis])) / normal[axis]),
            Form::Sphere { centre, radius } => {
                let apart = self.value(&at(centre[axis])) + radius;
                let half = ((radius - apart) * (radius + apart)).sqrt();
                [centre[axis] - half, centre[axis] + half].into_iter().for_each(offer);
            }
            Form::Level(_) => {
                let sign = |place| self.value(&at(place)) > 0.0;
                let ends = (0..=STRETCHES).map(|step| low + (high - low) * step as f64 / STRETCHES as f64);
                let ends: Vec<_> = ends.map(|place| (place, sign(place))).collect();
                for &[(a, first), (b, _)] in ends.array_windows().filter(|[a, b]| a.1 != b.1) {
                    offer(bisect(a, b, 50, |place| sign(place) == first).0);
                }
            }
        }
    }
}
