//! From a case, and the model that it names, to a problem.

mod builder;
mod checks;
mod coefficients;
mod parameters;
mod places;
mod region;
mod text;

use std::sync::Arc;

use porepinn_expr::{Expr, Symbol, Tape};
use porepinn_geometry::Point;

pub use builder::Builder;
pub use region::RegionBuilder;

use crate::case::VERSION;
use crate::truth::Solution;
use crate::{Case, Error, Problem, Role, Truth, registry, tape_at};

/// A case, ready to solve and to score.
#[derive(Clone)]
pub struct Built {
    /// What the solver gets. It has no readings yet.
    pub problem: Problem,
    /// What the scorer gets.
    pub truth: Truth,
}

impl Case {
    /// Checks the case and turns it into a problem.
    pub fn build(&self) -> Result<Built, Error> {
        if let Some(version) = self.version.filter(|version| !(1..=VERSION).contains(version)) {
            return Err(Error::new(format!(
                "this case has format version {version} and this release reads up to {VERSION}; upgrade porepinn"
            )));
        }
        let builder = Builder::new(self);
        let stated = match &self.model {
            Some(name) => (registry::model(name)?.build)(&builder),
            None => text::declare(&builder),
        };
        // An earlier mistake, such as a bad value, explains whatever the model made of it.
        let mut draft = builder.draft.into_inner();
        draft.error.take().map_or(stated, Err)?;
        parameters::add_own(self, &mut draft)?;
        let exact = text::apply(self, &mut draft)?;
        let truth = Truth {
            solutions: std::mem::take(&mut draft.solutions),
            formulas: std::mem::take(&mut draft.formulas),
            parameters: draft.problem.values(),
        };
        manufacture(&mut draft.problem, &exact)?;
        checks::check(self, &draft)?;
        parameters::free(self, &mut draft)?;
        Ok(Built { problem: draft.problem, truth })
    }
}

/// Gives every term the right side that makes `exact` its solution. The sources are data, so they
/// hold the true parameters as numbers and do not move when those are fitted.
fn manufacture(problem: &mut Problem, exact: &[Option<Expr>]) -> Result<(), Error> {
    if exact.iter().all(Option::is_none) {
        return Ok(());
    }
    if let Some(missing) = exact.iter().position(Option::is_none) {
        let name = &problem.fields[missing].name;
        return Err(Error::new(format!("`exact` lacks the field `{name}`; give it every field")));
    }
    let values = problem.values();
    let exact: Vec<_> = exact.iter().flatten().collect();
    for term in problem.terms.iter_mut().filter(|term| term.role != Role::Prior) {
        term.source = term.residual.substitute_fields(|field| *exact[field]).substitute(|symbol| match symbol {
            Symbol::Parameter(index) => Some(values[index].into()),
            _ => None,
        });
    }
    Ok(())
}

/// An expression of coordinates and parameters, as a solution.
fn closed_form(expr: Expr) -> Solution {
    let tape = Tape::new(&[expr]);
    Arc::new(move |points: &[Point], parameters: &[f64]| points.iter().map(tape_at(&tape, parameters)).collect())
}
