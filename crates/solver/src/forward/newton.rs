//! The weights of one window, by Gauss-Newton steps under the natural monotonicity test (Deuflhard 2004).
//!
//! A step is judged by the length of the one that would follow it, which the factor in hand gives
//! cheaply. Unlike the residual, that does not depend on how the rows are weighted.

use std::borrow::Cow;
use std::cell::RefCell;

use porepinn_space::{Factor, Kind, Linear, Observed, System, Window};

use super::Shortfall;
use super::norms::{self, Moments};
use crate::meter::Task;
use crate::session::Session;

/// The Tikhonov weight on a step, as a share of the greatest entry in its columns. It only holds what no row sees.
const RIDGE: f64 = 1e-14;

/// The shortest share of a step that is tried.
const SHORTEST: f64 = 0.02;

/// While each step is this much shorter than the last, the factor is kept.
const CONTRACTION: f64 = 0.2;

/// A solve that ends on a longer step than this has failed. A shorter one counts in the estimate of the error.
const UNSETTLED: f64 = 0.03;

/// Scales that move against each other by more than this call for new weights.
const RESCALE: f64 = 20.0;

/// The factor by which the prior of a field that is not read is wider than its scale.
const UNREAD: f64 = 30.0;

/// What is known of the fields besides the physics: readings, and a prior on the weights.
pub(crate) trait Prior {
    /// The weighted rows of each set of readings.
    fn observe(&self, window: &Window) -> Vec<Observed>;
    /// The residuals of those rows, and then of the prior on each patch, given its `ridge`.
    fn residuals(&self, window: &Window, observed: &[Observed], ridge: &[Vec<f64>]) -> Vec<Vec<f64>>;
    /// The Tikhonov weight on each weight of each patch, given each output's scale there, and
    /// how far a condition could move its level.
    fn ridge(&self, window: &Window, scales: &[Vec<f64>], levels: &[f64]) -> Vec<Vec<f64>>;
    /// The residual of the physics that counts as one standard deviation.
    fn slack(&self) -> f64;
    /// Whether the readings are linear in the weights.
    fn is_linear(&self) -> bool;
}

/// One window's least-squares problem.
pub(crate) struct Stage<'a> {
    pub system: System,
    /// The window that it starts from.
    pub before: Option<&'a Window>,
    /// How much each output is known to vary, from earlier windows, solves or readings.
    pub history: &'a [f64],
    pub prior: Option<&'a dyn Prior>,
    /// The factorisations so far, and the prior's ridge in the last. It follows the fields only at first,
    /// or they would never settle.
    ridge: RefCell<(usize, Vec<Vec<f64>>)>,
}

/// A stage, linearised and factored.
pub(crate) struct Factored {
    pub linear: Linear,
    pub observed: Vec<Observed>,
    pub ridge: Vec<Vec<f64>>,
    pub factor: Factor,
    /// Weighted: of the physics, then of the readings, then of the ridge.
    pub residuals: Vec<Vec<f64>>,
    pub scales: Vec<f64>,
}

impl<'a> Stage<'a> {
    pub fn new(system: System, before: Option<&'a Window>, history: &'a [f64], prior: Option<&'a dyn Prior>) -> Self {
        Self { system, before, history, prior, ridge: RefCell::default() }
    }

    pub fn is_linear(&self) -> bool {
        self.system.is_linear() && self.prior.is_none_or(|prior| prior.is_linear())
    }

    fn is_unread(&self, output: usize) -> bool {
        self.prior.is_some() && self.history[output] == 0.0
    }

    /// A change, less the mean of each output that is not read. Readings may leave that level far less
    /// sure than the output varies, as they do a conduit's pressure.
    pub fn centred<'b>(&self, window: &Window, change: &'b [Vec<f64>]) -> Cow<'b, [Vec<f64>]> {
        if self.prior.is_none() {
            return Cow::Borrowed(change);
        }
        let (moments, mut change) = (norms::moments(&self.system, window, change.iter()), change.to_vec());
        for (patch, change) in window.patches.iter().zip(&mut change) {
            patch
                .outputs()
                .filter(|own| self.is_unread(own.0))
                .for_each(|(output, _, columns)| change[columns.start] -= moments[output].mean());
        }
        Cow::Owned(change)
    }

    /// The length of a change, with each output in units of its scale.
    pub fn length(&self, window: &Window, change: &[Vec<f64>], scales: &[f64]) -> f64 {
        let moments = norms::moments(&self.system, window, self.centred(window, change).iter());
        crate::statistics::squares(moments.into_iter().zip(scales).map(|(own, scale)| own.root_mean_square() / scale))
            .sqrt()
    }

    /// Each output's scale for a state with these moments, and what else is known of its variation.
    pub fn scales(
        &self,
        session: &Session,
        window: &Window,
        linear: &Linear,
        moments: &[Moments],
        history: &[f64],
    ) -> Vec<f64> {
        let varies = |(own, earlier): (&Moments, &f64)| {
            Some(own.variation().max(*earlier)).filter(|&size| size > own.rounding()).unwrap_or(0.0)
        };
        let variation: Vec<_> = moments.iter().zip(history).map(varies).collect();
        let scales = linear.scales(&self.system, window, &variation, &session.policy.weighting);
        scales.iter().zip(moments).map(|(scale, own)| scale.max(1e5 * own.rounding())).collect()
    }

    /// Factors the rows at a state, unless they would not fit in memory or the solve is cut short.
    pub fn factor(&self, session: &Session, window: &Window) -> Result<Factored, Shortfall> {
        let (meter, weighting) = (session.meter, &session.policy.weighting);
        let observed = meter.time(Task::Jacobians, || self.prior.map_or_else(Vec::new, |prior| prior.observe(window)));
        let readings: Vec<_> = observed.iter().flat_map(|observed| &observed.blocks).collect();
        let plan = self.system.plan(window, &readings);
        // A nonlinear round keeps its first factor while it makes another.
        let bytes = plan.bytes() * if self.is_linear() { 1.0 } else { 2.0 };
        if bytes > session.settings.bytes() {
            return Err(Shortfall::Memory(bytes));
        } else if session.is_halted() {
            return Err(Shortfall::Work);
        }
        let mut linear = meter.time(Task::Jacobians, || self.system.linearise(window, self.before));
        let scales = self.scales(session, window, &linear, &norms::own_moments(&self.system, window), self.history);
        linear.weigh(&self.system, window, &scales, self.prior.map_or(0.0, |prior| prior.slack()), weighting);
        let mut residuals = linear.residuals();
        if let Some(block) = residuals.iter().position(|rows| rows.iter().any(|row| !row.is_finite())) {
            return Err(Shortfall::NotFinite(self.system.term(block)));
        }
        let mut ridge = linear.ridge(&self.system, window, RIDGE, weighting);
        if let Some(prior) = self.prior {
            // A field that is not read follows from those that are, and its own prior must not hold them back.
            let [reach, levels] =
                [Kind::Equation, Kind::Condition].map(|kind| linear.reach(&self.system, window, kind, &scales));
            let scale = |(output, local): (usize, &f64)| {
                if self.is_unread(output) { UNREAD * local.max(reach[output]) } else { local.max(scales[output]) }
            };
            let levels: Vec<_> = levels
                .iter()
                .enumerate()
                .map(|(output, level)| if self.is_unread(output) { UNREAD * level } else { 0.0 })
                .collect();
            let (count, kept) = &mut *self.ridge.borrow_mut();
            if *count < 3 {
                *kept = prior.ridge(
                    window,
                    &linear.local.iter().map(|local| local.iter().enumerate().map(scale).collect()).collect::<Vec<_>>(),
                    &levels,
                );
            }
            (*count, ridge) = (*count + 1, kept.clone());
            residuals.extend(prior.residuals(window, &observed, &ridge));
        }
        meter.count(|work| {
            (work.factorisations, work.flops) =
                (work.factorisations + 1, work.flops + plan.flops() + self.system.flops(window))
        });
        let (blocks, alarm) = (linear.blocks().chain(readings).collect::<Vec<_>>(), session.alarm());
        let factor = meter.time(Task::Factorisations, || plan.factor(&blocks, &ridge, &|| alarm().is_some()));
        let factor = factor.ok_or_else(|| if session.is_halted() { Shortfall::Work } else { Shortfall::Diverged })?;
        Ok(Factored { linear, observed, ridge, factor, residuals, scales })
    }

    /// The residuals of a state, with the weights of a factor.
    pub fn residuals(&self, session: &Session, window: &Window, factored: &Factored) -> Vec<Vec<f64>> {
        session.meter.count(|work| {
            (work.evaluations, work.flops) = (work.evaluations + 1, work.flops + self.system.flops(window) / 2.0)
        });
        session.meter.time(Task::Residuals, || {
            let mut residuals = factored.linear.weighted(self.system.residuals(window, self.before, |_| true));
            residuals.extend(
                self.prior.into_iter().flat_map(|prior| prior.residuals(window, &factored.observed, &factored.ridge)),
            );
            residuals
        })
    }

    /// The step from a state, by the factor of another.
    pub fn step(&self, session: &Session, window: &Window, factored: &Factored) -> Vec<Vec<f64>> {
        let residuals = self.residuals(session, window, factored);
        session.meter.time(Task::Updates, || factored.factor.step(&residuals))
    }

    /// Each term's mean square scaled residual, and its imbalance.
    pub fn assess(
        &self,
        session: &Session,
        window: &Window,
        factored: &Factored,
        scales: &[f64],
    ) -> (Vec<f64>, Vec<f64>) {
        let (terms, measures) = (session.problem.terms.len(), norms::measures(window));
        let (mut residuals, mut imbalances, mut extents) = (vec![0.0; terms], vec![0.0; terms], vec![0.0_f64; terms]);
        let left = session
            .meter
            .time(Task::Residuals, || self.system.residuals(window, self.before, |kind| kind != Kind::Start));
        for rows in factored.linear.assess(&self.system, window, &left, scales).filter(|rows| rows.kind != Kind::Prior)
        {
            imbalances[rows.term] += rows.imbalance;
            if !matches!(rows.kind, Kind::Face | Kind::Start) {
                residuals[rows.term] += measures[rows.patch] * rows.residual.powi(2);
                extents[rows.term] += measures[rows.patch];
            }
        }
        residuals.iter_mut().zip(extents).for_each(|(sum, extent)| *sum /= extent.max(1.0));
        (residuals, imbalances)
    }

    /// Solves until a step is shorter than `accuracy`, with at most so many factorisations, and gives
    /// the last of them. After a failure the window holds the last state that was accepted.
    pub fn solve(
        &self,
        session: &Session,
        window: &mut Window,
        accuracy: f64,
        most: usize,
    ) -> Result<Factored, Shortfall> {
        let mut share = 1.0_f64;
        for left in (0..most).rev() {
            let factored = self.factor(session, window).map_err(|shortfall| match shortfall {
                Shortfall::NotFinite(_) if left + 1 < most => Shortfall::Diverged,
                other => other,
            })?;
            let moved = |share: f64, from: &Window, step: &[Vec<f64>]| {
                let mut moved = from.clone();
                norms::add(&mut moved, share, step);
                moved
            };
            let step = session.meter.time(Task::Updates, || factored.factor.step(&factored.residuals));
            let mut trial = moved(1.0, window, &step);
            let scales =
                self.scales(session, &trial, &factored.linear, &norms::own_moments(&self.system, &trial), self.history);
            // The physics may be scaled by any one factor, unless readings are weighed against it.
            let ratios =
                || scales.iter().zip(&factored.scales).map(|(new, old)| new / old).chain(self.prior.map(|_| 1.0));
            let is_scaled =
                left == 0 || ratios().fold(0.0, f64::max) < RESCALE * ratios().fold(f64::INFINITY, f64::min);
            let length = |step: &[Vec<f64>]| self.length(window, step, &scales);
            let mut size = length(&step);
            if !size.is_finite() {
                break;
            }
            if !self.is_linear() && size >= accuracy {
                share = (4.0 * share).min(1.0);
                let mut next = loop {
                    trial = moved(share, window, &step);
                    let next = self.step(session, &trial, &factored);
                    if length(&next) <= (1.0 - share / 4.0) * size {
                        break next;
                    }
                    let less = |(next, step): (&Vec<f64>, &Vec<f64>)| {
                        next.iter().zip(step).map(|(next, step)| next - (1.0 - share) * step).collect()
                    };
                    let curvature = length(&next.iter().zip(&step).map(less).collect::<Vec<_>>());
                    share = (0.5 * share * share * size / curvature).max(share / 8.0).min(share / 2.0);
                    if share < SHORTEST {
                        return if size < UNSETTLED { Ok(factored) } else { Err(Shortfall::Diverged) };
                    }
                };
                while share == 1.0 && length(&next) < CONTRACTION * size && size >= accuracy {
                    let (further, after) = (length(&next), moved(1.0, &trial, &next));
                    if further * further / size < accuracy / 4.0 {
                        (trial, size) = (after, 0.0);
                        break;
                    }
                    (size, next) = (further, self.step(session, &after, &factored));
                    trial = if length(&next) <= size { after } else { trial };
                }
            }
            *window = trial;
            if is_scaled && (self.is_linear() || size < accuracy || (left == 0 && size < UNSETTLED)) {
                return Ok(factored);
            }
        }
        Err(Shortfall::Diverged)
    }
}
