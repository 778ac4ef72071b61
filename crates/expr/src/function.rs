//! The elementary functions and their values.

use serde::{Deserialize, Serialize};

macro_rules! unary_functions {
    ($($variant:ident $name:ident $value:expr, $doc:literal;)*) => {
        /// A function of one argument.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[serde(rename_all = "kebab-case")]
        pub enum Unary {
            $(#[doc = $doc] $variant,)*
        }

        impl Unary {
            /// Every function.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name used in equations.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => stringify!($name),)*
                }
            }

            /// The value at `x`.
            #[inline]
            pub fn apply(self, x: f64) -> f64 {
                match self {
                    $(Self::$variant => $value(x),)*
                }
            }
        }

        impl crate::Expr {
            $(#[doc = $doc]
            pub fn $name(self) -> Self {
                self.apply(Unary::$variant)
            })*
        }
    };
}

unary_functions! {
    Sin sin f64::sin, "The sine.";
    Cos cos f64::cos, "The cosine.";
    Tan tan f64::tan, "The tangent.";
    Atan atan f64::atan, "The inverse tangent.";
    Sinh sinh f64::sinh, "The hyperbolic sine.";
    Cosh cosh f64::cosh, "The hyperbolic cosine.";
    Tanh tanh f64::tanh, "The hyperbolic tangent.";
    Exp exp f64::exp, "The exponential.";
    Ln ln f64::ln, "The natural logarithm.";
    Sqrt sqrt f64::sqrt, "The square root.";
    Erf erf libm::erf, "The error function.";
    Erfc erfc libm::erfc, "The complementary error function.";
    Abs abs f64::abs, "The absolute value.";
    Step step step, "One where the argument is positive, else zero.";
}

fn step(x: f64) -> f64 {
    f64::from(x > 0.0)
}

/// An operation on two arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Binary {
    /// `a + b`
    Add,
    /// `a - b`
    Subtract,
    /// `a * b`
    Multiply,
    /// `a / b`
    Divide,
    /// `a ^ b`
    Power,
    /// `max(a, b)`
    Max,
    /// `atan2(a, b)`
    Atan2,
    /// What the derivative of `a` along the coordinate `b` holds where `a` jumps: the jump times a
    /// Dirac delta. It is zero everywhere else, and records which flux must be continuous.
    Jump,
}

impl Binary {
    /// The value for `a` and `b`.
    #[inline]
    pub fn apply(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
            Self::Power if b == 2.0 => a * a,
            Self::Power => a.powf(b),
            // Unlike `f64::max`, this lets a NaN in `a` through to be reported.
            Self::Max if a < b => b,
            Self::Max => a,
            Self::Atan2 => a.atan2(b),
            Self::Jump => 0.0,
        }
    }
}
