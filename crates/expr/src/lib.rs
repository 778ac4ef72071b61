//! Expression graphs for porepinn: build, parse, differentiate and evaluate.
//!
//! An equation is written once, with ordinary operators or as text, and everything else is derived
//! from its graph.
//!
//! ```
//! use porepinn_expr::{Expr, Symbol};
//!
//! let x = Expr::coordinate(0);
//! let slope = (x * x).sin().d(x);
//! let value = slope.evaluate(|_: Symbol| 2.0);
//! assert_eq!(value, 4.0 * 4.0_f64.cos());
//! ```

mod derive;
mod function;
mod graph;
mod interval;
mod lower;
mod nodes;
mod operators;
mod print;
mod rewrite;
mod syntax;
mod tape;

pub use function::{Binary, Unary};
pub use graph::{Expr, Node, Order, PLACEHOLDERS, Symbol, TIME};
pub use interval::Interval;
pub use lower::{Scope, Value, is_reserved, nearest, parse, parse_equation};
pub use nodes::Nodes;
pub use syntax::{MAX_LENGTH, MAX_NESTING, ParseError};
pub use tape::Tape;
