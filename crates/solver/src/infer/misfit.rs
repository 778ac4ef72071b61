//! Whether readings scatter about the fit as noise would.

use porepinn_loss::Surrogate;
use porepinn_physics::{Point, Problem, Readings, TIME};

use super::reduced::residuals;
use crate::Misfit;
use crate::statistics::rms;

/// How many scattered readings are paired with their nearest neighbour.
const MOST_PAIRED: usize = 1000;

/// The least correlation between neighbours that counts as systematic.
const NOTICEABLE: f64 = 0.3;

/// Pairs of neighbouring readings: successive times at one place or, where few places are read
/// twice, nearest places.
fn neighbours(points: &[Point]) -> Vec<(usize, usize)> {
    let mut order: Vec<_> = (0..points.len()).collect();
    order.sort_by(|&a, &b| points[a].partial_cmp(&points[b]).unwrap_or(std::cmp::Ordering::Equal));
    let same_place = |pair: &&[usize]| points[pair[0]][..TIME] == points[pair[1]][..TIME];
    let series: Vec<_> = order.windows(2).filter(same_place).map(|pair| (pair[0], pair[1])).collect();
    if 2 * series.len() >= points.len() {
        return series;
    }
    let range = |axis: usize| {
        let (least, greatest) =
            points.iter().fold((f64::MAX, f64::MIN), |(a, b), point| (a.min(point[axis]), b.max(point[axis])));
        (greatest - least).max(f64::MIN_POSITIVE)
    };
    let ranges: Point = std::array::from_fn(range);
    let nearest = |&a: &usize| {
        let distance =
            |b: usize| (0..=TIME).map(|axis| ((points[a][axis] - points[b][axis]) / ranges[axis]).powi(2)).sum::<f64>();
        let others = order.iter().filter(|&&b| b != a).map(|&b| (distance(b), b));
        others.min_by(|x, y| x.0.total_cmp(&y.0)).map(|(_, b)| (a.min(b), a.max(b)))
    };
    let mut pairs: Vec<_> = order.iter().step_by(points.len().div_ceil(MOST_PAIRED)).filter_map(nearest).collect();
    pairs.sort_unstable();
    pairs.dedup();
    pairs
}

/// `floor` is the misfit, relative to the readings, that the solve's own error could explain.
pub(super) fn measure(problem: &Problem, surrogate: &Surrogate, readings: &Readings, floor: f64) -> Misfit {
    let (residuals, stated) = (residuals(problem, surrogate, readings), readings.stated_noise());
    let floor = floor * rms(&readings.values);
    let scale = |row: usize| stated.as_ref().map_or(1.0, |sigma| sigma[row].max(floor));
    let scaled: Vec<_> = residuals.iter().enumerate().map(|(row, residual)| residual / scale(row)).collect();
    let pairs = neighbours(&readings.points);
    let (products, squares) = pairs.iter().fold((0.0, 0.0), |(products, squares), &(a, b)| {
        (products + scaled[a] * scaled[b], squares + (scaled[a].powi(2) + scaled[b].powi(2)) / 2.0)
    });
    let misfit = rms(&residuals);
    let correlation = if misfit > floor && squares > 0.0 { products / squares } else { 0.0 };
    Misfit {
        quantity: readings.quantity.clone(),
        count: residuals.len(),
        rms: misfit,
        sigma: stated.as_deref().map_or(misfit, rms),
        against_stated: stated
            .is_some()
            .then(|| rms(&scaled))
            .or(readings.are_exact().then(|| misfit / floor.max(1e-300))),
        correlation,
        systematic: correlation > NOTICEABLE.max(3.0 / (pairs.len() as f64).sqrt()),
    }
}

impl Misfit {
    /// Whether the residuals exceed their stated noise by more than chance, and by enough to matter.
    pub(super) fn misses(&self) -> bool {
        self.against_stated.is_some_and(|ratio| ratio > 1.25_f64.max(1.0 + 3.0 / (self.count as f64).sqrt()))
    }

    /// The factor by which correlation widens intervals: √((1 + ρ)/(1 - ρ)), as for a first-order
    /// autoregression, while at least two readings still count as independent.
    pub(super) fn widening(&self) -> f64 {
        let chance = 2.0 / (self.count as f64).sqrt();
        let correlation = if self.correlation > chance { self.correlation } else { 0.0 };
        ((1.0 + correlation) / (1.0 - correlation)).min(self.count as f64 / 2.0).max(1.0).sqrt()
    }
}
