//! Points that follow a network's inputs, whatever those are.

use std::f64::consts::FRAC_PI_2;

use crate::expr::Tape;
use crate::{Expr, Point, TIME, tape_at};

/// Coordinates are sought by their logit, from minus this to plus this.
const WIDEST_LOGIT: f64 = 32.0;

/// The halvings of that range before interpolating.
const HALVINGS: usize = 10;

/// A map for [`crowd`](crate::RegionBuilder::crowd) that spreads points over two inputs, more
/// closely toward their ends. `across` rises from -1 to 1 over the `span` of the one axis of space;
/// `progress` does so over the `duration`, and depends on time alone.
pub fn over_inputs(
    [across, progress]: [Expr; 2],
    span: (f64, f64),
    duration: f64,
) -> impl Fn(Point, &[f64]) -> Point + Send + Sync {
    let searches = [(TIME, Tape::new(&[progress]), (0.0, duration)), (0, Tape::new(&[across]), span)];
    move |unit, parameters| {
        let mut point = [0.0; 4];
        for (axis, tape, (start, end)) in &searches {
            let target = 2.0 * (unit[*axis] * FRAC_PI_2).sin().powi(2) - 1.0;
            let place = |logit: f64| start + (end - start) / (1.0 + (-logit).exp());
            let mut input = tape_at(tape, parameters);
            let logit = root(|logit| {
                point[*axis] = place(logit);
                input(&point) - target
            });
            point[*axis] = place(logit);
        }
        point
    }
}

/// About where a rising function is zero.
fn root(mut function: impl FnMut(f64) -> f64) -> f64 {
    let (mut low, mut high) = ((-WIDEST_LOGIT, -1.0), (WIDEST_LOGIT, 1.0));
    for _ in 0..HALVINGS {
        let middle = (low.0 + high.0) / 2.0;
        let value = function(middle);
        *(if value < 0.0 { &mut low } else { &mut high }) = (middle, value);
    }
    low.0 + (high.0 - low.0) * low.1 / (low.1 - high.1)
}

#[test]
fn points_land_where_the_inputs_take_the_wanted_values() {
    let (z, t) = (Expr::coordinate(0), Expr::coordinate(TIME));
    let map = over_inputs([2.0 * z / t.sqrt() - 1.0, 2.0 * (t / 16.0).sqrt() - 1.0], (0.0, 100.0), 16.0);
    let point = map([0.5; 4], &[]);
    assert!((point[TIME] - 4.0).abs() < 1e-2 && (point[0] - 1.0).abs() < 1e-2, "{point:?}");
}
