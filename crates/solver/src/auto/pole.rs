//! Polar coordinates about a corner or a round hole, and points that crowd toward it.
//!
//! The plane is that of x and y or, for diffusion along one axis, that of x and √t. A boundary value
//! that disagrees with the initial one then makes a corner like any other.

use std::f64::consts::{FRAC_PI_4, PI, TAU};

use porepinn_physics::expr::Binary;
use porepinn_physics::{Expr, Locus, Place, Point, Problem, Sample, Shape, Symbol, TIME, value_at};
use rand::RngExt;

use super::corners::corners;
use crate::points::Points;
use crate::session::Session;

/// The directions in which the inside of a corner is looked for.
const PROBES: usize = 144;

/// The share of a region's diagonal that counts as near a corner.
const NEAR: f64 = 0.05;

/// The c of the second axis, over the diffusivity, at which a spreading front fills the angle evenly.
const STRETCH: f64 = 16.0;

/// A corner of a region.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Corner {
    pub region: usize,
    at: [f64; 2],
    /// The direction that halves it, and the angle from there to each side.
    inward: f64,
    half_angle: f64,
    /// The region's diagonal.
    size: f64,
    kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    /// Where two sides meet, in the plane of x and y.
    Space,
    /// Where a boundary meets the first time. The second axis is √(rate (t - first)).
    Time { first: f64, rate: f64 },
    /// A round hole, such as a well.
    Hole { radius: f64 },
}

/// The diffusivity of a region's first equation that has one, unless that depends on the fields.
fn diffusivity(problem: &Problem, region: usize, point: &Point) -> Option<f64> {
    let terms = problem.terms.iter().filter(|term| problem.places[term.place].region == region);
    let ratios = terms.flat_map(|term| {
        let by = |field, order| term.residual.partial(Symbol::Field(field, order));
        (0..problem.fields.len()).map(move |field| -by(field, [2, 0, 0, 0]) / by(field, [0, 0, 0, 1]))
    });
    ratios.map(|ratio| value_at(ratio, point, &problem.values())).find(|&ratio| ratio.is_normal() && ratio > 0.0)
}

/// The centre and radius of each disc that is cut out of a shape, or of which a `hole` is made.
fn round_holes(shape: &Shape, hole: bool) -> Vec<([f64; 2], f64)> {
    match shape {
        Shape::Ball { centre, radius } if hole => vec![([centre[0], centre[1]], *radius)],
        Shape::Named(_, inner) => round_holes(inner, hole),
        Shape::Union(parts) => parts.iter().flat_map(|part| round_holes(part, hole)).collect(),
        Shape::Holed { outer, holes } if !hole => {
            holes.iter().flat_map(|part| round_holes(part, true)).chain(round_holes(outer, false)).collect()
        }
        _ => Vec::new(),
    }
}

impl Corner {
    /// The corners of a region about which polar coordinates can serve.
    pub fn all(problem: &Problem, region: usize) -> Vec<Self> {
        let (min, max) = problem.bounds(region);
        let residuals: Vec<_> = problem.terms.iter().map(|term| term.residual).collect();
        let is_wave = |symbol: &Symbol| matches!(symbol, Symbol::Field(_, order) if order[TIME] > 1);
        match problem.axes.present()[..] {
            [0, 1] => corners(&problem.regions[region].shape)
                .into_iter()
                .filter_map(|at| Self::in_space(problem, region, at))
                .chain(round_holes(&problem.regions[region].shape, false).into_iter().map(|(at, radius)| {
                    let size = (max[0] - min[0]).hypot(max[1] - min[1]);
                    Self { region, at, inward: 0.0, half_angle: PI, size, kind: Kind::Hole { radius } }
                }))
                .collect(),
            [0, TIME] if !Expr::symbols(&residuals).iter().any(is_wave) => {
                let (length, duration) = (max[0] - min[0], max[TIME] - min[TIME]);
                let corner = |(end, inward): (f64, f64)| {
                    let own = diffusivity(problem, region, &[end, 0.0, 0.0, min[TIME]]);
                    let rate = own.map_or(length * length / duration, |own| STRETCH * own);
                    let (size, kind) = (length.hypot((rate * duration).sqrt()), Kind::Time { first: min[TIME], rate });
                    Self { region, at: [end, 0.0], inward, half_angle: FRAC_PI_4, size, kind }
                };
                [(min[0], FRAC_PI_4), (max[0], 3.0 * FRAC_PI_4)].map(corner).into()
            }
            _ => Vec::new(),
        }
    }

    fn in_space(problem: &Problem, region: usize, at: [f64; 2]) -> Option<Self> {
        let (shape, (min, max)) = (&problem.regions[region].shape, problem.bounds(region));
        let size = (max[0] - min[0]).hypot(max[1] - min[1]);
        let mut corner = Self { region, at, inward: 0.0, half_angle: 0.0, size, kind: Kind::Space };
        let angles = (0..PROBES).map(|probe| TAU * (probe as f64 + 0.5) / PROBES as f64);
        let inside: Vec<_> = angles.filter(|&angle| shape.contains(&corner.point(corner.finest(), angle))).collect();
        corner.inward =
            inside.iter().map(|angle| angle.sin()).sum::<f64>().atan2(inside.iter().map(|angle| angle.cos()).sum());
        corner.half_angle = PI * inside.len() as f64 / PROBES as f64;
        // The angle jumps on the ray that points away, which must therefore miss the region.
        let crosses = |step| shape.contains(&corner.point(-size * step as f64 / PROBES as f64, corner.inward));
        // The value at a singular point is too loosely held to pin a field by.
        let pins = |place: &Place| matches!(&place.locus, Locus::Pinned(point) if corner.polar(point).0 < 10.0 * corner.finest());
        let usable = !(inside.is_empty() || (1..=PROBES).any(crosses) || problem.places.iter().any(pins));
        usable.then_some(corner)
    }

    /// The distance below which nothing is resolved.
    fn finest(&self) -> f64 {
        1e-3 * self.size
    }

    fn point(&self, distance: f64, angle: f64) -> Point {
        let [x, y] = [self.at[0] + distance * angle.cos(), self.at[1] + distance * angle.sin()];
        match self.kind {
            Kind::Time { first, rate } => [x, 0.0, 0.0, first + y * y / rate],
            _ => [x, y, 0.0, 0.0],
        }
    }

    /// The distance and the angle of a point.
    fn polar(&self, point: &Point) -> (f64, f64) {
        let y = match self.kind {
            Kind::Time { first, rate } => (rate * (point[TIME] - first)).sqrt(),
            _ => point[1] - self.at[1],
        };
        (y.hypot(point[0] - self.at[0]), y.atan2(point[0] - self.at[0]))
    }

    pub fn is_near(&self, point: &Point) -> bool {
        let radius = if let Kind::Hole { radius } = self.kind { radius } else { 0.0 };
        self.polar(point).0 < NEAR * self.size + radius
    }

    /// A network's inputs: the logarithm of the distance, and the angle, each from -1 to 1.
    pub fn inputs(&self) -> Vec<Expr> {
        // With the pole just outside, the corner itself has an angle.
        let ((sin, cos), behind) = (self.inward.sin_cos(), 1e-7 * self.finest());
        let second = match self.kind {
            Kind::Time { first, rate } => (rate * (Expr::coordinate(TIME) - first)).max(behind * behind).sqrt(),
            _ => Expr::coordinate(1),
        };
        let x = Expr::coordinate(0) - (self.at[0] - behind * cos);
        let y = second - (self.at[1] - behind * sin);
        if let Kind::Hole { radius } = self.kind {
            // The angle goes all the way round, so it is given by its cosine and sine.
            let distance = (x * x + y * y).sqrt();
            return vec![
                2.0 * (distance / radius).ln() / (1.0 + self.size / radius).ln() - 1.0,
                x / distance,
                y / distance,
            ];
        }
        let outward = (1.0 + (x * x + y * y).sqrt() / self.finest()).ln() / (1.0 + self.size / self.finest()).ln();
        vec![2.0 * outward - 1.0, (cos * y - sin * x).combine(Binary::Atan2, cos * x + sin * y) / self.half_angle]
    }

    /// So many distances, evenly along the part of the first input that other points do not cover.
    fn radii(&self, count: usize, shift: f64) -> impl Iterator<Item = f64> {
        let (first, least, start) = match self.kind {
            Kind::Hole { radius } => (0.0, radius, 0.0),
            _ => (0.02, self.finest(), 1.0),
        };
        let fractions = (0..count).map(move |index| first + (0.8 - first) * (index as f64 + shift) / count as f64);
        fractions.map(move |fraction| least * ((1.0 + self.size / least).powf(fraction) - start))
    }

    /// Adds points that crowd toward it: so many inside, and others along its two sides.
    pub fn add_points(&self, session: &mut Session, points: &mut Points, inside: usize) {
        let (problem, mut rng) = (session.problem, session.stream());
        let is_hole = matches!(self.kind, Kind::Hole { .. });
        for (place, samples) in problem.places.iter().zip(&mut points.0).filter(|entry| !entry.1.is_empty()) {
            let shift: f64 = rng.random();
            match place.locus {
                Locus::Interior if place.region == self.region => {
                    let turn = |index: usize| {
                        let share = (shift + 0.618_033_988_75 * index as f64).fract();
                        if is_hole { 2.0 * share - 1.0 } else { (PI * share).cos() }
                    };
                    let new = self
                        .radii(inside, shift)
                        .enumerate()
                        .map(|(index, radius)| self.point(radius, self.inward + self.half_angle * turn(index)));
                    let new = new.filter(|point| {
                        problem.regions[self.region].shape.contains(point) && problem.axes.spans(point)
                    });
                    samples.extend(new.map(|point| Sample { point, normal: [0.0; 3] }));
                }
                Locus::Interior | Locus::Pinned(_) => {}
                Locus::Initial if place.region != self.region => {}
                _ if is_hole => {}
                _ => self.add_along_sides(samples, 2 * inside.isqrt(), shift),
            }
        }
    }

    /// A straight side that ends here shows itself by a point nearby whose normal is across the way.
    fn add_along_sides(&self, samples: &mut Vec<Sample>, count: usize, shift: f64) {
        let across = |Sample { point, normal }: &Sample| {
            (point[0] - self.at[0]) * normal[0] + (point[1] - self.at[1]) * normal[1]
        };
        let sides = samples.iter().map(|sample| (self.polar(&sample.point), *sample));
        let mut sides: Vec<_> =
            sides.filter(|((distance, _), sample)| across(sample).abs() < 1e-9 * distance).collect();
        sides.sort_by(|a, b| a.0.0.total_cmp(&b.0.0));
        while let Some(&((_, angle), nearest)) = sides.first().filter(|side| side.0.0 < 2.0 * NEAR * self.size) {
            let length =
                sides.iter().filter(|side| side.1.normal == nearest.normal).map(|side| side.0.0).fold(0.0, f64::max);
            let radii = self.radii(count, shift).filter(|&radius| radius < length);
            samples.extend(radii.map(|radius| Sample { point: self.point(radius, angle), ..nearest }));
            sides.retain(|side| side.1.normal != nearest.normal);
        }
    }
}
