//! The Cholesky factorisation of damped normal equations.

use rayon::prelude::*;

use crate::Gram;
use crate::backend::{Backend, Selected};
use crate::vector::{add_scaled, dot};

/// The fewest columns worth copying on another thread.
const COPY_COLUMNS: usize = 128;

/// Reusable storage for the factor `L` of `JᵀJ + diag(damping) = L Lᵀ`.
#[derive(Clone, Debug)]
pub struct Cholesky {
    size: usize,
    /// Column-major. What lies above the diagonal means nothing.
    entries: Vec<f64>,
    factored: bool,
}

impl Cholesky {
    /// Storage for this many unknowns.
    pub fn new(unknowns: usize) -> Self {
        Self { size: unknowns, entries: vec![0.0; unknowns * unknowns], factored: false }
    }

    /// Factors `JᵀJ + diag(damping)`. False if that is not finite and positive definite.
    pub fn factor(&mut self, gram: &Gram, damping: &[f64]) -> bool {
        let size = self.size;
        assert_eq!(gram.gradient().len(), size, "the sizes differ");
        assert_eq!(damping.len(), size, "one damping per unknown");
        let columns = self.entries.par_chunks_mut(size.max(1)).enumerate();
        columns.with_min_len(COPY_COLUMNS).for_each(|(index, column)| {
            column[..index].fill(0.0);
            column[index..].copy_from_slice(gram.lower_column(index));
            column[index] += damping[index];
        });
        // Some LAPACKs let a NaN pivot pass.
        self.factored = Selected::cholesky(&mut self.entries, size)
            && self.entries.iter().step_by(size + 1).all(|pivot| pivot.is_finite());
        self.factored
    }

    /// Replaces `right` with `(JᵀJ + diag(damping))⁻¹ right`.
    ///
    /// # Panics
    /// Unless the last call of [`Cholesky::factor`] succeeded.
    pub fn solve(&self, right: &mut [f64]) {
        assert!(self.factored, "there is no factor to solve with");
        assert_eq!(right.len(), self.size, "one entry per unknown");
        let columns = self.entries.chunks(self.size.max(1)).enumerate();
        for (index, column) in columns.clone() {
            let value = right[index] / column[index];
            right[index] = value;
            add_scaled(&mut right[index + 1..], -value, &column[index + 1..]);
        }
        for (index, column) in columns.rev() {
            right[index] -= dot(&right[index + 1..], &column[index + 1..]);
            right[index] /= column[index];
        }
    }
}
