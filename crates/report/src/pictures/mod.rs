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

/// The figures under each heading, some perhaps with none, and whether a stop left any out.
pub(crate) fn sections(run: &Run) -> ([(&'static str, Vec<Figure>); 6], bool) {
    let all: Vec<_> = run.problem.quantities.iter().map(|quantity| Subject::new(run, quantity)).collect();
    let primary = || all.iter().filter(|subject| subject.quantity.primary);
    let sheets: Vec<_> = primary().filter_map(maps::Sheet::new).collect();
    let maps = |layer: Layer| sheets.iter().filter_map(move |sheet| sheet.figure(layer));
    let fields = primary().filter_map(profiles::figure).chain(maps(Layer::Value)).chain(streamlines::figure(&all));
    let mut is_cut_short = false;
    // Figures that a stop overtook have gaps.
    let mut whole = |figures: Vec<Figure>| {
        is_cut_short |= (run.stop)();
        if is_cut_short { Vec::new() } else { figures }
    };
    let sections = [
        ("Over time", whole(timelines::figures(&all))),
        ("Fields", whole(fields.collect())),
        ("Readings against the fit", whole(all.iter().flat_map(readings::figures).collect())),
        ("Error against the known solution", whole(maps(Layer::Error).collect())),
        ("Uncertainty", whole(maps(Layer::Uncertainty).collect())),
        ("Course of the solve", training::figures(run)),
    ];
    (sections, is_cut_short)
}
