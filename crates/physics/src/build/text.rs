//! The parts of a case that are written as text: fields, equations, conditions and solutions.

use std::sync::Arc;

use porepinn_expr::{Expr, Scope, Symbol, Value, is_reserved, parse, parse_equation};
use porepinn_geometry::Point;
use porepinn_units::Unit;

use super::builder::Draft;
use super::{Builder, RegionBuilder, checks, closed_form, coefficients, places};
use crate::{Case, Error, Locus, Parameter, Place, Problem, Quantity, dimension_of};

/// States the axes, regions and fields of a case that names no model.
pub(super) fn declare(model: &Builder) -> Result<(), Error> {
    let case = model.case;
    if case.fields.is_empty() {
        return Err(Error::new(
            "the case has neither a `model` nor `fields`; name a model from `porepinn list`, or start from `porepinn new`",
        ));
    }
    let dimension = model.space_in(None)?.len();
    if case.time.is_some() {
        model.time_in(None, 1.0);
    }
    case.regions.keys().try_for_each(|name| model.region(name).map(drop))?;
    for (region, entries) in case.fields.iter() {
        let index = places::region_named(&model.draft.borrow().problem, region)?;
        for entry in entries {
            let vector = entry.trim().strip_suffix(')').and_then(|call| call.split_once('('));
            let (name, list) = vector.unwrap_or((entry, entry));
            let components: Vec<_> = list.split(',').map(str::trim).collect();
            if components.len() != if vector.is_some() { dimension } else { 1 } {
                return Err(Error::new(format!(
                    "`{entry}` is not a field; give one name, or a vector of {dimension} such as velocity(u, v)"
                ))
                .at(entry));
            }
            RegionBuilder { model, index }.group(name.trim(), &components, None);
        }
    }
    Ok(())
}

/// The names that the case adds to those of the problem.
struct Definitions(Vec<(String, Value)>);

impl Definitions {
    fn scope(&self, draft: &Draft, regions: &[usize]) -> Scope {
        let mut scope = draft.problem.scope(regions);
        scope.names.extend(self.0.iter().cloned());
        scope
    }

    fn read(case: &Case, draft: &Draft) -> Result<Self, Error> {
        let dimension = draft.problem.axes.dimension();
        let normal: Vec<Expr> = (0..dimension).map(|axis| Symbol::Normal(axis).into()).collect();
        let everywhere: Vec<_> = (0..draft.problem.regions.len()).collect();
        let mut own = Self(Vec::new());
        for (index, Parameter { name, .. }) in draft.coefficients.iter().enumerate() {
            if case.coefficients.get(name).is_none() {
                own.0.push((name.clone(), Value::Scalar(coefficients::symbol(index))));
            }
        }
        let mut scope = own.scope(draft, &everywhere);
        let taken = scope.names.len();
        // The normal yields to anything of the user's by the same name.
        let components =
            (0..dimension).map(|axis| (format!("n{}", draft.problem.axes.name(axis)), Value::Scalar(normal[axis])));
        for entry in components.chain([("n".into(), Value::Vector(normal.clone()))]) {
            if !scope.names[..taken].iter().any(|known| known.0 == entry.0) {
                own.0.push(entry.clone());
                scope.names.push(entry);
            }
        }
        for (name, text) in case.define.iter().chain(case.coefficients.iter()) {
            if is_reserved(name) || scope.names[..taken].iter().any(|known| known.0 == name) {
                return Err(Error::new(format!("`{name}` already has a meaning; choose another name")).at(name));
            }
            let value = parse(text, &scope).map_err(|error| Error::parsing(text, error))?;
            own.0.push((name.into(), value.clone()));
            scope.names.push((name.into(), value));
        }
        Ok(own)
    }

    fn scalar(&self, name: &str) -> Option<Expr> {
        match self.0.iter().rev().find(|entry| entry.0 == name) {
            Some((_, Value::Scalar(expr))) => Some(*expr),
            _ => None,
        }
    }
}

fn scalar(text: &str, scope: &Scope) -> Result<Expr, Error> {
    match parse(text, scope).map_err(|error| Error::parsing(text, error))? {
        Value::Scalar(expr) => Ok(expr),
        Value::Vector(_) => Err(Error::new("this is a vector; give one component at a time").at(text)),
    }
}

impl Problem {
    /// The quantity of this name, or one made from an expression of fields such as `dx(p)`, in SI.
    pub fn derived(&self, text: &str) -> Result<Quantity, Error> {
        let named = self.quantity(text).map(|index| self.quantities[index].clone());
        if named.is_ok() || text.chars().all(|c| c.is_alphanumeric() || c == '_') {
            return named;
        }
        let part = |region| Ok((region, scalar(text, &self.scope(&[region]))?));
        let parts = places::any_of((0..self.regions.len()).map(part))?;
        parts.iter().try_for_each(|part| checks::orders(self, part.1))?;
        let (region, expr) = parts[0];
        let unit = dimension_of(expr, self).map_or_else(|_| Unit::none(), Unit::si);
        Ok(Quantity { name: text.into(), unit, parts, ..Quantity::of(self, region, expr) })
    }
}

/// Adds the case's text to the draft, and returns the `exact` solution of each field.
pub(super) fn apply(case: &Case, draft: &mut Draft) -> Result<Vec<Option<Expr>>, Error> {
    coefficients::add_own(case, draft)?;
    let own = Definitions::read(case, draft)?;
    let mut stated: Vec<(Place, &str, Value)> = Vec::new();
    let mut state = |draft: &Draft, places: &[(Place, Vec<usize>)], text| {
        let attempts = places.iter().map(|(place, regions)| match parse_equation(text, &own.scope(draft, regions)) {
            Ok(value) => Ok((place.clone(), text, value)),
            Err(error) => Err(Error::parsing(text, error)),
        });
        places::any_of(attempts).map(|terms| stated.extend(terms))
    };
    for (region, equations) in case.equations.iter() {
        let region = places::region_named(&draft.problem, region)?;
        let place = [(places::inside(draft, region, Locus::Interior), vec![region])];
        equations.iter().try_for_each(|text| state(draft, &place, text))?;
    }
    for (key, conditions) in case.conditions.iter() {
        let within = |mut error: Error| {
            error.quote = None;
            error.within(format!("condition `{key}`")).at(key)
        };
        let places = places::resolve(draft, key).map_err(within)?;
        conditions.iter().try_for_each(|text| state(draft, &places, text))?;
    }
    let mut terms = std::mem::take(&mut draft.problem.terms);
    terms.retain(|term| {
        let old = &draft.problem.places[term.place];
        !stated.iter().any(|(new, ..)| places::replaces(&draft.problem, new, old))
    });
    draft.problem.terms = terms;
    draft.altered |= !stated.is_empty() || !case.exact.is_empty();
    for (place, text, value) in stated {
        for &residual in value.components() {
            draft.add_term(text, place.clone(), residual);
        }
    }
    for (name, text) in case.outputs.iter() {
        if draft.problem.quantity(name).is_ok() {
            return Err(Error::new(format!("the output `{name}` already exists; choose another name")).at(name));
        }
        let regions = 0..draft.problem.regions.len();
        let parts = regions.map(|region| Ok((region, scalar(text, &own.scope(draft, &[region]))?)));
        for (region, expr) in places::any_of(parts)? {
            draft.add_quantity(name, Unit::none(), region, expr, true);
        }
    }
    coefficients::resolve(case, draft, |name| case.coefficients.get(name).and(own.scalar(name)))?;
    for name in case.outputs.keys() {
        let index = draft.problem.quantity(name)?;
        let natural = dimension_of(draft.problem.quantities[index].parts[0].1, &draft.problem).ok();
        let natural = natural.map(|dimension| Unit::si(dimension).to_string());
        draft.problem.quantities[index].unit = draft.unit(case, name, natural.as_deref());
    }
    draft.error.take().map_or(Ok(()), Err)?;
    settle_trials(draft)?;
    solutions(case, draft, &own)
}

/// Keeps the model's trial functions, crowding and references only if the case left them true.
fn settle_trials(draft: &mut Draft) -> Result<(), Error> {
    if draft.altered && draft.sealed {
        return Err(Error::new(
            "this model's regions, equations, conditions and first time are set by its `options` and parameters alone; remove the case's own",
        ));
    }
    if draft.altered {
        draft.solutions.clear();
        draft.problem.regions.iter_mut().for_each(|region| region.crowding = None);
        draft.problem.terms.iter_mut().for_each(|term| term.emphasis = 1.0.into());
    } else if !draft.ansatz.networks.is_empty() {
        if Expr::symbols(&draft.ansatz.trials).iter().any(|symbol| matches!(symbol, Symbol::Field(..))) {
            return Err(Error::new("the model gives trial functions for only some fields; give one for each"));
        }
        draft.problem.tailored = Some(draft.ansatz.clone());
    }
    Ok(())
}

fn solutions(case: &Case, draft: &mut Draft, own: &Definitions) -> Result<Vec<Option<Expr>>, Error> {
    let scope = own.scope(draft, &[]);
    let problem = &draft.problem;
    let mut known = vec![None; problem.fields.len()];
    let mut exact = known.clone();
    for (index, (name, text)) in case.exact.iter().chain(case.solution.iter()).enumerate() {
        let expr = scalar(text, &scope)?;
        if !Expr::symbols(&[expr]).iter().all(|symbol| matches!(symbol, Symbol::Coordinate(_) | Symbol::Parameter(_))) {
            return Err(Error::new("a known solution may use only coordinates and parameters").at(text));
        }
        let means = |&field: &usize| {
            problem.fields[field].name == name || problem.symbol_name(Symbol::Field(field, [0; 4])) == name
        };
        let fields: Vec<_> = (0..known.len()).filter(means).collect();
        if fields.is_empty() {
            problem.quantity(name)?;
            draft.solutions.push((name.into(), closed_form(expr)));
        }
        for field in fields {
            known[field] = Some(expr);
            exact[field] = exact[field].or((index < case.exact.keys().count()).then_some(expr));
        }
    }
    for quantity in problem.quantities.iter().filter(|quantity| quantity.stencil.is_none()) {
        let part = |&(region, expr): &(usize, Expr)| {
            let missing = |symbol: &Symbol| matches!(symbol, Symbol::Field(field, _) if known[*field].is_none());
            let solution = closed_form(expr.substitute_fields(|field| known[field].unwrap_or(expr)));
            (!Expr::symbols(&[expr]).iter().any(missing)).then(|| (problem.regions[region].shape.clone(), solution))
        };
        if let Some(parts) = quantity.parts.iter().map(part).collect::<Option<Vec<_>>>() {
            let solution = move |points: &[Point], parameters: &[f64]| {
                let values: Vec<_> = parts.iter().map(|part| part.1(points, parameters)).collect();
                let owner = |point| parts.iter().position(|part| part.0.contains(point)).unwrap_or(0);
                points.iter().enumerate().map(|(row, point)| values[owner(point)][row]).collect()
            };
            draft.solutions.push((quantity.name.clone(), Arc::new(solution)));
        }
    }
    draft.formulas = known;
    Ok(exact)
}
