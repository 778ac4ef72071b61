//! The text in which format 1 stored expressions.
//!
//! It has its own reader, so that the language of case files is free to change. `c0`, `p0` and `o0`
//! are the first coordinate, parameter and output.

use std::f64::consts::PI;

use porepinn_physics::expr::{Binary, Unary};
use porepinn_physics::{Expr, Symbol};

/// Twice as deep as release 0.1.0 could read back.
const MAX_NESTING: usize = 200;

const LEVELS: [[(&str, Binary); 2]; 2] =
    [[(" + ", Binary::Add), (" - ", Binary::Subtract)], [("*", Binary::Multiply), ("/", Binary::Divide)]];

const FUNCTIONS: [(&str, Unary); 14] = [
    ("sin", Unary::Sin),
    ("cos", Unary::Cos),
    ("tan", Unary::Tan),
    ("atan", Unary::Atan),
    ("sinh", Unary::Sinh),
    ("cosh", Unary::Cosh),
    ("tanh", Unary::Tanh),
    ("exp", Unary::Exp),
    ("ln", Unary::Ln),
    ("sqrt", Unary::Sqrt),
    ("erf", Unary::Erf),
    ("erfc", Unary::Erfc),
    ("abs", Unary::Abs),
    ("step", Unary::Step),
];

pub fn parse(text: &str) -> Option<Expr> {
    let mut rest = Rest(text);
    rest.chain(0, 0).filter(|_| rest.0.is_empty())
}

/// What is yet to be read.
struct Rest<'a>(&'a str);

impl<'a> Rest<'a> {
    fn eat(&mut self, token: &str) -> bool {
        self.0.strip_prefix(token).map(|rest| self.0 = rest).is_some()
    }

    fn take_while(&mut self, belongs: impl FnMut(char) -> bool) -> &'a str {
        let rest = self.0.trim_start_matches(belongs);
        let taken = &self.0[..self.0.len() - rest.len()];
        self.0 = rest;
        taken
    }

    fn chain(&mut self, level: usize, depth: usize) -> Option<Expr> {
        let Some(operators) = LEVELS.get(level) else { return self.factor(depth) };
        let mut expr = self.chain(level + 1, depth)?;
        while let Some(&(_, operation)) = operators.iter().find(|(sign, _)| self.eat(sign)) {
            expr = expr.combine(operation, self.chain(level + 1, depth)?);
        }
        Some(expr)
    }

    /// A sign binds less tightly than a power, and powers group to the right.
    fn factor(&mut self, depth: usize) -> Option<Expr> {
        if depth > MAX_NESTING {
            return None;
        } else if self.eat("-") {
            return Some(-self.factor(depth + 1)?);
        }
        let base = self.atom(depth)?;
        Some(if self.eat("^") { base.pow(self.factor(depth + 1)?) } else { base })
    }

    fn until(&mut self, close: &str, depth: usize) -> Option<Expr> {
        self.chain(0, depth + 1).filter(|_| self.eat(close))
    }

    fn atom(&mut self, depth: usize) -> Option<Expr> {
        if self.eat("(") {
            return self.until(")", depth);
        } else if self.0.starts_with(|c: char| c.is_ascii_digit()) {
            let mut last = ' ';
            let belongs =
                |c: char| matches!((std::mem::replace(&mut last, c), c), (_, '0'..='9' | '.' | 'e') | ('e', '-'));
            return self.take_while(belongs).parse().ok().map(Expr::constant);
        }
        let word = self.take_while(|c| c.is_ascii_alphanumeric());
        if !self.eat("(") {
            return leaf(word);
        }
        let operation = match word {
            "max" => Binary::Max,
            "atan2" => Binary::Atan2,
            _ => return Some(self.until(")", depth)?.apply(FUNCTIONS.iter().find(|entry| entry.0 == word)?.1)),
        };
        Some(self.until(", ", depth)?.combine(operation, self.until(")", depth)?))
    }
}

fn leaf(word: &str) -> Option<Expr> {
    let symbol = match word.split_at_checked(1)? {
        ("p", "i") => return Some(PI.into()),
        ("c", axis) => Symbol::Coordinate(axis.parse().ok().filter(|&axis| axis < 4)?),
        ("p", index) => Symbol::Parameter(index.parse().ok()?),
        ("o", index) => Symbol::Output(index.parse().ok()?, [0; 4]),
        _ => return None,
    };
    Some(symbol.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn signs_powers_and_calls_bind_as_they_did() {
        let (x, t, p) = (Expr::coordinate(0), Expr::coordinate(3), Expr::from(Symbol::Parameter(12)));
        let output = Expr::from(Symbol::Output(1, [0; 4]));
        for (text, expected) in [
            ("-c0^2*c3 - 1.5e-7/p12 - o1", -x.powi(2) * t - 1.5e-7 / p - output),
            ("c0^c3^(-2e30)", x.pow(t.pow(-2e30))),
            ("c0/c3/(pi*p12)", x / t / (PI * p)),
            ("atan2(max(c0, 0.25), erfc(c3 + 1))", x.max(0.25).combine(Binary::Atan2, (t + 1.0).erfc())),
        ] {
            assert_eq!(parse(text), Some(expected), "{text}");
        }
    }

    #[test]
    fn anything_else_is_refused() {
        for text in ["", "c4", "c0 + ", "(c0", "c0)", "max(c0)", "dx(c0)", "1e", "é", &"(".repeat(100_000)] {
            assert_eq!(parse(text), None, "{text}");
        }
    }
}
