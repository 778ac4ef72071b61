//! One window that spans the whole problem: solve, estimate, mark, refine.

use porepinn_space::Window;
use serde::{Deserialize, Serialize};

use super::round::{Past, round};
use super::{Accuracy, Discretisation, FINEST, ROUGH, Shortfall, Solved, mark, start};
use crate::State;
use crate::session::{Goal, Session};

/// The most factorisations of one nonlinear solve.
const MOST_STEPS: usize = 10;

/// The error at which a stage of the homotopy is solved well enough to go on from.
const STAGE_ERROR: f64 = 0.05;

/// Where Newton's method fails, the first residuals are taken away in stages: a Newton homotopy
/// (Allgower and Georg 1990).
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Homotopy {
    /// The share of them that is gone.
    reached: f64,
    stride: f64,
    /// Whether the patches must first be refined at the present stage.
    waits: bool,
}

impl Homotopy {
    /// The share of the first residuals that the next round may leave.
    fn ease(self) -> f64 {
        (1.0 - self.reached - if self.waits { 0.0 } else { self.stride }).max(0.0)
    }
}

#[derive(Serialize, Deserialize)]
struct Refinement {
    window: Window,
    /// Whether that is the last round's richer one.
    is_solved: bool,
    best: Solved,
    /// The error of the last round.
    error: f64,
    /// The rounds since the error last fell, and since the flows last balanced.
    stalls: usize,
    unbalanced: usize,
    homotopy: Homotopy,
}

impl Refinement {
    /// Whether refinement leaves a conservation law unbalanced. The weights meet each patch's mean far
    /// more closely than the rest, unless they cannot, or Newton's method has left a remainder.
    fn is_unbalanced(&mut self, accuracy: &Accuracy, is_linear: bool) -> bool {
        let is_large = accuracy.imbalance() > (if is_linear { 0.03 } else { 30.0 } * accuracy.error()).max(1e-6);
        self.unbalanced = if is_large { self.unbalanced + 1 } else { 0 };
        self.unbalanced > 3
    }

    /// Takes a shorter stride after a failure. Says whether that is worth trying.
    fn retreat(&mut self, session: &Session, discretisation: &Discretisation) -> bool {
        let Homotopy { reached, stride, waits } = &mut self.homotopy;
        if *reached == 1.0 {
            (*reached, self.window) =
                (0.0, start::fill(session, &discretisation.equations.layout, self.window.clone()));
        }
        self.is_solved = false;
        (*stride, *waits) = (stride.min(1.0 - *reached) / 3.0, false);
        *stride > 1e-3 && self.best.error() > session.policy.trusted
    }

    /// One round. Says whether it was the last, or nothing if it was cut short.
    fn step(&mut self, session: &mut Session, discretisation: &Discretisation, goal: Goal, spent: f64) -> Option<bool> {
        let (layout, history, ease) =
            (&discretisation.equations.layout, vec![0.0; self.window.atlas.ansatz.outputs()], self.homotopy.ease());
        let (past, accuracy) = (
            Past { history: &history, ease, is_solved: self.is_solved, ..Past::default() },
            (1e-2 * self.error).clamp(FINEST, ROUGH),
        );
        let (round, is_linear) = match round(session, discretisation, self.window.clone(), past, (accuracy, MOST_STEPS))
        {
            Ok((round, stage, _)) => (round, stage.is_linear()),
            Err(_) if session.halt().is_some() => return None,
            Err(shortfall) => {
                self.best.shortfall = shortfall;
                return Some(shortfall != Shortfall::Diverged || !self.retreat(session, discretisation));
            }
        };
        let (policy, spent) = (&session.policy.clone(), session.meter.work().flops - spent);
        let solved = Solved::new(round.fine.clone().into(), round.shadow.clone().into(), round.accuracy.clone());
        if ease > 0.0 {
            let Homotopy { stride, waits, .. } = self.homotopy;
            let error = round.accuracy.error();
            self.homotopy = Homotopy {
                reached: 1.0 - ease,
                stride: if waits { stride } else { 1.5 * stride },
                waits: error > STAGE_ERROR,
            };
            self.window = if error < 0.3 * STAGE_ERROR {
                round.coarse
            } else {
                mark::refine(policy, layout, &round, 2.0 * STAGE_ERROR, true)
            };
            session.report("homotopy", solved.accuracy.residuals.iter().sum(), false, State::Partial);
            return Some(spent > policy.most_flops);
        }
        (self.error, self.homotopy.reached) = (solved.error(), 1.0);
        self.stalls = if self.error < 0.7 * self.best.error() { 0 } else { self.stalls + 1 };
        let patience = if self.best.error() < 1e-8 {
            1
        } else if self.best.error() < policy.trusted {
            3
        } else {
            15
        };
        let is_unbalanced = self.is_unbalanced(&round.accuracy, is_linear);
        let shortfall = match () {
            () if is_unbalanced => Shortfall::Unbalanced,
            () if self.stalls > patience => Shortfall::Stalled,
            () => Shortfall::Work,
        };
        let is_affordable = |growth: f64| {
            shortfall == Shortfall::Work && spent + round.flops * growth.powf(1.5) < goal.budget(policy, self.error)
        };
        let next = is_affordable(1.0).then(|| mark::refine(policy, layout, &round, goal.error(), true));
        let next = next.filter(|next| is_affordable(next.columns() as f64 / round.coarse.columns() as f64));
        session.report(
            "refinement",
            solved.accuracy.residuals.iter().sum(),
            next.is_none(),
            State::Space(&solved.space, &solved.accuracy.residuals),
        );
        // An early estimate may be low by luck, so a later space gives way only to a clearly better one.
        if self.error <= 3.0 * self.best.error() || shortfall == Shortfall::Unbalanced {
            self.best = solved;
        }
        self.best.shortfall = shortfall;
        self.is_solved = next.as_ref().is_some_and(|next| next.patches == round.fine.patches) && self.error < ROUGH;
        Some(next.map(|next| self.window = next).is_none())
    }
}

pub(super) fn solve(session: &mut Session, discretisation: &Discretisation, parameters: &[f64], goal: Goal) -> Solved {
    let (window, spent) = (discretisation.first_window(session, parameters), session.meter.work().flops);
    let (best, homotopy) =
        (Solved::unsolved(window.clone().into()), Homotopy { reached: 0.0, stride: 1.0, waits: false });
    let first = Refinement { window, is_solved: false, best, error: f64::INFINITY, stalls: 0, unbalanced: 0, homotopy };
    session.iterate(first, |session, refinement| refinement.step(session, discretisation, goal, spent)).best
}
