//! What can be predicted and observed, and the readings of it.

use std::sync::Arc;

use porepinn_expr::Expr;
use porepinn_geometry::{Point, Sample};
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
}

impl Quantity {
    /// Whether it varies in space.
    pub fn is_spatial(&self) -> bool {
        self.axes.first() == Some(&0)
    }

    /// Adds its taps at a point. Returns false, adding none, if it does not exist there.
    pub fn taps(&self, problem: &Problem, point: &Point, taps: &mut Vec<Tap>) -> bool {
        let holds = |&(region, _): &(usize, Expr)| {
            !self.is_spatial() || problem.regions[region].shape.contains(point)
        };
        let timely = !self.axes.contains(&porepinn_geometry::TIME) || problem.axes.spans(point);
        match (self.parts.iter().position(holds).filter(|_| timely), &self.stencil) {
            (None, _) => return false,
            (Some(_), Some(stencil)) => stencil(point, taps),
            (Some(part), None) => taps.push(Tap::new(part, *point, 1.0)),
        }
        true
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
