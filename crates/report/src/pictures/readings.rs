//! How well a quantity's readings are fitted.

use porepinn_physics::TIME;

use super::subject::{LEFT_OUT, Reading, Subject};
use crate::chart::thin;
use crate::text::label;
use crate::{Axis, Chart, Figure, Series, Style};

/// The most readings of one quantity that are drawn.
const MOST_DOTS: usize = 600;

/// The most places that get a colour each.
const MOST_STATIONS: usize = 6;

/// Fit against reading and, if they were read over time, the residuals against time.
pub(super) fn figures(subject: &Subject) -> Vec<Figure> {
    let stations = subject.stations(MOST_STATIONS).filter(|_| subject.is_timed() && subject.quantity.is_spatial());
    let groups: Vec<(String, &[Reading])> = match &stations {
        Some(stations) => stations.iter().map(|own| (subject.place(&own[0].0, &subject.space()), &own[..])).collect(),
        None => vec![("readings".into(), &subject.readings)],
    };
    let (mut pairs, mut residuals, mut drawn, most) = (Vec::new(), Vec::new(), 0, MOST_DOTS / groups.len().max(1));
    let groups = groups.into_iter().map(|(name, readings)| (name, readings, Style::Dots));
    for (name, readings, style) in
        groups.chain([(LEFT_OUT.into(), &subject.outliers[..], Style::Aside)]).filter(|group| !group.1.is_empty())
    {
        let (points, read): (Vec<_>, Vec<_>) = thin(readings, most).into_iter().unzip();
        let fit = subject.fit(&points);
        let misses = read.iter().zip(&fit).map(|(read, fit)| read - fit).collect();
        residuals.push(Series::new(&name, style, subject.against(TIME, &points, misses)));
        // Only this chart shows a gross error at its full size.
        pairs.push(Series::new(name, Style::Dots, read.into_iter().zip(fit)));
        drawn += points.len();
    }
    let (name, unit, count) = (subject.name(), &subject.quantity.unit, subject.readings.len() + subject.outliers.len());
    let note = if drawn < count { format!(" {drawn} of the {count} readings are drawn.") } else { String::new() };
    pairs.push(guide(&pairs, |read| read));
    residuals.push(guide(&residuals, |_| 0.0));
    let (x, y) = (Axis::linear(label("reading", unit)), Axis::linear(label("fit", unit)));
    let pairs = Chart { title: format!("Fit against readings of {name}"), x, y, series: pairs };
    let (x, y) = (subject.axis(TIME), Axis::linear(label("reading less fit", unit)));
    let residuals = Chart { title: format!("Residuals of {name}"), x, y, series: residuals };
    let pattern = format!("Noise scatters about zero; a pattern means that the model misses something.{note}");
    let figures = [
        pairs.captioned(&format!("fit-{name}"), &format!("A perfect fit lies on the dashed line.{note}")),
        subject.is_timed().then(|| residuals.captioned(&format!("residuals-{name}"), &pattern)).flatten(),
    ];
    figures.into_iter().flatten().collect()
}

/// A dashed line across the width of some dots. It passes the first positive one, which is where a
/// logarithmic axis begins.
fn guide(dots: &[Series], height: impl Fn(f64) -> f64) -> Series {
    let points = dots.iter().flat_map(|series| &series.points).filter(|point| point.1.is_finite());
    let mut across: Vec<_> = points.map(|point| point.0).collect();
    across.sort_by(f64::total_cmp);
    let first_positive = across.iter().copied().find(|&x| x > 0.0);
    let ends = [across.first().copied(), first_positive, across.last().copied()];
    Series::new("", Style::Dashed, ends.into_iter().flatten().map(|x| (x, height(x))))
}
