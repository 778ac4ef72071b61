//! Reads units and measures from text.

use crate::symbols::{candidates, mistakes_mega_for_milli};
use crate::{Dimension, Unit, UnitError};

const MAX_BRACKETS: usize = 8;

/// A size in SI and a dimension.
type Scale = (f64, Dimension);

const ONE: Scale = (1.0, Dimension::NONE);

/// Splits text such as `"2 m2/yr"` or `"1e-9"` into the number as written and its unit, if any.
pub fn parse_measure(text: &str) -> Result<(f64, Option<Unit>), UnitError> {
    let plain = text.trim().replace('\u{2212}', "-");
    // No unit begins with "e", so the number is the whole run of these characters.
    let end = plain.find(|c: char| !c.is_ascii_digit() && !"+-.,eE".contains(c)).unwrap_or(plain.len());
    let value = plain[..end].parse::<f64>().ok().filter(|value| value.is_finite());
    let value = value.ok_or_else(|| UnitError::Number { text: text.into() })?;
    let unit = plain[end..].trim();
    Ok((value, (!unit.is_empty()).then(|| unit.parse()).transpose()?))
}

pub(crate) fn parse_scale(text: &str) -> Result<Scale, UnitError> {
    let characters: Vec<char> = text.chars().map(plain).collect();
    if matches!(characters[..], [] | ['-']) {
        return Ok(ONE);
    }
    let mut parser = Parser { text, characters, position: 0 };
    let scale = parser.product(0)?;
    if parser.peek().is_some() {
        return Err(parser.expected("an opening bracket before this closing one"));
    }
    let Dimension { length, mass, time } = scale.1;
    if !scale.0.is_normal() || !(length + mass + time).is_finite() {
        return Err(UnitError::OutOfRange { text: text.into() });
    }
    Ok(scale)
}

/// The keyboard form of a typeset character.
fn plain(character: char) -> char {
    match character {
        '⁻' | '−' | '–' => '-',
        '·' | '⋅' | '×' => '*',
        '₂' => '2',
        '[' => '(',
        ']' => ')',
        _ => ("⁰¹²³⁴⁵⁶⁷⁸⁹".chars().zip('0'..='9'))
            .find_map(|(raised, digit)| (raised == character).then_some(digit))
            .unwrap_or(character),
    }
}

struct Parser<'a> {
    text: &'a str,
    characters: Vec<char>,
    position: usize,
}

impl Parser<'_> {
    fn peek(&self) -> Option<char> {
        self.characters.get(self.position).copied()
    }

    fn eat(&mut self, wanted: &str) -> bool {
        let mut ahead = self.characters[self.position..].iter();
        let found = wanted.chars().all(|c| ahead.next().is_some_and(|next| next.eq_ignore_ascii_case(&c)));
        self.position += if found { wanted.len() } else { 0 };
        found
    }

    fn take(&mut self, wanted: impl Fn(char) -> bool) -> String {
        let start = self.position;
        while self.peek().is_some_and(&wanted) {
            self.position += 1;
        }
        self.characters[start..self.position].iter().collect()
    }

    fn expected(&self, expected: &'static str) -> UnitError {
        UnitError::Syntax { text: self.text.into(), position: self.position + 1, expected }
    }

    fn product(&mut self, depth: usize) -> Result<Scale, UnitError> {
        let (mut scale, mut first, mut divided) = (ONE, true, false);
        loop {
            self.take(char::is_whitespace);
            if !first && matches!(self.peek(), None | Some(')')) {
                return Ok(scale);
            }
            if self.eat("/") || self.eat("per ") {
                divided = true;
            } else if divided {
                // People read kg/m s both as kg/(m s) and as (kg/m) s.
                return Err(self.expected("brackets to show what is divided, as in kg/(m s)"));
            } else if !first && !self.eat("*") {
                self.eat(".");
            }
            self.take(char::is_whitespace);
            let (factor, dimension) = self.factor(depth)?;
            scale =
                if divided { (scale.0 / factor, scale.1 / dimension) } else { (scale.0 * factor, scale.1 * dimension) };
            first = false;
        }
    }

    fn factor(&mut self, depth: usize) -> Result<Scale, UnitError> {
        let opens = self.position == 0 || self.characters[self.position - 1] == '(';
        if opens && (self.eat("1") || self.eat("-")) {
            self.take(char::is_whitespace);
            return match self.peek() {
                None | Some('/' | ')') => Ok(ONE),
                _ => Err(self.expected("a unit with no number in it, such as m2/s or 1/kPa")),
            };
        }
        let (factor, dimension) = if self.eat("(") {
            if depth == MAX_BRACKETS {
                return Err(self.expected("fewer nested brackets"));
            }
            let inner = self.product(depth + 1)?;
            self.close()?;
            inner
        } else {
            self.symbol()?
        };
        let power = self.power()?;
        Ok((factor.powf(power), dimension.powf(power)))
    }

    fn close(&mut self) -> Result<(), UnitError> {
        self.eat(")").then_some(()).ok_or_else(|| self.expected("a closing bracket"))
    }

    fn symbol(&mut self) -> Result<Scale, UnitError> {
        let mut symbol = self.take(|c| c.is_alphabetic() || c == '%');
        if symbol.is_empty() {
            return Err(self.expected("a unit such as m, s or kPa"));
        }
        if symbol.ends_with(['H', 'h']) && self.eat("2O") {
            symbol += "2O";
        } else if symbol.ends_with(['m', 't', 'n']) {
            symbol.extend([" H2O", " Hg"].into_iter().find(|liquid| self.eat(liquid)).map(str::trim));
        }
        let text = || self.text.to_string();
        let (milli, fitting): (Vec<_>, Vec<_>) =
            candidates(&symbol).into_iter().partition(|known| mistakes_mega_for_milli(&symbol, known));
        match fitting[..] {
            [&(_, factor, dimension)] => Ok((factor, dimension)),
            [] if milli.is_empty() => Err(UnitError::Unknown { text: text(), symbol }),
            [] => Err(UnitError::Prefix { text: text(), symbol, milli: milli[0].0[0] }),
            ref several => {
                let choices = several.iter().map(|choice| choice.0[0]).collect();
                Err(UnitError::Ambiguous { text: text(), symbol, choices })
            }
        }
    }

    /// The power after a symbol, as in m2, s-1, m^2 or s^(-0.5); 1 if there is none.
    fn power(&mut self) -> Result<f64, UnitError> {
        let marked = self.eat("^") || self.eat("**");
        let bracketed = marked && self.eat("(");
        let mut digits = self.take(|c| c.is_ascii_digit() || c == '-' || c == '+');
        if digits.is_empty() && !marked {
            return Ok(1.0);
        }
        // A point is a product, as in m2.s-1, unless a digit follows.
        if self.characters.get(self.position + 1).is_some_and(char::is_ascii_digit) && self.eat(".") {
            digits = format!("{digits}.{}", self.take(|c| c.is_ascii_digit()));
        }
        let power = digits.parse().map_err(|_| self.expected("a power such as 2, -1 or 0.5"))?;
        if bracketed {
            self.close()?;
        }
        Ok(power)
    }
}
