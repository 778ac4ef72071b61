//! The linearised posterior of the weights and parameters, and the error bands that it gives.

use ndarray::Array2;
use porepinn_physics::{Point, Problem, Quantity};
use porepinn_space::Directions;
use serde::{Deserialize, Serialize};

use crate::{Surrogate, networks, predict};

/// The uncertainty of a surrogate.
#[derive(Clone, Debug)]
pub struct Posterior {
    /// F, where F Fᵀ is the covariance.
    pub factor: Factor,
    /// The surrogate that `factor` belongs to, if it is not the solution's own. The distance
    /// between the two then counts as error too.
    pub companion: Option<Surrogate>,
}

/// A factor of a covariance, in the form that suits a surrogate.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Factor {
    /// Of a space's weights and parameters.
    Space(Directions),
    /// Of networks, as runs of format 1 hold it.
    Networks {
        /// Whether only the last layers are uncertain.
        readout: bool,
        /// The uncertain parameters.
        parameters: Vec<usize>,
        /// A row for each of those weights, then for each of those parameters.
        matrix: Array2<f64>,
    },
}

impl From<Directions> for Posterior {
    fn from(directions: Directions) -> Self {
        Self { factor: Factor::Space(directions), companion: None }
    }
}

impl Posterior {
    /// The standard deviation of a quantity at many points; NaN where it does not exist.
    pub fn deviation(
        &self,
        problem: &Problem,
        surrogate: &Surrogate,
        quantity: &Quantity,
        points: &[Point],
    ) -> Vec<f64> {
        let owner = self.companion.as_ref().unwrap_or(surrogate);
        let inside: Vec<_> = points.iter().copied().filter(|point| quantity.exists(problem, point)).collect();
        let mut lengths = match (&self.factor, owner) {
            (Factor::Space(directions), Surrogate::Space(space)) if directions.count > 0 => {
                space.spread(problem, quantity, &inside, directions)
            }
            (Factor::Networks { readout, parameters, matrix }, Surrogate::Networks(own)) if matrix.ncols() > 0 => {
                networks::spread(problem, own, (*readout, parameters), quantity, &inside, matrix.view())
            }
            _ => vec![0.0; inside.len()],
        };
        if self.companion.is_some() {
            let apart = predict(problem, owner, quantity, &inside)
                .into_iter()
                .zip(predict(problem, surrogate, quantity, &inside));
            lengths.iter_mut().zip(apart).for_each(|(length, (a, b))| *length = length.hypot(a - b));
        }
        let mut lengths = lengths.into_iter();
        points
            .iter()
            .map(|point| quantity.exists(problem, point).then(|| lengths.next()).flatten().unwrap_or(f64::NAN))
            .collect()
    }
}
