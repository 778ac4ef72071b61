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

/// [`add_scaled`], then the [`dot`] of `other` and the result, in one pass.
pub(crate) fn add_scaled_then_dot(target: &mut [f64], factor: f64, source: &[f64], other: &[f64]) -> f64 {
    assert!(target.len() == source.len() && target.len() == other.len());
    Arch::new().dispatch(AddScaledThenDot(AddScaled(target, factor, source), other))
}

/// `target *= factor`.
pub(crate) fn scale(target: &mut [f64], factor: f64) {
    Arch::new().dispatch(
        #[inline(always)]
        move || target.iter_mut().for_each(|value| *value *= factor),
    );
}

pub(crate) struct Dot<'a>(pub &'a [f64], pub &'a [f64]);

impl WithSimd for Dot<'_> {
    type Output = f64;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> f64 {
        let mut sums = [simd.splat_f64s(0.0); 4];
        let (a, b) = (self.0.chunks_exact(4 * S::F64_LANES), self.1.chunks_exact(4 * S::F64_LANES));
        let rest = Dot(a.remainder(), b.remainder());
        for (a, b) in a.zip(b) {
            Dot(a, b).add_group(simd, &mut sums);
        }
        rest.finish(simd, sums)
    }
}

impl Dot<'_> {
    /// Adds four registers of products to as many sums, which hides the latency of the multiply-add.
    #[inline(always)]
    fn add_group<S: Simd>(self, simd: S, sums: &mut [S::f64s; 4]) {
        let (a, b) = (S::as_simd_f64s(self.0).0, S::as_simd_f64s(self.1).0);
        for index in 0..4 {
            sums[index] = simd.mul_add_e_f64s(a[index], b[index], sums[index]);
        }
    }

    /// The total of `sums` and the products that fill no group.
    #[inline(always)]
    fn finish<S: Simd>(self, simd: S, mut sums: [S::f64s; 4]) -> f64 {
        let ((a, a_rest), (b, b_rest)) = (S::as_simd_f64s(self.0), S::as_simd_f64s(self.1));
        for (a, b) in a.iter().zip(b) {
            sums[0] = simd.mul_add_e_f64s(*a, *b, sums[0]);
        }
        let low = simd.add_f64s(sums[0], sums[1]);
        let high = simd.add_f64s(sums[2], sums[3]);
        let rest: f64 = a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum();
        simd.reduce_sum_f64s(simd.add_f64s(low, high)) + rest
    }
}

pub(crate) struct AddScaled<'a>(pub &'a mut [f64], pub f64, pub &'a [f64]);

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

struct AddScaledThenDot<'a>(AddScaled<'a>, &'a [f64]);

impl WithSimd for AddScaledThenDot<'_> {
    type Output = f64;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> f64 {
        let (Self(AddScaled(target, factor, source), other), group) = (self, 4 * S::F64_LANES);
        let mut sums = [simd.splat_f64s(0.0); 4];
        let groups = target.chunks_exact_mut(group).zip(source.chunks_exact(group)).zip(other.chunks_exact(group));
        for ((target, source), other) in groups {
            AddScaled(target, factor, source).with_simd(simd);
            Dot(other, target).add_group(simd, &mut sums);
        }
        let rest = target.len() / group * group;
        AddScaled(&mut target[rest..], factor, &source[rest..]).with_simd(simd);
        Dot(&other[rest..], &target[rest..]).finish(simd, sums)
    }
}
