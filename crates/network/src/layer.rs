//! One hidden layer, and what it keeps for the reverse pass.

use std::ops::Range;

use crate::block::{Block, Row};
use crate::chain::Chain;
use crate::level::dispatch;
use crate::slopes::Scaling;
use crate::{Architecture, Level, product};

pub struct Layer {
    /// Where the layer's weights lie in the network's.
    pub range: Range<usize>,
    pub values: Block,
    sums: Block,
    scaling: Option<Scaling>,
    bases: Block,
}

/// What all the hidden layers share during one sweep.
#[derive(Clone, Copy)]
pub struct Sweep<'a> {
    pub level: Level,
    pub weights: &'a [f64],
    pub slopes: &'a [f64],
    pub chain: Chain<'a>,
}

impl Layer {
    pub fn new(architecture: &Architecture, index: usize, channels: usize) -> Self {
        let units = architecture.hidden[index];
        Self {
            range: architecture.layer(index),
            values: Block::new(units, channels),
            sums: Block::new(units, channels),
            scaling: Scaling::new(architecture.slopes, &architecture.hidden, index, channels),
            bases: Block::new(units, architecture.activation.basis_count()),
        }
    }

    pub fn forward(&mut self, sweep: Sweep, inputs: &Block) {
        let Sweep { level, weights, slopes, chain } = sweep;
        product::apply(level, &weights[self.range.clone()], inputs, &mut self.sums);
        let mut arguments = &self.sums;
        if let Some(scaling) = &mut self.scaling {
            dispatch!(level, |simd| scaling.forward(simd, slopes, arguments));
            arguments = &scaling.scaled;
        }
        let (bases, values) = (&mut self.bases, &mut self.values);
        dispatch!(level, |simd| chain.forward(simd, arguments, bases, values));
    }

    /// Turns the adjoints of the values into those of the weighted sums, and adds each point's
    /// derivatives by the slopes and then the shape to `by_tuning`.
    pub fn reverse(&self, sweep: Sweep, adjoints: &mut Block, by_tuning: &mut [Row]) {
        let Sweep { level, slopes, chain, .. } = sweep;
        let (by_slope, by_shape) = by_tuning.split_at_mut(slopes.len());
        let arguments = self.scaling.as_ref().map_or(&self.sums, |scaling| &scaling.scaled);
        dispatch!(level, |simd| chain.reverse(simd, arguments, &self.bases, adjoints, by_shape));
        if let Some(scaling) = &self.scaling {
            dispatch!(level, |simd| scaling.reverse(simd, slopes, &self.sums, adjoints, by_slope));
        }
    }
}
