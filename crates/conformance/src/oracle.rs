//! Derivatives from the `autodiff` crate, which shares no rule with the expression graph.

use std::f64::consts::FRAC_2_SQRT_PI;

use autodiff::{F, F1, Float};
use porepinn_physics::expr::{Binary, Node, Order, Unary};
use porepinn_physics::{Expr, Symbol};

/// A dual number of dual numbers, which carries a second derivative.
type Dual = F<F1, F1>;

/// A value that changes at these rates in the outer and the inner direction.
fn dual(value: f64, outer: bool, inner: bool) -> Dual {
    F::new(F::new(value, inner.into()), F::new(outer.into(), 0.0))
}

fn constant(value: f64) -> Dual {
    dual(value, false, false)
}

/// The derivative of an expression by up to two symbols, where each symbol has its `value`.
pub(crate) fn derivative(expr: Expr, by: &[Symbol], value: impl Fn(Symbol) -> f64) -> f64 {
    let result = expr.fold(|expr, operands: &[Dual]| match expr.as_symbol() {
        Some(symbol) => dual(value(symbol), by.first() == Some(&symbol), by.get(1) == Some(&symbol)),
        None => apply(expr.node(), operands),
    });
    [result.x.x, result.dx.x, result.dx.dx][by.len()]
}

/// The coordinates that a derivative is taken by.
pub(crate) fn coordinates(order: Order) -> Vec<Symbol> {
    (0..order.len()).flat_map(|axis| vec![Symbol::Coordinate(axis); order[axis].into()]).collect()
}

/// The value of a node, and its derivative by one of its operands.
pub(crate) fn local(node: Node, operands: &[f64], by: usize) -> (f64, f64) {
    let operands: Vec<_> = operands.iter().zip(0..).map(|(&value, index)| dual(value, index == by, false)).collect();
    let result = apply(node, &operands);
    (result.x.x, result.dx.x)
}

fn apply(node: Node, operands: &[Dual]) -> Dual {
    match (node, operands) {
        (Node::Constant(value), _) => constant(value),
        (Node::Negate(_), &[a]) => -a,
        (Node::Unary(function, _), &[a]) => unary(function, a),
        (Node::Binary(operation, _, second), &[a, b]) => match (operation, second.as_constant()) {
            (Binary::Add, _) => a + b,
            (Binary::Subtract, _) => a - b,
            (Binary::Multiply, _) => a * b,
            (Binary::Divide, _) => a / b,
            // `powf` has a wrong derivative at base zero, which whole powers do reach.
            (Binary::Power, Some(power)) if power.fract() == 0.0 => a.powi(power as i32),
            (Binary::Power, _) => a.powf(b),
            (Binary::Max, _) => a.max(b),
            (Binary::Atan2, _) => a.atan2(b),
            (Binary::Jump, _) => constant(0.0),
        },
        _ => unreachable!("symbols get their values from the caller"),
    }
}

fn unary(function: Unary, a: Dual) -> Dual {
    // `autodiff` has no error function. The midpoint rule for its integral is exact to second order.
    let rise = || {
        let step = a - constant(a.x.x);
        let middle = a - step * constant(0.5);
        step * constant(FRAC_2_SQRT_PI) * (-middle * middle).exp()
    };
    match function {
        Unary::Sin => a.sin(),
        Unary::Cos => a.cos(),
        Unary::Tan => a.tan(),
        Unary::Atan => a.atan(),
        Unary::Sinh => a.sinh(),
        Unary::Cosh => a.cosh(),
        Unary::Tanh => a.tanh(),
        Unary::Exp => a.exp(),
        Unary::Ln => a.ln(),
        Unary::Sqrt => a.sqrt(),
        Unary::Abs => Float::abs(a),
        Unary::Erf => constant(function.apply(a.x.x)) + rise(),
        Unary::Erfc => constant(function.apply(a.x.x)) - rise(),
        Unary::Step => constant(function.apply(a.x.x)),
    }
}
