//! Every channel against nested dual numbers.

mod common;

use autodiff::{F, F1, Float};
use common::{Case, assert_close, config, sizes};
use porepinn_network::{Activation, Level, SLOPE_FACTOR, Slopes, TILE};
use proptest::proptest;

type Dual = F<F1, F1>;

fn constant(value: f64) -> Dual {
    F::new(F1::cst(value), F1::cst(0.0))
}

fn activate(activation: Activation, shape: &[f64], x: Dual) -> Dual {
    let sigmoid = |x: Dual| constant(1.0) / (constant(1.0) + (-x).exp());
    match activation {
        Activation::Tanh => x.tanh(),
        Activation::Sine => x.sin(),
        Activation::Sigmoid => sigmoid(x),
        Activation::Swish => x * sigmoid(x),
        Activation::AdaptiveSwish => x * sigmoid(constant(shape[0]) * x),
        Activation::Blend => {
            constant(shape[0]) * x * sigmoid(x) + constant(shape[1]) * x.tanh() + constant(shape[2]) * sigmoid(x)
        }
    }
}

fn evaluate(case: &Case, mut values: Vec<Dual>) -> Vec<Dual> {
    let Case { architecture, weights, .. } = case;
    let affine = |layer: usize, values: &[Dual]| -> Vec<Dual> {
        let units = weights[architecture.layer(layer)].chunks(values.len() + 1);
        units
            .map(|unit| {
                let bias = constant(unit[values.len()]);
                values.iter().zip(unit).fold(bias, |sum, (&x, &weight)| sum + x * constant(weight))
            })
            .collect()
    };
    let slopes = &weights[architecture.slope_range()];
    let shape = &weights[architecture.shape_range()];
    let mut neuron = 0;
    for layer in 0..architecture.hidden.len() {
        values = affine(layer, &values);
        for value in &mut values {
            let factor = match architecture.slopes {
                Slopes::Fixed => 1.0,
                Slopes::Global => SLOPE_FACTOR * slopes[0],
                Slopes::Layer => SLOPE_FACTOR * slopes[layer],
                Slopes::Neuron => SLOPE_FACTOR * slopes[neuron],
            };
            *value = activate(architecture.activation, shape, constant(factor) * *value);
            neuron += 1;
        }
    }
    affine(architecture.hidden.len(), &values)
}

/// All the channels of one output at one point.
fn expected(case: &Case, output: usize, point: usize) -> Vec<f64> {
    // Each part of the inputs' dual numbers is the named channel, or zero.
    let run = |parts: [Option<usize>; 3]| {
        let inputs = case.inputs.iter().map(|rows| {
            let [inner, outer, mixed] = parts.map(|part| part.map_or(0.0, |part| rows[part][point]));
            F::new(F::new(rows[0][point], inner), F::new(outer, mixed))
        });
        evaluate(case, inputs.collect())[output]
    };
    let first = case.channels.first;
    let mut channels = vec![run([None; 3]).x.x];
    channels.extend((1..=first).map(|channel| run([Some(channel), None, None]).x.dx));
    for (index, pairs) in case.channels.second.iter().enumerate() {
        let linear = run([None, None, Some(1 + first + index)]).dx.dx;
        let quadratic = pairs.iter().map(|&(i, j)| run([Some(1 + i), Some(1 + j), None]).dx.dx);
        channels.push(linear + quadratic.sum::<f64>());
    }
    channels
}

proptest! {
    #![proptest_config(config(24))]

    #[test]
    fn channels_match_dual_numbers(sizes in sizes(), point in 0..TILE) {
        for case in sizes.cases() {
            let pass = case.pass(Level::best());
            for output in 0..case.architecture.outputs {
                let found: Vec<f64> = (0..case.channels.count())
                    .map(|channel| pass.output(output, channel)[point])
                    .collect();
                assert_close(&case, &found, &expected(&case, output, point), 1e-13);
            }
        }
    }
}
