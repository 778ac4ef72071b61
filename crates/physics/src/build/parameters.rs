//! Declaring parameters, and taking their values and freedom from the case.

use porepinn_expr::{Expr, Symbol};
use porepinn_units::Unit;

use super::builder::Draft;
use super::{Builder, coefficients};
use crate::case::Scalar;
use crate::{Case, Error, Parameter, Readings, value_at};

const ANY: (f64, f64) = (f64::NEG_INFINITY, f64::INFINITY);

impl Builder<'_> {
    /// Adds a parameter that may have any sign. `default` is a number with its unit, such as
    /// `"10 m"`.
    pub fn parameter(&self, name: &str, default: &str) -> Expr {
        self.declare(name, default, ANY, false)
    }

    /// Adds a parameter that must be above zero.
    pub fn positive(&self, name: &str, default: &str) -> Expr {
        self.above(name, default, 0.0)
    }

    /// Adds a parameter that must be above `least`, in SI.
    pub fn above(&self, name: &str, default: &str, least: f64) -> Expr {
        self.declare(name, default, (least, f64::INFINITY), true)
    }

    /// Adds a parameter that may lie anywhere from `least` to `greatest`, in SI, ends included.
    pub fn bounded(&self, name: &str, default: &str, least: f64, greatest: f64) -> Expr {
        self.declare(name, default, (least, greatest), false)
    }

    /// Adds a parameter that is zero, and switches something off, unless the case sets or fits it. It
    /// is then positive, and a fit with no other guess starts from `typical`.
    pub fn optional(&self, name: &str, typical: &str) -> Option<Expr> {
        self.preset(name, &0.0.into());
        let expr = self.bounded(name, typical, 0.0, f64::INFINITY);
        let is_on = !self.is_off(expr);
        if let Some(Symbol::Parameter(index)) = expr.as_symbol() {
            let parameter = &mut self.draft.borrow_mut().problem.parameters[index];
            (parameter.strict, parameter.is_default) = (is_on, self.case.parameters.get(name).is_none());
        }
        is_on.then_some(expr)
    }

    /// Names the parameter from which levels of a quantity count, as a head counts from the static
    /// level. It exists only if the case sets or fits it, which readings of levels make it do.
    pub fn datum(&self, quantity: &str, name: &str, default: &str) -> Option<Expr> {
        self.change_quantity(quantity, |quantity| quantity.datum = Some(name.into()));
        let is_wanted = self.case.parameters.get(name).is_some() || self.case.fit.get(name).is_some();
        is_wanted.then(|| self.parameter(name, default))
    }

    /// Says that an expression of parameters is a share of a whole, as a strain is. A result in which
    /// its size is above one is physically impossible.
    pub fn expect_fraction(&self, what: &str, expr: Expr) {
        self.draft.borrow_mut().problem.fractions.push((what.into(), expr));
    }

    /// Says how to guess a parameter from readings, for a fit whose own guess is poor. `guess` gets the
    /// readings, and the value that any expression of parameters has after the earlier guesses. All is in SI.
    pub fn guess(
        &self,
        parameter: Expr,
        guess: impl Fn(&[Readings], &dyn Fn(Expr) -> f64) -> Option<f64> + Send + Sync + 'static,
    ) {
        if let Some(Symbol::Parameter(index)) = parameter.as_symbol() {
            let own = move |readings: &[Readings], values: &[f64]| {
                guess(readings, &|expr| value_at(expr, &[f64::NAN; 4], values))
            };
            self.draft.borrow_mut().problem.guesses.push((index, std::sync::Arc::new(own)));
        }
    }

    /// Gives a parameter that is yet to be declared a value from the case's `options`. The case's
    /// `parameters` override it.
    pub fn preset(&self, name: &str, value: &Scalar) {
        self.draft.borrow_mut().presets.push((name.into(), value.clone()));
    }

    /// The value, in SI, that an expression of parameters has before any fit; for checking it.
    pub fn value(&self, expr: Expr) -> f64 {
        value_at(expr, &[f64::NAN; 4], &self.draft.borrow().problem.values())
    }

    /// The value, in SI, of an expression of parameters that sets a shape or a count. Those
    /// parameters can then not be fitted.
    pub fn number(&self, expr: Expr) -> f64 {
        let value = self.value(expr);
        let draft = &mut *self.draft.borrow_mut();
        for symbol in Expr::symbols(&[expr]) {
            if let Symbol::Parameter(index) = symbol {
                draft.structural.push(index);
            }
        }
        if let Some(index) = (0..draft.coefficients.len()).find(|&index| coefficients::uses(expr, index)) {
            let name = &draft.coefficients[index].name;
            let message = format!("`{name}` sets the shape of the domain, so it cannot vary; give it in `parameters`");
            draft.error.get_or_insert(Error::new(message).at(name));
        }
        value
    }

    /// Whether an expression of parameters is zero and will stay so, none of them being fitted. A
    /// model can then leave out what it multiplies.
    pub fn is_off(&self, expr: Expr) -> bool {
        let problem = &self.draft.borrow().problem;
        let fitted = |symbol: &Symbol| self.case.fit.get(&problem.symbol_name(*symbol)).is_some();
        self.value(expr) == 0.0 && !Expr::symbols(&[expr]).iter().any(fitted)
    }

    fn declare(&self, name: &str, default: &str, bounds: (f64, f64), strict: bool) -> Expr {
        let draft = &mut *self.draft.borrow_mut();
        let made = new(name, &default.into(), bounds, strict);
        let Some(mut parameter) = draft.note(made) else {
            return 1.0.into();
        };
        let default = parameter.value;
        let preset = draft.presets.iter().rfind(|preset| preset.0 == name).map(|preset| preset.1.clone());
        for value in preset.iter().chain(self.case.parameters.get(name)) {
            let mut changed = parameter.clone();
            let result = changed.set(value).map_err(|error| error.within(format!("parameter `{name}`")));
            parameter = draft.note(result).map_or(parameter, |()| changed);
        }
        parameter.is_default = preset.is_none() && self.case.parameters.get(name).is_none();
        if self.case.coefficients.get(name).is_some() || self.case.unknowns.get(name).is_some() {
            return coefficients::placeholder(draft, parameter);
        }
        draft.defaults.push(default);
        draft.problem.parameters.push(parameter);
        Symbol::Parameter(draft.defaults.len() - 1).into()
    }
}

pub(super) fn new(name: &str, value: &Scalar, bounds: (f64, f64), strict: bool) -> Result<Parameter, Error> {
    let read = || {
        let unit = value.measure()?.1.unwrap_or_else(Unit::none);
        let mut parameter = Parameter {
            name: name.into(),
            value: 0.0,
            unit,
            bounds,
            strict,
            prior: None,
            fitted: false,
            is_default: false,
        };
        parameter.set(value).map(|()| parameter)
    };
    read().map_err(|error| error.within(format!("parameter `{name}`")))
}

/// Adds the parameters that the case's own text uses, and bounds those that it declares positive.
pub(super) fn add_own(case: &Case, draft: &mut Draft) -> Result<(), Error> {
    for (name, value) in case.parameters.iter() {
        let declared = draft.problem.parameters.iter().any(|parameter| parameter.name == name)
            || draft.coefficients.iter().any(|coefficient| coefficient.name == name);
        if !declared {
            draft.problem.parameters.push(new(name, value, ANY, false)?);
        }
    }
    for name in &case.positive {
        let names: Vec<_> = draft.problem.parameters.iter().map(|parameter| parameter.name.clone()).collect();
        let index = names.iter().position(|known| known == name);
        let index = index
            .ok_or_else(|| Error::unknown("parameter to keep positive", name, names.iter().map(String::as_str)))?;
        let parameter = &mut draft.problem.parameters[index];
        if parameter.bounds.0 <= 0.0 {
            (parameter.bounds.0, parameter.strict) = (0.0, true);
        }
        parameter.check(parameter.value).map_err(|error| error.within(format!("parameter `{name}`")).at(name))?;
    }
    Ok(())
}

/// Frees the parameters that the case fits.
pub(super) fn free(case: &Case, draft: &mut Draft) -> Result<(), Error> {
    for (name, fit) in case.fit.iter() {
        let names = || draft.problem.parameters.iter().map(|parameter| parameter.name.as_str());
        let index = names().position(|known| known == name);
        let index = index.ok_or_else(|| Error::unknown("parameter to fit", name, names()))?;
        let parameter = &mut draft.problem.parameters[index];
        let result = if draft.structural.contains(&index) {
            Err(Error::new("it sets the shape of the domain; give its value instead"))
        } else {
            // Where the case makes its own readings its value is the truth, which a guess must not be.
            let fallback = match (&case.synthetic, draft.defaults.get(index)) {
                (None, Some(&typical)) if parameter.strict && parameter.value <= parameter.bounds.0 => typical,
                (None, _) => parameter.value,
                (Some(_), Some(&default)) if default != 0.0 => 2.0 * default,
                (Some(_), _) => parameter.unit.to_si(1.0),
            };
            parameter.free(fit, fallback)
        };
        result.map_err(|error| error.within(format!("fitting `{name}`")).at(name))?;
    }
    Ok(())
}
