//! The two back ends give the same answers.

use faer::Mat;
use ndarray::Array2;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::Backend;
use super::lapack::Lapack;
use super::native::Faer;

fn random(rows: usize, columns: usize) -> Mat<f64> {
    let mut generator = Xoshiro256PlusPlus::seed_from_u64(1);
    Mat::from_fn(rows, columns, |_, _| generator.random_range(-1.0..1.0))
}

fn assert_agree(first: Vec<f64>, second: Vec<f64>) {
    assert_eq!(first.len(), second.len());
    for (first, second) in first.iter().zip(second) {
        assert!((first - second).abs() < 1e-10, "{first} against {second}");
    }
}

#[test]
fn on_cholesky_factors() {
    fn run<B: Backend>() -> Vec<f64> {
        let (rows, size) = (random(200, 110), 110);
        let entry = |i, j| rows.col(i).transpose() * rows.col(j);
        let mut entries: Vec<f64> = (0..size * size).map(|k| entry(k % size, k / size)).collect();
        assert!(B::cholesky(&mut entries, size));
        let columns = entries.chunks(size).enumerate();
        columns.flat_map(|(j, column)| column[j..].to_vec()).collect()
    }
    assert_agree(run::<Faer>(), run::<Lapack>());
}

#[test]
fn on_singular_values_and_vectors() {
    fn run<B: Backend>() -> Vec<f64> {
        let entries = random(30, 12);
        let matrix = Array2::from_shape_fn(entries.shape(), |index| entries[index]);
        let (left, values, right) = B::svd(matrix.view()).unwrap();
        // Singular vectors are defined up to their signs.
        left.iter().chain(&values).chain(&right).map(|value| value.abs()).collect()
    }
    assert_agree(run::<Faer>(), run::<Lapack>());
}
