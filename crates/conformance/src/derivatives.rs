//! Trial functions, derivatives and linearisations, on smooth stand-ins for the networks.

use porepinn_physics::{Expr, Inputs, Problem, Sample, Symbol, Term, value_at};

use crate::estimate::Estimate;
use crate::oracle;
use crate::subject::Subject;

/// The points along each axis of the grid on which trial functions must be finite.
const GRID: usize = 3;

pub(crate) fn check(subject: &Subject) -> Result<(), String> {
    let trials = trials(&subject.problem);
    for (field, &trial) in subject.problem.fields.iter().zip(&trials) {
        let grid = subject.problem.grid(field.region, GRID);
        if let Some(point) = grid.iter().find(|point| !value_at(trial, point, subject.values()).is_finite()) {
            return Err(format!(
                "the trial function of `{}`, or an input of its network, is not finite at {}",
                field.name,
                subject.point_text(point)
            ));
        }
    }
    subject.problem.terms.iter().try_for_each(|term| check_term(subject, term, &trials))
}

/// Each field's trial function, with a small wave in place of each output of a network.
fn trials(problem: &Problem) -> Vec<Expr> {
    let ansatz = problem.ansatz(Inputs::Tailored);
    let wave = |output: usize| {
        let inputs = ansatz.networks[ansatz.owner(output)].inputs.iter().zip(output + 1..);
        let phase: Expr = inputs.map(|(&input, index)| (1.0 + 0.5 * (index as f64).sin()) * input).sum();
        0.1 * (phase + (output + 1) as f64).sin()
    };
    let stand_in = |symbol| match symbol {
        Symbol::Output(output, order) => Some(wave(output).derivative(order)),
        _ => None,
    };
    ansatz.trials.iter().map(|trial| trial.substitute(stand_in)).collect()
}

fn check_term(subject: &Subject, term: &Term, trials: &[Expr]) -> Result<(), String> {
    let name = |symbol: Symbol| subject.problem.text(symbol.into());
    let symbols = Expr::symbols(&[term.residual]);
    let field = |&symbol: &Symbol| match symbol {
        Symbol::Field(index, order) => Some((symbol, trials[index], order, trials[index].derivative(order))),
        _ => None,
    };
    let fields: Vec<_> = symbols.iter().filter_map(field).collect();
    let varies = |symbol: &&Symbol| matches!(symbol, Symbol::Field(..) | Symbol::Parameter(_));
    let slopes: Vec<_> = symbols.iter().filter(varies).map(|&symbol| (symbol, term.residual.partial(symbol))).collect();
    subject.at_points(term, |sample: &Sample| {
        let given = |symbol| subject.given(symbol, sample);
        let mut state = Vec::new();
        for &(symbol, trial, order, symbolic) in &fields {
            let expected = oracle::derivative(trial, &oracle::coordinates(order), given);
            let value = compare(symbolic, given, expected).map_err(|failure| format!("{} {failure}", name(symbol)))?;
            state.push((symbol, value));
        }
        let value =
            |symbol| state.iter().find(|entry| entry.0 == symbol).map_or_else(|| given(symbol), |entry| entry.1);
        for (what, expr) in [("residual", term.residual), ("source", term.source), ("emphasis", term.emphasis)] {
            compare(expr, value, oracle::derivative(expr, &[], value))
                .map_err(|failure| format!("its {what} {failure}"))?;
        }
        slopes.iter().try_for_each(|&(symbol, slope)| {
            let compared = compare(slope, value, oracle::derivative(term.residual, &[symbol], value));
            compared.map(drop).map_err(|failure| format!("its derivative by {} {failure}", name(symbol)))
        })
    })
}

/// The value of `expr`, which must be finite, and `expected` unless the oracle overflowed.
fn compare(expr: Expr, value: impl Fn(Symbol) -> f64 + Copy, expected: f64) -> Result<f64, String> {
    let found = Estimate { value: expr.evaluate(value), ..Estimate::of(expr, |symbol| value(symbol).into()) };
    if !found.value.is_finite() {
        Err(format!("is {}, which is not finite", found.value))
    } else if expected.is_finite() && !found.agrees_with(expected) {
        Err(format!("is {:e} where `autodiff` gives {expected:e}", found.value))
    } else {
        Ok(found.value)
    }
}
