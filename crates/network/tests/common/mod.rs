//! Random networks, inputs and seeds.

use porepinn_network::{Activation, Architecture, Channels, Level, Pass, Reach, Slopes, TILE};
use proptest::prelude::{ProptestConfig, Strategy, any};
use proptest::{collection::vec, test_runner::RngSeed};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

pub fn config(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

/// Rows by unit and then channel.
pub type Rows = Vec<Vec<[f64; TILE]>>;

#[derive(Clone)]
pub struct Case {
    pub architecture: Architecture,
    pub channels: Channels,
    pub weights: Vec<f64>,
    pub inputs: Rows,
    pub seeds: Rows,
}

/// The sizes of a case, and the seed of its numbers.
#[derive(Clone, Debug)]
pub struct Sizes {
    pub inputs: usize,
    pub hidden: Vec<usize>,
    pub outputs: usize,
    pub channels: Channels,
    pub seed: u64,
}

pub fn sizes() -> impl Strategy<Value = Sizes> {
    let channels = (0..=4_usize).prop_flat_map(|first| {
        let direction = 0..first.max(1);
        vec(vec((direction.clone(), direction), 1..=3), 0..=first.min(3))
            .prop_map(move |second| Channels { first, second })
    });
    (1..=5_usize, vec(1..=13_usize, 1..=3), 1..=3_usize, channels, any::<u64>())
        .prop_map(|(inputs, hidden, outputs, channels, seed)| Sizes { inputs, hidden, outputs, channels, seed })
}

impl Sizes {
    /// A case for every activation with every kind of slope.
    pub fn cases(&self) -> impl Iterator<Item = Case> {
        use Activation::{AdaptiveSwish, Blend, Sigmoid, Sine, Swish, Tanh};
        [Tanh, Sine, Sigmoid, Swish, AdaptiveSwish, Blend].into_iter().flat_map(move |activation| {
            [Slopes::Fixed, Slopes::Global, Slopes::Layer, Slopes::Neuron].map(|slopes| self.case(activation, slopes))
        })
    }

    pub fn case(&self, activation: Activation, slopes: Slopes) -> Case {
        let Self { inputs, hidden, outputs, channels, seed } = self.clone();
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let architecture = Architecture { inputs, hidden, outputs, activation, slopes };
        let mut weights = architecture.xavier(&mut rng);
        for weight in &mut weights {
            let change: f64 = rng.random_range(-0.4..0.4);
            *weight = if *weight == 0.0 { change } else { *weight * (1.0 + change) };
        }
        let mut row = || std::array::from_fn(|_| rng.random_range(-1.0..1.0));
        let [inputs, seeds] =
            [inputs, outputs].map(|units| (0..units).map(|_| (0..channels.count()).map(|_| row()).collect()).collect());
        Case { architecture, channels, weights, inputs, seeds }
    }
}

impl Case {
    /// A seeded pass that has run forward.
    pub fn pass(&self, level: Level) -> Pass {
        let mut pass = Pass::with_level(&self.architecture, &self.channels, level);
        for (input, channel, row) in entries(&self.inputs) {
            *pass.input_mut(input, channel) = *row;
        }
        for (output, channel, row) in entries(&self.seeds) {
            *pass.seed_mut(output, channel) = *row;
        }
        pass.forward(&self.weights, Reach::Shape);
        pass
    }
}

pub fn entries(rows: &Rows) -> impl Iterator<Item = (usize, usize, &[f64; TILE])> {
    rows.iter()
        .enumerate()
        .flat_map(|(unit, rows)| rows.iter().enumerate().map(move |(channel, row)| (unit, channel, row)))
}

#[track_caller]
pub fn assert_close(case: &Case, found: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    let scale = expected.iter().fold(1.0_f64, |largest, value| largest.max(value.abs()));
    for (found, expected) in found.iter().zip(expected) {
        let agree = (found - expected).abs() <= tolerance * scale;
        assert!(agree, "{found} is not {expected} in {:?}", case.architecture);
    }
}
