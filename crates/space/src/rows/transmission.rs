//! What must be continuous between two patches for the equations to hold across their face.
//!
//! These are the Rankine-Hugoniot conditions. A field with second derivatives across the face is
//! continuous, and so is each equation's flux: whatever would otherwise leave a Dirac delta in it.

use porepinn_physics::expr::{Binary, Node, Order};
use porepinn_physics::{Expr, Symbol, TIME};

use super::equations::{Equations, far_side};
use crate::kernel::jets_of;

/// Stand-ins for the jumps of an equation are parameters numbered from here.
const STAND_INS: usize = 1 << 32;

fn lowered(mut order: Order, axis: usize) -> Option<Order> {
    order[axis] = order[axis].checked_sub(1)?;
    Some(order)
}

/// The rows of a face, each with the term that asks for it.
pub(super) fn transmission(
    equations: &Equations,
    terms: &[usize],
    in_time: bool,
    signs: [&[bool]; 2],
) -> Vec<(usize, Expr)> {
    let (layout, outputs) = (&equations.layout, equations.layout.atlas.ansatz.outputs());
    let (near, far) = (|expr| equations.frozen(expr, signs[0]), |expr| far_side(expr, outputs, |_| true));
    let jump = |expr: Expr| near(expr) - far(equations.frozen(expr, signs[1]));
    let mean = |expr: Expr| if jets_of(expr).next().is_some() { (expr + far(expr)) / 2.0 } else { expr };
    let normal = |axis: usize| match (in_time, axis) {
        (true, _) => Expr::from(f64::from(axis == TIME)),
        (false, TIME) if !layout.is_moving() => 0.0.into(),
        (false, _) => Symbol::Normal(axis).into(),
    };
    let jets = |term: usize| {
        jets_of(layout.terms[term])
            .filter_map(|jet| if let Symbol::Output(output, order) = jet { Some((output, order)) } else { None })
    };
    let rank = |order: Order| if in_time { order[TIME] } else { order[..TIME].iter().sum() };

    let (mut rows, mut continuous) = (Vec::new(), Vec::new());
    for (term, output) in
        terms.iter().flat_map(|&term| jets(term).filter(|jet| rank(jet.1) == 2).map(move |jet| (term, jet.0)))
    {
        // Along an axis in which it has no derivative at all, a field may jump.
        let is_tied = |&axis: &usize| {
            terms.iter().any(|&term| jets(term).any(|(other, order)| other == output && order[axis] > 0))
        };
        let tie = match in_time || layout.atlas.axes().filter(|&axis| axis != TIME).all(|axis| is_tied(&axis)) {
            true => 1.0.into(),
            false => (0..TIME).filter(is_tied).map(|axis| normal(axis).powi(2)).sum::<Expr>(),
        };
        if !continuous.contains(&output) {
            continuous.push(output);
            rows.push((term, tie * jump(Symbol::Output(output, [0; 4]).into())));
        }
    }
    for &term in terms {
        let mut fluxes: Vec<(Expr, usize)> = Vec::new();
        let marked = layout.terms[term].rewrite(|node, _| match node.node() {
            Node::Binary(Binary::Jump, flux, coordinate) if near(flux) != equations.frozen(flux, signs[1]) => {
                fluxes.push((flux, (0..4).find(|&axis| coordinate == Expr::coordinate(axis))?));
                Some(Symbol::Parameter(STAND_INS + fluxes.len() - 1).into())
            }
            _ => None,
        });
        let (marked, whole) = (near(marked), near(layout.terms[term]));
        let unmark = |symbol| matches!(symbol, Symbol::Parameter(STAND_INS..)).then(|| 0.0.into());
        let factor = |index: usize| marked.partial(Symbol::Parameter(STAND_INS + index)).substitute(unmark);
        let factors: Vec<_> = (0..fluxes.len()).map(factor).collect();
        let mut row: Expr =
            fluxes.iter().zip(&factors).map(|(&(flux, axis), &factor)| mean(factor) * normal(axis) * jump(flux)).sum();
        for (output, order) in jets(term).filter(|&(output, order)| rank(order) == 2 || !continuous.contains(&output)) {
            let within = |(&(flux, axis), &factor): (&(Expr, usize), &Expr)| {
                Some(factor * near(flux).partial(Symbol::Output(output, lowered(order, axis)?)))
            };
            let coefficient = whole.partial(Symbol::Output(output, order))
                - fluxes.iter().zip(&factors).filter_map(within).sum::<Expr>();
            let across = |axis: usize| {
                let share = if rank(order) == 2 { f64::from(order[axis]) / 2.0 } else { 1.0 };
                Some(share * normal(axis) * jump(Symbol::Output(output, lowered(order, axis)?).into()))
            };
            row = row + mean(coefficient) * (0..4).filter_map(across).sum::<Expr>();
        }
        rows.push((term, row));
    }
    rows
}
