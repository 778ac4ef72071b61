//! Replacing symbols by expressions or by numbers.

use crate::{Expr, Node, Symbol};

impl Expr {
    /// Replaces each symbol for which `replacement` gives an expression.
    pub fn substitute(self, mut replacement: impl FnMut(Symbol) -> Option<Self>) -> Self {
        self.fold(|expr, operands: &[Self]| match expr.node() {
            Node::Constant(_) => expr,
            Node::Symbol(symbol) => replacement(symbol).unwrap_or(expr),
            Node::Negate(_) => -operands[0],
            Node::Unary(function, _) => operands[0].apply(function),
            Node::Binary(operation, ..) => operands[0].combine(operation, operands[1]),
        })
    }

    /// Replaces each field by an expression, and its derivatives by that expression's.
    pub fn substitute_fields(self, field: impl Fn(usize) -> Self) -> Self {
        self.substitute(|symbol| match symbol {
            Symbol::Field(index, order) => Some(field(index).derivative(order)),
            _ => None,
        })
    }

    /// The value at one point. For many points, use a [`Tape`](crate::Tape).
    pub fn evaluate(self, value: impl Fn(Symbol) -> f64) -> f64 {
        self.fold(|expr, operands: &[f64]| match expr.node() {
            Node::Constant(constant) => constant,
            Node::Symbol(symbol) => value(symbol),
            Node::Negate(_) => -operands[0],
            Node::Unary(function, _) => function.apply(operands[0]),
            Node::Binary(operation, ..) => operation.apply(operands[0], operands[1]),
        })
    }
}
