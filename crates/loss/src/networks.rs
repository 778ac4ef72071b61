//! The networks and parameters that stand for a solution, and which of their numbers are free.

use std::ops::Range;
use std::sync::Arc;

use porepinn_network::{Architecture, Reach};
use porepinn_physics::Ansatz;
use serde::{Deserialize, Serialize};

/// A network's output is `offset + size` times what its last layer gives, which stays near one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scale {
    /// The output's typical value.
    pub offset: f64,
    /// How much it typically varies.
    pub size: f64,
}

impl Default for Scale {
    fn default() -> Self {
        Self { offset: 0.0, size: 1.0 }
    }
}

/// Everything that defines the fields.
#[derive(Clone, Debug, PartialEq)]
pub struct Networks {
    /// How the fields are made from networks.
    pub ansatz: Arc<Ansatz>,
    /// The layers of each network.
    pub architectures: Vec<Architecture>,
    /// The weights of each network.
    pub weights: Vec<Vec<f64>>,
    /// The scale of each output.
    pub scales: Vec<Scale>,
    /// The value of each physical parameter, in SI.
    pub parameters: Vec<f64>,
}

impl Networks {
    /// The number of weights in all networks.
    pub fn weight_count(&self) -> usize {
        self.weights.iter().map(Vec::len).sum()
    }
}

/// The numbers that an optimiser may change, laid out as one vector: each network's in turn, then
/// the parameters.
#[derive(Clone, Debug)]
pub struct Free {
    /// Which weights are free. A frozen shape keeps its place in the vector, with a derivative of zero.
    pub reach: Reach,
    /// The free weights of each network.
    pub(crate) weights: Vec<Range<usize>>,
    /// Where those stand in the vector.
    pub columns: Vec<Range<usize>>,
    /// The free parameters.
    pub parameters: Vec<usize>,
}

impl Free {
    /// Frees the weights within `reach`, and the given parameters.
    pub fn new(networks: &Networks, reach: Reach, parameters: &[usize]) -> Self {
        let readout = reach == Reach::Readout;
        let range = |layers: &Architecture| if readout { layers.readout() } else { 0..layers.weight_count() };
        let weights: Vec<_> = networks.architectures.iter().map(range).collect();
        let mut end = 0;
        let place = |range: &Range<usize>| {
            end += range.len();
            end - range.len()..end
        };
        let columns = weights.iter().map(place).collect();
        Self { reach, weights, columns, parameters: parameters.to_vec() }
    }

    /// Whether only the last layers are free.
    pub fn is_readout(&self) -> bool {
        self.reach == Reach::Readout
    }

    /// The number of free weights.
    pub fn weight_count(&self) -> usize {
        self.columns.last().map_or(0, |columns| columns.end)
    }

    /// The number of free weights and parameters.
    pub fn count(&self) -> usize {
        self.weight_count() + self.parameters.len()
    }

    /// The vector.
    pub fn get(&self, networks: &Networks) -> Vec<f64> {
        let weights = self.weights.iter().zip(&networks.weights).flat_map(|(range, all)| &all[range.clone()]);
        weights.chain(self.parameters.iter().map(|&index| &networks.parameters[index])).copied().collect()
    }

    /// Writes the vector back.
    pub fn set(&self, networks: &mut Networks, vector: &[f64]) {
        for (network, weights) in networks.weights.iter_mut().enumerate() {
            weights[self.weights[network].clone()].copy_from_slice(&vector[self.columns[network].clone()]);
        }
        for (&index, &value) in self.parameters.iter().zip(&vector[self.weight_count()..]) {
            networks.parameters[index] = value;
        }
    }
}
