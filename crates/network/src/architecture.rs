//! The shape of a network and the layout of its flat weight vector.

use std::ops::Range;

use rand::RngExt;
use serde::{Deserialize, Serialize};

use crate::{Activation, SLOPE_FACTOR, Slopes};

/// A multilayer perceptron with a linear read-out.
///
/// Its weights are one flat vector: the hidden layers in order, the slopes, the activation's
/// shape, and last the read-out. Within a layer each unit is `[input weights..., bias]`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Architecture {
    /// The number of inputs.
    pub inputs: usize,
    /// The width of each hidden layer; there is at least one.
    pub hidden: Vec<usize>,
    /// The number of outputs.
    pub outputs: usize,
    /// The activation of every hidden unit.
    pub activation: Activation,
    /// Which units share a trainable slope.
    pub slopes: Slopes,
}

impl Architecture {
    /// The length of the weight vector.
    pub fn weight_count(&self) -> usize {
        self.readout().end
    }

    /// The weights and biases of a layer. Layer `hidden.len()` is the read-out.
    pub fn layer(&self, index: usize) -> Range<usize> {
        assert!(index <= self.hidden.len(), "there is no layer {index}");
        let start = if index == self.hidden.len() { self.shape_range().end } else { self.size_before(index) };
        start..start + self.size(index)
    }

    /// The weights and biases of the read-out.
    pub fn readout(&self) -> Range<usize> {
        self.layer(self.hidden.len())
    }

    /// The trainable slopes.
    pub fn slope_range(&self) -> Range<usize> {
        let start = self.size_before(self.hidden.len());
        start..start + self.slopes.count(&self.hidden)
    }

    /// The activation's own parameters: β, or the coefficients of the blend.
    pub fn shape_range(&self) -> Range<usize> {
        let start = self.slope_range().end;
        start..start + self.activation.initial_shape().len()
    }

    /// Glorot's uniform weights, zero biases, and the slopes and shape at their starts.
    pub fn xavier(&self, rng: &mut impl rand::Rng) -> Vec<f64> {
        let mut weights = vec![0.0; self.weight_count()];
        for index in 0..=self.hidden.len() {
            let inputs = self.fan_in(index);
            let limit = (6.0 / (inputs + self.width(index)) as f64).sqrt();
            for unit in weights[self.layer(index)].chunks_exact_mut(inputs + 1) {
                unit[..inputs].fill_with(|| rng.random_range(-limit..limit));
            }
        }
        weights[self.slope_range()].fill(1.0 / SLOPE_FACTOR);
        weights[self.shape_range()].copy_from_slice(self.activation.initial_shape());
        weights
    }

    /// Holds the β of [`Activation::AdaptiveSwish`] in [0.1, 10]. No other weight has bounds.
    pub fn clamp(&self, weights: &mut [f64]) {
        if self.activation == Activation::AdaptiveSwish {
            let beta = &mut weights[self.shape_range().start];
            *beta = beta.clamp(0.1, 10.0);
        }
    }

    fn width(&self, index: usize) -> usize {
        self.hidden.get(index).copied().unwrap_or(self.outputs)
    }

    fn fan_in(&self, index: usize) -> usize {
        index.checked_sub(1).map_or(self.inputs, |below| self.hidden[below])
    }

    fn size(&self, index: usize) -> usize {
        (self.fan_in(index) + 1) * self.width(index)
    }

    fn size_before(&self, index: usize) -> usize {
        (0..index).map(|below| self.size(below)).sum()
    }
}
