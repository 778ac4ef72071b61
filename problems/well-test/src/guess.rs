//! First guesses from the straight line of Cooper and Jacob (1946).

use std::f64::consts::PI;

use porepinn_physics::{Builder, Readings, TIME};

use crate::well::Well;

/// The drawdown's steepest lasting rise for each unit of ln(t/r²). With it come the earliest and the latest
/// t/r² at which a line of that slope through a reading starts.
fn line(all: &[Readings], radius: f64) -> Option<(f64, [f64; 2])> {
    let read = all.iter().filter(|set| set.quantity == "drawdown").flat_map(|set| set.points.iter().zip(&set.values));
    let read = read.filter(|(point, _)| point[TIME] > 0.0);
    let mut rise: Vec<_> =
        read.map(|(point, &value)| ((point[TIME] / point[0].max(radius).powi(2)).ln(), value)).collect();
    rise.sort_by(|a, b| a.0.total_cmp(&b.0));
    // What follows the greatest drawdown is recovery.
    let top = (0..rise.len()).max_by(|&a, &b| rise[a].1.abs().total_cmp(&rise[b].1.abs()))?;
    let slopes = rise[..=top]
        .windows(top / 4 + 2)
        .map(|run| (run[run.len() - 1].1 - run[0].1) / (run[run.len() - 1].0 - run[0].0));
    let slope = slopes.filter(|slope| slope.is_finite()).max_by(|a, b| a.abs().total_cmp(&b.abs()))?;
    // The line holds once the drawdown exceeds its slope.
    let starts = || rise[..=top].iter().filter(|own| own.1 / slope > 1.0).map(|own| (own.0 - own.1 / slope).exp());
    Some((slope, [starts().reduce(f64::min)?, starts().reduce(f64::max)?]))
}

pub fn add(model: &Builder, well: &Well) {
    let Well { k, thickness, storage, radii: (radius, _), .. } = *well;
    let rate = well.rates.scale;
    model.guess(k, move |all, value| Some(value(rate / thickness) / (4.0 * PI * line(all, radius)?.0)));
    model.guess(storage, move |all, value| Some(2.25 * value(k) * line(all, radius)?.1[0]));
    if let Some(matrix) = well.matrix {
        model.guess(matrix.storage, move |all, value| Some(2.25 * value(k) * line(all, radius)?.1[1]));
        // The blocks are taken to join in at the geometric mean of the readings' times.
        model.guess(matrix.resistance, move |all, value| {
            let times: Vec<_> =
                all.iter().flat_map(|set| &set.points).map(|point| point[TIME]).filter(|&time| time > 0.0).collect();
            Some(
                (times.iter().map(|time| time.ln()).sum::<f64>() / times.len() as f64).exp()
                    / value(matrix.storage * thickness),
            )
        });
    }
}
