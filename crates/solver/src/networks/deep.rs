//! The deep stage: all weights of small networks by Levenberg-Marquardt, with points added where the
//! residual is large.
//!
//! It runs only on request, for patches are quicker and more accurate on every benchmark. A solve on
//! patches comes first. It gives the fields' scales, the parameters, the error bars and the verdict's measure.

use std::sync::Arc;

use porepinn_loss::{Chunk, Free, Loss, Scale};
use porepinn_network::{Activation, Reach, Slopes};
use porepinn_optim::{Gram, LeastSquares, Levenberg, Method, Normal, Rows};
use porepinn_physics::{Ansatz, Problem, Quantity, Role, Symbol};

use super::layers::Layers;
use super::{borrow_uncertainty, corners, descent, scaled_physics, worst_term};
use crate::forward::Discretisation;
use crate::meter::{Meter, Task};
use crate::points::{PHYSICS, Points};
use crate::session::{Session, Stepper};
use crate::statistics::spread;
use crate::{Hidden, Networks, Settings, Solution, Status, Surrogate, auto, estimate, predict};

/// The steps between looks at fresh points, and the most steps unless the user says.
const STEPS: (usize, usize) = (30, 1500);

/// The most weights for which a dense step is worth its time.
const MOST_DENSE: usize = 12_000;

/// A fresh point is added if its squared residual is this many times the mean at the training points.
const OUTLIER: f64 = 25.0;

/// Quasi-Newton steps that stand in for one dense step.
const CHEAP_STEPS: usize = 20;

/// The weight of noisy readings against the physics, and that of a prior.
const LOOSENESS: (f64, f64) = (1e-2, 1e-6);

/// Some losses as a function of a vector of free weights.
struct Varied<'a> {
    meter: &'a Meter,
    losses: &'a mut [Loss],
    networks: &'a mut Networks,
    free: &'a Free,
}

fn rows(chunk: Chunk<'_>) -> Rows<'_> {
    Rows { values: chunk.values, stride: chunk.stride, count: chunk.count, columns: chunk.columns }
}

impl LeastSquares for Varied<'_> {
    fn residuals(&mut self, x: &[f64], out: &mut Vec<f64>) {
        self.free.set(self.networks, x);
        self.meter.count(|work| work.evaluations += 1);
        out.clear();
        for loss in self.losses.iter_mut() {
            self.meter.time(Task::Residuals, || loss.evaluate(self.networks));
            loss.append_residuals(out);
        }
    }

    fn linearise(&mut self, x: &[f64], gram: &mut Gram) {
        self.free.set(self.networks, x);
        for loss in self.losses.iter_mut() {
            self.meter.time(Task::Jacobians, || {
                loss.jacobian(self.networks, self.free, |chunk| {
                    self.meter.count(|work| {
                        work.flops += chunk.count as f64 * ((chunk.values.len() / chunk.stride) as f64).powi(2)
                    });
                    self.meter.time(Task::Gram, || gram.absorb(rows(chunk)));
                });
            });
        }
    }

    fn pull(&mut self, x: &[f64], mut vector: &[f64], out: &mut [f64]) {
        self.free.set(self.networks, x);
        self.meter.count(|work| work.evaluations += 1);
        for loss in self.losses.iter_mut() {
            let own;
            (own, vector) = vector.split_at(loss.padded_rows());
            self.meter.time(Task::Gradients, || loss.pull(self.networks, self.free, own, out));
        }
    }
}

struct Steps<'a> {
    meter: &'a Meter,
    losses: &'a mut [Loss],
    free: Free,
    normal: Normal,
}

impl Stepper for Steps<'_> {
    const PHASE: &'static str = "levenberg-marquardt";
    /// The method, and the steps left.
    type Memory = (Levenberg, usize);

    fn step(&mut self, networks: &mut Networks, (method, left): &mut Self::Memory) -> (f64, bool) {
        let (meter, mut x) = (self.meter, self.free.get(networks));
        let mut varied = Varied { meter, losses: self.losses, networks, free: &self.free };
        let loss = meter.time(Task::Factorisations, || method.step(&mut varied, &mut x, 0.0, &mut self.normal));
        let factorisations = std::mem::take(&mut self.normal.factorisations);
        meter.count(|work| {
            work.factorisations += factorisations;
            work.flops += factorisations as f64 * (x.len() as f64).powi(3) / 3.0;
        });
        self.free.set(networks, &x);
        networks.architectures.iter().zip(&mut networks.weights).for_each(|(layers, weights)| layers.clamp(weights));
        *left = left.saturating_sub(1);
        (
            loss.unwrap_or_else(|| self.losses.iter_mut().map(|loss| loss.evaluate(networks)).sum()),
            loss.is_none() || *left == 0,
        )
    }

    fn rows(&self) -> Vec<&Loss> {
        self.losses.iter().collect()
    }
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

/// The physics, and the readings and priors too if the physics leaves the fields open.
fn losses(problem: &Problem, points: &Points, networks: &Networks, companion: Option<&Solution>) -> Vec<Loss> {
    let mut losses = vec![scaled_physics(problem, points, networks)];
    let Some(companion) = companion else { return losses };
    for ((quantity, readings), misfit) in problem.observed().zip(&companion.misfits) {
        let readings = &readings.without(&misfit.outliers);
        let mut loss = Loss::new(&[]);
        loss.add_quantity(problem, quantity, &readings.points, &readings.values, networks);
        let size = loss.natural_size(0, networks);
        let weight = if misfit.sigma < 1e-4 * size { 1.0 } else { LOOSENESS.0 } / (size * (misfit.count as f64).sqrt());
        loss.set_weights(0, |_| weight);
        losses.push(loss);
    }
    let mut prior = points.loss(problem, &[Role::Prior], networks);
    for block in 0..prior.blocks().len() {
        let weight = LOOSENESS.1 / (prior.blocks()[block].count as f64).sqrt();
        prior.set_weights(block, |_| weight);
    }
    losses.push(prior);
    losses
}

/// Adds the fresh points that fit far worse than the training points of their place.
fn add_points(
    problem: &Problem,
    (points, trained): (&mut Points, &Loss),
    (fresh, judged): (&Points, &Loss),
    room: &mut [usize],
) {
    let squares = |loss: &Loss, block: usize| -> Vec<f64> {
        loss.squares(block).map(|share| share * loss.blocks()[block].count as f64).collect()
    };
    let blocks = points.places(problem, &PHYSICS);
    for (block, place) in fresh.places(problem, &PHYSICS).into_iter().enumerate() {
        let Some(own) = blocks.iter().position(|&other| other == place) else { continue };
        let own = squares(trained, own);
        let threshold = OUTLIER * own.iter().sum::<f64>() / own.len() as f64;
        let mut worst: Vec<_> =
            squares(judged, block).into_iter().zip(&fresh.0[place]).filter(|entry| entry.0 > threshold).collect();
        worst.sort_by(|a, b| b.0.total_cmp(&a.0));
        worst.truncate(own.len().div_ceil(8).min(room[place]));
        room[place] -= worst.len();
        points.0[place].extend(worst.into_iter().map(|entry| *entry.1));
    }
}

/// Trains in rounds, until the fields are within the tolerance of the companion's or stop coming nearer.
/// Gives the best networks with their residual and that distance.
fn train(session: &mut Session, companion: &Solution, assimilates: bool) -> (Networks, f64, f64) {
    let (settings, problem) = (session.settings.clone(), &*corners::fade(session.problem));
    let (ansatz, parameters) = (Arc::new(companion.surrogate.ansatz().clone()), companion.surrogate.parameters());
    let ansatz = if problem.tailored.as_ref() == Some(&ansatz) {
        ansatz
    } else {
        Arc::new(problem.ansatz(settings.chosen_inputs()))
    };
    let mut networks = layers(&settings, &ansatz).spread(&ansatz, parameters, session.stream());
    let largest = networks.weights.iter().map(Vec::len).max().unwrap_or(0);
    let mut points = Points::graded(
        problem,
        &settings,
        session.stream(),
        (3 * largest / 2).clamp(512, 8192).next_multiple_of(32),
        parameters,
    );
    for (output, scale) in networks.scales.iter_mut().enumerate() {
        let region = ansatz.networks[ansatz.owner(output)].region;
        let quantity = Quantity::of(problem, region, Symbol::Output(output, [0; 4]).into());
        let (offset, size) =
            spread(&predict(problem, &companion.surrogate, &quantity, &points.inside(problem, region)));
        *scale = Scale {
            offset,
            size: [size.max(1e-9 * offset.abs()), 1.0].into_iter().find(|size| size.is_normal()).unwrap_or(1.0),
        };
    }
    let weights = networks.weight_count();
    let is_dense = weights <= MOST_DENSE && 16.0 * (weights as f64).powi(2) <= settings.bytes();
    if !is_dense {
        session.note(format!("{weights} weights are too many for a dense second-order step, so L-BFGS is used; it is slower and reaches fewer digits"));
    }
    let (mut best, mut distances, mut damping) = ((networks.clone(), f64::INFINITY, f64::INFINITY), Vec::new(), 1e-2);
    let (mut room, mut left): (Vec<_>, _) =
        (points.0.iter().map(|points| 3 * points.len()).collect(), settings.steps.unwrap_or(STEPS.1).max(1));
    while left > 0 && !session.is_halted() {
        let (mut losses, steps) =
            (losses(problem, &points, &networks, assimilates.then_some(companion)), STEPS.0.min(left));
        if is_dense {
            let free = Free::new(&networks, Reach::Shape, &[]);
            let mut stepper =
                Steps { meter: session.meter, losses: &mut losses, normal: Normal::new(free.count()), free };
            damping = session.drive(&mut stepper, &mut networks, (Levenberg { damping }, steps)).0.damping.min(1.0);
        } else {
            descent::quasi_newton(
                session,
                losses.iter_mut().collect(),
                &mut networks,
                &[],
                Method::LBfgs,
                CHEAP_STEPS * steps,
            );
        }
        left -= steps;
        losses[0].evaluate(&networks);
        let fresh = Points::fresh(session, 8192, parameters);
        let judged = scaled_physics(problem, &fresh, &networks);
        let distance = estimate::distance(problem, &Surrogate::Networks(networks.clone()), &companion.surrogate);
        if distance <= best.2 {
            best = (networks.clone(), worst_term(&judged).0, distance);
        }
        distances.push(best.2);
        let has_stalled = distances.iter().rev().nth(8).is_some_and(|&earlier| earlier < 1.2 * best.2);
        if has_stalled || !best.2.is_finite() || best.2 <= settings.tolerance.unwrap_or(0.0) {
            break;
        }
        add_points(problem, (&mut points, &losses[0]), (&fresh, &judged), &mut room);
    }
    best
}

/// Solves with deep networks.
pub(crate) fn solve(session: &mut Session, discretisation: &mut Discretisation) -> Solution {
    let tolerance = session.settings.tolerance;
    let (companion, assimilates) = session
        .aside(Some(tolerance.map_or(1e-7, |tolerance| (tolerance / 10.0).max(1e-7))), |session| {
            auto::solve(session, discretisation)
        });
    if session.is_halted() || matches!(companion.status, Status::Underdetermined | Status::Misfit) {
        return companion;
    }
    let (networks, residual, distance) = train(session, &companion, assimilates);
    let (mut solution, wanted) =
        (Solution::new(Surrogate::Networks(networks), residual), tolerance.unwrap_or(session.policy.trusted));
    solution.estimated_error =
        estimate::relative_errors(session.problem, &solution.surrogate, &companion.surrogate, None);
    solution.estimated_error.iter_mut().zip(&companion.estimated_error).for_each(|(own, other)| own.1 += other.1);
    let error = distance.max(companion.error);
    (solution.error, solution.verdict) = (error, crate::verdict::accuracy(error));
    if error.is_nan() || error > wanted {
        let verdict = format!(
            "{}, and {wanted:.0e} is needed; raise `steps` or `hidden`, or leave out the settings of the deep stage",
            solution.verdict
        );
        solution.fail(Status::NotConverged, verdict);
    }
    if !session.problem.readings.is_empty() {
        // It was asked for more digits than a verdict needs.
        let status = if companion.error <= wanted { Status::Converged } else { companion.status };
        borrow_uncertainty(session, &mut solution, Solution { status, ..companion });
    }
    solution
}
