//! Values of quantities, and how they move with the free numbers.

use ndarray::{Array2, ArrayView2, Axis, s};
use porepinn_loss::{Free, Loss, Surrogate};
use porepinn_optim::product;
use porepinn_physics::{Point, Problem, Quantity};
use rayon::prelude::*;

/// Points are taken so many at a time, which bounds the memory of long lists and wide sums.
const BATCH: usize = 4096;

/// A quantity at many points; NaN where it does not exist.
pub fn predict(problem: &Problem, surrogate: &Surrogate, quantity: &Quantity, points: &[Point]) -> Vec<f64> {
    let mut values = Vec::with_capacity(points.len());
    for points in points.chunks(4 * BATCH) {
        let mut loss = Loss::new(&[]);
        loss.add_quantity(problem, quantity, points, &[], surrogate);
        loss.evaluate(surrogate);
        values.extend(loss.residuals(0, 0));
    }
    values
        .par_iter_mut()
        .zip(points)
        .filter(|(_, point)| !quantity.exists(problem, point))
        .for_each(|(value, _)| *value = f64::NAN);
    values
}

/// Hands `take`, a run of points at a time, the quantity's change along each column of
/// `directions`, and its values.
pub(crate) fn slopes(
    problem: &Problem,
    (surrogate, free): (&Surrogate, &Free),
    quantity: &Quantity,
    points: &[Point],
    directions: ArrayView2<f64>,
    mut take: impl FnMut(Array2<f64>, &[f64]),
) {
    for points in points.chunks(BATCH) {
        let mut loss = Loss::new(&free.parameters);
        loss.add_quantity(problem, quantity, points, &[], surrogate);
        let (mut left, mut used) = (points.len(), None);
        loss.jacobian(surrogate, free, |chunk| {
            let columns = || chunk.columns.iter().cloned().flatten().collect::<Vec<_>>();
            let used = used.get_or_insert_with(|| directions.select(Axis(0), &columns()));
            let (matrix, count) = (chunk.matrix(), left.min(chunk.count));
            let values = matrix.slice(s![..count, -1]).to_vec();
            take(product(matrix.slice(s![..count, ..-1]), used.view(), true), &values);
            left -= count;
        });
    }
}
