//! The meaning of equations: names, vectors and differential operators, turned into graphs.

use std::f64::consts::{LN_10, PI};
use std::ops::Range;

use crate::syntax::{Kind, Tree, fail, read};
use crate::{Binary, Expr, ParseError, Symbol, Unary};

/// Limits on an expression once its definitions and derivatives are written out.
const MAX_DEPTH: u32 = 2_000;
const MAX_SIZE: u32 = 200_000;

const OPERATORS: [&str; 12] =
    ["grad", "div", "laplacian", "dn", "dot", "norm", "advect", "min", "max", "atan2", "log", "log10"];

/// A scalar, or a vector with one component for each axis of space.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// One expression.
    Scalar(Expr),
    /// One expression for each axis.
    Vector(Vec<Expr>),
}

impl Value {
    /// The components; a scalar has one.
    pub fn components(&self) -> &[Expr] {
        match self {
            Self::Scalar(expr) => std::slice::from_ref(expr),
            Self::Vector(components) => components,
        }
    }

    fn map(&self, function: impl Fn(Expr) -> Expr) -> Self {
        match self {
            Self::Scalar(expr) => Self::Scalar(function(*expr)),
            Self::Vector(items) => Self::Vector(items.iter().copied().map(function).collect()),
        }
    }
}

/// The names that an equation may use.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    /// The number of axes of space.
    pub dimension: usize,
    /// The letter of each axis that exists, as used in `dx` or `dzz`.
    pub axes: [Option<char>; 4],
    /// Everything that has a name, coordinates included. A later entry hides an earlier one.
    pub names: Vec<(String, Value)>,
}

/// Parses an expression.
pub fn parse(text: &str, scope: &Scope) -> Result<Value, ParseError> {
    scope.lower(&read(text, false)?)
}

/// Parses `left = right` to the residual `left - right`. Without `=`, the right side is zero.
pub fn parse_equation(text: &str, scope: &Scope) -> Result<Value, ParseError> {
    scope.lower(&read(text, true)?)
}

/// Whether the language already uses this name.
pub fn is_reserved(name: &str) -> bool {
    name == "pi" || built_in_functions().any(|function| function == name)
}

/// The candidate most like `name`, if any is close.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name: String = name.to_lowercase().chars().take(200).collect();
    let distance = |other: &str| strsim::damerau_levenshtein(&name, &other.to_lowercase());
    let shared = |other: &str| name.chars().filter(|&c| other.contains(c)).count();
    candidates
        .into_iter()
        .filter(|other| distance(other) <= name.len().max(other.len()).div_ceil(2))
        .min_by_key(|other| (distance(other), usize::MAX - shared(other)))
}

fn built_in_functions() -> impl Iterator<Item = &'static str> {
    Unary::ALL.iter().map(|function| function.name()).chain(OPERATORS)
}

fn unknown<T>(what: &str, name: &str, at: usize, known: &[&str]) -> Result<T, ParseError> {
    let advice = match nearest(name, known.iter().copied()) {
        Some(close) => format!("did you mean `{close}`?"),
        None => format!("use one of: {}", known.join(", ")),
    };
    fail(at..at + name.len(), format!("unknown {what} `{name}`; {advice}"))
}

impl Scope {
    fn lower(&self, tree: &Tree) -> Result<Value, ParseError> {
        let span = tree.span.clone();
        let all = |trees: &[Tree]| trees.iter().map(|tree| self.lower(tree)).collect();
        let value = match &tree.kind {
            Kind::Number(value) => Value::Scalar((*value).into()),
            Kind::Name(name) => self.look_up(name, span.start)?,
            Kind::Negate(inner) => self.lower(inner)?.map(|expr| -expr),
            Kind::Call(name, arguments) => {
                let arguments: Result<Vec<_>, _> = all(arguments);
                self.call(name, &arguments?, span.clone())?
            }
            Kind::Vector(items) => {
                let items: Result<Vec<_>, _> = all(items);
                let items = items?;
                if items.len() != self.dimension || items.iter().any(|v| matches!(v, Value::Vector(_))) {
                    return fail(span, format!("a vector here has {} scalars", self.dimension));
                }
                Value::Vector(items.iter().map(|item| item.components()[0]).collect())
            }
            Kind::Chain(first, rest) => {
                let mut value = self.lower(first)?;
                for (operation, operand) in rest {
                    let span = span.start..operand.span.end;
                    value = combine(*operation, &value, &self.lower(operand)?, span)?;
                }
                value
            }
        };
        for expr in value.components() {
            if expr.depth() > MAX_DEPTH || expr.size() > MAX_SIZE {
                return fail(
                    span,
                    format!(
                        "written out, this is over the limit of {MAX_SIZE} operations or {MAX_DEPTH} levels; simplify it"
                    ),
                );
            }
            if let Some(value) = expr.as_constant().filter(|value| !value.is_finite()) {
                return fail(span, format!("this comes to {value}; expected a finite number"));
            }
        }
        Ok(value)
    }

    fn look_up(&self, name: &str, at: usize) -> Result<Value, ParseError> {
        match self.names.iter().rev().find(|(known, _)| known == name) {
            Some((_, value)) => Ok(value.clone()),
            None if name == "pi" || name == "π" => Ok(Value::Scalar(PI.into())),
            None => {
                let known = self.names.iter().map(|(known, _)| known.as_str());
                unknown("name", name, at, &known.chain(["pi"]).collect::<Vec<_>>())
            }
        }
    }

    /// The axes of a derivative such as `dxy`.
    fn derivative_axes(&self, name: &str) -> Option<Vec<usize>> {
        let letters = name.strip_prefix('d').filter(|rest| (1..=2).contains(&rest.len()))?;
        let axis = |letter| self.axes.iter().position(|&axis| axis == Some(letter));
        letters.chars().map(axis).collect()
    }

    fn call(&self, name: &str, arguments: &[Value], span: Range<usize>) -> Result<Value, ParseError> {
        use Value::{Scalar, Vector};
        let gradient = |expr: Expr| expr.gradient(self.dimension);
        let function = Unary::ALL.iter().find(|function| function.name() == name);
        let axes = self.derivative_axes(name);
        Ok(match (name, arguments) {
            (_, [Scalar(a)]) if let Some(&function) = function => Scalar(a.apply(function)),
            (_, [a]) if let Some(axes) = &axes => a.map(|a| axes.iter().fold(a, |a, &axis| a.along(axis))),
            ("log", [Scalar(a)]) => Scalar(a.ln()),
            ("log10", [Scalar(a)]) => Scalar(a.ln() / LN_10),
            ("min", [Scalar(a), Scalar(b)]) => Scalar(a.min(*b)),
            ("max", [Scalar(a), Scalar(b)]) => Scalar(a.max(*b)),
            ("atan2", [Scalar(a), Scalar(b)]) => Scalar(a.combine(Binary::Atan2, *b)),
            ("grad", [Scalar(a)]) => Vector(gradient(*a)),
            ("div", [Vector(a)]) => Scalar(Expr::divergence(a)),
            ("laplacian", [a]) => a.map(|a| Expr::divergence(&gradient(a))),
            ("dot", [Vector(a), Vector(b)]) => Scalar(Expr::dot(a, b)),
            ("norm", [Vector(a)]) => Scalar(Expr::dot(a, a).sqrt()),
            ("advect", [Vector(a), b]) => b.map(|b| Expr::dot(a, &gradient(b))),
            ("dn", [a]) => {
                let normal: Vec<_> = (0..self.dimension).map(|i| Symbol::Normal(i).into()).collect();
                a.map(|a| Expr::dot(&normal, &gradient(a)))
            }
            _ if axes.is_some() || built_in_functions().any(|known| known == name) => {
                let expected = match name {
                    "min" | "max" | "atan2" => "two scalars",
                    "div" | "norm" => "one vector, such as `[u, v]` or `grad(p)`",
                    "dot" => "two vectors",
                    "advect" => "a velocity vector and what it carries",
                    _ if function.is_some() || name == "grad" => "one scalar",
                    _ => "one argument",
                };
                return fail(span, format!("`{name}` takes {expected}"));
            }
            _ => {
                let letters = || self.axes.iter().flatten();
                let derivatives: Vec<_> = (letters().map(|a| format!("d{a}")))
                    .chain(letters().flat_map(|a| letters().map(move |b| format!("d{a}{b}"))))
                    .collect();
                let mut known: Vec<_> = derivatives.iter().map(String::as_str).collect();
                built_in_functions().for_each(|function| known.push(function));
                return unknown("function", name, span.start, &known);
            }
        })
    }
}

fn combine(operation: Binary, a: &Value, b: &Value, span: Range<usize>) -> Result<Value, ParseError> {
    use Binary::{Add, Divide, Multiply, Subtract};
    use Value::{Scalar, Vector};
    match (operation, a, b) {
        (_, Scalar(_), Scalar(b)) | (Multiply | Divide, Vector(_), Scalar(b)) => {
            Ok(a.map(|a| a.combine(operation, *b)))
        }
        (Multiply, Scalar(a), Vector(_)) => Ok(b.map(|b| *a * b)),
        (Add | Subtract, Vector(_), Scalar(b)) if b.is_zero() => Ok(a.clone()),
        (Add | Subtract, Vector(a), Vector(b)) => {
            Ok(Vector(a.iter().zip(b).map(|(a, b)| a.combine(operation, *b)).collect()))
        }
        (Add | Subtract, ..) => fail(span, "this mixes a vector and a scalar; write both as vectors, such as `[1, 0]`"),
        _ => fail(span, "vectors can only be added and scaled; use `dot(a, b)` or `norm(a)`"),
    }
}
