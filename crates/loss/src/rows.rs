//! The rows of a least-squares problem, their residuals and their weights.

use std::array::from_fn;
use std::ops::Range;

use porepinn_network::{Reach, TILE};
use rayon::prelude::*;

use crate::kernel::Kernel;
use crate::workspace::Evaluation;
use crate::{Lane, Networks};

/// Weighted residuals; the loss is the sum of their squares.
pub struct Loss {
    pub(crate) live: Vec<usize>,
    pub(crate) blocks: Vec<Block>,
    pub(crate) groups: Vec<Group>,
    /// Buffers that are kept between calls.
    pub(crate) matrix: Vec<f64>,
    pub(crate) gradients: Vec<Vec<f64>>,
}

/// The terms at one place, or the readings of one quantity.
pub struct Block {
    /// The name of each term.
    pub names: Vec<String>,
    /// The number of points or readings.
    pub count: usize,
    pub(crate) kernels: Vec<Kernel>,
    pub(crate) groups: Range<usize>,
}

/// Up to a tile of a block's rows.
pub(crate) struct Group {
    pub block: usize,
    pub count: usize,
    pub tiles: Vec<Tile>,
    /// One for each of the block's terms.
    pub lines: Vec<Line>,
    /// A further weight on each point's squared residuals, which a recipe may train.
    pub attention: Lane,
}

#[derive(Clone)]
pub(crate) struct Line {
    pub target: Lane,
    pub weight: Lane,
    /// The value less the target, unweighted.
    pub residual: Lane,
}

pub(crate) struct Tile {
    pub kernel: usize,
    pub known: Vec<Lane>,
    /// Where rows are sums, the row that each lane adds to and its weight.
    pub taps: Option<Box<([u8; TILE], Lane)>>,
}

impl Tile {
    /// Adds a value for each lane to the rows.
    pub fn gather(&self, lanes: &Lane, rows: &mut Lane) {
        match self.taps.as_deref() {
            None => *rows = from_fn(|lane| rows[lane] + lanes[lane]),
            Some((row, weight)) => {
                (0..TILE).for_each(|lane| rows[usize::from(row[lane])] += weight[lane] * lanes[lane])
            }
        }
    }

    /// The transpose of [`gather`](Self::gather).
    pub fn scatter(&self, rows: &Lane) -> Lane {
        match self.taps.as_deref() {
            None => *rows,
            Some((row, weight)) => from_fn(|lane| weight[lane] * rows[usize::from(row[lane])]),
        }
    }
}

impl Line {
    pub fn weighted(&self) -> Lane {
        from_fn(|lane| if self.weight[lane] == 0.0 { 0.0 } else { self.weight[lane] * self.residual[lane] })
    }
}

impl Group {
    pub fn start_residuals(&mut self) {
        self.lines.iter_mut().for_each(|line| line.residual = line.target.map(|target| -target));
    }

    pub fn add_values(lines: &mut [Line], tile: &Tile, evaluation: &Evaluation) {
        for (term, line) in lines.iter_mut().enumerate() {
            tile.gather(evaluation.value(term), &mut line.residual);
        }
    }

    pub fn update_residuals(&mut self, block: &Block, networks: &Networks) {
        self.start_residuals();
        for tile in &self.tiles {
            block.kernels[tile.kernel].evaluate(&tile.known, networks, None, |evaluation| {
                Self::add_values(&mut self.lines, tile, evaluation);
            });
        }
    }

    /// The sum of each point's weighted squares, before attention.
    pub fn squares(&self) -> Lane {
        self.lines
            .iter()
            .map(Line::weighted)
            .fold([0.0; TILE], |sum, row| from_fn(|lane| sum[lane] + row[lane].powi(2)))
    }

    /// The natural size of each row of each term: how far it moves when the fields vary by theirs.
    fn sizes(&self, block: &Block, networks: &Networks) -> Vec<Lane> {
        let mut sizes = vec![[0.0; TILE]; self.lines.len()];
        for tile in &self.tiles {
            block.kernels[tile.kernel].evaluate(&tile.known, networks, Some(Reach::Readout), |evaluation| {
                for (term, size) in sizes.iter_mut().enumerate() {
                    let mut sum = [0.0; TILE];
                    evaluation.sensitivities(term, |_, square| sum = from_fn(|lane| sum[lane] + square[lane]));
                    let signs = tile.scatter(&[1.0; TILE]);
                    tile.gather(&from_fn(|lane| sum[lane].sqrt().copysign(signs[lane])), size);
                }
            });
        }
        sizes
    }
}

impl Loss {
    /// A loss with no rows. Only the `live` parameters may change while it is in use.
    pub fn new(live: &[usize]) -> Self {
        Self { live: live.to_vec(), blocks: Vec::new(), groups: Vec::new(), matrix: Vec::new(), gradients: Vec::new() }
    }

    /// The blocks, in the order added.
    pub fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    /// Computes every residual, and returns the loss.
    pub fn evaluate(&mut self, networks: &Networks) -> f64 {
        let blocks = &self.blocks;
        self.groups.par_iter_mut().for_each(|group| group.update_residuals(&blocks[group.block], networks));
        self.total()
    }

    /// The loss at the last evaluation, with the present weights.
    pub fn total(&self) -> f64 {
        let sum = |group: &Group| group.squares().iter().zip(&group.attention).map(|(a, b)| a * b).sum::<f64>();
        self.groups.iter().map(sum).sum()
    }

    fn each(&self, block: usize, term: usize, lanes: fn(&Line) -> Lane) -> impl Iterator<Item = f64> + '_ {
        let groups = &self.groups[self.blocks[block].groups.clone()];
        groups.iter().flat_map(move |group| lanes(&group.lines[term]).into_iter().take(group.count))
    }

    /// One term's unweighted residuals at the last evaluation.
    pub fn residuals(&self, block: usize, term: usize) -> impl Iterator<Item = f64> + '_ {
        self.each(block, term, |line| line.residual)
    }

    /// One term's weighted residuals at the last evaluation.
    pub fn weighted(&self, block: usize, term: usize) -> impl Iterator<Item = f64> + '_ {
        self.each(block, term, Line::weighted)
    }

    /// Each of a block's points' share of the loss at the last evaluation, before attention.
    pub fn squares(&self, block: usize) -> impl Iterator<Item = f64> + '_ {
        self.groups[self.blocks[block].groups.clone()]
            .iter()
            .flat_map(|group| group.squares().into_iter().take(group.count))
    }

    /// Each term's name and share of the loss at the last evaluation.
    pub fn by_term(&self) -> Vec<(String, f64)> {
        let terms = self.blocks.iter().enumerate().flat_map(|(block, about)| {
            let share = move |term| self.weighted(block, term).map(|row| row * row).sum();
            about.names.iter().enumerate().map(move |(term, name)| (name.clone(), share(term)))
        });
        terms.collect()
    }

    /// Appends every weighted residual of the last evaluation, in the order that
    /// [`pull`](Self::pull) takes.
    pub fn append_residuals(&self, out: &mut Vec<f64>) {
        out.extend(self.groups.iter().flat_map(|group| &group.lines).flat_map(Line::weighted));
    }

    /// The length of that list.
    pub fn padded_rows(&self) -> usize {
        self.groups.iter().map(|group| group.lines.len() * TILE).sum()
    }

    /// Sets the weight of each row of a block, by its point's number.
    pub fn set_weights(&mut self, block: usize, weight: impl Fn(usize) -> f64) {
        for (index, group) in self.groups[self.blocks[block].groups.clone()].iter_mut().enumerate() {
            let weights = from_fn(|lane| if lane < group.count { weight(index * TILE + lane) } else { 0.0 });
            group.lines.iter_mut().for_each(|line| line.weight = weights);
        }
    }

    /// The root mean square of the natural sizes of a block's rows.
    pub fn natural_size(&self, block: usize, networks: &Networks) -> f64 {
        let block = &self.blocks[block];
        let groups = &self.groups[block.groups.clone()];
        let squares =
            |group: &Group| group.sizes(block, networks)[0][..group.count].iter().map(|size| size * size).sum();
        let squares: Vec<f64> = groups.par_iter().map(squares).collect();
        (squares.iter().sum::<f64>() / block.count.max(1) as f64).sqrt()
    }

    /// Divides each row by its natural size, so that each term adds its mean square relative
    /// residual to the loss whatever its units, and whatever it was multiplied by.
    pub fn equilibrate(&mut self, networks: &Networks) {
        let blocks = &self.blocks;
        self.groups.par_iter_mut().for_each(|group| {
            let block = &blocks[group.block];
            let sizes = group.sizes(block, networks);
            group.update_residuals(block, networks);
            let mut emphases = vec![[1.0; TILE]; sizes.len()];
            if let Some(tile) = group.tiles.first().filter(|tile| tile.taps.is_none()) {
                block.kernels[tile.kernel].evaluate(&tile.known, networks, None, |evaluation| {
                    emphases.iter_mut().enumerate().for_each(|(term, emphasis)| *emphasis = evaluation.emphasis(term));
                });
            }
            for ((line, size), emphasis) in group.lines.iter_mut().zip(sizes).zip(emphases) {
                line.weight = from_fn(|lane| {
                    // A row that no network can move counts in full if it is not already met.
                    let size = if size[lane] == 0.0 { line.residual[lane].abs() } else { size[lane] };
                    let idle = lane >= group.count || size == 0.0;
                    if idle { 0.0 } else { emphasis[lane] / (size * (block.count as f64).sqrt()) }
                });
            }
        });
    }
}
