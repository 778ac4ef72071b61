//! Small networks in polar coordinates, added at the corners where a solution is singular.
//!
//! Near a corner a field is a sum of powers and logarithms of the distance, times functions of the
//! angle. Waves in x and y meet that slowly; in the logarithm of the distance and the angle it is smooth.

use std::f64::consts::TAU;

use porepinn_loss::Loss;
use porepinn_physics::expr::Binary;
use porepinn_physics::{Ansatz, Expr, Locus, NetworkSpec, Point, Problem, Sample, Symbol};
use rand::RngExt;

use super::corners::corners;

use crate::points::{PHYSICS, Points};
use crate::session::Session;

/// The most corners of a problem that get networks.
const MOST_CORNERS: usize = 8;

/// The share of the loss that must lie near a corner for it to be the first to get them, and
/// to get them beside another.
const NOTICEABLE: (f64, f64) = (0.12, 0.03);

/// The directions in which the inside of a corner is looked for.
const PROBES: usize = 144;

/// A corner of a plane region.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Corner {
    region: usize,
    at: [f64; 2],
    /// The direction that halves it, and the angle from there to each side.
    inward: f64,
    half_angle: f64,
    /// The region's diagonal.
    size: f64,
}

impl Corner {
    fn new(problem: &Problem, region: usize, at: [f64; 2]) -> Option<Self> {
        let (shape, (min, max)) = (&problem.regions[region].shape, problem.bounds(region));
        let mut corner =
            Self { region, at, inward: 0.0, half_angle: 0.0, size: (max[0] - min[0]).hypot(max[1] - min[1]) };
        let angles = (0..PROBES).map(|probe| TAU * (probe as f64 + 0.5) / PROBES as f64);
        let inside: Vec<_> = angles.filter(|&angle| shape.contains(&corner.point(corner.finest(), angle))).collect();
        corner.inward =
            inside.iter().map(|angle| angle.sin()).sum::<f64>().atan2(inside.iter().map(|angle| angle.cos()).sum());
        corner.half_angle = TAU / 2.0 * inside.len() as f64 / PROBES as f64;
        // The angle jumps on the ray that points away, which must therefore miss the region.
        let crosses = |step| shape.contains(&corner.point(-corner.size * step as f64 / PROBES as f64, corner.inward));
        // The value at a singular point is too loosely held to pin a field by.
        let pins =
            |locus: &Locus| matches!(locus, Locus::Pinned(point) if corner.distance(point) < 10.0 * corner.finest());
        let usable =
            !(inside.is_empty() || (1..=PROBES).any(crosses) || problem.places.iter().any(|place| pins(&place.locus)));
        usable.then_some(corner)
    }

    /// The distance below which nothing is resolved.
    fn finest(&self) -> f64 {
        1e-3 * self.size
    }

    fn point(&self, distance: f64, angle: f64) -> Point {
        [self.at[0] + distance * angle.cos(), self.at[1] + distance * angle.sin(), 0.0, 0.0]
    }

    fn distance(&self, point: &Point) -> f64 {
        (point[0] - self.at[0]).hypot(point[1] - self.at[1])
    }

    fn inputs(&self) -> Vec<Expr> {
        // With the pole just outside, the corner itself has an angle.
        let pole = self.point(-1e-4 * self.finest(), self.inward);
        let [x, y] = [0, 1].map(|axis| Expr::coordinate(axis) - pole[axis]);
        let distance = (x * x + y * y).sqrt();
        let outward = (1.0 + distance / self.finest()).ln() / (1.0 + self.size / self.finest()).ln();
        let (sin, cos) = self.inward.sin_cos();
        vec![2.0 * outward - 1.0, (cos * y - sin * x).combine(Binary::Atan2, cos * x + sin * y) / self.half_angle]
    }

    /// The distance at which the first input is so far along its range.
    fn radius(&self, fraction: f64) -> f64 {
        self.finest() * ((1.0 + self.size / self.finest()).powf(0.02 + 0.78 * fraction) - 1.0)
    }

    /// Adds points that crowd toward it: so many inside, and others along its two sides.
    pub fn add_points(&self, session: &mut Session, points: &mut Points, inside: usize) {
        let (problem, mut rng) = (session.problem, session.stream());
        let along = 2 * inside.isqrt();
        for (place, samples) in problem.places.iter().zip(&mut points.0).filter(|entry| !entry.1.is_empty()) {
            if matches!(place.locus, Locus::Interior) && place.region == self.region {
                let shift: f64 = rng.random();
                let point = |index: usize| {
                    let turn = (TAU / 2.0 * (shift + 0.618_033_988_75 * index as f64).fract()).cos();
                    self.point(
                        self.radius((index as f64 + shift) / inside as f64),
                        self.inward + self.half_angle * turn,
                    )
                };
                let new = (0..inside).map(point).filter(|point| problem.regions[self.region].shape.contains(point));
                samples.extend(new.map(|point| Sample { point, normal: [0.0; 3] }));
            }
            // A straight side that ends here shows itself by a point nearby whose normal is across the way.
            let mut sides: Vec<Sample> = Vec::new();
            for sample in samples.iter().filter(|_| place.surface().is_some()) {
                let (distance, [x, y, ..]) = (self.distance(&sample.point), sample.point);
                let across = (x - self.at[0]) * sample.normal[0] + (y - self.at[1]) * sample.normal[1];
                if across.abs() < 1e-9 * distance {
                    sides.push(*sample);
                }
            }
            sides.sort_by(|a, b| self.distance(&a.point).total_cmp(&self.distance(&b.point)));
            while let Some(nearest) =
                sides.first().copied().filter(|side| self.distance(&side.point) < 0.05 * self.size)
            {
                let angle = (nearest.point[1] - self.at[1]).atan2(nearest.point[0] - self.at[0]);
                let same = |side: &Sample| side.normal == nearest.normal;
                let length =
                    sides.iter().filter(|side| same(side)).map(|side| self.distance(&side.point)).fold(0.0, f64::max);
                let shift: f64 = rng.random();
                let radii = (0..along)
                    .map(|index| self.radius((index as f64 + shift) / along as f64))
                    .filter(|&radius| radius < length);
                samples.extend(radii.map(|radius| Sample { point: self.point(radius, angle), ..nearest }));
                sides.retain(|side| !same(side));
            }
        }
    }
}

/// The corners, besides those `known`, near which much of the loss at these points lies.
pub(super) fn singular(problem: &Problem, known: &[Corner], points: &Points, loss: &Loss) -> Vec<Corner> {
    if problem.axes.present() != [0, 1] || problem.tailored.is_some() {
        return Vec::new();
    }
    let places = points.places(problem, &PHYSICS);
    let share = |corner: &Corner| {
        let near = |(block, &place): (usize, &usize)| {
            let squares = points.0[place].iter().zip(loss.squares(block));
            squares
                .filter(|(sample, _)| corner.distance(&sample.point) < 0.05 * corner.size)
                .map(|entry| entry.1)
                .sum::<f64>()
        };
        places.iter().enumerate().map(near).sum::<f64>() / loss.total()
    };
    let of = |region: usize| {
        corners(&problem.regions[region].shape).into_iter().filter_map(move |at| Corner::new(problem, region, at))
    };
    let new = (0..problem.regions.len()).flat_map(of).filter(|corner| !known.contains(corner));
    let mut ranked: Vec<_> =
        new.map(|corner| (share(&corner), corner)).filter(|entry| entry.0 > NOTICEABLE.1).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    if ranked.first().is_some_and(|worst| worst.0 < NOTICEABLE.0) {
        return Vec::new();
    }
    ranked.into_iter().map(|entry| entry.1).take(MOST_CORNERS - known.len()).collect()
}

/// Follows each network by one of the same name for each corner of its region, whose outputs add to its own.
pub(super) fn enriched(problem: &Problem, plain: &Ansatz, corners: &[Corner]) -> Ansatz {
    let mut ansatz = Ansatz::default();
    for spec in &plain.networks {
        let own = corners.iter().filter(|corner| corner.region == spec.region && !problem.is_unknown(spec));
        for inputs in [spec.inputs.clone()].into_iter().chain(own.map(Corner::inputs)) {
            let outputs = ansatz.outputs()..ansatz.outputs() + spec.outputs.len();
            ansatz.networks.push(NetworkSpec { inputs, outputs, ..spec.clone() });
        }
    }
    let wholes = ansatz.wholes();
    let whole = |symbol| if let Symbol::Output(output, _) = symbol { Some(wholes[output].expr()) } else { None };
    ansatz.trials = plain.trials.iter().map(|trial| trial.substitute(whole)).collect();
    ansatz
}
