//! The fields of a solution, in either of their two forms.

use porepinn_physics::{Ansatz, Point, Problem, Quantity};
use porepinn_space::Space;

use crate::{Networks, networks};

/// Everything that defines the fields.
#[derive(Clone, Debug, PartialEq)]
pub enum Surrogate {
    /// Patches with a frozen layer each, as `auto` gives.
    Space(Space),
    /// Networks that each span a region, as the other recipes and the deep stage give.
    Networks(Networks),
}

impl Surrogate {
    /// How the fields are made from outputs.
    pub fn ansatz(&self) -> &Ansatz {
        match self {
            Self::Space(space) => space.ansatz(),
            Self::Networks(networks) => &networks.ansatz,
        }
    }

    /// The value of each physical parameter, in SI.
    pub fn parameters(&self) -> &[f64] {
        match self {
            Self::Space(space) => space.parameters(),
            Self::Networks(networks) => &networks.parameters,
        }
    }

    /// The number of weights.
    pub fn weight_count(&self) -> usize {
        match self {
            Self::Space(space) => space.weight_count(),
            Self::Networks(networks) => networks.weight_count(),
        }
    }

    /// Its networks, if it has that form.
    pub fn networks(&self) -> Option<&Networks> {
        if let Self::Networks(networks) = self { Some(networks) } else { None }
    }

    /// Its patches, if it has that form.
    pub fn space(&self) -> Option<&Space> {
        if let Self::Space(space) = self { Some(space) } else { None }
    }
}

/// A quantity at many points; NaN where it does not exist.
pub fn predict(problem: &Problem, surrogate: &Surrogate, quantity: &Quantity, points: &[Point]) -> Vec<f64> {
    match surrogate {
        Surrogate::Space(space) => space.predict(problem, quantity, points),
        Surrogate::Networks(networks) => networks::predict(problem, networks, quantity, points),
    }
}
