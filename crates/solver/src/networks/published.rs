//! The papers' recipes: a fixed budget of gradient steps on unscaled residuals.

use std::sync::Arc;

use porepinn_loss::Networks;
use porepinn_network::{Activation, Slopes};
use porepinn_optim::{Method, Stop};
use porepinn_physics::geometry::Sequence;
use porepinn_physics::{Locus, Place, Role};

use super::layers::Layers;
use super::{borrow_uncertainty, descent, scaled_physics, worst_term};
use crate::forward::Discretisation;
use crate::points::{self, PHYSICS, Points};
use crate::session::Session;
use crate::{Hidden, Recipe, Settings, Solution, Status, Surrogate, auto};

/// A recipe's ingredients, with the user's changes.
pub(crate) struct Plan<'a> {
    settings: &'a Settings,
    dann: bool,
    pub layers: Layers,
    pub method: Method,
    pub quasi_newton_steps: usize,
}

impl<'a> Plan<'a> {
    pub fn new(settings: &'a Settings) -> Self {
        let dann = settings.recipe == Some(Recipe::Dann);
        let (hidden, activation, steps) = match dann {
            true => (Hidden { depth: 3, width: 32 }, Activation::AdaptiveSwish, 40_000),
            false => (Hidden { depth: 5, width: 50 }, Activation::Tanh, 0),
        };
        let slopes = if settings.recipe == Some(Recipe::LLaaf) { Slopes::Layer } else { Slopes::Fixed };
        let layers = Layers {
            hidden: settings.hidden.unwrap_or(hidden),
            activation: settings.activation.unwrap_or(activation),
            slopes: settings.slopes.unwrap_or(slopes),
        };
        let steps = if settings.quasi_newton.is_some() { 40_000 } else { steps };
        let method = settings.quasi_newton.unwrap_or(Method::LBfgs);
        Self { settings, dann, layers, method, quasi_newton_steps: settings.quasi_newton_steps.unwrap_or(steps) }
    }

    pub fn adam_steps(&self) -> usize {
        self.settings.adam_steps.unwrap_or(if self.dann { 5_000 } else { 20_000 })
    }

    /// The count and spread of a place's points.
    pub fn points(&self, place: &Place) -> (usize, Sequence) {
        let (count, sequence) = match (self.dann, &place.locus) {
            (true, Locus::Interior) => (4000, Sequence::LatinHypercube),
            (true, _) => (800, Sequence::LatinHypercube),
            (false, Locus::Interior) => (10_000, Sequence::LatinHypercube),
            (false, Locus::Initial) => (101, Sequence::Grid),
            (false, _) => (1001, Sequence::Grid),
        };
        (points::chosen(self.settings, place).unwrap_or(count), self.settings.sampling.unwrap_or(sequence))
    }

    /// The weights of the equations' and the other terms' mean squares.
    fn weights(&self) -> (f64, f64) {
        match self.settings.loss_weight.or((!self.dann).then_some(0.9)) {
            Some(weight) => (1.0 - weight, weight),
            None => (1.0, 1.0),
        }
    }
}

/// Trains to the end of the budget, then says how well that did.
pub(crate) fn solve(session: &mut Session) -> Solution {
    let (networks, stop) = train(session);
    let points = Points::fresh(session, 2048, &networks.parameters);
    let (residual, term) = worst_term(&scaled_physics(session.problem, &points, &networks));
    let verdict = format!(
        "the recipe ran to the end of its budget; the worst scaled residual at fresh points is {residual:.1e}, in `{term}`"
    );
    let mut solution =
        Solution { status: Status::BudgetSpent, verdict, ..Solution::new(Surrogate::Networks(networks), residual) };
    if !residual.is_finite() {
        solution.fail(
            Status::NotConverged,
            format!("`{term}` is not finite; lower `adam_rate`, or check that it is defined on the whole domain"),
        );
    } else if stop == Some(Stop::NotFinite) {
        solution.fail(Status::NotConverged, format!("{}; lower `adam_rate`", Stop::NotFinite));
    } else if !session.problem.readings.is_empty() && session.halt().is_none() {
        add_error_bars(session, &mut solution);
    }
    solution
}

/// Adds the error bars of an `auto` solve of the same problem.
fn add_error_bars(session: &mut Session, solution: &mut Solution) {
    let (problem, own) = (session.problem, session.settings.clone());
    session.settings =
        Settings { seed: own.seed, time_limit: own.time_limit, memory: own.memory, ..Settings::default() };
    // A few digits more than a gradient recipe reaches are enough to measure it by.
    let tolerance = problem.readings.iter().all(|readings| readings.are_exact()).then_some(1e-5);
    match Discretisation::new(problem, &session.settings) {
        Ok(mut discretisation) => {
            let (companion, _) = session.aside(tolerance, |session| auto::solve(session, &mut discretisation));
            borrow_uncertainty(session, solution, companion);
        }
        Err(error) => solution.warnings.push(format!("there are no error bars: {error}")),
    }
    session.settings = own;
}

/// The trained networks, and why training stopped early, if it did.
fn train(session: &mut Session) -> (Networks, Option<Stop>) {
    let (problem, settings) = (session.problem, &session.settings.clone());
    let plan = Plan::new(settings);
    let ansatz = Arc::new(problem.ansatz(settings.chosen_inputs()));
    let mut networks = plan.layers.xavier(&ansatz, &problem.values(), session.stream());
    if let Some(warm) = session.warm.as_ref().and_then(Surrogate::networks) {
        networks.weights.clone_from(&warm.weights);
        networks.scales.clone_from(&warm.scales);
    }
    let points =
        Points::draw(problem, settings, || session.stream(), (&networks.parameters, false), |place| plan.points(place));
    let mut loss = points.loss(problem, &PHYSICS, &networks);
    let places = points.places(problem, &PHYSICS);
    for (quantity, readings) in problem.observed() {
        loss.add_quantity(problem, quantity, &readings.points, &readings.values, &networks);
    }
    let (equations, others) = plan.weights();
    for block in 0..loss.blocks().len() {
        let is_equation = places.get(block).is_some_and(|&place| points::role(problem, place) == Some(Role::Equation));
        let weight = (if is_equation { equations } else { others } / loss.blocks()[block].count as f64).sqrt();
        loss.set_weights(block, |_| weight);
    }
    let budget = (plan.adam_steps(), settings.adam_rate.unwrap_or(1e-3));
    let ascend = settings.point_weights.unwrap_or(plan.dann);
    if let Some(stop) = descent::adam(session, &mut loss, &mut networks, budget, ascend) {
        return (networks, Some(stop));
    }
    let stop = descent::quasi_newton(
        session,
        vec![&mut loss],
        &mut networks,
        &problem.fitted(),
        plan.method,
        plan.quasi_newton_steps,
    );
    if let Some(stop) = stop {
        session.note(format!("the quasi-Newton method stopped before its budget: {stop}"));
    }
    (networks, stop)
}
