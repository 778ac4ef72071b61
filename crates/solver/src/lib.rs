//! Recipes, calibration and uncertainty for porepinn.
//!
//! [`solve`] turns a [`Problem`] into a [`Solution`]. It reads and writes nothing, and never sees a
//! reference solution. docs/method.md describes what it does.

mod auto;
mod descent;
mod infer;
mod limits;
mod meter;
mod networks;
mod points;
mod predict;
mod published;
mod session;
mod settings;
mod solution;
mod statistics;
mod system;

pub use auto::UNDETERMINED;
pub use infer::Posterior;
pub use limits::{MAX_WEIGHTS, check, point_counts};
pub use meter::Work;
pub use porepinn_loss::{Loss, Scale, Surrogate};
pub use porepinn_network::{Activation, Architecture, Level, SLOPE_FACTOR, Slopes};
pub use porepinn_optim::BACKEND;
pub use predict::predict;
pub use session::{ASIDE, Control, Journal, Observer, Progress};
pub use settings::{Hidden, MAX_DEPTH, MAX_POINTS, MAX_WIDTH, Recipe, Settings, Stages};
pub use solution::{Estimate, Misfit, Solution, Status};
pub use statistics::NORMAL_95;

use meter::Meter;
use porepinn_physics::{Error, Problem};
use session::{Halt, Session};

/// Where a solve starts.
#[derive(Default)]
pub struct Start {
    /// An earlier solve of the same problem and settings, to continue.
    pub journal: Journal,
    /// A finished solution of a problem with the same fields, to begin from.
    pub warm: Option<Surrogate>,
}

/// Solves a problem on the current rayon pool.
///
/// An error means that the problem or the settings are at fault, and nothing was tried. A solve
/// that fails still gives its best state, with a [`Status`] that says so.
pub fn solve(
    problem: &Problem,
    settings: &Settings,
    start: Start,
    observer: &mut dyn Observer,
) -> Result<Solution, Error> {
    check(problem, settings, start.warm.as_ref())?;
    // Inside the pool, handing work to other threads costs no wake-up of this one.
    Ok(rayon::scope(|_| run(problem, settings, start, observer)))
}

fn run(problem: &Problem, settings: &Settings, start: Start, observer: &mut dyn Observer) -> Solution {
    let meter = Meter::new();
    let session = &mut Session::new(&meter, problem, settings, observer, start.journal);
    let mut solution = match settings.recipe.unwrap_or_default() {
        Recipe::Auto => auto::solve(session, start.warm.as_ref()),
        _ => published::solve(session, start.warm.as_ref()),
    };
    match session.halt {
        Some(Halt::Interrupted) => {
            solution.fail(Status::Interrupted, "the solve was interrupted; this is its best state so far")
        }
        Some(Halt::TimeLimit) => solution.fail(
            Status::TimeLimit,
            "the time limit cut the solve short; this is its best state so far, and a longer limit lets it finish",
        ),
        None => {}
    }
    solution.warnings.append(&mut session.notes);
    (solution.seconds, solution.breakdown, solution.work) = (meter.seconds(), meter.breakdown(), meter.work());
    solution
}

/// Whether the equations and conditions alone determine the fields, judged on a very small network.
pub fn is_determined(problem: &Problem) -> bool {
    let (meter, settings, observer) = (Meter::new(), Settings::default(), &mut ());
    auto::start(&mut Session::new(&meter, problem, &settings, observer, Journal::default()), None).1
}
