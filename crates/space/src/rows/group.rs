//! Terms at the points of one patch or face: their residuals and their derivatives.

use std::sync::Arc;

use faer::{Mat, MatMut};
use porepinn_physics::Point;

use super::equations::Terms;
use super::factor::Block;
use super::tests::Tests;
use crate::kernel::At;
use crate::window::Trace;
use crate::{Degree, Window};

/// The entries of a Jacobian that are held at a time, before they become moments.
const CHUNK: usize = 32_768;

/// What rows are for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// An equation inside a patch.
    Equation,
    /// A belief about an unknown field.
    Prior,
    /// A condition on a boundary or an interface, or at a point.
    Condition,
    /// A condition at the first time.
    Initial,
    /// Continuity with the window before.
    Start,
    /// Continuity between two patches.
    Face,
}

pub(crate) struct Group {
    pub terms: Arc<Terms>,
    pub kind: Kind,
    /// The patch on each side, with the points in its coordinates.
    pub sides: Vec<(usize, Vec<Point>)>,
    pub normals: Vec<Point>,
    pub tests: Tests,
    /// The least and the greatest share of a patch's width that it spans.
    pub shares: (f64, f64),
}

/// How far a term moves when one output of one patch varies by one: on the whole, or at each point.
#[derive(Clone)]
pub(crate) struct Size {
    pub patch: usize,
    pub output: usize,
    pub values: Vec<f64>,
}

/// One term's rows.
#[derive(Clone)]
pub(crate) struct Linearised {
    pub block: Block,
    pub residuals: Vec<f64>,
    pub sizes: Vec<Size>,
    /// How far it moves when the fields vary as much as they do near it; zero until it is weighted.
    pub local_size: f64,
}

/// About the size of a derivative of the last unit that still matters, on inputs that span [-1, 1].
fn steepness(order: Degree, degree: Degree) -> f64 {
    (0..4).map(|input| f64::from(degree[input]).powi(order[input].into())).product()
}

fn root_mean_square(values: &[f64]) -> f64 {
    (values.iter().map(|value| value * value).sum::<f64>() / values.len() as f64).sqrt()
}

impl Group {
    /// The patches that a term touches.
    pub fn patches(&self, term: usize) -> Vec<usize> {
        let kernel = &self.terms.kernel;
        let is_used = |side: usize| kernel.partials[term].iter().any(|(jet, _)| kernel.jets[*jet].side == side);
        let mut patches: Vec<_> =
            (0..self.sides.len()).filter(|&side| is_used(side)).map(|side| self.sides[side].0).collect();
        patches.dedup();
        patches
    }

    pub fn places(&self, window: &Window) -> Vec<Point> {
        self.sides[0].1.iter().map(|point| window.place(&window.patches[self.sides[0].0], point)).collect()
    }

    /// The terms, and their partial derivatives if asked, with the layers of each side.
    fn evaluate<'a>(
        &self,
        window: &'a Window,
        before: Option<&Window>,
        with_slopes: bool,
    ) -> (Vec<Vec<f64>>, Vec<Trace<'a>>) {
        let (kernel, (first, charted)) = (&self.terms.kernel, &self.sides[0]);
        let (mut jets, patch) = (vec![Vec::new(); kernel.jets.len()], &window.patches[*first]);
        let trace = |(side, (patch, points)): (usize, &(usize, Vec<Point>))| {
            let trace = window.trace(
                &window.patches[*patch],
                points,
                kernel.jets.iter().copied().filter(|jet| jet.side == side),
            );
            trace.values(&kernel.jets, |jet| jet.side == side, &mut jets);
            trace
        };
        let traces: Vec<_> = self.sides.iter().enumerate().map(trace).collect();
        if let Some(before) = before.filter(|_| self.kind == Kind::Start) {
            let earlier =
                before.values(patch.zone.region, patch.pole.map(|pole| &window.poles[pole]), charted, &kernel.jets);
            jets.iter_mut().zip(earlier).filter(|(own, _)| own.is_empty()).for_each(|(own, earlier)| *own = earlier);
        }
        let at = At { points: &self.places(window), normals: &self.normals, parameters: &window.parameters };
        let mut found = if with_slopes { &kernel.slopes } else { &kernel.values }.run(&at, &jets);
        // About a pole, a power of the radius evens each term out. For a Laplacian or a flux it is
        // also the measure, so that the first moment is the balance.
        for (term, &order) in
            self.terms.orders.iter().enumerate().filter(|(_, order)| patch.pole.is_some() && **order > 0)
        {
            let factors: Vec<_> = charted.iter().map(|point| (f64::from(order) * point[0]).exp()).collect();
            for list in kernel.partials[term].iter().map(|partial| partial.1).filter(|_| with_slopes).chain([term]) {
                found[list].iter_mut().zip(&factors).for_each(|(value, factor)| *value *= factor);
            }
        }
        (found, traces)
    }

    pub fn residuals(&self, window: &Window, before: Option<&Window>) -> Vec<Vec<f64>> {
        self.evaluate(window, before, false).0.iter().map(|values| self.tests.of(values)).collect()
    }

    pub fn linearise(&self, window: &Window, before: Option<&Window>) -> Vec<Linearised> {
        let ((found, traces), count, mut scratch) =
            (self.evaluate(window, before, true), self.sides[0].1.len(), Vec::new());
        let is_pointwise = self.tests.is_pointwise();
        let term = |term: usize| {
            let part = |patch: usize| (patch, Mat::zeros(self.tests.moments.rows(), window.patches[patch].columns()));
            let (mut parts, mut sizes): (Vec<_>, _) = (self.patches(term).into_iter().map(part).collect(), Vec::new());
            for (side, (trace, &(patch, _))) in traces.iter().zip(&self.sides).enumerate() {
                for (output, layer, columns) in trace.patch.outputs() {
                    let Some(features) = &trace.layers[layer] else { continue };
                    let sum = features.pull_back(self.terms.kernel.slopes_by(term, (side, output), &found));
                    let Some((_, matrix)) = parts.iter_mut().find(|part| part.0 == patch && !sum.is_empty()) else {
                        continue;
                    };
                    let mut values = vec![0.0; count];
                    for (index, factors) in &sum {
                        let (order, layer) = (features.orders[*index], &trace.patch.layers[layer]);
                        let steepness = steepness(order, if is_pointwise { [3; 4] } else { layer.degree });
                        values.iter_mut().zip(factors).for_each(|(size, factor)| *size += steepness * factor.abs());
                    }
                    sizes.push(Size {
                        patch,
                        output,
                        values: if is_pointwise { values } else { vec![root_mean_square(&values)] },
                    });
                    let step = (CHUNK / count).max(8);
                    for first in (0..columns.len()).step_by(step) {
                        let width = step.min(columns.len() - first);
                        scratch.clear();
                        scratch.resize(count * width, 0.0);
                        features.columns(&sum, first, MatMut::from_column_major_slice_mut(&mut scratch, count, width));
                        let mut target = matrix.subcols_mut(columns.start + first, width);
                        // A periodic patch may be its own neighbour.
                        let earlier = (side == 1 && patch == self.sides[0].0).then(|| target.to_owned());
                        self.tests.moments.apply(&scratch, target.as_mut());
                        earlier.into_iter().for_each(|earlier| target += earlier);
                    }
                }
            }
            let parts = parts.into_iter().map(|(patch, moments)| (patch, self.tests.select(moments))).collect();
            Linearised {
                block: Block { parts, weights: Vec::new() },
                residuals: self.tests.of(&found[term]),
                sizes,
                local_size: 0.0,
            }
        };
        (0..self.terms.sources.len()).map(term).collect()
    }
}
