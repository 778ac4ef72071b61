//! The best fit from a first guess: descents on ever better patches, and other starts if it is poor.

use std::rc::Rc;

use porepinn_physics::{Parameter, Problem, Readings};

use super::descent::{Objective, descend};
use super::model::{Fit, Model};
use crate::forward::{Shortfall, Solved};
use crate::session::Session;
use crate::{Misfit, Surrogate, misfit};

/// The error of the forward solves with which the search begins, and how many readings of a quantity it uses then.
pub(super) const ROUGH: (f64, usize) = (3e-3, 2000);

/// The most times that patches are chosen, and the most steps on each set of them.
const MOST_ROUNDS: (usize, usize) = (12, 12);

/// A fit is poor if its residuals are systematic and this share of the readings' variation. It explains
/// little if they are the second.
const POOR: (f64, f64) = (0.1, 0.5);

/// For each batch of other starts, the powers of ten over which they spread each way. A fit that is
/// systematic but close gets only the first, and a poor one half of them.
const DECADES: [f64; 6] = [2.0, 1.0, 4.0, 1.0, 4.0, 4.0];

/// The other starts that are tried where the physics has no solution at the first guess.
const RESCUES: usize = 8;

/// The patches of other starts need only tell fits apart that differ by this many standard errors.
const WORTH: f64 = 20.0;

/// Other starts may take this many times the operations of the first search, and the second besides.
const MOST_WORK: (f64, f64) = (40.0, 3e10);

/// A fit and whether it settled, or else the forward solve that failed.
pub(super) type Found = Result<(Fit, bool), Rc<Solved>>;

/// Whether some parameter differs by too much for the same patches to be trusted.
pub(super) fn is_far(own: &[f64], other: &[f64]) -> bool {
    own.iter().zip(other).any(|(a, b)| (a - b).abs() > 0.3 * a.abs().max(b.abs()))
}

/// Readings that leave a parameter open let a descent drift to where the physics cannot be solved accurately.
/// This is an earlier fit that can be, and that is within one standard error of the `last`.
fn retreat(session: &mut Session, model: &mut Model, last: &Fit) -> Option<Fit> {
    let widening = misfit::measure(session.problem, &Surrogate::Space(last.space.clone()), 0.0, &model.outliers)
        .iter()
        .map(Misfit::widening)
        .fold(1.0, f64::max);
    let bar = model.trail.last()?.1 + widening * widening;
    let first = model.trail.iter().rposition(|step| step.1 > bar).map_or(0, |step| step + 1);
    let values = model.trail[first].0.clone();
    model.choose(session.problem, (model.error.min(session.wanted()), usize::MAX));
    model.attempt(session, &values).filter(|fit| model.is_accurate(session, fit))
}

/// Descends on patches that are made just good enough for the readings, and leaves out gross errors as it goes.
fn settle(session: &mut Session, model: &mut Model, mut fit: Fit) -> Found {
    let mut is_near = false;
    model.trail.clear();
    model.screen(session, &mut fit);
    for round in 0..MOST_ROUNDS.0 {
        let (gained, settled) = descend(session, model, &mut fit, MOST_ROUNDS.1, None);
        // A reading on the very edge of the test could go in and out for ever.
        if 2 * round < MOST_ROUNDS.0 && !session.is_halted() && model.screen(session, &mut fit) {
            continue;
        }
        // The fields' error must be well below the noise of the readings' mean.
        let needed =
            session.settings.tolerance.unwrap_or((0.3 * model.precision()).clamp(1e-8, session.policy.trusted));
        let is_far = is_far(fit.space.parameters(), fit.solved.space.parameters());
        let is_good = model.error <= needed || (model.error <= 3.0 * needed && fit.solved.error() <= session.wanted());
        if session.is_halted() || (is_near && is_good && ((settled && !is_far) || gained < 0.01)) {
            return Ok((fit, settled));
        }
        is_near = settled || gained < 0.01;
        model.choose(session.problem, if is_near { (needed, usize::MAX) } else { ROUGH });
        let next = model.solve(session, fit.space.parameters());
        if !next.as_ref().is_ok_and(|next| model.is_accurate(session, next))
            && is_far
            && let Some(earlier) = retreat(session, model, &fit)
        {
            return Ok((earlier, true));
        }
        fit = next?;
    }
    Ok((fit, false))
}

/// Settles from a `better` fit than one that was `found`, and keeps the old one if that fails.
pub(super) fn improve(session: &mut Session, model: &mut Model, found: (Fit, bool), better: Fit) -> (Fit, bool) {
    let before = (model.readings.clone(), model.outliers.clone(), model.error);
    let settled = settle(session, model, better)
        .ok()
        .filter(|(fit, settled)| (*settled || !found.1) && model.is_accurate(session, fit));
    settled.unwrap_or_else(|| {
        (model.readings, model.outliers, model.error) = before;
        found
    })
}

/// Whether a fit is no better than a constant would be, by much.
pub(super) fn explains_little(problem: &Problem, misfits: &[Misfit]) -> bool {
    misfits.iter().zip(&problem.readings).all(|(misfit, readings)| misfit.systematic && misfit.share(readings) > POOR.1)
}

/// How many batches of other starts a fit calls for.
fn batches(session: &Session, misfits: &[Misfit], (fit, settled): &(Fit, bool)) -> usize {
    let of =
        |(misfit, readings): (&Misfit, &Readings)| match (misfit.systematic || misfit.misses(), misfit.share(readings))
        {
            (_, share) if share > POOR.1 => DECADES.len(),
            (true, share) if share > POOR.0 => DECADES.len() / 2,
            (is_doubtful, _) => usize::from(is_doubtful),
        };
    misfits
        .iter()
        .zip(&session.problem.readings)
        .map(of)
        .fold(if *settled && fit.solved.error() <= session.wanted() { 0 } else { DECADES.len() }, usize::max)
}

/// A value within some powers of ten of a `centre` and inside the bounds, for a `share` from zero to one.
fn scattered(parameter: &Parameter, centre: f64, decades: f64, share: f64) -> f64 {
    let (least, greatest) = parameter.bounds;
    let base = if parameter.strict { least } else { 0.0 };
    if centre == base {
        let reach = parameter.typical() * 10_f64.powf(decades - 1.0);
        return least.max(-reach) + share * (greatest.min(reach) - least.max(-reach));
    }
    let power = |bound: f64| ((bound - base) / (centre - base)).max(0.0).log10().clamp(-decades, decades);
    (base + (centre - base) * 10_f64.powf(power(least) + share * (power(greatest) - power(least))))
        .clamp(least, greatest)
}

/// All the values of a start about some `centre`, by its number in Kronecker's sequence of low discrepancy.
fn start(problem: &Problem, centre: &[f64], decades: f64, number: usize) -> Vec<f64> {
    let (fitted, mut values) = (problem.fitted(), centre.to_vec());
    let ratio = (0..30).fold(2.0_f64, |ratio, _| (1.0 + ratio).powf(1.0 / (fitted.len() + 1) as f64));
    for (&index, power) in fitted.iter().zip(1..) {
        let share = (0.5 + (number + 1) as f64 / ratio.powi(power)).fract();
        values[index] = scattered(&problem.parameters[index], centre[index], decades, share);
    }
    values
}

/// The two of one batch of starts that have the best shape.
fn other_starts(session: &mut Session, model: &mut Model, best: &Fit, (batch, count): (usize, usize)) -> Vec<Fit> {
    let problem = session.problem;
    // A descent may have ended far out on a plateau, so every other batch lies about the first guess.
    let centre = if batch % 2 == 0 && batch != 2 { best.space.parameters().to_vec() } else { problem.values() };
    let mut starts: Vec<Fit> = Vec::new();
    for number in batch * count..(batch + 1) * count {
        let values = start(problem, &centre, DECADES[batch], number);
        starts.extend((!session.is_halted()).then(|| model.shift(session, best, &values)).flatten());
        starts.sort_by(|a, b| model.shape(a).total_cmp(&model.shape(b)));
        starts.truncate(2);
    }
    starts
}

/// Searches from the user's guess, or from the model's own if the user's is poor and that fits better. The other
/// is the first of any further starts.
pub(super) fn search(session: &mut Session, model: &mut Model) -> Found {
    let (problem, spent) = (session.problem, session.meter.work().flops);
    let (mut first, mut spare) = (model.solve(session, &problem.values()), problem.guessed_values());
    let is_poor = |fit: &Fit| {
        model.misfits(session, fit).iter().zip(&problem.readings).any(|(misfit, readings)| misfit.share(readings) > 1.0)
    };
    if first.as_ref().map_or(true, is_poor)
        && let Some(other) = spare.as_ref().and_then(|values| model.solve(session, values).ok())
        && first.as_ref().map_or(true, |own| model.deviance(session, &other) < model.deviance(session, own))
    {
        (first, spare) = (Ok(other), Some(problem.values()));
    }
    let has_no_solution = |solved: &Solved| matches!(solved.shortfall, Shortfall::Diverged | Shortfall::NotFinite(_));
    let first = first.or_else(|failed| {
        let mut others = (0..RESCUES)
            .take_while(|_| has_no_solution(&failed))
            .map(|number| start(problem, &problem.values(), 4.0, number));
        others.find_map(|values| model.attempt(session, &values)).ok_or(failed.clone())
    });
    let mut found = settle(session, model, first?)?;
    let most = (1.0 + MOST_WORK.0) * session.meter.work().flops - MOST_WORK.0 * spent + MOST_WORK.1;
    for batch in 0.. {
        let misfits = model.misfits(session, &found.0);
        let wanted = batches(session, &misfits, &found);
        if batch >= wanted || session.is_halted() || session.meter.work().flops > most {
            break;
        }
        let count = if wanted > 1 { 8 } else { 0 } + 4 * problem.fitted().len();
        let explore = |session: &mut Session, model: &mut Model, best: &Fit| {
            let mut starts = other_starts(session, model, best, (batch, count));
            starts.extend(spare.take().and_then(|values| model.shift(session, best, &values)));
            for start in &mut starts {
                // Most descents lead back to the best fit, and are left once they are near it.
                for _ in 0..6 {
                    if !is_far(start.space.parameters(), best.space.parameters())
                        || descend(session, model, start, 3, None).1
                    {
                        break;
                    }
                }
            }
            let least =
                starts.into_iter().min_by(|a, b| model.deviance(session, a).total_cmp(&model.deviance(session, b)));
            least.filter(|other| model.deviance(session, other) < model.deviance(session, best) - 0.5)
        };
        let reach = WORTH * misfits.iter().map(Misfit::widening).fold(1.0, f64::max);
        let better = model.roughly(session, reach, |session, model| model.cheaply(session, &found.0, explore));
        let better = better.and_then(|better| model.attempt(session, better.space.parameters()));
        let is_better = |other: &Fit| {
            model.is_accurate(session, other)
                && (!model.is_accurate(session, &found.0)
                    || model.deviance(session, other) < model.deviance(session, &found.0))
        };
        if let Some(better) = better.filter(is_better) {
            found = improve(session, model, found, better);
        }
    }
    Ok(found)
}
