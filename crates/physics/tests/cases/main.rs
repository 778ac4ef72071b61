//! Building cases, as text alone and on a registered model.

mod conditions;
mod fixtures;
mod mistakes;
mod models;
