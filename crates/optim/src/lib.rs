//! Optimisers and dense factorisations for porepinn.
