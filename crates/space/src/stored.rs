//! A space as plain data, checked as it is read.

use std::sync::Arc;

use porepinn_physics::expr::Nodes;
use porepinn_physics::{Ansatz, Expr, NetworkSpec, Symbol};
use serde::{Deserialize, Serialize};

use crate::{Atlas, Bounds, Layer, Patch, Pole, Space, Window};

/// The most units that a stored layer may have before its degrees are added up.
const MOST_UNITS: usize = 1 << 20;

#[derive(Serialize, Deserialize)]
pub(crate) struct Stored {
    networks: Vec<Network>,
    trials: Nodes,
    domain: Bounds,
    switches: Nodes,
    parameters: Vec<f64>,
    windows: Vec<Patches>,
}

#[derive(Serialize, Deserialize)]
struct Network {
    name: String,
    region: usize,
    inputs: Nodes,
    outputs: usize,
}

#[derive(Serialize, Deserialize)]
struct Patches {
    poles: Vec<Pole>,
    patches: Vec<Patch>,
}

impl From<Space> for Stored {
    fn from(space: Space) -> Self {
        let (atlas, parameters) = (space.windows[0].atlas.clone(), space.parameters().to_vec());
        let network = |spec: &NetworkSpec| Network {
            name: spec.name.clone(),
            region: spec.region,
            inputs: Nodes::new(&spec.inputs),
            outputs: spec.outputs.len(),
        };
        Self {
            networks: atlas.ansatz.networks.iter().map(network).collect(),
            trials: Nodes::new(&atlas.ansatz.trials),
            domain: atlas.domain,
            switches: Nodes::new(atlas.switches()),
            parameters,
            windows: space
                .windows
                .into_iter()
                .map(|Window { poles, patches, .. }| Patches { poles, patches })
                .collect(),
        }
    }
}

impl From<Window> for Stored {
    fn from(window: Window) -> Self {
        Space { windows: vec![window] }.into()
    }
}

impl Patches {
    /// Whether everything that is indexed exists.
    fn fit(&self, ansatz: &Ansatz) -> bool {
        let is_layer = |layer: &Layer| {
            let has_inputs = |network| {
                ansatz.networks.get(network).is_some_and(|spec: &NetworkSpec| (1..=4).contains(&spec.inputs.len()))
            };
            layer.degree.iter().map(|&degree| usize::from(degree) + 1).product::<usize>() <= MOST_UNITS
                && layer.network.is_none_or(has_inputs)
        };
        let is_patch = |patch: &Patch| {
            let mut outputs: Vec<_> = patch.layers.iter().flat_map(|layer| layer.outputs.clone()).collect();
            outputs.sort_unstable();
            let own = ansatz
                .networks
                .iter()
                .filter(|spec| spec.region == patch.zone.region)
                .flat_map(|spec| spec.outputs.clone());
            own.eq(outputs)
                && !patch.layers.is_empty()
                && patch.layers.iter().all(is_layer)
                && patch.pole.is_none_or(|pole| pole < self.poles.len())
                && patch.weights.len() == patch.columns()
        };
        self.poles.iter().all(|pole| pole.radii.len() > 1 && !pole.angles.is_empty())
            && self.patches.iter().all(is_patch)
            && ansatz.networks.iter().all(|spec| self.patches.iter().any(|patch| patch.zone.region == spec.region))
    }
}

impl Stored {
    fn restore(self) -> Option<Space> {
        let mut ansatz = Ansatz { networks: Vec::new(), trials: self.trials.restore()? };
        for Network { name, region, inputs, outputs } in self.networks {
            let outputs = ansatz.outputs()..ansatz.outputs().checked_add(outputs)?;
            ansatz.networks.push(NetworkSpec { name, region, inputs: inputs.restore()?, outputs });
        }
        let switches = self.switches.restore()?;
        let is_sound = ansatz.is_sound(self.parameters.len())
            && Expr::symbols(&switches).iter().all(|symbol| matches!(symbol, Symbol::Coordinate(_)))
            && !self.windows.is_empty()
            && self.windows.iter().all(|window| window.fit(&ansatz));
        let atlas = is_sound.then(|| Arc::new(Atlas::new(ansatz, self.domain, switches)))?;
        let window = |Patches { poles, patches }| Window::new(atlas.clone(), self.parameters.clone(), poles, patches);
        Some(Space { windows: self.windows.into_iter().map(window).collect() })
    }
}

impl TryFrom<Stored> for Space {
    type Error = &'static str;

    fn try_from(stored: Stored) -> Result<Self, Self::Error> {
        stored.restore().ok_or("the patches do not fit their networks")
    }
}

impl TryFrom<Stored> for Window {
    type Error = &'static str;

    fn try_from(stored: Stored) -> Result<Self, Self::Error> {
        Ok(Space::try_from(stored)?.windows.swap_remove(0))
    }
}

impl Space {
    /// Puts the same fields in other terms: an ansatz with the same outputs, and its parameters.
    pub fn restate(&mut self, ansatz: Ansatz, parameters: &[f64]) {
        let old = self.windows[0].atlas.clone();
        let atlas = Arc::new(Atlas::new(ansatz, old.domain, old.switches().to_vec()));
        for window in &mut self.windows {
            (window.atlas, window.parameters) = (atlas.clone(), parameters.to_vec());
            window.patches.iter_mut().for_each(|patch| patch.zone.region = atlas.region(patch.layers[0].outputs[0]));
        }
    }

    /// Drops what only a further refinement would need.
    pub fn trim(&mut self) {
        self.windows.iter_mut().flat_map(|window| &mut window.patches).for_each(|patch| patch.parents = Vec::new());
    }
}
