//! First guesses from a record.

use porepinn_physics::{Builder, Readings, TIME};

use crate::site::Site;

/// The time factor, over the whole column, that the middle of a record is taken to have.
const MIDDLE: f64 = 0.1;

fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied()
}

/// Takes the layers as alike, and a record as reaching well into their consolidation.
pub fn add(model: &Builder, site: &Site) {
    let (height, load, offset) = (site.total(|_| 1.0.into()), site.loads.scale, site.offset);
    for stratum in &site.strata {
        model.guess(stratum.cv, move |all, value| {
            Some(
                MIDDLE * value(height).powi(2)
                    / median(all.iter().flat_map(|set| &set.points).map(|point| point[TIME]))?,
            )
        });
        model.guess(stratum.mv, move |all, value| {
            let middle = |name: &str| {
                median(all.iter().filter(|set| set.quantity == name).flat_map(|set: &Readings| set.values.clone()))
            };
            let settlement = middle("settlement").or(middle("strain").map(|strain| strain * value(height)))?;
            Some(1.5 * (settlement - value(offset)) / value(load * height))
        });
    }
}
