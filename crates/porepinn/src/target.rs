//! The time at which a quantity reaches a value.

use porepinn_physics::{Error, Quantity, TIME};
use serde::Serialize;

use crate::{Run, Setup};

/// The times that each pass of the search tries.
const TRIES: usize = 48;

/// When a target is reached, in the user's units.
#[derive(Clone, Debug, Serialize)]
pub struct Arrival {
    /// The quantity.
    pub quantity: String,
    /// The value to reach.
    pub value: f64,
    /// The first time at which it does, if that is within the run's span.
    pub time: Option<f64>,
    /// The same for each edge of its 95% band, the earlier first, if the run has bands.
    pub interval95: Option<[Option<f64>; 2]>,
    /// The time as a date in ISO 8601, if the readings came with dates.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub date: Option<String>,
    /// The interval as dates.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dates95: Option<[Option<String>; 2]>,
}

fn targets(setup: &Setup) -> Result<Vec<(&Quantity, f64)>, Error> {
    let mut targets = Vec::new();
    for (name, values) in setup.case.targets.iter() {
        let quantity = &setup.problem.quantities[setup.problem.quantity(name)?];
        if quantity.axes != [TIME] {
            return Err(
                Error::new(format!("the target `{name}` must depend on time alone, as settlement does")).at(name)
            );
        }
        for value in values {
            targets.push((quantity, quantity.unit.from_si(value.to_si(&quantity.unit)?)));
        }
    }
    Ok(targets)
}

pub(crate) fn check(setup: &Setup) -> Result<(), Error> {
    targets(setup).map(drop)
}

impl Run {
    /// When each of the case's targets is reached.
    pub fn arrivals(&self) -> Vec<Arrival> {
        let arrival = |(quantity, value): (&Quantity, f64)| {
            let time = |shift| self.crossing(quantity, value, shift);
            let interval95 = self.solution.posterior.is_some().then(|| [time(1.0), time(-1.0)]);
            let (time, origin) = (time(0.0), self.setup.origin());
            let date = |time: Option<f64>| origin.as_ref()?.date(self.setup.problem.axes.units[TIME].to_si(time?));
            let dates95 = interval95.filter(|_| origin.is_some()).map(|ends| ends.map(date));
            Arrival { quantity: quantity.name.clone(), value, time, interval95, date: date(time), dates95 }
        };
        targets(&self.setup).unwrap_or_default().into_iter().map(arrival).collect()
    }

    /// The first time at which a quantity gets to a value. With a `shift` of 1 it is the edge of its band that
    /// leads, and with -1 the one that trails.
    fn crossing(&self, quantity: &Quantity, value: f64, shift: f64) -> Option<f64> {
        let axes = &self.setup.problem.axes;
        let (mut early, mut late) = axes.time?;
        let direction = (value - self.values_at(quantity, &[[0.0, 0.0, 0.0, early]])[0]).signum();
        // The first pass crowds toward the start, where things happen fastest.
        for power in [4, 1, 1, 1, 1] {
            let point =
                |index: usize| [0.0, 0.0, 0.0, early + (late - early) * (index as f64 / TRIES as f64).powi(power)];
            let points: Vec<_> = (0..=TRIES).map(point).collect();
            let values = self.values_at(quantity, &points);
            let spread = (shift != 0.0).then(|| self.reaches_at(quantity, &points)).flatten();
            let is_there = |index: &usize| {
                direction * (values[*index] - value)
                    + shift
                        * spread.as_ref().map_or(0.0, |reaches| reaches[*index][usize::from(direction * shift > 0.0)])
                    >= 0.0
            };
            let index = (1..=TRIES).find(is_there).or((power == 1).then_some(TRIES))?;
            (early, late) = (points[index - 1][TIME], points[index][TIME]);
        }
        Some(axes.units[TIME].from_si((early + late) / 2.0))
    }
}
