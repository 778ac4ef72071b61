//! Whether readings scatter about the fit as noise would.

use porepinn_physics::{Point, Problem, Readings, TIME};

use crate::statistics::{rms, spread, squares};
use crate::{Misfit, Surrogate, predict};

/// How many scattered readings are paired with their nearest neighbour.
const MOST_PAIRED: usize = 1000;

/// The least correlation between neighbours that counts as systematic.
const NOTICEABLE: f64 = 0.3;

/// The readings in order of place, then time.
fn ordered(points: &[Point]) -> Vec<usize> {
    let mut order: Vec<_> = (0..points.len()).collect();
    order.sort_by(|&a, &b| points[a].partial_cmp(&points[b]).unwrap_or(std::cmp::Ordering::Equal));
    order
}

/// Pairs of successive readings at one place, unless few places are read twice.
fn series(points: &[Point]) -> Option<Vec<(usize, usize)>> {
    let same_place = |pair: &&[usize]| points[pair[0]][..TIME] == points[pair[1]][..TIME];
    let pairs: Vec<_> = ordered(points).windows(2).filter(same_place).map(|pair| (pair[0], pair[1])).collect();
    (2 * pairs.len() >= points.len()).then_some(pairs)
}

/// Pairs of readings that are nearest to each other.
fn neighbours(points: &[Point]) -> Vec<(usize, usize)> {
    let order = ordered(points);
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

/// How each set of readings is fitted. `error` is the misfit, relative to their variation, that the
/// solve's own error could explain.
pub(crate) fn measure(problem: &Problem, surrogate: &Surrogate, error: f64) -> Vec<Misfit> {
    let of = |(quantity, readings): (_, &Readings)| {
        let residuals: Vec<_> = predict(problem, surrogate, quantity, &readings.points)
            .iter()
            .zip(&readings.values)
            .map(|(fit, value)| fit - value)
            .collect();
        scatter(readings, &residuals, (error * spread(&readings.values).1).max(1e-9 * rms(&readings.values)))
    };
    problem.observed().map(of).collect()
}

fn scatter(readings: &Readings, residuals: &[f64], floor: f64) -> Misfit {
    let stated = readings.stated_noise();
    let scale = |row: usize| stated.as_ref().map_or(1.0, |sigma| sigma[row].max(floor));
    let scaled: Vec<_> = residuals.iter().enumerate().map(|(row, residual)| residual / scale(row)).collect();
    let pairs = series(&readings.points).unwrap_or_else(|| neighbours(&readings.points));
    let (products, squares) = pairs.iter().fold((0.0, 0.0), |(products, squares), &(a, b)| {
        (products + scaled[a] * scaled[b], squares + (scaled[a].powi(2) + scaled[b].powi(2)) / 2.0)
    });
    let misfit = rms(residuals);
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
    pub(crate) fn misses(&self) -> bool {
        self.against_stated.is_some_and(|ratio| ratio > 1.25_f64.max(1.0 + 3.0 / (self.count as f64).sqrt()))
    }

    /// The factor by which correlation widens the interval of a mean: √((1 + ρ)/(1 - ρ)), as for a first-order
    /// autoregression, while at least two readings still count as independent.
    pub(crate) fn widening(&self) -> f64 {
        let chance = 2.0 / (self.count as f64).sqrt();
        let correlation = if self.correlation > chance { self.correlation } else { 0.0 };
        ((1.0 + correlation) / (1.0 - correlation)).min(self.count as f64 / 2.0).max(1.0).sqrt()
    }

    /// The variance of Σ gᵢ eᵢ, for errors eᵢ of variance one that are correlated in that way.
    pub(crate) fn variance(&self, points: &[Point], g: &[f64]) -> f64 {
        let (plain, factor) = (squares(g.iter().copied()), self.widening().powi(2));
        let Some(pairs) = series(points) else { return factor * plain };
        // Each reading carries the sum of the earlier ones of its series, faded by ρ at every step.
        let (correlation, mut carried) = ((factor - 1.0) / (factor + 1.0), vec![0.0; g.len()]);
        for (earlier, later) in pairs {
            carried[later] = correlation * (carried[earlier] + g[earlier]);
        }
        plain + 2.0 * g.iter().zip(carried).map(|(g, carried)| g * carried).sum::<f64>()
    }
}

#[test]
fn the_variance_of_a_series_is_its_double_sum() {
    let points: Vec<Point> = [3, 0, 2, 1, 4]
        .iter()
        .cycle()
        .take(20)
        .zip(0..)
        .map(|(&t, row)| [f64::from(row / 5), 0.0, 0.0, f64::from(t)])
        .collect();
    let g: Vec<_> = (0..20).map(|row| f64::from(row).sin()).collect();
    let misfit = Misfit {
        quantity: String::new(),
        count: 20,
        rms: 1.0,
        sigma: 1.0,
        against_stated: None,
        correlation: 0.7,
        systematic: true,
    };
    let term = |(a, b): (usize, usize)| {
        f64::from(points[a][0] == points[b][0]) * g[a] * g[b] * 0.7_f64.powf((points[a][TIME] - points[b][TIME]).abs())
    };
    let sum: f64 = (0..400).map(|index| term((index / 20, index % 20))).sum();
    assert!((misfit.variance(&points, &g) - sum).abs() < 1e-12);
}
