//! Which readings follow each other, so that their errors may be alike.

use porepinn_physics::{Point, TIME};

/// How many scattered readings are paired with their nearest neighbour.
const MOST_PAIRED: usize = 1000;

/// Two readings, by their places in a set.
pub(crate) type Pair = (usize, usize);

/// The readings in order of their other coordinates, and then along an axis.
fn ordered(points: &[Point], axis: usize) -> Vec<usize> {
    let key = |row: usize| (across(points[row], axis), points[row][axis]);
    let mut order: Vec<_> = (0..points.len()).collect();
    order.sort_by(|&a, &b| key(a).partial_cmp(&key(b)).unwrap_or(std::cmp::Ordering::Equal));
    order
}

fn across(mut point: Point, axis: usize) -> Point {
    point[axis] = 0.0;
    point
}

/// Successive readings at one place, in order. If few places are read twice, those along one line.
pub(super) fn series(points: &[Point]) -> Option<Vec<Pair>> {
    [TIME, 0, 1, 2].into_iter().find_map(|axis| {
        let is_in_line = |&(a, b): &Pair| across(points[a], axis) == across(points[b], axis);
        let pairs: Vec<_> = ordered(points, axis).array_windows().map(|&[a, b]| (a, b)).filter(is_in_line).collect();
        (2 * pairs.len() >= points.len()).then_some(pairs)
    })
}

/// Those, or else pairs of readings that are nearest to each other.
pub(crate) fn neighbours(points: &[Point]) -> Vec<Pair> {
    series(points).unwrap_or_else(|| nearest(points))
}

fn nearest(points: &[Point]) -> Vec<Pair> {
    let order = ordered(points, TIME);
    let range = |axis: usize| {
        let (least, greatest) =
            points.iter().fold((f64::MAX, f64::MIN), |(a, b), point| (a.min(point[axis]), b.max(point[axis])));
        (greatest - least).max(f64::MIN_POSITIVE)
    };
    let ranges: Point = std::array::from_fn(range);
    let nearest = |&a: &usize| {
        let distance =
            |b: usize| (0..=TIME).map(|axis| ((points[a][axis] - points[b][axis]) / ranges[axis]).powi(2)).sum::<f64>();
        let others = order.iter().filter(|&&b| b != a).map(|&b| (distance(b), b));
        others.min_by(|x, y| x.0.total_cmp(&y.0)).map(|(_, b)| (a.min(b), a.max(b)))
    };
    let mut pairs: Vec<_> = order.iter().step_by(points.len().div_ceil(MOST_PAIRED)).filter_map(nearest).collect();
    pairs.sort_unstable();
    pairs.dedup();
    pairs
}
