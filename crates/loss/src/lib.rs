//! Residuals, gradients and Jacobians of a porepinn problem.
