//! The case file: everything that a user says about one problem.

mod map;
mod outline;
mod scalar;
mod source;

use ron::extensions::Extensions;
use ron::value::RawValue;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use map::Map;
pub use outline::Outline;
pub use scalar::Scalar;
pub use source::{Layout, Source, Synthetic};

/// The version of the case format that this release writes.
pub const VERSION: u32 = 1;

/// How deeply brackets may nest in a case file.
pub const MAX_NESTING: usize = 64;

/// One problem, as a user states it. Every entry is optional; docs/case-files.md describes them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Case {
    /// The version of the format; 1 if left out.
    pub version: Option<u32>,
    /// One line for listings and reports.
    pub description: String,
    /// The registered model; without one, the case states its own fields and equations.
    pub model: Option<String>,
    /// Whatever structure the model takes, such as layers and loads.
    pub options: Option<Box<RawValue>>,
    /// The letters of the axes of space, if not `x`, `y`, `z`.
    pub coordinates: Vec<String>,
    /// The shape of each region.
    pub regions: Map<Outline>,
    /// The first and last time.
    pub time: Option<(Scalar, Scalar)>,
    /// The unit of each coordinate, field and derived quantity.
    pub units: Map<String>,
    /// The value of each parameter.
    pub parameters: Map<Scalar>,
    /// The parameters that must be above zero.
    pub positive: Vec<String>,
    /// Parameters that vary in space or time, as expressions.
    pub coefficients: Map<String>,
    /// Coefficients to recover as whole fields.
    pub unknowns: Map<Unknown>,
    /// The parameters to fit.
    pub fit: Map<Fit>,
    /// The fields of each region; `velocity(u, v)` is a vector.
    pub fields: Map<Vec<String>>,
    /// Names for expressions.
    pub define: Map<String>,
    /// The equations of each region.
    pub equations: Map<Vec<String>>,
    /// The conditions at each place.
    pub conditions: Map<Vec<String>>,
    /// Derived quantities, which can be predicted and observed.
    pub outputs: Map<String>,
    /// Values of quantities whose time of arrival is wanted.
    pub targets: Map<Vec<Scalar>>,
    /// A solution from which every source and boundary value is manufactured.
    pub exact: Map<String>,
    /// A known solution, used only to score the run and to make `synthetic` readings.
    pub solution: Map<String>,
    /// Tables of known values, used only to score the run.
    pub reference: Vec<Source>,
    /// The part of each region that is seen; the rest is scored as unseen.
    pub observed: Map<Outline>,
    /// Readings made from the known solution.
    pub synthetic: Option<Synthetic>,
    /// Tables of readings.
    pub observations: Vec<Source>,
    /// The end of the record that is forecast and not fitted: a share of the readings, or the time after which.
    pub hold_out: Option<Scalar>,
    /// Settings of the solver.
    pub settings: Map<Scalar>,
    /// The measure of error for `accuracy`. If left out, it is the root mean square on the unseen
    /// part where there is one, and else the relative L2 error.
    pub measure: Option<Measure>,
    /// The largest error that the benchmark accepts for each field.
    pub accuracy: Map<f64>,
    /// The published error of each field, to print beside ours.
    pub published: Map<f64>,
}

/// A measure of error.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Measure {
    /// The root mean square.
    Rms,
    /// That, over the root mean square of the truth.
    RelativeL2,
}

/// How to fit one parameter.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Fit {
    /// The first guess.
    pub guess: Option<Scalar>,
    /// The least and greatest value.
    pub bounds: Option<(Scalar, Scalar)>,
    /// The mean and standard deviation of a normal prior.
    pub prior: Option<(Scalar, Scalar)>,
}

/// A positive coefficient to recover as a field.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Unknown {
    /// A uniform first guess.
    pub guess: Option<Scalar>,
    /// The smoothness prior: the distance over which the logarithm's slope changes by about one
    /// over that distance. A fifth of the region's size if left out.
    pub length: Option<Scalar>,
}

/// The dialect of RON that case files use: `Some` is implied.
pub fn dialect() -> ron::Options {
    // RON counts its own calls, of which one bracket takes up to three.
    ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME).with_recursion_limit(3 * MAX_NESTING)
}

impl Case {
    /// Reads a case from RON.
    pub fn parse(text: &str) -> Result<Self, ron::error::SpannedError> {
        dialect().from_str(text)
    }

    /// The case as RON, without its empty entries.
    pub fn to_ron(&self) -> String {
        let style = ron::ser::PrettyConfig::new().depth_limit(1).new_line("\n");
        let text = dialect().to_string_pretty(self, style).expect("a case has nothing that RON cannot write");
        let is_empty =
            |line: &str| line.split_once(": ").is_some_and(|entry| ["None,", "{},", "[],", "\"\","].contains(&entry.1));
        text.lines().filter(|line| !is_empty(line)).flat_map(|line| [line, "\n"]).collect()
    }

    pub(crate) fn read_options<T: DeserializeOwned>(&self) -> Result<T, crate::Error> {
        let text = self.options.as_ref().map_or("()", |options| options.get_ron());
        dialect().from_str(text).map_err(|error| crate::Error::new(error.code).within("options"))
    }
}
