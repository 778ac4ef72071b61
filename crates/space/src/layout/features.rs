//! Narrow features of the data, found by interval bounds so that no sampling can miss them.
//!
//! A bump, a front or a spike is always some function of the coordinates acting near its own special
//! argument. A patch that may reach that argument must be small enough for its points to see it.

use porepinn_physics::Expr;
use porepinn_physics::expr::{Binary, Interval, Node, Unary};

use crate::Bounds;
use crate::formula::{Formulas, axes_of};

/// A factor of e to minus this counts as nothing.
const FADED: f64 = 25.0;

/// The most by which the logarithm of a function that has not faded may change over a patch.
const WIDEST: f64 = 4.0 * FADED;

/// The same for a denominator, whose peak is seen only from much nearer.
const WIDEST_POLE: f64 = 10.0;

#[derive(Clone, Copy, Debug)]
enum Kind {
    /// `exp(a)`
    Exponential,
    /// A function whose slope fades like exp(-2 |a|^power).
    Front(i32),
    /// `a` to this power.
    Power(f64),
}

/// The functions in the data of one place that can make a narrow feature.
#[derive(Clone, Debug)]
pub(crate) struct Features {
    /// Where the place lies.
    extent: Bounds,
    arguments: Formulas,
    kinds: Vec<Kind>,
    /// Each argument's range over the whole place.
    ranges: Vec<Interval>,
}

impl Features {
    pub fn new(terms: impl Iterator<Item = Expr>, extent: Bounds) -> Self {
        let (mut arguments, mut kinds) = (Vec::new(), Vec::new());
        for term in terms {
            for node in Expr::walk(&[term], |_| false) {
                let (argument, kind) = match node.node() {
                    Node::Unary(Unary::Exp, a) => (a, Kind::Exponential),
                    Node::Unary(Unary::Tanh | Unary::Cosh, a) => (a, Kind::Front(1)),
                    Node::Unary(Unary::Erf | Unary::Erfc, a) => (a, Kind::Front(2)),
                    Node::Unary(Unary::Atan, a) => (1.0 + a * a, Kind::Power(-1.0)),
                    Node::Binary(Binary::Divide, _, a) => (a, Kind::Power(-1.0)),
                    Node::Binary(Binary::Power, a, b) => match (a.as_constant(), b.as_constant()) {
                        (Some(base), _) if base > 0.0 => (b * base.ln(), Kind::Exponential),
                        (_, Some(power)) if !(0.0..8.0).contains(&power) => (a, Kind::Power(power)),
                        _ => continue,
                    },
                    _ => continue,
                };
                if axes_of(argument).is_some_and(|axes| !axes.is_empty()) && !arguments.contains(&argument) {
                    arguments.push(argument);
                    kinds.push(kind);
                }
            }
        }
        let arguments = Formulas::new(arguments);
        Self { ranges: arguments.over(&extent), extent, arguments, kinds }
    }

    /// How many times too wide a box is for each function; below one it is narrow enough.
    pub fn excess(&self, bounds: &Bounds) -> Vec<f64> {
        let Some(part) = bounds.common(&self.extent) else { return vec![0.0; self.kinds.len()] };
        let excess = |((range, kind), whole): ((Interval, &Kind), &Interval)| {
            let (Interval { low, high }, peak) = (range.abs(), whole.abs().high);
            let (change, is_active) = match *kind {
                Kind::Exponential => (range.width(), range.high > whole.high.min(FADED) - FADED && range.low < FADED),
                Kind::Front(power) => (2.0 * (high.powi(power) - low.powi(power)), 2.0 * low.powi(power) < FADED),
                Kind::Power(power) if power < 0.0 => (-power * (high / low).ln() * WIDEST / WIDEST_POLE, true),
                Kind::Power(power) => (2.0 * power * (1.0 - low / high), power * (peak / high).ln() < FADED),
            };
            // Bounds that are not finite come from a singularity, which refinement finds by itself.
            if is_active && change.is_finite() { change / WIDEST } else { 0.0 }
        };
        self.arguments.over(&part).into_iter().zip(&self.kinds).zip(&self.ranges).map(excess).collect()
    }
}
