//! The solution in the Laplace domain, which scores runs and makes synthetic readings.

use porepinn_physics::laplace::Complex;
use porepinn_physics::{Expr, Point, value_at};

use crate::bessel::scaled_k;
use crate::well::Well;

pub fn drawdown(well: &Well, points: &[Point], parameters: &[f64]) -> Vec<f64> {
    let value = |expr: Expr| value_at(expr, &[0.0; 4], parameters);
    let [k, storage, radius, skin, casing_time, size] =
        [well.k, well.storage, well.radius, well.skin, well.casing_time, well.rates.scale / well.conductance()]
            .map(value);
    let (blocks, lag) = well.matrix.map_or((0.0, 0.0), |matrix| (value(matrix.storage), value(matrix.lag)));
    let transform = |distance: f64, s: Complex| {
        let decay = (s * (storage + blocks / (1.0 + lag * s)) / k).sqrt();
        let [at_screen, slope] = scaled_k(decay * radius);
        let inflow = decay * radius * slope;
        let level = at_screen + skin * inflow;
        let seen = match distance {
            0.0 => level,
            _ => scaled_k(decay * (radius + distance))[0] * (-decay * distance).exp(),
        };
        seen / (s * (inflow + casing_time * s * level))
    };
    well.rates.responses(points, |radius, s| size * transform(well.distance_from_screen(radius), s))
}
