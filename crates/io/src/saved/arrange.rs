//! A saved solution, in the order in which the present model lists things.

use std::sync::Arc;

use ndarray::Axis;
use porepinn_physics::{Ansatz, Expr, Problem, Symbol};
use porepinn_solver::{Factor, Solution, Station, Surrogate};

use super::Resolved;
use super::resolved::field_names;

/// Where each saved parameter, field and region stands now.
struct Places {
    parameters: Vec<usize>,
    fields: Vec<usize>,
    regions: Vec<usize>,
}

fn places<'a>(what: &str, saved: impl Iterator<Item = &'a String>, now: &[String]) -> Result<Vec<usize>, String> {
    let place = |name| now.iter().position(|known| known == name).ok_or(format!("it has no {what} `{name}` now"));
    saved.map(place).collect()
}

impl Resolved {
    /// Matches a solution's parameters, fields and regions to a problem's by name. A parameter that
    /// the solution lacks takes the problem's value. An error says what cannot be matched.
    pub fn arrange(&self, mut solution: Solution, problem: &Problem) -> Result<Solution, String> {
        let (fields, saved) = (field_names(problem), solution.surrogate.ansatz().trials.len());
        if fields.len() != saved {
            return Err(format!("it has {} fields now, and the run has {saved}", fields.len()));
        }
        let parameters: Vec<_> = problem.parameters.iter().map(|parameter| parameter.name.clone()).collect();
        let regions: Vec<_> = problem.regions.iter().map(|region| region.name.clone()).collect();
        // Where a format has no names, the order is all there is.
        let named = |what, saved: &[String], now| places(what, if saved.is_empty() { now } else { saved }.iter(), now);
        let places = Places {
            parameters: places("parameter", self.parameters.iter().map(|parameter| &parameter.name), &parameters)?,
            fields: named("field", &self.fields, &fields)?,
            regions: named("region", &self.regions, &regions)?,
        };
        places.apply(&mut solution.surrogate, problem)?;
        // The rows of a posterior's factor follow its own list of parameters, so they stay.
        if let Some(posterior) = &mut solution.posterior {
            let indices: Vec<_> = match &mut posterior.factor {
                Factor::Space(directions) => directions.parameters.iter_mut().map(|entry| &mut entry.0).collect(),
                Factor::Networks { parameters, .. } => parameters.iter_mut().collect(),
            };
            indices.into_iter().for_each(|index| *index = places.parameters[*index]);
            for Station { space, directions, .. } in
                posterior.profiles.iter_mut().flat_map(|profile| &mut profile.stations)
            {
                directions.parameters.iter_mut().for_each(|entry| entry.0 = places.parameters[entry.0]);
                let (ansatz, values) = places.restated(space.ansatz(), space.parameters(), problem)?;
                space.restate(ansatz, &values);
            }
            posterior.companion.iter_mut().try_for_each(|companion| places.apply(companion, problem))?;
        }
        solution.estimates.iter_mut().for_each(|estimate| estimate.parameter = places.parameters[estimate.parameter]);
        let mut order: Vec<_> = (0..solution.estimates.len()).collect();
        order.sort_by_key(|&index| solution.estimates[index].parameter);
        solution.estimates.sort_by_key(|estimate| estimate.parameter);
        solution.correlations = solution.correlations.select(Axis(0), &order).select(Axis(1), &order);
        Ok(solution)
    }
}

impl Places {
    /// A saved ansatz and saved values of the parameters, in the present order.
    fn restated(&self, ansatz: &Ansatz, saved: &[f64], problem: &Problem) -> Result<(Ansatz, Vec<f64>), String> {
        let mut values = problem.values();
        self.parameters.iter().zip(saved).for_each(|(&place, &value)| values[place] = value);
        let moved = |expr: Expr| {
            expr.substitute(|symbol| match symbol {
                Symbol::Parameter(index) => Some(Symbol::Parameter(self.parameters[index]).into()),
                _ => None,
            })
        };
        let mut ansatz = ansatz.clone();
        for network in &mut ansatz.networks {
            network.region = *self.regions.get(network.region).ok_or("it has fewer regions now")?;
            network.inputs.iter_mut().for_each(|input| *input = moved(*input));
        }
        for (&place, trial) in self.fields.iter().zip(ansatz.trials.clone()) {
            ansatz.trials[place] = moved(trial);
        }
        Ok((ansatz, values))
    }

    fn apply(&self, surrogate: &mut Surrogate, problem: &Problem) -> Result<(), String> {
        let (ansatz, values) = self.restated(surrogate.ansatz(), surrogate.parameters(), problem)?;
        match surrogate {
            Surrogate::Space(space) => space.restate(ansatz, &values),
            Surrogate::Networks(networks) => (networks.ansatz, networks.parameters) = (Arc::new(ansatz), values),
        }
        Ok(())
    }
}
