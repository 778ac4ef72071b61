//! Arithmetic on several points at once.

use std::iter::StepBy;
use std::ops::{Add, Div, Mul, Neg, Range, Sub};

use pulp::{Simd, bytemuck};

use crate::TILE;

/// Four registers of neighbouring points: enough independent work to hide the latency of a
/// polynomial, and to pay for the loops over channels.
#[derive(Clone, Copy)]
pub struct Pack<S: Simd> {
    simd: S,
    registers: [S::f64s; 4],
}

/// A pack whose registers are `$body`, for each `$index` in turn.
macro_rules! each {
    ($simd:expr, |$index:ident| $body:expr) => {
        each!($simd, $index, $body, 0 1 2 3)
    };
    ($simd:expr, $index:ident, $body:expr, $($value:literal)*) => {
        Pack { simd: $simd, registers: [$({ let $index = $value; $body }),*] }
    };
}

impl<S: Simd> Pack<S> {
    const POINTS: usize = 4 * S::F64_LANES;

    /// The first point of each pack in a tile.
    #[inline(always)]
    pub fn starts() -> StepBy<Range<usize>> {
        const { assert!(TILE.is_multiple_of(Self::POINTS)) };
        (0..TILE).step_by(Self::POINTS)
    }

    #[inline(always)]
    pub fn splat(simd: S, value: f64) -> Self {
        Self { simd, registers: [simd.splat_f64s(value); 4] }
    }

    #[inline(always)]
    pub fn constant(self, value: f64) -> Self {
        Self::splat(self.simd, value)
    }

    #[inline(always)]
    pub fn load(simd: S, values: &[f64], start: usize) -> Self {
        let (registers, _) = S::as_simd_f64s(&values[start..][..Self::POINTS]);
        each!(simd, |index| registers[index])
    }

    #[inline(always)]
    pub fn store(self, values: &mut [f64], start: usize) {
        let (registers, _) = S::as_mut_simd_f64s(&mut values[start..][..Self::POINTS]);
        [registers[0], registers[1], registers[2], registers[3]] = self.registers;
    }

    /// `values += self * factor`.
    #[inline(always)]
    pub fn accumulate(self, factor: Self, values: &mut [f64], start: usize) {
        self.mul_add(factor, Self::load(self.simd, values, start)).store(values, start);
    }

    /// `self * factor + term`, fused where the instruction set can.
    #[inline(always)]
    pub fn mul_add(self, factor: Self, term: Self) -> Self {
        let (a, b, c) = (self.registers, factor.registers, term.registers);
        each!(self.simd, |index| self.simd.mul_add_e_f64s(a[index], b[index], c[index]))
    }

    /// `if self < limit { below } else { otherwise }`, so a NaN selects `otherwise`.
    #[inline(always)]
    pub fn if_below(self, limit: Self, below: Self, otherwise: Self) -> Self {
        each!(self.simd, |index| {
            let mask = self.simd.less_than_f64s(self.registers[index], limit.registers[index]);
            self.simd.select_f64s(mask, below.registers[index], otherwise.registers[index])
        })
    }

    /// The larger of `self` and `limit`; a NaN stays.
    #[inline(always)]
    pub fn at_least(self, limit: f64) -> Self {
        let limit = self.constant(limit);
        self.if_below(limit, limit, self)
    }

    /// The smaller of `self` and `limit`; a NaN stays.
    #[inline(always)]
    pub fn at_most(self, limit: f64) -> Self {
        let limit = self.constant(limit);
        limit.if_below(self, limit, self)
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        each!(self.simd, |index| self.simd.abs_f64s(self.registers[index]))
    }

    /// `self`, negated wherever `other` has its sign bit set.
    #[inline(always)]
    pub fn times_sign_of(self, other: Self) -> Self {
        let simd = self.simd;
        each!(simd, |index| {
            let sign = simd.and_f64s(other.registers[index], simd.splat_f64s(-0.0));
            simd.xor_f64s(self.registers[index], sign)
        })
    }

    /// Shifts the bit pattern of every number.
    #[inline(always)]
    pub fn shift_left(self, places: u32) -> Self {
        each!(self.simd, |index| {
            let mut register = [self.registers[index]];
            for bits in bytemuck::cast_slice_mut::<_, u64>(&mut register) {
                *bits <<= places;
            }
            register[0]
        })
    }
}

macro_rules! operator {
    ($name:ident, $method:ident, $instruction:ident) => {
        impl<S: Simd> $name for Pack<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                let (a, b) = (self.registers, other.registers);
                each!(self.simd, |index| self.simd.$instruction(a[index], b[index]))
            }
        }

        impl<S: Simd> $name<f64> for Pack<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: f64) -> Self {
                self.$method(self.constant(other))
            }
        }

        impl<S: Simd> $name<Pack<S>> for f64 {
            type Output = Pack<S>;

            #[inline(always)]
            fn $method(self, other: Pack<S>) -> Pack<S> {
                other.constant(self).$method(other)
            }
        }
    };
}

operator!(Add, add, add_f64s);
operator!(Sub, sub, sub_f64s);
operator!(Mul, mul, mul_f64s);
operator!(Div, div, div_f64s);

impl<S: Simd> Neg for Pack<S> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        each!(self.simd, |index| self.simd.neg_f64s(self.registers[index]))
    }
}
