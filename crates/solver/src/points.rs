//! How many points each place gets, and the loss that they make.

use porepinn_loss::{Loss, Surrogate};
use porepinn_physics::geometry::{Sampler, Sequence};
use porepinn_physics::{Collocation, Locus, Place, Point, Problem, Role, Sample};

use crate::Settings;
use crate::session::Session;

/// The points of each place.
#[derive(Clone)]
pub(crate) struct Points(pub Vec<Vec<Sample>>);

/// The role of a place's terms, if it has any.
pub(crate) fn role(problem: &Problem, place: usize) -> Option<Role> {
    problem.terms.iter().find(|term| term.place == place).map(|term| term.role)
}

/// The count that the user chose for a place, if any.
pub(crate) fn chosen(settings: &Settings, place: &Place) -> Option<usize> {
    match place.locus {
        Locus::Interior => settings.points,
        Locus::Initial => settings.initial_points,
        Locus::Interface(_) => settings.interface_points,
        _ => settings.boundary_points,
    }
}

/// The count that is as dense on a place as `inside` points are in its region, and then some.
pub(crate) fn matching(problem: &Problem, place: &Place, inside: usize) -> usize {
    let whole = problem.axes.present().len() as f64;
    let sides =
        place.surface().map_or(1.0, |surface| (surface.share() * 2.0 * problem.axes.dimension() as f64).max(0.75));
    match place.locus {
        Locus::Interior => inside,
        _ => (2.0 * sides * (inside as f64).powf(place.dimension(problem) as f64 / whole)).ceil() as usize,
    }
}

impl Points {
    /// Graded points that suit `inside` equation points in each region.
    pub fn graded(session: &mut Session, inside: usize, parameters: &[f64]) -> Self {
        let (problem, settings) = (session.problem, &session.settings.clone());
        let sequence = settings.sampling.unwrap_or(Sequence::Sobol);
        let inside = settings.points.unwrap_or(inside);
        Self::draw(session, parameters, true, |place| {
            (chosen(settings, place).unwrap_or_else(|| matching(problem, place, inside)), sequence)
        })
    }

    /// Points that no training has seen, whatever the settings say of those.
    pub fn fresh(session: &mut Session, inside: usize, parameters: &[f64]) -> Self {
        let problem = session.problem;
        Self::draw(session, parameters, true, |place| (matching(problem, place, inside), Sequence::Sobol))
    }

    pub fn draw(
        session: &mut Session,
        parameters: &[f64],
        graded: bool,
        plan: impl Fn(&Place) -> (usize, Sequence),
    ) -> Self {
        let problem = session.problem;
        let collocation = session.settings.collocation.unwrap_or(Collocation::Whole);
        let samples = problem.places.iter().enumerate().map(|(index, place)| {
            let (mut count, sequence) = plan(place);
            if role(problem, index).is_none() {
                return Vec::new();
            }
            if place.dimension(problem) == 0 {
                count = count.min(8);
            }
            let mut sampler = Sampler { sequence, graded, timed: false, rng: session.stream() };
            place.sample(problem, count, &mut sampler, collocation, parameters)
        });
        Self(samples.collect())
    }

    /// The equation points of a region.
    pub fn inside(&self, problem: &Problem, region: usize) -> Vec<Point> {
        let own = |place: &Place| place.region == region && matches!(place.locus, Locus::Interior);
        let samples = problem.places.iter().position(own).into_iter().flat_map(|place| &self.0[place]);
        samples.map(|sample| sample.point).collect()
    }

    /// The places that have points and one of these roles, in the order of their blocks.
    pub fn places(&self, problem: &Problem, roles: &[Role]) -> Vec<usize> {
        let wanted = |&place: &usize| {
            !self.0[place].is_empty() && role(problem, place).is_some_and(|role| roles.contains(&role))
        };
        (0..self.0.len()).filter(wanted).collect()
    }

    /// The terms with these roles.
    pub fn loss(&self, problem: &Problem, roles: &[Role], surrogate: &Surrogate) -> Loss {
        let mut loss = Loss::new(&problem.fitted());
        for place in self.places(problem, roles) {
            loss.add_place(problem, place, &self.0[place], surrogate);
        }
        loss
    }
}

/// The roles that make up the physics.
pub(crate) const PHYSICS: [Role; 2] = [Role::Equation, Role::Condition];
