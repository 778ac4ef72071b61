//! The faces that a patch shares with another, and those on its outline.

use std::array::from_fn;
use std::f64::consts::{PI, TAU};

use porepinn_physics::{Point, Sample, TIME};

use super::Layout;
use super::cover::counts;
use super::scan::{Scan, Sheet};
use crate::basis::Rule;
use crate::{Bounds, Degree, Patch, Window};

/// A smooth piece of a patch's outline.
#[derive(Clone)]
pub(crate) struct Face {
    /// In the patch's coordinates.
    pub rule: Rule,
    /// The same points in those of the patch beyond, if there is one.
    pub beyond: Vec<Point>,
    /// Out of the patch, in the problem's coordinates.
    pub normals: Vec<Point>,
    /// The axis that it lies across.
    pub across: usize,
    /// The degree of the polynomials that it can tell apart.
    pub degree: Degree,
    /// A point by which to tell which boundary it lies on.
    pub probe: Sample,
}

impl Face {
    fn new(window: &Window, patch: &Patch, Sheet { axis, rule, normals }: Sheet, mut degree: Degree) -> Option<Self> {
        if rule.counts.is_none() {
            let spatial = degree[..TIME].iter().copied().max().unwrap_or(0);
            degree[..TIME].iter_mut().filter(|degree| **degree > 0).for_each(|degree| *degree = spatial);
        }
        degree[axis] = 0;
        let middle = rule.points.len() / rule.counts.map_or(degree[TIME].into(), |counts| counts[TIME]).max(1) / 2;
        let mut point = *rule.points.get(middle)?;
        if let Some(pole) = patch.pole.filter(|_| axis == 1) {
            // Near the centre every line would pass for the right one.
            point[0] = point[0].max(window.poles[pole].radii[1].ln() - 1.0);
        }
        let probe = Sample { point: window.place(patch, &point), normal: from_fn(|axis| normals[middle][axis]) };
        Some(Self { beyond: rule.points.clone(), rule, normals, across: axis, degree, probe })
    }

    /// Its first edge in time.
    pub fn at_start(&self, start: f64) -> Self {
        let (mut edge, first) = (self.clone(), self.rule.points[0][TIME]);
        let count = self.rule.points.iter().take_while(|point| point[TIME] == first).count();
        edge.rule.points.truncate(count);
        edge.rule.weights.truncate(count);
        edge.rule.points.iter_mut().for_each(|point| point[TIME] = start);
        edge.rule.counts.iter_mut().for_each(|counts| counts[TIME] = 1);
        (edge.degree[TIME], edge.rule.times) = (0, 1);
        edge
    }
}

/// The unit normal along an axis of a patch's coordinates. What rounding leaves of a zero is dropped.
fn normal(patch: &Patch, axis: usize, sign: f64, point: &Point) -> Point {
    let (sin, cos) = point[1].sin_cos();
    let normal = match (patch.pole, axis) {
        (Some(_), 0) => [cos, sin, 0.0, 0.0],
        (Some(_), 1) => [-sin, cos, 0.0, 0.0],
        _ => from_fn(|other| f64::from(other == axis)),
    };
    normal.map(|part| if part.abs() < 1e-14 { 0.0 } else { sign * part })
}

fn moved(point: &Point, by: &Point) -> Point {
    from_fn(|axis| point[axis] + by[axis])
}

impl Layout<'_> {
    /// Whether a point of a patch's box belongs to the patch.
    fn has(&self, window: &Window, patch: &Patch, point: &Point) -> bool {
        patch.trimmed.is_none() || self.holds(&window.poles, &patch.zone, point)
    }

    /// A `side` of a patch's box, which faces along an axis by `sign`, where the patch has it and a `neighbour` too.
    fn side(
        &self,
        window: &Window,
        patch: &Patch,
        side: Bounds,
        (axis, sign): (usize, f64),
        neighbour: Option<(&Patch, Point)>,
    ) -> Option<Face> {
        let both =
            || [(patch, [0.0; 4], -sign)].into_iter().chain(neighbour.map(|(other, shift)| (other, shift, sign)));
        let degree = from_fn(|axis| both().map(|(patch, ..)| patch.degree()[axis]).max().unwrap_or(0));
        let mut rule = Rule::tensor(&side, counts(degree, false));
        if both().any(|(patch, ..)| patch.trimmed.is_some()) {
            let keep = |point: &Point| {
                both().all(|(patch, mut shift, sign)| {
                    shift[axis] += sign * 16.0 * patch.bounds.margin(axis);
                    self.has(window, patch, &moved(point, &shift))
                })
            };
            let reach = from_fn(|other| if other == axis { 16.0 * patch.bounds.margin(axis) } else { 0.0 });
            rule =
                Scan::new(side, &self.cuts_in(&window.poles, &side.grown(&reach))).volume(counts(degree, true), keep);
        }
        let normals = rule.points.iter().map(|point| normal(patch, axis, sign, point)).collect();
        let mut face = Face::new(window, patch, Sheet { axis, rule, normals }, degree)?;
        face.beyond.iter_mut().for_each(|point| *point = moved(point, &neighbour.map_or([0.0; 4], |other| other.1)));
        Some(face)
    }

    /// The arcs of a pole's rim that a patch about it shares with a patch outside its ring.
    fn rim(&self, window: &Window, patch: &Patch, other: &Patch) -> Vec<Face> {
        let (Some(pole), Bounds { low, high }) = (patch.pole.map(|pole| &window.poles[pole]), patch.bounds) else {
            return Vec::new();
        };
        let times = (low[TIME].max(other.bounds.low[TIME]), high[TIME].min(other.bounds.high[TIME]));
        let mut degree: Degree = from_fn(|axis| patch.degree()[axis].max(other.degree()[axis]));
        degree[1] = degree[1].max(other.degree()[0]);
        let mut faces = Vec::new();
        for (radius, depth, sign) in [(pole.radii[0], low[0], -1.0), (pole.outer(), high[0], 1.0)] {
            if radius == 0.0 || depth != radius.ln() || (patch.duration() > 0.0 && times.0 >= times.1) {
                continue;
            }
            let mut angles = vec![low[1], high[1]];
            for (axis, end) in [0, 1].into_iter().flat_map(|axis| [(axis, other.bounds.low), (axis, other.bounds.high)])
            {
                let half = ((end[axis] - pole.centre[axis]) / radius).acos();
                let crossings = [-half, half].map(|angle| pole.turn(angle + axis as f64 * PI / 2.0));
                angles.extend(crossings.into_iter().filter(|angle| (low[1]..high[1]).contains(angle)));
            }
            angles.sort_by(f64::total_cmp);
            for &[from, to] in angles.array_windows().filter(|[from, to]| to - from > 1e-7) {
                let arc = Bounds { low: [depth, from, 0.0, times.0], high: [depth, to, 0.0, times.1] };
                let middle = arc.at(0.47);
                let is_shared = other.bounds.contains(&pole.to_plane(&middle))
                    && self.holds(
                        &window.poles,
                        &other.zone,
                        &pole.to_plane(&moved(&middle, &[sign * 1e-6, 0.0, 0.0, 0.0])),
                    );
                let rule = if is_shared { Rule::tensor(&arc, counts(degree, false)) } else { Rule::default() };
                let normals = rule.points.iter().map(|point| normal(patch, 0, sign, point)).collect();
                faces.extend(Face::new(window, patch, Sheet { axis: 0, rule, normals }, degree));
            }
        }
        faces.iter_mut().flat_map(|face| &mut face.beyond).for_each(|point| *point = pole.to_plane(point));
        faces
    }

    /// The faces between a patch and another, which lies `shift` away.
    pub(crate) fn contact(&self, window: &Window, patch: &Patch, other: &Patch, shift: Point) -> Vec<Face> {
        match (patch.pole, other.pole) {
            (None, None) => self.contact_in_chart(window, patch, other, shift),
            _ if shift != [0.0; 4] => Vec::new(),
            (Some(a), Some(b)) => {
                let turns = [-TAU, 0.0, TAU].into_iter().filter(|_| a == b);
                turns.flat_map(|turn| self.contact_in_chart(window, patch, other, [0.0, turn, 0.0, 0.0])).collect()
            }
            (Some(_), None) => self.rim(window, patch, other),
            (None, Some(_)) => {
                let reverse = |mut face: Face| {
                    std::mem::swap(&mut face.rule.points, &mut face.beyond);
                    face.normals.iter_mut().for_each(|normal| *normal = normal.map(|part| -part));
                    face.probe.normal = face.probe.normal.map(|part| -part);
                    face
                };
                self.rim(window, other, patch).into_iter().map(reverse).collect()
            }
        }
    }

    fn contact_in_chart(&self, window: &Window, patch: &Patch, other: &Patch, shift: Point) -> Vec<Face> {
        let gaps = if patch.pole.is_some() { [0.0, 1e-9, 0.0, 0.0] } else { window.margins() };
        let (own, far) = (patch.bounds, other.bounds.shifted(&shift.map(|part| -part)));
        let Some(mut common) = own.common(&far.grown(&gaps)) else { return Vec::new() };
        let is_flat = |&axis: &usize| common.size(axis) <= 2.0 * gaps[axis];
        let flat: Vec<_> = self.atlas.axes().filter(is_flat).collect();
        for axis in self.atlas.axes().filter(|axis| !flat.contains(axis)) {
            common = common.with(axis, own.low[axis].max(far.low[axis]), own.high[axis].min(far.high[axis]));
        }
        match flat[..] {
            [axis] => {
                let (at, sign) = if far.high[axis] > own.high[axis] + gaps[axis] {
                    (own.high[axis], 1.0)
                } else {
                    (own.low[axis], -1.0)
                };
                self.side(window, patch, common.with(axis, at, at), (axis, sign), Some((other, shift)))
                    .into_iter()
                    .collect()
            }
            [] if patch.trimmed.is_some() => {
                let mut faces = self.sheets(window, patch, common, other.degree(), |point| {
                    self.has(window, other, &moved(point, &shift))
                });
                faces.iter_mut().flat_map(|face| &mut face.beyond).for_each(|point| *point = moved(point, &shift));
                faces
            }
            _ => Vec::new(),
        }
    }

    /// The parts of cuts in a box at which a patch ends, and beyond which points pass a test.
    fn sheets(
        &self,
        window: &Window,
        patch: &Patch,
        bounds: Bounds,
        least: Degree,
        is_beyond: impl Fn(&Point) -> bool,
    ) -> Vec<Face> {
        let (degree, cuts) =
            (from_fn(|axis| patch.degree()[axis].max(least[axis])), self.cuts_in(&window.poles, &bounds));
        let is_face = |near: &Point, far: &Point| {
            self.has(window, patch, near) && !self.has(window, patch, far) && is_beyond(far)
        };
        let sheets = Scan::new(bounds, &cuts).sheets(counts(degree, true), is_face);
        sheets.into_iter().filter_map(|sheet| Face::new(window, patch, sheet, degree)).collect()
    }

    /// The faces of a patch that may lie on the boundary of its region.
    pub(crate) fn outline(&self, window: &Window, patch: &Patch) -> Vec<Face> {
        let (bounds, shape) = (patch.bounds, &self.problem.regions[patch.zone.region].shape);
        let gaps = window.margins();
        let is_on_cut = |axis: usize, side: &Bounds| match patch.pole.map(|pole| &window.poles[pole]) {
            Some(pole) if axis == 0 => {
                side.low[0].is_finite() && pole.radii.iter().any(|radius| radius.ln() == side.low[0])
            }
            Some(pole) => pole
                .angles
                .iter()
                .any(|angle| [0.0, TAU].contains(&(side.low[1] - angle)) || side.low[1] == angle + TAU),
            None => self
                .cuts
                .iter()
                .any(|cut| cut.aligned().is_some_and(|own| own.0 == axis) && cut.extent.grown(&gaps).touches(side)),
        };
        let mut faces = Vec::new();
        for axis in self.atlas.axes().filter(|&axis| axis != TIME) {
            for (at, sign) in [(bounds.low[axis], -1.0), (bounds.high[axis], 1.0)] {
                let side = Some(bounds.with(axis, at, at)).filter(|side| is_on_cut(axis, side));
                faces.extend(side.and_then(|side| self.side(window, patch, side, (axis, sign), None)));
            }
        }
        if patch.trimmed.is_some() {
            faces.extend(self.sheets(window, patch, bounds, [0; 4], |point| !shape.encloses(point)));
        }
        faces
    }
}
