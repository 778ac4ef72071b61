//! What can be predicted and observed, and the readings of it.

use std::sync::Arc;

use porepinn_expr::Expr;
use porepinn_geometry::{Point, Sample, TIME};
use porepinn_units::Unit;
use serde::{Deserialize, Serialize};

use super::Problem;

/// One contribution to a sum: a weight times a part of the quantity, at a point.
#[derive(Clone, Copy, Debug)]
pub struct Tap {
    /// Which part.
    pub part: usize,
    /// Where it is evaluated.
    pub sample: Sample,
    /// Its weight.
    pub weight: f64,
}

impl Tap {
    /// A tap at a point that needs no normal.
    pub fn new(part: usize, point: Point, weight: f64) -> Self {
        Self { part, sample: Sample { point, normal: [0.0; 3] }, weight }
    }
}

/// Lists the taps whose sum is the quantity at a point: a quadrature, or a superposition.
pub type Stencil = Arc<dyn Fn(&Point, &mut Vec<Tap>) + Send + Sync>;

/// A field, or something derived from fields.
#[derive(Clone)]
pub struct Quantity {
    /// Its name.
    pub name: String,
    /// The unit that users give and get it in.
    pub unit: Unit,
    /// The axes that it depends on.
    pub axes: Vec<usize>,
    /// Its expressions, each with the region where it holds.
    pub parts: Vec<(usize, Expr)>,
    /// How the parts add up. Without one, it is the part whose region holds the point.
    pub stencil: Option<Stencil>,
    /// Whether predictions include it unasked.
    pub primary: bool,
    /// Other headers that mean it, each with the sign to apply: a fall in head is a drawdown.
    pub aliases: Vec<(String, f64)>,
    /// Whether it is known to be positive, so that negative readings count the other way.
    pub positive: bool,
    /// The size in SI that no reading of it can exceed.
    pub largest: Option<f64>,
    /// The parameter from which it counts, where readings under an alias of opposite sign are levels.
    pub datum: Option<String>,
}

impl Quantity {
    /// Whether it varies in space.
    pub fn is_spatial(&self) -> bool {
        self.axes.first() == Some(&0)
    }

    /// Whether it has a value at a point.
    pub fn exists(&self, problem: &Problem, point: &Point) -> bool {
        self.part(problem, point).is_some()
    }

    fn part(&self, problem: &Problem, point: &Point) -> Option<usize> {
        let holds = |&(region, _): &(usize, Expr)| !self.is_spatial() || problem.regions[region].shape.contains(point);
        let timely = !self.axes.contains(&TIME) || problem.axes.spans(point);
        self.parts.iter().position(holds).filter(|_| timely)
    }

    /// Adds its taps at a point; none where it does not exist.
    pub fn taps(&self, problem: &Problem, point: &Point, taps: &mut Vec<Tap>) {
        match (self.part(problem, point), &self.stencil) {
            (None, _) => {}
            (Some(_), Some(stencil)) => stencil(point, taps),
            (Some(part), None) => taps.push(Tap::new(part, *point, 1.0)),
        }
    }

    /// An expression in one region, with no name or unit, for the solver's own use.
    pub fn of(problem: &Problem, region: usize, expr: Expr) -> Self {
        Self {
            name: String::new(),
            unit: Unit::none(),
            axes: problem.axes.present(),
            parts: vec![(region, expr)],
            stencil: None,
            primary: false,
            aliases: Vec::new(),
            positive: false,
            largest: None,
            datum: None,
        }
    }
}

/// Observed values of one quantity, in SI.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Readings {
    /// The quantity's name.
    pub quantity: String,
    /// Where each was taken.
    pub points: Vec<Point>,
    /// The values.
    pub values: Vec<f64>,
    /// The standard deviation of each one's noise, if known; zero declares it exact.
    pub sigma: Option<Vec<f64>>,
}

impl Readings {
    /// Those whose rows pass a test.
    pub fn select(&self, is_kept: impl Fn(usize) -> bool) -> Self {
        fn pick<T: Copy>(items: &[T], rows: &[usize]) -> Vec<T> {
            rows.iter().map(|&row| items[row]).collect()
        }
        let rows: Vec<_> = (0..self.values.len()).filter(|&row| is_kept(row)).collect();
        let (points, values) = (pick(&self.points, &rows), pick(&self.values, &rows));
        Self {
            quantity: self.quantity.clone(),
            points,
            values,
            sigma: self.sigma.as_ref().map(|sigma| pick(sigma, &rows)),
        }
    }

    /// All but some rows, which are in order.
    pub fn without(&self, rows: &[usize]) -> Self {
        self.select(|row| rows.binary_search(&row).is_err())
    }

    /// Whether they are declared to have no noise.
    pub fn are_exact(&self) -> bool {
        self.sigma.as_ref().is_some_and(|sigma| sigma.iter().all(|&sigma| sigma == 0.0))
    }

    /// The stated noise of each, if there is any. A reading declared exact among noisy ones gets a
    /// thousandth of the noisiest.
    pub fn stated_noise(&self) -> Option<Vec<f64>> {
        let sigma = self.sigma.as_ref().filter(|_| !self.are_exact())?;
        let floor = 1e-3 * sigma.iter().copied().fold(0.0, f64::max);
        Some(sigma.iter().map(|&sigma| if sigma > 0.0 { sigma } else { floor }).collect())
    }
}
