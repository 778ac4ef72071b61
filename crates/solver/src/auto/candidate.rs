//! A fitted surrogate, judged at points that it has not seen.

use std::borrow::Cow;

use porepinn_loss::{Free, Loss, Surrogate};
use porepinn_network::Reach;
use porepinn_physics::{Expr, Problem, Role, Symbol};

use super::pole::Corner;
use crate::points::Points;
use crate::session::Session;
use crate::system::{Noise, System};

/// The most points in a region at which a candidate is judged.
const MOST_FRESH: usize = 4096;

#[derive(Clone)]
pub(crate) struct Candidate {
    pub surrogate: Surrogate,
    /// The points that it was fitted at.
    pub points: Points,
    pub noise: Noise,
    /// Whether it is fitted to the readings as well as to the physics.
    pub assimilates: bool,
    /// The corners that have networks of their own.
    pub corners: Vec<Corner>,
    pub stage: Stage,
    pub verdict: Verdict,
    /// The physics residual that counts as one standard deviation of the readings.
    pub unit: f64,
    /// The physics residual that their pull explains.
    pub floor: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Stage {
    /// A rung of the ladder of read-out networks.
    Readout(usize),
    /// All weights, with the damping that Levenberg-Marquardt had reached.
    Deep(f64),
}

/// The worst term at fresh points.
#[derive(Clone, Debug)]
pub(crate) struct Verdict {
    /// Its root mean square scaled residual; infinite if it is not finite.
    pub residual: f64,
    pub term: String,
}

impl Verdict {
    pub fn unjudged() -> Self {
        Self { residual: f64::INFINITY, term: String::new() }
    }

    pub fn of(loss: &Loss) -> Self {
        let terms = loss
            .by_term()
            .into_iter()
            .map(|(term, square)| Self { residual: if square.is_nan() { f64::INFINITY } else { square.sqrt() }, term });
        terms
            .reduce(|worst, next| if next.residual > worst.residual { next } else { worst })
            .unwrap_or_else(Self::unjudged)
    }
}

impl Candidate {
    /// Its free weights, with these parameters.
    pub fn free(&self, parameters: &[usize]) -> Free {
        let reach = if matches!(self.stage, Stage::Readout(_)) { Reach::Readout } else { Reach::Shape };
        Free::new(&self.surrogate, reach, parameters)
    }

    pub fn system<'a>(&self, session: &Session<'a>) -> System<'a> {
        let problem = self.problem(session.problem);
        System::new(session.meter, &problem, &self.points, &self.surrogate, self.assimilates)
    }

    /// Weights a system for the state that it has settled in.
    pub fn reweigh(&mut self, system: &mut System) {
        system.weigh(&self.surrogate, &mut self.noise);
        (self.unit, self.floor) = (system.unit, system.floor(&self.noise));
    }

    /// The problem as this candidate weights it.
    pub fn problem<'a>(&self, problem: &'a Problem) -> Cow<'a, Problem> {
        match self.stage {
            Stage::Deep(_) => super::corners::fade(problem),
            Stage::Readout(_) => Cow::Borrowed(problem),
        }
    }

    /// Judges it, and returns the fresh points with the physics there.
    pub fn judge(&mut self, session: &mut Session) -> (Points, Loss) {
        let trained = self.points.0.iter().map(Vec::len).max().unwrap_or(0);
        let count = match self.stage {
            Stage::Readout(_) => trained.clamp(256, MOST_FRESH),
            Stage::Deep(_) => 2 * MOST_FRESH,
        };
        let mut points = Points::fresh(session, count, &self.surrogate.parameters);
        self.corners.iter().for_each(|corner| corner.add_points(session, &mut points, count / 8));
        let problem = self.problem(session.problem);
        let mut physics = System::new(session.meter, &problem, &points, &self.surrogate, self.assimilates).physics;
        physics.equilibrate(&self.surrogate);
        self.verdict = Verdict::of(&physics);
        (points, physics)
    }

    /// Whether every row that it is fitted to is linear in the networks' outputs.
    pub fn is_linear(&self, problem: &Problem) -> bool {
        let terms =
            problem.terms.iter().filter(|term| self.assimilates || term.role != Role::Prior).map(|term| term.residual);
        let read = problem.observed().filter(|_| self.assimilates).flat_map(|(quantity, _)| &quantity.parts);
        let outputs = |expr| Expr::symbols(&[expr]).into_iter().filter(|symbol| matches!(symbol, Symbol::Output(..)));
        let mut exprs = terms.chain(read.map(|part| part.1)).map(|expr| self.surrogate.ansatz.apply(expr));
        exprs.all(|expr| outputs(expr).all(|output| outputs(expr.partial(output)).next().is_none()))
    }
}
