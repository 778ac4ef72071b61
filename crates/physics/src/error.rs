//! What is wrong with a case.

use std::fmt::Display;
use std::ops::Range;

use porepinn_expr::{ParseError, nearest};

/// A mistake in a case or a model.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    /// What came, what was expected and what to change.
    pub message: String,
    /// The string of the case that is at fault, and the bytes within it, so that a reader of case
    /// files can point at the place.
    pub quote: Option<(String, Range<usize>)>,
}

impl Error {
    /// An error with no place.
    pub fn new(message: impl Display) -> Self {
        Self { message: message.to_string(), quote: None }
    }

    /// A name that is none of `known`.
    pub fn unknown<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let mut seen = std::collections::HashSet::new();
        let known: Vec<_> = known.into_iter().filter(|name| seen.insert(*name)).collect();
        let advice = match nearest(name, known.iter().copied()) {
            Some(close) => format!("did you mean `{close}`?"),
            None if known.is_empty() => "this case has none".into(),
            None => format!("use one of: {}", known.join(", ")),
        };
        Self::new(format!("unknown {what} `{name}`; {advice}")).at(name)
    }

    /// Points at a whole string of the case, unless there is a place already.
    pub fn at(mut self, text: &str) -> Self {
        self.quote.get_or_insert_with(|| (text.into(), 0..text.len()));
        self
    }

    /// Says what was being read.
    pub fn within(mut self, context: impl Display) -> Self {
        self.message = format!("{context}: {}", self.message);
        self
    }

    pub(crate) fn parsing(text: &str, error: ParseError) -> Self {
        Self { message: error.message, quote: Some((text.into(), error.span)) }
    }
}
