//! Quasi-Newton minimisation, one line search at a time.

mod broyden;
mod limited;
mod line_search;

use std::iter::zip;

use serde::{Deserialize, Serialize};

use crate::objective::{Objective, Point};
use crate::vector::{dot, scale};
use broyden::Broyden;
use limited::Limited;
use line_search::{Outcome, search};

/// How the inverse Hessian is estimated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    /// From the last 400 steps, or as few as 50 to stay near 64 MB; time and memory grow as `n`.
    LBfgs,
    /// Dense BFGS; time and memory grow as `n²`.
    Bfgs,
    /// Dense self-scaled Broyden (Urbán, Stefanou and Pons 2025), at the cost of BFGS.
    SsBroyden,
}

/// Why no step could be taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "kebab-case")]
pub enum Stop {
    /// The gradient is zero, to the range of a float.
    #[error("the gradient vanished")]
    GradientVanished,
    /// No acceptable step was found, even straight downhill; usually the loss is at its rounding error.
    #[error("the line search found no acceptable step")]
    LineSearchFailed,
    /// The loss or its gradient is not finite at the starting point.
    #[error("the loss or its gradient is not finite")]
    NotFinite,
}

/// A quasi-Newton optimiser with a strong Wolfe line search.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct QuasiNewton {
    method: Method,
    unknowns: usize,
    /// `None` until a step has shown some curvature.
    memory: Option<Memory>,
    /// Where the last step ended, which saves the next its first evaluation.
    last: Option<Point>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Memory {
    Limited(Limited),
    Dense(Broyden),
}

impl QuasiNewton {
    /// An optimiser of this many unknowns that has taken no step.
    pub fn new(method: Method, unknowns: usize) -> Self {
        Self { method, unknowns, memory: None, last: None }
    }

    /// Moves `x` downhill and returns the new loss. After an error, `x` is the best point found.
    ///
    /// The objective must be the one of the last step, unless [`Self::objective_changed`] was called.
    pub fn step(&mut self, objective: &mut impl Objective, x: &mut [f64]) -> Result<f64, Stop> {
        assert_eq!(x.len(), self.unknowns, "one value per unknown");
        let known = self.last.take().filter(|point| point.x == x);
        let evaluated = known.or_else(|| Point::evaluate(objective, x.to_vec()));
        let mut point = evaluated.ok_or(Stop::NotFinite)?;
        let mut result = self.advance(objective, &mut point);
        if result == Err(Stop::LineSearchFailed) && self.memory.take().is_some() {
            result = self.advance(objective, &mut point);
        }
        x.copy_from_slice(&point.x);
        self.last = Some(point);
        result
    }

    /// Makes the next step evaluate its starting point afresh, as it must after new points or
    /// weights. The curvature learnt so far is kept.
    pub fn objective_changed(&mut self) {
        self.last = None;
    }

    /// Replaces `point` with the result of one line search.
    fn advance(&mut self, objective: &mut impl Objective, point: &mut Point) -> Result<f64, Stop> {
        let gradient = &point.gradient;
        let squared = dot(gradient, gradient);
        if squared < f64::MIN_POSITIVE {
            return Err(Stop::GradientVanished);
        }
        let (mut direction, length) = match &self.memory {
            Some(Memory::Limited(inverse)) => (inverse.times(gradient), 1.0),
            Some(Memory::Dense(inverse)) => (inverse.times(gradient), 1.0),
            // With no curvature to set the scale, try a move of unit length.
            None => (gradient.clone(), squared.sqrt().recip()),
        };
        scale(&mut direction, -1.0);
        match search(objective, point, &direction, length) {
            Outcome::Accepted(next, length) => {
                if let Some(pair) = Pair::between(point, &next) {
                    // s = -length H g, so sᵀH⁻¹s needs no inverse.
                    self.learn(pair, -length * length * dot(&direction, gradient));
                }
                *point = next;
                Ok(point.loss)
            }
            Outcome::Failed(best) => {
                if let Some(best) = best {
                    *point = best;
                }
                Err(Stop::LineSearchFailed)
            }
        }
    }

    fn learn(&mut self, pair: Pair, predicted: f64) {
        match &mut self.memory {
            Some(Memory::Limited(inverse)) => inverse.update(pair),
            Some(Memory::Dense(inverse)) => inverse.update(&pair, predicted),
            None => {
                self.memory = Some(match self.method {
                    Method::LBfgs => Memory::Limited(Limited::new(pair)),
                    dense => Memory::Dense(Broyden::new(&pair, dense == Method::SsBroyden)),
                });
            }
        }
    }
}

/// A step `s` and the change `y` of the gradient over it.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Pair {
    step: Vec<f64>,
    change: Vec<f64>,
    /// `yᵀs`.
    curvature: f64,
}

impl Pair {
    /// `None` if rounding has spoilt the positive curvature that the Wolfe conditions promise.
    fn between(from: &Point, to: &Point) -> Option<Self> {
        let difference = |to: &[f64], from: &[f64]| -> Vec<f64> { zip(to, from).map(|(to, from)| to - from).collect() };
        let step = difference(&to.x, &from.x);
        let change = difference(&to.gradient, &from.gradient);
        let curvature = dot(&step, &change);
        (curvature >= f64::MIN_POSITIVE).then_some(Self { step, change, curvature })
    }

    /// `yᵀs / yᵀy`: the multiple of the identity that best maps `y` to `s`.
    fn scale(&self) -> f64 {
        self.curvature / dot(&self.change, &self.change)
    }
}
