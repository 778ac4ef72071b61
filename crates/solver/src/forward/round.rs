//! One round: a solve, and its error from a correction on a richer space (Bank and Smith 1993).
//!
//! The corrected fields are the result, so the estimate is that of the poorer ones, and cautious.

use porepinn_space::{Change, Kind, Patch, Spectrum, Window};
use serde::{Deserialize, Serialize};

use super::newton::{Factored, Prior, Stage};
use super::norms::{self, Moments};
use super::{Accuracy, Discretisation, Shortfall, start};
use crate::meter::Task;
use crate::session::Session;

/// What a round finds of one patch.
#[derive(Clone, Debug, Default)]
pub(crate) struct Indicator {
    /// The part of the squared relative error, anywhere, that comes from this patch.
    pub share: f64,
    /// By layer, in the same units.
    pub spectra: Vec<Spectrum>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Round {
    /// The fields that were checked.
    pub coarse: Window,
    /// The same, corrected.
    pub fine: Window,
    /// Those less all the error so far, that of earlier windows too.
    pub shadow: Window,
    /// With the error that this window adds.
    pub accuracy: Accuracy,
    /// Of each output's error, with that of earlier windows.
    pub carried: Vec<Moments>,
    /// Each output's scale in this window alone.
    pub floors: Vec<f64>,
    #[serde(skip)]
    pub indicators: Vec<Indicator>,
    /// The operations that it took.
    pub flops: f64,
}

/// What a window starts from.
#[derive(Clone, Copy, Default)]
pub(crate) struct Past<'a> {
    pub before: Option<&'a Round>,
    /// See [`Stage`] for these two.
    pub history: &'a [f64],
    pub prior: Option<&'a dyn Prior>,
    /// The share of the first residuals that may stay, on the way to a solution that Newton's method cannot reach
    /// at once.
    pub ease: f64,
    /// Whether the window is the last round's richer one, and so is solved already.
    pub is_solved: bool,
}

/// Corrects the fields of a richer space. One Newton step is enough, unless the next would be nearly as long.
fn correct(
    session: &Session,
    stage: &Stage,
    start: &Window,
    factored: &Factored,
    (accuracy, most): (f64, usize),
) -> (Window, Vec<Vec<f64>>) {
    let (correction, mut fine) =
        (session.meter.time(Task::Updates, || factored.factor.step(&factored.residuals)), start.clone());
    norms::add(&mut fine, 1.0, &correction);
    let length = |step: &[Vec<f64>]| stage.length(start, step, &factored.scales);
    let first = length(&correction);
    if stage.is_linear() || first < 1e-9 || length(&stage.step(session, &fine, factored)) < 0.3 * first {
        return (fine, correction);
    }
    fine = start.clone();
    let Ok(last) = stage.solve(session, &mut fine, (0.1 * first).min(accuracy), most) else {
        return (fine, correction);
    };
    // What Newton's method has left undone counts too.
    let (mut end, undone) = (fine.clone(), stage.step(session, &fine, &last));
    norms::add(&mut end, 1.0, &undone);
    (fine, norms::difference(&end, start))
}

/// Solves a window, to an accuracy and with at most so many factorisations, and estimates its error.
/// Also gives the richer space's problem and its factor.
pub(crate) fn round<'a>(
    session: &Session,
    discretisation: &Discretisation,
    mut coarse: Window,
    past: Past<'a>,
    effort: (f64, usize),
) -> Result<(Round, Stage<'a>, Factored), Shortfall> {
    let (layout, policy, spent) = (&discretisation.equations.layout, &session.policy, session.meter.work().flops);
    if layout.is_overrun(&coarse) {
        return Err(Shortfall::Narrow);
    }
    let before = past.before.map(|round| &round.fine);
    let stage = |window: &Window| {
        let mut system = discretisation.system(session, window, before, past.prior.is_none());
        if past.ease > 0.0 {
            system.ease(&start::fill(session, layout, window.clone()), past.ease);
        }
        Stage::new(system, before, past.history, past.prior)
    };
    if !past.is_solved {
        stage(&coarse).solve(session, &mut coarse, effort.0, effort.1)?;
    }

    // No degree shows what lies deeper at a pole, so the richer space goes deeper too.
    let enrich = |patch: &Patch| Change {
        raise: policy.enrichment,
        split: [patch.is_central(), false, false, false],
        ..Change::default()
    };
    let (start, origins) = layout.change(&coarse, &coarse.patches.iter().map(enrich).collect::<Vec<_>>());
    let start = layout.transfer(&coarse, start);
    let stage = stage(&start);
    let (system, factored) = (&stage.system, stage.factor(session, &start)?);
    let (fine, correction) = correct(session, &stage, &start, &factored, effort);
    let centred = stage.centred(&fine, &correction);
    let (moments, errors) = (norms::own_moments(system, &fine), norms::moments(system, &fine, centred.iter()));
    let scales = stage.scales(session, &fine, &factored.linear, &moments, past.history);
    let floors = stage.scales(session, &fine, &factored.linear, &moments, &vec![0.0; scales.len()]);

    let (mut carried, mut shadow) = (correction.clone(), fine.clone());
    if let Some(before) = past.before {
        let from = |before: &Window| {
            factored.linear.weighted(system.residuals(&start, Some(before), |kind| kind == Kind::Start))
        };
        // Only a small share of a large error is followed, so that it acts linearly.
        let size = before
            .carried
            .iter()
            .zip(&before.accuracy.scales)
            .map(|(error, scale)| error.root_mean_square() / scale)
            .fold(0.0, f64::max);
        let (share, mut moved) = ((1e-5 / size).min(1.0), before.fine.clone());
        norms::add(&mut moved, share, &norms::difference(&before.shadow, &before.fine));
        let apart = |(a, b): (Vec<f64>, Vec<f64>)| a.iter().zip(b).map(|(a, b)| (a - b) / share).collect();
        let inherited =
            factored.factor.step(&from(&before.fine).into_iter().zip(from(&moved)).map(apart).collect::<Vec<_>>());
        carried.iter_mut().flatten().zip(inherited.iter().flatten()).for_each(|(sum, part)| *sum += part);
    }
    norms::add(&mut shadow, -1.0, &carried);

    let measures = norms::measures(&fine);
    let factor = |patch: usize, output: usize| measures[patch] / moments[output].measure() / scales[output].powi(2);
    let gradient = |(index, patch)| system.gradient(index, patch, &centred[index], |output| factor(index, output));
    let gradients: Vec<_> = fine.patches.iter().enumerate().map(gradient).collect();
    let shares = session.meter.time(Task::Updates, || factored.factor.attribute(&factored.residuals, &gradients));
    let mut indicators = vec![Indicator::default(); coarse.patches.len()];
    for (index, (&origin, share)) in origins.iter().zip(shares).enumerate() {
        indicators[origin].share += share;
        indicators[origin].spectra =
            system.spectra(index, &fine.patches[index], policy.enrichment, |output| factor(index, output));
    }
    indicators.iter_mut().for_each(|indicator| indicator.share = indicator.share.abs());

    let worst = coarse
        .patches
        .iter()
        .zip(&indicators)
        .max_by(|a, b| a.1.share.total_cmp(&b.1.share))
        .expect("a window has patches");
    let around = coarse.enclose(worst.0);
    let trouble = (std::array::from_fn(|axis| around.low[axis].midpoint(around.high[axis])), worst.1.share);
    let ((residuals, imbalances), carried) =
        (stage.assess(session, &fine, &factored, &scales), norms::moments(system, &fine, carried.iter()));
    let accuracy = Accuracy { moments, errors, scales, residuals, imbalances, trouble };
    if session.halt().is_some() || !(accuracy.error() + accuracy.imbalance()).is_finite() {
        return Err(Shortfall::Diverged);
    }
    Ok((
        Round {
            coarse,
            fine,
            shadow,
            accuracy,
            carried,
            floors,
            indicators,
            flops: session.meter.work().flops - spent,
        },
        stage,
        factored,
    ))
}
