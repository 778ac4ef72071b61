//! Elementary functions of packs, by range reduction and Taylor series.

use std::f64::consts::{FRAC_1_PI, LN_2, LOG2_E, PI};

use pulp::Simd;

use crate::pack::Pack;

/// Adding 1.5 · 2⁵² rounds to an integer and leaves it in the lowest bits.
const ROUNDER: f64 = (3_u64 << 51) as f64;

/// (eʳ - 1 - r) / r², in powers of r.
const EXPONENTIAL: [f64; 12] = series(2, 1, 1.0);
/// (r - sin r) / r³, in powers of r².
const SINE: [f64; 10] = series(3, 2, -1.0);
/// (1 - cos r) / r², in powers of r².
const COSINE: [f64; 10] = series(2, 2, -1.0);

/// The coefficients signᵏ / (first + k · step)!.
const fn series<const TERMS: usize>(first: usize, step: usize, sign: f64) -> [f64; TERMS] {
    let mut coefficients = [0.0; TERMS];
    let (mut term, mut order, mut factorial, mut numerator) = (0, 0, 1.0, 1.0);
    while term < TERMS {
        while order < first + term * step {
            order += 1;
            factorial *= order as f64;
        }
        coefficients[term] = numerator / factorial;
        numerator *= sign;
        term += 1;
    }
    coefficients
}

/// Horner's rule in x², on pairs of terms, which halves the chain of dependent operations.
#[inline(always)]
fn polynomial<S: Simd, const TERMS: usize>(x: Pack<S>, coefficients: [f64; TERMS]) -> Pack<S> {
    const { assert!(TERMS.is_multiple_of(2)) };
    let square = x * x;
    let mut sum = x.mul_add(x.constant(coefficients[TERMS - 1]), x.constant(coefficients[TERMS - 2]));
    for &[even, odd] in coefficients[..TERMS - 2].as_chunks().0.iter().rev() {
        sum = sum.mul_add(square, x.mul_add(x.constant(odd), x.constant(even)));
    }
    sum
}

/// A constant as its leading 26 bits, whose whole multiples are exact, and the rest.
const fn split(constant: f64) -> (f64, f64) {
    let head = f64::from_bits(constant.to_bits() >> 27 << 27);
    (head, constant - head)
}

/// x - count · Σ parts, one part at a time so that nothing cancels inexactly (Cody and Waite).
#[inline(always)]
fn reduce<S: Simd, const PARTS: usize>(mut x: Pack<S>, count: Pack<S>, parts: [f64; PARTS]) -> Pack<S> {
    for part in parts {
        x = count.mul_add(x.constant(-part), x);
    }
    x
}

/// `(scale, excess)` such that eˣ = scale · (1 + excess), for x ≤ 0.
#[inline(always)]
fn exponential<S: Simd>(x: Pack<S>) -> (Pack<S>, Pack<S>) {
    const BIASED_ROUNDER: f64 = ROUNDER + 1023.0;
    const LN_2_ROUNDING: f64 = 2.319_046_813_846_299_6e-17;
    // At -709 the biased exponent is 0, so the scale is exactly 0 from there down.
    let x = x.at_least(-709.0);
    let rounded = x.mul_add(x.constant(LOG2_E), x.constant(BIASED_ROUNDER));
    let (head, tail) = split(LN_2);
    let rest = reduce(x, rounded - BIASED_ROUNDER, [head, tail + LN_2_ROUNDING]);
    let excess = polynomial(rest, EXPONENTIAL).mul_add(rest * rest, rest);
    (rounded.shift_left(52), excess)
}

/// tanh |x| = -m / (2 + m) with m = exp(-2|x|) - 1, which keeps its relative accuracy near 0.
#[inline(always)]
pub fn tanh<S: Simd>(x: Pack<S>) -> Pack<S> {
    let (scale, excess) = exponential(x.abs() * -2.0);
    let less_one = scale.mul_add(excess, scale - 1.0);
    (less_one / (-2.0 - less_one)).times_sign_of(x)
}

/// 1 / (1 + e⁻ˣ), arranged so that the exponential never overflows.
#[inline(always)]
pub fn sigmoid<S: Simd>(x: Pack<S>) -> Pack<S> {
    let (scale, excess) = exponential(-x.abs());
    let decay = scale.mul_add(excess, scale);
    x.if_below(x.constant(0.0), decay, x.constant(1.0)) / (1.0 + decay)
}

/// Sine and cosine: accurate up to |x| = 10⁸, and bounded for every finite x.
#[inline(always)]
pub fn sine_cosine<S: Simd>(x: Pack<S>) -> [Pack<S>; 2] {
    const PI_ROUNDING: f64 = 1.224_646_799_147_353_2e-16;
    let rounded = x.mul_add(x.constant(FRAC_1_PI), x.constant(ROUNDER));
    let (head, tail) = split(PI);
    let rest = reduce(x, rounded - ROUNDER, [head, tail, PI_ROUNDING]).at_least(-1.6).at_most(1.6);
    let square = rest * rest;
    let sine = polynomial(square, SINE).mul_add(-square * rest, rest);
    let cosine = polynomial(square, COSINE).mul_add(-square, x.constant(1.0));
    // An odd number of half turns flips both signs.
    let parity = rounded.shift_left(63);
    [sine.times_sign_of(parity), cosine.times_sign_of(parity)]
}
