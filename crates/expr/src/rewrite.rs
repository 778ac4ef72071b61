//! Replacing symbols by expressions or by numbers.

use crate::{Binary, Expr, Node, Symbol};

impl Expr {
    /// Replaces each symbol for which `replacement` gives an expression.
    pub fn substitute(self, mut replacement: impl FnMut(Symbol) -> Option<Self>) -> Self {
        self.rewrite(|expr, _| replacement(expr.as_symbol()?))
    }

    /// Rebuilds the expression from its leaves up. `rule` gets each old node with its new operands,
    /// and may give what replaces it.
    pub fn rewrite(self, mut rule: impl FnMut(Self, &[Self]) -> Option<Self>) -> Self {
        self.fold(|expr, operands: &[Self]| {
            rule(expr, operands).unwrap_or_else(|| match expr.node() {
                Node::Constant(_) | Node::Symbol(_) => expr,
                Node::Negate(_) => -operands[0],
                Node::Unary(function, _) => operands[0].apply(function),
                Node::Binary(operation, ..) => operands[0].combine(operation, operands[1]),
            })
        })
    }

    /// The same function, without its records of [jumps](Binary::Jump).
    pub fn without_jumps(self) -> Self {
        self.rewrite(|expr, _| matches!(expr.node(), Node::Binary(Binary::Jump, ..)).then(|| 0.0.into()))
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
