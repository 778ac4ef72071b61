//! Streamed least squares against the same rows held densely.

#![allow(clippy::single_range_in_vec_init, reason = "column lists hold ranges")]

mod common;

use std::ops::Range;

use common::{assert_close, random};
use ndarray::{Array1, Array2, s};
use porepinn_optim::{Cholesky, Gram, Rows};

/// Rows of `[J | r]` at full width, zero outside their columns.
struct Chunk {
    dense: Array2<f64>,
    columns: Vec<Range<usize>>,
}

impl Chunk {
    fn random(count: usize, unknowns: usize, columns: &[Range<usize>], seed: u64) -> Self {
        let mut dense = random(count, unknowns + 1, seed);
        for j in (0..unknowns).filter(|j| !columns.iter().any(|range| range.contains(j))) {
            dense.column_mut(j).fill(0.0);
        }
        Self { dense, columns: columns.to_vec() }
    }

    fn feed(&self, absorb: impl FnOnce(Rows)) {
        let (count, width) = self.dense.dim();
        let mut values = Vec::new();
        for j in self.columns.iter().cloned().flatten().chain([width - 1]) {
            values.extend(self.dense.column(j));
            values.extend([f64::NAN; 3]);
        }
        absorb(Rows { values: &mut values, stride: count + 3, count, columns: &self.columns });
    }
}

const UNKNOWNS: usize = 203;

fn blocks() -> Vec<Chunk> {
    let patterns: [(usize, &[Range<usize>]); 9] = [
        (90, &[0..50, 200..203]),
        (7, &[10..30, 30..61, 201..202]),
        (130, &[50..120]),
        (33, &[5..9, 140..150]),
        (0, &[0..203]),
        (140, &[110..200, 202..203]),
        (1, &[199..203]),
        (5, &[200..203]),
        (4, &[]),
    ];
    let chunk = |(seed, (count, columns))| Chunk::random(count, UNKNOWNS, columns, seed);
    (0..).zip(patterns).map(chunk).collect()
}

fn normal(rows: &Array2<f64>) -> Array2<f64> {
    rows.t().dot(rows)
}

fn normal_of(chunks: &[Chunk]) -> Array2<f64> {
    chunks.iter().map(|chunk| normal(&chunk.dense)).reduce(|a, b| a + b).unwrap()
}

fn gram_of(chunks: &[Chunk]) -> Gram {
    let mut gram = Gram::new(chunks[0].dense.ncols() - 1);
    for chunk in chunks {
        chunk.feed(|rows| gram.absorb(rows));
    }
    gram
}

#[test]
fn cholesky_solves_the_damped_normal_equations() {
    let chunks = blocks();
    let (gram, full) = (gram_of(&chunks), normal_of(&chunks));
    let square = full.slice(s![..UNKNOWNS, ..UNKNOWNS]);
    let gradient = full.slice(s![..UNKNOWNS, UNKNOWNS]).to_owned();
    assert_close(&gram.gradient().to_vec().into(), &gradient, 1e-11);
    assert_close(&gram.diagonal().into(), &square.diag().to_owned(), 1e-11);

    let mut cholesky = Cholesky::new(UNKNOWNS);
    let mut damping = [0.5; UNKNOWNS];
    for bad in [-1e4, f64::NAN, f64::INFINITY] {
        damping[170] = bad;
        assert!(!cholesky.factor(&gram, &damping));
    }
    assert!(cholesky.factor(&gram, &[0.5; UNKNOWNS]));
    let mut solution = gradient.clone();
    cholesky.solve(solution.as_slice_mut().unwrap());
    assert_close(&(square.dot(&solution) + 0.5 * solution), &gradient, 1e-11);
}

#[test]
fn a_cleared_gram_is_zero() {
    let mut gram = gram_of(&blocks());
    gram.clear();
    assert_eq!(gram.gradient(), [0.0; UNKNOWNS]);
    let mut cholesky = Cholesky::new(UNKNOWNS);
    assert!(!cholesky.factor(&gram, &[0.0; UNKNOWNS]));
    assert!(cholesky.factor(&gram, &[4.0; UNKNOWNS]));
    let mut right = [4.0; UNKNOWNS];
    cholesky.solve(&mut right);
    assert_eq!(right, [1.0; UNKNOWNS]);
}

#[test]
fn a_thread_count_always_gives_the_same_bits() {
    let chunks = [Chunk::random(600, 300, &[0..300], 1)];
    let solve = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| {
            let (gram, mut cholesky) = (gram_of(&chunks), Cholesky::new(300));
            assert!(cholesky.factor(&gram, &[0.0; 300]));
            let mut ascent = gram.gradient().to_vec();
            cholesky.solve(&mut ascent);
            Array1::from(ascent)
        })
    };
    assert_close(&solve(1), &solve(5), 1e-12);
    assert_eq!([solve(1), solve(5)], [solve(1), solve(5)]);
}
