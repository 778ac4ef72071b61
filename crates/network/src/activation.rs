//! Activation functions and their derivatives.

use pulp::Simd;
use serde::{Deserialize, Serialize};

use crate::elementary::{sigmoid, sine_cosine, tanh};
use crate::pack::Pack;

/// The function that a hidden unit applies. σ is the logistic sigmoid.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Activation {
    /// tanh x.
    Tanh,
    /// sin x.
    Sine,
    /// σ(x).
    Sigmoid,
    /// x σ(x).
    Swish,
    /// x σ(βx), with one trainable β for the network, which starts at 1.
    AdaptiveSwish,
    /// c₁ x σ(x) + c₂ tanh x + c₃ σ(x), with three trainable coefficients that start at 1/3.
    Blend,
}

/// A function's value and first three derivatives. The reverse pass of a second derivative
/// needs the third.
pub(crate) type Jet<S> = [Pack<S>; 4];

/// The transcendental functions behind an activation. Every derivative is a polynomial in them.
pub(crate) type Basis<S> = [Pack<S>; 2];

/// The most parameters that an activation has.
pub(crate) const MOST_SHAPES: usize = 3;

impl Activation {
    #[inline(always)]
    pub(crate) fn initial_shape(self) -> &'static [f64] {
        match self {
            Self::AdaptiveSwish => &[1.0],
            Self::Blend => &[1.0 / 3.0; MOST_SHAPES],
            _ => &[],
        }
    }

    #[inline(always)]
    pub(crate) fn basis<S: Simd>(self, x: Pack<S>, shape: &[f64]) -> Basis<S> {
        match self {
            Self::Tanh => [tanh(x); 2],
            Self::Sine => sine_cosine(x),
            Self::Sigmoid | Self::Swish => [sigmoid(x); 2],
            Self::AdaptiveSwish => [sigmoid(x * shape[0]); 2],
            Self::Blend => [sigmoid(x), tanh(x)],
        }
    }

    #[inline(always)]
    pub(crate) fn jet<S: Simd>(self, x: Pack<S>, basis: Basis<S>, shape: &[f64]) -> Jet<S> {
        match self {
            Self::Tanh => tanh_jet(basis[0]),
            Self::Sine => [basis[0], basis[1], -basis[0], -basis[1]],
            Self::Sigmoid => sigmoid_jet(basis[0]),
            Self::Swish => swish_jet(x, basis[0]),
            Self::AdaptiveSwish => {
                let beta = shape[0];
                let swish = swish_jet(x * beta, basis[0]);
                [x * basis[0], swish[1], swish[2] * beta, swish[3] * (beta * beta)]
            }
            Self::Blend => {
                let mut sum = [x.constant(0.0); 4];
                for (index, &coefficient) in shape.iter().enumerate() {
                    for (total, part) in sum.iter_mut().zip(blend_part(index, x, basis)) {
                        *total = part.mul_add(x.constant(coefficient), *total);
                    }
                }
                sum
            }
        }
    }

    /// How the value and the first two derivatives change with `shape[index]`.
    #[inline(always)]
    pub(crate) fn shape_jet<S: Simd>(self, index: usize, x: Pack<S>, basis: Basis<S>, shape: &[f64]) -> [Pack<S>; 3] {
        if self == Self::Blend {
            let [value, first, second, _] = blend_part(index, x, basis);
            return [value, first, second];
        }
        let scaled = x * shape[0];
        let swish = swish_jet(scaled, basis[0]);
        [x * (x * sigmoid_jet(basis[0])[1]), x * swish[2], scaled.mul_add(swish[3], swish[2])]
    }
}

#[inline(always)]
fn tanh_jet<S: Simd>(tanh: Pack<S>) -> Jet<S> {
    let first = (-tanh).mul_add(tanh, tanh.constant(1.0));
    [tanh, first, -2.0 * tanh * first, first * (4.0 - 6.0 * first)]
}

#[inline(always)]
fn sigmoid_jet<S: Simd>(sigmoid: Pack<S>) -> Jet<S> {
    let complement = 1.0 - sigmoid;
    let first = sigmoid * complement;
    [sigmoid, first, first * (complement - sigmoid), first * (1.0 - 6.0 * first)]
}

/// The k-th derivative of x σ is x σ⁽ᵏ⁾ + k σ⁽ᵏ⁻¹⁾.
#[inline(always)]
fn swish_jet<S: Simd>(x: Pack<S>, sigmoid: Pack<S>) -> Jet<S> {
    let [value, first, second, third] = sigmoid_jet(sigmoid);
    [x * value, x.mul_add(first, value), x.mul_add(second, 2.0 * first), x.mul_add(third, 3.0 * second)]
}

#[inline(always)]
fn blend_part<S: Simd>(index: usize, x: Pack<S>, [sigmoid, tanh]: Basis<S>) -> Jet<S> {
    match index {
        0 => swish_jet(x, sigmoid),
        1 => tanh_jet(tanh),
        _ => sigmoid_jet(sigmoid),
    }
}
