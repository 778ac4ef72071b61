//! Forward and reverse sweeps through a whole network.

use std::ops::Range;

use crate::block::{Block, Row};
use crate::chain::Chain;
use crate::layer::{Layer, Sweep};
use crate::{Activation, Architecture, Channels, Level, TILE, gradient, jacobian, product};

/// The weights by which a pass can be differentiated. Each includes those before it, and costs more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// Those of the read-out.
    Readout,
    /// Those of the hidden layers and their slopes, and the inputs. The shape is frozen: derivatives
    /// by it are zero.
    Hidden,
    /// The activation's shape.
    Shape,
}

/// Scratch for one network and one set of channels on one tile of points.
///
/// Set the inputs and call [`forward`](Self::forward). Then set the seeds and call any of the
/// reverse methods, with the same weights and inputs, as often as needed; none changes the
/// seeds. Pad a short tile with valid points and zero seeds.
pub struct Pass {
    plan: Plan,
    inputs: Block,
    layers: Vec<Layer>,
    outputs: Block,
    seeds: Block,
    /// The adjoints of one hidden layer, and room for those of the layer below.
    adjoints: [Block; 2],
    input_adjoints: Block,
    /// Each point's derivative by each slope and shape parameter.
    by_tuning: Vec<Row>,
}

/// What the forward and reverse sweeps agree on.
struct Plan {
    level: Level,
    activation: Activation,
    channels: Channels,
    slopes: Range<usize>,
    shape: Range<usize>,
    readout: Range<usize>,
    reach: Reach,
}

impl Plan {
    fn sweep<'a>(&'a self, weights: &'a [f64]) -> Sweep<'a> {
        assert_eq!(weights.len(), self.readout.end, "the weights are not this network's");
        let chain =
            Chain { activation: self.activation, shape: &weights[self.shape.clone()], channels: &self.channels };
        Sweep { level: self.level, weights, slopes: &weights[self.slopes.clone()], chain, reach: self.reach }
    }
}

impl Pass {
    /// A pass on the fastest instruction set, with all inputs and seeds zero.
    ///
    /// # Panics
    /// If there is no hidden layer, or a second derivative names a direction with no first.
    pub fn new(architecture: &Architecture, channels: &Channels) -> Self {
        Self::with_level(architecture, channels, Level::best())
    }

    /// As [`new`](Self::new), on a chosen instruction set.
    pub fn with_level(architecture: &Architecture, channels: &Channels, level: Level) -> Self {
        let widest = *architecture.hidden.iter().max().expect("a network needs a hidden layer");
        assert!(
            channels.second.iter().flatten().all(|&(i, j)| i.max(j) < channels.first),
            "a second derivative needs the first derivatives along both its directions"
        );
        let count = channels.count();
        let plan = Plan {
            level,
            activation: architecture.activation,
            channels: channels.clone(),
            slopes: architecture.slope_range(),
            shape: architecture.shape_range(),
            readout: architecture.readout(),
            reach: Reach::Readout,
        };
        Self {
            inputs: Block::new(architecture.inputs, count),
            layers: (0..architecture.hidden.len()).map(|index| Layer::new(architecture, index, count)).collect(),
            outputs: Block::new(architecture.outputs, count),
            seeds: Block::new(architecture.outputs, count),
            adjoints: [Block::new(widest, count), Block::new(widest, count)],
            input_adjoints: Block::new(architecture.inputs, count),
            by_tuning: vec![Row::ZERO; plan.slopes.len() + plan.shape.len()],
            plan,
        }
    }

    /// One channel of one input. It keeps its values until they are overwritten.
    #[inline]
    pub fn input_mut(&mut self, input: usize, channel: usize) -> &mut [f64; TILE] {
        self.inputs.checked_row_mut(input, channel)
    }

    /// Computes every channel of every output, and keeps what reverse sweeps of this reach need.
    pub fn forward(&mut self, weights: &[f64], reach: Reach) {
        self.plan.reach = reach;
        let sweep = self.plan.sweep(weights);
        let mut below = &self.inputs;
        for layer in &mut self.layers {
            layer.forward(sweep, below);
            below = &layer.values;
        }
        product::apply(sweep.level, &weights[self.plan.readout.clone()], below, &mut self.outputs);
    }

    /// One channel of one output, as [`forward`](Self::forward) left it.
    #[inline]
    pub fn output(&self, output: usize, channel: usize) -> &[f64; TILE] {
        self.outputs.checked_row(output, channel)
    }

    /// The adjoint of one channel of one output.
    #[inline]
    pub fn seed_mut(&mut self, output: usize, channel: usize) -> &mut [f64; TILE] {
        self.seeds.checked_row_mut(output, channel)
    }

    /// Sets every seed to zero.
    pub fn clear_seeds(&mut self) {
        self.seeds.clear();
    }

    /// Adds to `gradient` the derivative of Σ seed · output, over all points, by each weight.
    pub fn backward(&mut self, weights: &[f64], gradient: &mut [f64]) {
        let level = self.plan.level;
        self.reverse(weights, |range, adjoints, inputs| {
            gradient::accumulate(level, adjoints, inputs, &mut gradient[range]);
        });
        for (weight, Row(points)) in (self.plan.slopes.start..).zip(&self.by_tuning) {
            gradient[weight] += points.iter().sum::<f64>();
        }
    }

    /// Overwrites `out[weight * stride + point]` with the derivative of that point's
    /// seed · output by that weight, for all [`TILE`] points.
    pub fn jacobian(&mut self, weights: &[f64], out: &mut [f64], stride: usize) {
        let level = self.plan.level;
        self.reverse(weights, |range, adjoints, inputs| {
            jacobian::write(level, adjoints, inputs, &mut out[range.start * stride..], stride);
        });
        for (weight, Row(points)) in (self.plan.slopes.start..).zip(&self.by_tuning) {
            out[weight * stride..][..TILE].copy_from_slice(points);
        }
    }

    /// As [`jacobian`](Self::jacobian), for the read-out alone, with weights counted from its first.
    pub fn readout_jacobian(&mut self, out: &mut [f64], stride: usize) {
        let features = &self.layers[self.layers.len() - 1].values;
        jacobian::write(self.plan.level, &self.seeds, features, out, stride);
    }

    /// Takes the seeds back to the inputs; see [`input_adjoint`](Self::input_adjoint).
    pub fn pull_inputs(&mut self, weights: &[f64]) {
        self.reverse(weights, |_, _, _| {});
        let first = &weights[self.layers[0].range.clone()];
        let of_sums = &self.adjoints[0];
        product::apply_transposed(self.plan.level, first, of_sums, &mut self.input_adjoints);
    }

    /// Each point's derivative of seed · output by one channel of one input, as
    /// [`pull_inputs`](Self::pull_inputs) left it.
    #[inline]
    pub fn input_adjoint(&self, input: usize, channel: usize) -> &[f64; TILE] {
        self.input_adjoints.checked_row(input, channel)
    }

    /// Calls `visit(weight range, adjoints of the sums, inputs)` for each layer from the read-out
    /// down, fills `by_tuning`, and leaves the first layer's adjoints in `adjoints[0]`.
    fn reverse(&mut self, weights: &[f64], mut visit: impl FnMut(Range<usize>, &Block, &Block)) {
        let sweep = self.plan.sweep(weights);
        assert!(sweep.reach >= Reach::Hidden, "the forward sweep kept nothing for the hidden layers");
        self.by_tuning.fill(Row::ZERO);
        let [current, below] = &mut self.adjoints;
        let mut range = self.plan.readout.clone();
        for (depth, layer) in self.layers.iter().rev().enumerate() {
            let above = if depth == 0 { &self.seeds } else { &*current };
            visit(range.clone(), above, &layer.values);
            below.reshape(layer.values.units);
            product::apply_transposed(sweep.level, &weights[range], above, below);
            layer.reverse(sweep, below, &mut self.by_tuning);
            std::mem::swap(current, below);
            range = layer.range.clone();
        }
        visit(range, current, &self.inputs);
    }
}
