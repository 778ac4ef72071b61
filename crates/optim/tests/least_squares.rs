//! Streamed least squares against the same rows held densely.

#![allow(clippy::single_range_in_vec_init, reason = "column lists hold ranges")]

mod common;

use std::ops::Range;

use common::{assert_close, random};
use ndarray::{Array1, Array2, Axis, s};
use porepinn_optim::{Cholesky, Gram, Rows, Triangle, svd};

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
const TAIL: usize = 3;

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

fn absorbed(mut triangle: Triangle, chunks: &[Chunk]) -> Triangle {
    for chunk in chunks {
        chunk.feed(|rows| triangle.absorb(rows));
    }
    triangle
}

fn gram_of(chunks: &[Chunk]) -> Gram {
    let mut gram = Gram::new(chunks[0].dense.ncols() - 1);
    for chunk in chunks {
        chunk.feed(|rows| gram.absorb(rows));
    }
    gram
}

fn diagonal_rows(diagonal: &[f64], residual: &[f64]) -> Array2<f64> {
    let mut rows = Array2::from_diag(&Array1::from(diagonal.to_vec()));
    rows.push(Axis(1), residual.into()).unwrap();
    rows
}

/// Checks the factor, and that the step zeroes the gradient and leaves the stated remainder.
#[track_caller]
fn assert_solves(triangle: &Triangle, expected: &Array2<f64>) {
    assert_close(&normal(&triangle.matrix().to_owned()), expected, 1e-10);
    let step: Array1<f64> = triangle.step().into_iter().chain([1.0]).collect();
    let mut optimal = Array1::zeros(step.len());
    optimal[step.len() - 1] = triangle.remainder();
    assert_close(&expected.dot(&step), &optimal, 1e-9);
}

#[test]
fn blocks_may_come_in_any_order() {
    let mut chunks = blocks();
    let expected = normal_of(&chunks);
    for turn in 0..2 * chunks.len() {
        chunks.rotate_left(1);
        if turn == chunks.len() {
            chunks.reverse();
        }
        for tail in [0, TAIL] {
            assert_solves(&absorbed(Triangle::new(&[0.0; UNKNOWNS], tail), &chunks), &expected);
        }
    }
}

#[test]
fn ridges_are_rows_like_any_other() {
    let banded = (0..6).map(|k| Chunk::random(130, 450, &[70 * k..70 * k + 97, 448..450], k as u64));
    let chunks: Vec<Chunk> = banded.collect();
    let mut diagonal = random(1, 450, 7).row(0).to_vec();
    diagonal[..30].fill(0.0);
    diagonal[100] = 0.0;
    let residual = random(1, 450, 8).row(0).to_vec();
    let expected = normal_of(&chunks) + normal(&diagonal_rows(&diagonal, &residual));

    assert_solves(&absorbed(Triangle::with_ridge(&diagonal, &residual, TAIL), &chunks), &expected);
}

#[test]
fn zero_columns_get_a_zero_step() {
    let mut chunk = Chunk::random(80, 40, &[0..20, 22..40], 1);
    chunk.dense.column_mut(5).fill(0.0);
    let chunks = [chunk];
    let triangle = absorbed(Triangle::new(&[0.0; 40], 0), &chunks);
    assert_solves(&triangle, &normal_of(&chunks));
    assert_eq!([5, 20, 21].map(|index| triangle.step()[index]), [0.0; 3]);
}

#[test]
fn few_rows_of_many_unknowns_keep_their_factor() {
    let chunks = [Chunk::random(128, 1010, &[0..1010], 1)];
    let factor = absorbed(Triangle::new(&[0.0; 1010], 0), &chunks).matrix().to_owned();
    let (dense, probe) = (&chunks[0].dense, random(1011, 1, 2));
    assert_close(&factor.t().dot(&factor.dot(&probe)), &dense.t().dot(&dense.dot(&probe)), 1e-9);
}

#[test]
fn an_ill_conditioned_fit_keeps_its_digits() {
    let (left, _, right) = svd(random(300, 60, 1).view()).unwrap();
    let values = Array1::from_shape_fn(60, |index| 1e-14_f64.powf(index as f64 / 59.0));
    let jacobian = (left * values).dot(&right.t());
    let residual = jacobian.dot(&random(60, 1, 2).column(0));
    let mut dense = jacobian.clone();
    dense.push(Axis(1), residual.view()).unwrap();
    let parts = dense.axis_chunks_iter(Axis(0), 32);
    let chunks: Vec<_> = parts.map(|part| Chunk { dense: part.to_owned(), columns: vec![0..60] }).collect();
    let step = absorbed(Triangle::new(&[0.0; 60], 0), &chunks).step();
    assert_close(&jacobian.dot(&Array1::from(step)), &-residual, 1e-14);
}

#[test]
fn the_inverse_matches_the_rows() {
    let chunks = [Chunk::random(90, 50, &[0..50], 1)];
    let triangle = absorbed(Triangle::new(&[0.0; 50], 2), &chunks);
    let jacobian = chunks[0].dense.slice(s![.., ..50]);
    assert_close(&normal(&jacobian.dot(&triangle.solve(Array2::eye(50)))), &Array2::eye(50), 1e-12);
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
            let step = absorbed(Triangle::new(&[0.0; 300], 0), &chunks).step();
            (Array1::from(step), -Array1::from(ascent))
        })
    };
    for threads in [1, 5] {
        let (by_triangle, by_gram) = solve(threads);
        assert_close(&by_triangle, &by_gram, 1e-12);
        assert_eq!(solve(threads), (by_triangle, by_gram));
    }
}
