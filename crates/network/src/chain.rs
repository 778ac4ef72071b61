//! The chain rule through an activation f, forward and in reverse.
//!
//! With z a unit's argument, its channels are f(z), f′ zᵢ and f′ zₛ + f″ Σ zᵢ zⱼ, where the sum
//! runs over the pairs of the second-order channel s.

use pulp::Simd;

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

impl Chain<'_> {
    /// Fills `values` from `arguments`, and `bases` for the reverse pass.
    #[inline(always)]
    pub fn forward<S: Simd>(self, simd: S, arguments: &Block, bases: &mut Block, values: &mut Block) {
        let Self { activation, shape, channels } = self;
        for unit in 0..arguments.units {
            for start in Pack::<S>::starts() {
                let x = Pack::load(simd, arguments.row(unit, 0), start);
                let basis = activation.basis(x, shape);
                basis[0].store(bases.row_mut(unit, 0), start);
                if activation.basis_count() == 2 {
                    basis[1].store(bases.row_mut(unit, 1), start);
                }
                let [value, slope, curvature, _] = activation.jet(x, basis, shape);
                value.store(values.row_mut(unit, 0), start);

                for channel in 1..1 + channels.first {
                    let argument = Pack::load(simd, arguments.row(unit, channel), start);
                    (slope * argument).store(values.row_mut(unit, channel), start);
                }
                for (index, pairs) in channels.second.iter().enumerate() {
                    let channel = 1 + channels.first + index;
                    let mut sum = slope * Pack::load(simd, arguments.row(unit, channel), start);
                    for &(i, j) in pairs {
                        let along_i = Pack::load(simd, arguments.row(unit, 1 + i), start);
                        let along_j = Pack::load(simd, arguments.row(unit, 1 + j), start);
                        sum = curvature.mul_add(along_i * along_j, sum);
                    }
                    sum.store(values.row_mut(unit, channel), start);
                }
            }
        }
    }

    /// Turns the adjoints of the values into those of the arguments, and adds each point's
    /// derivative by each shape parameter to `by_shape`.
    #[inline(always)]
    pub fn reverse<S: Simd>(
        self,
        simd: S,
        arguments: &Block,
        bases: &Block,
        adjoints: &mut Block,
        by_shape: &mut [Row],
    ) {
        let Self { activation, shape, channels } = self;
        for unit in 0..arguments.units {
            for start in Pack::<S>::starts() {
                let x = Pack::load(simd, arguments.row(unit, 0), start);
                let basis = [
                    Pack::load(simd, bases.row(unit, 0), start),
                    Pack::load(simd, bases.row(unit, activation.basis_count() - 1), start),
                ];
                let [_, slope, curvature, third] = activation.jet(x, basis, shape);

                // The adjoints of f, f′ and f″.
                let of_value = Pack::load(simd, adjoints.row(unit, 0), start);
                let mut of_slope = x.constant(0.0);
                let mut of_curvature = x.constant(0.0);

                for channel in 1..1 + channels.first {
                    let argument = Pack::load(simd, arguments.row(unit, channel), start);
                    let adjoint = Pack::load(simd, adjoints.row(unit, channel), start);
                    of_slope = adjoint.mul_add(argument, of_slope);
                    (slope * adjoint).store(adjoints.row_mut(unit, channel), start);
                }
                for (index, pairs) in channels.second.iter().enumerate() {
                    let channel = 1 + channels.first + index;
                    let argument = Pack::load(simd, arguments.row(unit, channel), start);
                    let adjoint = Pack::load(simd, adjoints.row(unit, channel), start);
                    of_slope = adjoint.mul_add(argument, of_slope);
                    (slope * adjoint).store(adjoints.row_mut(unit, channel), start);
                    let of_product = curvature * adjoint;
                    for &(i, j) in pairs {
                        let along_i = Pack::load(simd, arguments.row(unit, 1 + i), start);
                        let along_j = Pack::load(simd, arguments.row(unit, 1 + j), start);
                        of_curvature = adjoint.mul_add(along_i * along_j, of_curvature);
                        of_product.accumulate(along_j, adjoints.row_mut(unit, 1 + i), start);
                        of_product.accumulate(along_i, adjoints.row_mut(unit, 1 + j), start);
                    }
                }

                let of_jet = [of_value, of_slope, of_curvature];
                dot(of_jet, [slope, curvature, third]).store(adjoints.row_mut(unit, 0), start);
                for (index, Row(total)) in by_shape.iter_mut().enumerate() {
                    let change = dot(of_jet, activation.shape_jet(index, x, basis, shape));
                    (change + Pack::load(simd, total, start)).store(total, start);
                }
            }
        }
    }
}

#[inline(always)]
fn dot<S: Simd>(a: [Pack<S>; 3], b: [Pack<S>; 3]) -> Pack<S> {
    a[2].mul_add(b[2], a[1].mul_add(b[1], a[0] * b[0]))
}
