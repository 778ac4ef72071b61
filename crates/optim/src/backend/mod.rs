//! The two factorisations that either faer or LAPACK can do.

#[cfg(all(test, feature = "lapack"))]
mod agreement;
#[cfg(feature = "lapack")]
mod lapack;
#[cfg(any(test, not(feature = "lapack")))]
mod native;
#[cfg(any(test, not(feature = "lapack")))]
mod sweep;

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

    /// Replaces the lower triangle of a packed column-major matrix with its Cholesky factor.
    /// False if it is not positive definite.
    fn cholesky(entries: &mut [f64], size: usize) -> bool;

    /// The thin decomposition of a finite matrix that is not empty.
    fn svd(matrix: ArrayView2<f64>) -> Option<Decomposition>;
}
