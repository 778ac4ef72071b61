//! The physical dimension of an expression.

use porepinn_expr::{Binary, Expr, Node, Symbol, Unary};
use porepinn_units::Dimension;

use crate::{Error, Problem};

/// The dimension of an expression of a problem's fields, or the place where two disagree.
///
/// Numbers have no dimension, except in `max` and `min`, where they serve as floors.
pub fn dimension_of(expr: Expr, problem: &Problem) -> Result<Dimension, Error> {
    let axis = |axis: usize| problem.axes.units[axis].dimension();
    expr.fold(|expr, operands: &[Result<Dimension, Error>]| {
        let of = operands.iter().cloned().collect::<Result<Vec<_>, _>>()?;
        let same = |a: Dimension, b: Dimension| match a.matches(b) {
            true => Ok(a),
            false => Err(Error::new(format!(
                "`{}` has {a} where {b} is needed; check the units, and give a number that has a unit as a parameter",
                problem.text(expr)
            ))),
        };
        match expr.node() {
            Node::Symbol(Symbol::Coordinate(index)) => Ok(axis(index)),
            Node::Symbol(Symbol::Parameter(index)) => Ok(problem.parameters[index].unit.dimension()),
            Node::Symbol(Symbol::Field(index, order)) => Ok((0..order.len())
                .fold(problem.fields[index].unit.dimension(), |dimension, index| {
                    dimension / axis(index).powf(order[index].into())
                })),
            Node::Constant(_) | Node::Symbol(_) | Node::Unary(Unary::Step, _) => Ok(Dimension::NONE),
            Node::Negate(_) | Node::Unary(Unary::Abs, _) => Ok(of[0]),
            Node::Unary(Unary::Sqrt, _) => Ok(of[0].powf(0.5)),
            Node::Unary(..) => same(of[0], Dimension::NONE),
            Node::Binary(operation, _, b) => match (operation, b.as_constant()) {
                (Binary::Max, Some(_)) => Ok(of[0]),
                (Binary::Add | Binary::Subtract | Binary::Max, _) => same(of[1], of[0]),
                (Binary::Multiply, _) => Ok(of[0] * of[1]),
                (Binary::Divide | Binary::Jump, _) => Ok(of[0] / of[1]),
                (Binary::Power, Some(exponent)) => Ok(of[0].powf(exponent)),
                (Binary::Power, None) => same(of[0], Dimension::NONE).and(same(of[1], Dimension::NONE)),
                (Binary::Atan2, _) => same(of[1], of[0]).map(|_| Dimension::NONE),
            },
        }
    })
}
