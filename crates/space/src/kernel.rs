//! Expressions of outputs, compiled to give values and partial derivatives at many points.

use std::array::from_fn;

use porepinn_physics::expr::Tape;
use porepinn_physics::{Expr, Point, Sample, Symbol};

use crate::window::Jet;

/// The points that a tape takes at a time.
const LANES: usize = 16;

/// Where expressions are evaluated. A normal's last part is along time.
pub(crate) struct At<'a> {
    pub points: &'a [Point],
    pub normals: &'a [Point],
    pub parameters: &'a [f64],
}

pub(crate) struct Program {
    tape: Tape,
    /// Each input, with its place among the jets if it is one.
    inputs: Vec<(Option<Symbol>, Option<usize>)>,
    count: usize,
}

impl Program {
    pub fn new(exprs: &[Expr], jets: &[Symbol]) -> Self {
        let tape = Tape::new(exprs);
        let source = |input: &Expr| (input.as_symbol(), jets.iter().position(|&jet| input.as_symbol() == Some(jet)));
        Self { inputs: tape.inputs().iter().map(source).collect(), tape, count: exprs.len() }
    }

    pub fn run(&self, at: &At, jets: &[Vec<f64>]) -> Vec<Vec<f64>> {
        let (total, mut registers) = (at.points.len(), vec![[0.0; LANES]; self.tape.registers()]);
        let mut outputs: Vec<_> = (0..self.count).map(|_| Vec::with_capacity(total)).collect();
        for first in (0..total).step_by(LANES) {
            let rows: [usize; LANES] = from_fn(|lane| (first + lane).min(total - 1));
            let normal = |row: usize| at.normals.get(row).copied().unwrap_or_default();
            for (register, input) in registers.iter_mut().zip(&self.inputs) {
                *register = match *input {
                    (_, Some(jet)) => rows.map(|row| jets[jet][row]),
                    (Some(Symbol::Coordinate(axis)), _) => rows.map(|row| at.points[row][axis]),
                    (Some(Symbol::Parameter(index)), _) => [at.parameters[index]; LANES],
                    (Some(Symbol::Normal(axis)), _) => rows.map(|row| normal(row)[axis]),
                    (Some(Symbol::Tangent(which, axis)), _) => rows.map(|row| {
                        Sample { point: at.points[row], normal: from_fn(|axis| normal(row)[axis]) }.tangents()[which]
                            [axis]
                    }),
                    _ => [f64::NAN; LANES],
                };
            }
            self.tape.run(&mut registers);
            for (index, output) in outputs.iter_mut().enumerate() {
                output.extend_from_slice(&registers[self.tape.output(index)][..LANES.min(total - first)]);
            }
        }
        outputs
    }
}

/// Several expressions that are evaluated at the same points.
pub(crate) struct Kernel {
    pub jets: Vec<Jet>,
    pub values: Program,
    /// The expressions, then their partial derivatives.
    pub slopes: Program,
    /// For each expression: the jets that it has, each with the place of its derivative by that.
    pub partials: Vec<Vec<(usize, usize)>>,
    pub is_linear: bool,
}

pub(crate) fn jets_of(expr: Expr) -> impl Iterator<Item = Symbol> {
    Expr::symbols(&[expr]).into_iter().filter(|symbol| matches!(symbol, Symbol::Output(..)))
}

impl Kernel {
    /// Outputs numbered from `outputs` on are those of the far side of a face.
    pub fn new(exprs: &[Expr], outputs: usize) -> Self {
        let (mut slopes, mut symbols, mut partials) = (exprs.to_vec(), Vec::new(), Vec::new());
        for &expr in exprs {
            let add = |symbol| {
                symbols.extend((!symbols.contains(&symbol)).then_some(symbol));
                slopes.push(expr.partial(symbol));
                (symbols.iter().position(|&known| known == symbol).unwrap_or(0), slopes.len() - 1)
            };
            partials.push(jets_of(expr).map(add).collect());
        }
        let jet = |symbol: &Symbol| match *symbol {
            Symbol::Output(index, order) => Some(Jet { side: index / outputs, output: index % outputs, order }),
            _ => None,
        };
        Self {
            jets: symbols.iter().filter_map(jet).collect(),
            values: Program::new(exprs, &symbols),
            slopes: Program::new(&slopes, &symbols),
            is_linear: slopes[exprs.len()..].iter().all(|&slope| jets_of(slope).next().is_none()),
            partials,
        }
    }

    /// An expression's derivatives by the jets of one output on one side.
    pub fn slopes_by<'a>(
        &'a self,
        expr: usize,
        (side, output): (usize, usize),
        slopes: &'a [Vec<f64>],
    ) -> impl Iterator<Item = (porepinn_physics::expr::Order, &'a [f64])> {
        let own = self.partials[expr]
            .iter()
            .filter(move |(jet, _)| (self.jets[*jet].side, self.jets[*jet].output) == (side, output));
        own.map(|&(jet, slope)| (self.jets[jet].order, &slopes[slope][..]))
    }
}
