//! Physical parameters.

use porepinn_units::Unit;

use crate::Error;
use crate::case::{Fit, Scalar};

/// A physical constant, fixed or fitted. Numbers are in SI.
#[derive(Clone, Debug)]
pub struct Parameter {
    /// Its name.
    pub name: String,
    /// Its value, or the first guess if it is fitted.
    pub value: f64,
    /// The unit that users give and get it in.
    pub unit: Unit,
    /// The least and greatest value.
    pub bounds: (f64, f64),
    /// Whether it must stay above its least value, and not only reach it.
    pub strict: bool,
    /// The mean and standard deviation of a normal prior.
    pub prior: Option<(f64, f64)>,
    /// Whether the solver fits it.
    pub fitted: bool,
    /// Whether its value is the model's own, which the case did not set.
    pub is_default: bool,
}

impl Parameter {
    /// A value in the user's unit, as text.
    pub fn show(&self, value: f64) -> String {
        format!("{} {}", super::show(self.unit.from_si(value)), self.unit).trim_end().into()
    }

    /// A size to measure its changes by: that of its value or first guess, or else one of its unit.
    pub fn typical(&self) -> f64 {
        if self.value == 0.0 { self.unit.to_si(1.0) } else { self.value.abs() }
    }

    /// Whether a value is its least or its greatest.
    pub fn is_at_bound(&self, value: f64) -> bool {
        value <= self.bounds.0 || value >= self.bounds.1
    }

    pub(crate) fn set(&mut self, value: &Scalar) -> Result<(), Error> {
        (self.value, self.unit) = value.with_unit(&self.unit)?;
        self.check(self.value).map_err(|error| error.at(&value.0))
    }

    pub(crate) fn check(&self, value: f64) -> Result<(), Error> {
        let (least, greatest) = self.bounds;
        let expected = if !value.is_finite() {
            "that is finite".into()
        } else if self.strict && value <= least {
            format!("above {}", self.show(least))
        } else if value < least {
            format!("at least {}", self.show(least))
        } else if value > greatest {
            format!("at most {}", self.show(greatest))
        } else {
            return Ok(());
        };
        Err(Error::new(format!("the value is {}; give one {expected}", self.show(value))))
    }

    /// Frees the parameter, starting from `fallback` if `fit` has no guess.
    pub(crate) fn free(&mut self, fit: &Fit, fallback: f64) -> Result<(), Error> {
        let pair = |(a, b): &(Scalar, Scalar)| Ok((a.to_si(&self.unit)?, b.to_si(&self.unit)?));
        self.prior = fit.prior.as_ref().map(pair).transpose()?;
        if self.prior.is_some_and(|(_, deviation)| deviation <= 0.0) {
            return Err(Error::new("the prior's standard deviation must be positive"));
        }
        if let Some((least, greatest)) = fit.bounds.as_ref().map(pair).transpose()? {
            self.strict &= least <= self.bounds.0;
            self.bounds = (least.max(self.bounds.0), greatest.min(self.bounds.1));
            if self.bounds.0 >= self.bounds.1 {
                return Err(Error::new("the bounds leave no room; give the least value first"));
            }
        }
        self.fitted = true;
        match &fit.guess {
            Some(guess) => self.set(guess),
            None => {
                self.value = fallback.clamp(self.bounds.0, self.bounds.1);
                self.check(self.value)
            }
        }
    }
}
