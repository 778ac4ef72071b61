//! One hidden layer, and what it keeps for the reverse pass.

use std::ops::Range;

use crate::block::{Block, Row};
use crate::chain::{Blocks, Chain, project};
use crate::level::dispatch;
use crate::slopes::Scaling;
use crate::{Architecture, Level, Reach, product};

pub struct Layer {
    /// Where the layer's weights lie in the network's.
    pub range: Range<usize>,
    pub values: Block,
    /// The weighted sums. The activation leaves its gains here, or in their scaled copy.
    sums: Block,
    scaling: Option<Scaling>,
    /// The derivatives of the values by each shape parameter.
    by_shape: Vec<Block>,
}

/// What all the hidden layers share during one sweep.
#[derive(Clone, Copy)]
pub struct Sweep<'a> {
    pub level: Level,
    pub weights: &'a [f64],
    pub slopes: &'a [f64],
    pub chain: Chain<'a>,
    pub reach: Reach,
}

impl Sweep<'_> {
    fn free_shapes(self) -> usize {
        if self.reach == Reach::Shape { self.chain.shape.len() } else { 0 }
    }
}

impl Layer {
    pub fn new(architecture: &Architecture, index: usize, channels: usize) -> Self {
        let units = architecture.hidden[index];
        Self {
            range: architecture.layer(index),
            values: Block::new(units, channels),
            sums: Block::new(units, channels),
            scaling: Scaling::new(architecture.slopes, &architecture.hidden, index, channels),
            by_shape: architecture.shape_range().map(|_| Block::new(units, channels)).collect(),
        }
    }

    pub fn forward(&mut self, sweep: Sweep, inputs: &Block) {
        let Sweep { level, weights, slopes, chain, reach } = sweep;
        product::apply(level, &weights[self.range.clone()], inputs, &mut self.sums);
        let mut arguments = &mut self.sums;
        if let Some(scaling) = &mut self.scaling {
            dispatch!(level, |simd| scaling.forward(simd, slopes, arguments));
            arguments = &mut scaling.scaled;
        }
        let (values, by_shape) = (&mut self.values, &mut self.by_shape[..sweep.free_shapes()]);
        let blocks = Blocks { arguments, wants_gains: reach >= Reach::Hidden, values, by_shape };
        dispatch!(level, |simd| chain.forward(simd, blocks));
    }

    /// Turns the adjoints of the values into those of the weighted sums, and adds each point's
    /// derivatives by the slopes and then the shape to `by_tuning`.
    pub fn reverse(&self, sweep: Sweep, adjoints: &mut Block, by_tuning: &mut [Row]) {
        let Sweep { level, slopes, chain, .. } = sweep;
        let (by_slope, by_shape) = by_tuning.split_at_mut(slopes.len());
        for (changes, total) in self.by_shape[..sweep.free_shapes()].iter().zip(by_shape) {
            dispatch!(level, |simd| project(simd, adjoints, changes, total));
        }
        let gains = self.scaling.as_ref().map_or(&self.sums, |scaling| &scaling.scaled);
        dispatch!(level, |simd| chain.reverse(simd, gains, adjoints));
        if let Some(scaling) = &self.scaling {
            dispatch!(level, |simd| scaling.reverse(simd, slopes, &self.sums, adjoints, by_slope));
        }
    }
}
