//! Optimisers and dense factorisations for porepinn.
//!
//! A sparse least-squares problem is factored by [`Multifrontal`] QR, which holds its digits at any
//! condition number. A dense one arrives as chunks of [`Rows`], so memory does not grow with their
//! number: a [`Gram`] keeps their normal equations, for [`Cholesky`] to solve.
//!
//! [`Adam`] and [`QuasiNewton`] take one step at a time while the caller loops. Their state can be
//! saved, and resumes with the same bits.
//!
//! Parallel work runs on the current rayon pool. The same thread count gives the same bits.

mod adam;
mod backend;
mod cholesky;
mod dense;
mod gram;
mod levenberg;
mod multifrontal;
mod objective;
mod quasi_newton;
mod rows;
mod vector;

pub use adam::Adam;
pub use backend::BACKEND;
pub use cholesky::Cholesky;
pub use dense::{product, svd};
pub use gram::Gram;
pub use levenberg::{LeastSquares, Levenberg, Normal};
pub use multifrontal::{Element, Householder, Multifrontal, Tree};
pub use objective::Objective;
pub use quasi_newton::{Method, QuasiNewton, Stop};
pub use rows::Rows;
