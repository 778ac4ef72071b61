//! Networks to start from.

use std::f64::consts::PI;
use std::sync::Arc;

use porepinn_loss::{Networks, Scale};
use porepinn_network::{Activation, Architecture, Slopes};
use porepinn_physics::{Ansatz, NetworkSpec};
use rand::RngExt;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::Hidden;

fn assemble(
    ansatz: &Arc<Ansatz>,
    parameters: &[f64],
    make: impl FnMut((usize, &NetworkSpec)) -> (Architecture, Vec<f64>),
) -> Networks {
    let (architectures, weights) = ansatz.networks.iter().enumerate().map(make).unzip();
    let scales = vec![Scale::default(); ansatz.outputs()];
    Networks { ansatz: ansatz.clone(), architectures, weights, scales, parameters: parameters.to_vec() }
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
    pub fn xavier(&self, ansatz: &Arc<Ansatz>, parameters: &[f64], mut rng: Xoshiro256PlusPlus) -> Networks {
        assemble(ansatz, parameters, |(_, spec)| {
            let architecture = self.architecture(spec);
            let weights = architecture.xavier(&mut rng);
            (architecture, weights)
        })
    }

    /// The same, with first-layer units that turn at places spread over the inputs' range, and a
    /// small read-out.
    pub fn spread(&self, ansatz: &Arc<Ansatz>, parameters: &[f64], mut rng: Xoshiro256PlusPlus) -> Networks {
        let mut networks = self.xavier(ansatz, parameters, rng.clone());
        rng.long_jump();
        let reach = if self.activation == Activation::Sine { PI } else { 1.5 };
        for (architecture, weights) in networks.architectures.iter().zip(&mut networks.weights) {
            weights[architecture.layer(0)].fill_with(|| rng.random_range(-reach..reach));
            weights[architecture.readout()].iter_mut().for_each(|weight| *weight *= 0.1);
        }
        networks
    }
}
