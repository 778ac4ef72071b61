//! The types of format 1, as release 0.1.0 stored them.
//!
//! Postcard stores fields and variants by position, so nothing here may be added, removed or moved,
//! and nothing here may be a type of another module.

use serde::{Deserialize, Serialize};

#[derive(Deserialize)]
pub struct Run {
    pub name: String,
    pub inputs: Inputs,
    pub parameters: Vec<String>,
    pub history: Vec<(String, Vec<f64>)>,
    pub status: Status,
    pub verdict: String,
    pub warnings: Vec<String>,
    pub residual: f64,
    pub networks: Networks,
    pub posterior: Option<Posterior>,
    pub estimates: Vec<Estimate>,
    pub correlations: Matrix,
    pub misfits: Vec<Misfit>,
    pub seconds: f64,
    pub breakdown: Vec<(String, f64)>,
    pub work: Work,
}

/// A checkpoint begins with these too.
#[derive(Serialize, Deserialize)]
pub struct Inputs {
    pub case: String,
    pub readings: Vec<Readings>,
    pub reference: Vec<Readings>,
    pub units: Vec<(String, String)>,
}

#[derive(Serialize, Deserialize)]
pub struct Readings {
    pub quantity: String,
    pub points: Vec<[f64; 4]>,
    pub values: Vec<f64>,
    pub sigma: Option<Vec<f64>>,
}

#[derive(Deserialize)]
pub enum Status {
    Converged,
    BudgetSpent,
    NotConverged,
    TimeLimit,
    Interrupted,
    Underdetermined,
    Misfit,
}

#[derive(Deserialize)]
pub struct Networks {
    pub networks: Vec<Network>,
    pub trials: Vec<String>,
    pub scales: Vec<Scale>,
    pub parameters: Vec<f64>,
}

#[derive(Deserialize)]
pub struct Network {
    pub name: String,
    pub region: usize,
    pub inputs: Vec<String>,
    pub layers: Architecture,
    pub weights: Vec<f64>,
}

#[derive(Deserialize)]
pub struct Architecture {
    pub inputs: usize,
    pub hidden: Vec<usize>,
    pub outputs: usize,
    pub activation: Activation,
    pub slopes: Slopes,
}

#[derive(Deserialize)]
pub enum Activation {
    Tanh,
    Sine,
    Sigmoid,
    Swish,
    AdaptiveSwish,
    Blend,
}

#[derive(Deserialize)]
pub enum Slopes {
    Fixed,
    Global,
    Layer,
    Neuron,
}

#[derive(Deserialize)]
pub struct Scale {
    pub offset: f64,
    pub size: f64,
}

#[derive(Deserialize)]
pub struct Posterior {
    pub readout: bool,
    pub parameters: Vec<usize>,
    pub factor: Matrix,
    pub companion: Option<Networks>,
}

/// A matrix as ndarray 0.17 stored it, row after row.
#[derive(Deserialize)]
pub struct Matrix {
    pub version: u8,
    pub shape: (usize, usize),
    pub entries: Vec<f64>,
}

#[derive(Deserialize)]
pub struct Estimate {
    pub parameter: usize,
    pub value: f64,
    pub std_error: f64,
    pub interval95: (f64, f64),
    pub determined: bool,
}

#[derive(Deserialize)]
pub struct Misfit {
    pub quantity: String,
    pub count: usize,
    pub rms: f64,
    pub sigma: f64,
    pub against_stated: Option<f64>,
    pub correlation: f64,
    pub systematic: bool,
}

#[derive(Deserialize)]
pub struct Work {
    pub steps: usize,
    pub evaluations: usize,
    pub factorisations: usize,
    pub flops: f64,
}
