//! Values with bounds on their errors, so that a comparison needs no scale of its own.

use porepinn_physics::{Expr, Symbol};

use crate::oracle;

/// The relative error allowed to each operation: generous, since the oracle rounds differently.
const ROUNDING: f64 = 1e-13;

/// Below this, differences are those of underflow.
const NEGLIGIBLE: f64 = 1e-200;

#[derive(Clone, Copy)]
pub(crate) struct Estimate {
    pub value: f64,
    pub error: f64,
}

impl From<f64> for Estimate {
    fn from(value: f64) -> Self {
        Self { value, error: ROUNDING * value.abs() }
    }
}

impl Estimate {
    /// Evaluates an expression, and carries errors through it to first order.
    pub fn of(expr: Expr, leaf: impl Fn(Symbol) -> Self) -> Self {
        expr.fold(|expr, operands: &[Self]| match (expr.as_symbol(), expr.as_constant()) {
            (Some(symbol), _) => leaf(symbol),
            (_, Some(value)) => Self { value, error: 0.0 },
            _ => {
                let values: Vec<_> = operands.iter().map(|operand| operand.value).collect();
                let mut result = Self::from(oracle::local(expr.node(), &values, 0).0);
                for (index, operand) in operands.iter().enumerate().filter(|entry| entry.1.error > 0.0) {
                    // `max` drops the NaN of a slope that overflows.
                    result.error += (oracle::local(expr.node(), &values, index).1.abs() * operand.error).max(0.0);
                }
                result
            }
        })
    }

    /// Whether it is finite and within its error of `other`.
    pub fn agrees_with(self, other: f64) -> bool {
        self.value.is_finite() && (self.value - other).abs() <= self.error + NEGLIGIBLE
    }
}
