//! Recipes, calibration and uncertainty for porepinn.
//!
//! [`solve`] turns a [`Problem`] into a [`Solution`]. It reads and writes nothing, and never sees a
//! reference solution. docs/method.md describes what it does.

mod assimilation;
mod auto;
mod calibration;
mod estimate;
mod forward;
mod limits;
mod meter;
mod misfit;
mod networks;
mod noise;
mod observer;
mod points;
mod policy;
mod posterior;
mod session;
mod settings;
mod solution;
mod statistics;
mod surrogate;
mod verdict;

pub use limits::{MAX_WEIGHTS, check, point_counts};
pub use meter::Work;
pub use noise::{Information, information};
pub use observer::{ASIDE, Control, Observer, Progress, State};
pub use policy::Policy;
pub use porepinn_loss::{Loss, Networks, Scale};
pub use porepinn_network::{Activation, Architecture, Level, SLOPE_FACTOR, Slopes};
pub use porepinn_optim::BACKEND;
pub use porepinn_space::{Directions, Space};
pub use posterior::{Factor, Posterior, Profile, Station};
pub use session::Journal;
pub use settings::{Hidden, MAX_DEPTH, MAX_POINTS, MAX_WIDTH, Outliers, Recipe, Settings, Stages};
pub use solution::{Estimate, Misfit, Solution, Status};
pub use statistics::NORMAL_95;
pub use surrogate::{Surrogate, predict};
pub use verdict::UNDETERMINED;

use forward::Discretisation;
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
    /// Another policy than the problem's own, to measure what a constant is worth.
    pub policy: Option<Policy>,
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
    rayon::scope(|_| run(problem, settings, start, observer))
}

fn run(problem: &Problem, settings: &Settings, start: Start, observer: &mut dyn Observer) -> Result<Solution, Error> {
    let meter = Meter::new();
    let session = &mut Session::new(&meter, problem, settings, observer, start);
    let mut solution = match settings.recipe.unwrap_or_default() {
        Recipe::Auto if settings.is_deep() => {
            networks::deep::solve(session, &mut Discretisation::new(problem, settings)?)
        }
        Recipe::Auto => auto::solve(session, &mut Discretisation::new(problem, settings)?).0,
        _ => networks::published::solve(session),
    };
    match session.halt() {
        Some(Halt::Interrupted) => {
            solution.fail(Status::Interrupted, "the solve was interrupted; this is its best state so far")
        }
        Some(Halt::TimeLimit) => solution.fail(
            Status::TimeLimit,
            "the time limit cut the solve short; this is its best state so far, and a longer limit lets it finish",
        ),
        None => {}
    }
    session.close();
    solution.warnings.append(&mut session.notes);
    (solution.seconds, solution.breakdown, solution.work) = (meter.seconds(), meter.breakdown(), meter.work());
    Ok(solution)
}

/// Whether the equations and conditions alone determine the fields, judged on very small networks.
/// An error names a jump that cannot be treated.
pub fn is_determined(problem: &Problem) -> Result<bool, Error> {
    let (meter, settings, observer) = (Meter::new(), Settings::default(), &mut ());
    let session = Session::new(&meter, problem, &settings, observer, Start::default());
    Ok(forward::is_determined(&session, &Discretisation::new(problem, &settings)?))
}
