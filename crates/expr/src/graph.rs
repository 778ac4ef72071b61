//! The nodes of the graph and the table that shares them.

use std::collections::{HashMap, HashSet};
use std::hash::{Hash, Hasher};
use std::sync::{LazyLock, Mutex, PoisonError};

use serde::{Deserialize, Serialize};

use crate::{Binary, Unary};

/// Fields numbered from here stand for functions that are given later, and that may jump.
pub const PLACEHOLDERS: usize = 1 << 32;

/// The axis of time; the axes before it are those of space.
pub const TIME: usize = 3;

/// How many times a quantity is differentiated along each axis.
pub type Order = [u8; 4];

/// A leaf whose value comes from outside the expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Symbol {
    /// A coordinate, by axis.
    Coordinate(usize),
    /// A component of the outward unit normal.
    Normal(usize),
    /// A component (second index) of one of the unit tangents (first index).
    Tangent(usize, usize),
    /// A physical parameter.
    Parameter(usize),
    /// A derivative of an unknown field.
    Field(usize, Order),
    /// A derivative of a network's output, from which fields are made.
    Output(usize, Order),
}

/// What an expression is at its root.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Node {
    /// A number.
    Constant(f64),
    /// A named value.
    Symbol(Symbol),
    /// Minus an expression.
    Negate(Expr),
    /// A function of an expression.
    Unary(Unary, Expr),
    /// An operation on two expressions.
    Binary(Binary, Expr, Expr),
}

impl Node {
    /// The operands, in order.
    pub fn operands(self) -> impl Iterator<Item = Expr> {
        let pair = match self {
            Self::Constant(_) | Self::Symbol(_) => [None, None],
            Self::Negate(a) | Self::Unary(_, a) => [Some(a), None],
            Self::Binary(_, a, b) => [Some(a), Some(b)],
        };
        pair.into_iter().flatten()
    }
}

/// A symbolic expression.
///
/// Equal expressions share one node for the life of the process. That makes them `Copy`, so models
/// read like the mathematics, and makes equality a pointer comparison.
#[derive(Clone, Copy)]
pub struct Expr(&'static Entry);

struct Entry {
    node: Node,
    depth: u32,
    size: u32,
    may_jump: bool,
}

/// A node, compared by the bits of its constant.
struct Key(Node);

impl PartialEq for Key {
    fn eq(&self, other: &Self) -> bool {
        match (self.0, other.0) {
            (Node::Constant(a), Node::Constant(b)) => a.to_bits() == b.to_bits(),
            (a, b) => a == b,
        }
    }
}

impl Eq for Key {}

impl Hash for Key {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self.0 {
            Node::Constant(value) => value.to_bits().hash(state),
            Node::Symbol(symbol) => symbol.hash(state),
            Node::Negate(a) => a.hash(state),
            Node::Unary(function, a) => (function, a).hash(state),
            Node::Binary(operation, a, b) => (operation, a, b).hash(state),
        }
    }
}

static SHARED: LazyLock<Mutex<HashMap<Key, Expr>>> = LazyLock::new(Mutex::default);

impl Expr {
    pub(crate) fn intern(node: Node) -> Self {
        let mut shared = SHARED.lock().unwrap_or_else(PoisonError::into_inner);
        *shared.entry(Key(node)).or_insert_with(|| {
            let depth = 1 + node.operands().map(Self::depth).max().unwrap_or(0);
            let size = node.operands().map(Self::size).fold(1, u32::saturating_add);
            let may_jump = node.operands().any(Self::may_jump)
                || matches!(node, Node::Unary(Unary::Step, _) | Node::Symbol(Symbol::Field(PLACEHOLDERS.., _)));
            Self(Box::leak(Box::new(Entry { node, depth, size, may_jump })))
        })
    }

    /// A number.
    pub fn constant(value: f64) -> Self {
        // Adding zero turns -0 into 0, so that there is one zero.
        Self::intern(Node::Constant(value + 0.0))
    }

    /// The coordinate along `axis`.
    pub fn coordinate(axis: usize) -> Self {
        Symbol::Coordinate(axis).into()
    }

    /// The root of the expression.
    pub fn node(self) -> Node {
        self.0.node
    }

    /// The number, if the expression is one.
    pub fn as_constant(self) -> Option<f64> {
        match self.node() {
            Node::Constant(value) => Some(value),
            _ => None,
        }
    }

    /// The symbol, if the expression is one.
    pub fn as_symbol(self) -> Option<Symbol> {
        match self.node() {
            Node::Symbol(symbol) => Some(symbol),
            _ => None,
        }
    }

    /// Whether the expression is the number zero.
    pub fn is_zero(self) -> bool {
        self.as_constant() == Some(0.0)
    }

    /// Whether it holds a `step` or a placeholder.
    pub(crate) fn may_jump(self) -> bool {
        self.0.may_jump
    }

    pub(crate) fn depth(self) -> u32 {
        self.0.depth
    }

    /// The number of nodes if it were written out as a tree.
    pub(crate) fn size(self) -> u32 {
        self.0.size
    }

    /// Each distinct node under `roots`, operands first, not looking inside those that are `closed`.
    pub fn walk(roots: &[Self], closed: impl Fn(Self) -> bool) -> Vec<Self> {
        let mut seen = HashSet::new();
        let mut order = Vec::new();
        let mut stack: Vec<_> = roots.iter().rev().map(|&root| (root, false)).collect();
        while let Some((expr, expanded)) = stack.pop() {
            if expanded {
                order.push(expr);
            } else if seen.insert(expr) {
                stack.push((expr, true));
                if !closed(expr) {
                    stack.extend(expr.node().operands().map(|operand| (operand, false)));
                }
            }
        }
        order
    }

    /// The symbols that `roots` use, sorted.
    pub fn symbols(roots: &[Self]) -> Vec<Symbol> {
        let nodes = Self::walk(roots, |_| false);
        let mut symbols: Vec<_> = nodes.into_iter().filter_map(Self::as_symbol).collect();
        symbols.sort_unstable();
        symbols
    }

    /// Computes a value for each distinct node from the values of its operands.
    pub fn fold<T: Clone>(self, mut rule: impl FnMut(Self, &[T]) -> T) -> T {
        let mut done: HashMap<Self, T> = HashMap::new();
        let mut operands = Vec::with_capacity(2);
        for expr in Self::walk(&[self], |_| false) {
            operands.clear();
            operands.extend(expr.node().operands().map(|operand| done[&operand].clone()));
            done.insert(expr, rule(expr, &operands));
        }
        done[&self].clone()
    }
}

impl PartialEq for Expr {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Expr {}

impl Hash for Expr {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}

impl From<f64> for Expr {
    fn from(value: f64) -> Self {
        Self::constant(value)
    }
}

impl From<Symbol> for Expr {
    fn from(symbol: Symbol) -> Self {
        Self::intern(Node::Symbol(symbol))
    }
}
