//! Read-out solves on ever wider networks, for as long as digits come cheaply.

use std::sync::Arc;

use porepinn_loss::Surrogate;
use porepinn_physics::Ansatz;

use super::candidate::{Candidate, Stage, Verdict};
use super::enrich;
use super::pole::Corner;
use super::readout::{Memory, Readout};
use super::scaling;
use crate::networks::{self, Rung};
use crate::points::Points;
use crate::session::Session;
use crate::system::{Noise, System};

/// The degree of each rung, by the most inputs that a network has.
fn degrees(inputs: usize) -> &'static [usize] {
    match inputs {
        1 => &[11, 19, 31, 47, 71],
        2 => &[8, 13, 18, 24, 31, 39, 48],
        3 => &[5, 8, 11, 14, 17, 20],
        _ => &[4, 6, 8, 10, 12],
    }
}

/// Equation points for each unit of the widest network.
const DENSITY: f64 = 2.5;

/// The most times that the first rung is solved again with better scales.
const MOST_RESCALES: usize = 6;

/// What the solver stops at, unless told otherwise.
#[derive(Clone, Copy)]
pub(crate) enum Goal {
    /// This scaled residual.
    Residual(f64),
    /// As many digits as come cheaply, or as the readings' noise makes useful.
    Cheap,
}

/// A rung, if the ladder has it. A ladder to a chosen number of `units` has two.
fn rung(ansatz: &Ansatz, index: usize, units: Option<usize>) -> Option<Rung> {
    let inputs = ansatz.wholes().iter().map(|whole| ansatz.networks[whole.network].inputs.len()).max().unwrap_or(1);
    match (units, index) {
        (None, _) | (_, 0) => degrees(inputs).get(index).map(|&degree| Rung { degree, units: None }),
        (units, 1) => {
            Some(Rung { degree: (1..).find(|&degree| Some(networks::width(inputs, degree)) >= units)?, units })
        }
        _ => None,
    }
}

/// Networks of a rung with nothing in their last layers, and points that suit them.
fn blank(
    session: &mut Session,
    parameters: &[f64],
    index: usize,
    units: Option<usize>,
    assimilates: bool,
    corners: &[Corner],
) -> Option<Candidate> {
    let problem = session.problem;
    let ansatz = &Arc::new(enrich::enriched(problem, &problem.ansatz(session.settings.chosen_inputs()), corners));
    let rung = rung(ansatz, index, units)?;
    let surrogate = networks::shallow(ansatz, parameters, rung, session.stream());
    let points_for = |units: usize| ((DENSITY * units as f64) as usize).next_multiple_of(32);
    // Several networks that add up to one field all need the region's points.
    let load = |region| {
        let own = (0..ansatz.networks.len())
            .filter(|&network| ansatz.networks[network].region == region && !ansatz.is_local(network));
        let columns: usize = own.map(|network| surrogate.architectures[network].readout().len()).sum();
        columns / problem.fields.iter().filter(|field| field.region == region && field.guess.is_none()).count().max(1)
    };
    let mut points =
        Points::graded(session, points_for((0..problem.regions.len()).map(load).max().unwrap_or(1)), parameters);
    for corner in corners {
        corner.add_points(
            session,
            &mut points,
            points_for(networks::width(corner.inputs().len(), rung.local_degree())),
        );
    }
    let (noise, stage, verdict) = (Noise::default(), Stage::Readout(index), Verdict::unjudged());
    Some(Candidate {
        surrogate,
        points,
        noise,
        assimilates,
        corners: corners.to_vec(),
        stage,
        verdict,
        unit: 0.0,
        floor: 0.0,
    })
}

/// Solves for a candidate's read-out weights from where they are.
pub(super) fn settle(session: &mut Session, candidate: &mut Candidate, system: &mut System, learn: bool, gain: f64) {
    let free = candidate.free(&[]);
    let begun = free.get(&candidate.surrogate).iter().any(|&weight| weight != 0.0);
    let memory = Memory::new(candidate.noise.clone(), begun || candidate.is_linear(session.problem));
    let mut readout = Readout { system, free, learn, gain };
    candidate.noise = session.drive(&mut readout, &mut candidate.surrogate, memory).noise;
    candidate.reweigh(system);
}

/// The lowest rung, solved until the outputs' scales suit it.
pub(crate) fn first(
    session: &mut Session,
    parameters: &[f64],
    assimilates: bool,
    warm: Option<&Surrogate>,
) -> Candidate {
    let problem = session.problem;
    let mut candidate = blank(session, parameters, 0, None, assimilates, &[]).expect("every ladder has a first rung");
    let fixed = scaling::from_readings(problem, &candidate.surrogate, assimilates);
    candidate.surrogate.scales.iter_mut().zip(&fixed).for_each(|(scale, read)| *scale = read.unwrap_or(*scale));
    if let Some(warm) = warm {
        candidate.surrogate.copy_scales(warm);
        scaling::transfer(session.meter, problem, warm, &mut candidate.surrogate, &candidate.points, 1e-6);
    }
    let mut system = candidate.system(session);
    for _ in 0..MOST_RESCALES {
        settle(session, &mut candidate, &mut system, true, 0.2);
        let change = scaling::rescale(problem, &mut candidate.surrogate, &candidate.points, &system.physics, &fixed);
        if change < 10.0 || session.halt.is_some() {
            break;
        }
        candidate.noise = Noise::default();
    }
    candidate.judge(session);
    candidate
}

/// The networks of a rung, with what another candidate has found.
pub(crate) fn carry(
    session: &mut Session,
    from: &Candidate,
    index: usize,
    units: Option<usize>,
    corners: &[Corner],
) -> Option<Candidate> {
    let old = &from.surrogate;
    let mut next = blank(session, &old.parameters, index, units, from.assimilates, corners)?;
    next.surrogate.copy_scales(old);
    next.noise = Noise { spread: from.noise.spread / 5.0, slack: from.noise.slack / 10.0, ..from.noise.clone() };
    if !next.is_linear(session.problem) && from.verdict.residual < 0.3 {
        let accuracy = from.verdict.residual * 1e-3;
        scaling::transfer(session.meter, session.problem, old, &mut next.surrogate, &next.points, accuracy);
    }
    Some(next)
}

/// Solves a rung, starting from another candidate. Also returns any further corners at which the
/// solution seems to be singular.
pub(crate) fn solve_rung(
    session: &mut Session,
    from: &Candidate,
    index: usize,
    corners: &[Corner],
) -> Option<(Candidate, Vec<Corner>)> {
    let mut next = carry(session, from, index, session.settings.units, corners)?;
    let mut system = next.system(session);
    settle(session, &mut next, &mut system, true, 0.2);
    let (points, loss) = next.judge(session);
    let slow = next.verdict.residual
        > (from.verdict.residual / SINGULAR_GAIN).max(super::SMOOTH).max(Goal::Cheap.enough(&next, 0.0));
    Some((next, if slow { enrich::singular(session.problem, corners, &points, &loss) } else { Vec::new() }))
}

/// The operations in one step on a rung, and the bytes of its factor.
fn cost(session: &Session, ansatz: &Ansatz, rung: Rung) -> (f64, f64) {
    let mut columns = vec![0.0; session.problem.regions.len()];
    for (network, spec) in ansatz.networks.iter().enumerate() {
        columns[spec.region] += (spec.outputs.len() * rung.of(ansatz, network).1) as f64;
    }
    let flops = columns.iter().map(|count: &f64| 2.0 * DENSITY * count.powi(3)).sum();
    (flops, 24.0 * columns.iter().sum::<f64>().powi(2))
}

impl Goal {
    /// Whether a rung of so many operations is worth solving, after one that divided the residual
    /// by `gain`, and perhaps after several `slow` ones.
    fn is_worth(self, candidate: &Candidate, flops: f64, gain: f64, slow: bool) -> bool {
        let (residual, needed) =
            (candidate.verdict.residual, if let Self::Residual(residual) = self { residual } else { super::SMOOTH });
        residual > self.enough(candidate, flops)
            && match residual > needed {
                true => !slow || residual < needed * gain.powi(4),
                false => {
                    gain > 1.5
                        && flops
                            < DIGIT_FLOPS[usize::from(candidate.assimilates || residual > 1e-6)]
                                * gain.log10().max(1.0).powi(4)
                }
            }
    }

    /// The residual that is not worth improving on with a step of so many operations.
    pub fn enough(self, candidate: &Candidate, flops: f64) -> f64 {
        match self {
            Self::Residual(residual) => residual,
            Self::Cheap => {
                // Continuing a field magnifies its residual, so there the last digits are worth more.
                let fair = if candidate.assimilates {
                    1e-11 * (flops / 1e10).powf(1.5)
                } else {
                    1e-10 * (flops / 1e9).powf(0.7)
                };
                fair.max(1e-12).max(if candidate.stage == Stage::Readout(0) { 0.0 } else { candidate.floor })
            }
        }
    }
}

/// Climbs from a candidate until the goal is met or the residual stops falling fast.
pub(crate) fn climb(session: &mut Session, mut best: Candidate, goal: Goal) -> Candidate {
    let Stage::Readout(mut index) = best.stage else { return best };
    let (mut slow, mut gain, mut steps, mut more) = (0, f64::INFINITY, 1.0, Vec::new());
    loop {
        index += usize::from(more.is_empty());
        let Some(rung) = rung(&best.surrogate.ansatz, index, session.settings.units) else { break };
        let (step, bytes) = cost(session, &best.surrogate.ansatz, rung);
        let (flops, before) = (step * steps, session.meter.work().steps);
        let (residual, chosen) = (best.verdict.residual, rung.units.is_some());
        let over =
            step > MOST_FLOPS || bytes > session.settings.bytes() || !goal.is_worth(&best, flops, gain, slow >= 2);
        if (over && !chosen) || !session.has_time_for(step) {
            break;
        }
        let Some((next, singular)) = solve_rung(session, &best, index, &[&best.corners[..], &more].concat()) else {
            break;
        };
        gain = residual / next.verdict.residual;
        // A rung starts nearer than the one before it did.
        steps = (session.meter.work().steps - before).saturating_sub(1).max(1) as f64;
        more = if chosen || !more.is_empty() { Vec::new() } else { singular };
        slow = if gain < 4.0 && more.is_empty() { slow + 1 } else { 0 };
        if next.verdict.residual < residual.max(Goal::Cheap.enough(&next, 0.0)) || (chosen && session.halt.is_none()) {
            best = next;
        }
    }
    best
}

/// The most operations that one step may take.
const MOST_FLOPS: f64 = 4e11;

/// The operations that one more digit is worth: beyond the sixth of a forward solve, and
/// otherwise. More digits at once are worth far more.
const DIGIT_FLOPS: [f64; 2] = [5e9, 1e10];

/// A rung that gains less than this factor may have met a singularity.
const SINGULAR_GAIN: f64 = 12.0;
