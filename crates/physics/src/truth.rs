//! What a case knows of its solution. It scores runs and makes synthetic readings; no solver sees it.

use std::sync::Arc;

use porepinn_geometry::{Point, Sampler, Sequence, Surface, TIME, stream};
use rand_distr::{Distribution, StandardNormal};

use crate::case::{Layout, Synthetic};
use crate::{Error, Expr, Problem, Readings, grid};

/// A quantity at many points, for given values of the parameters.
pub(crate) type Solution = Arc<dyn Fn(&[Point], &[f64]) -> Vec<f64> + Send + Sync>;

/// The most readings that a case may make for one region.
const MAX_SYNTHETIC: usize = 10_000_000;

/// The stream of random numbers that synthetic readings use.
const STREAM: u32 = 1;

/// The known solution of a case.
#[derive(Clone, Default)]
pub struct Truth {
    pub(crate) solutions: Vec<(String, Solution)>,
    /// The closed form of each field, where the case gives one.
    pub formulas: Vec<Option<Expr>>,
    /// The true value of each parameter.
    pub parameters: Vec<f64>,
}

impl Truth {
    /// The true values of a quantity, if they are known.
    pub fn values(&self, quantity: &str, points: &[Point]) -> Option<Vec<f64>> {
        let (_, solution) = self.solutions.iter().rev().find(|entry| entry.0 == quantity)?;
        Some(solution(points, &self.parameters))
    }

    /// Readings of the solution, with noise drawn from `seed`.
    pub fn readings(&self, problem: &Problem, plan: &Synthetic, seed: u64) -> Result<Vec<Readings>, Error> {
        let mut rng = stream(seed, STREAM);
        let layouts = (0..problem.regions.len()).map(|region| points(problem, region, plan.at));
        let layouts: Vec<_> = layouts.collect::<Result<_, _>>()?;
        let read = |name: &String| {
            let quantity = &problem.quantities[problem.quantity(name)?];
            let noise = plan.noise.as_ref().map_or(Ok(0.0), |noise| noise.to_si(&quantity.unit))?;
            if noise < 0.0 {
                return Err(Error::new(format!("`noise` is {noise}; give zero or more")));
            }
            let points: Vec<Point> = match quantity.is_spatial() {
                true => quantity.parts.iter().flat_map(|part| layouts[part.0].clone()).collect(),
                false => {
                    let mut times: Vec<_> = layouts[0].iter().map(|p| [0.0, 0.0, 0.0, p[TIME]]).collect();
                    times.dedup();
                    times
                }
            };
            let mut values = self.values(name, &points).ok_or_else(|| {
                Error::new(format!("`synthetic` reads `{name}`, which has no known solution; add it to `solution`"))
                    .at(name)
            })?;
            if let Some(bad) = values.iter().position(|value| !value.is_finite()) {
                let point = &points[bad][..];
                return Err(Error::new(format!("the known solution for `{name}` is not finite at {point:?}")));
            }
            for value in &mut values {
                let draw: f64 = StandardNormal.sample(&mut rng);
                *value += noise * draw;
            }
            Ok(Readings { quantity: name.clone(), sigma: Some(vec![noise; points.len()]), points, values })
        };
        plan.fields.iter().map(read).collect()
    }
}

/// The same points for every seed: where instruments stand is part of the case.
fn points(problem: &Problem, region: usize, layout: Layout) -> Result<Vec<Point>, Error> {
    let region = &problem.regions[region];
    let shape = region.observed.as_ref().unwrap_or(&region.shape);
    let axes = problem.axes.present();
    let count = match layout {
        Layout::Grid(side) => side.saturating_pow(axes.len() as u32),
        Layout::Boundary(count) | Layout::Scattered(count) => count,
    };
    if !(1..=MAX_SYNTHETIC).contains(&count) {
        return Err(Error::new(format!("`synthetic` asks for {count} points; give 1 to {MAX_SYNTHETIC}")));
    }
    let timed = problem.axes.time.is_some();
    let mut sampler = Sampler { sequence: Sequence::Sobol, graded: false, timed, rng: stream(0, STREAM) };
    let mut points = match layout {
        Layout::Scattered(_) => shape.sample(count, &mut sampler),
        Layout::Boundary(_) => {
            let boundary = Surface::named(shape, &["boundary"]).map_err(Error::new)?;
            boundary.sample(count, &mut sampler).into_iter().map(|sample| sample.point).collect()
        }
        Layout::Grid(side) => {
            let (min, mut max) = shape.bounds();
            max[TIME] = 1.0;
            grid((min, max), &axes, &[side; 4])
        }
    };
    points.retain(|point| shape.contains(point) && region.shape.contains(point));
    let (start, end) = problem.axes.time.unwrap_or_default();
    points.iter_mut().for_each(|point| point[TIME] = start + (end - start) * point[TIME]);
    Ok(points)
}
