//! The least-squares problem on one window: which rows it has, and their values and weights.

mod equations;
mod factor;
mod group;
mod observed;
mod sampled;
mod spectrum;
mod tests;
mod transmission;
mod weights;

use std::sync::Arc;

use porepinn_physics::{Locus, Point, Role, TIME};
use rayon::prelude::*;

pub use equations::Equations;
use equations::Terms;
pub use factor::{Block, Factor, Plan};
pub use group::Kind;
use group::{Group, Linearised};
pub use observed::Observed;
pub use spectrum::Spectrum;
use tests::Tests;
pub use weights::{Linear, Rows, Weighting};

use crate::basis::{Inputs, Moments, Rule};
use crate::layout::Face;
use crate::{Bounds, Layer, Patch, Window};

/// The points of every term on a window's patches. It suits any weights and parameters of those.
pub struct System {
    groups: Vec<Group>,
    /// The group of each patch's equations.
    interiors: Vec<usize>,
    /// What the residuals of each block are to be, if not zero.
    targets: Vec<Vec<f64>>,
    /// Whether its rows give up their last moment in time.
    is_radau: bool,
    /// Whether the rate of each output is in some term.
    has_rate: Vec<bool>,
}

/// Makes the groups of one patch.
struct Maker<'a> {
    equations: &'a Equations<'a>,
    window: &'a Window,
    index: usize,
    patch: &'a Patch,
    groups: Vec<Group>,
}

impl Maker<'_> {
    fn places(&self, wanted: impl Fn(&Locus) -> bool) -> Vec<usize> {
        let places = &self.equations.layout.problem.places;
        let is_wanted = |&place: &usize| places[place].region == self.patch.zone.region && wanted(&places[place].locus);
        (0..places.len()).filter(is_wanted).filter(|&place| self.equations.terms_of(place).next().is_some()).collect()
    }

    /// Adds terms over the whole patch, or over its first instant.
    fn add_volume(&mut self, terms: Arc<Terms>, kind: Kind) {
        let (mut bounds, mut degree) = (self.patch.bounds, self.patch.degree());
        if matches!(kind, Kind::Initial | Kind::Start) {
            (bounds.high[TIME], degree[TIME]) = (bounds.low[TIME], 0);
        }
        let rule = self.equations.layout.rule(&self.window.poles, self.patch, &bounds);
        if !rule.points.is_empty() && (kind == Kind::Equation || !terms.sources.is_empty()) {
            let moments = Moments::new(&rule, degree, |points| self.window.inputs(self.patch, 0, points));
            self.groups.push(Group {
                terms,
                kind,
                sides: vec![(self.index, rule.points)],
                normals: Vec::new(),
                tests: Tests::new(moments),
                shares: (1.0, 1.0),
            });
        }
    }

    fn add_face(&mut self, terms: Arc<Terms>, kind: Kind, face: &Face, beyond: Option<usize>) {
        let sides: Vec<_> = [(self.index, face.rule.points.clone())]
            .into_iter()
            .chain(beyond.map(|other| (other, face.beyond.clone())))
            .collect();
        let share = |(patch, points): &(usize, Vec<Point>)| {
            let (own, whole) = (Bounds::around(points.iter().copied()), self.window.patches[*patch].extent());
            (0..TIME).map(|axis| own.size(axis) / whole.size(axis)).fold(0.0, |most: f64, share| most.max(share))
        };
        let is_whole = face.degree[..TIME] == [0; 3] || self.patch.is_central();
        let shares = sides.iter().map(|side| if is_whole { 1.0 } else { (1.1 * share(side)).min(1.0) });
        let shares = (shares.clone().fold(1.0, f64::min), shares.fold(0.0, f64::max));
        let inputs = |points: &[Point]| {
            let mut layer = Layer { degree: face.degree, ..self.patch.layers[0].clone() };
            layer.span(&Bounds::around(face.rule.points.iter().copied()));
            let values = std::array::from_fn(|axis| points.iter().map(|point| point[axis]).collect());
            let mut inputs = layer.scale(&Inputs { values, ..Inputs::default() });
            inputs.values.iter_mut().for_each(|values| values.resize(points.len(), 0.0));
            inputs
        };
        if !terms.sources.is_empty() {
            let mut tests = Tests::new(Moments::new(&face.rule, face.degree, inputs));
            if kind == Kind::Face && face.across != TIME {
                // The equations leave a patch about half of the moments of each face, in value and flux.
                tests.truncate(0.5 + 1.3 / f64::from(face.degree[..TIME].iter().copied().max().unwrap_or(1)));
            }
            self.groups.push(Group { terms, kind, sides, normals: face.normals.clone(), tests, shares });
        }
    }

    /// What earlier windows hand on to these terms.
    fn start(&self, terms: Vec<usize>, before: &Window) -> Arc<Terms> {
        let ((start, end), mut witness) = (before.span(), self.patch.zone.witness);
        witness[TIME] = start.midpoint(end);
        let earlier: Vec<_> = self.window.atlas.switches.signs(&witness).collect();
        self.equations.across(terms, true, [&self.patch.zone.signs, &earlier])
    }

    fn add_inside(&mut self, before: Option<&Window>) {
        let (equations, zone) = (self.equations, &self.patch.zone);
        let is_prior =
            |place| equations.terms_of(place).any(|term| equations.layout.problem.terms[term].role == Role::Prior);
        for place in self.places(|locus| matches!(locus, Locus::Interior)) {
            self.add_volume(
                equations.at(place, &zone.signs),
                if is_prior(place) { Kind::Prior } else { Kind::Equation },
            );
        }
        if let Some(before) = before {
            self.add_volume(self.start(equations.inside(zone.region), before), Kind::Start);
        } else if self.patch.bounds.low[TIME] == self.window.atlas.domain.low[TIME] {
            for place in self.places(|locus| matches!(locus, Locus::Initial)) {
                self.add_volume(equations.at(place, &zone.signs), Kind::Initial);
            }
        }
    }

    fn add_boundary(&mut self, before: Option<&Window>) {
        let (equations, window, patch) = (self.equations, self.window, self.patch);
        let (places, bounded) =
            (&equations.layout.problem.places, self.places(|locus| matches!(locus, Locus::Boundary(_))));
        for face in if bounded.is_empty() { Vec::new() } else { equations.layout.outline(window, patch) } {
            for &place in bounded
                .iter()
                .filter(|&&place| places[place].surface().is_some_and(|surface| surface.holds(&face.probe)))
            {
                self.add_face(equations.at(place, &patch.zone.signs), Kind::Condition, &face, None);
                // A condition that stores water, as a casing does, has a state of its own.
                if let Some(before) = before {
                    let terms = self.start(equations.terms_of(place).collect(), before);
                    self.add_face(terms, Kind::Start, &face.at_start(patch.bounds.low[TIME]), None);
                }
            }
        }
        for place in self.places(|locus| matches!(locus, Locus::Pinned(_))) {
            let Locus::Pinned([x, y, z, _]) = places[place].locus else { continue };
            let (found, point) = window.locate(
                patch.zone.region,
                None,
                &[x, y, z, patch.bounds.low[TIME].midpoint(patch.bounds.high[TIME])],
            );
            if found == self.index {
                let (line, degree) = (
                    Bounds::from((point, point)).with(TIME, patch.bounds.low[TIME], patch.bounds.high[TIME]),
                    [0, 0, 0, patch.degree()[TIME]],
                );
                let rule = Rule::tensor(&line, [usize::from(degree[TIME]) + 2; 4]);
                let (terms, moments) =
                    (equations.at(place, &patch.zone.signs), Moments::new(&rule, degree, |_| Inputs::default()));
                self.groups.push(Group {
                    terms,
                    kind: Kind::Condition,
                    sides: vec![(found, rule.points)],
                    normals: Vec::new(),
                    tests: Tests::new(moments),
                    shares: (1.0, 1.0),
                });
            }
        }
    }

    fn add_neighbours(&mut self) {
        let (equations, window, patch) = (self.equations, self.window, self.patch);
        let (layout, zone, around) = (&equations.layout, &patch.zone, window.enclose(patch));
        let first = self.index;
        for index in
            window.near(&around).filter(|&index| index > first && window.patches[index].zone.region == zone.region)
        {
            for face in layout.contact(window, patch, &window.patches[index], [0.0; 4]) {
                let in_time = face.normals[0][..TIME] == [0.0; 3];
                let terms = equations.across(
                    equations.inside(zone.region),
                    in_time,
                    [&zone.signs, &window.patches[index].zone.signs],
                );
                self.add_face(terms, Kind::Face, &face, Some(index));
            }
        }
        for place in self.places(|locus| matches!(locus, Locus::Interface(_) | Locus::Periodic(..))) {
            let (about, terms) = (&layout.problem.places[place], equations.at(place, &zone.signs));
            let shift = if let Locus::Periodic(_, shift) = about.locus { shift } else { [0.0; 4] };
            let is_across = |&index: &usize| (window.patches[index].zone.region == zone.region) == (shift != [0.0; 4]);
            for index in window.near(&around.shifted(&shift)).filter(is_across) {
                let faces = layout.contact(window, patch, &window.patches[index], shift);
                for face in
                    faces.iter().filter(|face| about.surface().is_some_and(|surface| surface.holds(&face.probe)))
                {
                    self.add_face(terms.clone(), Kind::Condition, face, Some(index));
                }
            }
        }
    }
}

impl System {
    /// Finds every term's points. The window starts from the end of the one `before`, if there is one.
    /// In a causal problem the first state determines the later ones.
    pub fn new(equations: &Equations, window: &Window, before: Option<&Window>, is_causal: bool) -> Self {
        let is_radau = is_causal && equations.layout.has_start() && equations.layout.is_first_order();
        let groups = |(index, patch)| {
            let mut maker = Maker { equations, window, index, patch, groups: Vec::new() };
            maker.add_inside(before);
            maker.add_boundary(before);
            maker.add_neighbours();
            maker
                .groups
                .iter_mut()
                .filter(|group| is_radau && group.kind != Kind::Prior)
                .for_each(|group| group.tests.radau());
            maker.groups
        };
        let has_rate = equations.layout.orders.iter().map(|order| order.1 > 0).collect();
        Self {
            is_radau,
            has_rate,
            ..Self::of(window.patches.par_iter().enumerate().flat_map_iter(groups).collect(), window)
        }
    }

    fn of(groups: Vec<Group>, window: &Window) -> Self {
        let mut interiors = vec![0; window.patches.len()];
        groups
            .iter()
            .enumerate()
            .filter(|(_, group)| group.kind == Kind::Equation)
            .for_each(|(index, group)| interiors[group.sides[0].0] = index);
        Self { groups, interiors, targets: Vec::new(), is_radau: false, has_rate: Vec::new() }
    }

    /// Asks of each row only that it falls to a `share` of its value at some `start`.
    pub fn ease(&mut self, start: &Window, share: f64) {
        let eased = |rows: Vec<f64>| rows.into_iter().map(|row| share * row).collect();
        self.targets = self.groups.par_iter().flat_map_iter(|group| group.residuals(start, None)).map(eased).collect();
    }

    fn less_targets<'a>(&self, blocks: impl Iterator<Item = &'a mut Vec<f64>>) {
        blocks
            .zip(&self.targets)
            .for_each(|(rows, targets)| rows.iter_mut().zip(targets).for_each(|(row, target)| *row -= target));
    }

    /// Whether every row is linear in the weights.
    pub fn is_linear(&self) -> bool {
        self.groups.iter().all(|group| group.terms.kernel.is_linear)
    }

    /// Each block's group, and its term there.
    fn blocks(&self) -> impl Iterator<Item = (&Group, usize)> {
        self.groups.iter().flat_map(|group| (0..group.terms.sources.len()).map(move |term| (group, term)))
    }

    /// The term of the problem that a block comes from.
    pub fn term(&self, block: usize) -> usize {
        self.blocks().nth(block).map_or(0, |(group, term)| group.terms.sources[term])
    }

    /// What each block is for.
    pub fn kinds(&self) -> impl Iterator<Item = Kind> {
        self.blocks().map(|(group, _)| group.kind)
    }

    /// The order of factoring its blocks, followed by some `others`.
    pub fn plan(&self, window: &Window, others: &[&Block]) -> Plan {
        let own = self.blocks().map(|(group, term)| (group.tests.count(), group.patches(term)));
        let others = others.iter().map(|block| (block.weights.len(), block.parts.iter().map(|part| part.0).collect()));
        Plan::new(window.patches.iter().map(Patch::columns).collect(), own.chain(others))
    }

    /// About the operations that take as long as it does to find its rows.
    pub fn flops(&self, window: &Window) -> f64 {
        let of = |group: &Group| {
            let entries =
                |(patch, points): &(usize, Vec<Point>)| points.len() * crate::width(window.patches[*patch].degree());
            3e5 + 60.0 * (group.terms.kernel.jets.len() * group.sides.iter().map(entries).max().unwrap_or(0)) as f64
        };
        self.groups.iter().map(of).sum()
    }

    /// The rows and their derivatives, not yet weighted.
    pub fn linearise(&self, window: &Window, before: Option<&Window>) -> Linear {
        let mut terms: Vec<Linearised> =
            self.groups.par_iter().flat_map_iter(|group| group.linearise(window, before)).collect();
        self.less_targets(terms.iter_mut().map(|term| &mut term.residuals));
        Linear { terms, local: Vec::new() }
    }

    /// The plain residuals of each block. Those of kinds that are not `wanted` are zero.
    pub fn residuals(
        &self,
        window: &Window,
        before: Option<&Window>,
        wanted: impl Fn(Kind) -> bool + Sync,
    ) -> Vec<Vec<f64>> {
        let of = |group: &Group| match wanted(group.kind) {
            true => group.residuals(window, before),
            false => vec![vec![0.0; group.tests.count()]; group.terms.sources.len()],
        };
        let mut residuals: Vec<_> = self.groups.par_iter().flat_map_iter(of).collect();
        self.less_targets(residuals.iter_mut());
        residuals
    }
}
