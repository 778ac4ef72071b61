//! The history of a solve, step by step.

use crate::chart::thin;
use crate::text::label;
use crate::{Axis, Chart, Figure, Run, Series, Style};

/// The most points in one chart, over all its lines.
const MOST_POINTS: usize = 4000;

/// The most points on one line.
const MOST_STEPS: usize = 500;

/// Each chart's file stem, title and vertical axis, whether that is logarithmic, and its columns.
const CHARTS: [(&str, &str, &str, bool, &[&str]); 6] = [
    ("loss", "Loss by term", "loss", true, &["loss", "term"]),
    ("convergence", "Error against the known solution", "error", true, &["error"]),
    ("beta", "β of each network's activation", "β", false, &["beta"]),
    ("blend", "Blend of activations", "share", false, &["blend"]),
    ("slopes", "Slope of each layer's activation", "slope", false, &["slope"]),
    ("point-weights", "Weights of the training points", "weight", false, &["point_weight"]),
];

pub(super) fn figures(run: &Run) -> Vec<Figure> {
    let chart = |title: &str, y: Axis, series| Chart { title: title.into(), x: Axis::linear("step"), y, series };
    let charts = CHARTS.iter().filter_map(|&(stem, title, label, log, kinds)| {
        let series = lines(run, |kind, _| kinds.contains(&kind));
        chart(title, Axis { log, ..Axis::linear(label) }, series).captioned(stem, "")
    });
    let parameters = run.problem.parameters.iter().filter_map(|parameter| {
        let name = &parameter.name;
        let mut series = lines(run, |kind, rest| kind == "parameter" && rest == name);
        series.iter_mut().for_each(|series| series.name.clear());
        let y = Axis::linear(label(name, &parameter.unit));
        chart(&format!("{name} over the run"), y, series).captioned(&format!("parameter-{name}"), "")
    });
    charts.chain(parameters).collect()
}

/// A line for each column that is `wanted`, which is told the parts of its name around the first
/// colon.
fn lines(run: &Run, wanted: impl Fn(&str, &str) -> bool) -> Vec<Series> {
    let steps = run.history.iter().find(|column| column.0 == "iteration").map(|column| &column.1);
    let step = |row: usize| steps.map_or(row as f64, |steps| steps.get(row).copied().unwrap_or(f64::NAN));
    let columns = run.history.iter().map(|(name, values)| (name.split_once(':').unwrap_or((name, "")), values));
    let columns: Vec<_> = columns.filter(|((kind, rest), _)| wanted(kind, rest)).collect();
    let most = (MOST_POINTS / columns.len().max(1)).clamp(50, MOST_STEPS);
    let line = |&((kind, name), values): &((&str, &str), &Vec<f64>)| {
        let known = values.iter().enumerate().filter(|(_, value)| !value.is_nan());
        let points: Vec<_> = known.map(|(row, &value)| (step(row), value)).collect();
        let (name, style) = if kind == "loss" { ("total", Style::Dashed) } else { (name, Style::Line) };
        (!points.is_empty()).then(|| Series::new(name, style, thin(&points, most)))
    };
    columns.iter().filter_map(line).collect()
}
