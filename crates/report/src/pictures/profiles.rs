//! A quantity along the only axis of space: one profile, or isochrones if it changes with time.

use porepinn_physics::{Point, TIME};

use super::subject::{Subject, explain};
use crate::{Axis, Chart, Figure, Series, Style};

/// The points along a profile.
const POINTS: usize = 161;

/// The times of isochrones as shares of a linear span, crowded early because diffusion slows.
const SHARES: [f64; 7] = [0.002, 0.01, 0.03, 0.1, 0.2, 0.5, 1.0];

pub(super) fn figure(subject: &Subject) -> Option<Figure> {
    let [axis] = subject.space()[..] else { return None };
    let line = |through: Point| subject.line(through, axis, &subject.scale(axis), POINTS);
    let mut series = Vec::new();
    let (stem, title) = if subject.is_timed() {
        for instant in instants(subject) {
            let (points, name) = (line(instant), subject.place(&instant, &[TIME]));
            series.push(Series::new(name, Style::Line, subject.against(axis, &points, subject.fit(&points))));
            series.extend(subject.known(axis, &points));
        }
        ("isochrones", "Isochrones")
    } else {
        let points = line(subject.bounds.1);
        series.extend((!subject.readings.is_empty()).then(|| subject.dots("readings", axis, &subject.readings)));
        series.extend(subject.unfitted(axis, None));
        series.push(subject.curve("solution", axis, &points));
        series.extend(subject.known(axis, &points));
        ("profile", "Profile")
    };
    let (name, mut x, mut y) = (subject.name(), subject.axis(axis), Axis::linear(subject.label()));
    // A band lies along the horizontal axis, so a profile that has one is not stood upright.
    if subject.is_depth(axis) && series.iter().all(|series| series.band.is_empty()) {
        series.iter_mut().flat_map(|series| &mut series.points).for_each(|point| *point = (point.1, point.0));
        (x, y) = (y, x);
    }
    x.reversed = false;
    let caption = explain(&series);
    Chart { title: format!("{title} of {name}"), x, y, series }.captioned(&format!("{stem}-{name}"), &caption)
}

/// Points at the times of the isochrones.
fn instants(subject: &Subject) -> Vec<Point> {
    let scale = subject.scale(TIME);
    let instant = |(index, share): (usize, f64)| {
        let share = if scale.axis.log { (index + 1) as f64 / SHARES.len() as f64 } else { share };
        subject.moved(subject.bounds.1, TIME, scale.round_value(share))
    };
    SHARES.into_iter().enumerate().map(instant).collect()
}
