//! Fitting the early part of a record, and checking the forecast on the rest.

use porepinn_io::Error;
use porepinn_physics::{Case, Problem, Readings, TIME};
use porepinn_report::{Table, number};
use porepinn_solver::NORMAL_95;
use serde::Serialize;

use crate::Run;
use crate::summary::{range, table};

/// A forecast has failed if its bands hold less than this share of the readings.
const FAILED: f64 = 0.7;

/// Takes the readings that a case holds out from its problem, and gives them.
pub(crate) fn split(problem: &mut Problem, case: &Case) -> Result<Vec<Readings>, Error> {
    let Some(given) = &case.hold_out else { return Ok(Vec::new()) };
    let refuse = |cause: &str| Error::input(format!("holding out {given}: {cause}"));
    let mut times: Vec<_> = problem.readings.iter().flat_map(|set| &set.points).map(|point| point[TIME]).collect();
    times.sort_by(f64::total_cmp);
    if times.first() == times.last() {
        return Err(refuse("that needs readings at several times; give some, or leave it out"));
    }
    let expected = "expected a share of the readings, as in 0.3 or 30%, or a time with its unit, as in '200 d'";
    let last = match given.to_si(&Default::default()) {
        Ok(share) if 0.0 < share && share < 1.0 => {
            times[((times.len() as f64 * (1.0 - share)).round() as usize).max(1) - 1]
        }
        Ok(_) => return Err(refuse(expected)),
        // A change of unit may round a reading to just after the time that it was taken.
        Err(_) => given
            .to_si(&problem.axes.units[TIME])
            .map(|time| time + 1e-12 * time.abs())
            .map_err(|_| refuse(expected))?,
    };
    let [early, late] = [false, true].map(|is_late| {
        let parts = problem.readings.iter().map(|set| set.select(|row| (set.points[row][TIME] > last) == is_late));
        parts.filter(|part| !part.values.is_empty()).collect::<Vec<_>>()
    });
    if early.is_empty() || late.is_empty() {
        let [first, last] =
            [times[0], times[times.len() - 1]].map(|time| number(problem.axes.units[TIME].from_si(time)));
        let part = if early.is_empty() { "fit" } else { "forecast" };
        return Err(refuse(&format!(
            "that leaves nothing to {part}; the readings run from t = {first} to {last} {}",
            problem.axes.units[TIME]
        )));
    }
    problem.readings = early;
    Ok(late)
}

/// How the forecast did on the readings of one quantity that were held out, in the user's units.
#[derive(Clone, Debug, Serialize)]
pub struct Forecast {
    /// The quantity.
    pub quantity: String,
    /// The number of those readings.
    pub count: usize,
    /// The root mean square of forecast less reading.
    pub rms: f64,
    /// The mean of the same.
    pub bias: f64,
    /// The share of them in the 95% band, once that is widened for their own noise.
    pub inside: f64,
    /// The last of them.
    pub last_reading: f64,
    /// Its forecast.
    pub last_forecast: f64,
    /// The ends of that forecast's widened band.
    pub last_band95: [f64; 2],
}

impl Run {
    /// How the forecast did on the readings that were held out.
    pub fn forecasts(&self) -> Vec<Forecast> {
        let of = |readings: &Readings| {
            let quantity = &self.setup.problem.quantities[self.setup.problem.quantity(&readings.quantity).ok()?];
            let (count, fit) = (readings.values.len(), self.values_at(quantity, &readings.points));
            let noise = self
                .solution
                .misfits
                .iter()
                .find(|misfit| misfit.quantity == quantity.name)
                .map_or(0.0, |misfit| misfit.sigma);
            let noise = readings.stated_noise().unwrap_or_else(|| vec![noise; count]);
            let reaches = self.reaches_at(quantity, &readings.points).unwrap_or_else(|| vec![[0.0; 2]; count]);
            let band = |row: usize| {
                let [below, above] =
                    reaches[row].map(|reach| reach.hypot(NORMAL_95 * quantity.unit.from_si(noise[row])));
                [fit[row] - below, fit[row] + above]
            };
            let read = |row: usize| quantity.unit.from_si(readings.values[row]);
            let mean = |of: &dyn Fn(usize) -> f64| (0..count).map(of).sum::<f64>() / count as f64;
            let last = (0..count).max_by(|&a, &b| readings.points[a][TIME].total_cmp(&readings.points[b][TIME]))?;
            Some(Forecast {
                quantity: quantity.name.clone(),
                count,
                rms: mean(&|row| (fit[row] - read(row)).powi(2)).sqrt(),
                bias: mean(&|row| fit[row] - read(row)),
                inside: mean(&|row| f64::from((band(row)[0]..=band(row)[1]).contains(&read(row)))),
                last_reading: read(last),
                last_forecast: fit[last],
                last_band95: band(last),
            })
        };
        self.setup.held_out.iter().filter_map(of).collect()
    }

    pub(crate) fn forecast_warnings(&self) -> Vec<String> {
        let warning = |Forecast { quantity, inside, .. }: Forecast| {
            format!(
                "the 95% band of the forecast holds only {:.0}% of the readings of `{quantity}` that were held out; do not forecast with this model",
                100.0 * inside
            )
        };
        self.forecasts().into_iter().filter(|forecast| forecast.inside < FAILED).map(warning).collect()
    }

    pub(crate) fn forecast_table(&self) -> Table {
        let row = |it: Forecast| {
            let [rms, bias, reading, forecast] = [it.rms, it.bias, it.last_reading, it.last_forecast].map(number);
            let (unit, inside) = (self.unit_of(&it.quantity).to_string(), format!("{:.0}%", 100.0 * it.inside));
            vec![it.quantity, it.count.to_string(), rms, bias, inside, reading, forecast, range(it.last_band95), unit]
        };
        let header = [
            "quantity",
            "count",
            "RMS error",
            "mean error",
            "in the band",
            "last reading",
            "its forecast",
            "95% band",
            "unit",
        ];
        table("Forecast of the readings that were held out", &header, self.forecasts().into_iter().map(row))
    }
}
