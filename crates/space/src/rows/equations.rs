//! A problem's terms, compiled for each zone as they are needed.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use porepinn_physics::{Expr, Locus, Role, Symbol, TIME};

use super::transmission::transmission;
use crate::Layout;
use crate::kernel::{Kernel, Program, jets_of};
use crate::layout::freeze;

/// Terms that hold at the same points.
pub(crate) struct Terms {
    pub kernel: Kernel,
    /// The term of the problem that each comes from.
    pub sources: Vec<usize>,
    /// The highest order of each one's derivatives in space.
    pub orders: Vec<i32>,
    /// The factor on each by which a model fades it.
    pub emphasis: Program,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    Place(usize, Vec<bool>),
    /// The terms that must hold across a face, whether that lies across time, and the signs on each side.
    Face(Vec<usize>, bool, [Vec<bool>; 2]),
}

/// A problem's terms on its layout.
pub struct Equations<'a> {
    /// The layout.
    pub layout: Layout<'a>,
    known: Mutex<HashMap<Key, Arc<Terms>>>,
}

/// The same expression of the outputs on the far side of a face.
pub(super) fn far_side(expr: Expr, outputs: usize, is_far: impl Fn(usize) -> bool) -> Expr {
    expr.substitute(|symbol| match symbol {
        Symbol::Output(output, order) if is_far(output) => Some(Symbol::Output(output + outputs, order).into()),
        _ => None,
    })
}

impl<'a> Equations<'a> {
    /// Nothing is compiled yet.
    pub fn new(layout: Layout<'a>) -> Self {
        Self { layout, known: Mutex::default() }
    }

    pub(super) fn frozen(&self, expr: Expr, signs: &[bool]) -> Expr {
        let switches = self.layout.atlas.switches();
        freeze(expr, |switch| switches.iter().position(|&known| known == switch).map(|index| signs[index]))
            .without_jumps()
    }

    fn compiled(&self, key: Key, rows: impl FnOnce() -> Vec<(usize, Expr)>) -> Arc<Terms> {
        let known = || self.known.lock().unwrap_or_else(PoisonError::into_inner);
        let found = known().get(&key).cloned();
        found.unwrap_or_else(|| {
            let (sources, exprs): (Vec<_>, Vec<_>) =
                rows().into_iter().filter(|row| jets_of(row.1).next().is_some()).unzip();
            let order =
                |jet| if let Symbol::Output(_, order) = jet { order[..TIME].iter().sum::<u8>().into() } else { 0 };
            let orders = exprs.iter().map(|&expr| jets_of(expr).map(order).max().unwrap_or(0)).collect();
            let emphasis: Vec<_> =
                sources.iter().map(|&term: &usize| self.layout.problem.terms[term].emphasis).collect();
            let kernel = Kernel::new(&exprs, self.layout.atlas.ansatz.outputs());
            let terms = Arc::new(Terms { kernel, sources, orders, emphasis: Program::new(&emphasis, &[]) });
            known().insert(key, terms.clone());
            terms
        })
    }

    pub(super) fn terms_of(&self, place: usize) -> impl Iterator<Item = usize> {
        let terms = &self.layout.problem.terms;
        (0..terms.len()).filter(move |&term| terms[term].place == place)
    }

    /// The terms of a place, in a zone with these signs.
    pub(super) fn at(&self, place: usize, signs: &[bool]) -> Arc<Terms> {
        let (about, atlas) = (&self.layout.problem.places[place], &self.layout.atlas);
        let row = |term: usize| {
            let (expr, outputs) = (self.frozen(self.layout.terms[term], signs), atlas.ansatz.outputs());
            let Locus::Periodic(_, shift) = about.locus else {
                return (term, far_side(expr, outputs, |output| atlas.region(output) != about.region));
            };
            let shifted = self.layout.terms[term].without_jumps().substitute(|symbol| match symbol {
                Symbol::Coordinate(axis) => Some(Expr::from(symbol) + shift[axis]),
                _ => None,
            });
            (term, expr - far_side(shifted, outputs, |_| true))
        };
        self.compiled(Key::Place(place, signs.to_vec()), || self.terms_of(place).map(row).collect())
    }

    /// The terms that hold inside a region.
    pub(super) fn inside(&self, region: usize) -> Vec<usize> {
        let problem = self.layout.problem;
        let is_inside = |term: &usize| {
            problem.terms[*term].role != Role::Condition && problem.places[problem.terms[*term].place].region == region
        };
        (0..problem.terms.len()).filter(is_inside).collect()
    }

    /// What these terms ask of a face between two zones, which lies across time or else across space.
    pub(super) fn across(&self, terms: Vec<usize>, in_time: bool, signs: [&[bool]; 2]) -> Arc<Terms> {
        let key = Key::Face(terms.clone(), in_time, signs.map(<[bool]>::to_vec));
        self.compiled(key, || transmission(self, &terms, in_time, signs))
    }
}
