//! One patch for each region, whose networks take a model's own inputs, with rows at given points.

use porepinn_physics::{Locus, Point, Role, Sample, Symbol};

use super::tests::Tests;
use super::{Equations, Group, Kind, System};
use crate::basis::Moments;
use crate::kernel::jets_of;
use crate::{Bounds, Layer, Layout, Patch, Window, Zone};

impl Layout<'_> {
    /// One patch for each region, with no weights. Each network's inputs are scaled to their range at
    /// the points `inside` its region. Its degree is about `degree`, and higher along an input of a wider range.
    pub fn one_patch_each(&self, inside: impl Fn(usize) -> Vec<Point>, degree: f64, parameters: &[f64]) -> Window {
        let patch = |region: usize| {
            let (points, bounds) = (inside(region), Bounds::from(self.problem.bounds(region)));
            let layer = |(network, spec): (usize, &porepinn_physics::NetworkSpec)| {
                let values = self.atlas.model_inputs(network, &points, parameters).values;
                let range = Bounds::around(
                    (0..points.len())
                        .map(|point| std::array::from_fn(|input| values[input].get(point).copied().unwrap_or(0.0))),
                );
                let mean = (0..spec.inputs.len())
                    .map(|input| range.size(input))
                    .product::<f64>()
                    .powf(1.0 / spec.inputs.len() as f64);
                let degree = std::array::from_fn(|input| {
                    if input < spec.inputs.len() {
                        (degree * (range.size(input) / mean).sqrt()).clamp(2.0, 99.0).round() as u8
                    } else {
                        0
                    }
                });
                let mut layer = Layer {
                    outputs: spec.outputs.clone().collect(),
                    network: Some(network),
                    centre: [0.0; 4],
                    matrix: [[0.0; 4]; 4],
                    degree,
                };
                layer.span(&range);
                layer
            };
            let layers = self
                .atlas
                .ansatz
                .networks
                .iter()
                .enumerate()
                .filter(|(_, spec)| spec.region == region)
                .map(layer)
                .collect();
            let zone = Zone { region, signs: Vec::new(), sides: Vec::new(), witness: bounds.at(0.5) };
            Patch {
                zone,
                pole: None,
                bounds,
                trimmed: None,
                measure: 1.0,
                layers,
                weights: Vec::new(),
                parents: Vec::new(),
            }
        };
        Window::new(
            self.atlas.clone(),
            parameters.to_vec(),
            Vec::new(),
            (0..self.problem.regions.len()).map(patch).collect(),
        )
    }
}

impl System {
    /// The rows at some `samples` of each place, for a window with one patch for each region.
    pub fn sampled(equations: &Equations, window: &Window, samples: &[Vec<Sample>]) -> Self {
        let (layout, problem) = (&equations.layout, equations.layout.problem);
        let group = |(place, samples): (usize, &Vec<Sample>)| {
            let (about, first) =
                (&problem.places[place], equations.terms_of(place).next().filter(|_| !samples.is_empty())?);
            let points: Vec<_> = samples.iter().map(|sample| sample.point).collect();
            let region =
                |jet| if let Symbol::Output(output, _) = jet { layout.atlas.region(output) } else { about.region };
            let mut regions = equations.terms_of(place).flat_map(|term| jets_of(layout.terms[term])).map(region);
            let beyond = match about.locus {
                Locus::Periodic(_, shift) => Some((
                    about.region,
                    points.iter().map(|point| std::array::from_fn(|axis| point[axis] + shift[axis])).collect(),
                )),
                _ => regions.find(|&other| other != about.region).map(|other| (other, points.clone())),
            };
            let kind = match problem.terms[first].role {
                Role::Equation => Kind::Equation,
                Role::Prior => Kind::Prior,
                Role::Condition => Kind::Condition,
            };
            Some(Group {
                terms: equations.at(place, &[]),
                kind,
                normals: samples.iter().map(|&Sample { normal: [x, y, z], .. }| [x, y, z, 0.0]).collect(),
                tests: Tests::new(Moments::Points(points.len())),
                sides: [(about.region, points)].into_iter().chain(beyond).collect(),
                shares: (1.0, 1.0),
            })
        };
        Self::of(samples.iter().enumerate().filter_map(group).collect(), window)
    }
}
