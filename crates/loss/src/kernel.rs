//! Expressions compiled against a networks's networks.

use std::collections::HashSet;
use std::sync::Mutex;

use porepinn_network::{Channels, TILE};
use porepinn_physics::expr::Tape;
use porepinn_physics::{Expr, Sample, Symbol};

use crate::channels::Carried;
use crate::workspace::Workspace;
use crate::{Lane, Networks};

/// A network as one kernel uses it.
pub(crate) struct Use {
    pub network: usize,
    pub channels: Channels,
    /// Where its inputs' channels start among the outputs of [`Kernel::jets`].
    pub first_jet: usize,
    pub inputs: usize,
    /// Whether its inputs depend on a live parameter.
    pub moving: bool,
}

/// One channel of one output of a network.
#[derive(Clone, Copy)]
pub(crate) struct Slot {
    /// Which of the kernel's [`Use`]s.
    pub used: usize,
    /// The output, counted within its network and over all networks.
    pub local: usize,
    pub output: usize,
    pub channel: usize,
}

/// Where a tape's input comes from.
#[derive(Clone, Copy)]
pub(crate) enum Source {
    /// A column that is computed once for each point.
    Known(usize),
    Parameter(usize),
    Network(Slot),
}

pub(crate) struct Program {
    pub tape: Tape,
    pub sources: Vec<Source>,
}

/// Where an expression's partial derivatives are among the outputs of [`Kernel::slopes`].
#[derive(Default)]
pub(crate) struct Partials {
    pub networks: Vec<(Slot, usize)>,
    /// For each live parameter.
    pub parameters: Vec<usize>,
}

/// Several expressions that are evaluated at the same points.
///
/// Whatever depends on neither a network nor a live parameter, such as sources and most input
/// features, is computed once for each point and kept.
pub(crate) struct Kernel {
    pub uses: Vec<Use>,
    /// Each channel of each input of each network.
    pub jets: Program,
    /// The derivative of each of those by each live parameter.
    pub jet_slopes: Program,
    /// The expressions.
    pub values: Program,
    /// The expressions, then their partial derivatives.
    pub slopes: Program,
    pub partials: Vec<Partials>,
    pub emphasis: Program,
    known: Tape,
    known_count: usize,
    pub workspaces: Vec<Mutex<Option<Workspace>>>,
}

impl Kernel {
    /// Compiles expressions of fields; `live` parameters are those that may change.
    pub fn new(exprs: &[Expr], emphasis: &[Expr], networks: &Networks, live: &[usize]) -> Self {
        let ansatz = &networks.ansatz;
        let mut exprs: Vec<_> = exprs.iter().map(|&expr| ansatz.apply(expr)).collect();
        let (mut uses, mut carried, mut jets) = (Vec::new(), Vec::new(), Vec::new());
        let is_live = |symbol: &Symbol| matches!(symbol, Symbol::Parameter(index) if live.contains(index));
        let fixed = |symbol| match symbol {
            Symbol::Parameter(index) if !is_live(&symbol) => Some(networks.parameters[index]),
            _ => None,
        };
        for (network, spec) in ansatz.networks.iter().enumerate() {
            if let Some(found) = Carried::find(&mut exprs, &spec.outputs, fixed) {
                uses.push(Use {
                    network,
                    channels: found.channels(),
                    first_jet: jets.len(),
                    inputs: spec.inputs.len(),
                    moving: Expr::symbols(&spec.inputs).iter().any(is_live),
                });
                jets.extend(spec.inputs.iter().flat_map(|&input| found.jet(input)));
                carried.push(found);
            }
        }
        let slot = |symbol| {
            let Symbol::Output(output, order) = symbol else { return None };
            let network = ansatz.owner(output);
            let used = uses.partition_point(|other: &Use| other.network < network);
            let local = output - ansatz.networks[network].outputs.start;
            Some(Slot { used, local, output, channel: carried[used].channel(order) })
        };
        let by_parameters = |expr: Expr| live.iter().map(move |&index| expr.partial(Symbol::Parameter(index)));
        let mut slopes = exprs.clone();
        let mut partials = Vec::new();
        for &expr in &exprs {
            let mut found = Partials::default();
            for symbol in Expr::symbols(&[expr]) {
                if let Some(slot) = slot(symbol) {
                    found.networks.push((slot, slopes.len()));
                    slopes.push(expr.partial(symbol));
                }
            }
            found.parameters = (slopes.len()..slopes.len() + live.len()).collect();
            slopes.extend(by_parameters(expr));
            partials.push(found);
        }
        let jet_slopes: Vec<_> = jets.iter().copied().flat_map(by_parameters).collect();

        let mut known = Vec::new();
        let mut program = |outputs: &[Expr]| {
            let mut changing = HashSet::new();
            for expr in Expr::walk(outputs, |_| false) {
                let leaf = expr.as_symbol().is_some_and(|symbol| is_live(&symbol) || slot(symbol).is_some());
                if leaf || expr.node().operands().any(|operand| changing.contains(&operand)) {
                    changing.insert(expr);
                }
            }
            let tape = Tape::with_known(outputs, |expr| !changing.contains(&expr));
            let source = |&input: &Expr| match (input.as_symbol(), input.as_symbol().and_then(slot)) {
                (_, Some(slot)) => Source::Network(slot),
                (Some(Symbol::Parameter(index)), _) => Source::Parameter(index),
                _ => Source::Known(known.iter().position(|&other| other == input).unwrap_or_else(|| {
                    known.push(input);
                    known.len() - 1
                })),
            };
            Program { sources: tape.inputs().iter().map(source).collect(), tape }
        };
        Self {
            jets: program(&jets),
            jet_slopes: program(&jet_slopes),
            values: program(&exprs),
            slopes: program(&slopes),
            emphasis: program(emphasis),
            known: Tape::new(&known),
            known_count: known.len(),
            partials,
            uses,
            workspaces: (0..=rayon::current_num_threads()).map(|_| Mutex::new(None)).collect(),
        }
    }

    /// The known columns at up to a tile of points; the last point fills the spare lanes.
    pub fn known_columns(&self, samples: &[Sample], parameters: &[f64]) -> Vec<Lane> {
        let mut registers = vec![[0.0; TILE]; self.known.registers()];
        for (register, input) in registers.iter_mut().zip(self.known.inputs()) {
            *register = std::array::from_fn(|lane| {
                let sample = &samples[lane.min(samples.len() - 1)];
                match input.as_symbol() {
                    Some(Symbol::Coordinate(axis)) => sample.point[axis],
                    Some(Symbol::Normal(axis)) => sample.normal[axis],
                    Some(Symbol::Tangent(which, axis)) => sample.tangents()[which][axis],
                    Some(Symbol::Parameter(index)) => parameters[index],
                    _ => f64::NAN,
                }
            });
        }
        self.known.run(&mut registers);
        (0..self.known_count).map(|column| registers[self.known.output(column)]).collect()
    }
}
