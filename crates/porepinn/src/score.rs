//! Errors against what a case knows of its solution. The solver never sees them.

use porepinn_physics::case::Measure;
use porepinn_physics::{Point, Problem, Quantity, TIME, grid};
use porepinn_solver::{Recipe, Surrogate, predict};
use rayon::prelude::*;
use serde::Serialize;

use crate::Setup;

/// The points along each axis of the grid on which the papers' recipes are scored, by number of axes.
const SIDES: [usize; 5] = [1, 101, 101, 21, 11];

/// The scattered points at which `auto` is scored, which no wave or narrow feature can fall between
/// as it can on a grid; and those of a quantity that is a sum of many values.
const COUNTS: (usize, usize) = (10_000, 2000);

/// The most points of such a sum at which a step is scored.
const IN_PASSING: usize = 200;

/// Measures of one error, in the quantity's unit.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Errors {
    /// The root mean square.
    pub rms: f64,
    /// That, over the root mean square of the truth.
    pub relative_l2: f64,
    /// The largest.
    pub max: f64,
    /// The mean square.
    pub mean_square: f64,
    /// The mean size.
    pub mean_absolute: f64,
}

impl Errors {
    /// From each point's squared error and squared truth. NaN anywhere gives NaN throughout.
    fn of<'a>(squares: impl Iterator<Item = &'a Squares>) -> Option<Self> {
        let (mut count, mut square, mut size, mut truth, mut max) = (0.0, 0.0, 0.0, 0.0, 0.0_f64);
        for point in squares {
            (count, square, size) = (count + 1.0, square + point.error, size + point.error.sqrt());
            (truth, max) = (truth + point.truth, max.max(point.error));
        }
        (count > 0.0).then(|| Self {
            rms: (square / count).sqrt(),
            relative_l2: (square / truth).sqrt(),
            max: if square.is_nan() { square } else { max.sqrt() },
            mean_square: square / count,
            mean_absolute: size / count,
        })
    }

    /// One of the measures.
    pub fn by(&self, measure: Measure) -> f64 {
        match measure {
            Measure::Rms => self.rms,
            Measure::RelativeL2 => self.relative_l2,
        }
    }
}

/// The errors of a quantity, or of the length of a vector's error.
#[derive(Clone, Debug, Serialize)]
pub struct Score {
    /// Its name.
    #[serde(skip)]
    pub name: String,
    /// On the unseen part, which is everything unless the case has an `observed` one.
    #[serde(flatten)]
    pub errors: Errors,
    /// On the observed part.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub observed: Option<Errors>,
    /// On both.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub whole: Option<Errors>,
}

#[derive(Clone, Copy)]
struct Squares {
    error: f64,
    truth: f64,
    seen: bool,
}

fn score(name: &str, squares: &[Squares]) -> Option<Score> {
    let part = |seen| Errors::of(squares.iter().filter(|point| point.seen == seen));
    let (observed, whole) = (part(true), Errors::of(squares.iter())?);
    Some(Score { name: name.into(), errors: part(false).unwrap_or(whole), observed, whole: observed.and(Some(whole)) })
}

struct Known<'a> {
    quantity: &'a Quantity,
    points: Vec<Point>,
    values: Vec<f64>,
    seen: Vec<bool>,
}

/// The known values of a case.
pub(crate) struct Scorer<'a> {
    problem: &'a Problem,
    known: Vec<Known<'a>>,
}

/// The measure that suits a problem: the RMS on its unseen part if it has one, else relative L2.
pub(crate) fn natural_measure(problem: &Problem) -> Measure {
    if problem.regions.iter().any(|region| region.observed.is_some()) { Measure::Rms } else { Measure::RelativeL2 }
}

impl<'a> Scorer<'a> {
    pub fn new(setup: &'a Setup) -> Self {
        let problem = &setup.problem;
        let known = |quantity: &'a Quantity| {
            let (points, values) = match setup.inputs.reference.iter().find(|table| table.quantity == quantity.name) {
                Some(table) => (table.points.clone(), table.values.clone()),
                None => {
                    setup.truth.values(&quantity.name, &[]).filter(|_| quantity.primary)?;
                    let bounds = problem.joint_bounds(quantity.parts.iter().map(|part| part.0));
                    let count = if quantity.stencil.is_some() { COUNTS.1 } else { COUNTS.0 };
                    let mut points = match setup.settings.recipe.unwrap_or_default() {
                        Recipe::Auto => problem.scatter(quantity, count.min(200_usize.pow(quantity.axes.len() as u32))),
                        _ => grid(bounds, &quantity.axes, &[SIDES[quantity.axes.len()]; 4]),
                    };
                    points.retain(|point| quantity.exists(problem, point));
                    let values = points.par_chunks(512).filter_map(|points| setup.truth.values(&quantity.name, points));
                    let values: Vec<_> = values.flatten_iter().collect();
                    points.into_iter().zip(values).filter(|entry| entry.1.is_finite()).unzip()
                }
            };
            let is_seen =
                |point| quantity.is_spatial() && quantity.parts.iter().any(|part| problem.is_observed(part.0, point));
            Some(Known { quantity, seen: points.iter().map(is_seen).collect(), points, values })
        };
        Self { problem, known: problem.quantities.iter().filter_map(known).collect() }
    }

    /// At every `stride`-th point.
    fn squares(&self, known: &Known, surrogate: &Surrogate, stride: usize) -> Vec<Squares> {
        let points: Vec<_> = known.points.iter().copied().step_by(stride).collect();
        let (fit, unit) = (predict(self.problem, surrogate, known.quantity, &points), &known.quantity.unit);
        let point = |(fit, (&value, &seen)): (f64, (&f64, &bool))| Squares {
            error: unit.from_si(fit - value).powi(2),
            truth: unit.from_si(value).powi(2),
            seen,
        };
        fit.into_iter().zip(known.values.iter().zip(&known.seen).step_by(stride)).map(point).collect()
    }

    /// The errors of each known quantity, then of each vector; and the error of the worst field.
    pub fn scores(&self, surrogate: &Surrogate) -> (Vec<Score>, Option<f64>) {
        let all: Vec<_> = self.known.iter().map(|known| (known, self.squares(known, surrogate, 1))).collect();
        let vector = |group: &porepinn_physics::Group| {
            let component =
                |field: usize| all.iter().find(|entry| entry.0.quantity.name == self.problem.fields[field].name);
            let components: Vec<_> = group.fields.clone().map(component).collect::<Option<_>>()?;
            let (first, mut sum) = components[0].clone();
            for (known, squares) in &components[1..] {
                (known.points == first.points).then_some(())?;
                for (sum, point) in sum.iter_mut().zip(squares) {
                    (sum.error, sum.truth) = (sum.error + point.error, sum.truth + point.truth);
                }
            }
            score(&group.name, &sum)
        };
        let vectors = self.problem.groups.iter().filter(|group| group.fields.len() > 1).filter_map(vector);
        let scores =
            all.iter().filter_map(|(known, squares)| score(&known.quantity.name, squares)).chain(vectors).collect();
        (scores, self.worst(|index| all[index].1.clone()))
    }

    /// The error of the worst field, at fewer points where those are dear.
    pub fn worst_in_passing(&self, surrogate: &Surrogate) -> Option<f64> {
        let stride = |known: &Known| {
            if known.quantity.stencil.is_some() { known.points.len().div_ceil(IN_PASSING).max(1) } else { 1 }
        };
        self.worst(|index| self.squares(&self.known[index], surrogate, stride(&self.known[index])))
    }

    /// A field that is zero throughout has no relative error, and counts by its RMS.
    fn worst(&self, squares: impl Fn(usize) -> Vec<Squares>) -> Option<f64> {
        let spatial = self.known.iter().any(|known| known.quantity.axes != [TIME]);
        let fields = (0..self.known.len()).filter(|&index| self.known[index].quantity.is_spatial() == spatial);
        let errors = fields.filter_map(|index| score("", &squares(index))).map(|score| score.errors);
        let measured = |errors: Errors| {
            Some(errors.by(natural_measure(self.problem))).filter(|e| e.is_finite()).unwrap_or(errors.rms)
        };
        errors.map(measured).max_by(|a, b| a.abs().total_cmp(&b.abs()))
    }
}
