//! The multifrontal QR against one dense QR of the same rows.

use faer::linalg::solvers::SolveLstsq;
use faer::{Mat, MatMut};
use porepinn_optim::{Element, Multifrontal, Tree};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

/// Elements of uneven sizes on a grid, each linked to its neighbours, and one that stands alone.
fn grid(side: usize) -> (Vec<Element>, Vec<usize>) {
    let element = |index| Element { rows: 20, own: 9 + 7 * (index % 5), links: Vec::new() };
    let (mut elements, mut widths): (Vec<_>, _) = ((0..=side * side).map(element).collect(), Vec::new());
    for index in 0..side * side {
        let right = (index % side + 1 < side).then_some(index + 1);
        for other in right.into_iter().chain((index + side < side * side).then_some(index + side)) {
            let width = 3 + index % 11;
            for end in [index, other] {
                elements[end].links.push(widths.len());
                elements[end].rows += width;
            }
            widths.push(width);
        }
    }
    (elements, widths)
}

#[test]
fn solves_agree_with_a_dense_factorisation() {
    let ((elements, widths), mut rng) = (grid(5), Xoshiro256PlusPlus::seed_from_u64(1));
    let mut random = |rows, columns| Mat::from_fn(rows, columns, |_, _| rng.random_range(-1.0..1.0));
    let shared = |element: &Element| element.links.iter().map(|&link| widths[link]).sum::<usize>();
    let blocks: Vec<_> = elements.iter().map(|element| random(element.rows, element.own + shared(element))).collect();
    let right: Vec<_> = elements.iter().map(|element| random(element.rows + element.own, 2)).collect();
    let own: usize = elements.iter().map(|element| element.own).sum();
    let mut dense = Mat::zeros(right.iter().map(Mat::nrows).sum(), own + widths.iter().sum::<usize>());
    let (mut stacked, mut row, mut column) = (Mat::zeros(dense.nrows(), 2), 0, 0);
    for ((element, block), right) in elements.iter().zip(&blocks).zip(&right) {
        let run = |&link: &usize| (0..widths[link]).map(move |index| (link, index));
        let linked = element.links.iter().flat_map(run).map(|(link, i)| own + widths[..link].iter().sum::<usize>() + i);
        for (from, to) in (column..column + element.own).chain(linked).enumerate() {
            (0..element.rows).for_each(|index| dense[(row + index, to)] = block[(index, from)]);
        }
        (0..element.own).for_each(|index| dense[(row + element.rows + index, column + index)] = 0.3);
        stacked.subrows_mut(row, right.nrows()).copy_from(right);
        (row, column) = (row + right.nrows(), column + element.own);
    }
    let fill = |index: usize, mut rows: MatMut<f64>| {
        rows.copy_from(&blocks[index]);
        vec![0.3; elements[index].own]
    };
    let tree = || Tree::new(elements.clone(), widths.clone());
    assert!(Multifrontal::new(tree(), &fill, &|| true).is_none());
    let factor = Multifrontal::new(tree(), &fill, &|| false).unwrap();

    let (qr, (found, remainder)) = (dense.qr(), factor.solve(&right));
    let expected = qr.solve_lstsq(&stacked);
    let rows = found.iter().flat_map(Mat::row_iter);
    assert!(rows.zip(expected.row_iter()).all(|(a, b)| (a - b).norm_max() < 1e-11));
    let left = &dense * &expected - &stacked;
    assert!((remainder.transpose() * &remainder - left.transpose() * &left).norm_max() < 1e-9);
    let determinant: f64 = (0..dense.ncols()).map(|j| qr.R()[(j, j)].abs().ln()).sum();
    assert!((factor.log_determinant() - determinant).abs() < 1e-9);

    let gradients: Vec<_> = elements.iter().map(|element| random(element.own, 1)).collect();
    let pair =
        |a: &[Mat<f64>], b: &[Mat<f64>]| a.iter().zip(b).map(|(a, b)| a.col(0).transpose() * b.col(0)).sum::<f64>();
    assert!((pair(&gradients, &found) - pair(&factor.solve_transposed(&gradients), &right)).abs() < 1e-10);
}
