//! A layer's weight matrix, or its transpose, times a block.

use pulp::Simd;

use crate::Level;
use crate::block::{Block, Row};
use crate::level::dispatch;
use crate::pack::Pack;

/// `sums = weights · inputs`, with the bias added to the value channel.
pub fn apply(level: Level, weights: &[f64], inputs: &Block, sums: &mut Block) {
    let matrix = Matrix { entries: weights, row_step: inputs.units + 1, column_step: 1 };
    dispatch!(level, |simd| matrix.multiply(simd, inputs, true, sums));
}

/// `of_inputs = weightsᵀ · of_sums`, the reverse of [`apply`].
pub fn apply_transposed(level: Level, weights: &[f64], of_sums: &Block, of_inputs: &mut Block) {
    let matrix = Matrix { entries: weights, row_step: 1, column_step: of_inputs.units + 1 };
    dispatch!(level, |simd| matrix.multiply(simd, of_sums, false, of_inputs));
}

#[derive(Clone, Copy)]
struct Matrix<'a> {
    entries: &'a [f64],
    row_step: usize,
    column_step: usize,
}

impl Matrix<'_> {
    #[inline(always)]
    fn multiply<S: Simd>(self, simd: S, from: &Block, bias: bool, to: &mut Block) {
        for channel in 0..from.channels {
            let columns = from.units + usize::from(bias && channel == 0);
            let from = from.rows(0, columns, channel);
            let to = to.rows_mut(0, to.units, channel);
            let mut row = 0;
            // Six packs are 24 registers.
            if S::REGISTER_COUNT >= 32 {
                row = self.multiply_rows::<S, 6>(simd, row, from, to);
                row = self.multiply_rows::<S, 4>(simd, row, from, to);
            }
            row = self.multiply_rows::<S, 2>(simd, row, from, to);
            self.multiply_rows::<S, 1>(simd, row, from, to);
        }
    }

    /// Fills `to` from `row` on, `ROWS` at a time, and returns the first row left over.
    #[inline(always)]
    fn multiply_rows<S: Simd, const ROWS: usize>(self, simd: S, mut row: usize, from: &[Row], to: &mut [Row]) -> usize {
        while let Some(to) = to.get_mut(row..row + ROWS) {
            let entries = &self.entries[row * self.row_step..];
            let last = (ROWS - 1) * self.row_step + from.len().saturating_sub(1) * self.column_step;
            assert!(last < entries.len());
            for start in Pack::<S>::starts() {
                let mut sums = [Pack::splat(simd, 0.0); ROWS];
                for (column, Row(input)) in from.iter().enumerate() {
                    let input = Pack::load(simd, input, start);
                    for (offset, sum) in sums.iter_mut().enumerate() {
                        let index = offset * self.row_step + column * self.column_step;
                        // SAFETY: `offset < ROWS` and `column < from.len()`, so `index <= last`.
                        let weight = unsafe { *entries.get_unchecked(index) };
                        *sum = input.mul_add(Pack::splat(simd, weight), *sum);
                    }
                }
                for offset in 0..ROWS {
                    sums[offset].store(&mut to[offset].0, start);
                }
            }
            row += ROWS;
        }
        row
    }
}
