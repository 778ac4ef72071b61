//! Expressions of the coordinates alone, compiled for values and for bounds.

use porepinn_physics::expr::{Interval, Tape};
use porepinn_physics::{Expr, Point, Symbol};

use crate::Bounds;

#[derive(Clone, Debug)]
pub(crate) struct Formulas {
    pub exprs: Vec<Expr>,
    tape: Tape,
}

/// The axes that an expression depends on, if it depends on nothing else.
pub(crate) fn axes_of(expr: Expr) -> Option<Vec<usize>> {
    let axis = |symbol| if let Symbol::Coordinate(axis) = symbol { Some(axis) } else { None };
    Expr::symbols(&[expr]).into_iter().map(axis).collect()
}

fn axis(input: Expr) -> usize {
    if let Some(Symbol::Coordinate(axis)) = input.as_symbol() { axis } else { 0 }
}

impl Formulas {
    pub fn new(exprs: Vec<Expr>) -> Self {
        Self { tape: Tape::new(&exprs), exprs }
    }

    pub fn at(&self, point: &Point) -> impl Iterator<Item = f64> {
        let mut registers = vec![[0.0]; self.tape.registers()];
        registers.iter_mut().zip(self.tape.inputs()).for_each(|(register, &input)| register[0] = point[axis(input)]);
        self.tape.run(&mut registers);
        (0..self.exprs.len()).map(move |index| registers[self.tape.output(index)][0])
    }

    /// Whether each is positive.
    pub fn signs(&self, point: &Point) -> impl Iterator<Item = bool> {
        self.at(point).map(|value| value > 0.0)
    }

    pub fn over(&self, bounds: &Bounds) -> Vec<Interval> {
        let registers = self.tape.bound(|input| bounds.range(axis(input)));
        (0..self.exprs.len()).map(|index| registers[self.tape.output(index)]).collect()
    }
}

impl Default for Formulas {
    fn default() -> Self {
        Self::new(Vec::new())
    }
}
