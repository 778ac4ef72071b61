//! Refusing, before any work, a job that makes no sense or cannot fit.

use porepinn_optim::Method;
use porepinn_physics::{Collocation, Error, Problem};

use crate::forward::Discretisation;
use crate::networks::deep;
use crate::networks::published::Plan;
use crate::{Recipe, Settings, Surrogate, points};

/// The most weights in all networks.
pub const MAX_WEIGHTS: usize = 20_000_000;

/// The bytes that a point takes, for itself and for each of its terms.
const POINT_BYTES: (f64, f64) = (200.0, 80.0);

/// The bytes that a weight takes in L-BFGS's history, Adam's moments and the gradients.
const WEIGHT_BYTES: f64 = 1200.0;

/// Each place's number of points: as the recipe fixes it or, for `auto`, for a middling degree.
pub fn point_counts(problem: &Problem, settings: &Settings) -> Vec<usize> {
    let count = |place| match settings.recipe.unwrap_or_default() {
        Recipe::Auto => points::chosen(settings, place)
            .unwrap_or_else(|| points::matching(problem, place, settings.points.unwrap_or(512))),
        _ => Plan::new(settings).points(place).0,
    };
    problem.places.iter().map(count).collect()
}

/// Checks that a problem can be solved with these settings, and from this start.
pub fn check(problem: &Problem, settings: &Settings, warm: Option<&Surrogate>) -> Result<(), Error> {
    settings.check()?;
    warm.map_or(Ok(()), |warm| check_warm(problem, settings, warm))?;
    problem.check_pinned()?;
    for readings in &problem.readings {
        let (quantity, count) = (&problem.quantities[problem.quantity(&readings.quantity)?], readings.values.len());
        let sigma = readings.sigma.as_deref();
        let sound = count > 0
            && readings.points.len() == count
            && readings.values.iter().all(|value| value.is_finite())
            && sigma.is_none_or(|sigma| sigma.len() == count && sigma.iter().all(|&s| s >= 0.0 && s.is_finite()));
        let name = &readings.quantity;
        if !sound {
            return Err(Error::new(format!(
                "each reading of `{name}` needs a point, a finite value and a noise of zero or more"
            )));
        }
        if let Some(point) = readings.points.iter().find(|point| !quantity.exists(problem, point)) {
            return Err(Error::new(format!(
                "a reading of `{name}` at {} is outside its region",
                problem.point_text(quantity, point)
            )));
        }
    }
    if problem.readings.is_empty() {
        let unknown = problem.fields.iter().filter(|field| field.guess.is_some()).map(|field| &field.name);
        if let Some(name) = problem.parameters.iter().filter(|p| p.fitted).map(|p| &p.name).chain(unknown).next() {
            return Err(Error::new(format!(
                "`{name}` is to be fitted, but there are no readings; give some with --observations"
            )));
        }
    }
    let partial = settings.collocation.is_some_and(|collocation| collocation != Collocation::Whole);
    if partial && problem.regions.iter().all(|region| region.observed.is_none()) {
        return Err(Error::new("`collocation` needs an `observed` region, and this case has none; remove the setting"));
    }
    check_size(problem, settings)?;
    match settings.recipe.unwrap_or_default() {
        Recipe::Auto => Discretisation::new(problem, settings).map(drop),
        _ => Ok(()),
    }
}

fn check_size(problem: &Problem, settings: &Settings) -> Result<(), Error> {
    let plan = Plan::new(settings);
    let is_auto = settings.recipe.unwrap_or_default() == Recipe::Auto;
    let ansatz = problem.ansatz(settings.chosen_inputs());
    let layers = if is_auto { deep::layers(settings, &ansatz) } else { plan.layers };
    let weights: usize = ansatz.networks.iter().map(|spec| layers.architecture(spec).weight_count()).sum();
    if weights > MAX_WEIGHTS {
        return Err(Error::new(format!(
            "the networks have {weights} weights and the limit is {MAX_WEIGHTS}; make `hidden` smaller"
        )));
    }
    let terms = |place| problem.terms.iter().filter(|term| term.place == place).count() as f64;
    let counts = point_counts(problem, settings).into_iter().enumerate();
    let points: f64 = counts.map(|(place, count)| count as f64 * (POINT_BYTES.0 + POINT_BYTES.1 * terms(place))).sum();
    let dense = match settings.units {
        Some(units) => 24.0 * ((units * ansatz.outputs()) as f64).powi(2),
        None if !is_auto && plan.quasi_newton_steps > 0 && plan.method != Method::LBfgs => {
            8.0 * (weights as f64).powi(2)
        }
        None => 0.0,
    };
    let bytes = points + dense + WEIGHT_BYTES * weights as f64;
    if bytes > settings.bytes() {
        return Err(Error::new(format!(
            "this job needs about {:.1} GB ({:.1} for points, {:.1} for weights) and {:.1} GB are allowed; use fewer points or weights, or raise the setting `memory`",
            bytes / 1e9,
            points / 1e9,
            (bytes - points) / 1e9,
            settings.bytes() / 1e9
        )));
    }
    Ok(())
}

/// A warm start must have the same networks: in any form for `auto`, which refits them.
fn check_warm(problem: &Problem, settings: &Settings, warm: &Surrogate) -> Result<(), Error> {
    let ansatz = problem.ansatz(settings.chosen_inputs());
    let outline = |ansatz: &porepinn_physics::Ansatz| -> Vec<_> {
        let specs = ansatz.networks.iter().enumerate().filter(|(network, _)| !ansatz.is_local(*network));
        specs.map(|(_, spec)| (spec.name.clone(), spec.region, spec.inputs.len())).collect()
    };
    let layers = ansatz.networks.iter().map(|spec| Plan::new(settings).layers.architecture(spec));
    let has_layers = || warm.networks().is_some_and(|warm| layers.eq(warm.architectures.iter().cloned()));
    let fits = outline(&ansatz) == outline(warm.ansatz())
        && warm.parameters().len() == problem.parameters.len()
        && (settings.recipe.unwrap_or_default() == Recipe::Auto || has_layers());
    if fits {
        Ok(())
    } else {
        Err(Error::new(
            "the run to start from has other fields or networks; start from a run of the same model and recipe",
        ))
    }
}
