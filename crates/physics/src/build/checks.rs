//! Mistakes that show before any solve.

use porepinn_expr::{Expr, Symbol, is_reserved};
use porepinn_units::Dimension;

use super::builder::Draft;
use super::places::region_named;

use crate::{Case, Error, Locus, Problem, Role, Term, dimension_of};

/// The most fields that a problem may have.
const MAX_FIELDS: usize = 200;

pub(super) fn check(case: &Case, draft: &Draft) -> Result<(), Error> {
    let problem = &draft.problem;
    if problem.fields.len() > MAX_FIELDS {
        return Err(Error::new(format!("the case has {} fields and the limit is {MAX_FIELDS}", problem.fields.len())));
    }
    if case.time.is_some() && problem.axes.time.is_none() {
        return Err(Error::new("this model is steady; remove `time`, or use a model that has time"));
    }
    if case.model.is_some() && !case.fields.is_empty() {
        return Err(Error::new("a case has a `model` or its own `fields`, not both; remove one"));
    }
    case.regions.keys().chain(case.observed.keys()).try_for_each(|name| region_named(problem, name).map(drop))?;
    case.targets.keys().try_for_each(|name| problem.quantity(name).map(drop))?;
    names(case, draft)?;
    // Where everything is in SI, a bare number in an equation can mean only one thing.
    let units = || problem.axes.units.iter().chain(problem.fields.iter().map(|field| &field.unit));
    let strict = units().any(|unit| unit.factor() != 1.0)
        || (case.model.is_none() && units().any(|unit| !unit.dimension().matches(Dimension::NONE)));
    for term in &problem.terms {
        let checked = symbols(problem, term).and_then(|()| match strict && term.role != Role::Prior {
            true => dimension_of(term.residual, problem).map(drop),
            false => Ok(()),
        });
        checked.map_err(|error| error.within(format!("`{}`", term.name)).at(&term.name))?;
    }
    for (name, text) in case.outputs.iter() {
        let parts = &problem.quantities[problem.quantity(name)?].parts;
        parts.iter().try_for_each(|part| orders(problem, part.1)).map_err(|error| error.at(text))?;
    }
    (0..problem.regions.len()).try_for_each(|region| equations(problem, region))
}

/// Each name means one thing, and each name of the case's means something.
fn names(case: &Case, draft: &Draft) -> Result<(), Error> {
    let problem = &draft.problem;
    for region in 0..problem.regions.len() {
        let fields = problem.fields.iter().filter(|field| field.region == region).map(|field| field.name.clone());
        let axes = problem.axes.present().into_iter().map(|axis| problem.axes.name(axis));
        let mut all: Vec<_> = axes.chain(problem.parameters.iter().map(|p| p.name.clone())).chain(fields).collect();
        all.sort();
        let word = |name: &str| {
            name.starts_with(|c: char| c.is_alphabetic()) && name.chars().all(|c| c.is_alphanumeric() || c == '_')
        };
        let twice = all.windows(2).find(|pair| pair[0] == pair[1]).map(|pair| &pair[0]);
        if let Some(name) = twice.or(all.iter().find(|name| is_reserved(name) || !word(name))) {
            return Err(Error::new(format!(
                "`{name}` cannot name a field or parameter here; use a word of letters, digits and `_` that nothing else has"
            ))
            .at(name));
        }
    }
    let axes: Vec<_> = problem.axes.present().into_iter().map(|axis| problem.axes.name(axis)).collect();
    let measured = || {
        let quantities = problem.quantities.iter().map(|quantity| &quantity.name);
        axes.iter().chain(quantities).chain(problem.groups.iter().map(|group| &group.name)).map(String::as_str)
    };
    if let Some(name) = case.units.keys().find(|&name| !measured().any(|known| known == name)) {
        return Err(Error::unknown("coordinate or field in `units`", name, measured()));
    }
    // A name that neither the model nor the case's text uses is a misspelling.
    let lists = case.equations.iter().chain(case.conditions.iter()).flat_map(|entry| entry.1);
    let maps = [&case.define, &case.coefficients, &case.outputs, &case.exact, &case.solution];
    let texts = lists.chain(maps.into_iter().flat_map(|map| map.iter().map(|entry| entry.1)));
    let words: std::collections::HashSet<_> =
        texts.flat_map(|text| text.split(|c: char| !c.is_alphanumeric() && c != '_')).collect();
    let declared = || {
        let own = problem.parameters[..draft.defaults.len()].iter().map(|parameter| parameter.name.as_str());
        own.chain(draft.coefficients.iter().map(|coefficient| coefficient.name.as_str()))
    };
    let mut given = case.parameters.keys().chain(case.coefficients.keys());
    match given.find(|&name| !words.contains(name) && !declared().any(|known| known == name)) {
        Some(name) if case.model.is_some() => Err(Error::unknown("parameter", name, declared())),
        Some(name) => Err(Error::new(format!("nothing uses the parameter `{name}`; use it or remove it")).at(name)),
        None => Ok(()),
    }
}

pub(super) fn orders(problem: &Problem, expr: Expr) -> Result<(), Error> {
    let high = |symbol: &Symbol| matches!(symbol, Symbol::Field(_, order) if order.iter().map(|&n| u32::from(n)).sum::<u32>() > 2);
    match Expr::symbols(&[expr]).into_iter().find(high) {
        Some(symbol) => Err(Error::new(format!(
            "it needs {}, and derivatives go up to second order; add a field for a lower derivative, with its own equation",
            problem.text(symbol.into())
        ))),
        None => Ok(()),
    }
}

fn symbols(problem: &Problem, term: &Term) -> Result<(), Error> {
    orders(problem, term.residual)?;
    let place = &problem.places[term.place];
    let mut fields = 0;
    for symbol in Expr::symbols(&[term.residual]) {
        match symbol {
            Symbol::Normal(_) if place.surface().is_none() => {
                return Err(Error::new("only a boundary has a normal; use dx, dy or grad here"));
            }
            Symbol::Field(field, _) => {
                let field = &problem.fields[field];
                if field.region != place.region && !matches!(place.locus, Locus::Interface(_)) {
                    return Err(Error::new(format!("`{}` does not exist in this region", field.name)));
                }
                fields += 1;
            }
            _ => {}
        }
    }
    if fields == 0 { Err(Error::new("it involves no field; use one, or remove it")) } else { Ok(()) }
}

fn equations(problem: &Problem, region: usize) -> Result<(), Error> {
    let own =
        problem.terms.iter().filter(|term| term.role == Role::Equation && problem.places[term.place].region == region);
    let residuals: Vec<_> = own.map(|term| term.residual).collect();
    let used = Expr::symbols(&residuals);
    let fields = problem.fields.iter().enumerate().filter(|(_, field)| field.region == region && field.guess.is_none());
    let fields: Vec<_> = fields.collect();
    let name = &problem.regions[region].name;
    for (index, field) in &fields {
        if !used.iter().any(|symbol| matches!(symbol, Symbol::Field(other, _) if other == index)) {
            let message = format!("the field `{}` has no equation; add one to `equations` for `{name}`", field.name);
            return Err(Error::new(message).at(&field.name));
        }
    }
    if residuals.len() < fields.len() || fields.is_empty() {
        let (fields, equations) = (fields.len(), residuals.len());
        return Err(Error::new(format!(
            "region `{name}` has {fields} fields and {equations} equations; give it at least one field, and an equation for each"
        )));
    }
    Ok(())
}

impl Problem {
    /// Refuses a field that terms and readings know only through its derivatives, as pressure often
    /// is, since it would be found only up to a constant.
    pub fn check_pinned(&self) -> Result<(), Error> {
        let terms = self.terms.iter().filter(|term| !matches!(self.places[term.place].locus, Locus::Periodic(..)));
        let read = self.quantities.iter().filter(|q| self.readings.iter().any(|r| r.quantity == q.name));
        let parts = read.flat_map(|quantity| quantity.parts.iter().map(|part| part.1));
        let used = Expr::symbols(&terms.map(|term| term.residual).chain(parts).collect::<Vec<_>>());
        match (0..self.fields.len()).find(|&field| !used.contains(&Symbol::Field(field, [0; 4]))) {
            Some(field) => {
                let name = &self.fields[field].name;
                let origin = vec!["0"; self.axes.dimension()].join(", ");
                Err(Error::new(format!(
                    "nothing pins down `{name}`: only its derivatives appear, so it is known up to a constant; add a condition such as \"point({origin})\": [\"{name} = 0\"], or readings of it"
                )))
            }
            None => Ok(()),
        }
    }
}
