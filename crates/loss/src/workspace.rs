//! A kernel's passes over one tile, in one thread's scratch space.

use std::array::from_fn;
use std::sync::PoisonError;

use porepinn_network::{Pass, Reach, TILE};

use crate::kernel::{Kernel, Program, Source};
use crate::{Lane, Networks};

/// The wave number, in a network's own inputs, of the variation by which rows are scaled.
const TYPICAL_WAVE: f64 = 2.0;

pub(crate) struct Workspace {
    passes: Vec<Pass>,
    jets: Vec<Lane>,
    values: Vec<Lane>,
    spare: Vec<Lane>,
}

/// A kernel at one tile, after its forward pass.
pub(crate) struct Evaluation<'a> {
    kernel: &'a Kernel,
    program: &'a Program,
    known: &'a [Lane],
    networks: &'a Networks,
    space: &'a mut Workspace,
}

impl Program {
    fn run(&self, registers: &mut Vec<Lane>, known: &[Lane], passes: &[Pass], networks: &Networks) {
        registers.resize(registers.len().max(self.tape.registers()), [0.0; TILE]);
        for (register, source) in registers.iter_mut().zip(&self.sources) {
            *register = match *source {
                Source::Known(column) => known[column],
                Source::Parameter(index) => [networks.parameters[index]; TILE],
                Source::Network(slot) => {
                    let scale = networks.scales[slot.output];
                    let offset = if slot.channel == 0 { scale.offset } else { 0.0 };
                    let raw = passes[slot.used].output(slot.local, slot.channel);
                    from_fn(|lane| offset + scale.size * raw[lane])
                }
            };
        }
        self.tape.run(registers);
    }
}

impl Kernel {
    /// Runs the networks and the expressions, and hands the result to `then`. With `slopes`, it can be
    /// differentiated by the live parameters and the weights within that reach.
    pub fn evaluate<T>(
        &self,
        known: &[Lane],
        networks: &Networks,
        slopes: Option<Reach>,
        then: impl FnOnce(&mut Evaluation) -> T,
    ) -> T {
        let thread = rayon::current_thread_index().map_or(0, |index| index + 1) % self.workspaces.len();
        let mut guard = self.workspaces[thread].lock().unwrap_or_else(PoisonError::into_inner);
        let space = guard.get_or_insert_with(|| Workspace {
            passes: (self.uses.iter())
                .map(|used| Pass::new(&networks.architectures[used.network], &used.channels))
                .collect(),
            jets: Vec::new(),
            values: Vec::new(),
            spare: Vec::new(),
        });
        self.jets.run(&mut space.jets, known, &[], networks);
        for (used, pass) in self.uses.iter().zip(&mut space.passes) {
            let channels = used.channels.count();
            for jet in 0..used.inputs * channels {
                *pass.input_mut(jet / channels, jet % channels) =
                    space.jets[self.jets.tape.output(used.first_jet + jet)];
            }
            let least = if used.moving { Reach::Hidden } else { Reach::Readout };
            pass.forward(&networks.weights[used.network], slopes.map_or(Reach::Readout, |reach| reach.max(least)));
        }
        let program = if slopes.is_some() { &self.slopes } else { &self.values };
        program.run(&mut space.values, known, &space.passes, networks);
        then(&mut Evaluation { kernel: self, program, known, networks, space })
    }
}

impl Evaluation<'_> {
    pub fn value(&self, expr: usize) -> &Lane {
        &self.space.values[self.program.tape.output(expr)]
    }

    pub fn clear_seeds(&mut self) {
        self.space.passes.iter_mut().for_each(Pass::clear_seeds);
    }

    /// Adds `factor` times an expression to what the reverse passes differentiate.
    pub fn seed(&mut self, expr: usize, factor: &Lane) {
        for &(slot, output) in &self.kernel.partials[expr].networks {
            let (partial, size) = (*self.value(output), self.networks.scales[slot.output].size);
            let seed = self.space.passes[slot.used].seed_mut(slot.local, slot.channel);
            *seed = from_fn(|lane| seed[lane] + factor[lane] * size * partial[lane]);
        }
    }

    /// Each network's number and pass.
    pub fn passes(&mut self) -> impl Iterator<Item = (usize, &mut Pass)> {
        self.kernel.uses.iter().map(|used| used.network).zip(&mut self.space.passes)
    }

    /// Adds `factor` times an expression's own derivative by each live parameter.
    pub fn add_direct_slopes(&self, expr: usize, factor: &Lane, slopes: &mut [Lane]) {
        for (slope, &output) in slopes.iter_mut().zip(&self.kernel.partials[expr].parameters) {
            let partial = self.value(output);
            *slope = from_fn(|lane| slope[lane] + factor[lane] * partial[lane]);
        }
    }

    /// Adds what is seeded, differentiated by each live parameter through the networks' inputs.
    pub fn add_input_slopes(&mut self, slopes: &mut [Lane]) {
        let (kernel, space, live) = (self.kernel, &mut *self.space, slopes.len());
        if live == 0 || !kernel.uses.iter().any(|used| used.moving) {
            return;
        }
        kernel.jet_slopes.run(&mut space.spare, self.known, &[], self.networks);
        for (used, pass) in kernel.uses.iter().zip(&mut space.passes).filter(|entry| entry.0.moving) {
            pass.pull_inputs(&self.networks.weights[used.network]);
            let channels = used.channels.count();
            for jet in 0..used.inputs * channels {
                let adjoint = pass.input_adjoint(jet / channels, jet % channels);
                for (parameter, slope) in slopes.iter_mut().enumerate() {
                    let moved = &space.spare[kernel.jet_slopes.tape.output((used.first_jet + jet) * live + parameter)];
                    *slope = from_fn(|lane| slope[lane] + adjoint[lane] * moved[lane]);
                }
            }
        }
    }

    pub fn emphasis(&mut self, expr: usize) -> Lane {
        let (program, space) = (&self.kernel.emphasis, &mut *self.space);
        program.run(&mut space.spare, self.known, &space.passes, self.networks);
        space.spare[program.tape.output(expr)]
    }

    /// Adds, for each output of a network, the square of how far an expression moves when that
    /// output varies smoothly by its own size.
    pub fn sensitivities(&self, expr: usize, mut add: impl FnMut(usize, Lane)) {
        for &(slot, output) in &self.kernel.partials[expr].networks {
            let used = &self.kernel.uses[slot.used];
            let channels = &used.channels;
            let length = |channel: usize| -> Lane {
                let jet = |input| used.first_jet + input * channels.count() + channel;
                let at = |input, lane: usize| self.space.jets[self.kernel.jets.tape.output(jet(input))][lane];
                from_fn(|lane| TYPICAL_WAVE * (0..used.inputs).map(|i| at(i, lane).powi(2)).sum::<f64>().sqrt())
            };
            let mut reach = if slot.channel == 0 { [1.0; TILE] } else { length(slot.channel) };
            if let Some(second) = slot.channel.checked_sub(1 + channels.first) {
                for &(i, j) in &channels.second[second] {
                    let (a, b) = (length(1 + i), length(1 + j));
                    reach = from_fn(|lane| reach[lane] + a[lane] * b[lane]);
                }
            }
            let (partial, size) = (self.value(output), self.networks.scales[slot.output].size);
            add(slot.output, from_fn(|lane| (partial[lane] * size * reach[lane]).powi(2)));
        }
    }
}
