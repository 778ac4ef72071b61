//! Windows of time, each starting from the end of the last, with their length under error control.

use porepinn_physics::TIME;
use porepinn_space::{Space, Window};
use serde::{Deserialize, Serialize};

use super::norms::Moments;
use super::round::{Indicator, Past, Round, round};
use super::{Accuracy, Discretisation, ROUGH, Shortfall, Solved, mark, start};
use crate::State;
use crate::session::{Goal, Session};

/// The most factorisations of one window's nonlinear solve before it is shortened instead, and of
/// the first after a sudden change, which shortening does not help.
const MOST_STEPS: (usize, usize) = (6, 24);

/// The most by which a window is longer than the last, and shorter than the last try.
const GROWTH: (f64, f64) = (4.0, 16.0);

/// The most times that a window is solved.
const MOST_ROUNDS: usize = 60;

/// The greatest error of any window, and the share of what changes in it that its patches may miss.
const LOOSEST: (f64, f64) = (0.5, 0.3);

/// The further factor on the error of each window, after a march whose error exceeded the fields.
const ASTRAY: f64 = 0.03;

/// One march from the first time to the last.
#[derive(Serialize, Deserialize)]
struct March {
    /// The error wanted of each window, and the operations at which to give up.
    goal: f64,
    most_flops: f64,
    /// The windows so far, the same less their error, and the last one's round.
    fine: Vec<Window>,
    shadow: Vec<Window>,
    before: Option<Round>,
    accuracy: Accuracy,
    /// How much each output varies: so far, or in an earlier march if there was one.
    history: (Vec<f64>, bool),
    /// The patches and the length of the next try, and what an earlier try found.
    mesh: Window,
    length: f64,
    guess: Option<Window>,
    now: f64,
    /// The time of the last sudden change.
    since: f64,
    /// The tries of this window, and how many of them shortened it.
    rounds: usize,
    cuts: i32,
    shortfall: Option<Shortfall>,
}

impl Accuracy {
    /// Adds a window of some `length` to the accuracy of those before it.
    fn add(&mut self, Round { accuracy: own, carried, floors, .. }: &Round, length: f64) {
        self.moments.iter_mut().zip(&own.moments).for_each(|(all, own)| all.join(*own, length));
        self.errors.iter_mut().zip(carried).for_each(|(all, own)| all.join(*own, length));
        self.scales.iter_mut().zip(floors).for_each(|(all, own)| *all = all.hypot(own * length.sqrt()));
        self.residuals.iter_mut().zip(&own.residuals).for_each(|(all, own)| *all += length * own);
        self.imbalances.iter_mut().zip(&own.imbalances).for_each(|(all, own)| *all += length * own);
        self.trouble = if own.trouble.1 * length > self.trouble.1 {
            (own.trouble.0, own.trouble.1 * length)
        } else {
            self.trouble
        };
    }
}

impl March {
    fn new(
        session: &Session,
        discretisation: &Discretisation,
        parameters: &[f64],
        (goal, flops): (f64, f64),
        earlier: Option<&Accuracy>,
    ) -> Self {
        let (layout, problem) = (&discretisation.equations.layout, session.problem);
        let (first, end, outputs) = (layout.atlas.domain.low[TIME], layout.breaks()[0], layout.atlas.ansatz.outputs());
        let (none, zeros) = (vec![Moments::default(); outputs], vec![0.0; problem.terms.len()]);
        Self {
            goal,
            most_flops: session.meter.work().flops + flops,
            fine: Vec::new(),
            shadow: Vec::new(),
            before: None,
            accuracy: Accuracy {
                moments: none.clone(),
                errors: none,
                scales: vec![0.0; outputs],
                residuals: zeros.clone(),
                imbalances: zeros,
                ..Accuracy::default()
            },
            history: earlier.map_or((vec![0.0; outputs], false), |earlier| {
                (earlier.moments.iter().map(|own| own.variation()).collect(), true)
            }),
            mesh: layout.ring_holes(layout.cover((first, end), [session.policy.degrees.0; 4], parameters)),
            length: end - first,
            guess: None,
            now: first,
            since: first,
            rounds: 0,
            cuts: 0,
            shortfall: None,
        }
    }

    /// The degree in time of the next try. No degree follows a sudden change, and a low one overshoots least.
    fn degree(&self, discretisation: &Discretisation) -> u8 {
        let layout = &discretisation.equations.layout;
        let usual =
            (-1.15 * self.goal.log10() / (layout.atlas.axes().count() as f64 - 1.0).sqrt()).clamp(2.0, 9.0) as u8;
        match layout.is_first_order() {
            true if self.now == self.since && self.cuts > 2 => 2,
            true => usual,
            false => usual + 2,
        }
    }

    /// Notes that the fields vary at least as much as they do in a round, times a `share`.
    fn learn(&mut self, round: &Round, share: f64) {
        let (history, is_known) = &mut self.history;
        history
            .iter_mut()
            .zip(&round.accuracy.moments)
            .filter(|_| !*is_known)
            .for_each(|(most, own)| *most = most.max(share * own.variation()));
    }

    /// Tries one window. Says whether the march is over, or nothing if it was cut short.
    fn step(&mut self, session: &mut Session, discretisation: &Discretisation) -> Option<bool> {
        let (layout, policy, now) = (&discretisation.equations.layout, &session.policy.clone(), self.now);
        let (duration, breaks, degree) = (layout.atlas.domain.size(TIME), layout.breaks(), self.degree(discretisation));
        let limit = breaks[breaks.partition_point(|&time| time <= now)];
        let end = if now + self.length >= limit { limit } else { now + self.length.min((limit - now) / 2.0) };
        let (length, is_first) = (end - now, now == self.since);
        let Some(window) = layout.resolve(&layout.advance(&self.mesh, (now, end), degree), false) else {
            self.length = length / 2.0;
            return Some(false);
        };
        let window = match self.guess.as_ref().or(self.fine.last()) {
            Some(from) => layout.transfer(from, window),
            None => start::fill(session, layout, window),
        };
        // An error that is made soon after a sudden change lasts about as long as the time since then.
        let along = (self.goal * (duration / (end - self.since)).sqrt()).min(LOOSEST.0).max(self.goal);
        let past = Past { before: self.before.as_ref(), history: &self.history.0, ..Past::default() };
        let round = round(
            session,
            discretisation,
            window,
            past,
            ((0.1 * along).min(ROUGH), if is_first { MOST_STEPS.1 } else { MOST_STEPS.0 }),
        );
        if round.is_err() && session.halt().is_some() {
            return None;
        }
        let is_shortest = length < 1e-13 * now.abs().max(1e-3 * duration);
        (self.rounds, self.guess, self.length) = (self.rounds + 1, None, length);
        let round = match round {
            _ if session.meter.work().flops > self.most_flops => Err(Shortfall::Work),
            Err(Shortfall::Diverged) if !is_shortest => {
                (self.length, self.cuts) = (length / 4.0, self.cuts + 1);
                return Some(false);
            }
            round => round,
        };
        let Ok((round, ..)) = round.inspect_err(|&shortfall| self.shortfall = Some(shortfall)) else {
            return Some(true);
        };

        let sum = |part: fn(&Indicator) -> f64| round.indicators.iter().map(part).sum::<f64>();
        let error = round.accuracy.error();
        let (along_tail, across_tail) =
            (sum(|indicator| indicator.tail()[TIME]), sum(|indicator| indicator.tail()[..TIME].iter().sum()));
        // An error in time is about the last units in time, and one in space may be far more than its own.
        let most_in_time = (9.0 * along_tail / (error * error)).max(along_tail / (along_tail + 100.0 * across_tail));
        let in_time = (sum(Indicator::in_time) / sum(|indicator| indicator.share)).min(most_in_time).max(0.0);
        // An error in space fades that soon only if the patches see what changes, or if it fills little.
        let worst = round.coarse.patches.iter().zip(&round.indicators).max_by(|a, b| a.1.share.total_cmp(&b.1.share));
        let thin = self.goal / worst.map_or(1.0, |worst| worst.0.measure.min(1.0).sqrt());
        let across = along.min(thin.max(LOOSEST.1 * sum(|indicator| indicator.spectra[0].motion).sqrt()));
        let excess = [error * in_time.sqrt() / along, error * (1.0 - in_time).sqrt() / across];
        let factor = (0.4 / excess[0]).powf(1.0 / f64::from(degree + 1));
        session.report("marching", round.accuracy.residuals.iter().sum(), false, State::Partial);
        if excess[0].hypot(excess[1]) > 1.0 && self.rounds < MOST_ROUNDS {
            // Each part of the error shows in the other too, and fields that are all error say nothing of time.
            let is_blind = error > 0.7 && in_time < 0.5;
            let [is_too_long, is_too_wide] = if is_blind {
                [false, true]
            } else {
                [0, 1].map(|part| excess[part] > 0.6_f64.max(0.5 * excess[1 - part]))
            };
            if is_too_long && !is_shortest {
                self.cuts += 1;
                self.length *= match is_first && self.cuts > 2 && !is_too_wide {
                    // After a sudden change the error stays as it is, and only what is allowed grows.
                    true => (0.5 / excess[0].powi(2)).clamp(1e-3, 0.5),
                    false => factor.min(0.8_f64.powi(self.cuts * self.cuts)).max(1.0 / GROWTH.1),
                };
            }
            self.learn(&round, if error < LOOSEST.0 { (length / duration).sqrt() } else { 0.0 });
            self.mesh = if is_too_wide { mark::refine(policy, layout, &round, across, false) } else { round.coarse };
            self.guess = (error < 3.0 * ROUGH || (self.length == length && error < LOOSEST.0)).then_some(round.fine);
            return Some(false);
        }
        if self.rounds >= MOST_ROUNDS && error > LOOSEST.0 {
            self.shortfall = Some(Shortfall::Stalled);
            return Some(true);
        }
        self.accuracy.add(&round, length / duration);
        self.learn(&round, 1.0);
        self.mesh = mark::coarsen(policy, layout, &round, across);
        self.length *= factor.min(if self.cuts > 0 { 1.5 } else { GROWTH.0 }).max(0.5);
        (self.now, self.since, self.rounds, self.cuts) = (end, if end == limit { end } else { self.since }, 0, 0);
        self.fine.push(round.fine.clone());
        self.shadow.push(round.shadow.clone());
        self.before = Some(round);
        Some(end == layout.atlas.domain.high[TIME])
    }

    fn finish(mut self, session: &Session, discretisation: &Discretisation) -> Solved {
        let layout = &discretisation.equations.layout;
        let reached = Some(self.now).filter(|&now| now < layout.atlas.domain.high[TIME]);
        if reached.is_some() {
            // The rest is held at the last state, and is not to be trusted.
            let rest = layout.advance(&self.mesh, (self.now, layout.atlas.domain.high[TIME]), 1);
            let rest = if let Some(last) = self.fine.last() {
                layout.transfer(last, rest)
            } else {
                start::fill(session, layout, rest)
            };
            self.shadow.push(rest.clone());
            self.fine.push(rest);
        }
        let Accuracy { scales, moments, .. } = &mut self.accuracy;
        scales.iter_mut().zip(moments).for_each(|(scale, own)| *scale = scale.max(own.variation()));
        let shortfall = self.shortfall.unwrap_or(if self.accuracy.imbalance() > 3.0 * self.accuracy.error() {
            Shortfall::Unbalanced
        } else {
            Shortfall::Stalled
        });
        Solved {
            reached,
            shortfall,
            ..Solved::new(Space { windows: self.fine }, Space { windows: self.shadow }, self.accuracy)
        }
    }
}

/// Marches again and again, each time to the smallest error that is wanted or worth its work.
pub(super) fn solve(session: &mut Session, discretisation: &Discretisation, parameters: &[f64], goal: Goal) -> Solved {
    let (policy, spent) = (session.policy.clone(), session.meter.work().flops);
    let (mut local, mut best) =
        (0.3 * if let Goal::Error(error) = goal { error } else { policy.trusted }, None::<Solved>);
    // The work of a march grows about as this power of its accuracy.
    let power = 0.3 * (discretisation.equations.layout.atlas.axes().count() - 1) as f64;
    loop {
        let (begun, before) = (session.meter.work().flops, best.as_ref().map_or(f64::INFINITY, Solved::error));
        let left = (2.0 * goal.budget(&policy, before)).min(policy.most_flops - (begun - spent));
        let first =
            March::new(session, discretisation, parameters, (local, left), best.as_ref().map(|best| &best.accuracy));
        let solved = session
            .iterate(first, |session, march| march.step(session, discretisation))
            .finish(session, discretisation);
        let (error, flops) = (solved.error(), session.meter.work().flops - begun);
        if error.is_finite() {
            session.report(
                "marching",
                solved.accuracy.residuals.iter().sum(),
                true,
                State::Space(&solved.space, &solved.accuracy.residuals),
            );
        }
        let shortfall = solved.shortfall;
        let kept = best.take().filter(|best| best.error() <= error).unwrap_or(solved);
        let gain = match goal {
            Goal::Error(goal) => 0.3 * goal / error,
            Goal::Cheap => {
                let affordable = (flops / policy.worth_of(error)).powf(1.0 / (power + 0.125));
                affordable
                    .min(
                        [policy.trusted, policy.aim()]
                            .into_iter()
                            .find(|&next| error > next)
                            .map_or(1.0, |next| 0.3 * next / error),
                    )
                    .max(1e-10 / local)
            }
        };
        // An error as large as the fields says nothing of whether it is falling.
        let has_stalled = error > 0.5 * before && (error < 0.3 || local < 1e-8);
        let is_enough = matches!(goal, Goal::Cheap) && gain > 0.1 && error <= policy.aim();
        if has_stalled
            || is_enough
            || !error.is_finite()
            || session.halt().is_some()
            || goal.budget(&policy, error) < 2.0 * flops + begun - spent
        {
            return Solved {
                shortfall: if has_stalled || shortfall != Shortfall::Stalled { shortfall } else { Shortfall::Work },
                ..kept
            };
        }
        // Fields that have gone astray say little of how much errors grow along the right ones.
        (local, best) = ((local * gain * if error > 1.0 { ASTRAY } else { 1.0 }).max(1e-13), Some(kept));
    }
}
