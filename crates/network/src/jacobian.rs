//! Each point's derivative by one layer's weights: adjoint · input, summed over channels.

use pulp::Simd;

use crate::Level;
use crate::block::Block;
use crate::level::dispatch;
use crate::pack::Pack;

/// Overwrites `out[weight * stride + point]`, with weights counted from the layer's first.
pub fn write(level: Level, adjoints: &Block, inputs: &Block, out: &mut [f64], stride: usize) {
    dispatch!(level, |simd| Jacobian { simd, adjoints, inputs, out, stride }.write_layer());
}

struct Jacobian<'a, S> {
    simd: S,
    adjoints: &'a Block,
    inputs: &'a Block,
    out: &'a mut [f64],
    stride: usize,
}

impl<S: Simd> Jacobian<'_, S> {
    #[inline(always)]
    fn write_layer(mut self) {
        let mut unit = 0;
        // Two units by two inputs are 16 registers.
        if S::REGISTER_COUNT >= 32 {
            unit = self.write_units::<2>(unit);
        }
        self.write_units::<1>(unit);
    }

    /// Covers the units from `unit` on, `UNITS` at a time, and returns the first left over.
    #[inline(always)]
    fn write_units<const UNITS: usize>(&mut self, mut unit: usize) -> usize {
        let (bias, channels) = (self.inputs.units, self.inputs.channels);
        while unit + UNITS <= self.adjoints.units {
            let mut input = 0;
            while input + 2 <= bias {
                self.write_products::<UNITS, 2>(unit, input, channels);
                input += 2;
            }
            for input in input..bias + 1 {
                let channels = if input == bias { 1 } else { channels };
                self.write_products::<UNITS, 1>(unit, input, channels);
            }
            unit += UNITS;
        }
        unit
    }

    #[inline(always)]
    fn write_products<const UNITS: usize, const INPUTS: usize>(&mut self, unit: usize, input: usize, channels: usize) {
        for start in Pack::<S>::starts() {
            let mut sums = [[Pack::splat(self.simd, 0.0); INPUTS]; UNITS];
            for channel in 0..channels {
                let adjoints = self.adjoints.rows(unit, UNITS, channel);
                let inputs = self.inputs.rows(input, INPUTS, channel);
                for (sums, adjoint) in sums.iter_mut().zip(adjoints) {
                    let adjoint = Pack::load(self.simd, &adjoint.0, start);
                    for (sum, input) in sums.iter_mut().zip(inputs) {
                        *sum = adjoint.mul_add(Pack::load(self.simd, &input.0, start), *sum);
                    }
                }
            }
            for (down, sums) in sums.iter().enumerate() {
                for (across, sum) in sums.iter().enumerate() {
                    let weight = (unit + down) * (self.inputs.units + 1) + input + across;
                    sum.store(self.out, weight * self.stride + start);
                }
            }
        }
    }
}
