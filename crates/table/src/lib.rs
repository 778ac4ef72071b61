//! Reads tables of readings as people keep them, for porepinn.
//!
//! A text file or a sheet becomes a grid of cells, the header and the readings are found in the
//! grid, and a column is read as numbers or dates only when asked. What is ambiguous is an error.
//!
//! ```
//! use porepinn_table::{Options, Table};
//!
//! let file = b"Oedometer 4\ntime (min);u [kPa]\n0,5;98,1\n1;NA\n";
//! let table = Table::parse("test.csv", file, &Options::default())?;
//! assert_eq!(table.unit(1, None, &[])?.unwrap().unit.to_string(), "kPa");
//! assert_eq!(table.numbers(1)?, [Some(98.1), None]);
//! # Ok::<(), porepinn_table::TableError>(())
//! ```

mod body;
mod cell;
mod column;
mod date;
mod elapsed;
mod error;
mod grid;
mod header;
mod layout;
mod number;
mod order;
mod origin;
mod remarks;
mod separator;
mod split;
mod table;
mod times;
mod unit;
mod unit_column;
mod values;
mod workbook;
mod zone;

pub use column::Column;
pub use elapsed::is_clock_format;
pub use error::{Problem, TableError};
pub use order::DateOrder;
pub use origin::Origin;
pub use table::{Options, Table};
pub use times::Times;
pub use unit::{Place, Stated, is_same_unit};

/// The largest file that is read: 1 GiB.
pub const MAX_BYTES: u64 = 1 << 30;

/// The most rows a file may have.
pub const MAX_ROWS: usize = 20_000_000;

/// The most columns a file may have.
pub const MAX_COLUMNS: usize = 1000;
