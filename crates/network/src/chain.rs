//! The chain rule through an activation f, forward and in reverse.
//!
//! With z a unit's argument, the channels of f(z) are f, f′ zᵢ and f′ zₛ + f″ Σ zᵢ zⱼ, where the sum
//! runs over the pairs of the second-order channel s. A change in z moves f(z) by f′(z) times as
//! much, so the channels of f′(z), the *gains*, are all that the reverse pass needs.

use pulp::Simd;

use crate::activation::MOST_SHAPES;
use crate::block::{Block, Row};
use crate::pack::Pack;
use crate::{Activation, Channels};

/// An activation, with its parameters and the channels to take through it.
#[derive(Clone, Copy)]
pub struct Chain<'a> {
    pub activation: Activation,
    pub shape: &'a [f64],
    pub channels: &'a Channels,
}

/// The blocks of one layer.
pub struct Blocks<'a> {
    /// Overwritten with the gains, if those are wanted.
    pub arguments: &'a mut Block,
    pub wants_gains: bool,
    pub values: &'a mut Block,
    /// The values' derivatives by each shape parameter that is not frozen.
    pub by_shape: &'a mut [Block],
}

/// The work on one unit. Derivatives wait in memory, as packs of them all would not fit in registers.
struct Forward<'a, S> {
    simd: S,
    chain: Chain<'a>,
    blocks: Blocks<'a>,
    unit: usize,
    /// f″ and f‴; f′ takes the place of the argument's value.
    higher: &'a mut [Row; 2],
    /// The derivatives of f′ and f″ by each shape parameter.
    by_shape: &'a mut [[Row; 2]; MOST_SHAPES],
}

impl<S: Simd> Forward<'_, S> {
    /// Fills the value channel, and keeps the derivatives of f.
    #[inline(always)]
    fn activate(&mut self, activation: Activation) {
        let Blocks { arguments, wants_gains, values, by_shape } = &mut self.blocks;
        let (unit, shape) = (self.unit, self.chain.shape);
        for start in Pack::<S>::starts() {
            let x = Pack::load(self.simd, arguments.row(unit, 0), start);
            let basis = activation.basis(x, shape);
            let [value, slope, curvature, third] = activation.jet(x, basis, shape);
            value.store(values.row_mut(unit, 0), start);
            if *wants_gains || arguments.channels > 1 {
                slope.store(arguments.row_mut(unit, 0), start);
            }
            if arguments.channels > 1 {
                curvature.store(&mut self.higher[0].0, start);
                third.store(&mut self.higher[1].0, start);
            }
            for index in 0..activation.initial_shape().len().min(by_shape.len()) {
                let [value, slope, curvature] = activation.shape_jet(index, x, basis, shape);
                value.store(by_shape[index].row_mut(unit, 0), start);
                slope.store(&mut self.by_shape[index][0].0, start);
                curvature.store(&mut self.by_shape[index][1].0, start);
            }
        }
    }

    /// Fills the other channels: second derivatives before the first ones, which they read.
    #[inline(always)]
    fn differentiate(&mut self) {
        let (simd, unit, channels) = (self.simd, self.unit, self.chain.channels);
        for start in Pack::<S>::starts() {
            for (channel, pairs) in (1 + channels.first..).zip(&channels.second) {
                let mut products = Pack::splat(simd, 0.0);
                for &(i, j) in pairs {
                    let along_i = Pack::load(simd, self.blocks.arguments.row(unit, 1 + i), start);
                    let along_j = Pack::load(simd, self.blocks.arguments.row(unit, 1 + j), start);
                    products = along_i.mul_add(along_j, products);
                }
                self.fill(channel, start, Some(products));
            }
            for channel in 1..1 + channels.first {
                self.fill(channel, start, None);
            }
        }
    }

    #[inline(always)]
    fn fill(&mut self, channel: usize, start: usize, products: Option<Pack<S>>) {
        let Blocks { arguments, wants_gains, values, by_shape } = &mut self.blocks;
        let (simd, unit, [Row(curvature), Row(third)]) = (self.simd, self.unit, &*self.higher);
        let derivative =
            Derivative { simd, start, own: Pack::load(simd, arguments.row(unit, channel), start), products };
        derivative.through(arguments.row(unit, 0), curvature).store(values.row_mut(unit, channel), start);
        if *wants_gains {
            derivative.through(curvature, third).store(arguments.row_mut(unit, channel), start);
        }
        for (block, [Row(slope), Row(curvature)]) in by_shape.iter_mut().zip(&*self.by_shape) {
            derivative.through(slope, curvature).store(block.row_mut(unit, channel), start);
        }
    }
}

/// One channel of the argument, at the pack of points from `start`.
#[derive(Clone, Copy)]
struct Derivative<S: Simd> {
    simd: S,
    start: usize,
    own: Pack<S>,
    /// Σ zᵢ zⱼ, if the channel is of second order.
    products: Option<Pack<S>>,
}

impl<S: Simd> Derivative<S> {
    /// The same channel of a function of the argument.
    #[inline(always)]
    fn through(self, slope: &[f64], curvature: &[f64]) -> Pack<S> {
        let linear = Pack::load(self.simd, slope, self.start) * self.own;
        match self.products {
            Some(products) => Pack::load(self.simd, curvature, self.start).mul_add(products, linear),
            None => linear,
        }
    }
}

impl Chain<'_> {
    /// Takes the arguments through the activation.
    #[inline(always)]
    pub fn forward<S: Simd>(self, simd: S, blocks: Blocks) {
        use Activation::{AdaptiveSwish, Blend, Sigmoid, Sine, Swish, Tanh};
        let (higher, by_shape) = (&mut [Row::ZERO; 2], &mut [[Row::ZERO; 2]; MOST_SHAPES]);
        let mut forward = Forward { simd, chain: self, blocks, unit: 0, higher, by_shape };
        for unit in 0..forward.blocks.values.units {
            forward.unit = unit;
            // Each arm is compiled for its own constant, which takes the choice out of the loop.
            match self.activation {
                Tanh => forward.activate(Tanh),
                Sine => forward.activate(Sine),
                Sigmoid => forward.activate(Sigmoid),
                Swish => forward.activate(Swish),
                AdaptiveSwish => forward.activate(AdaptiveSwish),
                Blend => forward.activate(Blend),
            }
            forward.differentiate();
        }
    }

    /// Turns the adjoints of the values into those of the arguments.
    #[inline(always)]
    pub fn reverse<S: Simd>(self, simd: S, gains: &Block, adjoints: &mut Block) {
        let Channels { first, second } = self.channels;
        for unit in 0..gains.units {
            for start in Pack::<S>::starts() {
                let slope = Pack::load(simd, gains.row(unit, 0), start);
                let mut of_value = slope * Pack::load(simd, adjoints.row(unit, 0), start);
                for channel in 1..1 + first {
                    let adjoint = Pack::load(simd, adjoints.row(unit, channel), start);
                    of_value = adjoint.mul_add(Pack::load(simd, gains.row(unit, channel), start), of_value);
                    (slope * adjoint).store(adjoints.row_mut(unit, channel), start);
                }
                for (channel, pairs) in (1 + first..).zip(second) {
                    let adjoint = Pack::load(simd, adjoints.row(unit, channel), start);
                    of_value = adjoint.mul_add(Pack::load(simd, gains.row(unit, channel), start), of_value);
                    (slope * adjoint).store(adjoints.row_mut(unit, channel), start);
                    for &(i, j) in pairs {
                        let along_j = Pack::load(simd, gains.row(unit, 1 + j), start);
                        if i == j {
                            (adjoint + adjoint).accumulate(along_j, adjoints.row_mut(unit, 1 + i), start);
                        } else {
                            let along_i = Pack::load(simd, gains.row(unit, 1 + i), start);
                            adjoint.accumulate(along_j, adjoints.row_mut(unit, 1 + i), start);
                            adjoint.accumulate(along_i, adjoints.row_mut(unit, 1 + j), start);
                        }
                    }
                }
                of_value.store(adjoints.row_mut(unit, 0), start);
            }
        }
    }
}

/// Adds to `total` each point's sum of `adjoints` · `changes`, over all units and channels.
#[inline(always)]
pub fn project<S: Simd>(simd: S, adjoints: &Block, changes: &Block, Row(total): &mut Row) {
    for channel in 0..changes.channels {
        let rows = std::iter::zip(adjoints.rows(0, changes.units, channel), changes.rows(0, changes.units, channel));
        for start in Pack::<S>::starts() {
            let mut sum = Pack::load(simd, total, start);
            for (Row(adjoint), Row(change)) in rows.clone() {
                sum = Pack::load(simd, adjoint, start).mul_add(Pack::load(simd, change, start), sum);
            }
            sum.store(total, start);
        }
    }
}
