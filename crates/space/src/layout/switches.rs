//! Where data jump or bend: the arguments of `step`, `abs`, `min` and `max`, and their zero sets.

use std::array::from_fn;

use porepinn_physics::expr::{Binary, Node, Unary};
use porepinn_physics::{Expr, Point, value_at};

use super::cut::{Cut, bisect, dot};
use crate::Bounds;
use crate::formula::{Formulas, axes_of};

/// The most smooth branches into which one argument is taken apart.
const MOST_BRANCHES: usize = 64;

/// The most stretches of an axis that are searched for the zeros of one argument.
const MOST_STRETCHES: usize = 200_000;

/// The expression whose sign chooses a node's branch.
pub(crate) fn argument(expr: Expr) -> Option<Expr> {
    match expr.node() {
        Node::Unary(Unary::Step | Unary::Abs, a) => Some(a),
        Node::Binary(Binary::Max, a, b) => Some(b - a),
        _ => None,
    }
}

/// An expression on one side of every switch whose `sign` is known.
pub(crate) fn freeze(expr: Expr, sign: impl Fn(Expr) -> Option<bool>) -> Expr {
    expr.rewrite(|old, operands| {
        let positive = sign(argument(old)?)?;
        Some(match old.node() {
            Node::Unary(Unary::Step, _) => f64::from(positive).into(),
            Node::Unary(..) if positive => operands[0],
            Node::Unary(..) => -operands[0],
            _ => operands[usize::from(positive)],
        })
    })
}

/// Whether an expression of the coordinates takes both signs in a box. A floor such as 1e-150 does not count.
pub(crate) fn changes_sign(expr: Expr, domain: &Bounds) -> bool {
    let range = Formulas::new(vec![expr]).over(domain)[0];
    range.high.min(-range.low) > 1e-100 || (range.low == 0.0 || range.high == 0.0) && range.width() > 0.0
}

/// The smooth expressions that a piecewise one is made of.
fn branches(expr: Expr, found: &mut Vec<Expr>) {
    match Expr::walk(&[expr], |_| false).into_iter().find_map(argument).filter(|_| found.len() < MOST_BRANCHES) {
        None if found.contains(&expr) => {}
        None => found.push(expr),
        Some(switch) => {
            for sign in [false, true] {
                branches(freeze(expr, |other| (other == switch).then_some(sign)), found);
            }
        }
    }
}

/// Simpler expressions whose zero sets cover where `expr` equals `target`.
fn peel(expr: Expr, target: f64) -> Vec<Expr> {
    let inner = match expr.node() {
        _ if !target.is_finite() => return Vec::new(),
        Node::Constant(_) => return Vec::new(),
        Node::Negate(a) => Some((a, -target)),
        Node::Unary(Unary::Sqrt, a) => Some((a, if target < 0.0 { f64::NAN } else { target * target })),
        Node::Unary(Unary::Exp, a) => Some((a, target.ln())),
        Node::Unary(Unary::Ln, a) => Some((a, target.exp())),
        Node::Binary(operation, a, b) => match (operation, a.as_constant(), b.as_constant()) {
            (Binary::Add, Some(c), _) => Some((b, target - c)),
            (Binary::Add, _, Some(c)) => Some((a, target - c)),
            (Binary::Subtract, Some(c), _) => Some((b, c - target)),
            (Binary::Subtract, _, Some(c)) => Some((a, target + c)),
            (Binary::Multiply, Some(c), _) => Some((b, target / c)),
            (Binary::Multiply, _, Some(c)) => Some((a, target / c)),
            (Binary::Divide, _, Some(c)) => Some((a, target * c)),
            (Binary::Power, _, Some(c)) if c % 2.0 == 0.0 => {
                return [-1.0, 1.0].into_iter().flat_map(|sign| peel(a, sign * target.powf(1.0 / c))).collect();
            }
            (Binary::Power, _, Some(c)) if target >= 0.0 => Some((a, target.powf(1.0 / c))),
            (Binary::Multiply | Binary::Divide, ..) if target == 0.0 => return [peel(a, 0.0), peel(b, 0.0)].concat(),
            _ => None,
        },
        _ => None,
    };
    inner.map_or_else(|| vec![expr - target], |(expr, target)| peel(expr, target))
}

/// Every change of sign along one axis, or `None` if there are too many.
fn zeros(expr: Expr, axis: usize, domain: &Bounds) -> Option<Vec<f64>> {
    let formulas = Formulas::new(vec![expr, expr.along(axis).without_jumps()]);
    let sign = |place: f64| formulas.signs(&[place; 4]).next();
    let (mut stack, mut found) = (vec![*domain], Vec::new());
    for _ in 0..MOST_STRETCHES {
        let Some(stretch) = stack.pop() else { return Some(found) };
        let (ranges, low, high) = (formulas.over(&stretch), stretch.low[axis], stretch.high[axis]);
        if ranges[0].contains(0.0) && ranges[1].contains(0.0) && high - low > 1e3 * domain.margin(axis) {
            stack.extend(stretch.halves(axis, low.midpoint(high)));
        } else if sign(low) != sign(high) {
            found.push(bisect(low, high, 60, |place| sign(place) == sign(low)).0);
        }
    }
    None
}

/// The zero set of a smooth expression, as planes or a sphere where it is one.
fn shape(expr: Expr, domain: &Bounds) -> Option<Vec<Cut>> {
    let (axes, middle) = (axes_of(expr)?, domain.at(0.5));
    let slopes: [Expr; 4] = from_fn(|axis| expr.along(axis));
    let value = |expr, point: &Point| value_at(expr, point, &[]);
    let gradient = slopes.map(|slope| value(slope, &middle));
    let bend = |a: usize, b: usize| slopes[a].along(b).as_constant();
    let curvature = bend(*axes.first()?, axes[0]);
    let is_round = |&a: &usize| axes.iter().all(|&b| bend(a, b) == if a == b { curvature } else { Some(0.0) });
    Some(match (curvature.filter(|_| axes.iter().all(is_round)), &axes[..]) {
        (Some(0.0), &[axis]) => vec![Cut::across(axis, -value(expr, &[0.0; 4]) / gradient[axis])],
        (_, &[axis]) => zeros(expr, axis, domain)?.into_iter().map(|at| Cut::across(axis, at)).collect(),
        (Some(0.0), _) => {
            let (square, height) = (dot(&gradient, &gradient), value(expr, &middle));
            let through = from_fn(|axis| middle[axis] - height * gradient[axis] / square);
            vec![Cut::plane(through, gradient.map(|slope| slope / square.sqrt()), Bounds::ALL)]
        }
        (Some(curvature), _) => {
            let centre = slopes.map(|slope| -value(slope, &[0.0; 4]) / curvature);
            let radius = (-2.0 * value(expr, &centre) / curvature).sqrt();
            (radius > domain.margin(axes[0])).then(|| Cut::sphere(centre, radius, axes)).into_iter().collect()
        }
        (None, _) => vec![Cut::level(expr)],
    })
}

/// Cuts that cover every place where a switch changes, or `None` if it changes too often.
pub(crate) fn cuts(switch: Expr, domain: &Bounds) -> Option<Vec<Cut>> {
    let mut smooth = Vec::new();
    branches(switch, &mut smooth);
    let simple = smooth.into_iter().flat_map(|branch| peel(branch, 0.0));
    Some(simple.map(|expr| shape(expr, domain)).collect::<Option<Vec<_>>>()?.concat())
}
