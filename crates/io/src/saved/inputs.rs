//! What a run was given.

use porepinn_physics::{Case, Readings, Unit};
use serde::{Deserialize, Serialize};

use crate::Assumption;

/// Everything that a run was given, with no reference to any file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Inputs {
    /// The case in RON, with every change and setting.
    pub case: String,
    /// The readings.
    pub readings: Vec<Readings>,
    /// The tables of known values that score the run.
    pub reference: Vec<Readings>,
    /// The units that the readings were given in.
    pub units: Vec<(String, Unit)>,
    /// The units that quantities take from others of their kind.
    #[serde(default)]
    pub shared_units: Vec<(String, Unit)>,
    /// The date of t = 0, as a `table::Origin` displays it.
    #[serde(default)]
    pub origin: Option<String>,
    /// What was assumed in preparing all this.
    #[serde(default)]
    pub assumptions: Vec<Assumption>,
}

impl Inputs {
    /// A checksum, which tells the runs of a sweep apart. It names their folders, so it is taken
    /// of the inputs in format 1, which never changes.
    pub fn fingerprint(&self) -> u32 {
        crc32fast::hash(&super::format_1::encode_inputs(self))
    }

    /// Whether a user gave the same for both. Another release may write the same case in other
    /// words, and make other `synthetic` readings from it.
    pub fn is_same_job(&self, other: &Self) -> bool {
        let (Ok(case), Ok(other_case)) = (Case::parse(&self.case), Case::parse(&other.case)) else {
            return self == other;
        };
        let made = case.synthetic.as_ref().map_or(&[][..], |plan| &plan.fields);
        let is_same = |(a, b): (&Readings, &Readings)| {
            a == b || (made.contains(&a.quantity) && (&a.quantity, a.values.len()) == (&b.quantity, b.values.len()))
        };
        let text = |case: &Case| Case { version: None, ..case.clone() }.to_ron();
        text(&case) == text(&other_case)
            && (self.readings.len(), &self.reference, &self.units)
                == (other.readings.len(), &other.reference, &other.units)
            && self.readings.iter().zip(&other.readings).all(is_same)
    }
}
