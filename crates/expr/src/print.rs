//! Expressions as text that parses back to the same graph.

use std::f64::consts::PI;
use std::fmt;

use crate::{Binary, Expr, Node, Symbol};

/// How tightly a piece of text holds together.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Binding {
    Sum,
    Product,
    Sign,
    Power,
    Atom,
}

impl Expr {
    /// The expression as text. `name` names each symbol; for a field it is asked for the
    /// undifferentiated one.
    pub fn to_text(self, name: &dyn Fn(Symbol) -> String) -> String {
        let wrap = |(text, binding): &(String, Binding), least: Binding| match *binding < least {
            true => format!("({text})"),
            false => text.clone(),
        };
        let text = self.without_jumps().fold(|expr, parts: &[(String, Binding)]| match expr.node() {
            Node::Constant(value) if value < 0.0 => (format!("-{}", number(-value)), Binding::Sign),
            Node::Constant(value) => (number(value), Binding::Atom),
            Node::Symbol(symbol) => (symbol_text(symbol, name), Binding::Atom),
            Node::Negate(_) => (format!("-{}", wrap(&parts[0], Binding::Power)), Binding::Sign),
            Node::Unary(function, _) => (format!("{}({})", function.name(), parts[0].0), Binding::Atom),
            Node::Binary(operation, ..) => {
                let infix =
                    |left, sign: &str, right, whole| (wrap(&parts[0], left) + sign + &wrap(&parts[1], right), whole);
                let call = |name| (format!("{name}({}, {})", parts[0].0, parts[1].0), Binding::Atom);
                use Binding::{Atom, Power, Product, Sum};
                match operation {
                    Binary::Add => infix(Sum, " + ", Product, Sum),
                    Binary::Subtract => infix(Sum, " - ", Product, Sum),
                    Binary::Multiply => infix(Product, "*", Power, Product),
                    Binary::Divide => infix(Product, "/", Power, Product),
                    Binary::Power => infix(Atom, "^", Power, Power),
                    Binary::Max => call("max"),
                    Binary::Atan2 => call("atan2"),
                    Binary::Jump => call("jump"),
                }
            }
        });
        text.0
    }
}

fn number(value: f64) -> String {
    match value {
        PI => "pi".into(),
        0.0 | 1e-4..1e6 => format!("{value}"),
        _ => format!("{value:e}"),
    }
}

fn symbol_text(symbol: Symbol, name: &dyn Fn(Symbol) -> String) -> String {
    let (base, order) = match symbol {
        Symbol::Field(index, order) => (Symbol::Field(index, [0; 4]), order),
        Symbol::Output(index, order) => (Symbol::Output(index, [0; 4]), order),
        other => (other, [0; 4]),
    };
    let axes: String = (0..order.len())
        .filter(|&axis| order[axis] > 0)
        .map(|axis| name(Symbol::Coordinate(axis)).repeat(order[axis].into()))
        .collect();
    match axes.is_empty() {
        true => name(base),
        false => format!("d{axes}({})", name(base)),
    }
}

impl fmt::Debug for Expr {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.to_text(&|symbol| match symbol {
            Symbol::Coordinate(axis) => ["x", "y", "z", "t"][axis].into(),
            Symbol::Normal(axis) => format!("normal{axis}"),
            Symbol::Tangent(which, axis) => format!("tangent{which}_{axis}"),
            Symbol::Parameter(index) => format!("parameter{index}"),
            Symbol::Field(index, _) => format!("field{index}"),
            Symbol::Output(index, _) => format!("output{index}"),
        }))
    }
}
