//! Differentiation.

use std::f64::consts::FRAC_2_SQRT_PI;

use crate::{Binary, Expr, Node, Order, Symbol, Unary};

impl Expr {
    /// The derivative along a coordinate, through every field.
    ///
    /// # Panics
    /// If `coordinate` is not a coordinate.
    pub fn d(self, coordinate: Self) -> Self {
        match coordinate.as_symbol() {
            Some(Symbol::Coordinate(axis)) => self.along(axis),
            _ => panic!("`d` takes a coordinate, but was given {coordinate:?}"),
        }
    }

    /// The derivative along an axis, through every field. It keeps a [`Binary::Jump`] if the
    /// expression may jump.
    pub fn along(self, axis: usize) -> Self {
        self.between_jumps(axis) + self.combine(Binary::Jump, Self::coordinate(axis))
    }

    fn between_jumps(self, axis: usize) -> Self {
        let raised = |mut order: Order| {
            order[axis] = order[axis].saturating_add(1);
            order
        };
        self.chain(|symbol| match symbol {
            Symbol::Field(index, order) => Symbol::Field(index, raised(order)).into(),
            Symbol::Output(index, order) => Symbol::Output(index, raised(order)).into(),
            other => f64::from(other == Symbol::Coordinate(axis)).into(),
        })
    }

    /// The derivative of the given order, away from any jumps.
    pub fn derivative(self, order: Order) -> Self {
        let axes = (0..order.len()).flat_map(|axis| vec![axis; order[axis].into()]);
        axes.fold(self, Self::between_jumps)
    }

    /// The partial derivative with every other symbol held fixed.
    pub fn partial(self, symbol: Symbol) -> Self {
        self.chain(|other| f64::from(other == symbol).into())
    }

    /// The gradient in `dimension` axes of space.
    pub fn gradient(self, dimension: usize) -> Vec<Self> {
        (0..dimension).map(|axis| self.along(axis)).collect()
    }

    /// The divergence of a vector.
    pub fn divergence(vector: &[Self]) -> Self {
        (0..vector.len()).map(|axis| vector[axis].along(axis)).sum()
    }

    fn chain(self, leaf: impl Fn(Symbol) -> Self) -> Self {
        self.fold(|expr, slopes: &[Self]| match expr.node() {
            Node::Symbol(symbol) => leaf(symbol),
            _ if slopes.iter().all(|slope| slope.is_zero()) => 0.0.into(),
            Node::Constant(_) => 0.0.into(),
            Node::Negate(_) => -slopes[0],
            Node::Unary(function, a) => unary_slope(function, a, expr) * slopes[0],
            Node::Binary(operation, a, b) => {
                let (da, db) = (slopes[0], slopes[1]);
                match operation {
                    Binary::Add => da + db,
                    Binary::Subtract => da - db,
                    Binary::Multiply => da * b + a * db,
                    Binary::Divide => (da - expr * db) / b,
                    Binary::Power => b * a.pow(b - 1.0) * da + expr * a.ln() * db,
                    Binary::Max => (1.0 - (b - a).step()) * da + (b - a).step() * db,
                    Binary::Atan2 => (b * da - a * db) / (a * a + b * b),
                    Binary::Jump => 0.0.into(),
                }
            }
        })
    }
}

/// The slope of `value = function(a)`.
fn unary_slope(function: Unary, a: Expr, value: Expr) -> Expr {
    match function {
        Unary::Sin => a.cos(),
        Unary::Cos => -a.sin(),
        Unary::Tan => 1.0 + value * value,
        Unary::Atan => 1.0 / (1.0 + a * a),
        Unary::Sinh => a.cosh(),
        Unary::Cosh => a.sinh(),
        Unary::Tanh => 1.0 - value * value,
        Unary::Exp => value,
        Unary::Ln => 1.0 / a,
        // The floor keeps the slope of |u| u, written with a square root, finite where u is zero.
        Unary::Sqrt => 0.5 / value.max(1e-150),
        Unary::Erf => FRAC_2_SQRT_PI * (-(a * a)).exp(),
        Unary::Erfc => -FRAC_2_SQRT_PI * (-(a * a)).exp(),
        Unary::Abs => a.step() - (-a).step(),
        Unary::Step => 0.0.into(),
    }
}
