//! Small sums and quantiles.

use statrs::distribution::{ContinuousCDF, StudentsT};

/// The sum of squares.
pub(crate) fn squares(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().map(|value| value * value).sum()
}

/// The root mean square; zero for no values.
pub(crate) fn rms(values: &[f64]) -> f64 {
    (squares(values.iter().copied()) / values.len().max(1) as f64).sqrt()
}

/// The mean and the standard deviation.
pub(crate) fn spread(values: &[f64]) -> (f64, f64) {
    let count = values.len().max(1) as f64;
    let mean = values.iter().sum::<f64>() / count;
    (mean, (squares(values.iter().map(|value| value - mean)) / count).sqrt())
}

/// The middle value, or the higher of the two; zero for no values.
pub(crate) fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(0.0)
}

/// The standard deviation, with values that lie far beyond nearly all others counted as nearer.
pub(crate) fn variation(values: &[f64]) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    let outer = values.len().div_ceil(20);
    if let Some(&[low, .., high]) =
        sorted.get(outer..values.len().saturating_sub(outer)).filter(|rest| rest.first() < rest.last())
    {
        sorted.iter_mut().for_each(|value| *value = value.clamp(low - 2.0 * (high - low), high + 2.0 * (high - low)));
    }
    spread(&sorted).1
}

/// The 97.5% point of the normal distribution.
pub const NORMAL_95: f64 = 1.959_963_984_540_054;

/// Student's t, for at least one degree of freedom.
fn distribution(freedom: f64) -> Option<StudentsT> {
    // Beyond this it is the normal one to five digits, and the incomplete beta function loses them.
    const MANY: f64 = 1e5;
    StudentsT::new(0.0, 1.0, freedom.clamp(1.0, MANY)).ok()
}

/// The value that Student's t stays below with some probability.
pub(crate) fn student(probability: f64, freedom: f64) -> f64 {
    distribution(freedom).map_or(f64::NAN, |student| student.inverse_cdf(probability))
}

/// The probability that it stays below a value.
pub(crate) fn student_below(value: f64, freedom: f64) -> f64 {
    distribution(freedom).filter(|_| !value.is_nan()).map_or(f64::NAN, |student| student.cdf(value))
}

#[test]
fn student_quantiles_match_the_table() {
    let whole = [(1.0, 12.706_205), (2.0, 4.302_653), (3.0, 3.182_446), (10.0, 2.228_139), (120.0, 1.979_930)];
    for (freedom, table) in whole.into_iter().chain([(1.5, 6.016_663), (2.5, 3.574_655), (2e7, NORMAL_95)]) {
        assert!((student(0.975, freedom) - table).abs() < 3e-5, "{freedom}: {}", student(0.975, freedom));
    }
}
