//! The diagnostic plot of a well test: drawdown and its derivative in log time, on log-log axes.

use porepinn_physics::{Point, TIME};

use super::subject::{DRAWDOWN, Reading, Subject, explain};
use crate::chart::thin;
use crate::{Axis, Chart, Figure, Series, Style};

/// The points along a curve.
const POINTS: usize = 120;

/// The most radii that get a figure each.
const MOST_RADII: usize = 6;

/// Readings at more radii than this are a survey, not records of wells.
const MOST_SOUGHT: usize = 200;

/// The radii shown when none was read, as shares of the radial axis.
const SHARES: [f64; 3] = [0.0, 0.35, 0.7];

/// The least distance in ln t to the neighbours that give a derivative of the readings.
const SMOOTHING: f64 = 0.3;

/// Values below this share of the largest are left out, as they would squeeze the rest flat.
const FLOOR: f64 = 1e-4;

pub(super) fn suits(subject: &Subject) -> bool {
    subject.name() == DRAWDOWN && subject.quantity.axes == [0, TIME]
}

pub(super) fn figures(subject: &Subject) -> Vec<Figure> {
    let stations = thin(&subject.stations(MOST_SOUGHT).unwrap_or_default(), MOST_RADII);
    if stations.is_empty() {
        let place = |share| subject.moved([0.0; 4], 0, subject.scale(0).round_value(share));
        return SHARES.into_iter().filter_map(|share| figure(subject, place(share), &[])).collect();
    }
    stations.iter().filter_map(|station| figure(subject, station[0].0, station)).collect()
}

fn figure(subject: &Subject, place: Point, readings: &[Reading]) -> Option<Figure> {
    const SLOPE: &str = "derivative, t ∂s/∂t";
    let x = Axis::log(subject.axis(TIME).label);
    let points = subject.line(place, TIME, &subject.scale_on(TIME, &x), POINTS);
    let fit = Series::new("drawdown", Style::Line, subject.against(TIME, &points, subject.fit(&points)));
    let slope = Series::new(SLOPE, Style::Dashed, derivative(&fit.points, 0.0));
    let mut series = vec![fit, slope];
    if !readings.is_empty() {
        let read = subject.dots("drawdown", TIME, readings);
        series.push(Series::new(SLOPE, Style::Dots, derivative(&read.points, SMOOTHING)));
        series.push(read);
        series.extend(subject.unfitted(TIME, Some(&place)));
    }
    series.extend(subject.known(TIME, &points));
    let values = series
        .iter()
        .filter(|series| series.style != Style::Aside)
        .flat_map(|series| &series.points)
        .map(|point| point.1);
    let floor = FLOOR * values.filter(|value| value.is_finite()).fold(0.0, f64::max);
    series
        .iter_mut()
        .filter(|series| series.style != Style::Aside)
        .for_each(|series| series.points.retain(|point| point.1 > floor));
    let (place, caption) =
        (subject.place(&place, &[0]), explain(&series) + " The derivative is level while flow is radial.");
    let chart = Chart { title: format!("Drawdown at {place}"), x, y: Axis::log(subject.label()), series };
    chart.captioned(&format!("drawdown-{place}"), caption.trim_start())
}

/// Bourdet's derivative in ln t of points in order of time: the slopes to the nearest neighbours
/// further than `window` on each side, each weighted by the other's distance.
fn derivative(points: &[(f64, f64)], window: f64) -> Vec<(f64, f64)> {
    let points: Vec<_> = points.iter().filter(|point| point.0 > 0.0).map(|&(time, value)| (time.ln(), value)).collect();
    let at = |&(log, value): &(f64, f64)| {
        let before = points[..points.partition_point(|point| point.0 < log - window)].last()?;
        let after = points.get(points.partition_point(|point| point.0 <= log + window))?;
        let (back, ahead) = (log - before.0, after.0 - log);
        Some((log.exp(), ((value - before.1) * ahead / back + (after.1 - value) * back / ahead) / (back + ahead)))
    };
    points.iter().filter_map(at).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_derivative_is_exact_for_a_parabola_in_log_time() {
        let points = [0.0, 0.5, 0.6, 2.0, 3.0, 10.0, 70.0].map(|time: f64| (time, time.ln().powi(2)));
        let slopes = super::derivative(&points, 0.3);
        assert_eq!(slopes.len(), 3);
        assert!(slopes.iter().all(|(time, slope)| (slope - 2.0 * time.ln()).abs() < 1e-12));
    }
}
