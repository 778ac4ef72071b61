//! Sparse least squares by multifrontal QR (George and Heath 1980; Davis 2011).
//!
//! Each element's own unknowns are eliminated first, and siblings are then merged by small dense
//! QRs, as in hierarchical Poincaré-Steklov methods (Martinsson 2013). The reflectors are kept, so
//! further right sides and transposed solves cost little.

mod staircase;
mod tree;

use faer::linalg::matmul::matmul;
use faer::linalg::triangular_solve::{solve_lower_triangular_in_place, solve_upper_triangular_in_place};
use faer::{Accum, Mat, MatMut, MatRef, Par, concat};
use rayon::join;

pub use staircase::Householder;
pub use tree::{Element, Tree};

/// Where a child's triangle stands in its parent's front.
struct Child {
    front: Front,
    rows: Vec<usize>,
    columns: Vec<usize>,
}

struct Front {
    node: usize,
    children: Option<Box<[Child; 2]>>,
    reflectors: Householder,
    /// The rows of `R` for the unknowns that are eliminated here.
    pivots: Mat<f64>,
}

/// What a sweep up the tree leaves at each front, for the sweep down.
struct Partial {
    own: Mat<f64>,
    children: Option<Box<[Partial; 2]>>,
}

/// The QR factorisation of a sum of elements, each with a diagonal ridge on its own unknowns.
pub struct Multifrontal {
    tree: Tree,
    root: Front,
}

/// Fills an element's rows, with its own columns first, and returns its ridge.
type Fill<'a> = dyn Fn(usize, MatMut<f64>) -> Vec<f64> + Sync + 'a;

fn scatter(source: MatRef<f64>, rows: &[usize], target: &mut Mat<f64>) {
    for column in 0..source.ncols() {
        rows.iter().enumerate().for_each(|(from, &to)| target[(to, column)] += source[(from, column)]);
    }
}

fn gather(source: &Mat<f64>, rows: &[usize]) -> Mat<f64> {
    Mat::from_fn(rows.len(), source.ncols(), |row, column| source[(rows[row], column)])
}

/// Factors a subtree, and gives the triangle for its parent.
fn factor(tree: &Tree, index: usize, fill: &Fill, stop: &(dyn Fn() -> bool + Sync)) -> Option<(Front, Mat<f64>)> {
    let node = &tree.nodes[index];
    let mut matrix;
    let (children, stairs): (_, Vec<usize>) = match node.children {
        None => {
            let Element { rows, own, links } = &tree.elements[index];
            matrix = Mat::zeros(node.rows, node.columns);
            let ridge = fill(index, matrix.as_mut().subrows_mut(0, *rows));
            let shared = matrix.submatrix(0, *own, *rows, node.columns - own).to_owned();
            for (from, to) in tree.positions(index, links).into_iter().enumerate() {
                matrix.col_as_slice_mut(to)[..*rows].copy_from_slice(shared.col_as_slice(from));
            }
            ridge.into_iter().enumerate().for_each(|(column, ridge)| matrix[(rows + column, column)] = ridge);
            (None, (1..=node.columns).map(|column| rows + column).collect())
        }
        Some([a, b]) => {
            let (first, second) = join(|| factor(tree, a, fill, stop), || factor(tree, b, fill, stop));
            let [(first, upper), (second, lower)] = [first?, second?];
            let child = |front: Front| {
                let columns = tree.positions(index, tree.passed_links(front.node));
                Child { front, rows: Vec::new(), columns }
            };
            // Rows are sorted by their first column, which makes the staircase.
            let (mut pair, triangles, mut stairs, mut row) =
                ([first, second].map(child), [upper, lower], Vec::new(), 0);
            for column in 0..node.columns {
                for (Child { rows, columns, .. }, triangle) in pair.iter_mut().zip(&triangles) {
                    if rows.len() < triangle.nrows() && columns[rows.len()] == column {
                        rows.push(row);
                        row += 1;
                    }
                }
                stairs.push(row);
            }
            matrix = Mat::zeros(node.rows, node.columns);
            for (Child { rows, columns, .. }, triangle) in pair.iter().zip(triangles) {
                for (from, &to) in columns.iter().enumerate() {
                    let (source, target) = (triangle.col_as_slice(from), matrix.col_as_slice_mut(to));
                    rows.iter().zip(source).take(from + 1).for_each(|(&row, &value)| target[row] = value);
                }
            }
            (Some(Box::new(pair)), stairs)
        }
    };
    let reflectors = Householder::new(matrix.as_mut(), |column| stairs[column], stop)?;
    let (done, mut pivots) = (node.eliminated, matrix.subrows(0, node.eliminated).to_owned());
    // An unknown that no row has is held at zero.
    (0..done).filter(|&j| matrix[(j, j)] == 0.0).for_each(|j| pivots[(j, j)] = f64::MAX.sqrt());
    let passed = matrix.submatrix(done, done, node.passed(), node.columns - done).to_owned();
    Some((Front { node: index, children, reflectors, pivots }, passed))
}

impl Multifrontal {
    /// Factors the elements that `fill` writes. Gives up as soon as `stop` says so.
    pub fn new(tree: Tree, fill: &Fill, stop: &(dyn Fn() -> bool + Sync)) -> Option<Self> {
        let (root, _) = factor(&tree, tree.nodes.len() - 1, fill, stop)?;
        Some(Self { tree, root })
    }

    /// Each element's own unknowns that fit its right sides best, which cover its rows and then its
    /// ridge. Also gives a matrix whose Gram product is that of what remains of the right sides.
    pub fn solve(&self, right: &[Mat<f64>]) -> (Vec<Mat<f64>>, Mat<f64>) {
        let (partial, _, remainder) = self.reflect_up(&self.root, right);
        (self.substitute(&partial), remainder)
    }

    /// `R⁻¹ z`, where `draw` gives each front's part of `z` from its number and its count of rows.
    /// If those are white noise, these are draws with the covariance of the unknowns.
    pub fn sample(&self, draw: &(dyn Fn(usize, usize) -> Mat<f64> + Sync)) -> Vec<Mat<f64>> {
        fn noise(front: &Front, draw: &dyn Fn(usize, usize) -> Mat<f64>) -> Partial {
            let children = front.children.as_ref().map(|pair| Box::new([0, 1].map(|i| noise(&pair[i].front, draw))));
            Partial { own: draw(front.node, front.pivots.nrows()), children }
        }
        self.substitute(&noise(&self.root, draw))
    }

    /// The transpose of [`solve`](Self::solve): how linear functions of the own unknowns, with
    /// these `gradients`, change with each row's right side.
    pub fn solve_transposed(&self, gradients: &[Mat<f64>]) -> Vec<Mat<f64>> {
        let (partial, passed) = self.substitute_up(&self.root, gradients);
        in_order(self.reflect_down(&self.root, &partial, passed))
    }

    /// The logarithm of the determinant of `R`.
    pub fn log_determinant(&self) -> f64 {
        fn of(front: &Front) -> f64 {
            let own: f64 = (0..front.pivots.nrows()).map(|j| front.pivots[(j, j)].abs().ln()).sum();
            own + front.children.iter().flat_map(|pair| pair.iter()).map(|child| of(&child.front)).sum::<f64>()
        }
        of(&self.root)
    }

    /// `Qᵀ right`: the part that stays in the subtree, that for the parent, and the remainder.
    fn reflect_up(&self, front: &Front, right: &[Mat<f64>]) -> (Partial, Mat<f64>, Mat<f64>) {
        let (node, count) = (&self.tree.nodes[front.node], right[0].ncols());
        let (mut rows, children, below) = match front.children.as_deref() {
            None => (right[front.node].clone(), None, Mat::zeros(0, count)),
            Some([a, b]) => {
                let (first, second) = join(|| self.reflect_up(&a.front, right), || self.reflect_up(&b.front, right));
                let mut rows = Mat::zeros(node.rows, count);
                scatter(first.1.as_ref(), &a.rows, &mut rows);
                scatter(second.1.as_ref(), &b.rows, &mut rows);
                (rows, Some(Box::new([first.0, second.0])), concat![[first.2], [second.2]])
            }
        };
        front.reflectors.apply_transpose(rows.as_mut());
        let (own, rest) = rows.split_at_row(node.eliminated);
        let (passed, left) = rest.split_at_row(node.passed());
        let mut remainder = concat![[left], [below]];
        Householder::dense(remainder.as_mut());
        remainder.truncate(count.min(remainder.nrows()), count);
        (Partial { own: own.to_owned(), children }, passed.to_owned(), remainder)
    }

    fn substitute(&self, partial: &Partial) -> Vec<Mat<f64>> {
        fn down(front: &Front, partial: &Partial, known: Mat<f64>) -> Vec<(usize, Mat<f64>)> {
            let (mut own, (square, rest)) = (partial.own.clone(), front.pivots.split_at_col(front.pivots.nrows()));
            matmul(&mut own, Accum::Add, rest, &known, -1.0, Par::Seq);
            solve_upper_triangular_in_place(square, own.as_mut(), Par::Seq);
            let Some((pair, parts)) = front.children.as_ref().zip(partial.children.as_ref()) else {
                return vec![(front.node, own)];
            };
            let all = concat![[own], [known]];
            both(|i| down(&pair[i].front, &parts[i], gather(&all, &pair[i].columns)))
        }
        in_order(down(&self.root, partial, Mat::zeros(0, partial.own.ncols())))
    }

    /// `R⁻ᵀ gradients`: the part in the subtree, and what is added to the parent's columns.
    fn substitute_up(&self, front: &Front, gradients: &[Mat<f64>]) -> (Partial, Mat<f64>) {
        let mut all = Mat::zeros(front.pivots.ncols(), gradients[0].ncols());
        let children = front.children.as_deref().map(|[a, b]| {
            let (first, second) =
                join(|| self.substitute_up(&a.front, gradients), || self.substitute_up(&b.front, gradients));
            scatter(first.1.as_ref(), &a.columns, &mut all);
            scatter(second.1.as_ref(), &b.columns, &mut all);
            Box::new([first.0, second.0])
        });
        let (mut own, mut passed) = all.split_at_row_mut(front.pivots.nrows());
        if children.is_none() {
            own.copy_from(&gradients[front.node]);
        }
        let (square, rest) = front.pivots.split_at_col(front.pivots.nrows());
        solve_lower_triangular_in_place(square.transpose(), own.as_mut(), Par::Seq);
        matmul(&mut passed, Accum::Add, rest.transpose(), &own, -1.0, Par::Seq);
        (Partial { own: own.to_owned(), children }, passed.to_owned())
    }

    fn reflect_down(&self, front: &Front, partial: &Partial, passed: Mat<f64>) -> Vec<(usize, Mat<f64>)> {
        let mut rows = concat![[&partial.own], [passed]];
        rows.resize_with(self.tree.nodes[front.node].rows, rows.ncols(), |_, _| 0.0);
        front.reflectors.apply(rows.as_mut());
        match front.children.as_ref().zip(partial.children.as_ref()) {
            Some((pair, parts)) => both(|i| self.reflect_down(&pair[i].front, &parts[i], gather(&rows, &pair[i].rows))),
            None => vec![(front.node, rows)],
        }
    }
}

fn both<T: Send>(each: impl Fn(usize) -> Vec<T> + Sync) -> Vec<T> {
    let (mut first, second) = join(|| each(0), || each(1));
    first.extend(second);
    first
}

fn in_order(mut leaves: Vec<(usize, Mat<f64>)>) -> Vec<Mat<f64>> {
    leaves.sort_unstable_by_key(|leaf| leaf.0);
    leaves.into_iter().map(|leaf| leaf.1).collect()
}
