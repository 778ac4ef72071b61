//! The patches of one span of time, and how to find the one that holds a point.

use std::array::from_fn;
use std::f64::consts::TAU;
use std::sync::{Arc, OnceLock};

use porepinn_physics::expr::Order;
use porepinn_physics::{Ansatz, Expr, Point, TIME};
use serde::{Deserialize, Serialize};

use crate::basis::{Features, Inputs};
use crate::bounds::Index;
use crate::formula::Formulas;
use crate::kernel::{At, Program};
use crate::stored::Stored;
use crate::{Bounds, Patch, Pole};

/// What all patches of a space share.
pub struct Atlas {
    /// How the fields are made from outputs.
    pub ansatz: Ansatz,
    /// The domain, with time.
    pub domain: Bounds,
    pub(crate) switches: Formulas,
    /// For each network of a model: its inputs, each with its first and second derivatives.
    maps: Vec<OnceLock<Program>>,
}

impl Atlas {
    /// `switches` are the expressions of the coordinates whose signs tell zones apart.
    pub fn new(ansatz: Ansatz, domain: Bounds, switches: Vec<Expr>) -> Self {
        let maps = ansatz.networks.iter().map(|_| OnceLock::new()).collect();
        Self { ansatz, domain, switches: Formulas::new(switches), maps }
    }

    /// The expressions whose signs tell zones apart.
    pub fn switches(&self) -> &[Expr] {
        &self.switches.exprs
    }

    /// The axes that exist.
    pub fn axes(&self) -> impl Iterator<Item = usize> + Clone + '_ {
        (0..4).filter(|&axis| self.domain.size(axis) > 0.0)
    }

    /// The region of an output.
    pub fn region(&self, output: usize) -> usize {
        self.ansatz.networks[self.ansatz.owner(output)].region
    }

    pub(crate) fn model_inputs(&self, network: usize, points: &[Point], parameters: &[f64]) -> Inputs {
        let exprs = &self.ansatz.networks[network].inputs;
        let pairs = || self.axes().flat_map(|i| self.axes().filter(move |&j| j >= i).map(move |j| (i, j)));
        let program = self.maps[network].get_or_init(|| {
            let jet = |&input: &Expr| {
                let (first, second) =
                    (self.axes().map(move |i| input.along(i)), pairs().map(move |(i, j)| input.along(i).along(j)));
                [input].into_iter().chain(first).chain(second).map(Expr::without_jumps)
            };
            Program::new(&exprs.iter().flat_map(jet).collect::<Vec<_>>(), &[])
        });
        let mut values = program.run(&At { points, normals: &[], parameters }, &[]).into_iter();
        let mut next = || values.next().filter(|values| values.iter().any(|&value| value != 0.0)).unwrap_or_default();
        let mut inputs = Inputs::default();
        for input in 0..exprs.len() {
            inputs.values[input] = next();
            inputs.values[input].resize(points.len(), 0.0);
            self.axes().for_each(|i| inputs.first[input][i] = next());
            pairs().for_each(|(i, j)| inputs.second[input][i][j] = next());
        }
        inputs
    }
}

/// The fields over one span of time, or all of them if the problem is steady.
#[derive(Clone, Serialize, Deserialize)]
#[serde(into = "Stored", try_from = "Stored")]
pub struct Window {
    /// What its patches share with those of other windows.
    pub atlas: Arc<Atlas>,
    /// The value of each physical parameter, in SI.
    pub parameters: Vec<f64>,
    /// The poles that its patches count.
    pub poles: Vec<Pole>,
    /// Its patches. Their weights may be changed, and their supports may not.
    pub patches: Vec<Patch>,
    index: Arc<Index>,
}

/// A derivative of an output, on one side of a face.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Jet {
    pub side: usize,
    pub output: usize,
    pub order: Order,
}

/// The layers of one patch at some points.
pub(crate) struct Trace<'a> {
    pub patch: &'a Patch,
    pub layers: Vec<Option<Features>>,
}

impl Trace<'_> {
    /// Fills in each of the `jets` that is `wanted` and belongs to the patch.
    pub fn values(&self, jets: &[Jet], wanted: impl Fn(&Jet) -> bool, values: &mut [Vec<f64>]) {
        for (output, layer, columns) in self.patch.outputs() {
            let own = || (0..jets.len()).filter(|&index| jets[index].output == output && wanted(&jets[index]));
            if let Some(features) = &self.layers[layer] {
                let found = features.values(&self.patch.weights[columns], own().map(|index| jets[index].order));
                own().zip(found).for_each(|(index, found)| values[index] = found);
            }
        }
    }
}

impl Window {
    /// A window of these patches.
    pub fn new(atlas: Arc<Atlas>, parameters: Vec<f64>, poles: Vec<Pole>, patches: Vec<Patch>) -> Self {
        let mut window = Self { atlas, parameters, poles, patches, index: Arc::default() };
        window.index = Arc::new(Index::new(window.patches.iter().map(|patch| window.enclose(patch))));
        window
    }

    /// The same with other patches.
    pub(crate) fn with(&self, patches: Vec<Patch>) -> Self {
        Self::new(self.atlas.clone(), self.parameters.clone(), self.poles.clone(), patches)
    }

    /// Its first and last time.
    pub fn span(&self) -> (f64, f64) {
        let times = self.patches.iter().map(|patch| (patch.bounds.low[TIME], patch.bounds.high[TIME]));
        times.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default()
    }

    /// The number of its weights.
    pub fn columns(&self) -> usize {
        self.patches.iter().map(Patch::columns).sum()
    }

    /// A box around a patch, in the problem's coordinates.
    pub fn enclose(&self, patch: &Patch) -> Bounds {
        patch.pole.map_or(patch.bounds, |pole| self.poles[pole].enclose(&patch.bounds))
    }

    /// A point in a patch's coordinates, in those of the problem.
    pub fn place(&self, patch: &Patch, point: &Point) -> Point {
        patch.pole.map_or(*point, |pole| self.poles[pole].to_plane(point))
    }

    pub(crate) fn margins(&self) -> Point {
        from_fn(|axis| if axis == TIME { 0.0 } else { 4.0 * self.atlas.domain.margin(axis) })
    }

    /// The patches whose boxes touch one.
    pub fn near(&self, bounds: &Bounds) -> impl Iterator<Item = usize> + use<'_> {
        self.index.touching(bounds.grown(&self.margins()))
    }

    /// The patch of a region that holds a point, or comes nearest to, and the point in its
    /// coordinates. The point is in those of a `pole`, if one is given.
    pub(crate) fn locate(&self, region: usize, pole: Option<&Pole>, point: &Point) -> (usize, Point) {
        let place = pole.map_or(*point, |pole| pole.to_plane(point));
        let own = |index: &usize| self.patches[*index].zone.region == region;
        let mut near: Vec<_> = self.near(&(place, place).into()).filter(own).collect();
        if near.is_empty() {
            near.extend((0..self.patches.len()).filter(own));
        }
        let chart = |patch: &Patch| {
            let Some(own) = patch.pole.map(|index| &self.poles[index]) else { return place };
            let mut chart = if pole == Some(own) { *point } else { own.to_chart(&place) };
            let Bounds { low, high } = patch.bounds;
            chart[1] += TAU * ((low[1].midpoint(high[1]) - chart[1]) / TAU).round();
            if chart[0] == f64::NEG_INFINITY {
                (chart[0], chart[1]) = (high[0] - 40.0, low[1].midpoint(high[1]));
            }
            chart
        };
        if let [only] = near[..] {
            return (only, chart(&self.patches[only]));
        }
        let is_known = pole.is_some_and(|pole| self.poles.contains(pole));
        let signs: Vec<_> = self.atlas.switches.signs(&place).filter(|_| !is_known).collect();
        let gap = self.margins()[0];
        let in_ring = |pole: &Pole| (pole.radii[0] - gap..pole.outer() + gap).contains(&pole.distance(&place));
        let is_in_ring = self.poles.iter().any(in_ring);
        let badness = |&index: &usize| {
            let (patch, chart) = (&self.patches[index], chart(&self.patches[index]));
            let (nearest, size) = (patch.bounds.nearest(&chart), |axis| patch.bounds.size(axis).min(f64::MAX));
            let beyond: f64 = self
                .atlas
                .axes()
                .map(|axis| {
                    (chart[axis] - nearest[axis]).abs()
                        / if patch.pole.is_some() && axis < TIME { 1.0 } else { size(axis) }
                })
                .sum();
            let misses = patch.zone.misses(&place, signs.iter().copied()) as f64;
            misses + 0.5 * f64::from(is_in_ring && patch.pole.is_none()) + 1e4 * beyond
        };
        let best = near.iter().map(|index| (badness(index), *index)).min_by(|a, b| a.0.total_cmp(&b.0));
        let best = best.expect("every region has a patch").1;
        (best, chart(&self.patches[best]))
    }

    /// A layer's inputs at points in the patch's coordinates.
    pub(crate) fn inputs(&self, patch: &Patch, layer: usize, points: &[Point]) -> Inputs {
        let layer = &patch.layers[layer];
        layer.scale(&match layer.network {
            Some(network) => self.atlas.model_inputs(network, points, &self.parameters),
            None => patch.coordinates(points),
        })
    }

    /// The layers of a patch that some jets need, at points in its coordinates.
    pub(crate) fn trace<'a>(
        &self,
        patch: &'a Patch,
        points: &[Point],
        jets: impl Iterator<Item = Jet> + Clone,
    ) -> Trace<'a> {
        let features = |(index, layer): (usize, &crate::Layer)| {
            let mut orders =
                jets.clone().filter(|jet| layer.outputs.contains(&jet.output)).map(|jet| jet.order).peekable();
            orders.peek().is_some().then(|| Features::new(&self.inputs(patch, index, points), layer.degree, orders))
        };
        Trace { patch, layers: patch.layers.iter().enumerate().map(features).collect() }
    }

    /// Some points of a region sorted by patch: each patch, with their numbers and its coordinates of them.
    pub(crate) fn sort(
        &self,
        region: usize,
        pole: Option<&Pole>,
        points: &[Point],
    ) -> Vec<(usize, Vec<usize>, Vec<Point>)> {
        let mut located: Vec<_> = points.iter().map(|point| self.locate(region, pole, point)).enumerate().collect();
        located.sort_by_key(|(_, (patch, _))| *patch);
        let batch = |run: &[(usize, (usize, Point))]| {
            let (numbers, points) = run.iter().map(|&(number, (_, point))| (number, point)).unzip();
            (run[0].1.0, numbers, points)
        };
        located.chunk_by(|a, b| a.1.0 == b.1.0).map(batch).collect()
    }

    /// Some jets at any points of a region.
    pub(crate) fn values(&self, region: usize, pole: Option<&Pole>, points: &[Point], jets: &[Jet]) -> Vec<Vec<f64>> {
        let (mut all, mut own) = (vec![vec![0.0; points.len()]; jets.len()], vec![Vec::new(); jets.len()]);
        for (patch, numbers, points) in self.sort(region, pole, points) {
            self.trace(&self.patches[patch], &points, jets.iter().copied()).values(jets, |_| true, &mut own);
            for (all, own) in all.iter_mut().zip(&own) {
                numbers.iter().zip(own).for_each(|(&number, &value)| all[number] = value);
            }
        }
        all
    }
}
