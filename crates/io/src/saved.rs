//! Saved runs and checkpoints.
//!
//! A file is a line `porepinn KIND VERSION`, a postcard body, and the body's CRC-32. Postcard does
//! not name its fields, so any change to a type that is stored here needs a new version, and a
//! reader for the old one.

use std::path::Path;
use std::sync::Arc;

use ndarray::Array2;
use porepinn_physics::expr::{Scope, Value, parse};
use porepinn_physics::{Ansatz, Expr, NetworkSpec, Readings, Symbol, Unit};
use porepinn_solver::{Architecture, Estimate, Journal, Misfit, Posterior, Scale, Solution, Status, Surrogate, Work};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Columns, Error, write_atomic};

/// The version of the format that this release writes.
pub const VERSION: u32 = 1;

/// Everything that a run was given, with no reference to any file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Inputs {
    /// The case in RON, with every change and setting.
    pub case: String,
    /// The readings.
    pub readings: Vec<Readings>,
    /// The tables of known values that score the run.
    pub reference: Vec<Readings>,
    /// The units that the readings were given in.
    pub units: Vec<(String, Unit)>,
}

impl Inputs {
    /// A checksum, which tells the runs of a sweep apart.
    pub fn fingerprint(&self) -> u32 {
        crc32fast::hash(&postcard::to_stdvec(self).unwrap_or_default())
    }
}

/// A run that has ended.
#[derive(Clone, Debug)]
pub struct Saved {
    /// The name of its case.
    pub name: String,
    /// What it was given.
    pub inputs: Inputs,
    /// The name of each parameter, in the solution's order.
    pub parameters: Vec<String>,
    /// What came of it.
    pub solution: Solution,
    /// How it went.
    pub history: Columns,
}

/// What a run needs to go on after it was stopped.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Checkpoint {
    /// What it was given.
    pub inputs: Inputs,
    /// The number of threads, on which its last bits depend.
    pub threads: usize,
    /// The solver's state.
    pub journal: Journal,
    /// How it has gone so far.
    pub history: Columns,
    /// The seconds that it has taken so far.
    pub seconds: f64,
}

/// The networks with their inputs and trial functions as text, so that a run still means the same
/// after its model has been given other ones.
#[derive(Serialize, Deserialize)]
struct Networks {
    networks: Vec<Network>,
    trials: Vec<String>,
    scales: Vec<Scale>,
    parameters: Vec<f64>,
}

#[derive(Serialize, Deserialize)]
struct Network {
    name: String,
    region: usize,
    inputs: Vec<String>,
    layers: Architecture,
    weights: Vec<f64>,
}

/// The fields of a [`Posterior`], in order.
type Uncertainty = (bool, Vec<usize>, Array2<f64>, Option<Networks>);

#[derive(Serialize, Deserialize)]
struct Body {
    name: String,
    inputs: Inputs,
    parameters: Vec<String>,
    history: Columns,
    outcome: (Status, String, Vec<String>, f64),
    networks: Networks,
    posterior: Option<Uncertainty>,
    fit: (Vec<Estimate>, Array2<f64>, Vec<Misfit>),
    cost: (f64, Vec<(String, f64)>, Work),
}

fn symbol_name(symbol: Symbol) -> String {
    match symbol {
        Symbol::Coordinate(index) => format!("c{index}"),
        Symbol::Parameter(index) => format!("p{index}"),
        Symbol::Output(index, _) => format!("o{index}"),
        other => format!("{other:?}"),
    }
}

impl Networks {
    fn new(surrogate: &Surrogate) -> Self {
        let texts = |exprs: &[Expr]| exprs.iter().map(|expr| expr.to_text(&symbol_name)).collect();
        let Surrogate { ansatz, architectures, weights, scales, parameters } = surrogate.clone();
        let network = |((spec, layers), weights): ((&NetworkSpec, _), _)| Network {
            name: spec.name.clone(),
            region: spec.region,
            inputs: texts(&spec.inputs),
            layers,
            weights,
        };
        let networks = ansatz.networks.iter().zip(architectures).zip(weights).map(network).collect();
        Self { networks, trials: texts(&ansatz.trials), scales, parameters }
    }

    fn restore(self) -> Option<Surrogate> {
        let symbols = ((0..4).map(Symbol::Coordinate))
            .chain((0..self.parameters.len()).map(Symbol::Parameter))
            .chain((0..self.scales.len()).map(|output| Symbol::Output(output, [0; 4])));
        let names = symbols.map(|symbol| (symbol_name(symbol), Value::Scalar(symbol.into()))).collect();
        let scope = Scope { names, ..Scope::default() };
        let exprs = |texts: &[String]| -> Option<Vec<Expr>> {
            texts.iter().map(|text| parse(text, &scope).ok()?.components().first().copied()).collect()
        };
        let mut ansatz = Ansatz { networks: Vec::new(), trials: exprs(&self.trials)? };
        let (mut architectures, mut all) = (Vec::new(), Vec::new());
        for Network { name, region, inputs, layers, weights } in self.networks {
            let outputs = ansatz.outputs()..ansatz.outputs() + layers.outputs;
            ansatz.networks.push(NetworkSpec { name, region, inputs: exprs(&inputs)?, outputs });
            architectures.push(layers);
            all.push(weights);
        }
        Some(Surrogate {
            ansatz: Arc::new(ansatz),
            architectures,
            weights: all,
            scales: self.scales,
            parameters: self.parameters,
        })
    }
}

fn damaged(path: &Path) -> Error {
    Error::input(format!("{} is cut short or damaged; copy it again, or repeat the run", path.display()))
}

fn store(path: &Path, kind: &str, body: &impl Serialize) -> Result<(), Error> {
    write_atomic(path, true, |out| {
        let bytes = postcard::to_stdvec(body).map_err(std::io::Error::other)?;
        writeln!(out, "porepinn {kind} {VERSION}")?;
        out.write_all(&bytes)?;
        out.write_all(&crc32fast::hash(&bytes).to_le_bytes())
    })
}

fn load<T: DeserializeOwned>(path: &Path, kind: &str) -> Result<T, Error> {
    let bytes = std::fs::read(path).map_err(|error| Error::reading(path, error))?;
    let Some(rest) = bytes.strip_prefix(format!("porepinn {kind} ").as_bytes()) else {
        return Err(Error::input(format!(
            "{} is not a saved {kind}; give the folder that `porepinn run` wrote",
            path.display()
        )));
    };
    let (version, rest) =
        rest.split_at(rest.iter().take(12).position(|&byte| byte == b'\n').ok_or_else(|| damaged(path))?);
    if version != VERSION.to_string().as_bytes() {
        let (path, version) = (path.display(), String::from_utf8_lossy(version));
        return Err(Error::input(format!(
            "{path} has format version {version} and this release reads up to {VERSION}; upgrade porepinn"
        )));
    }
    let checked = rest[1..].split_last_chunk().filter(|(body, sum)| crc32fast::hash(body).to_le_bytes() == **sum);
    checked.and_then(|(body, _)| postcard::from_bytes(body).ok()).ok_or_else(|| damaged(path))
}

impl Checkpoint {
    /// Writes it, whole or not at all.
    pub fn write(&self, path: &Path) -> Result<(), Error> {
        store(path, "checkpoint", self)
    }

    /// Reads it.
    pub fn read(path: &Path) -> Result<Self, Error> {
        load(path, "checkpoint")
    }
}

impl Saved {
    /// Writes it, whole or not at all.
    pub fn write(self, path: &Path) -> Result<(), Error> {
        let Self { name, inputs, parameters, solution: s, history } = self;
        let posterior =
            s.posterior.map(|p| (p.readout, p.parameters, p.factor, p.companion.as_ref().map(Networks::new)));
        let (outcome, networks) = ((s.status, s.verdict, s.warnings, s.residual), Networks::new(&s.surrogate));
        let (fit, cost) = ((s.estimates, s.correlations, s.misfits), (s.seconds, s.breakdown, s.work));
        store(path, "run", &Body { name, inputs, parameters, history, outcome, networks, posterior, fit, cost })
    }

    /// Reads it.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let Body { name, inputs, parameters, history, outcome, networks, posterior, fit, cost } = load(path, "run")?;
        let restore = |networks: Networks| networks.restore().ok_or_else(|| damaged(path));
        let posterior = match posterior {
            Some((readout, parameters, factor, companion)) => {
                Some(Posterior { readout, parameters, factor, companion: companion.map(restore).transpose()? })
            }
            None => None,
        };
        let ((status, verdict, warnings, residual), surrogate) = (outcome, restore(networks)?);
        let ((estimates, correlations, misfits), (seconds, breakdown, work)) = (fit, cost);
        let solution = Solution {
            status,
            verdict,
            warnings,
            surrogate,
            posterior,
            residual,
            estimates,
            correlations,
            misfits,
            seconds,
            breakdown,
            work,
        };
        Ok(Self { name, inputs, parameters, solution, history })
    }
}
