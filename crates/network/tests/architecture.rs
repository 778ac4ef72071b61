//! The layout, start and bounds of the weight vector.

use porepinn_network::{Activation, Architecture, Slopes};
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

fn network(activation: Activation, slopes: Slopes) -> (Architecture, Vec<f64>) {
    let architecture = Architecture { inputs: 2, hidden: vec![3, 4], outputs: 2, activation, slopes };
    let weights = architecture.xavier(&mut Xoshiro256PlusPlus::seed_from_u64(1));
    (architecture, weights)
}

#[test]
fn the_readout_comes_last() {
    let (architecture, weights) = network(Activation::Blend, Slopes::Neuron);
    assert_eq!(architecture.layer(0), 0..9);
    assert_eq!(architecture.layer(1), 9..25);
    assert_eq!(architecture.slope_range(), 25..32);
    assert_eq!(architecture.shape_range(), 32..35);
    assert_eq!(architecture.readout(), 35..45);
    assert_eq!(weights.len(), 45);
}

#[test]
fn xavier_starts_everything() {
    let (architecture, weights) = network(Activation::Blend, Slopes::Layer);
    assert_eq!(weights[architecture.slope_range()], [0.01; 2]);
    assert_eq!(weights[architecture.shape_range()], [1.0 / 3.0; 3]);
    let limit = (6.0_f64 / 7.0).sqrt();
    for unit in weights[architecture.layer(1)].chunks(4) {
        assert!(unit[..3].iter().all(|&weight| weight != 0.0 && weight.abs() <= limit));
        assert_eq!(unit[3], 0.0);
    }
}

#[test]
fn only_beta_is_bounded() {
    let (architecture, mut weights) = network(Activation::AdaptiveSwish, Slopes::Global);
    let beta = architecture.shape_range().start;
    assert_eq!(weights[beta], 1.0);
    for (value, held) in [(-3.0, 0.1), (2.0, 2.0), (50.0, 10.0)] {
        weights.fill(value);
        architecture.clamp(&mut weights);
        for (index, &weight) in weights.iter().enumerate() {
            assert_eq!(weight, if index == beta { held } else { value });
        }
    }

    let (architecture, mut weights) = network(Activation::Blend, Slopes::Global);
    weights.fill(50.0);
    architecture.clamp(&mut weights);
    assert!(weights.iter().all(|&weight| weight == 50.0));
}
