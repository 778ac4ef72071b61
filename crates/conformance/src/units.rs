//! The dimensions of terms and quantities.

use porepinn_physics::{Role, dimension_of};

use crate::subject::Subject;

/// Checks what the model states. A case's own text may use bare numbers where everything is in SI,
/// and building the case has checked it otherwise.
pub(crate) fn check(Subject { case, problem, .. }: &Subject) -> Result<(), String> {
    if !case.coefficients.is_empty() {
        return Ok(());
    }
    let texts: Vec<_> = case.equations.iter().chain(case.conditions.iter()).flat_map(|entry| entry.1).collect();
    for term in problem.terms.iter().filter(|term| term.role != Role::Prior && !texts.contains(&&term.name)) {
        dimension_of(term.residual, problem).map_err(|error| format!("term `{}`: {error}", term.name))?;
    }
    for quantity in problem.quantities.iter().filter(|quantity| case.outputs.get(&quantity.name).is_none()) {
        let (name, stated) = (&quantity.name, quantity.unit.dimension());
        for &(_, part) in quantity.parts.iter().filter(|part| !part.1.is_zero()) {
            let found = dimension_of(part, problem).map_err(|error| format!("quantity `{name}`: {error}"))?;
            // The weights of a sum are bare numbers, which may stand for lengths, rates or loads.
            if quantity.stencil.is_none() && !found.matches(stated) {
                return Err(format!("quantity `{name}` has the dimension {found}, but its unit has {stated}"));
            }
        }
    }
    Ok(())
}
