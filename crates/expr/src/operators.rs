//! Arithmetic on expressions, folding constants and dropping zeros and ones as it goes.

use std::iter::Sum;
use std::ops::{Add, Div, Mul, Neg, Sub};

use crate::{Binary, Expr, Node, Unary};

impl Expr {
    /// Applies a function.
    pub fn apply(self, function: Unary) -> Self {
        match self.as_constant() {
            Some(value) => function.apply(value).into(),
            None => Self::intern(Node::Unary(function, self)),
        }
    }

    /// Applies an operation to `self` and `other`.
    pub fn combine(self, operation: Binary, other: Self) -> Self {
        use Binary::{Add, Divide, Multiply, Power, Subtract};
        match (operation, self.as_constant(), other.as_constant()) {
            (Binary::Jump, ..) if !self.may_jump() => 0.0.into(),
            (_, Some(a), Some(b)) => operation.apply(a, b).into(),
            (Add, Some(0.0), _) | (Multiply, Some(1.0), _) => other,
            (Add | Subtract, _, Some(0.0)) | (Multiply | Divide | Power, _, Some(1.0)) => self,
            (Subtract, Some(0.0), _) => -other,
            (Subtract, ..) if self == other => 0.0.into(),
            (Multiply | Divide, Some(0.0), _) | (Multiply, _, Some(0.0)) => 0.0.into(),
            (Power, _, Some(0.0)) => 1.0.into(),
            _ => Self::intern(Node::Binary(operation, self, other)),
        }
    }

    /// Raises to a power.
    pub fn pow(self, exponent: impl Into<Self>) -> Self {
        self.combine(Binary::Power, exponent.into())
    }

    /// Raises to a whole power.
    pub fn powi(self, exponent: i32) -> Self {
        self.pow(f64::from(exponent))
    }

    /// The larger of the two.
    pub fn max(self, other: impl Into<Self>) -> Self {
        self.combine(Binary::Max, other.into())
    }

    /// The smaller of the two.
    pub fn min(self, other: impl Into<Self>) -> Self {
        -(-self).max(-other.into())
    }

    /// The scalar product of two vectors.
    pub fn dot(a: &[Self], b: &[Self]) -> Self {
        a.iter().zip(b).map(|(&a, &b)| a * b).sum()
    }
}

impl Neg for Expr {
    type Output = Self;

    fn neg(self) -> Self {
        match self.node() {
            Node::Constant(value) => (-value).into(),
            Node::Negate(inner) => inner,
            _ => Self::intern(Node::Negate(self)),
        }
    }
}

impl Sum for Expr {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.fold(0.0.into(), Add::add)
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident $operation:ident),*) => {$(
        impl<T: Into<Expr>> $operator<T> for Expr {
            type Output = Expr;

            fn $method(self, other: T) -> Expr {
                self.combine(Binary::$operation, other.into())
            }
        }

        impl $operator<Expr> for f64 {
            type Output = Expr;

            fn $method(self, other: Expr) -> Expr {
                Expr::from(self).combine(Binary::$operation, other)
            }
        }
    )*};
}

operators!(Add add Add, Sub sub Subtract, Mul mul Multiply, Div div Divide);
