//! Where readings come from: a table, or the case's own known solution.

use serde::{Deserialize, Serialize};

use super::{Map, Scalar};

/// A table of readings, and how to read it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Source {
    /// The path, relative to the case file.
    pub file: String,
    /// For a coordinate or quantity, the header or number of its column, optionally followed by a
    /// unit in brackets. A leading `-` changes the sign.
    pub columns: Map<String>,
    /// Coordinates that are the same for every row.
    pub at: Map<Scalar>,
    /// Keeps only the rows with these values in these columns.
    pub only: Map<Scalar>,
    /// Keeps only the rows whose coordinates lie in these ranges, such as a window of time.
    pub window: Map<(Scalar, Scalar)>,
    /// The date and time of t = 0, for a column of dates.
    pub start: Option<String>,
    /// The zone of times that state none, such as `Europe/Berlin` or `+01:00`.
    pub time_zone: Option<String>,
    /// The reading at which the quantity is zero, such as the static level of a well.
    pub datum: Option<Scalar>,
    /// The noise of every reading that has no `sigma` of its own.
    pub sigma: Option<Scalar>,
    /// The sheet of a workbook.
    pub sheet: Option<String>,
    /// The encoding of a text file that is not UTF-8.
    pub encoding: Option<String>,
    /// The decimal mark, where the table leaves it in doubt.
    pub decimal: Option<char>,
    /// Whether dates put the day before the month, where the table leaves it in doubt.
    pub day_first: Option<bool>,
    /// Whether dates such as 24/03/11 begin with their year.
    pub year_first: bool,
    /// More marks that mean "not observed".
    pub missing: Vec<String>,
}

/// Readings that a case makes from its known solution.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Synthetic {
    /// The fields that are read.
    pub fields: Vec<String>,
    /// Where, in the observed part of each region.
    pub at: Layout,
    /// The standard deviation of the normal noise that is added.
    #[serde(default)]
    pub noise: Option<Scalar>,
}

/// Where synthetic readings lie.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Layout {
    /// So many points on the boundary.
    Boundary(usize),
    /// So many points inside.
    Scattered(usize),
    /// A grid with so many points along each axis.
    Grid(usize),
}
