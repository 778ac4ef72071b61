//! A piece of a region, with the networks that stand for the fields there.

use std::array::from_fn;
use std::ops::Range;

use porepinn_physics::{Point, TIME};
use serde::{Deserialize, Serialize};

use crate::basis::{Inputs, Units};
use crate::layout::dot;
use crate::{Bounds, Degree, width};

/// A part of a region in which all data are smooth.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Zone {
    /// The region.
    pub region: usize,
    /// Whether each switch is positive.
    pub signs: Vec<bool>,
    /// Half-planes that it lies in, as a point and an inward normal. They tell the banks of a slit apart.
    pub sides: Vec<(Point, Point)>,
    /// A point of it.
    pub witness: Point,
}

impl Zone {
    /// How many of its tests a point with these signs fails.
    pub(crate) fn misses(&self, point: &Point, signs: impl Iterator<Item = bool>) -> usize {
        let is_behind = |(through, normal): &&(Point, Point)| dot(&from_fn(|a| point[a] - through[a]), normal) < 0.0;
        signs.zip(&self.signs).filter(|(a, b)| a != *b).count() + self.sides.iter().filter(is_behind).count()
    }
}

/// A frozen layer, and the outputs that are read out of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Layer {
    /// The outputs, numbered as in the ansatz.
    pub outputs: Vec<usize>,
    /// The network of a model whose inputs it takes, in place of the patch's coordinates.
    pub network: Option<usize>,
    /// Those less `centre`, times `matrix`, span [-1, 1].
    pub centre: Point,
    /// See `centre`.
    pub matrix: [Point; 4],
    /// Its degree along each input.
    pub degree: Degree,
}

impl Layer {
    /// Scales the inputs to a box.
    pub(crate) fn span(&mut self, bounds: &Bounds) {
        let scale = |axis: usize| if bounds.size(axis) > 0.0 { 2.0 / bounds.size(axis) } else { 0.0 };
        (self.centre, self.matrix) = (bounds.at(0.5), from_fn(|a| from_fn(|b| if a == b { scale(a) } else { 0.0 })));
    }

    /// The total degree of each of its units.
    pub fn orders(&self) -> Vec<u8> {
        Units::of(self.degree)
            .powers
            .iter()
            .map(|powers| powers.iter().fold(0, |sum: u8, &power| sum.saturating_add(power)))
            .collect()
    }

    /// Whether its inputs are turned against the axes, to follow a slanted sliver.
    pub fn is_turned(&self) -> bool {
        self.matrix[0][1] != 0.0
    }

    /// Applies its scaling to some coordinates and their derivatives.
    pub(crate) fn scale(&self, raw: &Inputs) -> Inputs {
        let mut inputs = Inputs::default();
        let count = raw.values[0].len();
        let add = |target: &mut Vec<f64>, factor: f64, source: &[f64], offset: f64| {
            if !source.is_empty() {
                target.resize(count, 0.0);
                target.iter_mut().zip(source).for_each(|(sum, value)| *sum += factor * (value - offset));
            }
        };
        inputs.values[0].resize(count, 0.0);
        for (a, b) in (0..16).map(|pair| (pair / 4, pair % 4)).filter(|&(a, b)| self.matrix[a][b] != 0.0) {
            add(&mut inputs.values[a], self.matrix[a][b], &raw.values[b], self.centre[b]);
            for i in 0..4 {
                add(&mut inputs.first[a][i], self.matrix[a][b], &raw.first[b][i], 0.0);
                (i..4).for_each(|j| add(&mut inputs.second[a][i][j], self.matrix[a][b], &raw.second[b][i][j], 0.0));
            }
        }
        inputs
    }
}

/// The part of a zone that lies in a box, with its networks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Patch {
    /// Its zone.
    pub zone: Zone,
    /// The pole about which its coordinates are ln r and θ, if they are not those of the problem.
    pub pole: Option<usize>,
    /// The box, in those coordinates. At the centre of a pole it starts at minus infinity.
    pub bounds: Bounds,
    /// The least box around it, if it does not fill its own.
    pub trimmed: Option<Bounds>,
    /// Its share in the norm of an error, per unit of time.
    pub measure: f64,
    /// Its frozen layers.
    pub layers: Vec<Layer>,
    /// The read-out of each output of each layer in turn.
    pub weights: Vec<f64>,
    /// The boxes that were halved to make it, the last one last.
    pub(crate) parents: Vec<Bounds>,
}

impl Patch {
    /// Each output, with its layer and its place among the weights.
    pub fn outputs(&self) -> impl Iterator<Item = (usize, usize, Range<usize>)> + '_ {
        let mut end = 0;
        let all = self.layers.iter().enumerate().flat_map(|(index, layer)| {
            let width = width(layer.degree);
            layer.outputs.iter().map(move |&output| (output, index, width))
        });
        all.map(move |(output, layer, width)| {
            end += width;
            (output, layer, end - width..end)
        })
    }

    /// The number of its weights.
    pub fn columns(&self) -> usize {
        self.layers.iter().map(|layer| layer.outputs.len() * width(layer.degree)).sum()
    }

    /// The degree of its first layer, which has every input.
    pub fn degree(&self) -> Degree {
        self.layers[0].degree
    }

    /// The least box around it, in its own coordinates.
    pub fn extent(&self) -> Bounds {
        self.trimmed.unwrap_or(self.bounds)
    }

    /// Whether it reaches the centre of a pole.
    pub fn is_central(&self) -> bool {
        self.bounds.low[0] == f64::NEG_INFINITY
    }

    /// The same function on layers of degrees that are no lower.
    pub fn raised(&self, degree: impl Fn(usize, Degree) -> Degree) -> Self {
        let mut raised = self.clone();
        for (index, layer) in raised.layers.iter_mut().enumerate() {
            let wanted = degree(index, layer.degree);
            layer.degree = from_fn(|input| if layer.degree[input] == 0 { 0 } else { wanted[input] });
        }
        raised.weights.clear();
        for (_, layer, columns) in self.outputs().filter(|_| !self.weights.is_empty()) {
            let (old, new) = (Units::of(self.layers[layer].degree), Units::of(raised.layers[layer].degree));
            raised.weights.extend(
                new.powers
                    .iter()
                    .map(|powers| old.places.get(powers).map_or(0.0, |place| self.weights[columns.start + place])),
            );
        }
        raised
    }

    /// Points in its coordinates, with the derivatives of those by the problem's.
    pub(crate) fn coordinates(&self, points: &[Point]) -> Inputs {
        let mut raw = Inputs::default();
        let each = |value: &dyn Fn(&Point) -> f64| points.iter().map(value).collect::<Vec<_>>();
        for axis in (0..4).filter(|&axis| axis == 0 || self.bounds.size(axis) > 0.0) {
            raw.values[axis] = each(&|point| point[axis]);
            raw.first[axis][axis] = vec![1.0; points.len()];
        }
        if self.pole.is_some() {
            let polar: Vec<_> = points.iter().map(|point| ((-point[0]).exp(), point[1].sin_cos())).collect();
            let each = |value: fn(f64, f64) -> f64, power| -> Vec<f64> {
                polar.iter().map(|&(inverse, (sin, cos))| value(cos, sin) * inverse.powi(power)).collect()
            };
            raw.first[0][..2].clone_from_slice(&[each(|c, _| c, 1), each(|_, s| s, 1)]);
            raw.first[1][..2].clone_from_slice(&[each(|_, s| -s, 1), each(|c, _| c, 1)]);
            let [even, odd] = [each(|c, s| c * c - s * s, 2), each(|c, s| 2.0 * c * s, 2)];
            let minus = |values: &[f64]| values.iter().map(|value| -value).collect::<Vec<_>>();
            for ((i, j), bends) in [
                ((0, 0), [minus(&even), odd.clone()]),
                ((0, 1), [minus(&odd), minus(&even)]),
                ((1, 1), [even, minus(&odd)]),
            ] {
                [raw.second[0][i][j], raw.second[1][i][j]] = bends;
            }
        }
        if self.is_central() {
            // Here the first coordinate is the radius over its greatest, so that every unit is bounded.
            let radii = each(&|point| (point[0] - self.bounds.high[0]).exp());
            for (point, radius) in radii.iter().enumerate() {
                for (i, j) in [(0, 0), (0, 1), (1, 1)] {
                    let bend = &mut raw.second[0][i][j][point];
                    *bend = radius * (*bend + raw.first[0][i][point] * raw.first[0][j][point]);
                }
                (0..2).for_each(|i| raw.first[0][i][point] *= radius);
            }
            raw.values[0] = radii;
        }
        raw
    }

    /// Its span of time.
    pub fn duration(&self) -> f64 {
        self.extent().size(TIME)
    }
}
