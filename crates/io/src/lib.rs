//! Case files, readings, saved runs and exports for porepinn.

mod case_file;
mod columns;
mod error;
mod folder;
mod headers;
mod readings;
mod rows;
mod saved;
mod vtk;

pub use case_file::{CaseFile, MAX_CASE_BYTES};
pub use columns::{Columns, text_csv};
pub use error::Error;
pub use folder::{Folder, write_atomic};
pub use porepinn_table as table;
pub use readings::{Points, Record, merge};
pub use saved::{Checkpoint, Inputs, Resolved, ResolvedParameter, Saved, Stopped, VERSION};
pub use vtk::{Mesh, vtk_series};
