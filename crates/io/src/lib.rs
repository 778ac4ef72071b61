//! Case files, readings, saved runs and exports for porepinn.

mod assumption;
mod case_file;
mod column_unit;
mod columns;
mod error;
mod folder;
mod headers;
mod names;
mod readings;
mod rows;
mod saved;
mod sign;
mod successor;
mod vtk;

pub use assumption::{Assumed, Assumption};
pub use case_file::{CaseFile, MAX_CASE_BYTES};
pub use columns::{Columns, Dates, text_csv};
pub use error::Error;
pub use folder::{Folder, write_atomic};
pub use porepinn_table as table;
pub use readings::{Points, Record, merge};
pub use saved::{Checkpoint, Inputs, Resolved, ResolvedParameter, Saved, Stopped, VERSION};
pub use sign::Level;
pub use successor::Successor;
pub use vtk::{Array, Mesh, vtk_series};
