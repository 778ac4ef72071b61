//! Quantities against time.

use porepinn_physics::{Point, TIME};

use super::drawdown;
use super::subject::{Subject, explain};
use crate::{Axis, Chart, Figure, Series};

/// The points along a curve, for each of the ways in which they are spaced.
const POINTS: usize = 60;

/// The most places whose records share a chart.
const MOST_STATIONS: usize = 12;

pub(super) fn figures(all: &[Subject]) -> Vec<Figure> {
    let named = |name: &str| all.iter().find(|subject| subject.name() == name && subject.quantity.axes == [TIME]);
    let progress = named("settlement").or_else(|| named("degree"));
    let mut figures: Vec<_> = progress.into_iter().flat_map(consolidation).collect();
    let others = all.iter().filter(|subject| progress.is_none_or(|progress| progress.name() != subject.name()));
    for subject in others.filter(|subject| subject.is_timed()) {
        if drawdown::suits(subject) {
            figures.extend(drawdown::figures(subject));
        }
        if subject.quantity.is_spatial() {
            figures.extend(records(subject));
        } else if subject.quantity.primary || !subject.readings.is_empty() {
            figures.extend(draw(subject, "time", subject.axis(TIME), false, course(subject)));
        }
    }
    figures
}

/// Points at one place, close enough together for both linear and logarithmic time.
fn times(subject: &Subject, place: Point) -> Vec<Point> {
    let spaced = |axis: Axis| subject.line(place, TIME, &subject.scale_on(TIME, &axis), POINTS);
    let mut points = [Axis::linear(""), Axis::log("")].map(spaced).concat();
    points.retain(|point| subject.problem.axes.spans(point));
    points.sort_by(|a, b| a[TIME].total_cmp(&b[TIME]));
    points
}

/// The readings, fit and known solution of a quantity that depends on time alone.
fn course(subject: &Subject) -> Vec<Series> {
    let points = times(subject, [0.0; 4]);
    let readings = (!subject.readings.is_empty()).then(|| subject.dots("readings", TIME, &subject.readings));
    let mut series = vec![subject.curve("solution", TIME, &points)];
    series.extend(readings.into_iter().chain(subject.unfitted(TIME, None)).chain(subject.known(TIME, &points)));
    series
}

fn draw(subject: &Subject, against: &str, x: Axis, downward: bool, series: Vec<Series>) -> Option<Figure> {
    let (name, caption) = (subject.name(), explain(&series));
    let y = Axis { reversed: downward, ..Axis::linear(subject.label()) };
    Chart { title: format!("{name} against {against}"), x, y, series }.captioned(&format!("{against}-{name}"), &caption)
}

/// Downward against linear time, log time (Casagrande) and root time (Taylor).
fn consolidation(subject: &Subject) -> impl Iterator<Item = Figure> {
    let (series, time) = (course(subject), subject.axis(TIME).label);
    let mut rooted = series.clone();
    rooted.iter_mut().flat_map(|series| &mut series.points).for_each(|point| point.0 = point.0.sqrt());
    let root = Axis::linear(format!("√{}", time.replace(" (", " (√")));
    let views = [
        ("time", Axis::linear(&time), series.clone()),
        ("log time", Axis::log(&time), series),
        ("root time", root, rooted),
    ];
    views.into_iter().filter_map(|(against, x, series)| draw(subject, against, x, true, series))
}

/// The fit and readings at each instrument, if there are only a few.
fn records(subject: &Subject) -> Option<Figure> {
    let stations = subject.stations(MOST_STATIONS)?;
    let series = stations.iter().flat_map(|station| {
        let (place, _) = station[0];
        let name = subject.place(&place, &subject.space());
        [subject.dots(&name, TIME, station), subject.curve(&name, TIME, &times(subject, place))]
    });
    draw(subject, "time", subject.axis(TIME), false, series.chain(subject.unfitted(TIME, None)).collect())
}
