//! Reverse passes: the gradient of the loss, and the Jacobian's transpose times a vector.

use std::array::from_fn;

use porepinn_network::TILE;
use rayon::prelude::*;

use crate::rows::{Block, Group, Line, Loss, Tile};
use crate::workspace::Evaluation;
use crate::{Free, Lane, Networks};

/// Each thread gets several shares of the work, so that a slow one holds nobody up.
const SHARES_PER_THREAD: usize = 4;

impl Loss {
    /// Computes every residual, adds the loss's gradient by the `free` numbers to `gradient`, and
    /// returns the loss. All layers must be free.
    pub fn gradient(&mut self, networks: &Networks, free: &Free, gradient: &mut [f64]) -> f64 {
        self.reverse(networks, free, gradient, |_, line, attention| {
            let weighted = line.weighted();
            from_fn(|lane| 2.0 * attention[lane] * weighted[lane])
        });
        self.total()
    }

    /// Adds Jᵀ `vector` to `out`, where J is the Jacobian of the list of weighted residuals.
    pub fn pull(&mut self, networks: &Networks, free: &Free, vector: &[f64], out: &mut [f64]) {
        self.reverse(networks, free, out, |index, _, _| from_fn(|lane| vector[index * TILE + lane]));
    }

    /// The work is dealt into a fixed number of shares that are summed in order, so the result does
    /// not depend on which thread did what.
    fn reverse(
        &mut self,
        networks: &Networks,
        free: &Free,
        out: &mut [f64],
        adjoint: impl Fn(usize, &Line, &Lane) -> Lane + Sync,
    ) {
        let count = (SHARES_PER_THREAD * rayon::current_num_threads()).min(self.groups.len());
        let mut shares: Vec<Vec<_>> = (0..count).map(|_| Vec::new()).collect();
        let mut line = 0;
        for (index, group) in self.groups.iter_mut().enumerate() {
            line += group.lines.len();
            shares[index % count].push((line - group.lines.len(), group));
        }
        self.gradients.resize(count, Vec::new());
        let blocks = &self.blocks;
        shares.into_par_iter().zip(&mut self.gradients).with_max_len(1).for_each(|(share, sum)| {
            sum.clear();
            sum.resize(free.count(), 0.0);
            for (first, group) in share {
                let adjoint = |term, line: &Line, attention: &Lane| adjoint(first + term, line, attention);
                group.reverse(&blocks[group.block], networks, free, sum, adjoint);
            }
        });
        for sum in &self.gradients {
            out.iter_mut().zip(sum).for_each(|(total, part)| *total += part);
        }
    }
}

impl Group {
    fn reverse(
        &mut self,
        block: &Block,
        networks: &Networks,
        free: &Free,
        sum: &mut [f64],
        adjoint: impl Fn(usize, &Line, &Lane) -> Lane,
    ) {
        // A row that spans tiles must be complete before any of them can be seeded.
        let single = self.tiles.len() == 1;
        if single {
            self.start_residuals()
        } else {
            self.update_residuals(block, networks)
        }
        let mut slopes = vec![[0.0; TILE]; free.parameters.len()];
        let mut back = |tile: &Tile, evaluation: &mut Evaluation| {
            if single {
                Self::add_values(&mut self.lines, tile, evaluation);
            }
            evaluation.clear_seeds();
            for (term, line) in self.lines.iter().enumerate() {
                let adjoint = adjoint(term, line, &self.attention);
                let factor = tile.scatter(&from_fn(|lane| adjoint[lane] * line.weight[lane]));
                evaluation.seed(term, &factor);
                evaluation.add_direct_slopes(term, &factor, &mut slopes);
            }
            for (network, pass) in evaluation.passes() {
                pass.backward(&networks.weights[network], &mut sum[free.columns[network].clone()]);
            }
            evaluation.add_input_slopes(&mut slopes);
        };
        for tile in &self.tiles {
            let kernel = &block.kernels[tile.kernel];
            kernel.evaluate(&tile.known, networks, Some(free.reach), |evaluation| back(tile, evaluation));
        }
        for (total, slope) in sum[free.weight_count()..].iter_mut().zip(slopes) {
            *total += slope.iter().sum::<f64>();
        }
    }
}
