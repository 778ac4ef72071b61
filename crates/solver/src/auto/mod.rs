//! The `auto` recipe: a ladder of read-out solves, then deep networks where that stalls.

mod candidate;
mod corners;
mod deep;
mod enrich;
mod ladder;
mod pole;
mod readout;
mod scaling;

use porepinn_loss::Surrogate;

pub(crate) use candidate::{Candidate, Stage, Verdict};
pub(crate) use deep::{is_dense, layers as deep_layers};
pub(crate) use ladder::{Goal, carry};
pub(crate) use readout::LEAST_RIDGE;
pub(crate) use scaling::outputs;

use crate::session::Session;
use crate::system::System;
use crate::{Solution, Stages, Status, infer};

/// The scaled residual, at fresh points, up to which a solve counts as converged.
pub(crate) const TRUSTED: f64 = 3e-4;

/// A read-out solve that reaches this is not beaten by deep networks at any fair price.
const SMOOTH: f64 = 1e-4;

/// The readings for each field that count as few.
pub(crate) const FEW: usize = 6;

/// The steps that deep networks take to follow a change of parameters.
const FOLLOWING_STEPS: usize = 15;

/// What to tell the user of a problem that has no readings and is not determined.
pub const UNDETERMINED: &str = "the equations and conditions have many solutions; add the missing boundary or initial conditions, or give readings with --observations";

pub(crate) fn solve(session: &mut Session, warm: Option<&Surrogate>) -> Solution {
    let problem = session.problem;
    let (mut candidate, determined) = start(session, warm);
    let count: usize = problem.readings.iter().map(|readings| readings.values.len()).sum();
    // A few readings that leave the fields open are not worth a larger network.
    if candidate.assimilates && count < FEW * problem.fields.len() {
        let early = conclude(session, candidate.clone(), determined, true);
        if early.status == Status::Underdetermined {
            return early;
        }
    }
    let mut settled = true;
    if !problem.fitted().is_empty() {
        (candidate, settled) = infer::calibrate(session, candidate);
    } else if determined || candidate.assimilates {
        candidate = improve(session, candidate, session.settings.tolerance.map_or(Goal::Cheap, Goal::Residual), SMOOTH);
    }
    conclude(session, candidate, determined, settled)
}

/// The solution that a candidate stands for, with its status.
fn conclude(session: &mut Session, candidate: Candidate, determined: bool, settled: bool) -> Solution {
    let Verdict { residual, term } = &candidate.verdict;
    let verdict = format!("the worst scaled residual at fresh points is {residual:.1e}");
    let mut solution = Solution::new(Status::Converged, verdict.clone(), candidate.surrogate.clone(), *residual);
    let tolerance = session.settings.tolerance.unwrap_or(TRUSTED);
    if !determined && !candidate.assimilates {
        solution.fail(Status::Underdetermined, UNDETERMINED);
    } else if !residual.is_finite() {
        solution.fail(
            Status::NotConverged,
            format!(
                "`{term}` is not finite; check that it is defined on the whole domain, also where the fields are zero"
            ),
        );
    } else if *residual > tolerance {
        solution.fail(Status::NotConverged, format!(
            "{verdict}, in `{term}`, and {tolerance:.0e} is needed; check that the conditions agree with each other, or raise `steps` or `hidden`"
        ));
    } else if !settled {
        solution.fail(
            Status::NotConverged,
            "the fitted parameters did not settle; give closer first guesses or bounds, or fit fewer",
        );
    }
    if !session.problem.readings.is_empty() && residual.is_finite() {
        infer::assess(session, &candidate, &mut solution);
    }
    solution
}

/// A rough solution, and whether the physics alone determines the fields. Where it does not, the
/// solution is fitted to any readings too.
pub(crate) fn start(session: &mut Session, warm: Option<&Surrogate>) -> (Candidate, bool) {
    let problem = session.problem;
    let assimilates = problem.tailored.is_none() && !problem.readings.is_empty();
    let rough = ladder::first(session, &problem.values(), assimilates, warm);
    let unknown = problem.fields.iter().any(|field| field.guess.is_some());
    let determined = !unknown && (problem.tailored.is_some() || infer::is_pinned(session, &rough));
    match determined && assimilates {
        true => (ladder::first(session, &problem.values(), false, warm), true),
        false => (rough, determined),
    }
}

/// Improves a candidate toward the goal, going deep if read-out networks stall above `smooth`.
pub(crate) fn improve(session: &mut Session, candidate: Candidate, goal: Goal, smooth: f64) -> Candidate {
    let stages = session.settings.chosen_stages();
    if let Stage::Deep(_) = candidate.stage {
        return deep::train(session, candidate, goal);
    }
    let shallow = if stages == Stages::Deep { candidate } else { ladder::climb(session, candidate, goal) };
    // Deep networks do no better at a singular corner.
    let smooth = if shallow.corners.is_empty() { smooth } else { smooth.max(TRUSTED) };
    let enough = session.settings.tolerance.unwrap_or(smooth.max(goal.enough(&shallow, 0.0)));
    let stalled = stages == Stages::Both && shallow.verdict.residual > enough;
    if session.halt.is_some() || !(stalled || stages == Stages::Deep) {
        return shallow;
    }
    let start = deep::start(session, &shallow);
    let deep = deep::train(session, start, goal);
    if stages == Stages::Deep || deep.verdict.residual < shallow.verdict.residual { deep } else { shallow }
}

/// Refits a candidate's weights after its parameters have changed.
pub(crate) fn settle(session: &mut Session, candidate: &mut Candidate, system: &mut System, learn: bool) {
    match candidate.stage {
        Stage::Readout(_) => ladder::settle(session, candidate, system, learn, 0.01),
        Stage::Deep(_) => deep::settle(session, candidate, system, FOLLOWING_STEPS),
    }
}

/// Solves again with points and scales that suit the present parameters.
pub(crate) fn refresh(session: &mut Session, mut candidate: Candidate) -> Candidate {
    if let Stage::Readout(rung) = candidate.stage {
        let mut system = candidate.system(session);
        system.weigh(&candidate.surrogate, &mut candidate.noise);
        if candidate.corners.is_empty() {
            let fixed = scaling::from_readings(session.problem, &candidate.surrogate, candidate.assimilates);
            scaling::rescale(session.problem, &mut candidate.surrogate, &candidate.points, &system.physics, &fixed);
        }
        if let Some((fresh, _)) =
            ladder::solve_rung(session, &candidate, rung, &candidate.corners).filter(|_| session.halt.is_none())
        {
            return fresh;
        }
    }
    candidate.judge(session);
    candidate
}
