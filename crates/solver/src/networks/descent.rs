//! Gradient methods on all weights: Adam with the ascent on point weights, and quasi-Newton.

use porepinn_loss::{Free, Loss, Networks};
use porepinn_network::Reach;
use porepinn_optim::{Adam, Method, QuasiNewton, Stop};
use porepinn_physics::Parameter;
use serde::{Deserialize, Serialize};

use crate::meter::{Meter, Task};
use crate::session::{Session, Stepper};

/// The loss as a function of a vector: the weights, then each fitted parameter in a coordinate of
/// order one that keeps it inside its bounds.
struct Objective<'a> {
    meter: &'a Meter,
    losses: Vec<&'a mut Loss>,
    free: Free,
    parameters: Vec<&'a Parameter>,
}

/// A parameter's value and slope at a coordinate: the logarithm where it must stay above a bound,
/// else its size over that of the first guess.
fn decode(parameter: &Parameter, coordinate: f64) -> (f64, f64) {
    let (least, greatest) = parameter.bounds;
    let size = parameter.typical();
    let (value, slope) =
        if parameter.strict { (least + coordinate.exp(), coordinate.exp()) } else { (size * coordinate, size) };
    (value.clamp(least, greatest), slope)
}

fn encode(parameter: &Parameter, value: f64) -> f64 {
    if parameter.strict { (value - parameter.bounds.0).ln() } else { value / decode(parameter, 0.0).1 }
}

impl<'a> Objective<'a> {
    fn new<'b: 'a>(session: &Session<'b>, losses: Vec<&'a mut Loss>, free: Free) -> Self {
        let parameters = free.parameters.iter().map(|&index| &session.problem.parameters[index]).collect();
        Self { meter: session.meter, losses, free, parameters }
    }

    fn get(&self, networks: &Networks) -> Vec<f64> {
        let mut x = self.free.get(networks);
        x[self.free.weight_count()..]
            .iter_mut()
            .zip(&self.parameters)
            .for_each(|(x, parameter)| *x = encode(parameter, *x));
        x
    }

    fn set(&self, networks: &mut Networks, x: &[f64]) {
        self.free.set(networks, x);
        for ((&index, parameter), &x) in
            self.free.parameters.iter().zip(&self.parameters).zip(&x[self.free.weight_count()..])
        {
            networks.parameters[index] = decode(parameter, x).0;
        }
    }

    fn evaluate(&mut self, networks: &mut Networks, x: &[f64], gradient: &mut [f64]) -> f64 {
        self.set(networks, x);
        gradient.fill(0.0);
        self.meter.count(|work| work.evaluations += 1);
        let pass = |loss: &mut &mut Loss| loss.gradient(networks, &self.free, gradient);
        let loss = self.meter.time(Task::Gradients, || self.losses.iter_mut().map(pass).sum());
        for (index, parameter) in (self.free.weight_count()..).zip(&self.parameters) {
            gradient[index] *= decode(parameter, x[index]).1;
        }
        loss
    }

    fn rows(&self) -> Vec<&Loss> {
        self.losses.iter().map(|loss| &**loss).collect()
    }
}

struct AdamRun<'a> {
    objective: Objective<'a>,
    gradient: Vec<f64>,
}

#[derive(Serialize, Deserialize)]
struct AdamMemory {
    x: Vec<f64>,
    descent: Adam,
    /// The point weights and their optimiser, if they are trained.
    ascent: Option<(Vec<f64>, Adam)>,
    left: usize,
    /// The lowest loss so far and its point, unless the ascent makes losses incomparable.
    lowest: Option<(f64, Vec<f64>)>,
}

impl Stepper for AdamRun<'_> {
    const PHASE: &'static str = "adam";
    type Memory = AdamMemory;

    fn step(&mut self, networks: &mut Networks, memory: &mut AdamMemory) -> (f64, bool) {
        let Self { objective, gradient } = self;
        if let Some((attention, _)) = &memory.ascent {
            objective.losses[0].set_attention(attention);
        }
        gradient.resize(memory.x.len(), 0.0);
        let loss = objective.evaluate(networks, &memory.x, gradient);
        if !loss.is_finite() || gradient.iter().any(|slope| !slope.is_finite()) {
            return (loss, true);
        }
        if memory.ascent.is_none() && memory.lowest.as_ref().is_none_or(|lowest| loss < lowest.0) {
            memory.lowest = Some((loss, memory.x.clone()));
        }
        objective.meter.time(Task::Updates, || {
            memory.descent.descend(&mut memory.x, gradient);
            for (layers, columns) in networks.architectures.iter().zip(&objective.free.columns) {
                layers.clamp(&mut memory.x[columns.clone()]);
            }
            objective.set(networks, &memory.x);
            if let Some((attention, ascent)) = &mut memory.ascent {
                objective.losses[0].attention_gradient(gradient);
                ascent.ascend(attention, gradient);
                attention.iter_mut().for_each(|weight| *weight = weight.max(0.0));
            }
        });
        memory.left -= 1;
        (loss, memory.left == 0)
    }

    fn rows(&self) -> Vec<&Loss> {
        self.objective.rows()
    }
}

/// Takes Adam steps down the loss and, if `ascend`, up it in the point weights. Returns why it stopped
/// early, if it did.
///
/// At a fixed rate the loss spikes every few hundred steps, so a pure descent ends at its lowest point.
pub(crate) fn adam(
    session: &mut Session,
    loss: &mut Loss,
    networks: &mut Networks,
    (steps, rate): (usize, f64),
    ascend: bool,
) -> Option<Stop> {
    if steps == 0 {
        return None;
    }
    let attention = loss.attention();
    let ascent = ascend.then(|| (attention.clone(), Adam::new(attention.len(), rate)));
    let free = Free::new(networks, Reach::Shape, &session.problem.fitted());
    let objective = Objective::new(session, vec![&mut *loss], free);
    let x = objective.get(networks);
    let memory = AdamMemory { descent: Adam::new(x.len(), rate), x, ascent, left: steps, lowest: None };
    let mut run = AdamRun { objective, gradient: Vec::new() };
    let memory = session.drive(&mut run, networks, memory);
    if memory.left > 0 && session.halt().is_none() {
        return Some(Stop::NotFinite);
    }
    if let Some((lowest, x)) = memory.lowest
        && lowest < run.objective.losses[0].evaluate(networks)
    {
        run.objective.set(networks, &x);
    }
    if let Some((attention, _)) = memory.ascent {
        loss.set_attention(&attention);
    }
    None
}

struct QuasiNewtonRun<'a> {
    objective: Objective<'a>,
}

#[derive(Serialize, Deserialize)]
struct QuasiNewtonMemory {
    x: Vec<f64>,
    method: QuasiNewton,
    left: usize,
    stop: Option<Stop>,
}

impl Stepper for QuasiNewtonRun<'_> {
    const PHASE: &'static str = "quasi-newton";
    type Memory = QuasiNewtonMemory;

    fn step(&mut self, networks: &mut Networks, memory: &mut QuasiNewtonMemory) -> (f64, bool) {
        let (meter, objective) = (self.objective.meter, &mut self.objective);
        let mut evaluate = |x: &[f64], gradient: &mut [f64]| objective.evaluate(networks, x, gradient);
        let result = meter.time(Task::Updates, || memory.method.step(&mut evaluate, &mut memory.x));
        objective.set(networks, &memory.x);
        memory.left -= 1;
        memory.stop = result.err();
        let loss = result.unwrap_or_else(|_| objective.losses.iter_mut().map(|loss| loss.evaluate(networks)).sum());
        (loss, memory.left == 0 || memory.stop.is_some())
    }

    fn rows(&self) -> Vec<&Loss> {
        self.objective.rows()
    }
}

/// Takes quasi-Newton steps with the point weights and the activations' shapes frozen. Returns why
/// it stopped early, if it did.
pub(crate) fn quasi_newton(
    session: &mut Session,
    losses: Vec<&mut Loss>,
    networks: &mut Networks,
    fitted: &[usize],
    method: Method,
    steps: usize,
) -> Option<Stop> {
    if steps == 0 {
        return None;
    }
    let objective = Objective::new(session, losses, Free::new(networks, Reach::Hidden, fitted));
    let x = objective.get(networks);
    let memory = QuasiNewtonMemory { method: QuasiNewton::new(method, x.len()), x, left: steps, stop: None };
    session.drive(&mut QuasiNewtonRun { objective }, networks, memory).stop
}
