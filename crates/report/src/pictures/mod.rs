//! Chooses a run's pictures from the axes, quantities and readings of its problem.

mod drawdown;
mod maps;
mod overlay;
mod plane;
mod profiles;
mod readings;
mod streamlines;
mod subject;
mod timelines;
mod training;

use maps::Layer;
use subject::Subject;

use crate::{Figure, Run};

/// The figures under each heading, some perhaps with none.
pub(crate) fn sections(run: &Run) -> [(&'static str, Vec<Figure>); 6] {
    let all: Vec<_> = run.problem.quantities.iter().map(|quantity| Subject::new(run, quantity)).collect();
    let primary = || all.iter().filter(|subject| subject.quantity.primary);
    let sheets: Vec<_> = primary().filter_map(maps::Sheet::new).collect();
    let maps = |layer: Layer| sheets.iter().filter_map(move |sheet| sheet.figure(layer));
    let fields = primary().filter_map(profiles::figure).chain(maps(Layer::Value)).chain(streamlines::figure(&all));
    [
        ("Over time", timelines::figures(&all)),
        ("Fields", fields.collect()),
        ("Readings against the fit", all.iter().flat_map(readings::figures).collect()),
        ("Error against the known solution", maps(Layer::Error).collect()),
        ("Uncertainty", maps(Layer::Uncertainty).collect()),
        ("Course of the solve", training::figures(run)),
    ]
}
