//! Parameters that a case turns into functions: given ones, and unknown ones to recover.

use porepinn_expr::{Expr, Symbol};
use porepinn_geometry::{Sampler, Sequence, TIME, stream};

use super::builder::Draft;
use super::{closed_form, parameters, places};
use crate::case::{Scalar, Unknown};
use crate::{Case, Collocation, Error, Locus, Parameter, Problem, Quantity, Role};

/// Until its meaning is known, a coefficient is a field numbered from here, so that the model's
/// derivatives of it are kept.
const FIRST: usize = porepinn_expr::PLACEHOLDERS;

/// The number of points of each place at which a given coefficient is checked.
const CHECKED_POINTS: usize = 1024;

pub(super) fn placeholder(draft: &mut Draft, parameter: Parameter) -> Expr {
    draft.altered = true;
    draft.coefficients.push(parameter);
    symbol(draft.coefficients.len() - 1)
}

pub(super) fn symbol(index: usize) -> Expr {
    Symbol::Field(FIRST + index, [0; 4]).into()
}

/// Whether an expression holds a coefficient's placeholder.
pub(super) fn uses(expr: Expr, index: usize) -> bool {
    Expr::symbols(&[expr]).iter().any(|symbol| matches!(symbol, Symbol::Field(field, _) if *field == FIRST + index))
}

/// Adds placeholders for the unknowns that only the case's own text uses.
pub(super) fn add_own(case: &Case, draft: &mut Draft) -> Result<(), Error> {
    for (name, unknown) in case.unknowns.iter() {
        if !draft.coefficients.iter().any(|coefficient| coefficient.name == name) {
            let guess = unknown.guess.clone().unwrap_or_else(|| Scalar::from(1.0));
            placeholder(draft, parameters::new(name, &guess, (0.0, f64::INFINITY), true)?);
        }
    }
    Ok(())
}

/// Replaces each placeholder by what `given` makes of its name, or by a new field.
pub(super) fn resolve(case: &Case, draft: &mut Draft, given: impl Fn(&str) -> Option<Expr>) -> Result<(), Error> {
    for (index, parameter) in draft.coefficients.clone().iter().enumerate() {
        let Parameter { name, unit, value: default, .. } = parameter;
        let meaning = match (given(name), case.unknowns.get(name)) {
            (Some(expr), None) => within_bounds(&draft.problem, index, parameter, expr).map(|()| expr),
            (None, None) => Err(Error::new("it is a vector; give a scalar")),
            (None, Some(unknown)) => (|| {
                let guess = unknown.guess.as_ref().map_or(Ok(*default), |guess| guess.to_si(unit))?;
                if guess <= 0.0 {
                    return Err(Error::new(format!("the guess is {guess}; give a positive one")));
                }
                let region = home(&draft.problem, index)?;
                let field = draft.add_group(region, name, vec![(name.clone(), unit.clone())], Some(guess))[0];
                smooth(draft, region, field / guess, unknown).map(|()| field)
            })(),
            (Some(_), Some(_)) => Err(Error::new("it is in both `coefficients` and `unknowns`; keep one")),
        };
        let meaning = meaning.map_err(|error| error.within(format!("coefficient `{name}`")).at(name))?;
        let replace = |expr: &mut Expr| {
            *expr = expr.substitute_fields(|field| match field == FIRST + index {
                true => meaning,
                false => Symbol::Field(field, [0; 4]).into(),
            });
        };
        let Problem { terms, quantities, .. } = &mut draft.problem;
        terms.iter_mut().flat_map(|term| [&mut term.residual, &mut term.emphasis]).for_each(replace);
        quantities.iter_mut().flat_map(|quantity| &mut quantity.parts).for_each(|part| replace(&mut part.1));
    }
    Ok(())
}

/// Holds a given function to its parameter's bounds wherever a term uses it. One that depends on the
/// solution cannot be checked before it.
fn within_bounds(problem: &Problem, index: usize, parameter: &Parameter, expr: Expr) -> Result<(), Error> {
    if !Expr::symbols(&[expr]).iter().all(|symbol| matches!(symbol, Symbol::Coordinate(_) | Symbol::Parameter(_))) {
        return Ok(());
    }
    let (function, values) = (closed_form(expr), problem.values());
    let mut sampler = Sampler { sequence: Sequence::Sobol, graded: false, timed: false, rng: stream(0, 0) };
    for term in problem.terms.iter().filter(|term| uses(term.residual, index)) {
        let place = &problem.places[term.place];
        let samples = place.sample(problem, CHECKED_POINTS, &mut sampler, Collocation::Whole, &values);
        let points: Vec<_> = samples.iter().map(|sample| sample.point).collect();
        for (point, value) in points.iter().zip(function(&points, &values)) {
            let there = || problem.point_text(&Quantity::of(problem, place.region, expr), point);
            parameter.check(value).map_err(|error| error.within(format!("at {}", there())))?;
        }
    }
    Ok(())
}

/// The one region whose equations use a coefficient.
fn home(problem: &Problem, index: usize) -> Result<usize, Error> {
    let users = problem.terms.iter().filter(|term| term.role == Role::Equation && uses(term.residual, index));
    let mut regions: Vec<_> = users.map(|term| problem.places[term.place].region).collect();
    regions.dedup();
    match regions[..] {
        [region] => Ok(region),
        [] => Err(Error::new("no equation uses it; use it in one, or remove it")),
        _ => Err(Error::new("several regions use it; give each its own unknown")),
    }
}

/// The prior: second derivatives of the logarithm are about one over the length squared.
fn smooth(draft: &mut Draft, region: usize, ratio: Expr, unknown: &Unknown) -> Result<(), Error> {
    let (min, max) = draft.problem.bounds(region);
    let size = (0..TIME).map(|axis| max[axis] - min[axis]).fold(0.0, f64::max);
    let unit = &draft.problem.axes.units[0];
    let length = unknown.length.as_ref().map_or(Ok(size / 5.0), |length| length.to_si(unit))?;
    if length <= 0.0 {
        return Err(Error::new(format!("the length is {length}; give a positive one")));
    }
    let dimension = draft.problem.axes.dimension();
    // A term counts by its mean square, so it is weighted by the number of independent patches.
    let weight = length * length * (size / length).powf(dimension as f64 / 2.0);
    for (i, j) in (0..dimension).flat_map(|i| (i..dimension).map(move |j| (i, j))) {
        let mut place = places::inside(draft, region, Locus::Interior);
        place.name = format!("{} (prior)", place.name);
        draft.add_term("smoothness", place, weight * ratio.ln().along(i).along(j)).role = Role::Prior;
    }
    Ok(())
}
