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
    let nearest = |place: usize| {
        let (own, mut best) = (order[place], None::<(f64, usize)>);
        let gap = |other: usize, axis: usize| ((points[own][axis] - points[other][axis]) / ranges[axis]).powi(2);
        let sides: [&mut dyn Iterator<Item = &usize>; 2] =
            [&mut order[..place].iter().rev(), &mut order[place + 1..].iter()];
        for side in sides {
            for &other in side {
                // The order is along the first axis, so none that follows can be nearer.
                if best.is_some_and(|best| gap(other, 0) > best.0) {
                    break;
                }
                let distance = (0..=TIME).map(|axis| gap(other, axis)).sum::<f64>();
                best = best.filter(|best| best.0 <= distance).or(Some((distance, other)));
            }
        }
        best.map(|(_, other)| (own.min(other), own.max(other)))
    };
    let mut pairs: Vec<_> = (0..points.len()).step_by(points.len().div_ceil(MOST_PAIRED)).filter_map(nearest).collect();
    pairs.sort_unstable();
    pairs.dedup();
    pairs
}
