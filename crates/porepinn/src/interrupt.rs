//! The request to stop, which only the command line's signal handler ever makes.

use std::sync::OnceLock;
use std::time::Instant;

/// When the first request came.
pub(crate) static REQUESTED: OnceLock<Instant> = OnceLock::new();

pub(crate) fn is_requested() -> bool {
    REQUESTED.get().is_some()
}
