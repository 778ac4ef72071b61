//! The three factorisations that either faer or LAPACK can do.

#[cfg(all(test, feature = "lapack"))]
mod agreement;
#[cfg(any(test, not(feature = "lapack")))]
mod householder;
#[cfg(feature = "lapack")]
mod lapack;
#[cfg(any(test, not(feature = "lapack")))]
mod native;
#[cfg(any(test, not(feature = "lapack")))]
mod sweep;

use std::ops::Range;

use faer::MatMut;
use ndarray::{Array2, ArrayView2};

#[cfg(feature = "lapack")]
pub(crate) use lapack::Lapack as Selected;
#[cfg(not(feature = "lapack"))]
pub(crate) use native::Faer as Selected;

/// The library that does the factorisations: `"faer"`, or `"lapack"` with that cargo feature.
pub const BACKEND: &str = Selected::NAME;

/// `U`, the descending singular values, and `V`.
type Decomposition = (Array2<f64>, Vec<f64>, Array2<f64>);

pub(crate) trait Backend {
    const NAME: &str;

    /// Replaces `factor` with the `R` of itself stacked on `chunk`, which holds the window's
    /// columns and is destroyed. Both are column-major.
    fn update_triangle(factor: MatMut<f64>, chunk: MatMut<f64>, window: &Window);

    /// Replaces the lower triangle of a packed column-major matrix with its Cholesky factor.
    /// False if it is not positive definite.
    fn cholesky(entries: &mut [f64], size: usize) -> bool;

    /// The thin decomposition of a finite matrix that is not empty.
    fn svd(matrix: ArrayView2<f64>) -> Option<Decomposition>;
}

/// The rows and columns of a triangular factor that one chunk changes, and the zeros among them.
#[cfg_attr(feature = "lapack", allow(dead_code, reason = "LAPACK skips no zeros"))]
pub(crate) struct Window<'a> {
    pub band: Range<usize>,
    /// The dense last columns, including the residual.
    pub tail: Range<usize>,
    /// Row `i` of the updated factor is zero from `fill[i]` to the tail. Ascending in the band.
    pub fill: &'a [usize],
}

impl Window<'_> {
    pub fn columns(&self) -> impl Iterator<Item = usize> {
        self.band.clone().chain(self.tail.clone())
    }
}
