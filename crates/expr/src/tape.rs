//! Evaluation of many expressions over a tile of points.

use std::array::from_fn;
use std::collections::HashMap;

use crate::{Binary, Expr, Interval, Node, Unary};

#[derive(Clone, Copy, Debug)]
enum Instruction {
    Constant(f64),
    Negate(usize),
    Unary(Unary, usize),
    Binary(Binary, usize, usize),
}

/// Expressions flattened to a list of instructions, with shared parts computed once.
///
/// It works on registers of `N` lanes. The caller fills the first registers with the
/// [inputs](Self::inputs), in order, then [runs](Self::run) it and reads the
/// [outputs](Self::output).
#[derive(Clone, Debug)]
pub struct Tape {
    inputs: Vec<Expr>,
    instructions: Vec<Instruction>,
    outputs: Vec<usize>,
}

impl Tape {
    /// A tape whose inputs are the symbols of `outputs`.
    pub fn new(outputs: &[Expr]) -> Self {
        Self::with_known(outputs, |_| false)
    }

    /// A tape that also takes each largest `known` part of `outputs` as an input.
    pub fn with_known(outputs: &[Expr], known: impl Fn(Expr) -> bool) -> Self {
        let is_input = |expr: Expr| expr.as_symbol().is_some() || (expr.as_constant().is_none() && known(expr));
        let nodes = Expr::walk(outputs, is_input);
        let (inputs, steps): (Vec<_>, Vec<_>) = nodes.iter().partition(|&&expr| is_input(expr));
        let register: HashMap<Expr, usize> = inputs.iter().chain(&steps).copied().zip(0..).collect();
        let instruction = |expr: &Expr| match expr.node() {
            Node::Constant(value) => Instruction::Constant(value),
            Node::Symbol(_) => unreachable!("symbols are inputs"),
            Node::Negate(a) => Instruction::Negate(register[&a]),
            Node::Unary(function, a) => Instruction::Unary(function, register[&a]),
            Node::Binary(operation, a, b) => Instruction::Binary(operation, register[&a], register[&b]),
        };
        Self {
            instructions: steps.iter().map(instruction).collect(),
            outputs: outputs.iter().map(|output| register[output]).collect(),
            inputs,
        }
    }

    /// What the caller must put in the first registers.
    pub fn inputs(&self) -> &[Expr] {
        &self.inputs
    }

    /// The number of registers that a run needs.
    pub fn registers(&self) -> usize {
        self.inputs.len() + self.instructions.len()
    }

    /// The register that holds an output after a run.
    pub fn output(&self, index: usize) -> usize {
        self.outputs[index]
    }

    /// Bounds on every register, given those of the inputs.
    pub fn bound(&self, input: impl Fn(Expr) -> Interval) -> Vec<Interval> {
        let mut registers: Vec<_> = self.inputs.iter().copied().map(input).collect();
        for &instruction in &self.instructions {
            registers.push(match instruction {
                Instruction::Constant(value) => value.into(),
                Instruction::Negate(a) => -registers[a],
                Instruction::Unary(function, a) => registers[a].apply(function),
                Instruction::Binary(Binary::Multiply, a, b) if a == b => {
                    registers[a].combine(Binary::Power, 2.0.into())
                }
                Instruction::Binary(operation, a, b) => registers[a].combine(operation, registers[b]),
            });
        }
        registers
    }

    /// Computes the outputs.
    pub fn run<const N: usize>(&self, registers: &mut [[f64; N]]) {
        for (target, &instruction) in (self.inputs.len()..).zip(&self.instructions) {
            registers[target] = match instruction {
                Instruction::Constant(value) => [value; N],
                Instruction::Negate(a) => registers[a].map(|a| -a),
                Instruction::Unary(function, a) => registers[a].map(|a| function.apply(a)),
                Instruction::Binary(operation, a, b) => {
                    let (a, b) = (&registers[a], &registers[b]);
                    // Choosing the operation outside the loop lets the common ones vectorise.
                    match operation {
                        Binary::Add => from_fn(|lane| a[lane] + b[lane]),
                        Binary::Subtract => from_fn(|lane| a[lane] - b[lane]),
                        Binary::Multiply => from_fn(|lane| a[lane] * b[lane]),
                        Binary::Divide => from_fn(|lane| a[lane] / b[lane]),
                        _ => from_fn(|lane| operation.apply(a[lane], b[lane])),
                    }
                }
            };
        }
    }
}
