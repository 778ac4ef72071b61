//! Format 1, which release 0.1.0 wrote: from its frozen types to the present ones.

mod text;
mod wire;

use std::sync::Arc;

use ndarray::Array2;
use porepinn_physics::units::UnitError;
use porepinn_physics::{Ansatz, Case, Expr, NetworkSpec, Readings, Unit};
use porepinn_solver::{
    Activation, Architecture, Estimate, Factor, Misfit, Networks, Posterior, Scale, Slopes, Solution, Status,
    Surrogate, Work,
};

use super::{Inputs, Resolved, ResolvedParameter, Saved, Stopped, model_defaults};
use crate::Columns;

pub(super) fn decode_run(body: &[u8]) -> Option<Saved> {
    let run: wire::Run = postcard::from_bytes(body).ok()?;
    let wire::Work { steps, evaluations, factorisations, flops } = run.work;
    let solution = Solution {
        status: status(run.status),
        verdict: run.verdict,
        warnings: run.warnings,
        surrogate: surrogate(run.networks)?,
        posterior: match run.posterior {
            Some(old) => Some(posterior(old)?),
            None => None,
        },
        error: f64::INFINITY,
        estimated_error: Vec::new(),
        residual: run.residual,
        estimates: run.estimates.into_iter().map(estimate).collect(),
        correlations: matrix(run.correlations)?,
        misfits: run.misfits.into_iter().map(misfit).collect(),
        seconds: run.seconds,
        breakdown: run.breakdown,
        work: Work { steps, evaluations, factorisations, flops },
    };
    let resolved = resolved(&run.inputs.case, run.parameters, solution.surrogate.parameters())?;
    Some(Saved { name: run.name, inputs: inputs(run.inputs)?, resolved, solution, history: Columns(run.history) })
}

/// The solver's state comes after the inputs, and is left unread.
pub(super) fn decode_checkpoint(body: &[u8]) -> Option<Stopped> {
    let (old, _) = postcard::take_from_bytes(body).ok()?;
    Some(Stopped::Outdated { inputs: inputs(old)?, origin: "format 1".into() })
}

pub(super) fn encode_inputs(Inputs { case, readings, reference, units, .. }: &Inputs) -> Vec<u8> {
    let set = |Readings { quantity, points, values, sigma }| wire::Readings { quantity, points, values, sigma };
    let [readings, reference] = [readings, reference].map(|sets| sets.iter().cloned().map(set).collect());
    let units = units.iter().map(|(name, unit)| (name.clone(), unit.to_string())).collect();
    postcard::to_stdvec(&wire::Inputs { case: case.clone(), readings, reference, units }).unwrap_or_default()
}

fn inputs(wire::Inputs { case, readings, reference, units }: wire::Inputs) -> Option<Inputs> {
    let set = |wire::Readings { quantity, points, values, sigma }| Readings { quantity, points, values, sigma };
    let [readings, reference] = [readings, reference].map(|sets| sets.into_iter().map(set).collect());
    let unit = |(name, text): (String, String)| {
        Some((name, if text.is_empty() { Unit::none() } else { with_milli(&text).parse().ok()? }))
    };
    let builds = |case: &str| Case::parse(case).is_ok_and(|case| case.build().is_ok());
    let case = Some(with_milli(&case)).filter(|respelt| *respelt != case && !builds(&case)).unwrap_or(case);
    let units = units.into_iter().map(unit).collect::<Option<_>>()?;
    Some(Inputs { case, readings, reference, units, ..Inputs::default() })
}

/// A text with units such as Mm and Mbar spelt as what they meant in format 1: mm and mbar.
fn with_milli(text: &str) -> String {
    let respell = |piece: &str| match piece.trim_end_matches(|c: char| !c.is_alphabetic()).parse::<Unit>() {
        Err(UnitError::Prefix { symbol, milli, .. }) => piece.replacen(&symbol, milli, 1),
        _ => piece.into(),
    };
    text.split_inclusive(|c: char| !c.is_alphabetic()).map(respell).collect()
}

/// Format 1 has the value of each parameter at the end of the solve, which is the case's value
/// unless it was fitted.
fn resolved(case: &str, names: Vec<String>, values: &[f64]) -> Option<Resolved> {
    // A case that does not parse is reported, with its place, when it is built.
    let case = Case::parse(case).unwrap_or_default();
    let parameter = |(name, &value): (String, &f64)| {
        let value = case.fit.get(&name).is_none().then_some(value);
        ResolvedParameter { name, value, guess: None, unit: None }
    };
    (names.len() == values.len()).then(|| Resolved {
        parameters: names.into_iter().zip(values).map(parameter).collect(),
        time: model_defaults::time(&case),
        ..Resolved::default()
    })
}

fn status(old: wire::Status) -> Status {
    match old {
        wire::Status::Converged => Status::Converged,
        wire::Status::BudgetSpent => Status::BudgetSpent,
        wire::Status::NotConverged => Status::NotConverged,
        wire::Status::TimeLimit => Status::TimeLimit,
        wire::Status::Interrupted => Status::Interrupted,
        wire::Status::Underdetermined => Status::Underdetermined,
        wire::Status::Misfit => Status::Misfit,
    }
}

fn surrogate(wire::Networks { networks, trials, scales, parameters }: wire::Networks) -> Option<Surrogate> {
    let exprs = |texts: &[String]| texts.iter().map(|text| text::parse(text)).collect::<Option<Vec<Expr>>>();
    let mut ansatz = Ansatz { networks: Vec::new(), trials: exprs(&trials)? };
    let (mut architectures, mut all) = (Vec::new(), Vec::new());
    for wire::Network { name, region, inputs, layers, weights } in networks {
        let outputs = ansatz.outputs()..ansatz.outputs().checked_add(layers.outputs)?;
        ansatz.networks.push(NetworkSpec { name, region, inputs: exprs(&inputs)?, outputs });
        architectures.push(architecture(layers));
        all.push(weights);
    }
    let scales = scales.into_iter().map(|wire::Scale { offset, size }| Scale { offset, size }).collect();
    Some(Surrogate::Networks(Networks { ansatz: Arc::new(ansatz), architectures, weights: all, scales, parameters }))
}

fn architecture(
    wire::Architecture { inputs, hidden, outputs, activation, slopes }: wire::Architecture,
) -> Architecture {
    let activation = match activation {
        wire::Activation::Tanh => Activation::Tanh,
        wire::Activation::Sine => Activation::Sine,
        wire::Activation::Sigmoid => Activation::Sigmoid,
        wire::Activation::Swish => Activation::Swish,
        wire::Activation::AdaptiveSwish => Activation::AdaptiveSwish,
        wire::Activation::Blend => Activation::Blend,
    };
    let slopes = match slopes {
        wire::Slopes::Fixed => Slopes::Fixed,
        wire::Slopes::Global => Slopes::Global,
        wire::Slopes::Layer => Slopes::Layer,
        wire::Slopes::Neuron => Slopes::Neuron,
    };
    Architecture { inputs, hidden, outputs, activation, slopes }
}

fn posterior(wire::Posterior { readout, parameters, factor, companion }: wire::Posterior) -> Option<Posterior> {
    let companion = match companion {
        Some(networks) => Some(surrogate(networks)?),
        None => None,
    };
    Some(Posterior {
        factor: Factor::Networks { readout, parameters, matrix: matrix(factor)? },
        companion,
        profiles: Vec::new(),
    })
}

fn matrix(wire::Matrix { version, shape, entries }: wire::Matrix) -> Option<Array2<f64>> {
    Array2::from_shape_vec(shape, entries).ok().filter(|_| version == 1)
}

fn estimate(wire::Estimate { parameter, value, std_error, interval95, determined }: wire::Estimate) -> Estimate {
    Estimate { parameter, value, std_error, interval95, determined }
}

fn misfit(old: wire::Misfit) -> Misfit {
    let wire::Misfit { quantity, count, rms, sigma, against_stated, correlation, systematic } = old;
    Misfit { quantity, count, rms, sigma, against_stated, correlation, systematic, outliers: Vec::new() }
}
