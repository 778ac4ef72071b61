//! A whole solution, its quantities, and how those move with its weights and parameters.

use std::ops::Range;

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, Par};
use porepinn_physics::{Ansatz, Point, Problem, Quantity, TIME, Tap};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::kernel::{At, Kernel};
use crate::stored::Stored;
use crate::{Directions, Window};

/// Points are taken so many at a time, which keeps their tables in the cache.
const BATCH: usize = 256;

/// The share of its own size by which a parameter is moved to find a derivative by it.
const NUDGE: f64 = 3e-7;

/// The fields, from the first time to the last.
#[derive(Clone, Serialize, Deserialize)]
#[serde(into = "Stored", try_from = "Stored")]
pub struct Space {
    /// Its windows, in order of time. There is at least one.
    pub windows: Vec<Window>,
}

/// The derivatives of some of a quantity's values by the weights of one patch.
pub struct Gradient {
    /// The window and the patch.
    pub patch: (usize, usize),
    /// The point that each row adds to.
    pub points: Vec<usize>,
    /// The columns of each output that matters.
    pub columns: Vec<(Range<usize>, Mat<f64>)>,
}

impl Window {
    /// The same with one parameter moved a little, and by how much.
    pub fn nudged(&self, problem: &Problem, parameter: usize) -> (Self, f64) {
        let (mut moved, value, about) = (self.clone(), self.parameters[parameter], &problem.parameters[parameter]);
        let size = if about.strict { value - about.bounds.0 } else { value.abs().max(1e-3 * about.typical()) };
        moved.parameters[parameter] = value + if value + NUDGE * size > about.bounds.1 { -NUDGE } else { NUDGE } * size;
        let step = moved.parameters[parameter] - value;
        (moved, step)
    }
}

impl std::fmt::Debug for Space {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "Space of {} patches in {} windows", self.patch_count(), self.windows.len())
    }
}

impl PartialEq for Space {
    fn eq(&self, other: &Self) -> bool {
        let is_same = |(a, b): (&Window, &Window)| a.poles == b.poles && a.patches == b.patches;
        (self.ansatz(), self.parameters(), self.windows.len())
            == (other.ansatz(), other.parameters(), other.windows.len())
            && self.windows.iter().zip(&other.windows).all(is_same)
    }
}

impl From<Window> for Space {
    fn from(window: Window) -> Self {
        Self { windows: vec![window] }
    }
}

impl Space {
    /// How the fields are made from outputs.
    pub fn ansatz(&self) -> &Ansatz {
        &self.windows[0].atlas.ansatz
    }

    /// The value of each physical parameter, in SI.
    pub fn parameters(&self) -> &[f64] {
        &self.windows[0].parameters
    }

    /// The number of weights.
    pub fn weight_count(&self) -> usize {
        self.windows.iter().map(Window::columns).sum()
    }

    /// The number of patches.
    pub fn patch_count(&self) -> usize {
        self.windows.iter().map(|window| window.patches.len()).sum()
    }

    /// Hands `take` each run of points with its values and, if asked, their gradients.
    fn each<T: Send>(
        &self,
        problem: &Problem,
        (quantity, points): (&Quantity, &[Point]),
        with_gradients: bool,
        take: impl Fn(Vec<f64>, Vec<Gradient>) -> T + Sync,
    ) -> Vec<T> {
        let ansatz = self.ansatz();
        let kernel = |part: &(usize, _)| Kernel::new(&[ansatz.apply(part.1).without_jumps()], ansatz.outputs());
        let kernels: Vec<_> = quantity.parts.iter().map(kernel).collect();
        let ends: Vec<_> = self.windows.iter().map(|window| window.span().1).collect();
        // At a jump in time the earlier value holds, as it does for `step`.
        let window_of = |tap: &Tap| ends.partition_point(|&end| end < tap.sample.point[TIME]).min(ends.len() - 1);
        let batch = |points: &[Point]| {
            let (mut values, mut gradients, mut taps, mut own) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
            for (number, point) in points.iter().enumerate() {
                quantity.taps(problem, point, &mut own);
                values.push(if own.is_empty() && !quantity.exists(problem, point) { f64::NAN } else { 0.0 });
                taps.extend(own.drain(..).map(|tap| ((tap.part, window_of(&tap)), number, tap)));
            }
            taps.sort_by_key(|tap| tap.0);
            for run in taps.chunk_by(|a, b| a.0 == b.0).flat_map(|run| run.chunks(2 * BATCH)) {
                let ((part, index), places) = (run[0].0, run.iter().map(|tap| tap.2.sample.point).collect::<Vec<_>>());
                let (window, kernel) = (&self.windows[index], &kernels[part]);
                for (patch, members, charted) in window.sort(quantity.parts[part].0, None, &places) {
                    let taps = || members.iter().map(|&member| &run[member]);
                    let (points, normals): (Vec<_>, Vec<_>) = taps()
                        .map(|(_, _, Tap { sample, .. })| {
                            (sample.point, [sample.normal[0], sample.normal[1], sample.normal[2], 0.0])
                        })
                        .unzip();
                    let (trace, mut jets) = (
                        window.trace(&window.patches[patch], &charted, kernel.jets.iter().copied()),
                        vec![Vec::new(); kernel.jets.len()],
                    );
                    trace.values(&kernel.jets, |_| true, &mut jets);
                    let at = At { points: &points, normals: &normals, parameters: &window.parameters };
                    let mut found = if with_gradients { &kernel.slopes } else { &kernel.values }.run(&at, &jets);
                    found
                        .iter_mut()
                        .for_each(|list| list.iter_mut().zip(taps()).for_each(|(value, tap)| *value *= tap.2.weight));
                    taps().zip(&found[0]).for_each(|(tap, value)| values[tap.1] += value);
                    let by_output = |(output, layer, columns): (usize, usize, Range<usize>)| {
                        let features = trace.layers[layer].as_ref()?;
                        let sum = features.pull_back(kernel.slopes_by(0, (0, output), &found));
                        let mut matrix = (!sum.is_empty()).then(|| Mat::zeros(members.len(), columns.len()))?;
                        features.columns(&sum, 0, matrix.as_mut());
                        Some((columns, matrix))
                    };
                    if with_gradients {
                        let columns = trace.patch.outputs().filter_map(by_output).collect();
                        gradients.push(Gradient {
                            patch: (index, patch),
                            points: taps().map(|tap| tap.1).collect(),
                            columns,
                        });
                    }
                }
            }
            take(values, gradients)
        };
        let share = points.len().div_ceil(8).clamp(16, BATCH);
        points.par_chunks(share).map(batch).collect()
    }

    /// A quantity at many points; NaN where it does not exist.
    pub fn predict(&self, problem: &Problem, quantity: &Quantity, points: &[Point]) -> Vec<f64> {
        self.each(problem, (quantity, points), false, |values, _| values).concat()
    }

    /// The same a run of points at a time, each with the gradients of its values.
    pub fn gradients(
        &self,
        problem: &Problem,
        quantity: &Quantity,
        points: &[Point],
    ) -> Vec<(Vec<f64>, Vec<Gradient>)> {
        self.each(problem, (quantity, points), true, |values, gradients| (values, gradients))
    }

    /// The derivative of a quantity by a parameter, while the weights stay.
    pub fn direct_slopes(
        &self,
        problem: &Problem,
        quantity: &Quantity,
        points: &[Point],
        parameter: usize,
    ) -> Vec<f64> {
        let ansatz = self.ansatz();
        let inputs = ansatz.networks.iter().flat_map(|network| network.inputs.iter().copied());
        let exprs: Vec<_> = quantity.parts.iter().map(|part| ansatz.apply(part.1)).chain(inputs).collect();
        if !porepinn_physics::Expr::symbols(&exprs).contains(&porepinn_physics::Symbol::Parameter(parameter)) {
            return vec![0.0; points.len()];
        }
        let (windows, steps): (_, Vec<_>) = self.windows.iter().map(|window| window.nudged(problem, parameter)).unzip();
        let moved = Self { windows }.predict(problem, quantity, points);
        moved
            .iter()
            .zip(self.predict(problem, quantity, points))
            .map(|(moved, value)| (moved - value) / steps[0])
            .collect()
    }

    /// A quantity's change along each of some directions: a row for each point.
    pub fn slopes(
        &self,
        problem: &Problem,
        quantity: &Quantity,
        points: &[Point],
        directions: &Directions,
    ) -> Mat<f64> {
        self.along(problem, quantity, points, directions, |slopes| slopes)
            .into_iter()
            .reduce(|above, below| faer::concat![[above], [below]])
            .unwrap_or_else(|| Mat::zeros(0, directions.count))
    }

    /// The length of each of those rows.
    pub fn spread(
        &self,
        problem: &Problem,
        quantity: &Quantity,
        points: &[Point],
        directions: &Directions,
    ) -> Vec<f64> {
        self.along(problem, quantity, points, directions, |slopes| {
            slopes.row_iter().map(|row| row.norm_l2()).collect::<Vec<_>>()
        })
        .concat()
    }

    /// Hands over those rows, a run of points at a time.
    fn along<T>(
        &self,
        problem: &Problem,
        quantity: &Quantity,
        points: &[Point],
        directions: &Directions,
        take: impl Fn(Mat<f64>) -> T,
    ) -> Vec<T> {
        points
            .chunks(64 * BATCH)
            .map(|points| take(self.run_of_slopes(problem, quantity, points, directions)))
            .collect()
    }

    fn run_of_slopes(
        &self,
        problem: &Problem,
        quantity: &Quantity,
        points: &[Point],
        directions: &Directions,
    ) -> Mat<f64> {
        let count = directions.count;
        let runs = self.each(problem, (quantity, points), true, |values, gradients| {
            let mut slopes = Mat::from_fn(values.len(), count, |row, _| 0.0 * values[row]);
            for Gradient { patch: (window, patch), points, columns } in gradients {
                let mut own = Mat::zeros(points.len(), count);
                for (range, matrix) in columns {
                    let moved = directions.of(window, patch).subrows(range.start, range.len());
                    matmul(&mut own, Accum::Add, &matrix, moved, 1.0, Par::Seq);
                }
                for column in 0..count {
                    points.iter().enumerate().for_each(|(row, &point)| slopes[(point, column)] += own[(row, column)]);
                }
            }
            slopes
        });
        let (mut slopes, mut first) = (Mat::zeros(points.len(), count), 0);
        for run in runs {
            slopes.subrows_mut(first, run.nrows()).copy_from(&run);
            first += run.nrows();
        }
        for (parameter, changes) in &directions.parameters {
            let direct = self.direct_slopes(problem, quantity, points, *parameter);
            for (column, change) in changes.iter().enumerate() {
                slopes
                    .col_as_slice_mut(column)
                    .iter_mut()
                    .zip(&direct)
                    .for_each(|(slope, direct)| *slope += change * direct);
            }
        }
        slopes
    }
}
