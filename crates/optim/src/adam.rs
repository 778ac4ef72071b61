//! Adam (Kingma and Ba 2015), with its published constants.

use serde::{Deserialize, Serialize};

const MEAN_DECAY: f64 = 0.9;
const SQUARE_DECAY: f64 = 0.999;
const EPSILON: f64 = 1e-8;

/// Gradient steps scaled by running averages of the gradient and of its square.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Adam {
    /// The learning rate. A schedule may change it between steps.
    pub rate: f64,
    mean: Vec<f64>,
    square: Vec<f64>,
    /// Each decay to the power of the step count, which corrects the averages' bias toward zero.
    mean_bias: f64,
    square_bias: f64,
}

impl Adam {
    /// An optimiser of this many unknowns that has taken no step.
    pub fn new(unknowns: usize, rate: f64) -> Self {
        Self { rate, mean: vec![0.0; unknowns], square: vec![0.0; unknowns], mean_bias: 1.0, square_bias: 1.0 }
    }

    /// Takes one step against the gradient.
    pub fn descend(&mut self, x: &mut [f64], gradient: &[f64]) {
        self.advance(x, gradient, -self.rate);
    }

    /// Takes one step along the gradient.
    pub fn ascend(&mut self, x: &mut [f64], gradient: &[f64]) {
        self.advance(x, gradient, self.rate);
    }

    fn advance(&mut self, x: &mut [f64], gradient: &[f64], rate: f64) {
        assert_eq!(x.len(), self.mean.len(), "one value per unknown");
        assert_eq!(gradient.len(), x.len(), "one slope per unknown");
        self.mean_bias *= MEAN_DECAY;
        self.square_bias *= SQUARE_DECAY;
        let rate = rate / (1.0 - self.mean_bias);
        let correction = 1.0 / (1.0 - self.square_bias);
        let averages = self.mean.iter_mut().zip(&mut self.square);
        for ((x, slope), (mean, square)) in x.iter_mut().zip(gradient).zip(averages) {
            *mean = MEAN_DECAY * *mean + (1.0 - MEAN_DECAY) * slope;
            *square = SQUARE_DECAY * *square + (1.0 - SQUARE_DECAY) * slope * slope;
            *x += rate * *mean / ((*square * correction).sqrt() + EPSILON);
        }
    }
}
