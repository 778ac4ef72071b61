//! How many points each place gets, and the loss that they make.

use porepinn_loss::{Loss, Networks};
use porepinn_physics::geometry::{Sampler, Sequence};
use porepinn_physics::{Collocation, Locus, Place, Point, Problem, Role, Sample};
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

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
    pub fn graded(
        problem: &Problem,
        settings: &Settings,
        mut rng: Xoshiro256PlusPlus,
        inside: usize,
        parameters: &[f64],
    ) -> Self {
        let (sequence, inside) = (settings.sampling.unwrap_or(Sequence::Sobol), settings.points.unwrap_or(inside));
        let plan =
            |place: &Place| (chosen(settings, place).unwrap_or_else(|| matching(problem, place, inside)), sequence);
        Self::draw(problem, settings, || Xoshiro256PlusPlus::from_rng(&mut rng), (parameters, true), plan)
    }

    /// Points that no training has seen, whatever the settings say of those.
    pub fn fresh(session: &mut Session, inside: usize, parameters: &[f64]) -> Self {
        let (problem, settings) = (session.problem, session.settings.clone());
        Self::draw(
            problem,
            &settings,
            || session.stream(),
            (parameters, true),
            |place| (matching(problem, place, inside), Sequence::Sobol),
        )
    }

    /// Each place gets the count and the sequence that `plan` gives it, and a `stream` of its own.
    pub fn draw(
        problem: &Problem,
        settings: &Settings,
        mut stream: impl FnMut() -> Xoshiro256PlusPlus,
        (parameters, graded): (&[f64], bool),
        plan: impl Fn(&Place) -> (usize, Sequence),
    ) -> Self {
        let collocation = settings.collocation.unwrap_or(Collocation::Whole);
        let samples = problem.places.iter().enumerate().map(|(index, place)| {
            let (mut count, sequence) = plan(place);
            if role(problem, index).is_none() {
                return Vec::new();
            }
            if place.dimension(problem) == 0 {
                count = count.min(8);
            }
            let mut sampler = Sampler { sequence, graded, timed: false, rng: stream() };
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
    pub fn loss(&self, problem: &Problem, roles: &[Role], networks: &Networks) -> Loss {
        let mut loss = Loss::new(&problem.fitted());
        for place in self.places(problem, roles) {
            loss.add_place(problem, place, &self.0[place], networks);
        }
        loss
    }
}

/// The roles that make up the physics.
pub(crate) const PHYSICS: [Role; 2] = [Role::Equation, Role::Condition];
