//! Format 2: MessagePack in which every field and variant has its name.
//!
//! A reader skips the fields that it does not know, so a field with `#[serde(default)]` may be added
//! here, or to any type that is stored here, within this version. Renaming a field, or changing
//! what it means, needs a new one. A number takes nine bytes and keeps every bit.

use std::io;
use std::sync::Arc;

use ndarray::Array2;
use porepinn_physics::expr::Nodes;
use porepinn_physics::{Ansatz, NetworkSpec};
use porepinn_solver::{
    Architecture, Estimate, Factor, Journal, Misfit, Posterior, Profile, Scale, Solution, Space, Status, Surrogate,
    Work,
};
use rmp_serde::config::BytesMode;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Checkpoint, Inputs, Resolved, Saved, Stopped};
use crate::Columns;

const RELEASE: &str = env!("CARGO_PKG_VERSION");

/// Skipping an unknown field recurses, so its depth needs a limit that the stack can bear.
const MAX_NESTING: usize = 64;

#[derive(Serialize, Deserialize)]
struct Run {
    name: String,
    inputs: Inputs,
    resolved: Resolved,
    history: Columns,
    status: Status,
    verdict: String,
    warnings: Vec<String>,
    error: f64,
    estimated_error: Vec<(String, f64)>,
    residual: f64,
    surrogate: Fields,
    posterior: Option<Uncertainty>,
    estimates: Vec<Estimate>,
    correlations: Array2<f64>,
    misfits: Vec<Misfit>,
    seconds: f64,
    breakdown: Vec<(String, f64)>,
    work: Work,
}

#[derive(Serialize, Deserialize)]
enum Fields {
    Space(Space),
    Networks(Networks),
}

/// The networks with their own inputs and trial functions, so that a run still means the same
/// after its model has been given other ones.
#[derive(Serialize, Deserialize)]
struct Networks {
    networks: Vec<Network>,
    trials: Nodes,
    scales: Vec<Scale>,
    parameters: Vec<f64>,
}

#[derive(Serialize, Deserialize)]
struct Network {
    name: String,
    region: usize,
    inputs: Nodes,
    layers: Architecture,
    weights: Vec<f64>,
}

#[derive(Serialize, Deserialize)]
struct Uncertainty {
    factor: Factor,
    companion: Option<Fields>,
    #[serde(default)]
    profiles: Vec<Profile>,
}

#[derive(Serialize, Deserialize)]
struct Progress {
    release: String,
    inputs: Inputs,
    threads: usize,
    journal: Journal,
    history: Columns,
    seconds: f64,
}

/// The part of a [`Progress`] that every release can use.
#[derive(Deserialize)]
struct Job {
    release: String,
    inputs: Inputs,
}

impl Fields {
    fn new(surrogate: Surrogate) -> Self {
        match surrogate {
            Surrogate::Space(space) => Self::Space(space),
            Surrogate::Networks(networks) => Self::Networks(Networks::new(networks)),
        }
    }

    fn restore(self) -> Option<Surrogate> {
        match self {
            Self::Space(space) => Some(Surrogate::Space(space)),
            Self::Networks(networks) => networks.restore().map(Surrogate::Networks),
        }
    }
}

impl Networks {
    fn new(
        porepinn_solver::Networks { ansatz, architectures, weights, scales, parameters }: porepinn_solver::Networks,
    ) -> Self {
        let network = |((spec, layers), weights): ((&NetworkSpec, _), _)| Network {
            name: spec.name.clone(),
            region: spec.region,
            inputs: Nodes::new(&spec.inputs),
            layers,
            weights,
        };
        let networks = ansatz.networks.iter().zip(architectures).zip(weights).map(network).collect();
        Self { networks, trials: Nodes::new(&ansatz.trials), scales, parameters }
    }

    fn restore(self) -> Option<porepinn_solver::Networks> {
        let Self { networks, trials, scales, parameters } = self;
        let mut ansatz = Ansatz { networks: Vec::new(), trials: trials.restore()? };
        let (mut architectures, mut all) = (Vec::new(), Vec::new());
        for Network { name, region, inputs, layers, weights } in networks {
            let outputs = ansatz.outputs()..ansatz.outputs().checked_add(layers.outputs)?;
            ansatz.networks.push(NetworkSpec { name, region, inputs: inputs.restore()?, outputs });
            architectures.push(layers);
            all.push(weights);
        }
        Some(porepinn_solver::Networks { ansatz: Arc::new(ansatz), architectures, weights: all, scales, parameters })
    }
}

impl Uncertainty {
    fn new(Posterior { factor, companion, profiles }: Posterior) -> Self {
        Self { factor, companion: companion.map(Fields::new), profiles }
    }

    fn restore(self) -> Option<Posterior> {
        let Self { factor, companion, profiles } = self;
        let companion = match companion {
            Some(networks) => Some(networks.restore()?),
            None => None,
        };
        Some(Posterior { factor, companion, profiles })
    }
}

fn encode(body: &impl Serialize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    // An optimiser's memory is a long list of bytes, which would otherwise be stored as numbers.
    let mut serializer = rmp_serde::Serializer::new(&mut bytes).with_struct_map().with_bytes(BytesMode::ForceIterables);
    body.serialize(&mut serializer).map_err(io::Error::other)?;
    Ok(bytes)
}

fn decode<T: DeserializeOwned>(body: &[u8]) -> Option<T> {
    let mut deserializer = rmp_serde::Deserializer::from_read_ref(body);
    deserializer.set_max_depth(MAX_NESTING);
    T::deserialize(&mut deserializer).ok()
}

pub(super) fn encode_run(Saved { name, inputs, resolved, solution, history }: Saved) -> io::Result<Vec<u8>> {
    encode(&Run {
        name,
        inputs,
        resolved,
        history,
        status: solution.status,
        verdict: solution.verdict,
        warnings: solution.warnings,
        error: solution.error,
        estimated_error: solution.estimated_error,
        residual: solution.residual,
        surrogate: Fields::new(solution.surrogate),
        posterior: solution.posterior.map(Uncertainty::new),
        estimates: solution.estimates,
        correlations: solution.correlations,
        misfits: solution.misfits,
        seconds: solution.seconds,
        breakdown: solution.breakdown,
        work: solution.work,
    })
}

pub(super) fn decode_run(body: &[u8]) -> Option<Saved> {
    let run: Run = decode(body)?;
    let solution = Solution {
        status: run.status,
        verdict: run.verdict,
        warnings: run.warnings,
        surrogate: run.surrogate.restore()?,
        posterior: match run.posterior {
            Some(uncertainty) => Some(uncertainty.restore()?),
            None => None,
        },
        error: run.error,
        estimated_error: run.estimated_error,
        residual: run.residual,
        estimates: run.estimates,
        correlations: run.correlations,
        misfits: run.misfits,
        seconds: run.seconds,
        breakdown: run.breakdown,
        work: run.work,
    };
    Some(Saved { name: run.name, inputs: run.inputs, resolved: run.resolved, solution, history: run.history })
}

pub(super) fn encode_checkpoint(checkpoint: Checkpoint) -> io::Result<Vec<u8>> {
    let Checkpoint { inputs, threads, journal, history, seconds } = checkpoint;
    encode(&Progress { release: RELEASE.into(), inputs, threads, journal, history, seconds })
}

pub(super) fn decode_checkpoint(body: &[u8]) -> Option<Stopped> {
    if let Some(Progress { release, inputs, threads, journal, history, seconds }) = decode(body)
        && release == RELEASE
    {
        return Some(Stopped::Resumable(Checkpoint { inputs, threads, journal, history, seconds }));
    }
    let Job { release, inputs } = decode(body)?;
    Some(Stopped::Outdated { inputs, origin: format!("another build of porepinn ({release})") })
}
