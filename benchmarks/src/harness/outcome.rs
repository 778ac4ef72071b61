//! What a run left in its folder.

use std::path::PathBuf;

use porepinn::io::table::Table;
use porepinn::{Run, Status};
use serde_json::Value;

use super::Result;
use super::workspace::read;

/// A number of report.json; NaN if it is absent or not finite, so that no check passes on it.
pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or(f64::NAN)
}

pub struct Outcome {
    pub folder: PathBuf,
    /// The contents of report.json.
    pub report: Value,
    history: Table,
}

impl Outcome {
    pub(super) fn read(folder: PathBuf) -> Result<Self> {
        let report = serde_json::from_str(&read(&folder.join("report.json"))?)?;
        Ok(Self { report, history: Table::read(&folder.join("history.csv"), &Default::default())?, folder })
    }

    /// The saved run, to predict from.
    pub fn open(&self) -> Result<Run> {
        Ok(Run::open(&self.folder)?)
    }

    pub fn status(&self) -> &str {
        self.report["status"].as_str().unwrap_or_default()
    }

    pub fn is_converged(&self) -> bool {
        self.status() == Status::Converged.name()
    }

    pub fn seconds(&self) -> f64 {
        number(&self.report["seconds"])
    }

    pub fn megabytes(&self) -> f64 {
        number(&self.report["peak_memory_mb"])
    }

    pub fn error(&self, quantity: &str, measure: &str) -> f64 {
        number(&self.report["errors"][quantity][measure])
    }

    /// The names in one of the report's maps, such as `errors`.
    pub fn names(&self, map: &str) -> impl Iterator<Item = &str> {
        self.report[map].as_object().into_iter().flatten().map(|entry| entry.0.as_str())
    }

    pub fn warnings(&self) -> Vec<&str> {
        self.report["warnings"].as_array().into_iter().flatten().filter_map(Value::as_str).collect()
    }

    /// One column of history.csv against another, in the rows that have both.
    pub fn curve(&self, x: &str, y: &str) -> Vec<(f64, f64)> {
        let column = |name| {
            let index = self.history.columns().iter().position(|column| column.name == name);
            index.and_then(|index| self.history.numbers(index).ok()).unwrap_or_default()
        };
        column(x).into_iter().zip(column(y)).filter_map(|(x, y)| x.zip(y)).collect()
    }

    /// The final value in a column of history.csv.
    pub fn last(&self, column: &str) -> f64 {
        self.curve("iteration", column).last().map_or(f64::NAN, |point| point.1)
    }
}
