//! Whether points lie where they should.

use porepinn_physics::{Locus, Place, Problem, Sample, TIME};

use crate::subject::Subject;

/// The number of points drawn from each place.
const POINTS: usize = 32;

pub(crate) fn check(subject: &Subject) -> Result<(), String> {
    let problem = &subject.problem;
    for place in &problem.places {
        for sample in [false, true].into_iter().flat_map(|graded| subject.sample(place, POINTS, graded)) {
            if let Some(fault) = fault(problem, place, &sample) {
                return Err(format!("a point of `{}`, {}, {fault}", place.name, subject.point_text(&sample.point)));
            }
        }
    }
    for quantity in problem.quantities.iter().filter(|quantity| quantity.stencil.is_some()) {
        let mut taps = Vec::new();
        for point in quantity.parts.iter().flat_map(|part| problem.grid(part.0, 2)) {
            quantity.taps(problem, &point, &mut taps);
        }
        for tap in taps {
            let region = &problem.regions[quantity.parts[tap.part].0];
            if !region.shape.contains(&tap.sample.point) || !tap.weight.is_finite() {
                return Err(format!(
                    "quantity `{}` has the weight {} at {}; it must be finite and in region `{}`",
                    quantity.name,
                    tap.weight,
                    subject.point_text(&tap.sample.point),
                    region.name
                ));
            }
        }
    }
    Ok(())
}

fn fault(problem: &Problem, place: &Place, Sample { point, normal }: &Sample) -> Option<&'static str> {
    let (shape, on_surface) = (&problem.regions[place.region].shape, place.surface().is_some());
    let length = normal.iter().map(|component| component * component).sum::<f64>();
    let start = problem.axes.time.unwrap_or_default().0;
    let faults = [
        (!shape.contains(point), "lies outside its region"),
        (!problem.axes.spans(point), "lies outside the span of time"),
        (matches!(place.locus, Locus::Initial) && point[TIME] != start, "is not at the first time"),
        (on_surface && shape.contains_strictly(point), "is not on the boundary"),
        (on_surface && (length - 1.0).abs() > 1e-12, "has a normal whose length is not one"),
    ];
    faults.into_iter().find(|fault| fault.0).map(|fault| fault.1)
}
