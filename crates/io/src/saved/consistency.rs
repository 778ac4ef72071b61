//! Whether the parts of a file fit each other.
//!
//! The checksum shows that a file is as it was written, not that its writer was right, and
//! everything after this indexes without looking.

use porepinn_physics::{Expr, Readings, Symbol};
use porepinn_solver::{Architecture, Posterior, Solution, Surrogate};

use super::{Inputs, Saved, Stopped};
use crate::Columns;

pub(super) fn of_checkpoint(stopped: &Stopped) -> bool {
    of_inputs(stopped.inputs()) && !matches!(stopped, Stopped::Resumable(from) if !of_columns(&from.history))
}

pub(super) fn of_run(Saved { inputs, resolved, solution, history, .. }: &Saved) -> bool {
    let Solution { surrogate, posterior, estimates, correlations, .. } = solution;
    let (parameters, fields) = (resolved.parameters.len(), surrogate.ansatz.trials.len());
    let mut surrogates = posterior.iter().flat_map(|posterior| &posterior.companion).chain([surrogate]);
    of_inputs(inputs)
        && of_columns(history)
        && [0, fields].contains(&resolved.fields.len())
        && surrogates.all(|surrogate| of_surrogate(surrogate, parameters, fields))
        && posterior.as_ref().is_none_or(|posterior| of_posterior(posterior, surrogate))
        && estimates.iter().all(|estimate| estimate.parameter < parameters)
        && correlations.dim() == (estimates.len(), estimates.len())
}

fn of_inputs(inputs: &Inputs) -> bool {
    inputs.readings.iter().chain(&inputs.reference).all(|Readings { points, values, sigma, .. }| {
        points.len() == values.len() && sigma.as_ref().is_none_or(|sigma| sigma.len() == values.len())
    })
}

fn of_columns(columns: &Columns) -> bool {
    columns.0.iter().all(|column| column.1.len() == columns.rows())
}

fn of_surrogate(surrogate: &Surrogate, parameters: usize, fields: usize) -> bool {
    let ansatz = &surrogate.ansatz;
    let exist = |exprs: &[Expr], outputs: usize| {
        Expr::symbols(exprs).into_iter().all(|symbol| match symbol {
            Symbol::Coordinate(_) => true,
            Symbol::Parameter(index) => index < parameters,
            Symbol::Output(index, order) => index < outputs && order == [0; 4],
            _ => false,
        })
    };
    let network = |index: usize| {
        let (spec, layers) = (&ansatz.networks[index], &surrogate.architectures[index]);
        spec.inputs.len() == layers.inputs
            && exist(&spec.inputs, 0)
            && has_weights(layers, surrogate.weights[index].len())
            && (!ansatz.is_local(index) || layers.outputs == surrogate.architectures[index - 1].outputs)
    };
    (surrogate.parameters.len(), ansatz.trials.len(), surrogate.scales.len()) == (parameters, fields, ansatz.outputs())
        && exist(&ansatz.trials, ansatz.outputs())
        && (0..ansatz.networks.len()).all(network)
}

fn has_weights(layers: &Architecture, count: usize) -> bool {
    // Each unit has a weight of its own. Checking that first keeps the exact count from overflowing.
    let units = layers
        .hidden
        .iter()
        .chain([&layers.outputs])
        .try_fold(0, |sum: usize, &width| sum.checked_add(width).filter(|&sum| width > 0 && sum <= count));
    !layers.hidden.is_empty() && units.is_some() && layers.weight_count() == count
}

fn of_posterior(posterior: &Posterior, surrogate: &Surrogate) -> bool {
    let owner = posterior.companion.as_ref().unwrap_or(surrogate);
    let free = |layers: &Architecture| if posterior.readout { layers.readout().len() } else { layers.weight_count() };
    let rows = owner.architectures.iter().map(free).sum::<usize>() + posterior.parameters.len();
    posterior.parameters.iter().all(|&index| index < owner.parameters.len())
        && (posterior.factor.ncols() == 0 || posterior.factor.nrows() == rows)
}
