//! Residuals against networks that are written out as expressions and differentiated symbolically.

use std::array::from_fn;

use porepinn_loss::Networks;
use porepinn_physics::{Expr, Locus, Sample, Symbol};

use crate::fixtures::{Fixture, LAYERS, PLATES, RODS, UNKNOWN, assert_close, wiggle};

/// Every output of tanh networks with fixed slopes.
fn outputs(surrogate: &Networks) -> Vec<Expr> {
    let mut outputs = Vec::new();
    for (network, architecture) in surrogate.architectures.iter().enumerate() {
        let mut units = surrogate.ansatz.networks[network].inputs.clone();
        for layer in 0..=architecture.hidden.len() {
            let unit = |weights: &[f64]| {
                let sum = units.iter().zip(weights).map(|(&unit, &weight)| unit * weight).sum::<Expr>();
                let sum = sum + weights[units.len()];
                if layer < architecture.hidden.len() { sum.tanh() } else { sum }
            };
            units = surrogate.weights[network][architecture.layer(layer)].chunks(units.len() + 1).map(unit).collect();
        }
        outputs.extend(units);
    }
    outputs.into_iter().zip(&surrogate.scales).map(|(output, scale)| scale.offset + scale.size * output).collect()
}

/// An expression of fields, as a function of the point.
fn written_out(expr: Expr, surrogate: &Networks) -> impl Fn(&Sample) -> f64 {
    let outputs = outputs(surrogate);
    let expr = surrogate.ansatz.apply(expr).substitute(|symbol| match symbol {
        Symbol::Output(output, order) => Some(outputs[output].derivative(order)),
        _ => None,
    });
    move |sample| {
        expr.evaluate(|symbol| match symbol {
            Symbol::Coordinate(axis) => sample.point[axis],
            Symbol::Normal(axis) => sample.normal[axis],
            Symbol::Parameter(index) => surrogate.parameters[index],
            _ => f64::NAN,
        })
    }
}

/// Each fixture, with its fitted parameters moved since its loss was made.
fn evaluated() -> [(Fixture, porepinn_loss::Loss); 4] {
    [PLATES, LAYERS, RODS, UNKNOWN].map(|case| {
        let mut fixture = Fixture::plain(case);
        let mut loss = fixture.loss();
        fixture.problem.fitted().into_iter().for_each(|index| fixture.surrogate.parameters[index] *= 1.1);
        loss.evaluate(&fixture.surrogate);
        (fixture, loss)
    })
}

#[test]
fn terms_match_their_written_out_form() {
    for (fixture, loss) in evaluated() {
        for (block, place) in fixture.problem.places.iter().enumerate() {
            for (index, term) in fixture.problem.terms.iter().filter(|term| term.place == block).enumerate() {
                let value = written_out(term.residual - term.source, &fixture.surrogate);
                let row = |sample: &Sample| match place.locus {
                    Locus::Periodic(_, shift) => {
                        value(sample)
                            - value(&Sample { point: from_fn(|axis| sample.point[axis] + shift[axis]), ..*sample })
                    }
                    _ => value(sample),
                };
                let expected: Vec<_> = fixture.samples(block).iter().map(row).collect();
                assert_close(&term.name, &loss.residuals(block, index).collect::<Vec<_>>(), &expected, 1e-12);
            }
        }
    }
}

#[test]
fn readings_match_their_written_out_form() {
    for (fixture, loss) in evaluated() {
        let problem = &fixture.problem;
        for (quantity, block) in problem.quantities.iter().zip(problem.places.len()..) {
            let parts: Vec<_> = quantity.parts.iter().map(|part| written_out(part.1, &fixture.surrogate)).collect();
            let row = |(row, point)| {
                let mut taps = Vec::new();
                quantity.taps(problem, point, &mut taps);
                taps.iter().map(|tap| tap.weight * parts[tap.part](&tap.sample)).sum::<f64>() - wiggle(row)
            };
            let expected: Vec<_> = fixture.reading_points().iter().enumerate().map(row).collect();
            assert_close(&quantity.name, &loss.residuals(block, 0).collect::<Vec<_>>(), &expected, 1e-12);
        }
    }
}
