//! The QR factorisation of blocks of rows that each touch a few patches.
//!
//! A row a + b that touches two patches becomes √2 (a - λ) in one and √2 (b + λ) in the other, with
//! an unknown λ of its own. The least sum of their squares is (a + b)², so nothing changes, and
//! each patch's weights can be eliminated alone.

use faer::{Mat, MatMut};
use porepinn_optim::{Element, Multifrontal, Tree};
use rayon::prelude::*;

/// Rows of a least-squares problem.
#[derive(Clone, Default)]
pub struct Block {
    /// Each patch that they touch, with their derivatives by its weights.
    pub parts: Vec<(usize, Mat<f64>)>,
    /// The factor on each row.
    pub weights: Vec<f64>,
}

/// A block's part in one patch's rows.
struct Share {
    block: usize,
    part: usize,
    parts: usize,
    rows: usize,
}

/// The order in which some blocks are factored, which says what that will cost.
pub struct Plan {
    tree: Tree,
    columns: Vec<usize>,
    shares: Vec<Vec<Share>>,
}

impl Plan {
    /// From the weights of each patch, and the rows and patches of each block.
    pub fn new(columns: Vec<usize>, blocks: impl Iterator<Item = (usize, Vec<usize>)>) -> Self {
        let mut elements: Vec<_> = columns.iter().map(|&own| Element { own, ..Element::default() }).collect();
        let (mut shares, mut widths): (Vec<Vec<_>>, _) = (columns.iter().map(|_| Vec::new()).collect(), Vec::new());
        for (block, (rows, patches)) in blocks.enumerate() {
            let (parts, first) = (patches.len(), widths.len());
            widths.resize(first + parts.saturating_sub(1), rows);
            for (part, patch) in patches.into_iter().enumerate() {
                elements[patch].rows += rows;
                elements[patch].links.extend(if part + 1 == parts {
                    first..widths.len()
                } else {
                    first + part..first + part + 1
                });
                shares[patch].push(Share { block, part, parts, rows });
            }
        }
        Self { tree: Tree::new(elements, widths), columns, shares }
    }

    /// About the operations that it takes.
    pub fn flops(&self) -> f64 {
        self.tree.flops()
    }

    /// About the bytes that it takes, with the blocks.
    pub fn bytes(&self) -> f64 {
        let entries =
            |(shares, columns): (&Vec<Share>, &usize)| columns * shares.iter().map(|share| share.rows).sum::<usize>();
        self.tree.bytes() + 8.0 * self.shares.iter().zip(&self.columns).map(entries).sum::<usize>() as f64
    }

    /// Factors the blocks, with a `ridge` on each weight of each patch. Gives up as soon as `stop` says so.
    pub fn factor(self, blocks: &[&Block], ridge: &[Vec<f64>], stop: &(dyn Fn() -> bool + Sync)) -> Option<Factor> {
        let Self { tree, columns, shares } = self;
        let fill = |patch: usize, mut matrix: MatMut<f64>| {
            let (mut row, mut link) = (0, columns[patch]);
            for &Share { block, part, parts, rows } in &shares[patch] {
                let (root, Block { parts: all, weights }) = ((parts as f64).sqrt(), blocks[block]);
                for (column, source) in
                    matrix.as_mut().subrows_mut(row, rows).col_iter_mut().zip(all[part].1.col_iter())
                {
                    column.iter_mut().zip(source.iter()).zip(weights).for_each(|((entry, slope), weight)| {
                        *entry = if *weight == 0.0 { 0.0 } else { root * weight * slope }
                    });
                }
                let (links, sign) = if part + 1 == parts { (parts - 1, root) } else { (1, -root) };
                (0..links * rows).for_each(|index| matrix[(row + index % rows, link + index)] = sign);
                (row, link) = (row + rows, link + links * rows);
            }
            ridge[patch].clone()
        };
        let qr = Multifrontal::new(tree, &fill, stop)?;
        Some(Factor { qr, columns, shares, blocks: blocks.len() })
    }
}

/// A factored least-squares problem.
pub struct Factor {
    /// The factorisation itself, with one element for each patch.
    pub qr: Multifrontal,
    blocks: usize,
    columns: Vec<usize>,
    shares: Vec<Vec<Share>>,
}

impl Factor {
    /// Each patch's right sides, for some sets of weighted residuals by block. Each set may go on with
    /// those of the ridge, by patch.
    fn right(&self, residuals: &[&[Vec<f64>]]) -> Vec<Mat<f64>> {
        let of = |patch: usize| {
            let rows: usize = self.shares[patch].iter().map(|share| share.rows).sum();
            let mut right = Mat::zeros(rows + self.columns[patch], residuals.len());
            for (set, residuals) in residuals.iter().enumerate() {
                let share = |share: &Share| {
                    residuals[share.block]
                        .iter()
                        .map(|residual| -residual / (share.parts as f64).sqrt())
                        .collect::<Vec<_>>()
                };
                let pull = residuals.get(self.blocks + patch).into_iter().flatten().map(|residual| -residual);
                let values = self.shares[patch].iter().flat_map(share).chain(pull);
                right.col_as_slice_mut(set).iter_mut().zip(values).for_each(|(entry, value)| *entry = value);
            }
            right
        };
        (0..self.columns.len()).into_par_iter().with_min_len(16).map(of).collect()
    }

    /// For each set of residuals, the change of each patch's weights that leaves the least of them.
    /// Also gives a matrix whose Gram product is that of what they leave.
    pub fn solve(&self, residuals: &[&[Vec<f64>]]) -> (Vec<Mat<f64>>, Mat<f64>) {
        self.qr.solve(&self.right(residuals))
    }

    /// The same for one set.
    pub fn step(&self, residuals: &[Vec<f64>]) -> Vec<Vec<f64>> {
        self.solve(&[residuals]).0.iter().map(|change| change.col_as_slice(0).to_vec()).collect()
    }

    /// How much of a linear function of that step comes from each patch's rows. These are the
    /// dual-weighted residuals of Becker and Rannacher (2001).
    pub fn attribute(&self, residuals: &[Vec<f64>], gradients: &[Vec<f64>]) -> Vec<f64> {
        let column = |gradient: &Vec<f64>| Mat::from_fn(gradient.len(), 1, |row, _| gradient[row]);
        let duals = self.qr.solve_transposed(&gradients.iter().map(column).collect::<Vec<_>>());
        duals.iter().zip(self.right(&[residuals])).map(|(dual, right)| dual.col(0).transpose() * right.col(0)).collect()
    }
}
