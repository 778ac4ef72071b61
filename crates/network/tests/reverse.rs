//! The reverse pass against finite differences, and the instruction sets against each other.

mod common;

use common::{Case, Sizes, assert_close, config, entries, sizes};
use porepinn_network::{Activation, Channels, Level, Pass, Reach, Slopes, TILE};
use proptest::proptest;

const STRIDE: usize = TILE + 3;
const UNTOUCHED: f64 = 7.0;

/// Each point's derivative of seed · output along a change to the case.
fn difference(case: &Case, step: f64, change: impl Fn(&mut Case, f64)) -> [f64; TILE] {
    let mut derivative = [0.0; TILE];
    for step in [step, -step] {
        let mut case = case.clone();
        change(&mut case, step);
        let pass = case.pass(Level::best());
        for (output, channel, seeds) in entries(&case.seeds) {
            for (point, value) in pass.output(output, channel).iter().enumerate() {
                derivative[point] += seeds[point] * value / (2.0 * step);
            }
        }
    }
    derivative
}

fn jacobian(case: &Case, pass: &mut Pass) -> Vec<f64> {
    let mut out = vec![UNTOUCHED; case.weights.len() * STRIDE];
    pass.jacobian(&case.weights, &mut out, STRIDE);
    out
}

/// Everything that a pass computes.
fn results(case: &Case, level: Level) -> Vec<f64> {
    let mut pass = case.pass(level);
    let mut results = vec![0.0; case.weights.len()];
    pass.backward(&case.weights, &mut results);
    results.extend(jacobian(case, &mut pass));
    pass.pull_inputs(&case.weights);
    for (input, channel, _) in entries(&case.inputs) {
        results.extend(pass.input_adjoint(input, channel));
    }
    for (output, channel, _) in entries(&case.seeds) {
        results.extend(pass.output(output, channel));
    }
    results
}

fn check_levels(case: &Case) {
    let expected = results(case, Level::Scalar);
    for level in Level::available() {
        assert_close(case, &results(case, level), &expected, 1e-13);
    }
}

fn check_gradient_and_readout(case: &Case) {
    let mut pass = case.pass(Level::best());
    let full = jacobian(case, &mut pass);
    let sums: Vec<f64> = full.chunks(STRIDE).map(|row| 1.0 + row[..TILE].iter().sum::<f64>()).collect();
    let mut gradient = vec![1.0; case.weights.len()];
    pass.backward(&case.weights, &mut gradient);
    assert_close(case, &gradient, &sums, 1e-13);

    let readout = case.architecture.readout();
    let mut part = vec![UNTOUCHED; readout.len() * STRIDE];
    pass.readout_jacobian(&mut part, STRIDE);
    assert_eq!(part, full[readout.start * STRIDE..]);
    assert_eq!(jacobian(case, &mut pass), full, "a reverse pass disturbed the next");

    pass.clear_seeds();
    let before = gradient.clone();
    pass.backward(&case.weights, &mut gradient);
    assert_eq!(gradient, before);
}

/// A shorter reach gives the same bits, as far as it goes.
fn check_reaches(case: &Case) {
    let mut pass = case.pass(Level::best());
    let outputs =
        |pass: &Pass| -> Vec<_> { entries(&case.seeds).map(|(at, channel, _)| *pass.output(at, channel)).collect() };
    let (expected, mut full) = (outputs(&pass), jacobian(case, &mut pass));
    for reach in [Reach::Readout, Reach::Hidden] {
        pass.forward(&case.weights, reach);
        assert_eq!(outputs(&pass), expected);
    }
    case.architecture.shape_range().for_each(|weight| full[weight * STRIDE..][..TILE].fill(0.0));
    assert_eq!(jacobian(case, &mut pass), full);
}

proptest! {
    #![proptest_config(config(8))]

    #[test]
    fn jacobian_matches_differences(sizes in sizes()) {
        for (number, case) in sizes.cases().enumerate() {
            let found = jacobian(&case, &mut case.pass(Level::best()));
            let slopes = case.architecture.slope_range();
            let shape = case.architecture.shape_range();
            // The cases take turns, so that between them they cover every weight.
            let sample = (number..case.weights.len()).step_by(24);
            for weight in sample.chain(slopes.clone()).chain(shape) {
                let step = if slopes.contains(&weight) { 1e-8 } else { 1e-6 };
                let expected = difference(&case, step, |case, step| case.weights[weight] += step);
                let (row, padding) = found[weight * STRIDE..][..STRIDE].split_at(TILE);
                assert_close(&case, row, &expected, 1e-6);
                assert_eq!(padding, [UNTOUCHED; STRIDE - TILE]);
            }
        }
    }

    #[test]
    fn input_adjoints_match_differences(sizes in sizes()) {
        for case in sizes.cases().step_by(5) {
            let mut pass = case.pass(Level::best());
            pass.pull_inputs(&case.weights);
            for (input, channel, row) in entries(&case.inputs) {
                let expected = difference(&case, 1e-6, |case, step| {
                    case.inputs[input][channel] = row.map(|value| value + step);
                });
                assert_close(&case, pass.input_adjoint(input, channel), &expected, 1e-6);
            }
        }
    }

    #[test]
    fn gradient_and_readout_match_the_jacobian(sizes in sizes()) {
        sizes.cases().for_each(|case| check_gradient_and_readout(&case));
    }

    #[test]
    fn a_shorter_reach_freezes_the_rest(sizes in sizes()) {
        sizes.cases().for_each(|case| check_reaches(&case));
    }

    #[test]
    fn levels_agree(sizes in sizes()) {
        sizes.cases().for_each(|case| check_levels(&case));
    }
}

#[test]
fn every_width_works() {
    for width in (1..=20).chain([50, 600]) {
        let channels = Channels { first: 2, second: vec![vec![(0, 0), (1, 1)]] };
        let sizes = Sizes { inputs: 2, hidden: vec![width, 7], outputs: 1, channels, seed: 1 };
        let case = sizes.case(Activation::Tanh, Slopes::Fixed);
        check_levels(&case);
        check_gradient_and_readout(&case);
    }
}
