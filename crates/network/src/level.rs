//! Instruction sets, chosen at run time.

use pulp::Simd;

/// An instruction set. Each variant holds the proof that the processor has it.
#[derive(Clone, Copy, Debug)]
pub enum Level {
    /// Portable code.
    Scalar,
    /// AVX2 with fused multiply-add.
    #[cfg(target_arch = "x86_64")]
    Avx2(pulp::x86::V3),
    /// AVX-512.
    #[cfg(target_arch = "x86_64")]
    Avx512(pulp::x86::V4),
    /// Arm's NEON.
    #[cfg(target_arch = "aarch64")]
    Neon(pulp::aarch64::Neon),
}

impl Level {
    /// Every level that this processor can run, slowest first.
    pub fn available() -> Vec<Self> {
        let levels = [
            Some(Self::Scalar),
            #[cfg(target_arch = "x86_64")]
            pulp::x86::V3::try_new().map(Self::Avx2),
            #[cfg(target_arch = "x86_64")]
            pulp::x86::V4::try_new().map(Self::Avx512),
            #[cfg(target_arch = "aarch64")]
            pulp::aarch64::Neon::try_new().map(Self::Neon),
        ];
        levels.into_iter().flatten().collect()
    }

    /// The fastest level that this processor can run.
    pub fn best() -> Self {
        Self::available().pop().unwrap_or(Self::Scalar)
    }

    /// A name for reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Scalar => "scalar",
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => "AVX2",
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => "AVX-512",
            #[cfg(target_arch = "aarch64")]
            Self::Neon(_) => "NEON",
        }
    }
}

impl PartialEq for Level {
    fn eq(&self, other: &Self) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other)
    }
}

/// Compiles `$body` once for each instruction set and runs the one for `$level`.
///
/// Only inlined code gets the instruction set, so whatever `$body` calls with vectors is
/// `#[inline(always)]` and uses plain loops rather than closures.
macro_rules! dispatch {
    ($level:expr, |$simd:ident| $body:expr) => {
        match $level {
            $crate::Level::Scalar => {
                let $simd = pulp::Scalar;
                $body
            }
            #[cfg(target_arch = "x86_64")]
            $crate::Level::Avx2($simd) => $simd.vectorize($crate::level::once(
                #[inline(always)]
                || $body,
            )),
            #[cfg(target_arch = "x86_64")]
            $crate::Level::Avx512($simd) => $simd.vectorize($crate::level::once(
                #[inline(always)]
                || $body,
            )),
            #[cfg(target_arch = "aarch64")]
            $crate::Level::Neon($simd) => $simd.vectorize($crate::level::once(
                #[inline(always)]
                || $body,
            )),
        }
    };
}
pub(crate) use dispatch;

/// Makes a closure `FnOnce` alone. Any other kind is called through a shim, which is not always
/// inlined and then loses the instruction set.
#[inline(always)]
pub fn once<F: FnOnce()>(closure: F) -> F {
    closure
}

/// Sums across lanes, which cost far fewer shuffles for four registers together.
pub trait SumFour: Simd {
    #[inline(always)]
    fn sum_four(self, [a, b, c, d]: [Self::f64s; 4]) -> [f64; 4] {
        [self.reduce_sum_f64s(a), self.reduce_sum_f64s(b), self.reduce_sum_f64s(c), self.reduce_sum_f64s(d)]
    }
}

impl SumFour for pulp::Scalar {}

#[cfg(target_arch = "aarch64")]
impl SumFour for pulp::aarch64::Neon {}

#[cfg(target_arch = "x86_64")]
impl SumFour for pulp::x86::V3 {
    #[inline(always)]
    fn sum_four(self, registers: [Self::f64s; 4]) -> [f64; 4] {
        let avx = self.avx;
        let [a, b, c, d] = pulp::cast(registers);
        let (ab, cd) = (avx._mm256_hadd_pd(a, b), avx._mm256_hadd_pd(c, d));
        pulp::cast(
            avx._mm256_add_pd(avx._mm256_permute2f128_pd::<0x20>(ab, cd), avx._mm256_permute2f128_pd::<0x31>(ab, cd)),
        )
    }
}

#[cfg(target_arch = "x86_64")]
impl SumFour for pulp::x86::V4 {
    #[inline(always)]
    fn sum_four(self, registers: [Self::f64s; 4]) -> [f64; 4] {
        const EVEN_PAIRS: i32 = 0b10_00_10_00;
        const ODD_PAIRS: i32 = 0b11_01_11_01;
        let avx = self.avx512f;
        let [a, b, c, d] = pulp::cast(registers);
        let ab = avx._mm512_add_pd(avx._mm512_unpacklo_pd(a, b), avx._mm512_unpackhi_pd(a, b));
        let cd = avx._mm512_add_pd(avx._mm512_unpacklo_pd(c, d), avx._mm512_unpackhi_pd(c, d));
        let halves = avx._mm512_add_pd(
            avx._mm512_shuffle_f64x2::<EVEN_PAIRS>(ab, cd),
            avx._mm512_shuffle_f64x2::<ODD_PAIRS>(ab, cd),
        );
        pulp::cast_lossy(avx._mm512_add_pd(
            avx._mm512_shuffle_f64x2::<EVEN_PAIRS>(halves, halves),
            avx._mm512_shuffle_f64x2::<ODD_PAIRS>(halves, halves),
        ))
    }
}
