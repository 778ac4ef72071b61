//! Log-polar coordinates about the places of a plane where a solution may be singular.
//!
//! About a corner, a change of condition or a junction of zones, a field is a sum of powers of the
//! distance times functions of the angle; about a well it is a logarithm. In the logarithm of the
//! distance and the angle, all are smooth (Babuška and Oh 1990).

use std::f64::consts::{PI, TAU};

use porepinn_physics::{Point, TIME};
use serde::{Deserialize, Serialize};

use super::cut::{Cut, Form};
use crate::Bounds;

/// The shares of the way to another pole or circle, and to a line, that a pole's ring may reach.
const REACH: (f64, f64) = (0.47, 0.71);

/// The least ratio of the radii of a ring that is worth having.
const THINNEST: f64 = 1.5;

/// A disc or a ring in which patches have the coordinates ln r and θ.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pole {
    /// Its centre.
    pub centre: [f64; 2],
    /// Its inner radius, which is zero for a disc, those of any circles within it, and its outer radius.
    pub radii: Vec<f64>,
    /// The angles of the lines that leave its centre, ascending; a full turn starts at the first.
    pub angles: Vec<f64>,
}

impl Pole {
    pub(crate) fn outer(&self) -> f64 {
        self.radii[self.radii.len() - 1]
    }

    pub(crate) fn distance(&self, point: &Point) -> f64 {
        (point[0] - self.centre[0]).hypot(point[1] - self.centre[1])
    }

    pub(crate) fn covers(&self, point: &Point) -> bool {
        (self.radii[0]..self.outer()).contains(&self.distance(point))
    }

    /// An angle, within the pole's own full turn.
    pub(crate) fn turn(&self, angle: f64) -> f64 {
        self.angles[0] + (angle - self.angles[0]).rem_euclid(TAU)
    }

    pub(crate) fn to_chart(&self, point: &Point) -> Point {
        let angle = (point[1] - self.centre[1]).atan2(point[0] - self.centre[0]);
        [self.distance(point).ln(), self.turn(angle), 0.0, point[TIME]]
    }

    pub(crate) fn to_plane(&self, &[logarithm, angle, _, time]: &Point) -> Point {
        let (radius, (sin, cos)) = (logarithm.exp(), angle.sin_cos());
        [self.centre[0] + radius * cos, self.centre[1] + radius * sin, 0.0, time]
    }

    /// A box of the plane around a box of the chart.
    pub(crate) fn enclose(&self, Bounds { low, high }: &Bounds) -> Bounds {
        let quarters = (-8..16).map(|k| f64::from(k) * PI / 2.0).filter(|angle| (low[1]..high[1]).contains(angle));
        let corners =
            quarters.chain([low[1], high[1]]).flat_map(|angle| [low, high].map(|end| [end[0], angle, 0.0, end[TIME]]));
        Bounds::around(corners.map(|corner| self.to_plane(&corner)))
    }

    /// Its inner and outer circle.
    pub(crate) fn rims(&self) -> impl Iterator<Item = Cut> {
        let centre = [self.centre[0], self.centre[1], 0.0, 0.0];
        let radii = [self.radii[0], self.outer()].into_iter().filter(|&radius| radius > 0.0);
        radii.map(move |radius| Cut::sphere(centre, radius, vec![0, 1]))
    }

    /// The widest ring about one of the `sites` that holds only circles about it and lines through it.
    pub(crate) fn about(site: [f64; 2], sites: &[[f64; 2]], cuts: &[Cut], domain: &Bounds) -> Option<Self> {
        let (point, gap) = ([site[0], site[1], 0.0, domain.low[TIME]], 8.0 * domain.margin(0).max(domain.margin(1)));
        let apart = |other: &[f64]| (other[0] - site[0]).hypot(other[1] - site[1]);
        let (mut radii, mut angles, mut limits) = (Vec::new(), Vec::new(), Vec::new());
        for cut in cuts.iter().filter(|cut| cut.axes != [TIME]) {
            match &cut.form {
                _ if cut.axes.contains(&TIME) => return None,
                Form::Sphere { centre, radius } if apart(centre) < gap => radii.push(*radius),
                Form::Sphere { .. } => limits.push((cut.value(&point).abs(), REACH.0)),
                Form::Plane { normal, .. } => {
                    let (height, along) = (cut.value(&point), [-normal[1], normal[0]]);
                    let reach =
                        |end: &Point, axis: usize| (end[axis] - site[axis] + height * normal[axis]) / along[axis];
                    let axis = usize::from(along[1].abs() > along[0].abs());
                    let (a, b) = (reach(&cut.extent.low, axis), reach(&cut.extent.high, axis));
                    let distance = height.hypot(a.min(b).max(-a.max(b)).max(0.0));
                    if height.abs() < gap {
                        let rays = [(a.min(b), a.max(b), 1.0), (-a.max(b), -a.min(b), -1.0)].into_iter();
                        angles
                            .extend(rays.map(|(from, to, sign)| (from, to, (sign * along[1]).atan2(sign * along[0]))));
                    } else {
                        limits.push((distance, REACH.1));
                    }
                }
                Form::Level(_) => {
                    let mut reaches =
                        (0..40).map(|halvings| domain.size(0).max(domain.size(1)) / f64::from(halvings).exp2());
                    let is_clear =
                        |&reach: &f64| !cut.meets(&Bounds::from((point, point)).grown(&[reach, reach, 0.0, 0.0]));
                    limits.push((reaches.find(is_clear).unwrap_or(0.0), REACH.1));
                }
            }
        }
        radii.sort_by(f64::total_cmp);
        radii.dedup_by(|next, last| *next - *last < gap);
        let is_corner = angles.iter().any(|ray| ray.0 < gap && ray.1 > gap && ray.0 > -gap) || radii.is_empty();
        let inner = if is_corner { 0.0 } else { radii[0] };
        limits.extend(sites.iter().map(|other| (apart(other), REACH.0)).filter(|limit| limit.0 > inner + gap));
        angles.retain(|&(from, to, _)| {
            limits.extend([from, to].into_iter().filter(|&end| end > inner + gap).map(|end| (end, REACH.1)));
            from < inner + gap && to > inner + gap
        });
        let farthest = domain.size(0).max(domain.size(1));
        let mut outer =
            limits.iter().map(|(distance, share)| inner + share * (distance - inner)).fold(farthest, f64::min);
        // A circle near the outer one would leave a sliver, and the ring may not cross the outermost.
        while let Some(&next) =
            radii.iter().find(|&&radius| radius > inner && (outer..THINNEST * outer).contains(&radius))
        {
            outer = inner + REACH.1 * (next.min(outer) - inner);
            radii.retain(|&radius| radius < next);
        }
        radii.retain(|&radius| inner < radius && radius < outer);
        let mut angles: Vec<_> = angles.into_iter().map(|ray| ray.2.rem_euclid(TAU)).collect();
        angles.sort_by(f64::total_cmp);
        angles.dedup_by(|next, last| *next - *last < 1e-7);
        let first = angles.first().copied().unwrap_or(0.0);
        angles.retain(|&angle| angle > first && angle < first + TAU - 1e-7);
        angles.insert(0, first);
        let radii = [&[inner], &radii[..], &[outer]].concat();
        (outer > THINNEST * inner + 1e3 * gap).then_some(Self { centre: site, radii, angles })
    }
}

/// The places where a pole might help: the centres of circles, and the points where lines end or cross.
pub(crate) fn sites(cuts: &[Cut], domain: &Bounds) -> Vec<[f64; 2]> {
    let gap = 8.0 * domain.margin(0).max(domain.margin(1));
    let (mut sites, near) = (Vec::new(), |bounds: &Bounds| bounds.grown(&[gap; 4]));
    let lines = || cuts.iter().filter(|cut| !cut.axes.contains(&TIME));
    for cut in lines() {
        match &cut.form {
            Form::Sphere { centre, .. } => sites.push([centre[0], centre[1]]),
            Form::Plane { normal: a, .. } if cut.extent.size(0) + cut.extent.size(1) < f64::INFINITY => {
                let Bounds { low, high } = cut.extent;
                let rises = a[0] * a[1] < 0.0;
                sites.extend([
                    [low[0], if rises { low[1] } else { high[1] }],
                    [high[0], if rises { high[1] } else { low[1] }],
                ]);
            }
            Form::Plane { normal: a, .. } => {
                for other in lines() {
                    let Form::Plane { normal: b, .. } = &other.form else { continue };
                    let (middle, turn) = (domain.at(0.5), a[0] * b[1] - a[1] * b[0]);
                    let (p, q) = (cut.value(&middle), other.value(&middle));
                    let site = [middle[0] - (p * b[1] - q * a[1]) / turn, middle[1] - (q * a[0] - p * b[0]) / turn];
                    // A line across an axis gives that coordinate to the last bit.
                    let exact =
                        |axis: usize| [cut, other].iter().filter_map(|cut| cut.aligned()).find(|line| line.0 == axis);
                    let [x, y] = [0, 1].map(|axis| exact(axis).map_or(site[axis], |line| line.1));
                    let point = [x, y, 0.0, middle[TIME]];
                    sites.extend(
                        (near(&other.extent).contains(&point) && near(domain).contains(&point)).then_some([x, y]),
                    );
                }
            }
            Form::Level(_) => {}
        }
    }
    sites.sort_by(|a, b| a[0].total_cmp(&b[0]));
    let mut distinct: Vec<[f64; 2]> = Vec::new();
    for site in sites {
        let mut close = distinct.iter().rev().take_while(|other| site[0] - other[0] < gap);
        if close.all(|other| (site[1] - other[1]).abs() >= gap) {
            distinct.push(site);
        }
    }
    distinct
}
