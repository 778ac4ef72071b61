//! Small sums and quantiles.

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

/// The 97.5% point of the normal distribution.
pub const NORMAL_95: f64 = 1.959_963_984_540_054;

/// The 97.5% point of Student's t, by the Cornish-Fisher series (Abramowitz and Stegun 26.7.5),
/// and in closed form below three degrees of freedom.
pub(crate) fn student_95(freedom: f64) -> f64 {
    let z = NORMAL_95;
    let series = [
        (z.powi(3) + z) / 4.0,
        (5.0 * z.powi(5) + 16.0 * z.powi(3) + 3.0 * z) / 96.0,
        (3.0 * z.powi(7) + 19.0 * z.powi(5) + 17.0 * z.powi(3) - 15.0 * z) / 384.0,
        (79.0 * z.powi(9) + 776.0 * z.powi(7) + 1482.0 * z.powi(5) - 1920.0 * z.powi(3) - 945.0 * z) / 92160.0,
    ];
    match freedom {
        ..2.0 => (0.475 * std::f64::consts::PI).tan(),
        ..3.0 => 0.95 * (2.0 / (1.0 - 0.95_f64 * 0.95)).sqrt(),
        _ => z + series.iter().zip(1..).map(|(term, power)| term / freedom.powi(power)).sum::<f64>(),
    }
}

#[test]
fn student_quantiles_match_the_table() {
    for (freedom, table) in [(1.0, 12.706), (2.0, 4.303), (3.0, 3.182), (10.0, 2.228), (120.0, 1.980)] {
        assert!((student_95(freedom) - table).abs() < 4e-3, "{freedom}");
    }
}
