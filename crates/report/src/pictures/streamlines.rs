//! Streamlines of a plane flow, over a map of its speed.

use porepinn_physics::{Point, TIME};

use super::maps::shading;
use super::overlay::Overlay;
use super::plane::{Grid, Plane};
use super::subject::Subject;
use crate::Figure;
use crate::draw::{Canvas, Colour, Mark, Pen, Ramp};
use crate::text::label;

/// The side of a cell that only one streamline may cross, in pixels.
const SPACING: f64 = 11.0;

/// The length of one step, in pixels.
const STEP: f64 = 3.0;

/// The most steps each way from a seed.
const MOST_STEPS: usize = 600;

/// The fewest steps of a line that is kept.
const FEWEST_STEPS: usize = 12;

type Pixel = (f64, f64);

/// A named vector, and its components.
type Vector<'a> = (&'a str, [&'a Subject<'a>; 2]);

/// For each region, its vector field or else its first flux, such as `flux_x` with `flux_y`.
fn vectors<'a>(all: &'a [Subject<'a>]) -> Vec<Vector<'a>> {
    let Some(problem) = all.first().map(|subject| subject.problem) else { return Vec::new() };
    let named = |name: &str| all.iter().find(|subject| subject.name() == name && subject.space().len() == 2);
    let fields = problem.groups.iter().filter_map(|group| match &problem.fields[group.fields.clone()] {
        [x, y] => Some((group.name.as_str(), [named(&x.name).filter(|x| x.quantity.primary)?, named(&y.name)?])),
        _ => None,
    });
    let fluxes = all.iter().filter_map(|x| {
        let name = x.name().strip_suffix(&format!("_{}", problem.axes.name(0)))?;
        Some((name, [named(x.name())?, named(&format!("{name}_{}", problem.axes.name(1)))?]))
    });
    let mut taken = std::collections::HashSet::new();
    let region = |vector: &Vector| vector.1[0].quantity.parts.first().map(|part| part.0);
    fields.chain(fluxes).filter(|vector| taken.insert(region(vector))).collect()
}

/// The flow through every region, at the last time if it changes.
pub(super) fn figure<'a>(all: &'a [Subject<'a>]) -> Option<Figure> {
    let vectors = vectors(all);
    let first = vectors.first()?.1[0];
    let mut whole = first.quantity.clone();
    whole.parts = vectors.iter().flat_map(|vector| vector.1[0].quantity.parts.clone()).collect();
    let extent = Subject::new(first.run, &whole);
    let plane = Plane::new(&extent, [0, 1], [0.0, 0.0, 0.0, extent.bounds.1[TIME]], 420.0);
    let component = |axis: usize| {
        let of = |subject: &Subject, points: &[Point]| -> Vec<f64> {
            subject.fit(points).iter().map(|&value| whole.unit.from_si(subject.quantity.unit.to_si(value))).collect()
        };
        let merge = |a: Vec<f64>, b: Vec<f64>| a.iter().zip(b).map(|(&a, b)| if a.is_nan() { b } else { a }).collect();
        plane.sample(4900, |points| vectors.iter().map(|vector| of(vector.1[axis], points)).reduce(merge))
    };
    let flow = Flow { plane: &plane, x: component(0)?, y: component(1)? };
    let speeds = flow.x.values.iter().zip(&flow.y.values).map(|(x, y)| x.hypot(*y));
    let shading = shading(label("speed", &whole.unit), Ramp::Value, vectors.len() > 1, speeds)?;
    let image = plane.image(&shading, &flow.x, |place| flow.x.at(place).hypot(flow.y.at(place)));
    let lines = flow.lines();
    let lines = lines.iter().flat_map(|line| [line.clone(), arrow(line)]);
    let lines = lines.map(|line| line.into_iter().map(|pixel| plane.coordinates(flow.place(pixel))).collect());
    let mut canvas = Canvas::new("Streamlines");
    Overlay::regions(&plane).draw(
        &mut canvas,
        &plane,
        vec![image, Mark::Lines(Pen::thin(Colour::WHITE), lines.collect())],
    );
    canvas.bar(&shading);
    let names: Vec<_> = vectors.iter().map(|vector| vector.0).collect();
    let caption = format!("The lines follow {}. Their spacing says nothing of the speed.", names.join(" and "));
    Some(canvas.figure("streamlines", &caption))
}

/// The head of an arrow at the middle of a line.
fn arrow(line: &[Pixel]) -> Vec<Pixel> {
    let (from, tip) = (line[line.len() / 2 - 1], line[line.len() / 2]);
    let (x, y) = (from.0 - tip.0, from.1 - tip.1);
    let barb = |side: f64| (tip.0 + 1.5 * x - side * y, tip.1 + 1.5 * y + side * x);
    vec![barb(0.8), tip, barb(-0.8)]
}

/// A flow on a plane, traced in pixels from its bottom left corner.
struct Flow<'a> {
    plane: &'a Plane<'a>,
    x: Grid,
    y: Grid,
}

impl Flow<'_> {
    fn place(&self, (x, y): Pixel) -> (f64, f64) {
        (x / self.plane.frame.size.0, y / self.plane.frame.size.1)
    }

    /// A move of `length` pixels along the flow at a pixel; none outside it or where it is still.
    fn heading(&self, pixel: Pixel, length: f64) -> Option<Pixel> {
        let (place, (min, max), size) = (self.place(pixel), self.plane.subject.bounds, self.plane.frame.size);
        let x = self.x.at(place) * size.0 / (max[0] - min[0]);
        let y = self.y.at(place) * size.1 / (max[1] - min[1]);
        let factor = length / x.hypot(y);
        (factor.is_normal() && self.plane.holds(place)).then_some((factor * x, factor * y))
    }

    /// Follows the flow by the midpoint rule, until it leaves, stops or enters a cell in `taken`.
    fn trace(&self, mut at: Pixel, length: f64, taken: &mut Vec<(i32, i32)>) -> Vec<Pixel> {
        let mut line = Vec::new();
        while line.len() < MOST_STEPS {
            let Some(half) = self.heading(at, length / 2.0) else { break };
            let Some(step) = self.heading((at.0 + half.0, at.1 + half.1), length) else { break };
            let next = (at.0 + step.0, at.1 + step.1);
            let turns_back = half.0 * step.0 + half.1 * step.1 < 0.0;
            if turns_back || cell(next) != cell(at) && taken.contains(&cell(next)) {
                break;
            }
            taken.extend((cell(next) != cell(at)).then_some(cell(next)));
            at = next;
            line.push(at);
        }
        line
    }

    /// Lines that fill the plane about evenly.
    fn lines(&self) -> Vec<Vec<Pixel>> {
        let (columns, rows) = cell(self.plane.frame.size);
        let (mut taken, mut lines) = (Vec::new(), Vec::new());
        // Long lines go first, so that short ones only fill the gaps.
        for fewest in [5 * FEWEST_STEPS, FEWEST_STEPS] {
            for seed in (0..rows).flat_map(|row| (0..columns).map(move |column| (column, row))) {
                if taken.contains(&seed) {
                    continue;
                }
                let (before, start) =
                    (taken.len(), ((f64::from(seed.0) + 0.5) * SPACING, (f64::from(seed.1) + 0.5) * SPACING));
                taken.push(seed);
                let upstream = self.trace(start, -STEP, &mut taken).into_iter().rev();
                let line: Vec<_> = upstream.chain([start]).chain(self.trace(start, STEP, &mut taken)).collect();
                if line.len() < fewest { taken.truncate(before) } else { lines.push(line) }
            }
        }
        lines
    }
}

fn cell((x, y): Pixel) -> (i32, i32) {
    ((x / SPACING) as i32, (y / SPACING) as i32)
}
