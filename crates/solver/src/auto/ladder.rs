//! Read-out solves on ever wider networks, for as long as digits come cheaply.

use std::sync::Arc;

use porepinn_loss::Surrogate;
use porepinn_physics::{Ansatz, Inputs};

use super::candidate::{Candidate, Stage, Verdict};
use super::readout::{Memory, Readout};
use super::scaling;
use crate::networks::{self, knob};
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
fn density() -> f64 {
    knob("DENSITY", 2.5)
}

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

fn most_inputs(ansatz: &Ansatz) -> usize {
    ansatz.networks.iter().map(|network| network.inputs.len()).max().unwrap_or(1)
}

/// The degree and any fixed width of a rung, if there is such a rung.
fn rung(session: &Session, ansatz: &Ansatz, index: usize) -> Option<(usize, Option<usize>)> {
    let inputs = most_inputs(ansatz);
    match session.settings.units {
        None => degrees(inputs).get(index).map(|&degree| (degree, None)),
        Some(_) if index == 0 => Some((degrees(inputs)[0], None)),
        Some(units) if index == 1 => {
            Some(((1..).find(|&degree| networks::width(inputs, degree) >= units)?, Some(units)))
        }
        Some(_) => None,
    }
}

fn blank(
    session: &mut Session,
    ansatz: &Arc<Ansatz>,
    parameters: &[f64],
    index: usize,
    assimilates: bool,
) -> Option<Candidate> {
    let (degree, units) = rung(session, ansatz, index)?;
    let surrogate = networks::shallow(ansatz, parameters, degree, units, session.stream());
    // Several networks that add up to one field all need the region's points.
    let load = |region| {
        let own = ansatz.networks.iter().zip(&surrogate.architectures).filter(|entry| entry.0.region == region);
        let columns: usize = own.map(|(_, layers)| layers.readout().len()).sum();
        columns
            / session
                .problem
                .fields
                .iter()
                .filter(|field| field.region == region && field.guess.is_none())
                .count()
                .max(1)
    };
    let widest = (0..session.problem.regions.len()).map(load).max().unwrap_or(1);
    let points = Points::graded(session, ((density() * widest as f64) as usize).next_multiple_of(32), parameters);
    let (noise, stage, verdict) = (Noise::default(), Stage::Readout(index), Verdict::unjudged());
    Some(Candidate { surrogate, points, noise, assimilates, faded: false, stage, verdict, unit: 0.0 })
}

/// Solves for a candidate's read-out weights from where they are.
pub(super) fn settle(session: &mut Session, candidate: &mut Candidate, system: &mut System, learn: bool, gain: f64) {
    let free = candidate.free(&[]);
    let begun = free.get(&candidate.surrogate).iter().any(|&weight| weight != 0.0);
    let memory = Memory::new(candidate.noise.clone(), begun || candidate.is_linear(session.problem));
    let mut readout = Readout { system, free, learn, gain };
    candidate.noise = session.drive(&mut readout, &mut candidate.surrogate, memory).noise;
    system.weigh(&candidate.surrogate, &mut candidate.noise);
    candidate.unit = system.unit;
}

/// The lowest rung, solved until the outputs' scales suit it.
pub(crate) fn first(
    session: &mut Session,
    parameters: &[f64],
    assimilates: bool,
    warm: Option<&Surrogate>,
) -> Candidate {
    let problem = session.problem;
    let ansatz = Arc::new(problem.ansatz(session.settings.inputs.unwrap_or(Inputs::Tailored)));
    let mut candidate = blank(session, &ansatz, parameters, 0, assimilates).expect("every ladder has a first rung");
    let fixed = scaling::from_readings(problem, &candidate.surrogate, assimilates);
    candidate.surrogate.scales.iter_mut().zip(&fixed).for_each(|(scale, read)| *scale = read.unwrap_or(*scale));
    if let Some(warm) = warm {
        candidate.surrogate.scales.clone_from(&warm.scales);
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

/// Solves a rung, starting from another candidate.
pub(crate) fn solve_rung(session: &mut Session, from: &Candidate, index: usize) -> Option<Candidate> {
    let old = &from.surrogate;
    let mut next = blank(session, &old.ansatz, &old.parameters, index, from.assimilates)?;
    next.surrogate.scales.clone_from(&old.scales);
    next.faded = from.faded;
    next.noise = Noise { spread: 0.0, ..from.noise.clone() };
    if !next.is_linear(session.problem) && from.verdict.residual < 0.1 {
        scaling::transfer(
            session.meter,
            session.problem,
            old,
            &mut next.surrogate,
            &next.points,
            from.verdict.residual * knob("TRANSFER", 1e-3),
        );
    }
    let mut system = next.system(session);
    settle(session, &mut next, &mut system, true, 0.2);
    next.judge(session);
    Some(next)
}

/// The operations in one step on a rung, and the bytes of its factor.
fn cost(session: &Session, ansatz: &Ansatz, (degree, units): (usize, Option<usize>)) -> (f64, f64) {
    let mut columns = vec![0.0; session.problem.regions.len()];
    for network in &ansatz.networks {
        columns[network.region] +=
            (network.outputs.len() * units.unwrap_or(networks::width(network.inputs.len(), degree))) as f64;
    }
    let flops = columns.iter().map(|count: &f64| 2.0 * density() * count.powi(3)).sum();
    (flops, 24.0 * columns.iter().sum::<f64>().powi(2))
}

impl Goal {
    /// The residual that is not worth improving on with a step of so many operations.
    pub fn enough(self, candidate: &Candidate, flops: f64) -> f64 {
        match self {
            Self::Residual(residual) => residual,
            Self::Cheap => (knob("CHEAP", 1e-10) * (flops / 1e9).powf(0.7))
                .max(1e-12)
                .max(if candidate.stage == Stage::Readout(0) { 0.0 } else { 5.0 * candidate.unit }),
        }
    }
}

/// Climbs from a candidate until the goal is met or the residual stops falling fast.
pub(crate) fn climb(session: &mut Session, mut best: Candidate, goal: Goal) -> Candidate {
    let Stage::Readout(start) = best.stage else { return best };
    let (mut slow, mut gain) = (0, 1.0_f64);
    for index in start + 1.. {
        let Some(rung) = rung(session, &best.surrogate.ansatz, index) else { break };
        let (flops, bytes) = cost(session, &best.surrogate.ansatz, rung);
        let (residual, chosen) = (best.verdict.residual, rung.1.is_some());
        if std::env::var("TRACE").is_ok() {
            eprintln!(
                "rung {} residual {residual:.2e} unit {:.1e} {:?} [{}] steps {} t {:.3} next {flops:.1e} scales {:?}",
                index - 1,
                best.unit,
                best.noise,
                best.verdict.term,
                session.meter.work().steps,
                session.meter.seconds(),
                best.surrogate.scales.iter().map(|s| s.size as f32).collect::<Vec<_>>()
            );
        }
        // At the rate of the last rung, would three more still leave the residual too large to trust?
        let hopeless = slow >= 2 && residual > super::TRUSTED * gain.powi(3) * knob("HOPE", 1.0);
        let dear = flops > MOST_FLOPS || bytes > session.settings.bytes() || (slow >= 2 && flops > knob("SLOWF", 1e10));
        if !chosen && (dear || hopeless || residual <= goal.enough(&best, flops)) || !session.has_time_for(flops) {
            break;
        }
        // Slow progress far from a solution is the mark of a singularity.
        best.faded |= slow > 0 && residual > super::SMOOTH;
        let Some(next) = solve_rung(session, &best, index) else { break };
        gain = residual / next.verdict.residual;
        slow = if gain < 4.0 { slow + 1 } else { 0 };
        if next.verdict.residual < residual || (chosen && session.halt.is_none()) {
            best = next;
        }
    }
    best
}

/// The most operations that one step may take.
const MOST_FLOPS: f64 = 4e11;
