//! Adding terms and readings to a loss.

use std::array::from_fn;

use porepinn_network::TILE;
use porepinn_physics::{Expr, Locus, Point, Problem, Quantity, Sample, Tap};
use rayon::prelude::*;

use crate::Networks;
use crate::kernel::Kernel;
use crate::rows::{Block, Group, Line, Loss, Tile};

impl Loss {
    /// Adds the terms of a place at these points, each row with weight one. Returns the block.
    pub fn add_place(&mut self, problem: &Problem, place: usize, samples: &[Sample], networks: &Networks) -> usize {
        let terms = || problem.terms.iter().filter(|term| term.place == place);
        let exprs: Vec<_> = terms().map(|term| term.residual - term.source).collect();
        let emphasis: Vec<_> = terms().map(|term| term.emphasis).collect();
        let kernel = Kernel::new(&exprs, &emphasis, networks, &self.live);
        let place = &problem.places[place];
        let names = terms().map(|term| format!("{}: {}", place.name, term.name)).collect();
        self.add(names, vec![kernel], samples.len(), &[], networks, |row, taps| {
            let mut sample = samples[row];
            taps.push(Tap { part: 0, sample, weight: 1.0 });
            if let Locus::Periodic(_, shift) = place.locus {
                sample.point = from_fn(|axis| sample.point[axis] + shift[axis]);
                taps.push(Tap { part: 0, sample, weight: -1.0 });
            }
        })
    }

    /// Adds a quantity less its `targets` (zero if there are none), each row with weight one. Where
    /// the quantity does not exist it counts as zero. Returns the block.
    pub fn add_quantity(
        &mut self,
        problem: &Problem,
        quantity: &Quantity,
        points: &[Point],
        targets: &[f64],
        networks: &Networks,
    ) -> usize {
        let kernel = |&(_, expr): &(usize, Expr)| Kernel::new(&[expr], &[1.0.into()], networks, &self.live);
        let kernels = quantity.parts.iter().map(kernel).collect();
        self.add(
            vec![format!("readings of {}", quantity.name)],
            kernels,
            points.len(),
            targets,
            networks,
            |row, taps| {
                quantity.taps(problem, &points[row], taps);
            },
        )
    }

    fn add(
        &mut self,
        names: Vec<String>,
        kernels: Vec<Kernel>,
        count: usize,
        targets: &[f64],
        networks: &Networks,
        list_taps: impl Fn(usize, &mut Vec<Tap>) + Sync,
    ) -> usize {
        let (block, first) = (self.blocks.len(), self.groups.len());
        let group = |index: usize| {
            let rows = index * TILE..count.min((index + 1) * TILE);
            let (mut taps, mut owners) = (Vec::new(), Vec::new());
            for (lane, row) in rows.clone().enumerate() {
                list_taps(row, &mut taps);
                owners.resize(taps.len(), lane as u8);
            }
            let line = Line {
                target: from_fn(|lane| targets.get(rows.start + lane).copied().unwrap_or(0.0)),
                weight: from_fn(|lane| f64::from(lane < rows.len())),
                residual: [0.0; TILE],
            };
            Group {
                block,
                count: rows.len(),
                tiles: tiles(&kernels, &taps, &owners, rows.len(), &networks.parameters),
                lines: vec![line; names.len()],
                attention: [1.0; TILE],
            }
        };
        self.groups.par_extend((0..count.div_ceil(TILE)).into_par_iter().map(group));
        self.blocks.push(Block { names, count, kernels, groups: first..self.groups.len() });
        block
    }
}

/// Packs a group's taps into tiles, each of one part.
fn tiles(kernels: &[Kernel], taps: &[Tap], owners: &[u8], rows: usize, parameters: &[f64]) -> Vec<Tile> {
    let own_row = |(index, tap): (usize, &Tap)| {
        usize::from(owners[index]) == index && tap.weight == 1.0 && tap.part == taps[0].part
    };
    let plain = taps.len() == rows && taps.iter().enumerate().all(own_row);
    let mut tiles = Vec::new();
    for (part, kernel) in kernels.iter().enumerate() {
        let chosen: Vec<_> = (0..taps.len()).filter(|&index| taps[index].part == part).collect();
        for lanes in chosen.chunks(TILE) {
            let samples: Vec<_> = lanes.iter().map(|&index| taps[index].sample).collect();
            let row = from_fn(|lane| owners[lanes[lane.min(lanes.len() - 1)]]);
            let weight = from_fn(|lane| lanes.get(lane).map_or(0.0, |&index| taps[index].weight));
            let taps = (!plain).then(|| Box::new((row, weight)));
            tiles.push(Tile { kernel: part, known: kernel.known_columns(&samples, parameters), taps });
        }
    }
    tiles
}
