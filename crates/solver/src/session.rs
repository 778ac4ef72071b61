//! One solve's settings, clock and journal, and the loop that drives every iteration.
//!
//! A solve is a fixed sequence of legs, each a run of one iteration, with deterministic work between
//! them. The journal keeps each leg's last state, so a resumed solve skips the finished legs, picks
//! up the open one, and ends with the same bits.

use std::cell::Cell;
use std::time::Instant;

use porepinn_loss::{Loss, Networks};
use porepinn_physics::Problem;
use porepinn_physics::geometry::stream;
use rand_xoshiro::Xoshiro256PlusPlus;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::meter::{Meter, Task};
use crate::{ASIDE, Control, Observer, Policy, Progress, Settings, Start, State, Surrogate, Work};

/// The first stream of random numbers that is the solver's; lower ones are the case's.
const FIRST_STREAM: u32 = 8;

/// What a solve has done so far. It suits only the problem, settings and thread count that made it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Journal(Vec<Leg>);

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Leg {
    state: Vec<u8>,
    work: Work,
    finished: bool,
}

/// Why a solve was cut short.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Halt {
    TimeLimit,
    Interrupted,
}

/// What a solve stops at.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Goal {
    /// This error, relative to each field's variation.
    Error(f64),
    /// As many digits as come cheaply.
    Cheap,
}

/// An optimiser of networks, with whatever does not change while it runs.
pub(crate) trait Stepper {
    const PHASE: &'static str;
    /// Everything besides the networks that a step changes.
    type Memory: Serialize + DeserializeOwned;
    /// Returns the new loss and whether the run is over.
    fn step(&mut self, networks: &mut Networks, memory: &mut Self::Memory) -> (f64, bool);
    fn rows(&self) -> Vec<&Loss>;
}

pub(crate) struct Session<'a> {
    pub meter: &'a Meter,
    pub problem: &'a Problem,
    pub settings: Settings,
    pub policy: Policy,
    pub warm: Option<Surrogate>,
    pub notes: Vec<String>,
    halt: Cell<Option<Halt>>,
    /// While set, steps are kept from the observer's view of progress.
    is_aside: bool,
    is_checkpoint_due: bool,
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
        start: Start,
    ) -> Self {
        Self {
            meter,
            problem,
            settings: settings.clone(),
            policy: start.policy.unwrap_or_else(|| Policy::of(problem)),
            warm: start.warm,
            notes: Vec::new(),
            halt: Cell::new(None),
            is_aside: false,
            is_checkpoint_due: false,
            observer,
            journal: start.journal,
            legs: 0,
            rng: stream(settings.seed.unwrap_or(0), FIRST_STREAM),
        }
    }

    /// A stream of random numbers that nothing else uses.
    pub fn stream(&mut self) -> Xoshiro256PlusPlus {
        self.rng.jump();
        self.rng.clone()
    }

    /// One that is the same each time it is asked for, so that a resumed leg finds it again.
    pub fn fixed_stream(&self) -> Xoshiro256PlusPlus {
        stream(self.settings.seed.unwrap_or(0), FIRST_STREAM + 1)
    }

    pub fn goal(&self) -> Goal {
        self.settings.tolerance.map_or(Goal::Cheap, Goal::Error)
    }

    /// The error up to which the solve has converged.
    pub fn wanted(&self) -> f64 {
        self.settings.tolerance.unwrap_or(self.policy.trusted)
    }

    pub fn note(&mut self, text: String) {
        self.observer.note(&text);
        self.notes.push(text);
    }

    /// Does a job whose steps do not count as progress, to a tolerance of its own.
    pub fn aside<T>(&mut self, tolerance: Option<f64>, job: impl FnOnce(&mut Self) -> T) -> T {
        let before =
            (std::mem::replace(&mut self.is_aside, true), std::mem::replace(&mut self.settings.tolerance, tolerance));
        let result = job(self);
        (self.is_aside, self.settings.tolerance) = before;
        result
    }

    /// A test of whether the solve must stop, which any thread may make. What a resumed solve does
    /// again, on its way to the open leg, is not held to the time limit.
    pub fn alarm(&self) -> impl Fn() -> Option<Halt> + Sync + use<> {
        let (now, is_interrupted, halt) = (Instant::now(), self.observer.interruption(), self.halt.get());
        let left = self
            .settings
            .time_limit
            .filter(|_| self.legs >= self.journal.0.len())
            .map(|limit| limit - self.meter.seconds());
        let is_late = move || left.is_some_and(|left| now.elapsed().as_secs_f64() >= left);
        move || {
            halt.or_else(|| is_interrupted().then_some(Halt::Interrupted))
                .or_else(|| is_late().then_some(Halt::TimeLimit))
        }
    }

    /// Whether the solve must stop now. Once it must, it stays so.
    pub fn is_halted(&self) -> bool {
        self.halt.set(self.alarm()());
        self.halt.get().is_some()
    }

    /// Why the solve has been cut short, if it has.
    pub fn halt(&self) -> Option<Halt> {
        self.halt.get()
    }

    /// Counts a step, and tells the observer of it.
    pub fn report(&mut self, phase: &'static str, loss: f64, last: bool, state: State) {
        self.meter.count(|work| work.steps += 1);
        let (seconds, iteration, last) = (self.meter.seconds(), self.meter.work().steps, self.is_halted() || last);
        let progress =
            Progress { iteration, seconds, phase: if self.is_aside { ASIDE } else { phase }, last, loss, state };
        match self.meter.time(Task::Observing, || self.observer.step(&progress)) {
            Control::Continue => {}
            Control::Checkpoint => self.is_checkpoint_due = true,
            Control::Interrupt => self.halt.set(Some(Halt::Interrupted)),
        }
    }

    /// Hands over the last checkpoint, if the solve has been cut short.
    pub fn close(&mut self) {
        if self.halt().is_some() {
            self.meter.time(Task::Observing, || self.observer.checkpoint(&self.journal));
        }
    }

    /// Begins a leg. Gives its state and whether it is finished, if the journal has it.
    fn enter<T: DeserializeOwned>(&mut self) -> Option<(T, bool)> {
        self.legs += 1;
        let saved =
            self.journal.0.get(self.legs - 1).and_then(|leg| Some((postcard::from_bytes(&leg.state).ok()?, leg)));
        let Some((state, leg)) = saved else {
            self.journal.0.truncate(self.legs - 1);
            return None;
        };
        self.meter.count(|work| *work = leg.work);
        Some((state, leg.finished))
    }

    /// Puts the open leg's state in the journal if that is needed. Says whether to go on with it.
    fn keep(&mut self, state: &impl Serialize, work: Work, finished: bool) -> bool {
        // Legs that begin after a halt do nothing, and a resumed solve must do them.
        if (finished || self.is_checkpoint_due || self.halt().is_some())
            && self.journal.0[..].iter().take(self.legs - 1).filter(|leg| leg.finished).count() == self.legs - 1
        {
            self.journal.0.truncate(self.legs - 1);
            self.journal.0.push(Leg { state: postcard::to_stdvec(state).unwrap_or_default(), work, finished });
        }
        if std::mem::take(&mut self.is_checkpoint_due) {
            self.meter.time(Task::Observing, || self.observer.checkpoint(&self.journal));
        }
        !finished && self.halt().is_none()
    }

    /// Takes steps until one says that it was the last, or the solve is cut short. A step that is
    /// itself cut short gives nothing, and must leave the state as it was.
    pub fn iterate<T: Serialize + DeserializeOwned>(
        &mut self,
        first: T,
        mut step: impl FnMut(&mut Self, &mut T) -> Option<bool>,
    ) -> T {
        if self.halt().is_some() {
            return first;
        }
        let (mut state, finished) = self.enter().unwrap_or((first, false));
        let mut goes_on = !finished;
        while goes_on {
            let (before, finished) = (self.meter.work(), step(self, &mut state));
            goes_on = self.keep(&state, finished.map_or(before, |_| self.meter.work()), finished == Some(true));
        }
        state
    }

    /// The same for an optimiser of networks.
    pub fn drive<S: Stepper>(&mut self, stepper: &mut S, networks: &mut Networks, mut memory: S::Memory) -> S::Memory {
        let mut goes_on = self.halt().is_none();
        if let Some((saved, finished)) = goes_on.then(|| self.enter()).flatten() {
            ((networks.weights, networks.scales, networks.parameters, memory), goes_on) = (saved, !finished);
        }
        while goes_on {
            let (loss, finished) = stepper.step(networks, &mut memory);
            self.report(S::PHASE, loss, finished, State::Networks(networks, stepper.rows()));
            goes_on = self.keep(
                &(&networks.weights, &networks.scales, &networks.parameters, &memory),
                self.meter.work(),
                finished,
            );
        }
        memory
    }
}
