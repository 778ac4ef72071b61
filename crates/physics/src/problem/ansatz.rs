//! How fields are made from the outputs of networks.

use std::ops::Range;

use porepinn_expr::{Expr, Symbol};
use porepinn_geometry::TIME;
use serde::{Deserialize, Serialize};

use super::Problem;

/// What the networks are fed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Inputs {
    /// The coordinates as they are, as in the papers.
    Raw,
    /// The coordinates, scaled to about [-1, 1].
    Scaled,
    /// The model's own features and trial functions where it has them, else `Scaled`.
    Tailored,
}

/// One network's place in an [`Ansatz`].
#[derive(Clone, Debug, PartialEq)]
pub struct NetworkSpec {
    /// Its name.
    pub name: String,
    /// The region that it covers.
    pub region: usize,
    /// Its inputs, as expressions of coordinates and parameters.
    pub inputs: Vec<Expr>,
    /// Its outputs; [`Symbol::Output`] counts those of all networks.
    pub outputs: Range<usize>,
}

/// The networks, and each field as an expression of their outputs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ansatz {
    /// The networks, those of one region together.
    pub networks: Vec<NetworkSpec>,
    /// The trial function of each field.
    pub trials: Vec<Expr>,
}

impl Ansatz {
    /// Whether a network only adds detail to the one before it, whose name and region it shares.
    /// Runs of format 1 have such networks.
    pub fn is_local(&self, network: usize) -> bool {
        let key = |index: usize| (&self.networks[index].name, self.networks[index].region);
        network > 0 && key(network) == key(network - 1)
    }

    /// Whether its expressions hold only what they may, given the number of parameters.
    pub fn is_sound(&self, parameters: usize) -> bool {
        let exist = |exprs: &[Expr], outputs: usize| {
            Expr::symbols(exprs).into_iter().all(|symbol| match symbol {
                Symbol::Coordinate(_) => true,
                Symbol::Parameter(index) => index < parameters,
                Symbol::Output(index, order) => index < outputs && order == [0; 4],
                _ => false,
            })
        };
        exist(&self.trials, self.outputs()) && self.networks.iter().all(|network| exist(&network.inputs, 0))
    }

    /// The number of outputs of all networks.
    pub fn outputs(&self) -> usize {
        self.networks.last().map_or(0, |network| network.outputs.end)
    }

    /// The network that an output belongs to.
    pub fn owner(&self, output: usize) -> usize {
        self.networks.partition_point(|network| network.outputs.end <= output)
    }

    /// Rewrites an expression of fields as one of the networks' outputs.
    pub fn apply(&self, expr: Expr) -> Expr {
        expr.substitute_fields(|field| self.trials[field])
    }

    /// Adds a network and returns its outputs.
    pub(crate) fn add(&mut self, name: &str, region: usize, inputs: Vec<Expr>, count: usize) -> Vec<Expr> {
        let outputs = self.outputs()..self.outputs() + count;
        self.networks.push(NetworkSpec { name: name.into(), region, inputs, outputs: outputs.clone() });
        outputs.map(|output| Symbol::Output(output, [0; 4]).into()).collect()
    }
}

impl Problem {
    /// The networks and trial functions for a choice of inputs.
    pub fn ansatz(&self, inputs: Inputs) -> Ansatz {
        if let (Inputs::Tailored, Some(tailored)) = (inputs, &self.tailored) {
            return tailored.clone();
        }
        let mut ansatz = Ansatz { networks: Vec::new(), trials: vec![0.0.into(); self.fields.len()] };
        let mut groups: Vec<_> = self.groups.iter().collect();
        groups.sort_by_key(|group| self.fields[group.fields.start].region);
        for group in groups {
            let first = &self.fields[group.fields.start];
            let mut axes = self.axes.present();
            // A coefficient belongs to the ground, and does not change with time.
            axes.retain(|&axis| axis != TIME || first.guess.is_none());
            let input = |&axis: &usize| match inputs {
                Inputs::Raw => Expr::coordinate(axis),
                _ => self.scaled(first.region, axis),
            };
            let inputs = axes.iter().map(input).collect();
            let outputs = ansatz.add(&group.name, first.region, inputs, group.fields.len());
            for (field, output) in group.fields.clone().zip(outputs) {
                ansatz.trials[field] = first.guess.map_or(output, |guess| guess * output.exp());
            }
        }
        ansatz
    }

    /// Whether a network stands for an unknown coefficient.
    pub fn is_unknown(&self, network: &NetworkSpec) -> bool {
        self.fields.iter().any(|field| field.guess.is_some() && field.name == network.name)
    }

    /// A coordinate scaled so that the region's longest side spans [-1, 1]. A shorter side gets the
    /// square root of its share: it holds less detail, though not in proportion.
    fn scaled(&self, region: usize, axis: usize) -> Expr {
        let (min, max) = self.bounds(region);
        let side = |axis: usize| max[axis] - min[axis];
        let longest = (0..TIME).map(side).fold(0.0, f64::max);
        let reach = if axis == TIME { 1.0 } else { (side(axis) / longest).sqrt().max(0.4) };
        (Expr::coordinate(axis) - (min[axis] + max[axis]) / 2.0) * (2.0 * reach / side(axis))
    }
}
