//! The Jacobian, in chunks of rows, so that it is never held whole.

use std::array::from_fn;
use std::collections::BTreeMap;
use std::ops::Range;

use ndarray::{ArrayView2, ArrayViewMut3, Axis, ShapeBuilder};
use porepinn_network::TILE;
use rayon::prelude::*;

use crate::rows::{Block, Group, Loss};
use crate::{Free, Lane, Networks};

/// The most tiles of rows in a chunk.
const CHUNK_TILES: usize = 32;

/// Extra room between columns, which keeps them off the same cache lines.
const PADDING: usize = 8;

/// Some weighted rows of `[J | r]`, without the columns that are zero in all of them. Rows that only
/// fill a tile are zero.
pub struct Chunk<'a> {
    /// The columns one after another, the residual last.
    pub values: &'a mut [f64],
    /// The distance between columns.
    pub stride: usize,
    /// The number of rows.
    pub count: usize,
    /// Which free numbers the columns belong to.
    pub columns: &'a [Range<usize>],
}

impl Chunk<'_> {
    /// The rows as a matrix.
    pub fn matrix(&self) -> ArrayView2<'_, f64> {
        let shape = (self.count, self.values.len() / self.stride).strides((1, self.stride));
        ArrayView2::from_shape(shape, self.values).expect("a chunk holds whole columns")
    }
}

impl Block {
    /// The networks that a term depends on.
    fn networks(&self, term: usize) -> Vec<usize> {
        let of = |kernel: &crate::kernel::Kernel| {
            kernel.partials[term].networks.iter().map(|(slot, _)| kernel.uses[slot.used].network).collect::<Vec<_>>()
        };
        let mut networks: Vec<_> = self.kernels.iter().flat_map(of).collect();
        networks.sort_unstable();
        networks.dedup();
        networks
    }
}

impl Loss {
    /// Hands `sink` the Jacobian by the `free` numbers, whose parameters must be none or all of the
    /// live ones. Rows that touch the same networks come together, in the order added, and those
    /// that end in earlier columns come first.
    pub fn jacobian(&mut self, surrogate: &Networks, free: &Free, mut sink: impl FnMut(Chunk)) {
        let mut clusters: BTreeMap<_, Vec<(usize, usize)>> = BTreeMap::new();
        for block in &self.blocks {
            #[expect(clippy::needless_range_loop, reason = "the term indexes the lines of every group")]
            for term in 0..block.names.len() {
                let networks = block.networks(term);
                let moves = |&group: &usize| self.groups[group].lines[term].weight.iter().any(|&weight| weight != 0.0);
                let cluster = clusters.entry((networks.last().copied(), networks)).or_default();
                cluster.extend(block.groups.clone().filter(moves).map(|group| (group, term)));
            }
        }
        for ((_, networks), items) in clusters {
            let mut columns: Vec<Range<usize>> = Vec::new();
            let tail = free.weight_count()..free.count();
            for range in networks.iter().map(|&network| free.columns[network].clone()).chain([tail]) {
                match columns.last_mut() {
                    Some(last) if last.end == range.start => last.end = range.end,
                    _ if range.is_empty() => {}
                    _ => columns.push(range),
                }
            }
            let width = columns.iter().map(Range::len).sum::<usize>() + 1;
            let chunks = items.len().div_ceil(CHUNK_TILES).max(1);
            for items in items.chunks(items.len().div_ceil(chunks).max(1)) {
                let (count, stride) = (items.len() * TILE, items.len() * TILE + PADDING);
                self.matrix.resize(self.matrix.len().max(stride * width), 0.0);
                let values = &mut self.matrix[..stride * width];
                let shape = (items.len(), width, TILE).strides((TILE, stride, 1));
                let mut tiles = ArrayViewMut3::from_shape(shape, &mut *values).expect("tiles do not overlap");
                let least = (items.len() / (4 * rayon::current_num_threads())).max(1);
                tiles.axis_iter_mut(Axis(0)).into_par_iter().zip(items).with_min_len(least).for_each_init(
                    || (vec![[0.0; TILE]; width], Vec::new()),
                    |(rows, scratch), (mut target, &(group, term))| {
                        let group = &self.groups[group];
                        group.jacobian(&self.blocks[group.block], term, &networks, (surrogate, free), rows, scratch);
                        for (mut column, lane) in target.rows_mut().into_iter().zip(rows) {
                            column.as_slice_mut().expect("lanes are contiguous").copy_from_slice(lane);
                        }
                    },
                );
                sink(Chunk { values, stride, count, columns: &columns });
            }
        }
    }
}

impl Group {
    /// Writes one term's weighted rows, a lane for each column of `networks`, parameter and the
    /// residual.
    fn jacobian(
        &self,
        block: &Block,
        term: usize,
        networks: &[usize],
        (surrogate, free): (&Networks, &Free),
        rows: &mut [Lane],
        scratch: &mut Vec<Lane>,
    ) {
        let line = &self.lines[term];
        let (last, live) = (rows.len() - 1, free.parameters.len());
        let plain = self.tiles.len() == 1 && self.tiles[0].taps.is_none() && block.kernels.len() == 1;
        if !plain {
            rows.fill([0.0; TILE]);
            scratch.resize(rows.len(), [0.0; TILE]);
        }
        for tile in &self.tiles {
            let lanes = if plain { &mut *rows } else { &mut scratch[..] };
            // Taps' own weights are applied as the lanes are gathered.
            let factor = match tile.taps.as_deref() {
                Some((row, _)) => from_fn(|lane| line.weight[usize::from(row[lane])]),
                None => line.weight,
            };
            let mut written = Vec::new();
            block.kernels[tile.kernel].evaluate(&tile.known, surrogate, Some(free.reach), |evaluation| {
                evaluation.clear_seeds();
                evaluation.seed(term, &factor);
                for (network, pass) in evaluation.passes() {
                    let Ok(position) = networks.binary_search(&network) else { continue };
                    let start: usize = networks[..position].iter().map(|&other| free.columns[other].len()).sum();
                    let range = start..start + free.columns[network].len();
                    let out = lanes[range.clone()].as_flattened_mut();
                    match free.is_readout() {
                        true => pass.readout_jacobian(out, TILE),
                        false => pass.jacobian(&surrogate.weights[network], out, TILE),
                    }
                    written.push(range);
                }
                let slopes = &mut lanes[last - live..last];
                slopes.fill([0.0; TILE]);
                evaluation.add_direct_slopes(term, &factor, slopes);
                evaluation.add_input_slopes(slopes);
                let value = evaluation.value(term);
                lanes[last] = from_fn(|lane| factor[lane] * value[lane]);
            });
            if !plain {
                for column in written.into_iter().flatten().chain(last - live..=last) {
                    tile.gather(&scratch[column], &mut rows[column]);
                }
            }
        }
        rows[last] = from_fn(|lane| rows[last][lane] - line.weight[lane] * line.target[lane]);
    }
}
