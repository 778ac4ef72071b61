//! Gradients, pulls and Jacobians against finite differences.

use std::collections::BTreeSet;
use std::ops::Range;

use ndarray::{Array1, Array2, Axis};
use porepinn_loss::{Free, Loss, Networks};
use porepinn_network::{Activation, Reach, Slopes};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::fixtures::{Fixture, LAYERS, PLATES, RODS, UNKNOWN, assert_close, wiggle};

const STEP: f64 = 1e-6;
const TOLERANCE: f64 = 1e-6;

/// A column for each free number, by central differences of `function`.
fn differences(surrogate: &Networks, free: &Free, mut function: impl FnMut(&Networks) -> Vec<f64>) -> Array2<f64> {
    let mut jacobian = Array2::zeros((function(surrogate).len(), 0));
    for column in 0..free.count() {
        let [ahead, behind] = [STEP, -STEP].map(|step| {
            let (mut moved, mut vector) = (surrogate.clone(), free.get(surrogate));
            vector[column] += step;
            free.set(&mut moved, &vector);
            Array1::from(function(&moved))
        });
        jacobian.push_column(((ahead - behind) / (2.0 * STEP)).view()).unwrap();
    }
    jacobian
}

fn residuals(loss: &mut Loss, surrogate: &Networks) -> Vec<f64> {
    let mut residuals = Vec::new();
    loss.evaluate(surrogate);
    loss.append_residuals(&mut residuals);
    residuals
}

/// `[J | r]` with its zero columns put back. The rows are in the Jacobian's own order.
fn assembled(loss: &mut Loss, surrogate: &Networks, free: &Free) -> Array2<f64> {
    let mut whole = Array2::zeros((0, free.count() + 1));
    loss.jacobian(surrogate, free, |chunk| {
        let mut rows = Array2::zeros((chunk.count, free.count() + 1));
        let columns = chunk.columns.iter().cloned().flatten().chain([free.count()]);
        for (column, values) in columns.zip(chunk.matrix().columns()) {
            rows.column_mut(column).assign(&values);
        }
        whole.append(Axis(0), rows.view()).unwrap();
    });
    whole
}

fn check_jacobian(Fixture { surrogate, .. }: &Fixture, loss: &mut Loss, free: &Free) {
    let mut expected = differences(surrogate, free, |moved| residuals(loss, moved));
    expected.push_column(Array1::from(residuals(loss, surrogate)).view()).unwrap();
    let found = assembled(loss, surrogate, free);
    // Products of columns do not depend on the order of the rows.
    let [found, expected] = [found, expected].map(|matrix| matrix.t().dot(&matrix));
    for (column, (found, expected)) in found.rows().into_iter().zip(expected.rows()).enumerate() {
        assert_close(&format!("products with column {column}"), &found.to_vec(), &expected.to_vec(), TOLERANCE);
    }
}

fn check_reverse(Fixture { surrogate, .. }: &Fixture, loss: &mut Loss, free: &Free) {
    let vector: Vec<_> = (0..loss.padded_rows()).map(wiggle).collect();
    let expected = differences(surrogate, free, |moved| residuals(loss, moved)).t().dot(&Array1::from(vector.clone()));
    let mut found = vec![1.0; free.count()];
    loss.pull(surrogate, free, &vector, &mut found);
    assert_close("pull", &found, &(expected + 1.0).to_vec(), TOLERANCE);

    loss.set_attention(&(0..loss.attention().len()).map(|point| 1.5 + wiggle(point)).collect::<Vec<_>>());
    let expected = differences(surrogate, free, |moved| vec![loss.evaluate(moved)]);
    let mut found = vec![0.0; free.count()];
    let value = loss.gradient(surrogate, free, &mut found);
    assert_close("gradient", &found, &expected.row(0).to_vec(), TOLERANCE);
    assert_close("loss", &[value], &[loss.evaluate(surrogate)], 1e-14);
}

fn fixtures(seed: u64) -> impl Iterator<Item = Fixture> {
    let networks = [
        (Activation::Sine, Slopes::Fixed),
        (Activation::Tanh, Slopes::Layer),
        (Activation::AdaptiveSwish, Slopes::Neuron),
    ];
    let each = move |case| networks.map(|(activation, slopes)| Fixture::new(case, activation, slopes, seed));
    [PLATES, LAYERS, RODS, UNKNOWN].into_iter().flat_map(each)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 0, ..ProptestConfig::default()
    })]

    #[test]
    fn jacobians_match_differences(seed: u64) {
        for fixture in fixtures(seed) {
            let (mut loss, fitted) = (fixture.loss(), fixture.problem.fitted());
            for (reach, parameters) in [(Reach::Readout, &[][..]), (Reach::Readout, &fitted), (Reach::Shape, &fitted)] {
                check_jacobian(&fixture, &mut loss, &Free::new(&fixture.surrogate, reach, parameters));
            }
        }
    }

    #[test]
    fn gradients_and_pulls_match_differences(seed: u64) {
        for fixture in fixtures(seed) {
            for parameters in [Vec::new(), fixture.problem.fitted()] {
                check_reverse(&fixture, &mut fixture.loss(), &Free::new(&fixture.surrogate, Reach::Shape, &parameters));
            }
        }
    }
}

#[test]
fn a_term_has_columns_only_for_the_networks_that_it_touches() {
    let fixture = Fixture::plain(PLATES);
    let free = Free::new(&fixture.surrogate, Reach::Shape, &fixture.problem.fitted());
    let mut touched = BTreeSet::new();
    fixture.terms().jacobian(&fixture.surrogate, &free, |chunk| {
        let holds = |own: &Range<usize>| chunk.columns.iter().any(|range| range.contains(&own.start));
        let networks: Vec<_> = (0..free.columns.len()).filter(|&network| holds(&free.columns[network])).collect();
        let weights: usize = networks.iter().map(|&network| free.columns[network].len()).sum();
        assert_eq!(chunk.matrix().ncols(), weights + free.parameters.len() + 1);
        touched.insert(networks);
    });
    assert_eq!(touched, [vec![0], vec![0, 1], vec![1], vec![1, 2], vec![2]].into());
}

#[test]
fn the_same_number_of_threads_gives_the_same_bits() {
    let run = || {
        rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap().install(|| {
            let fixture = Fixture::plain(PLATES);
            let (mut loss, surrogate) = (fixture.loss(), &fixture.surrogate);
            let free = Free::new(surrogate, Reach::Shape, &fixture.problem.fitted());
            let mut numbers = vec![0.0; free.count()];
            let value = loss.gradient(surrogate, &free, &mut numbers);
            numbers.extend(assembled(&mut loss, surrogate, &free));
            numbers.into_iter().chain([value]).map(f64::to_bits).collect::<Vec<_>>()
        })
    };
    assert!(run() == run());
}
