//! The one loop that drives every optimiser, and what it tells the outside.
//!
//! A solve is a fixed sequence of legs, each a run of one optimiser, with cheap deterministic work
//! between them. The journal keeps each leg's last state, so a resumed solve skips the finished
//! legs, picks up the open one, and ends with the same bits.

use porepinn_loss::{Loss, Scale, Surrogate};
use porepinn_physics::Problem;
use porepinn_physics::geometry::stream;
use rand_xoshiro::Xoshiro256PlusPlus;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::meter::{Meter, Task};
use crate::{Settings, Work};

/// The first stream of random numbers that is the solver's; lower ones are the case's.
const FIRST_STREAM: u32 = 8;

/// The state after one step.
pub struct Progress<'a> {
    /// The number of steps so far.
    pub iteration: usize,
    /// The seconds since the solve began, less those spent in the observer.
    pub seconds: f64,
    /// The optimiser at work.
    pub phase: &'static str,
    /// Whether this step ends its run.
    pub last: bool,
    /// The training loss.
    pub loss: f64,
    /// The present fields and parameters.
    pub surrogate: &'a Surrogate,
    /// The weighted rows, as last evaluated.
    pub rows: Vec<&'a Loss>,
}

impl Progress<'_> {
    /// Whether the step is one of the many of a gradient method.
    pub fn is_cheap(&self) -> bool {
        ["adam", "quasi-newton"].contains(&self.phase)
    }
}

/// What an observer asks for next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Control {
    /// Go on.
    Continue,
    /// Hand over a checkpoint, then go on.
    Checkpoint,
    /// Hand over a checkpoint, then stop with the best state so far.
    Interrupt,
}

/// Watches a solve. It can stop one, but cannot steer it.
pub trait Observer: Send {
    /// Called after each step.
    fn step(&mut self, _progress: &Progress) -> Control {
        Control::Continue
    }

    /// Receives what a later solve needs to resume from here.
    fn checkpoint(&mut self, _journal: &Journal) {}

    /// Receives a remark for the user.
    fn note(&mut self, _text: &str) {}
}

impl Observer for () {}

/// What a solve has done so far. It suits only the problem, settings and thread count that made it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Journal(Vec<Leg>);

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Leg {
    weights: Vec<Vec<f64>>,
    scales: Vec<Scale>,
    parameters: Vec<f64>,
    memory: Vec<u8>,
    work: Work,
    finished: bool,
}

/// Why a solve was cut short.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Halt {
    TimeLimit,
    Interrupted,
}

/// An optimiser, with whatever does not change while it runs.
pub(crate) trait Stepper {
    const PHASE: &'static str;
    /// Everything besides the surrogate that a step changes.
    type Memory: Serialize + DeserializeOwned;
    /// Returns the new loss and whether the run is over.
    fn step(&mut self, surrogate: &mut Surrogate, memory: &mut Self::Memory) -> (f64, bool);
    fn rows(&self) -> Vec<&Loss>;
}

pub(crate) struct Session<'a> {
    pub meter: &'a Meter,
    pub problem: &'a Problem,
    pub settings: Settings,
    pub halt: Option<Halt>,
    pub notes: Vec<String>,
    /// While set, steps are kept from the observer's view of progress.
    pub aside: bool,
    observer: &'a mut dyn Observer,
    journal: Journal,
    legs: usize,
    rng: Xoshiro256PlusPlus,
}

impl<'a> Session<'a> {
    pub fn new(
        meter: &'a Meter,
        problem: &'a Problem,
        settings: &Settings,
        observer: &'a mut dyn Observer,
        journal: Journal,
    ) -> Self {
        let rng = stream(settings.seed.unwrap_or(0), FIRST_STREAM);
        Self {
            meter,
            problem,
            settings: settings.clone(),
            halt: None,
            notes: Vec::new(),
            aside: false,
            observer,
            journal,
            legs: 0,
            rng,
        }
    }

    /// A stream of random numbers that nothing else uses.
    pub fn stream(&mut self) -> Xoshiro256PlusPlus {
        self.rng.jump();
        self.rng.clone()
    }

    pub fn note(&mut self, text: String) {
        self.observer.note(&text);
        self.notes.push(text);
    }

    /// Whether the solve may go on with a step of so many operations. It is cut short now if, at
    /// its rate so far, that step would end well past the time limit.
    pub fn has_time_for(&mut self, flops: f64) -> bool {
        let (seconds, done) = (self.meter.seconds(), self.meter.work().flops);
        let late = |limit: f64| done > 1e10 && seconds * (1.0 + 0.5 * flops / done) > limit;
        if self.halt.is_none() && self.legs >= self.journal.0.len() && self.settings.time_limit.is_some_and(late) {
            self.halt = Some(Halt::TimeLimit);
            self.meter.time(Task::Observing, || self.observer.checkpoint(&self.journal));
        }
        self.halt.is_none()
    }

    /// Runs an optimiser to its end, or until the solve is cut short.
    pub fn drive<S: Stepper>(
        &mut self,
        stepper: &mut S,
        surrogate: &mut Surrogate,
        mut memory: S::Memory,
    ) -> S::Memory {
        let index = self.legs;
        self.legs += 1;
        let mut finished = false;
        let same_shape = |leg: &&Leg| leg.weights.iter().map(Vec::len).eq(surrogate.weights.iter().map(Vec::len));
        let saved = self.journal.0.get(index).filter(same_shape);
        match saved.and_then(|leg| Some((leg, postcard::from_bytes(&leg.memory).ok()?))) {
            Some((leg, saved)) => {
                surrogate.weights.clone_from(&leg.weights);
                surrogate.scales.clone_from(&leg.scales);
                surrogate.parameters.clone_from(&leg.parameters);
                self.meter.count(|work| *work = leg.work);
                (memory, finished) = (saved, leg.finished);
            }
            None => self.journal.0.truncate(index),
        }
        while !finished && self.halt.is_none() {
            let loss;
            (loss, finished) = stepper.step(surrogate, &mut memory);
            self.meter.count(|work| work.steps += 1);
            let (seconds, work) = (self.meter.seconds(), self.meter.work());
            let late = self.settings.time_limit.is_some_and(|limit| seconds >= limit);
            let phase = if self.aside { ASIDE } else { S::PHASE };
            let last = finished || late;
            let progress =
                Progress { iteration: work.steps, seconds, phase, last, loss, surrogate, rows: stepper.rows() };
            let control = self.meter.time(Task::Observing, || self.observer.step(&progress));
            self.halt = match control {
                Control::Interrupt => Some(Halt::Interrupted),
                _ => late.then_some(Halt::TimeLimit),
            };
            let wanted = control != Control::Continue || late;
            if finished || wanted {
                self.journal.0.truncate(index);
                self.journal.0.push(Leg {
                    weights: surrogate.weights.clone(),
                    scales: surrogate.scales.clone(),
                    parameters: surrogate.parameters.clone(),
                    memory: postcard::to_stdvec(&memory).unwrap_or_default(),
                    work,
                    finished,
                });
            }
            if wanted {
                self.meter.time(Task::Observing, || self.observer.checkpoint(&self.journal));
            }
        }
        memory
    }
}

/// The phase of steps that work out error bars, and do not change the result.
pub const ASIDE: &str = "error bars";
