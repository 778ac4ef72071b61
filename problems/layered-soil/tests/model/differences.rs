//! An independent solver: finite volumes in depth, and backward Euler with Richardson's
//! extrapolation in time. It follows the load itself, with no superposition. Everything is in SI.

use std::f64::consts::{LN_10, PI};

const CELLS_PER_LAYER: usize = 500;
const STEPS_PER_INTERVAL: u32 = 300;

#[derive(Clone, Copy, Default)]
pub struct Layer {
    pub thickness: f64,
    pub cv: f64,
    pub mv: f64,
    /// η/m_v.
    pub relief: f64,
    pub creep: f64,
}

#[derive(Default)]
pub struct Column {
    pub layers: Vec<Layer>,
    pub closed_below: bool,
    /// The corners of the load's graph, from no load at time zero; a step is two at one time.
    pub load: Vec<(f64, f64)>,
    pub creep_time: f64,
    /// If given, the top drains continuously at this rate, and the load must be one instant step.
    pub top_rate: Option<f64>,
}

impl Column {
    /// Each cell's middle, width and layer. Cells are thinner toward the faces of a layer.
    pub fn cells(&self) -> Vec<(f64, f64, Layer)> {
        let (mut top, mut cells) = (0.0, Vec::new());
        for &layer in &self.layers {
            let edge = |index| top + layer.thickness * (1.0 - (PI * index as f64 / CELLS_PER_LAYER as f64).cos()) / 2.0;
            cells.extend((0..CELLS_PER_LAYER).map(|i| ((edge(i) + edge(i + 1)) / 2.0, edge(i + 1) - edge(i), layer)));
            top += layer.thickness;
        }
        cells
    }

    /// The load just before a time, and the creep strain over c_s that it has caused.
    fn loading(&self, time: f64) -> (f64, f64) {
        let log = |start: f64| ((time - start).max(0.0) / self.creep_time).ln_1p();
        let integral = |start: f64| (self.creep_time + (time - start).max(0.0)) * log(start) - (time - start).max(0.0);
        let (mut load, mut creep) = (0.0, 0.0);
        for (&(start, from), &(end, to)) in self.load.iter().zip(&self.load[1..]).filter(|pair| pair.0.0 < time) {
            load += (to - from) * ((time - start) / (end - start)).min(1.0);
            creep +=
                (to - from) * if end > start { (integral(start) - integral(end)) / (end - start) } else { log(start) };
        }
        (load, creep / LN_10)
    }

    /// The pressure in each cell, and then the settlement.
    pub fn solve(&self, time: f64) -> Vec<f64> {
        let [coarse, fine] = [1, 2].map(|factor| self.march(time, factor * STEPS_PER_INTERVAL));
        fine.iter().zip(coarse).map(|(fine, coarse)| 2.0 * fine - coarse).collect()
    }

    fn march(&self, time: f64, steps: u32) -> Vec<f64> {
        let mut corners: Vec<_> = self.load.iter().map(|corner| corner.0).filter(|&corner| corner < time).collect();
        corners.push(time);
        corners.dedup();
        let cells = self.cells();
        let (mut pressure, mut before) = (vec![0.0; cells.len()], 0.0);
        for (start, end) in corners.iter().zip(&corners[1..]) {
            for step in 1..=steps {
                let now = (start + (end - start) * (f64::from(step) / f64::from(steps)).powi(3)).min(*end);
                self.step(&cells, &mut pressure, before, now);
                before = now;
            }
        }
        let (load, creep) = self.loading(time);
        let shortening =
            |(&(_, width, layer), u): (&(f64, f64, Layer), &f64)| width * (layer.mv * (load - u) + layer.creep * creep);
        pressure.push(cells.iter().zip(&pressure).map(shortening).sum());
        pressure
    }

    fn step(&self, cells: &[(f64, f64, Layer)], pressure: &mut [f64], before: f64, now: f64) {
        let (span, (old_load, old_creep), (load, creep)) = (now - before, self.loading(before), self.loading(now));
        let resistance = |index: usize| match cells.get(index) {
            Some(&(_, width, layer)) => width / (2.0 * layer.cv * layer.mv),
            None if self.closed_below => f64::INFINITY,
            None => 0.0,
        };
        // Elimination leaves each pressure as a value plus a share of the one below.
        let mut rows = vec![(self.top_rate.map_or(0.0, |rate| load * (-rate * now).exp()), 0.0)];
        let mut above = span / resistance(0);
        for (index, &(_, width, layer)) in cells.iter().enumerate() {
            let (below, (value, share)) = (span / (resistance(index) + resistance(index + 1)), rows[index]);
            let held = width * (layer.mv * (pressure[index] + load - old_load) + layer.creep * (creep - old_creep));
            let pivot = width * layer.mv * (1.0 + span * layer.relief) + above * (1.0 - share) + below;
            rows.push(((held + above * value) / pivot, below / pivot));
            above = below;
        }
        let mut next = 0.0;
        for (pressure, (value, share)) in pressure.iter_mut().zip(&rows[1..]).rev() {
            next = value + share * next;
            *pressure = next;
        }
    }
}
