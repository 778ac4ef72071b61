//! Fields from readings, where conditions are missing or a coefficient is unknown.
//!
//! The readings join the least-squares problem of one window that spans all times, and a normal
//! prior on the weights makes it well posed. The patches are refined until their error is small
//! beside what the readings leave open.

mod belief;
mod learn;
mod open;
mod projection;
mod refine;

use porepinn_physics::{Expr, Symbol};
use porepinn_space::{Directions, Window};

use belief::Evidence;
use refine::{Assimilation, Setting};

use crate::forward::{self, Discretisation, Shortfall};
use crate::session::Session;
use crate::statistics::student;
use crate::{NORMAL_95, Solution, Status, calibration, misfit, verdict};

/// The readings of each quantity, beyond the unknowns that they determine, from which their noise can be told.
const SPARE: f64 = 6.0;

/// The most factorisations of one nonlinear solve.
const MOST_STEPS: usize = 25;

/// How much each output is known to vary: as its readings do, or by one if it is the logarithm of an unknown
/// coefficient.
fn history(session: &Session, window: &Window, sizes: &[f64]) -> Vec<f64> {
    let (problem, ansatz) = (session.problem, &window.atlas.ansatz);
    let of = |output: usize| {
        let is_itself = |part: &(usize, Expr)| ansatz.apply(part.1) == Symbol::Output(output, [0; 4]).into();
        let read = problem
            .observed()
            .zip(sizes)
            .filter(|((quantity, _), _)| quantity.stencil.is_none() && quantity.parts.iter().any(is_itself));
        read.map(|entry| *entry.1).fold(f64::from(problem.is_unknown(&ansatz.networks[ansatz.owner(output)])), f64::max)
    };
    (0..ansatz.outputs()).map(of).collect()
}

/// Finds the fields, and any fitted parameters, from the physics and the readings together.
pub(crate) fn solve(session: &mut Session, discretisation: &mut Discretisation) -> Solution {
    let (problem, spent, sizes) = (session.problem, session.meter.work().flops, belief::sizes(session.problem));
    let (window, belief) =
        (discretisation.first_window(session, &problem.values()), Evidence::first_belief(problem, &sizes));
    let setting = Setting { discretisation, history: history(session, &window, &sizes), sizes };
    let first = Assimilation::new(window, belief);
    let found = session.iterate(first, |session, state| setting.step(session, state, spent)).found;

    let (solved, is_exact) = (&found.solved, Evidence::new(problem, &setting.sizes, &found.belief).is_exact());
    // An error of the patches that is small beside the bands does no harm, unless the user asks for less.
    let is_covered = session.settings.tolerance.is_none()
        && found.excess(&[]) <= session.wanted()
        && solved.accuracy.imbalance() <= session.wanted();
    let mut solution = verdict::conclude(session, solved, if is_covered { f64::MAX } else { session.wanted() });
    if solved.error().is_finite() {
        solution.misfits = misfit::measure(problem, &solution.surrogate, 3.0 * solved.error(), &found.belief.outliers);
        solution.misfits.iter_mut().zip(&found.belief.sigma).for_each(|(misfit, sigma)| misfit.sigma = *sigma);
        let (widening, mut directions) =
            (solution.misfits.iter().map(|misfit| misfit.widening()).fold(1.0, f64::max), found.directions.clone());
        directions =
            directions.combined((faer::Mat::<f64>::identity(directions.count, directions.count) * widening).as_ref());
        let apart = forward::difference(&solved.space.windows[0], &solved.shadow.windows[0]);
        directions.extend(Directions { count: 1, weights: vec![apart], parameters: Vec::new() });
        solution.posterior = Some(directions.into());
        let determined = found.belief.leverage.iter().sum::<f64>() + found.factor.nrows() as f64;
        let freedom = problem.readings.iter().map(|readings| readings.values.len()).sum::<usize>() as f64 - determined;
        let reach = match problem.readings.iter().all(|readings| readings.stated_noise().is_some()) && widening == 1.0 {
            true => NORMAL_95,
            // Widening already stands for the readings that are not independent.
            false => widening * student(0.975, (freedom / widening.powi(2)).max(freedom.min(10.0))),
        };
        calibration::add_linear_estimates(problem, &mut solution, &found.factor, &vec![reach; found.factor.nrows()]);
        if solution.status.is_success() {
            let deviation = found.deviations.iter().copied().filter(|deviation| *deviation < 1.0).fold(0.0, f64::max);
            solution.verdict = format!(
                "the readings leave the fields uncertain by up to {:.1e} of their variation, and the patches by {:.1e}",
                widening * deviation,
                solved.error()
            );
        }
        if solution.status.is_success() && !found.settled {
            solution.fail(Status::NotConverged, calibration::UNSETTLED);
        }
        verdict::warn(problem, &mut solution);
        // Readings that miss the physics, or cannot hold it, are a better reason than the patches' error.
        verdict::doubt(
            problem,
            &mut solution,
            setting.open(session, &found),
            if is_exact { 0.0 } else { determined + SPARE * problem.readings.len() as f64 },
        );
    }
    let count: usize = problem.readings.iter().map(|readings| readings.values.len()).sum();
    if solved.shortfall == Shortfall::Diverged
        && solved.error().is_infinite()
        && (count as f64) < SPARE * problem.fields.len() as f64
    {
        solution.fail(Status::Underdetermined, format!("{count} readings are too few for {} fields; add readings spread over the domain, or boundary conditions", problem.fields.len()));
    }
    verdict::add_errors(problem, solved, &mut solution);
    solution
}
