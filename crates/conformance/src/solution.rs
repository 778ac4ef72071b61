//! Whether a case's known solution satisfies its terms.

use std::array::from_fn;

use porepinn_physics::expr::Order;
use porepinn_physics::{Expr, Locus, Point, Role, Sample, Symbol, Term};

use crate::differences::Tabulated;
use crate::estimate::Estimate;
use crate::oracle;
use crate::subject::Subject;

/// The error allowed to a reference that is not a closed form, relative to its largest value.
const REFERENCE_ERROR: f64 = 1e-9;

/// A derivative of a field's known solution.
type Known<'a> = Box<dyn Fn(&Sample) -> Estimate + 'a>;

pub(crate) fn check(subject: &Subject) -> Result<(), String> {
    let terms = subject.problem.terms.iter().filter(|term| term.role != Role::Prior);
    terms.filter_map(|term| satisfies(subject, term)).collect()
}

/// Checks one term, unless it uses a field that has no known solution.
pub(crate) fn satisfies(subject: &Subject, term: &Term) -> Option<Result<(), String>> {
    let mut fields = Vec::new();
    for symbol in Expr::symbols(&[term.residual]) {
        if let Symbol::Field(field, order) = symbol {
            fields.push((symbol, closed_form(subject, field, order).or_else(|| reference(subject, field, order))?));
        }
    }
    let residual = |sample: &Sample| {
        Estimate::of(term.residual - term.source, |symbol| match fields.iter().find(|entry| entry.0 == symbol) {
            Some((_, known)) => known(sample),
            None => subject.given(symbol, sample).into(),
        })
    };
    Some(subject.at_points(term, |sample| {
        let mut left = residual(sample);
        if let Locus::Periodic(_, shift) = subject.problem.places[term.place].locus {
            let opposite = residual(&Sample { point: from_fn(|axis| sample.point[axis] + shift[axis]), ..*sample });
            left = Estimate { value: left.value - opposite.value, error: left.error + opposite.error };
        }
        match left.agrees_with(0.0) {
            true => Ok(()),
            false => Err(format!("the known solution leaves {:e}, where at most {:e} is due", left.value, left.error)),
        }
    }))
}

fn closed_form<'a>(subject: &'a Subject, field: usize, order: Order) -> Option<Known<'a>> {
    let formula = subject.truth.formulas[field]?;
    let symbolic = formula.derivative(order);
    Some(Box::new(move |sample| {
        let given = |symbol| subject.given(symbol, sample);
        let value = oracle::derivative(formula, &oracle::coordinates(order), given);
        Estimate { value, ..Estimate::of(symbolic, |symbol| given(symbol).into()) }
    }))
}

fn reference<'a>(subject: &'a Subject, field: usize, order: Order) -> Option<Known<'a>> {
    let Subject { problem, truth, .. } = subject;
    let field = &problem.fields[field];
    // A sum that has taken over the field's name is another function.
    if problem.quantities[problem.quantity(&field.name).ok()?].stencil.is_some() {
        return None;
    }
    let grids: Vec<_> = (0..problem.regions.len()).flat_map(|region| problem.grid(region, 5)).collect();
    let largest = truth.values(&field.name, &grids)?.into_iter().map(f64::abs).fold(0.0, f64::max);
    let table = Tabulated {
        values: move |points: &[Point]| truth.values(&field.name, points).expect("it was known on the grid"),
        bounds: problem.bounds(field.region),
        noise: REFERENCE_ERROR * largest,
    };
    Some(Box::new(move |sample| table.derivative(&sample.point, order)))
}
