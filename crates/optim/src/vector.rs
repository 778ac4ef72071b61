//! Vector kernels on the widest SIMD instructions that the processor has.

use pulp::{Arch, Simd, WithSimd};

/// The inner product of two vectors of one length.
pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    assert_eq!(a.len(), b.len());
    Arch::new().dispatch(Dot(a, b))
}

/// `target += factor * source`.
pub(crate) fn add_scaled(target: &mut [f64], factor: f64, source: &[f64]) {
    assert_eq!(target.len(), source.len());
    Arch::new().dispatch(AddScaled(target, factor, source));
}

/// `target *= factor`.
pub(crate) fn scale(target: &mut [f64], factor: f64) {
    Arch::new().dispatch(
        #[inline(always)]
        move || target.iter_mut().for_each(|value| *value *= factor),
    );
}

struct Dot<'a>(&'a [f64], &'a [f64]);

impl WithSimd for Dot<'_> {
    type Output = f64;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> f64 {
        let (a, a_rest) = S::as_simd_f64s(self.0);
        let (b, b_rest) = S::as_simd_f64s(self.1);
        let (a_fours, a) = a.as_chunks::<4>();
        let (b_fours, b) = b.as_chunks::<4>();
        // Four sums hide the latency of the multiply-add.
        let mut sums = [simd.splat_f64s(0.0); 4];
        for (a, b) in a_fours.iter().zip(b_fours) {
            for lane in 0..4 {
                sums[lane] = simd.mul_add_e_f64s(a[lane], b[lane], sums[lane]);
            }
        }
        for (a, b) in a.iter().zip(b) {
            sums[0] = simd.mul_add_e_f64s(*a, *b, sums[0]);
        }
        let low = simd.add_f64s(sums[0], sums[1]);
        let high = simd.add_f64s(sums[2], sums[3]);
        let rest: f64 = a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum();
        simd.reduce_sum_f64s(simd.add_f64s(low, high)) + rest
    }
}

struct AddScaled<'a>(&'a mut [f64], f64, &'a [f64]);

impl WithSimd for AddScaled<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let (target, target_rest) = S::as_mut_simd_f64s(self.0);
        let (source, source_rest) = S::as_simd_f64s(self.2);
        let factor = simd.splat_f64s(self.1);
        for (target, source) in target.iter_mut().zip(source) {
            *target = simd.mul_add_e_f64s(factor, *source, *target);
        }
        for (target, source) in target_rest.iter_mut().zip(source_rest) {
            *target += self.1 * source;
        }
    }
}
