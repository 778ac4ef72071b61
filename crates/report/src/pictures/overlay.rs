//! What is drawn over a map: the edges of regions and of what is observed, and the readings.

use porepinn_physics::{Shape, TIME};

use super::plane::Plane;
use super::subject::{LEFT_OUT, Reading};
use crate::chart::{MOST_POINTS, dot_size, thin};
use crate::draw::{Canvas, Colour, Mark, Pen};

/// The most readings on one map; more would hide it.
const MOST_DOTS: usize = 160;

/// A slice shows the readings that are nearer to it than this share of the domain.
const NEAR: f64 = 0.03;

/// The cells along each side of a plane in which the edges of a cut are sought.
const CELLS: usize = 100;

/// Marks, each with its name in the legend.
pub(super) struct Overlay(Vec<(&'static str, Mark)>);

impl Overlay {
    /// The edges of the quantity's regions.
    pub fn regions(plane: &Plane) -> Self {
        let lines = plane.subject.regions().flat_map(|region| edges(plane, &region.shape));
        Self(vec![("", Mark::Lines(Pen::thin(Colour::INK), lines.collect()))])
    }

    /// Those, the observed part and the readings.
    pub fn full(plane: &Plane) -> Self {
        let Self(mut marks) = Self::regions(plane);
        let seen: Vec<_> =
            plane.subject.regions().flat_map(|region| &region.observed).flat_map(|shape| edges(plane, shape)).collect();
        if !seen.is_empty() {
            marks.extend(
                Mark::cased(1.2, true, |pen| Mark::Lines(pen, seen.clone())).map(|mark| ("observed region", mark)),
            );
        }
        let places = places_read(plane, &plane.subject.readings);
        if !places.is_empty() {
            let dots = Mark::cased(0.6 * dot_size(places.len()), false, |pen| Mark::Dots(pen, places.clone()));
            marks.extend(dots.map(|mark| ("readings", mark)));
        }
        let gross = places_read(plane, &plane.subject.outliers);
        marks.extend(
            (!gross.is_empty())
                .then(|| (LEFT_OUT, Mark::Dots(Pen { colour: Colour::nth(1), width: 8.0, dashed: false }, gross))),
        );
        Self(marks)
    }

    /// Adds the plane to a figure, with this over the marks in `under`.
    pub fn draw(&self, canvas: &mut Canvas, plane: &Plane, mut under: Vec<Mark>) {
        self.0.iter().for_each(|(name, mark)| canvas.key(name, mark));
        under.extend(self.0.iter().map(|entry| entry.1.clone()));
        canvas.panel(&plane.subject.place(&plane.through, &plane.fixed()), &plane.frame, &under);
    }
}

fn places_read(plane: &Plane, readings: &[Reading]) -> Vec<(f64, f64)> {
    let (subject, [across, up]) = (plane.subject, plane.axes);
    let (cut, (min, max)) = (plane.fixed(), subject.bounds);
    let points = thin(readings, 30 * MOST_DOTS).into_iter().map(|reading| reading.0);
    let near = points.filter(|point| {
        cut.iter()
            .all(|&axis| axis == TIME || (point[axis] - plane.through[axis]).abs() < NEAR * (max[axis] - min[axis]))
    });
    let mut known = std::collections::HashSet::new();
    let places = near.map(|point| (subject.coordinate(&point, across), subject.coordinate(&point, up)));
    thin(&places.filter(|place| known.insert((place.0.to_bits(), place.1.to_bits()))).collect::<Vec<_>>(), MOST_DOTS)
}

/// Where a shape's boundary meets the plane.
fn edges(plane: &Plane, shape: &Shape) -> Vec<Vec<(f64, f64)>> {
    if shape.dimension() != 2 {
        return cell_edges(plane, shape);
    }
    let units = &plane.subject.problem.axes.units;
    let convert = |[x, y]: [f64; 2]| (units[0].from_si(x), units[1].from_si(y));
    shape.outlines().into_iter().map(|line| thin(&line, MOST_POINTS).into_iter().map(convert).collect()).collect()
}

/// The straight runs of sides that part cells inside a shape from cells outside it.
fn cell_edges(plane: &Plane, shape: &Shape) -> Vec<Vec<(f64, f64)>> {
    let share = |cells: f64| cells / CELLS as f64;
    let centre = |cell: usize| (share((cell % CELLS) as f64 + 0.5), share((cell / CELLS) as f64 + 0.5));
    let inside: Vec<_> = (0..CELLS * CELLS).map(|cell| shape.contains(&plane.point(centre(cell)))).collect();
    let mut lines = Vec::new();
    for upright in [true, false] {
        let ordered = |line: usize, along: usize| if upright { (line, along) } else { (along, line) };
        let is_inside = |(column, row): (usize, usize)| inside[row * CELLS + column];
        let corner = |(column, row): (usize, usize)| plane.coordinates((share(column as f64), share(row as f64)));
        for line in 1..CELLS {
            let parts = |&along: &usize| is_inside(ordered(line - 1, along)) != is_inside(ordered(line, along));
            let sides: Vec<_> = (0..CELLS).filter(parts).collect();
            let ends = sides.chunk_by(|a, b| a + 1 == *b).map(|run| [run[0], run[0] + run.len()]);
            lines.extend(ends.map(|ends| ends.map(|along| corner(ordered(line, along))).to_vec()));
        }
    }
    lines
}
