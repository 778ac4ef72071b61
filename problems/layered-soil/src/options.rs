//! The structure of a site, as a case's `options` give it.

use porepinn_physics::case::Scalar;
use porepinn_physics::schedule::Stage;
use serde::Deserialize;

/// The unit of times that the case gives none for.
pub const TIME_UNIT: &str = "d";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    /// From the top down; one layer with the default properties if left out.
    pub layers: Option<Vec<Properties>>,
    pub top: Face,
    pub bottom: Face,
    /// The parameter `load`, applied at time zero, if left out.
    pub loads: Option<Vec<Stage>>,
    pub drains: Option<Drains>,
}

/// Values for one layer's parameters.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Properties {
    pub thickness: Scalar,
    pub cv: Scalar,
    pub mv: Scalar,
    #[serde(default)]
    pub ch: Option<Scalar>,
    #[serde(default)]
    pub creep: Option<Scalar>,
}

/// How water leaves a face.
#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
pub enum Face {
    #[default]
    Drained,
    Closed,
    /// The pressure that each load adds falls exponentially.
    Continuous,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Drains {
    pub grid: Grid,
    pub spacing: Scalar,
    /// How many layers they pass through, from the top; all if left out.
    #[serde(default)]
    pub layers: Option<usize>,
}

#[derive(Clone, Copy, Deserialize)]
pub enum Grid {
    Triangular,
    Square,
}
