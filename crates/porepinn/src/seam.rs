//! The cells of a grid, and the pieces of those that an interface cuts.
//!
//! A field of one region has no value at the far corners of a cell that the interface crosses, which
//! would leave a gap there. So each such cell is split into simplices, and each region takes its part.

use std::collections::{BTreeSet, HashMap};

use porepinn_physics::{Point, Problem};

/// How far short of an interface a point lies, as a share of its edge, so that it is in one region.
const MARGIN: f64 = 1e-6;

/// The corners of each cell of a grid with these sides. The first axis changes fastest in both.
pub(crate) fn cells(sides: &[usize]) -> impl Iterator<Item = Vec<usize>> {
    let stride = |axis: usize| sides[..axis].iter().product::<usize>();
    let starts = move |point: &usize| (0..sides.len()).all(|axis| point / stride(axis) % sides[axis] + 1 < sides[axis]);
    let offset = move |corner: usize| (0..sides.len()).map(|axis| (corner >> axis & 1) * stride(axis)).sum::<usize>();
    (0..stride(sides.len()))
        .filter(starts)
        .map(move |first| (0..1 << sides.len()).map(|corner| first + offset(corner)).collect())
}

/// What takes the place of the cells that interfaces cut.
#[derive(Default)]
pub(crate) struct Seam {
    /// The first corner of each of those cells.
    pub cut: BTreeSet<usize>,
    /// Points beside the interfaces, which are numbered after those of the grid.
    pub points: Vec<Point>,
    pub simplices: Vec<Vec<usize>>,
}

impl Seam {
    /// The seam of a grid in space.
    pub fn new(problem: &Problem, grid: &[Point], sides: &[usize]) -> Self {
        let (mut seam, mut crossings) = (Self::default(), HashMap::new());
        let shapes = || problem.regions.iter().map(|region| &region.shape);
        let inside: Vec<Vec<_>> =
            shapes().map(|shape| grid.iter().map(|point| shape.contains(point)).collect()).collect();
        for cell in cells(sides) {
            let is_whole = inside.iter().any(|region| cell.iter().all(|&corner| region[corner]));
            if is_whole || !cell.iter().all(|&corner| inside.iter().any(|region| region[corner])) {
                continue;
            }
            seam.cut.insert(cell[0]);
            for (region, shape) in shapes().enumerate() {
                let mut crossing = |from: usize, to: usize| {
                    *crossings.entry((region, from, to)).or_insert_with(|| {
                        let at = |share: f64| {
                            std::array::from_fn(|axis| grid[from][axis] + share * (grid[to][axis] - grid[from][axis]))
                        };
                        let halve = |share: f64, power: i32| {
                            Some(share + 0.5_f64.powi(power)).filter(|&next| shape.contains(&at(next))).unwrap_or(share)
                        };
                        seam.points.push(at(((1..=24).fold(0.0, halve) - MARGIN).max(0.0)));
                        grid.len() + seam.points.len() - 1
                    })
                };
                for simplex in kuhn(sides.len()) {
                    let (within, beyond): (Vec<_>, Vec<_>) =
                        simplex.iter().map(|&corner| cell[corner]).partition(|&corner| inside[region][corner]);
                    // The part inside is a product of two simplices: one for the corners inside, and one
                    // that leads from a corner to the crossings of its edges.
                    for path in staircases(within.len(), beyond.len() + 1) {
                        let point = |(row, step): (usize, usize)| {
                            if step == 0 { within[row] } else { crossing(within[row], beyond[step - 1]) }
                        };
                        seam.simplices.push(path.into_iter().map(point).collect());
                    }
                }
            }
        }
        seam
    }
}

/// Kuhn's simplices of a box: a path from its first corner to its last for each order of the axes.
fn kuhn(dimension: usize) -> Vec<Vec<usize>> {
    let longer = |path: Vec<usize>| {
        let last = path[path.len() - 1];
        (0..dimension)
            .filter(move |axis| last >> axis & 1 == 0)
            .map(move |axis| [&path[..], &[last | 1 << axis]].concat())
    };
    (0..dimension).fold(vec![vec![0]], |paths, _| paths.into_iter().flat_map(longer).collect())
}

/// The paths from the first cell of a table to its last, which are the simplices of a product of two.
fn staircases(rows: usize, columns: usize) -> Vec<Vec<(usize, usize)>> {
    match (rows, columns) {
        (0, _) | (_, 0) => Vec::new(),
        (1, 1) => vec![vec![(0, 0)]],
        _ => {
            let shorter = [staircases(rows - 1, columns), staircases(rows, columns - 1)].concat();
            shorter.into_iter().map(|path| [path, vec![(rows - 1, columns - 1)]].concat()).collect()
        }
    }
}
