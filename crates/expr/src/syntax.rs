//! The grammar of equations: text to a tree that remembers where each piece stood.

use std::ops::Range;

use winnow::ascii::{digit0, digit1, multispace0};
use winnow::combinator::{alt, opt};
use winnow::error::EmptyError;
use winnow::stream::Location;
use winnow::token::{one_of, take_while};
use winnow::{LocatingSlice, Parser};

use crate::Binary;

/// The longest equation, in bytes.
pub const MAX_LENGTH: usize = 20_000;

/// How deeply brackets, signs and powers may nest.
pub const MAX_NESTING: usize = 100;

/// A mistake in an equation.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct ParseError {
    /// The bytes of the text that are at fault.
    pub span: Range<usize>,
    /// What is wrong, and what to write instead.
    pub message: String,
}

pub(crate) fn fail<T>(span: Range<usize>, message: impl Into<String>) -> Result<T, ParseError> {
    let message = message.into();
    Err(ParseError { span, message })
}

pub(crate) struct Tree<'a> {
    pub span: Range<usize>,
    pub kind: Kind<'a>,
}

pub(crate) enum Kind<'a> {
    Number(f64),
    Name(&'a str),
    Call(&'a str, Vec<Tree<'a>>),
    Vector(Vec<Tree<'a>>),
    Negate(Box<Tree<'a>>),
    /// Operations applied from left to right; flat, so that a long sum is not a deep tree.
    Chain(Box<Tree<'a>>, Vec<(Binary, Tree<'a>)>),
}

type Input<'a> = LocatingSlice<&'a str>;
type Parsed<'a> = Result<Tree<'a>, ParseError>;

const LEVELS: [&[(&str, Binary)]; 2] = [
    &[("+", Binary::Add), ("-", Binary::Subtract), ("−", Binary::Subtract)],
    &[("*", Binary::Multiply), ("·", Binary::Multiply), ("/", Binary::Divide)],
];

/// Reads `left` or, if `equation`, also `left = right` as their difference.
pub(crate) fn read(text: &str, equation: bool) -> Parsed<'_> {
    if text.len() > MAX_LENGTH {
        let message = format!(
            "this expression has {} bytes and the limit is {MAX_LENGTH}; name its parts under `define`",
            text.len()
        );
        return fail(0..0, message);
    }
    let input = &mut Input::new(text);
    let mut tree = chain(input, 0, 0)?;
    if equation && eat(input, "=") {
        let right = chain(input, 0, 0)?;
        tree = Tree {
            span: tree.span.start..right.span.end,
            kind: Kind::Chain(Box::new(tree), vec![(Binary::Subtract, right)]),
        };
    }
    skip_space(input);
    match input.is_empty() {
        true => Ok(tree),
        false => unexpected(input, "an operator (a product needs `*`) or the end"),
    }
}

fn attempt<'a, T>(input: &mut Input<'a>, token: impl Parser<Input<'a>, T, EmptyError>) -> Option<T> {
    opt(token).parse_next(input).ok().flatten()
}

fn skip_space(input: &mut Input) -> usize {
    attempt(input, multispace0);
    input.current_token_start()
}

fn eat(input: &mut Input, token: &str) -> bool {
    attempt(input, (multispace0, token)).is_some()
}

fn unexpected<T>(input: &mut Input, expected: &str) -> Result<T, ParseError> {
    let at = skip_space(input);
    match input.chars().next() {
        Some(found) => fail(at..at + found.len_utf8(), format!("expected {expected}, found `{found}`")),
        None => fail(at..at, format!("expected {expected}, but the text ends")),
    }
}

fn chain<'a>(input: &mut Input<'a>, level: usize, depth: usize) -> Parsed<'a> {
    let Some(operators) = LEVELS.get(level) else {
        return factor(input, depth);
    };
    let first = chain(input, level + 1, depth)?;
    let mut rest = Vec::new();
    while let Some(&(_, operation)) = operators.iter().find(|(sign, _)| eat(input, sign)) {
        rest.push((operation, chain(input, level + 1, depth)?));
    }
    Ok(match rest.last() {
        None => first,
        Some((_, last)) => Tree { span: first.span.start..last.span.end, kind: Kind::Chain(Box::new(first), rest) },
    })
}

/// A sign binds less tightly than a power, so `-x^2` is negative; powers group to the right.
fn factor<'a>(input: &mut Input<'a>, depth: usize) -> Parsed<'a> {
    let start = skip_space(input);
    if depth > MAX_NESTING {
        let message = format!("nested over {MAX_NESTING} deep; name its parts under `define`");
        return fail(start..start, message);
    }
    let kind = if eat(input, "-") || eat(input, "−") {
        Kind::Negate(Box::new(factor(input, depth + 1)?))
    } else if eat(input, "+") {
        return factor(input, depth + 1);
    } else {
        let base = atom(input, depth)?;
        if !(eat(input, "^") || eat(input, "**")) {
            return Ok(base);
        }
        Kind::Chain(Box::new(base), vec![(Binary::Power, factor(input, depth + 1)?)])
    };
    let span = start..input.current_token_start();
    Ok(Tree { span, kind })
}

fn atom<'a>(input: &mut Input<'a>, depth: usize) -> Parsed<'a> {
    let start = skip_space(input);
    let digits = alt(((digit1, opt(('.', digit0))).void(), ('.', digit1).void()));
    let exponent = (one_of(['e', 'E']), opt(one_of(['+', '-'])), digit1);
    let word = (
        one_of(|c: char| c.is_alphabetic() || c == '_'),
        take_while(0.., |c: char| c.is_alphanumeric() || c == '_' || c == '.'),
    );
    let kind = if let Some(text) = attempt(input, (digits, opt(exponent)).take()) {
        match text.parse::<f64>() {
            Ok(value) if value.is_finite() => Kind::Number(value),
            _ => return fail(start..start + text.len(), format!("`{text}` is too large a number")),
        }
    } else if let Some(name) = attempt(input, word.take()) {
        match eat(input, "(") {
            true => Kind::Call(name, list(input, ")", depth)?),
            false => Kind::Name(name),
        }
    } else if eat(input, "[") {
        Kind::Vector(list(input, "]", depth)?)
    } else if eat(input, "(") {
        let inner = chain(input, 0, depth + 1)?;
        if !eat(input, ")") {
            return unexpected(input, "an operator or `)`");
        }
        inner.kind
    } else {
        return unexpected(input, "a number, a name or `(`");
    };
    let span = start..input.current_token_start();
    Ok(Tree { span, kind })
}

fn list<'a>(input: &mut Input<'a>, close: &str, depth: usize) -> Result<Vec<Tree<'a>>, ParseError> {
    let mut items = vec![chain(input, 0, depth + 1)?];
    while !eat(input, close) {
        if !eat(input, ",") {
            return unexpected(input, &format!("an operator, `,` or `{close}`"));
        }
        items.push(chain(input, 0, depth + 1)?);
    }
    Ok(items)
}
