//! Gross errors: readings that neither noise nor a poor model explains.
//!
//! A robust fit of the linearised model names suspects. Each is then cleared unless it fails a test of its
//! studentised residual with Bonferroni's bound, as in Hadi and Simonoff (1993), and stands apart from
//! the readings beside it.

use faer::linalg::solvers::DenseSolveCore;
use faer::{Col, ColRef, Mat, MatRef};
use porepinn_physics::Readings;

use super::neighbours;
use crate::misfit::over_noise;
use crate::statistics::{median, squares, student};

/// The share of clean records in which a reading may be named.
const FALSE_ALARMS: f64 = 0.002;

/// The readings, beyond the unknowns, that it takes to judge any of them.
const FEWEST: usize = 6;

/// The most steps of the robust fit, and of clearing suspects.
const MOST_STEPS: (usize, usize) = (12, 30);

/// The residuals of a weighted least-squares fit by some orthonormal columns, and the variance of the fit at each row.
fn regress(basis: MatRef<f64>, values: &[f64], weights: &[f64]) -> (Vec<f64>, Vec<f64>) {
    let (weighted, values) = (ColRef::from_slice(weights).as_diagonal() * basis, ColRef::from_slice(values));
    let ridge = Mat::<f64>::identity(basis.ncols(), basis.ncols()) * 1e-12;
    let influence = basis * (basis.transpose() * &weighted + ridge).partial_piv_lu().inverse();
    let left: Col<f64> = values - &influence * (weighted.transpose() * values);
    (
        left.iter().copied().collect(),
        (0..basis.nrows()).map(|row| influence.row(row) * basis.row(row).transpose()).collect(),
    )
}

/// Orthonormal columns that span what the parameters can do to the readings.
fn span(slopes: MatRef<f64>, readings: &Readings) -> Mat<f64> {
    let mut columns = Mat::zeros(slopes.nrows(), slopes.ncols());
    for (index, own) in slopes.col_iter().enumerate() {
        let own = Col::from_iter(over_noise(readings, &own.iter().copied().collect::<Vec<_>>(), 0.0));
        columns.col_mut(index).copy_from(&own / own.norm_l2().max(1e-300));
    }
    let Some(svd) = (columns.ncols() > 0).then(|| columns.thin_svd().ok()).flatten() else {
        return Mat::zeros(slopes.nrows(), 0);
    };
    svd.U().subcols(0, svd.S().column_vector().iter().filter(|&&value| value > 1e-4).count()).to_owned()
}

/// The rows of a set that are gross errors, in order. `slopes` are the residuals' derivatives by the fitted
/// parameters, `sets` is how many sets are judged, and no residual below `floor` is gross.
pub(crate) fn find(readings: &Readings, residuals: &[f64], slopes: MatRef<f64>, sets: usize, floor: f64) -> Vec<usize> {
    let (count, scaled) = (residuals.len(), over_noise(readings, residuals, 0.0));
    if count < slopes.ncols() + FEWEST
        || readings.are_exact()
        || readings.values.iter().all(|&value| value == readings.values[0])
        || !squares(scaled.iter().copied()).is_normal()
    {
        return Vec::new();
    }
    let (basis, floors) = (span(slopes, readings), over_noise(readings, &vec![floor; count], 0.0));
    let (mut left, mut weights, mut scale) = (Vec::new(), vec![1.0; count], 0.0);
    for _ in 0..MOST_STEPS.0 {
        left = regress(basis.as_ref(), &scaled, &weights).0;
        scale = 1.5 * median(left.iter().map(|value| value.abs()).collect()).max(1e-150);
        weights = left.iter().map(|value| 1.0 / (1.0 + (0.5 * value / scale).powi(2))).collect();
    }
    let mut suspects: Vec<_> = (0..count).filter(|&row| left[row].abs() > 2.5 * scale).collect();
    suspects.sort_by(|&a, &b| left[b].abs().total_cmp(&left[a].abs()));
    weights.fill(1.0);
    suspects.into_iter().take(count / 4).for_each(|row| weights[row] = 0.0);

    let (pairs, least) = (neighbours(&readings.points), f64::from(readings.stated_noise().is_some()));
    for _ in 0..MOST_STEPS.1 {
        let (kept, (left, leverage)) = (weights.iter().sum::<f64>(), regress(basis.as_ref(), &scaled, &weights));
        let freedom = kept - basis.ncols() as f64;
        let noise =
            (squares(left.iter().zip(&weights).map(|(value, weight)| value * weight)) / freedom).sqrt().max(least);
        let limit = noise * student(1.0 - FALSE_ALARMS / (2 * count * sets) as f64, freedom);
        let is_small = |row: &usize| left[*row].abs() < (limit * (1.0 + leverage[*row]).sqrt()).max(floors[*row]);
        (0..count).filter(is_small).for_each(|row| weights[row] = 1.0);
        // What a model misses grows from one reading to the next, where a gross error leaps.
        for &[(a, b), (next, c)] in pairs.array_windows() {
            let tapers = |rows: [usize; 3]| {
                rows.array_windows().all(|&[far, near]| (0.25..0.85).contains(&(left[near] / left[far])))
            };
            if b == next
                && [a, b, c].iter().all(|&row| left[row].abs() > limit)
                && (tapers([a, b, c]) || tapers([c, b, a]))
            {
                weights[b] = 1.0;
            }
        }
        for (near, row) in pairs.iter().copied().chain(pairs.iter().rev().map(|&(a, b)| (b, a))) {
            let is_gradual = left[near].abs() > 2.0 * noise && left[near] / left[row] > 0.3;
            if weights[near] == 1.0 && (is_gradual || (left[row] - left[near]).abs() < 0.6 * limit) {
                weights[row] = 1.0;
            }
        }
        if weights.iter().sum::<f64>() == kept {
            return (0..count).filter(|&row| weights[row] == 0.0).collect();
        }
    }
    Vec::new()
}

#[cfg(test)]
mod tests {
    use porepinn_physics::geometry::stream;
    use rand::RngExt;

    use super::*;

    /// The rows that are named, of 40 residuals of a straight line with noise of one and what `spoil` adds.
    fn named(seed: u64, spoil: impl Fn(usize) -> f64) -> Vec<usize> {
        let (mut rng, points) = (stream(seed, 0), (0..40).map(|row| [0.0, 0.0, 0.0, f64::from(row)]).collect());
        let mut normal = || (0..12).map(|_| rng.random::<f64>()).sum::<f64>() - 6.0;
        let residuals: Vec<_> = (0..40).map(|row| normal() + 3.0 * row as f64 + spoil(row)).collect();
        let slopes = Mat::from_fn(40, 2, |row, column| (row as f64).powi(column as i32));
        find(
            &Readings { points, values: residuals.clone(), ..Readings::default() },
            &residuals,
            slopes.as_ref(),
            1,
            0.0,
        )
    }

    #[test]
    fn clean_records_seldom_lose_a_reading() {
        assert!((0..400).filter(|&seed| !named(seed, |_| 0.0).is_empty()).count() <= 12);
    }

    #[test]
    fn gross_errors_do_not_hide_each_other() {
        let spoil = |row| {
            [(0, 12.0), (17, -1e6), (30, 400.0), (31, 400.0), (39, 15.0)]
                .iter()
                .find(|bad| bad.0 == row)
                .map_or(0.0, |bad| bad.1)
        };
        (0..20).for_each(|seed| assert_eq!(named(seed, spoil), [0, 17, 30, 31, 39], "{seed}"));
    }

    #[test]
    fn what_a_model_misses_gradually_is_no_gross_error() {
        (0..20).for_each(|seed| assert_eq!(named(seed, |row| 60.0 * 0.6_f64.powi(row as i32)), [0; 0], "{seed}"));
    }
}
