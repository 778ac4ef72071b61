//! A region's fields, equations and conditions.

use std::sync::Arc;

use porepinn_expr::{Expr, Symbol};
use porepinn_geometry::Point;
use porepinn_units::Unit;

use super::builder::Draft;
use super::{Builder, places};
use crate::{Error, Field, Group, Locus, Place, Quantity, Role, Term};

/// A region of a model that is being stated.
#[derive(Clone, Copy)]
pub struct RegionBuilder<'a> {
    pub(crate) model: &'a Builder<'a>,
    pub(crate) index: usize,
}

impl RegionBuilder<'_> {
    /// Adds a scalar field.
    pub fn field(&self, name: &str, unit: &str) -> Expr {
        self.group(name, &[name], Some(unit))[0]
    }

    /// Adds a vector field, whose components share a network.
    pub fn vector(&self, name: &str, components: &[&str], unit: &str) -> Vec<Expr> {
        self.group(name, components, Some(unit))
    }

    pub(crate) fn group(&self, name: &str, components: &[&str], unit: Option<&str>) -> Vec<Expr> {
        let (case, draft) = (self.model.case, &mut *self.model.draft.borrow_mut());
        let named = |&component: &&str| {
            let key = if case.units.get(component).is_some() { component } else { name };
            (component.to_string(), draft.unit(case, key, unit))
        };
        let components = components.iter().map(named).collect();
        draft.add_group(self.index, name, components, None)
    }

    /// Adds a quantity, such as a flux, that can be asked for and observed.
    pub fn quantity(&self, name: &str, unit: &str, expr: Expr) {
        let draft = &mut *self.model.draft.borrow_mut();
        let unit = draft.unit(self.model.case, name, Some(unit));
        draft.add_quantity(name, unit, self.index, expr, false);
    }

    /// Requires `residual` to vanish inside the region.
    pub fn equation(&self, name: &str, residual: Expr) {
        self.add(name, |draft| Ok(places::inside(draft, self.index, Locus::Interior)), residual);
    }

    /// Requires `residual` to vanish at the first time.
    pub fn initial(&self, name: &str, residual: Expr) {
        self.add(name, |draft| Ok(places::inside(draft, self.index, Locus::Initial)), residual);
    }

    /// Requires `residual` to vanish on a named part of the boundary.
    pub fn condition(&self, boundary: &str, name: &str, residual: Expr) {
        self.add(name, |draft| places::boundary(&draft.problem, self.index, &[boundary]), residual);
    }

    /// Requires `residual` to vanish where this region meets `other`.
    pub fn interface(&self, other: RegionBuilder, name: &str, residual: Expr) {
        self.add(name, |draft| places::interface(&draft.problem, self.index, other.index), residual);
    }

    fn add(&self, name: &str, place: impl FnOnce(&Draft) -> Result<Place, Error>, residual: Expr) {
        let draft = &mut *self.model.draft.borrow_mut();
        let place = place(draft).map_err(|error| error.within(format!("`{name}`")));
        if let Some(place) = draft.note(place) {
            draft.add_term(name, place, residual);
        }
    }

    /// Multiplies the scaled residuals of this region's equations so far by `factor`, to fade them
    /// where the solution is singular or no longer matters.
    pub fn emphasise(&self, factor: Expr) {
        let problem = &mut self.model.draft.borrow_mut().problem;
        for term in &mut problem.terms {
            if term.role == Role::Equation && problem.places[term.place].region == self.index {
                term.emphasis = term.emphasis * factor;
            }
        }
    }

    /// Says where the solution needs points: `map` takes a point of the unit cube and the
    /// parameters' values to a point of the region. Its time must depend on time alone.
    pub fn crowd(&self, map: impl Fn(Point, &[f64]) -> Point + Send + Sync + 'static) {
        self.model.draft.borrow_mut().problem.regions[self.index].crowding = Some(Arc::new(map));
    }

    /// Adds a network, with a name that no other in the region has, for use in
    /// [trial functions](Self::trial). Each input should span about [-1, 1], and the output should
    /// be a smooth function of them.
    pub fn network(&self, name: &str, inputs: &[Expr]) -> Expr {
        self.model.draft.borrow_mut().ansatz.add(name, self.index, inputs.to_vec(), 1)[0]
    }

    /// Says how `field` is made from [networks](Self::network), building in what is known of it. A
    /// model gives a trial function for every field or for none.
    pub fn trial(&self, field: Expr, trial: Expr) {
        let draft = &mut *self.model.draft.borrow_mut();
        match field.as_symbol() {
            Some(Symbol::Field(index, _)) if index < draft.ansatz.trials.len() => draft.ansatz.trials[index] = trial,
            _ => drop(draft.note::<()>(Err(Error::new("`trial` takes a field as its first argument")))),
        }
    }
}

impl Draft {
    pub(super) fn add_group(
        &mut self,
        region: usize,
        name: &str,
        components: Vec<(String, Unit)>,
        guess: Option<f64>,
    ) -> Vec<Expr> {
        let first = self.problem.fields.len();
        self.problem.groups.push(Group { name: name.into(), fields: first..first + components.len() });
        let add = |(name, unit): (String, Unit)| {
            let field = Symbol::Field(self.problem.fields.len(), [0; 4]).into();
            self.add_quantity(&name, unit.clone(), region, field, true);
            self.problem.fields.push(Field { name, region, unit, guess });
            self.ansatz.trials.push(field);
            field
        };
        components.into_iter().map(add).collect()
    }

    /// Quantities of one name in several regions are one quantity.
    pub(super) fn add_quantity(&mut self, name: &str, unit: Unit, region: usize, expr: Expr, primary: bool) {
        let problem = &mut self.problem;
        match problem.quantities.iter_mut().find(|quantity| quantity.name == name) {
            Some(quantity) => quantity.parts.push((region, expr)),
            None => problem.quantities.push(Quantity {
                name: name.into(),
                unit,
                axes: problem.axes.present(),
                parts: vec![(region, expr)],
                stencil: None,
                primary,
                aliases: Vec::new(),
                positive: false,
                largest: None,
                datum: None,
            }),
        }
    }

    /// Terms at one place share its points, and so the networks' passes over them.
    pub(super) fn add_term(&mut self, name: &str, place: Place, residual: Expr) -> &mut Term {
        let role = if matches!(place.locus, Locus::Interior) { Role::Equation } else { Role::Condition };
        let places = &mut self.problem.places;
        let known = places.iter().position(|other| (&other.name, other.region) == (&place.name, place.region));
        let place = known.unwrap_or_else(|| {
            places.push(place);
            places.len() - 1
        });
        let terms = &mut self.problem.terms;
        let index = terms.len();
        terms.push(Term { name: name.into(), role, place, residual, source: 0.0.into(), emphasis: 1.0.into() });
        &mut terms[index]
    }
}
