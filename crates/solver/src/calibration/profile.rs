//! The profile likelihood of one parameter, followed outward from the best fit (Bates and Watts 1988).

use porepinn_physics::Parameter;

use super::descent::{FIRST_RADIUS, Objective, descend};
use super::model::{Fit, Model};
use super::search::is_far;
use super::spread::Spread;
use super::step::Reduced;
use crate::session::Session;
use crate::statistics::squares;
use crate::{Profile, Station};

/// A side has no limit if the readings allow e to this power times the best value.
const FARTHEST: f64 = 12.0;

/// The longest first step in that power, and the longest of all.
const STRIDES: (f64, f64) = (1.2, 4.0);

/// The most fits that are tried on one side, and the most steps of the other parameters in each.
const MOST_TRIES: (usize, usize) = (18, 5);

/// The most of those fits that may fail.
const MOST_FAILURES: usize = 4;

/// A fit is the end of an interval if its level is in this range.
const END: std::ops::Range<f64> = 0.98..1.1;

/// An end beyond the first distance is firm if twice as far has the second level. A parabola has two there.
const FIRM: (f64, f64) = (0.2, 1.4);

/// The most by which a fit's residuals may differ on better patches, in levels.
const AGREEMENT: f64 = 0.3;

/// A fit is better than the best if its χ² is lower by this many [units](Centre::unit).
const BETTER: f64 = 0.1;

/// The values of a parameter on one side of its best one, by a distance that is logarithmic far from it.
struct Scale<'a> {
    parameter: &'a Parameter,
    best: f64,
    sign: f64,
    unit: f64,
}

impl Scale<'_> {
    fn bound(&self) -> f64 {
        if self.sign < 0.0 { self.parameter.bounds.0 } else { self.parameter.bounds.1 }
    }

    fn value(&self, distance: f64) -> f64 {
        let (least, greatest) = self.parameter.bounds;
        match self.parameter.strict {
            _ if distance >= self.distance(self.bound()) => self.bound(),
            true => least + (self.best - least) * (self.sign * distance).exp(),
            false => self.best + self.sign * self.unit * distance.exp_m1(),
        }
        .clamp(least, greatest)
    }

    fn distance(&self, value: f64) -> f64 {
        match self.parameter.strict {
            true => ((value - self.parameter.bounds.0) / (self.best - self.parameter.bounds.0)).ln().abs(),
            false => ((value - self.best).abs() / self.unit).ln_1p(),
        }
    }
}

/// The best fit with the parameter held at some distance.
struct Trial {
    fit: Fit,
    reduced: Reduced,
    distance: f64,
    /// As in [`Station`], and its derivative by the distance.
    level: f64,
    slope: f64,
}

/// The distance at which the line through two trials has a level.
fn between(near: &Trial, far: &Trial, level: f64) -> f64 {
    near.distance + (far.distance - near.distance) * ((level - near.level) / (far.level - near.level)).min(1.0)
}

/// One side of one parameter's interval.
pub(super) struct Side {
    pub end: f64,
    /// Whether χ² goes on rising beyond that, so that a truth outside the interval would still be near it.
    pub is_firm: bool,
    pub profile: Profile,
    /// The parameters and the scaled residuals of the last fit that the end rests on.
    outermost: (Vec<f64>, Vec<f64>),
}

/// What every profile of a fit starts from.
#[derive(Clone, Copy)]
pub(super) struct Centre<'a> {
    pub fit: &'a Fit,
    pub spread: &'a Spread,
    /// The rise of χ² that is one standard error, once correlated noise is allowed for.
    pub unit: f64,
    /// Whether a better fit that turns up is to end the profile.
    pub may_move: bool,
    /// Whether each fit that is far from the last gets patches of its own.
    pub is_careful: bool,
}

impl Centre<'_> {
    /// The parameters' new values and the fall of χ², by the linearised fit of a trial.
    fn step(
        session: &Session,
        (fit, reduced): (&Fit, &Reduced),
        radius: f64,
        held: Option<(usize, f64)>,
    ) -> (Vec<f64>, f64) {
        let (fitted, mut all) = (session.problem.fitted(), fit.space.parameters().to_vec());
        let (parameters, values): (Vec<_>, Vec<_>) =
            fitted.iter().map(|&index| (&session.problem.parameters[index], all[index])).unzip();
        let (new, fall) = reduced.step(&parameters, &values, radius, held);
        fitted.into_iter().zip(new).for_each(|(index, value)| all[index] = value);
        (all, fall)
    }

    /// Moves on `from` one trial to another distance, and fits the other parameters there.
    fn attempt(
        &self,
        session: &mut Session,
        model: &mut Model,
        (column, scale): (usize, &Scale),
        from: &Trial,
        distance: f64,
    ) -> Option<Trial> {
        let held = |distance: f64| Some((column, scale.value(distance)));
        let radius = FIRST_RADIUS + 1.5 * (distance - from.distance);
        let mut fit = model.shift(
            session,
            &from.fit,
            &Self::step(session, (&from.fit, &from.reduced), radius, held(distance)).0,
        )?;
        let (_, mut settled) = descend(session, model, &mut fit, MOST_TRIES.1, Some((column, self.unit)));
        if self.is_careful && is_far(fit.space.parameters(), fit.solved.space.parameters()) {
            fit = model.attempt(session, fit.space.parameters())?;
            (_, settled) = descend(session, model, &mut fit, MOST_TRIES.1, Some((column, self.unit)));
        }
        let (reduced, rise) =
            (model.reduce(session, &fit), model.value(session, &fit) - model.value(session, self.fit));
        let rise =
            |distance: f64| rise - Self::step(session, (&fit, &reduced), FIRST_RADIUS, held(distance)).1.min(self.unit);
        let (reach, nearer) = (self.spread.reach_between(session, model, self.fit, &fit), 1e-3 * distance.min(1.0));
        let [level, before] = [distance, distance - nearer].map(|distance| rise(distance).max(0.0).sqrt() / reach);
        // A fit that has not settled shows that the readings allow it, but never that they do not.
        (level.is_finite() && (settled || level < 1.0)).then_some(Trial {
            fit,
            reduced,
            distance,
            level,
            slope: (level - before) / nearer,
        })
    }

    /// Whether patches of its own confirm the outermost fit of a side that was followed on poorer ones.
    pub fn confirms(&self, session: &mut Session, model: &mut Model, side: &Side) -> bool {
        let (parameters, residuals) = &side.outermost;
        if !is_far(parameters, self.fit.space.parameters()) {
            return true;
        }
        // Where no patches will do, a second profile could only end with no limit too.
        let Some(fit) = model.attempt(session, parameters) else { return side.profile.is_open };
        let apart = squares(model.scaled(&fit).flatten().zip(residuals).map(|(own, poorer)| own - poorer)).sqrt();
        apart < AGREEMENT * self.spread.reach_between(session, model, self.fit, &fit)
    }

    /// A fit at or near a trial that is better than the best: by its χ², or as good and physically possible.
    fn better(&self, session: &mut Session, model: &mut Model, trial: &Trial) -> Option<Fit> {
        let (least, is_possible) =
            (model.value(session, self.fit), |fit: &Fit| session.problem.impossible(fit.space.parameters()).is_none());
        let bar = |fit: &Fit| match (is_possible(self.fit), is_possible(fit)) {
            (false, true) => least + BETTER * self.unit / 2.0,
            _ => least - BETTER * self.unit,
        };
        // A long stride may have crossed a valley, so a few free steps follow any promise of one.
        let (mut fit, mut reduced) = (trial.fit.clone(), trial.reduced.clone());
        for left in (0..4).rev() {
            let (value, (values, fall)) =
                (model.value(session, &fit), Self::step(session, (&fit, &reduced), FIRST_RADIUS, None));
            if value < bar(&fit) {
                return Some(fit);
            } else if left == 0 || trial.distance <= STRIDES.0 || value - fall > least - 2.0 * BETTER * self.unit {
                break;
            }
            fit = model.shift(session, &fit, &values)?;
            reduced = model.reduce(session, &fit);
        }
        None
    }

    /// Follows a parameter one way from a first `offset`, by Newton's method in a bracket. An error is a better fit.
    pub fn follow(
        &self,
        session: &mut Session,
        model: &mut Model,
        column: usize,
        offset: f64,
    ) -> Result<Side, Box<Fit>> {
        let index = session.problem.fitted()[column];
        let (parameter, best) = (&session.problem.parameters[index], self.fit.space.parameters()[index]);
        let unit = if parameter.strict {
            best - parameter.bounds.0
        } else {
            best.abs().max(parameter.typical()).min(10.0 * offset.abs())
        };
        let scale = Scale { parameter, best, sign: offset.signum(), unit };
        let room = scale.distance(scale.bound());
        let start = Trial {
            fit: self.fit.clone(),
            reduced: model.reduce(session, self.fit),
            distance: 0.0,
            level: 0.0,
            slope: 0.0,
        };
        // A solve cannot tell apart fits that are closer than this.
        let end = (offset.abs() < 1e-6 * best.abs()).then(|| scale.distance(best + offset));
        let (mut inside, mut outside, mut end) = (vec![start], None::<Trial>, end);
        let (mut next, mut failures) = ((1.02 * offset.abs() / unit).min(STRIDES.0), 0);
        for _ in 0..MOST_TRIES.0 {
            let (last, distance) = (&inside[inside.len() - 1], next.min(room));
            if last.distance >= room.min(FARTHEST) || end.is_some() || failures > MOST_FAILURES || session.is_halted() {
                break;
            }
            let Some(trial) = self.attempt(session, model, (column, &scale), last, distance) else {
                (next, failures) = (last.distance + (distance - last.distance) / 3.0, failures + 1);
                continue;
            };
            if let Some(better) =
                (self.may_move && trial.level < 2.0).then(|| self.better(session, model, &trial)).flatten()
            {
                return Err(Box::new(better));
            }
            let toward = |level: f64| {
                if trial.slope > 0.0 { distance + (level - trial.level) / trial.slope } else { f64::INFINITY }
            };
            let (crossing, aim, stride) = (toward(1.0), toward(1.02), distance - last.distance);
            let is_end = END.contains(&trial.level) && (crossing - distance).abs() < 0.12 * distance.min(1.0);
            let is_near = END.contains(&trial.level);
            if trial.level > 1.0 {
                outside = Some(trial)
            } else {
                inside.push(trial)
            }
            let last = &inside[inside.len() - 1];
            next = match &outside {
                _ if is_end => {
                    end = Some(crossing);
                    break;
                }
                Some(far) if is_near || far.distance - last.distance < 0.02 * far.distance.min(1.0) => break,
                Some(far) if (0.1..0.9).contains(&((aim - last.distance) / (far.distance - last.distance))) => aim,
                Some(far) if far.level < 1.5 => between(last, far, 1.0),
                Some(far) => last.distance.midpoint(far.distance),
                None => aim.min(distance + (3.0 * stride).min(STRIDES.1)),
            };
        }
        let last = &inside[inside.len() - 1];
        let end = end.or(outside.as_ref().map(|far| between(last, far, 1.0)));
        let is_open = end.is_none() && last.distance < room;
        let is_doubtful = |end: &f64| {
            *end > FIRM.0 && outside.as_ref().is_none_or(|far| far.level < FIRM.1 || far.distance > 2.0 * end)
        };
        let beyond = end.filter(is_doubtful).filter(|end| 2.0 * end < room);
        let beyond = beyond.and_then(|end| {
            self.attempt(
                session,
                model,
                (column, &scale),
                outside.as_ref().filter(|far| far.distance < 2.0 * end).unwrap_or(last),
                2.0 * end,
            )
        });
        let is_firm = beyond.is_none_or(|trial| trial.level > FIRM.1);
        let outermost = &outside.as_ref().filter(|_| last.level < END.start).unwrap_or(last).fit;
        let outermost = (outermost.space.parameters().to_vec(), model.scaled(outermost).flatten().collect());
        let trials: Vec<_> = inside.into_iter().chain(outside).collect();
        let station = |(place, Trial { fit, reduced, distance, level, .. }): (usize, &Trial)| {
            let toward = &trials[place.max(1).min(trials.len() - 1)].fit;
            let directions = self.spread.given(session, model, (fit, reduced), column, (self.fit, toward));
            Station { directions, space: fit.space.clone(), level: *level, distance: *distance }
        };
        let stations = trials.iter().enumerate().map(station).collect();
        Ok(Side {
            end: end.map_or(scale.bound(), |end| scale.value(end)),
            is_firm,
            profile: Profile { stations, is_open },
            outermost,
        })
    }
}
