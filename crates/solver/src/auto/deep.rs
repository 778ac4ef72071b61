//! Stage 2: all weights of small deep networks, with points added where the residual is large.

use porepinn_loss::{Free, Loss, Surrogate};
use porepinn_network::{Activation, Slopes};
use porepinn_optim::{Levenberg, Method, Normal};
use porepinn_physics::Ansatz;

use super::candidate::{Candidate, Stage, Verdict};
use super::ladder::Goal;
use crate::descent;
use crate::meter::Task;
use crate::networks::Layers;
use crate::points::{PHYSICS, Points};
use crate::session::{Session, Stepper};
use crate::system::{Noise, System, Varied};
use crate::{Hidden, Settings};

/// The steps between looks at fresh points.
const ROUND: usize = 30;

/// The most steps, unless the user says.
const MOST_STEPS: usize = 1500;

/// The most weights for which a dense step is worth its time.
const MOST_DENSE: usize = 12_000;

/// A fresh point is added if its squared residual is this many times the mean at the training points.
const OUTLIER: f64 = 25.0;

/// Quasi-Newton steps that stand in for one dense step.
const CHEAP_STEPS: usize = 20;

struct Rounds<'a, 'b> {
    system: &'a mut System<'b>,
    free: Free,
    ridge: f64,
    normal: Normal,
}

impl Stepper for Rounds<'_, '_> {
    const PHASE: &'static str = "levenberg-marquardt";
    /// The method, and the steps left.
    type Memory = (Levenberg, usize);

    fn step(&mut self, surrogate: &mut Surrogate, (method, left): &mut Self::Memory) -> (f64, bool) {
        let (meter, mut x) = (self.system.meter, self.free.get(surrogate));
        let mut varied = Varied { system: self.system, surrogate, free: &self.free };
        let loss = meter.time(Task::Factorisations, || method.step(&mut varied, &mut x, self.ridge, &mut self.normal));
        let factorisations = std::mem::take(&mut self.normal.factorisations);
        meter.count(|work| {
            work.factorisations += factorisations;
            work.flops += factorisations as f64 * (x.len() as f64).powi(3) / 3.0;
        });
        self.free.set(surrogate, &x);
        surrogate.architectures.iter().zip(&mut surrogate.weights).for_each(|(layers, weights)| layers.clamp(weights));
        *left = left.saturating_sub(1);
        (loss.unwrap_or_else(|| self.system.evaluate(surrogate)), loss.is_none() || *left == 0)
    }

    fn rows(&self) -> Vec<&Loss> {
        self.system.losses()
    }
}

/// Whether a dense step on so many weights fits in memory and time.
pub(crate) fn is_dense(session: &Session, weights: usize) -> bool {
    weights <= MOST_DENSE && 16.0 * (weights as f64).powi(2) <= session.settings.bytes()
}

/// Takes so many steps on all of a candidate's weights.
pub(super) fn settle(session: &mut Session, candidate: &mut Candidate, system: &mut System, steps: usize) {
    let Stage::Deep(damping) = candidate.stage else { return };
    let free = candidate.free(&[]);
    system.weigh(&candidate.surrogate, &mut candidate.noise);
    if is_dense(session, free.count()) {
        let ridge = system.unit / candidate.noise.spread(&candidate.surrogate, &free);
        let mut rounds = Rounds { system, normal: Normal::new(free.count()), free, ridge };
        let (method, _) = session.drive(&mut rounds, &mut candidate.surrogate, (Levenberg { damping }, steps));
        candidate.stage = Stage::Deep(method.damping.min(1.0));
    } else {
        let losses = system.losses_mut().collect();
        descent::quasi_newton(session, losses, &mut candidate.surrogate, &[], Method::LBfgs, CHEAP_STEPS * steps);
    }
    candidate.reweigh(system);
}

/// The layers of the deep stage: narrower where there are many networks to solve for at once.
pub(crate) fn layers(settings: &Settings, ansatz: &Ansatz) -> Layers {
    let width = if ansatz.networks.len() > 2 { 16 } else { 20 };
    Layers {
        hidden: settings.hidden.unwrap_or(Hidden { depth: 3, width }),
        activation: settings.activation.unwrap_or(Activation::Tanh),
        slopes: settings.slopes.unwrap_or(Slopes::Fixed),
    }
}

/// Deep networks with the scales of a rough solution.
pub(crate) fn start(session: &mut Session, rough: &Candidate) -> Candidate {
    let settings = &session.settings.clone();
    let old = &rough.surrogate;
    let ansatz = std::sync::Arc::new(session.problem.ansatz(settings.chosen_inputs()));
    let mut surrogate = layers(settings, &ansatz).spread(&ansatz, &old.parameters, session.stream());
    surrogate.copy_scales(old);
    if !is_dense(session, surrogate.weight_count()) {
        session.note(format!(
            "{} weights are too many for a dense second-order step, so L-BFGS is used; it is slower and reaches fewer digits",
            surrogate.weight_count()
        ));
    }
    let largest = surrogate.weights.iter().map(Vec::len).max().unwrap_or(0);
    let points = Points::graded(session, (3 * largest / 2).clamp(512, 8192).next_multiple_of(32), &old.parameters);
    let noise = Noise { spread: 0.0, leverage: Vec::new(), ..rough.noise.clone() };
    Candidate {
        surrogate,
        points,
        noise,
        assimilates: rough.assimilates,
        corners: Vec::new(),
        stage: Stage::Deep(1e-2),
        verdict: Verdict::unjudged(),
        unit: 0.0,
        floor: 0.0,
    }
}

/// Adds the fresh points that fit far worse than the training points of their place.
fn refine(
    session: &Session,
    candidate: &mut Candidate,
    trained: &Loss,
    fresh: &Points,
    judged: &Loss,
    room: &mut [usize],
) {
    let squares = |loss: &Loss, block: usize| -> Vec<f64> {
        loss.squares(block).map(|share| share * loss.blocks()[block].count as f64).collect()
    };
    let blocks = candidate.points.places(session.problem, &PHYSICS);
    for (block, place) in fresh.places(session.problem, &PHYSICS).into_iter().enumerate() {
        let Some(own) = blocks.iter().position(|&other| other == place) else { continue };
        let own = squares(trained, own);
        let threshold = OUTLIER * own.iter().sum::<f64>() / own.len() as f64;
        let mut worst: Vec<_> =
            squares(judged, block).into_iter().zip(&fresh.0[place]).filter(|entry| entry.0 > threshold).collect();
        worst.sort_by(|a, b| b.0.total_cmp(&a.0));
        worst.truncate(own.len().div_ceil(8).min(room[place]));
        room[place] -= worst.len();
        candidate.points.0[place].extend(worst.into_iter().map(|entry| *entry.1));
    }
}

/// Trains in rounds until the goal is met or the residual at fresh points stops falling.
pub(crate) fn train(session: &mut Session, mut candidate: Candidate, goal: Goal) -> Candidate {
    let mut best = candidate.clone();
    let mut history = Vec::new();
    let mut room: Vec<_> = candidate.points.0.iter().map(|points| 3 * points.len()).collect();
    let mut left = session.settings.steps.unwrap_or(MOST_STEPS).max(1);
    let spent = session.meter.work().flops;
    while left > 0 {
        let mut system = candidate.system(session);
        settle(session, &mut candidate, &mut system, ROUND.min(left));
        left = left.saturating_sub(ROUND);
        candidate.noise.update_sigma(&system);
        candidate.noise.slack = system.physics.total().sqrt();
        let (fresh, judged) = candidate.judge(session);
        if candidate.verdict.residual <= best.verdict.residual {
            best = candidate.clone();
        }
        history.push(best.verdict.residual);
        let residual = best.verdict.residual;
        // The dearer the solve has been, the faster the residual must be falling to go on.
        let cost = (session.meter.work().flops - spent) / 1e12;
        let (patience, gain) = match (goal, session.settings.steps) {
            (Goal::Cheap, _) if residual < super::SMOOTH => (4, 1.5 + 1.5 * cost),
            (_, None) => (if cost < 1.0 { 8 } else { 3 }, 1.2 + 0.3 * cost),
            _ => (8, 1.2),
        };
        let stalled = history.len() > patience && history[history.len() - 1 - patience] < gain * residual;
        let hopeless = !residual.is_finite();
        if session.halt.is_some() || stalled || hopeless || residual <= goal.enough(&best, 1e12) {
            break;
        }
        refine(session, &mut candidate, &system.physics, &fresh, &judged, &mut room);
    }
    best
}
