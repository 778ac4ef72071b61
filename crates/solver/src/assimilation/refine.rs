//! Rounds of learning, solving and refining, until the patches' error is lost in the bands.

use ndarray::Array2;
use porepinn_space::{Directions, Space, Window};
use serde::{Deserialize, Serialize};

use super::MOST_STEPS;
use super::belief::{Belief, Evidence};
use super::projection::{self, Projection};
use crate::calibration::{descend, matrix};
use crate::forward::Prior;
use crate::forward::{self, Discretisation, Factored, Past, Shortfall, Solved, Stage};
use crate::session::Session;
use crate::statistics::rms;
use crate::{State, Surrogate, misfit};

/// The random directions that a posterior keeps, which give a standard deviation to about 6%.
const SAMPLES: usize = 128;

/// Continuing a field magnifies its error, so there the last digits are worth this many times more.
const CONTINUATION: f64 = 4.0;

/// What the best round found.
#[derive(Serialize, Deserialize)]
pub(super) struct Found {
    pub solved: Solved,
    pub belief: Belief,
    /// Draws from the posterior, divided by the root of their number.
    pub directions: Directions,
    /// Each output's standard deviation, over its scale.
    pub deviations: Vec<f64>,
    /// G, where G Gᵀ is the covariance of the fitted parameters.
    pub factor: Array2<f64>,
    pub settled: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Assimilation {
    window: Window,
    /// Whether that is the last round's richer one.
    is_solved: bool,
    pub belief: Belief,
    pub found: Found,
    stalls: usize,
    /// Dividing a patch weakens the continuation across it, so that waits until a higher degree has failed.
    divides: bool,
    /// By how many times the readings have missed their stated noise, in each round.
    misses: Vec<f64>,
}

/// What does not change from round to round.
pub(super) struct Setting<'a> {
    pub discretisation: &'a Discretisation<'a>,
    /// The variation of each set of readings, and of each output that is itself read.
    pub sizes: Vec<f64>,
    pub history: Vec<f64>,
}

impl Assimilation {
    pub fn new(window: Window, belief: Belief) -> Self {
        let (solved, directions, factor) =
            (Solved::unsolved(window.clone().into()), Directions::default(), Array2::zeros((0, 0)));
        let found =
            Found { solved, belief: belief.clone(), directions, deviations: Vec::new(), factor, settled: false };
        Self { window, is_solved: false, belief, found, stalls: 0, divides: false, misses: Vec::new() }
    }
}

impl Found {
    /// The geometric mean, over the outputs, of the error and the standard deviation together.
    fn uncertainty(&self) -> f64 {
        let logs = self
            .solved
            .accuracy
            .relative()
            .zip(&self.deviations)
            .map(|(error, deviation)| error.hypot(*deviation).max(f64::EPSILON).ln());
        if self.solved.error().is_finite() {
            (logs.sum::<f64>() / self.deviations.len() as f64).exp()
        } else {
            f64::INFINITY
        }
    }

    /// The error of the patches, in the fields where it is not lost in their standard deviation. A deviation
    /// that has fallen from an `earlier` one may be that error itself, and hides nothing.
    pub fn excess(&self, earlier: &[f64]) -> f64 {
        let is_lost = |output: usize, error: f64| {
            self.deviations[output] > (0.5 * error).max(earlier.get(output).map_or(0.0, |old| 0.7 * old))
        };
        let errors = self.solved.accuracy.relative().enumerate().filter(|&(output, error)| !is_lost(output, error));
        if self.solved.error().is_finite() { errors.map(|entry| entry.1).fold(0.0, f64::max) } else { f64::INFINITY }
    }
}

impl Setting<'_> {
    /// Solves a window again and again, learning the noise and the prior, and then fits the parameters.
    /// Says whether they settled.
    fn learn(
        &self,
        session: &mut Session,
        window: &mut Window,
        belief: &mut Belief,
        (accuracy, least): (f64, f64),
    ) -> Result<bool, Shortfall> {
        let problem = session.problem;
        // Large patches start from what the smaller ones have learnt.
        for _ in 0..(2e7 / (window.columns() as f64).powi(2)).clamp(least, 12.0) as usize {
            let evidence = Evidence::new(problem, &self.sizes, belief);
            if evidence.is_exact() {
                belief
                    .smoothness
                    .iter_mut()
                    .for_each(|prior| (prior.spread, prior.decay) = (prior.spread.max(1.0), prior.decay.max(0.6)));
                break;
            }
            let stage = Stage::new(
                self.discretisation.system(session, window, None, false),
                None,
                &self.history,
                Some(&evidence),
            );
            let factored = stage.solve(session, window, accuracy, MOST_STEPS)?;
            *belief = evidence.with_noise(session, &stage, window, &factored);
            belief.smoothness = evidence.best_prior(session, stage, window, &factored)?;
            if belief.is_near(&evidence.belief) {
                break;
            }
        }
        if problem.fitted().is_empty() {
            return Ok(true);
        }
        let evidence = Evidence::new(problem, &self.sizes, belief);
        let (mut projection, mut space) = (
            Projection { discretisation: self.discretisation, evidence, history: &self.history, weighted: None },
            Space::from(window.clone()),
        );
        let (_, settled) = descend(session, &mut projection, &mut space, 20, None);
        (*window, *belief) = (space.windows.swap_remove(0), projection.evidence.belief);
        Ok(settled)
    }

    /// The linearised posterior of a solved state: its directions, and the factor of the parameters' covariance.
    fn posterior(
        session: &Session,
        evidence: &Evidence,
        stage: &Stage,
        window: &Window,
        factored: &Factored,
    ) -> (Directions, Array2<f64>) {
        let scaled = |draws: faer::Mat<f64>| draws * (evidence.slack() / (SAMPLES as f64).sqrt());
        let own = Directions::new(&[factored.samples(SAMPLES).into_iter().map(scaled).collect()]);
        if session.problem.fitted().is_empty() {
            return (own, Array2::zeros((0, 0)));
        }
        let (tangent, reduced) = projection::linearise(session, evidence, stage, window, factored);
        let factor = reduced.covariance_factor();
        let mut directions = tangent.combined(matrix(&factor).as_ref());
        directions.extend(own);
        (directions, factor)
    }

    /// One round, with the patches for the next.
    fn round(&self, session: &mut Session, state: &Assimilation) -> Result<(Found, Window, f64), Shortfall> {
        let (mut window, mut belief, begun) = (state.window.clone(), state.belief.clone(), session.meter.work().flops);
        let accuracy = (1e-2 * state.found.solved.error()).clamp(1e-13, 1e-3);
        let settled = self.learn(session, &mut window, &mut belief, (accuracy, f64::from(!state.divides)))?;
        let evidence = Evidence::new(session.problem, &self.sizes, &belief);
        let past = Past {
            history: &self.history,
            prior: Some(&evidence),
            is_solved: state.is_solved && evidence.is_exact(),
            ..Past::default()
        };
        let (round, stage, factored) =
            forward::round(session, self.discretisation, window, past, (accuracy, MOST_STEPS))?;
        let (directions, factor) = Self::posterior(session, &evidence, &stage, &round.fine, &factored);
        let draw = |column: usize| {
            let weights: Vec<_> = (0..round.fine.patches.len())
                .map(|patch| directions.of(0, patch).col(column).iter().copied().collect())
                .collect();
            forward::moments(&stage.system, &round.fine, stage.centred(&round.fine, &weights).iter())
        };
        let draws: Vec<_> = (0..directions.count).map(draw).collect();
        let deviation = |(output, scale): (usize, &f64)| {
            rms(&draws.iter().map(|draw| draw[output].root_mean_square()).collect::<Vec<_>>())
                * (draws.len() as f64).sqrt()
                / scale
        };
        let deviations: Vec<_> = round.accuracy.scales.iter().enumerate().map(deviation).collect();
        let has_room = round.fine.patches.iter().all(|patch| patch.degree()[0] <= session.policy.degrees.1);
        let next = match self.discretisation.is_sampled {
            false if has_room && !state.divides => round.fine.clone(),
            true => Window::new(
                round.fine.atlas.clone(),
                round.fine.parameters.clone(),
                Vec::new(),
                round
                    .fine
                    .patches
                    .iter()
                    .map(|patch| patch.raised(|_, degree| degree.map(|degree| degree + 2)))
                    .collect(),
            ),
            false => forward::refined(&session.policy, &self.discretisation.equations.layout, &round, 0.0, true),
        };
        let (belief, flops) =
            (evidence.with_noise(session, &stage, &round.fine, &factored), session.meter.work().flops - begun);
        let growth = next.columns() as f64 / round.coarse.columns() as f64;
        let solved = Solved::new(round.fine.into(), round.shadow.into(), round.accuracy);
        Ok((Found { solved, belief, directions, deviations, factor, settled }, next, flops * growth.powi(2)))
    }

    pub fn step(&self, session: &mut Session, state: &mut Assimilation, spent: f64) -> Option<bool> {
        let (found, next, flops) = match self.round(session, state) {
            _ if session.halt().is_some() => return None,
            Ok(round) => round,
            Err(shortfall) => {
                state.found.solved.shortfall = shortfall;
                return Some(true);
            }
        };
        let (error, before) = (found.solved.error(), state.found.solved.error());
        state.stalls = if error < 0.7 * before { 0 } else { state.stalls + 1 };
        // Until the noise stops falling it is the patches' own error, and the deviation falls with it.
        let is_steady = found.belief.sigma.iter().zip(&state.found.belief.sigma).all(|(new, old)| *new > 0.7 * old);
        let is_noisy = is_steady && !session.problem.readings.iter().all(|readings| readings.are_exact());
        let excess =
            if before.is_finite() { found.excess(if is_noisy { &[] } else { &state.found.deviations }) } else { error };
        state.divides |= found.uncertainty() > 0.6 * state.found.uncertainty() && excess > session.policy.aim();
        let is_open =
            before.is_finite() && is_steady && found.excess(&[]) == 0.0 && self.open(session, &found).is_some();
        let is_stated = session.problem.readings.iter().any(|readings| readings.stated_noise().is_some());
        let misfits = if is_stated {
            misfit::measure(session.problem, &Surrogate::Space(found.solved.space.clone()), 0.0, &found.belief.outliers)
        } else {
            Vec::new()
        };
        let miss = misfits
            .iter()
            .zip(&session.problem.readings)
            .filter(|(misfit, readings)| misfit.misses() && !readings.are_exact())
            .filter_map(|entry| entry.0.against_stated)
            .fold(0.0, f64::max);
        // Finer patches are no cure for readings of other physics.
        let is_misfit = state.misses.iter().rev().nth(1).is_some_and(|&earlier| miss > 0.5 * earlier && earlier > 0.0);
        state.misses.push(miss);
        let has_stalled = state.stalls > if before < 1e-8 { 0 } else { 3 };
        let is_done = has_stalled
            || is_open
            || is_misfit
            || session.settings.units.is_some()
            || session.meter.work().flops - spent + flops
                > CONTINUATION * session.goal().budget(&session.policy, excess);
        session.report(
            "assimilation",
            found.solved.accuracy.residuals.iter().sum(),
            is_done,
            State::Space(&found.solved.space, &found.solved.accuracy.residuals),
        );
        let mut belief = found.belief.clone();
        if !is_noisy && before.is_finite() {
            // Noise that is the patches' own error will fall again as they are refined.
            let fall = (error / before).clamp(1e-4, 1.0).sqrt();
            let unstated = belief
                .sigma
                .iter_mut()
                .zip(&session.problem.readings)
                .filter(|(_, readings)| readings.stated_noise().is_none());
            unstated
                .zip(&state.belief.sigma)
                .filter(|((new, _), old)| **new < 0.1 * **old)
                .for_each(|((sigma, _), _)| *sigma *= fall);
            belief.residual *= fall;
        }
        (state.is_solved, state.window, state.belief) =
            (next.patches == found.solved.space.windows[0].patches, next, belief);
        if found.uncertainty() <= 2.0 * state.found.uncertainty() {
            state.found = found;
        }
        state.found.solved.shortfall = if has_stalled { Shortfall::Stalled } else { Shortfall::Work };
        Some(is_done)
    }
}
