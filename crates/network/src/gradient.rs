//! The gradient by one layer's weights: adjoint · input, summed over channels and points.

use crate::block::Block;
use crate::level::{SumFour, dispatch};
use crate::{Level, TILE};

/// Adds to `gradient`, which is laid out as the layer's weights are.
pub fn accumulate(level: Level, adjoints: &Block, inputs: &Block, gradient: &mut [f64]) {
    dispatch!(level, |simd| Gradient { simd, adjoints, inputs, gradient }.add_layer());
}

struct Gradient<'a, S> {
    simd: S,
    adjoints: &'a Block,
    inputs: &'a Block,
    gradient: &'a mut [f64],
}

impl<S: SumFour> Gradient<'_, S> {
    #[inline(always)]
    fn add_layer(mut self) {
        let mut unit = 0;
        // Six units by four inputs are 24 registers, and three are 12.
        if S::REGISTER_COUNT >= 32 {
            unit = self.add_units::<6>(unit);
            unit = self.add_units::<4>(unit);
        }
        unit = self.add_units::<3>(unit);
        unit = self.add_units::<2>(unit);
        self.add_units::<1>(unit);
    }

    /// Covers the units from `unit` on, `UNITS` at a time, and returns the first left over.
    #[inline(always)]
    fn add_units<const UNITS: usize>(&mut self, mut unit: usize) -> usize {
        let (bias, channels) = (self.inputs.units, self.inputs.channels);
        let pitch = bias + 1;
        while unit + UNITS <= self.adjoints.units {
            let mut input = 0;
            while input + 4 <= bias {
                let sums = self.products::<UNITS, 4>(unit, input, channels);
                for (offset, sums) in sums.into_iter().enumerate() {
                    let sums = self.simd.sum_four(sums);
                    let totals = &mut self.gradient[(unit + offset) * pitch + input..][..4];
                    for (total, sum) in totals.iter_mut().zip(sums) {
                        *total += sum;
                    }
                }
                input += 4;
            }
            for input in input..pitch {
                let channels = if input == bias { 1 } else { channels };
                let sums = self.products::<UNITS, 1>(unit, input, channels);
                for (offset, [sum]) in sums.into_iter().enumerate() {
                    self.gradient[(unit + offset) * pitch + input] += self.simd.reduce_sum_f64s(sum);
                }
            }
            unit += UNITS;
        }
        unit
    }

    /// Dot products of adjoints with inputs, still to be summed across lanes.
    #[inline(always)]
    fn products<const UNITS: usize, const INPUTS: usize>(
        &self,
        unit: usize,
        input: usize,
        channels: usize,
    ) -> [[S::f64s; INPUTS]; UNITS] {
        let mut sums = [[self.simd.splat_f64s(0.0); INPUTS]; UNITS];
        for channel in 0..channels {
            let adjoints = self.adjoints.rows(unit, UNITS, channel);
            let inputs = self.inputs.rows(input, INPUTS, channel);
            for register in 0..TILE / S::F64_LANES {
                for (across, input) in inputs.iter().enumerate() {
                    let input = S::as_simd_f64s(&input.0).0[register];
                    for (sums, adjoint) in sums.iter_mut().zip(adjoints) {
                        let adjoint = S::as_simd_f64s(&adjoint.0).0[register];
                        sums[across] = self.simd.mul_add_e_f64s(adjoint, input, sums[across]);
                    }
                }
            }
        }
        sums
    }
}
