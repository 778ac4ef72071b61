//! Products and singular value decompositions against their definitions.

mod common;

use common::{assert_close, random};
use ndarray::{Array1, Array2, s};
use porepinn_optim::{product, svd};

#[test]
fn products_take_any_strides() {
    let (a, b) = (random(140, 90, 1), random(60, 90, 2));
    let (a, b) = (a.slice(s![..;-2, ..]), b.t());
    for parallel in [false, true] {
        assert_close(&product(a, b, parallel), &a.dot(&b), 1e-12);
    }
    let empty = product(random(3, 0, 1).view(), random(0, 2, 1).view(), false);
    assert_eq!(empty, Array2::<f64>::zeros((3, 2)));
}

#[test]
fn decompositions_are_thin_orthogonal_and_descending() {
    for (rows, columns) in [(40, 13), (13, 40), (1, 1), (4, 0)] {
        let matrix = random(rows, columns, 3);
        let (left, values, right) = svd(matrix.view()).unwrap();
        assert!(values.is_sorted_by(|a, b| a >= b));
        let identity = Array2::eye(rows.min(columns));
        assert_close(&left.t().dot(&left), &identity, 1e-13);
        assert_close(&right.t().dot(&right), &identity, 1e-13);
        assert_close(&(left * Array1::from(values)).dot(&right.t()), &matrix, 1e-13);
    }
    assert!(svd(Array2::from_elem((2, 2), f64::NAN).view()).is_none());
}
