//! Point sequences in the unit cube.

use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde::{Deserialize, Serialize};

const DIMENSIONS: usize = 5;

/// Rejection sampling draws at most this many candidates for each point wanted.
const MAX_OVERSAMPLING: usize = 64;

/// How points are spread.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Sequence {
    /// Sobol's sequence with a random digital shift.
    Sobol,
    /// One point in each of `count` equal slices of every axis.
    LatinHypercube,
    /// Equally spaced points, including the ends.
    Grid,
    /// Independent uniform points.
    Random,
}

/// A source of points for shapes and surfaces.
#[derive(Clone, Debug)]
pub struct Sampler {
    /// How points are spread.
    pub sequence: Sequence,
    /// Whether points crowd toward boundaries.
    pub graded: bool,
    /// Whether points get a time, as a fraction from 0 to 1.
    pub timed: bool,
    /// The source of all randomness.
    pub rng: Xoshiro256PlusPlus,
}

/// The random stream for one use of a seed. Streams of different purposes never overlap.
pub fn stream(seed: u64, purpose: u32) -> Xoshiro256PlusPlus {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    (0..purpose).for_each(|_| rng.jump());
    rng
}

impl Sampler {
    /// Exactly `count` ungraded points of the unit cube of 1 to 5 dimensions. Other axes are 0.
    pub fn unit(&mut self, count: usize, dimension: usize) -> Vec<[f64; 5]> {
        let dimension = dimension.min(DIMENSIONS);
        let mut points = vec![[0.0; DIMENSIONS]; count];
        let rng = &mut self.rng;
        match self.sequence {
            Sequence::Grid => fill_grid(&mut points, dimension),
            Sequence::Sobol => (0..dimension).for_each(|axis| fill_sobol(&mut points, axis, rng.next_u64())),
            Sequence::Random => {
                points.iter_mut().for_each(|point| point[..dimension].fill_with(|| fraction(rng.next_u64())));
            }
            Sequence::LatinHypercube => {
                let mut slices: Vec<usize> = (0..count).collect();
                for axis in 0..dimension {
                    slices.shuffle(rng);
                    for (point, &slice) in points.iter_mut().zip(&slices) {
                        point[axis] = (slice as f64 + fraction(rng.next_u64())) / count as f64;
                    }
                }
            }
        }
        points
    }

    /// Places `count` points by `place`, which gets the parameters and the time and may refuse.
    /// Gives fewer when nearly all are refused.
    pub(crate) fn draw<T>(
        &mut self,
        count: usize,
        parameters: usize,
        place: impl Fn(&[f64; 5], f64) -> Option<T>,
    ) -> Vec<T> {
        let timed = self.timed;
        let limit = count.saturating_mul(MAX_OVERSAMPLING).max(4096);
        let mut candidates = count;
        // Each attempt is one whole design, since two glued together are not evenly spread.
        loop {
            let units = self.unit(candidates, parameters + usize::from(timed));
            let placed = units.iter().filter_map(|u| place(u, if timed { u[parameters] } else { 0.0 }));
            let mut kept: Vec<T> = match self.sequence {
                Sequence::Grid => placed.collect(),
                _ => placed.take(count).collect(),
            };
            if kept.len() >= count || candidates >= limit {
                // A grid is ordered in space, so its surplus is removed evenly and not from the end.
                let (total, mut index) = (kept.len(), 0);
                kept.retain(|_| {
                    index += 1;
                    index * count / total > (index - 1) * count / total
                });
                return kept;
            }
            let growth = 1.03 * count as f64 / (kept.len() as f64).max(0.5);
            candidates = ((candidates as f64 * growth).ceil() as usize).min(limit);
        }
    }

    /// An independent uniform number between 0 and 1.
    pub(crate) fn uniform(&mut self) -> f64 {
        fraction(self.rng.next_u64())
    }
}

/// The Chebyshev map (1 - cos πu) / 2, which crowds the unit interval toward its ends.
pub(crate) fn chebyshev(u: f64) -> f64 {
    (std::f64::consts::FRAC_PI_2 * u).sin().powi(2)
}

/// The middle of one of 2^52 equal cells, so never 0 or 1.
fn fraction(bits: u64) -> f64 {
    ((bits >> 12) as f64 + 0.5) / (1_u64 << 52) as f64
}

/// Slices the points along the last axis and recurses. A perfect power gives the tensor grid.
fn fill_grid(points: &mut [[f64; 5]], dimension: usize) {
    let Some(axis) = dimension.checked_sub(1) else {
        return;
    };
    let count = points.len();
    let slices = (count as f64).powf(1.0 / dimension as f64).round() as usize;
    for slice in 0..slices {
        let members = &mut points[slice * count / slices..(slice + 1) * count / slices];
        let position = if slices == 1 { 0.5 } else { slice as f64 / (slices - 1) as f64 };
        members.iter_mut().for_each(|point| point[axis] = position);
        fill_grid(members, axis);
    }
}

/// Joe and Kuo's (2008) polynomial coefficients and first direction numbers, from the second axis.
const SOBOL: [(u64, &[u64]); DIMENSIONS - 1] = [(0, &[1]), (1, &[1, 3]), (1, &[1, 3, 1]), (2, &[1, 1, 1])];

fn fill_sobol(points: &mut [[f64; 5]], axis: usize, shift: u64) {
    let mut directions: [u64; 64] = std::array::from_fn(|bit| 1 << (63 - bit));
    if axis > 0 {
        let (coefficients, first) = SOBOL[axis - 1];
        let degree = first.len();
        for (direction, number) in directions.iter_mut().zip(first) {
            *direction *= number;
        }
        for bit in degree..64 {
            let oldest = directions[bit - degree];
            directions[bit] = (1..degree)
                .filter(|back| coefficients >> (degree - 1 - back) & 1 == 1)
                .fold(oldest ^ (oldest >> degree), |sum, back| sum ^ directions[bit - back]);
        }
    }
    let mut state = shift;
    for (index, point) in points.iter_mut().enumerate() {
        point[axis] = fraction(state);
        state ^= directions[index.trailing_ones() as usize];
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unshifted_sobol_matches_the_published_points() {
        let mut points = [[0.0; 5]; 9];
        (0..5).for_each(|axis| fill_sobol(&mut points, axis, 0));
        let sixteenths = points.map(|point| point.map(|u| (u * 16.0).round() as u8));
        assert_eq!(sixteenths[2], [12, 4, 4, 4, 12]);
        assert_eq!(sixteenths[4], [6, 6, 10, 14, 6]);
        assert_eq!(sixteenths[8], [3, 5, 15, 7, 9]);
    }
}
