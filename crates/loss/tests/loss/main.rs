//! Residuals and their derivatives, on problems that use every kind of row.

mod derivatives;
mod fixtures;
mod residuals;
mod weights;
