//! A load or a rate that changes in stages. A linear model solves for one unit step, and adds up
//! delayed copies of that.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use serde::Deserialize;

use crate::case::Scalar;
use crate::condense::condense;
use crate::laplace::{Complex, invert};
use crate::quadrature::Gauss;
use crate::{Builder, Error, Expr, Point, TIME, Unit};

/// The most stages in a schedule.
pub const MAX_STAGES: usize = 200;

/// The age, in seconds, that stands for the instant after a step.
pub const FIRST_INSTANT: f64 = 1e-30;

/// The ratio of the ages at the two ends of a ramp's quadrature panel, and the most panels.
const PANELS: (f64, usize) = (4.0, 8);

/// The steps of a schedule with more stages than this are condensed.
const FEW_STAGES: usize = 8;

/// The most times whose condensed steps are remembered.
const REMEMBERED: usize = 4096;

/// Ages and their weights.
type Steps = Arc<[(f64, f64)]>;

/// One stage, as a case's options give it.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stage {
    /// When it starts.
    pub at: Scalar,
    /// The level that it reaches.
    pub to: Scalar,
    /// How long it takes, at a steady pace; no time if left out.
    #[serde(default)]
    pub over: Option<Scalar>,
}

#[derive(Clone, Copy, Debug)]
struct Change {
    start: f64,
    length: f64,
    size: f64,
}

/// A level that starts from zero. It is [`scale`](Self::scale) times what the methods give.
#[derive(Clone, Debug)]
pub struct Schedule {
    /// The parameter that is the level farthest from zero.
    pub scale: Expr,
    changes: Vec<Change>,
    rule: Gauss,
    /// By the bits of their time, since the points of a grid share a few times.
    condensed: Arc<Mutex<HashMap<u64, Steps>>>,
}

impl Schedule {
    /// Declares the parameter with this name and default, and reads the stages; without any, the
    /// level steps to the parameter at time zero. Bare times are in the case's unit of time, or else
    /// `time_unit`, and bare levels in the unit of the default.
    pub fn read(
        model: &Builder,
        (name, default): (&str, &str),
        stages: Option<&[Stage]>,
        time_unit: &str,
    ) -> Result<Self, Error> {
        let with = |changes| Self {
            scale: model.parameter(name, default),
            changes,
            rule: Gauss::new(5),
            condensed: Arc::default(),
        };
        let Some(stages) = stages else {
            return Ok(with(vec![Change { start: 0.0, length: 0.0, size: 1.0 }]));
        };
        if !(1..=MAX_STAGES).contains(&stages.len()) {
            return Err(Error::new(format!("there are {} stages; give 1 to {MAX_STAGES}", stages.len())));
        }
        let time_unit = model.unit("t", time_unit);
        let level_unit = Scalar::from(default).measure()?.1.unwrap_or_else(Unit::none);
        let (mut free, mut level, mut peak) = (0.0, 0.0, 0.0_f64);
        let mut read = |Stage { at, to, over }: &Stage| {
            let (start, reached) = (at.to_si(&time_unit)?, to.to_si(&level_unit)?);
            let length = over.as_ref().map_or(Ok(0.0), |over| match over.to_si(&time_unit)? {
                ..0.0 => Err(Error::new(format!("`over` is {over}; give zero or more")).at(&over.0)),
                length => Ok(length),
            })?;
            if start < free * (1.0 - 1e-9) {
                let earliest = crate::show(time_unit.from_si(free));
                return Err(Error::new(format!(
                    "`at` is {at}; give {earliest} {time_unit} or later, since stages follow one another from time zero"
                ))
                .at(&at.0));
            }
            if reached.abs() > peak.abs() {
                peak = reached;
                model.preset(name, to);
            }
            let size = reached - level;
            (free, level) = (start + length, reached);
            Ok(Change { start, length, size })
        };
        let numbered = |(index, stage)| read(stage).map_err(|error| error.within(format!("stage {}", index + 1)));
        let changes: Vec<_> = stages.iter().enumerate().map(numbered).collect::<Result<_, _>>()?;
        if peak == 0.0 {
            return Err(Error::new("every `to` is zero, so nothing happens; give one that is not"));
        }
        Ok(with(changes.into_iter().map(|change| Change { size: change.size / peak, ..change }).collect()))
    }

    /// When the last stage ends.
    pub fn end(&self) -> f64 {
        self.changes.last().map_or(0.0, |change| change.start + change.length)
    }

    /// The level after the last stage.
    pub fn last(&self) -> f64 {
        self.changes.iter().map(|change| change.size).sum()
    }

    /// The changes that have begun, each with its age. A reading at the very time of a later step
    /// is taken just before it, as the last reading before a pump stops is.
    fn begun(&self, time: f64) -> impl Iterator<Item = (&Change, f64)> {
        let begun =
            self.changes.iter().filter(move |change| change.start == 0.0 || time > change.start * (1.0 + 1e-12));
        begun.map(move |change| (change, (time - change.start).max(FIRST_INSTANT)))
    }

    /// Gives `take` the ages and weights of the unit steps that add up to the schedule at a time.
    pub fn steps(&self, time: f64, mut take: impl FnMut(f64, f64)) {
        if self.changes.len() <= FEW_STAGES {
            return self.every_step(time, take);
        }
        let memory = || self.condensed.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        let known = memory().get(&time.to_bits()).cloned();
        let steps = known.unwrap_or_else(|| {
            let mut steps = Vec::new();
            self.every_step(time, |age, weight| steps.push((age, weight)));
            let (steps, mut memory) = (Steps::from(condense(steps)), memory());
            if memory.len() == REMEMBERED {
                memory.clear();
            }
            memory.insert(time.to_bits(), steps.clone());
            steps
        });
        steps.iter().for_each(|&(age, weight)| take(age, weight));
    }

    fn every_step(&self, time: f64, mut take: impl FnMut(f64, f64)) {
        for (&Change { length, size, .. }, age) in self.begun(time) {
            if length <= 1e-6 * age {
                take(age - length / 2.0, size);
                continue;
            }
            // A step's response is smooth in the root of its age, over a modest ratio of ages.
            let (youngest, mut oldest) = ((age - length).max(0.0), age);
            for panel in 1..=PANELS.1 {
                let from = if panel == PANELS.1 { youngest } else { youngest.max(oldest / PANELS.0) };
                for (root, weight) in self.rule.over(from.sqrt(), oldest.sqrt()) {
                    take(root * root, 2.0 * root * weight * size / length);
                }
                if from == youngest {
                    break;
                }
                oldest = from;
            }
        }
    }

    /// The response at points, from the Laplace transform of the response to a unit step at their
    /// first coordinate.
    pub fn responses(&self, points: &[Point], transform: impl Fn(f64, Complex) -> Complex) -> Vec<f64> {
        let mut known = HashMap::new();
        let response = |&[place, _, _, time]: &Point| {
            if self.changes.len() <= FEW_STAGES {
                return self.response(time, |s| transform(place, s));
            }
            let mut sum = 0.0;
            self.steps(time, |age, weight| {
                let unit = known.entry([place, age].map(f64::to_bits));
                sum += weight * *unit.or_insert_with(|| invert(age, |s| transform(place, s)));
            });
            sum
        };
        points.iter().map(response).collect()
    }

    /// The same at one time, with each ramp integrated exactly.
    fn response(&self, time: f64, transform: impl Fn(Complex) -> Complex) -> f64 {
        let integral = |age: f64| if age > 0.0 { invert(age, |s| transform(s) / s) } else { 0.0 };
        let of = |(&Change { length, size, .. }, age): (&Change, f64)| match length <= 1e-4 * age {
            true => size * invert(age - length / 2.0, &transform),
            false => size * (integral(age) - integral(age - length)) / length,
        };
        self.begun(time).map(of).sum()
    }
}

/// The time since a step, kept above zero so that similarity variables stay finite.
pub fn age() -> Expr {
    Expr::coordinate(TIME).max(FIRST_INSTANT)
}

#[test]
fn many_stages_give_their_exact_response() {
    let changes = (0..200).map(|stage| Change { start: 5.0 * f64::from(stage), length: 2.0, size: 0.005 }).collect();
    let schedule = Schedule { scale: 1.0.into(), changes, rule: Gauss::new(5), condensed: Arc::default() };
    let transform = |s: Complex| (-3.0 * s.sqrt()).exp() / s;
    for time in [1.0, 41.5, 500.0, 996.0, 1024.0, 7000.0] {
        let condensed = schedule.responses(&[[0.0, 0.0, 0.0, time]], |_, s| transform(s))[0];
        assert!((condensed - schedule.response(time, transform)).abs() < 1e-7, "{time}");
    }
}
