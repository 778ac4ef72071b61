//! Expressions in a form that can be stored.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::{Binary, Expr, Node, Symbol, TIME, Unary};

/// Some expressions, as one flat list in which what they share stands once.
///
/// Operations and symbols are stored by the names of their variants, so new ones may be added
/// anywhere, and none may be renamed. Nothing nests, so no depth is too great.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Nodes {
    nodes: Vec<Stored>,
    roots: Vec<usize>,
}

/// A node whose operands are places earlier in the list.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Stored {
    Constant(f64),
    Symbol(Symbol),
    Negate(usize),
    Unary(Unary, usize),
    Binary(Binary, usize, usize),
}

impl Nodes {
    /// Lists the nodes of `roots`.
    pub fn new(roots: &[Expr]) -> Self {
        let order = Expr::walk(roots, |_| false);
        let place: HashMap<Expr, usize> = order.iter().copied().zip(0..).collect();
        let store = |expr: &Expr| match expr.node() {
            Node::Constant(value) => Stored::Constant(value),
            Node::Symbol(symbol) => Stored::Symbol(symbol),
            Node::Negate(a) => Stored::Negate(place[&a]),
            Node::Unary(function, a) => Stored::Unary(function, place[&a]),
            Node::Binary(operation, a, b) => Stored::Binary(operation, place[&a], place[&b]),
        };
        Self { nodes: order.iter().map(store).collect(), roots: roots.iter().map(|root| place[root]).collect() }
    }

    /// The same expressions, node for node, or `None` if the list refers to a node or an axis that
    /// does not exist. Only the caller knows which parameters, fields and outputs do.
    pub fn restore(&self) -> Option<Vec<Expr>> {
        let mut done: Vec<Expr> = Vec::with_capacity(self.nodes.len());
        for &stored in &self.nodes {
            let at = |place: usize| done.get(place).copied();
            let expr = match stored {
                Stored::Constant(value) => Expr::constant(value),
                Stored::Symbol(symbol) => has_its_axis(symbol).then(|| symbol.into())?,
                Stored::Negate(a) => Expr::intern(Node::Negate(at(a)?)),
                Stored::Unary(function, a) => Expr::intern(Node::Unary(function, at(a)?)),
                Stored::Binary(operation, a, b) => Expr::intern(Node::Binary(operation, at(a)?, at(b)?)),
            };
            done.push(expr);
        }
        self.roots.iter().map(|&root| done.get(root).copied()).collect()
    }
}

fn has_its_axis(symbol: Symbol) -> bool {
    match symbol {
        Symbol::Coordinate(axis) => axis <= TIME,
        Symbol::Normal(axis) => axis < TIME,
        Symbol::Tangent(which, axis) => which < 2 && axis < TIME,
        _ => true,
    }
}
