//! Networks to start from.

use std::f64::consts::{FRAC_PI_2, PI};
use std::sync::Arc;

use porepinn_loss::{Scale, Surrogate};
use porepinn_network::{Activation, Architecture, Slopes};
use porepinn_physics::geometry::{Sampler, Sequence};
use porepinn_physics::{Ansatz, NetworkSpec};
use rand::RngExt;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::Hidden;

/// The greatest wave number of a read-out network of degree 17, and the power of the degree by which it grows.
const BAND: (f64, f64) = (3.6, 1.7);

/// The degree of a local network over that of the one that it adds to.
const LOCAL_DEGREE: f64 = 0.6;

fn assemble(
    ansatz: &Arc<Ansatz>,
    parameters: &[f64],
    make: impl FnMut((usize, &NetworkSpec)) -> (Architecture, Vec<f64>),
) -> Surrogate {
    let (architectures, weights) = ansatz.networks.iter().enumerate().map(make).unzip();
    let scales = vec![Scale::default(); ansatz.outputs()];
    Surrogate { ansatz: ansatz.clone(), architectures, weights, scales, parameters: parameters.to_vec() }
}

/// The number of polynomials of a degree in so many inputs, which a read-out network matches.
pub(crate) fn width(inputs: usize, degree: usize) -> usize {
    (1..=inputs).fold(1, |count, axis| count * (degree + axis) / axis).next_multiple_of(2)
}

/// The size of read-out networks.
#[derive(Clone, Copy)]
pub(crate) struct Rung {
    /// The degree of the polynomials that they are as rich as.
    pub degree: usize,
    /// Their width, if the user chose it.
    pub units: Option<usize>,
}

impl Rung {
    pub fn local_degree(self) -> usize {
        (self.degree as f64 * LOCAL_DEGREE).round() as usize
    }

    /// The degree and the width of one network.
    pub fn of(self, ansatz: &Ansatz, network: usize) -> (usize, usize) {
        let degree = if ansatz.is_local(network) { self.local_degree() } else { self.degree };
        (degree, self.units.unwrap_or_else(|| width(ansatz.networks[network].inputs.len(), degree)))
    }
}

/// One frozen layer of sines for each network, with a
/// read-out of zeros.
///
/// Waves of a narrow band are nearly dependent, so more of them add nothing in floating point. The
/// band therefore widens with the degree. Wave vectors are spread evenly over half a ball, and each
/// gives a sine and a cosine.
pub(crate) fn shallow(ansatz: &Arc<Ansatz>, parameters: &[f64], rung: Rung, rng: Xoshiro256PlusPlus) -> Surrogate {
    let mut sampler = Sampler { sequence: Sequence::Sobol, graded: false, timed: false, rng };
    assemble(ansatz, parameters, |(network, spec)| {
        let (inputs, (degree, units)) = (spec.inputs.len(), rung.of(ansatz, network));
        let band = BAND.0 * (degree as f64 / 17.0).powf(BAND.1);
        let architecture = Architecture {
            inputs,
            hidden: vec![units],
            outputs: spec.outputs.len(),
            activation: Activation::Sine,
            slopes: Slopes::Fixed,
        };
        let mut waves: Vec<Vec<f64>> = Vec::new();
        while 2 * waves.len() < units {
            let cube = sampler.unit(units << inputs.min(5), inputs.min(5));
            let wave = |unit: &[f64; 5]| {
                let axis = |axis: usize| unit.get(axis).copied().unwrap_or_else(|| sampler.rng.random());
                (0..inputs).map(axis).enumerate().map(|(axis, u)| if axis == 0 { u } else { 2.0 * u - 1.0 }).collect()
            };
            let inside = |wave: &Vec<f64>| wave.iter().take(5).map(|k| k * k).sum::<f64>() <= 1.0;
            waves.extend(cube.iter().map(wave).filter(inside));
        }
        let mut weights = vec![0.0; architecture.weight_count()];
        for (unit, slot) in weights[architecture.layer(0)].chunks_mut(inputs + 1).enumerate() {
            slot.iter_mut().zip(&waves[unit / 2]).for_each(|(weight, wave)| *weight = band * wave);
            slot[inputs] = (unit % 2) as f64 * FRAC_PI_2;
        }
        (architecture, weights)
    })
}

/// The layers of networks whose weights are all trained.
#[derive(Clone, Copy)]
pub(crate) struct Layers {
    pub hidden: Hidden,
    pub activation: Activation,
    pub slopes: Slopes,
}

impl Layers {
    pub fn architecture(&self, spec: &NetworkSpec) -> Architecture {
        let Self { hidden, activation, slopes } = *self;
        Architecture {
            inputs: spec.inputs.len(),
            hidden: vec![hidden.width; hidden.depth],
            outputs: spec.outputs.len(),
            activation,
            slopes,
        }
    }

    /// Glorot's initial weights, as in the papers.
    pub fn xavier(&self, ansatz: &Arc<Ansatz>, parameters: &[f64], mut rng: Xoshiro256PlusPlus) -> Surrogate {
        assemble(ansatz, parameters, |(_, spec)| {
            let architecture = self.architecture(spec);
            let weights = architecture.xavier(&mut rng);
            (architecture, weights)
        })
    }

    /// The same, with first-layer units that turn at places spread over the inputs' range, and a
    /// small read-out.
    pub fn spread(&self, ansatz: &Arc<Ansatz>, parameters: &[f64], mut rng: Xoshiro256PlusPlus) -> Surrogate {
        let mut surrogate = self.xavier(ansatz, parameters, rng.clone());
        rng.long_jump();
        let reach = if self.activation == Activation::Sine { PI } else { 1.5 };
        for (architecture, weights) in surrogate.architectures.iter().zip(&mut surrogate.weights) {
            weights[architecture.layer(0)].fill_with(|| rng.random_range(-reach..reach));
            weights[architecture.readout()].iter_mut().for_each(|weight| *weight *= 0.1);
        }
        surrogate
    }
}
