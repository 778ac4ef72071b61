//! The readings that a fit has left out, as the user knows them.

use porepinn_physics::{Point, Readings};
use porepinn_report::number;
use serde::Serialize;

use crate::Run;

/// The most readings of one quantity that a warning names.
const MOST_NAMED: usize = 10;

/// Some readings of one file, with the row of each.
#[derive(Clone)]
pub(crate) struct Rows {
    file: String,
    rows: Vec<usize>,
    readings: Readings,
}

impl Rows {
    pub fn new(((file, rows), readings): ((String, Vec<usize>), &Readings)) -> Self {
        Self { file, rows, readings: readings.clone() }
    }

    fn name(&self, quantity: &str, point: &Point, value: f64) -> Option<String> {
        let Readings { points, values, .. } = Some(&self.readings).filter(|readings| readings.quantity == quantity)?;
        let found = points.iter().zip(values).position(|own| own == (point, &value))?;
        Some(format!("{} row {}", self.file, self.rows[found]))
    }
}

/// A reading that was left out as a gross error, in the user's units.
#[derive(Clone, Debug, Serialize)]
pub struct Outlier {
    /// The quantity.
    pub quantity: String,
    /// Where and when it was read, in words.
    pub place: String,
    /// What was read.
    pub value: f64,
    /// What the other readings make of it.
    pub fit: f64,
    #[serde(skip)]
    exact: (Point, f64),
}

impl Run {
    /// The readings that the fit has left out.
    pub fn outliers(&self) -> Vec<Outlier> {
        let (problem, mut all) = (&self.setup.problem, Vec::new());
        for ((quantity, readings), misfit) in problem.observed().zip(&self.solution.misfits) {
            let Readings { points, values, .. } = readings.select(|row| misfit.outliers.binary_search(&row).is_ok());
            for (fit, exact) in self.values_at(quantity, &points).into_iter().zip(points.into_iter().zip(values)) {
                let (place, value) = (problem.point_text(quantity, &exact.0), quantity.unit.from_si(exact.1));
                all.push(Outlier { quantity: quantity.name.clone(), place, value, fit, exact });
            }
        }
        all
    }

    /// A warning for each quantity that has any.
    pub(crate) fn outlier_warnings(&self) -> Vec<String> {
        let name = |Outlier { quantity, place, value, fit, exact }: &Outlier| {
            let row = self.setup.tables.iter().find_map(|table| table.name(quantity, &exact.0, exact.1));
            let [value, fit] = [value, fit]
                .map(|value| format!("{} {}", number(*value), self.unit_of(quantity)).trim_end().to_string());
            format!(
                "{} reads {value} where the fit has {fit}",
                row.map_or(place.clone(), |row| format!("{row} ({place})"))
            )
        };
        let warning = |own: &[Outlier]| {
            let mut names: Vec<_> = own.iter().take(MOST_NAMED).map(name).collect();
            names
                .extend((own.len() > MOST_NAMED).then(|| format!("report.json lists {} more", own.len() - MOST_NAMED)));
            format!(
                "the fit leaves out gross errors of `{}`: {}; correct them, or fit them too with --keep-outliers",
                own[0].quantity,
                names.join("; ")
            )
        };
        self.outliers().chunk_by(|a, b| a.quantity == b.quantity).map(warning).collect()
    }
}
