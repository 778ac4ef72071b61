//! Summaries of repeated measurements. NaN among the values gives NaN.

use std::time::Instant;

use super::Result;

fn sorted(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<_> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    if values.is_empty() || values.iter().any(|value| value.is_nan()) { vec![f64::NAN] } else { values }
}

pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let values = sorted(values);
    (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0
}

pub fn greatest(values: impl IntoIterator<Item = f64>) -> f64 {
    sorted(values).pop().unwrap_or(f64::NAN)
}

pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

pub fn rms(values: impl IntoIterator<Item = f64>) -> f64 {
    mean(values.into_iter().map(|value| value * value)).sqrt()
}

/// The sample standard deviation.
pub fn deviation(values: &[f64]) -> f64 {
    let (centre, count) = (mean(values.iter().copied()), values.len() as f64);
    rms(values.iter().map(|value| value - centre)) * (count / (count - 1.0)).sqrt()
}

/// The median seconds that a job takes.
pub fn time<T>(repeats: usize, mut job: impl FnMut() -> Result<T>) -> Result<f64> {
    let once = |_| {
        let start = Instant::now();
        job().map(|_| start.elapsed().as_secs_f64())
    };
    Ok(median((0..repeats).map(once).collect::<Result<Vec<_>>>()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_measurement_is_never_hidden() {
        assert_eq!([median([3.0, 1.0, 2.0]), median([4.0, 1.0]), deviation(&[1.0, 1.0])], [2.0, 2.5, 0.0]);
        assert!(median([1.0, 1.0, f64::NAN]).is_nan() && greatest([-f64::NAN, 1.0]).is_nan() && greatest([]).is_nan());
    }
}
