//! A case under test, at one set of parameters.

use porepinn_physics::geometry::{Sampler, Sequence, stream};
use porepinn_physics::{Built, Case, Collocation, Place, Point, Problem, Sample, Symbol, Term, Truth};

use crate::{derivatives, places, solution, units};

/// The number of points at which a term is checked.
const POINTS: usize = 4;

pub(crate) struct Subject<'a> {
    pub case: &'a Case,
    pub problem: Problem,
    pub truth: Truth,
    seed: u64,
}

fn title(case: &Case) -> String {
    case.model.as_ref().map_or("a model stated as text".into(), |name| format!("model `{name}`"))
}

impl<'a> Subject<'a> {
    pub fn new(case: &'a Case, seed: u64) -> Result<Self, String> {
        let Built { problem, truth } = case.build().map_err(|error| format!("{}: {error}", title(case)))?;
        Ok(Self { case, problem, truth, seed })
    }

    /// Runs every check.
    pub fn check(&self) -> Result<(), String> {
        let checks = [units::check, places::check, derivatives::check, solution::check];
        checks.iter().try_for_each(|check| check(self)).map_err(|failure| {
            let parameters = self.problem.parameters.iter().zip(self.values());
            let list: Vec<_> = parameters.map(|(own, &value)| format!("{} = {}", own.name, own.show(value))).collect();
            format!("{}: {failure}\nparameters: {}", title(self.case), list.join(", "))
        })
    }

    /// The true value of each parameter.
    pub fn values(&self) -> &[f64] {
        &self.truth.parameters
    }

    pub fn sample(&self, place: &Place, count: usize, graded: bool) -> Vec<Sample> {
        let mut sampler = Sampler { sequence: Sequence::Sobol, graded, timed: false, rng: stream(self.seed, 0) };
        place.sample(&self.problem, count, &mut sampler, Collocation::Whole, self.values())
    }

    /// Runs `check` at a few of a term's points, and says where it failed.
    pub fn at_points(&self, term: &Term, check: impl Fn(&Sample) -> Result<(), String>) -> Result<(), String> {
        let place = &self.problem.places[term.place];
        self.sample(place, POINTS, false).iter().try_for_each(|sample| {
            check(sample).map_err(|failure| {
                format!("term `{}` on `{}` at {}: {failure}", term.name, place.name, self.point_text(&sample.point))
            })
        })
    }

    /// The value of a symbol that is not a field's or a network's.
    pub fn given(&self, symbol: Symbol, sample: &Sample) -> f64 {
        match symbol {
            Symbol::Coordinate(axis) => sample.point[axis],
            Symbol::Normal(axis) => sample.normal[axis],
            Symbol::Tangent(which, axis) => sample.tangents()[which][axis],
            Symbol::Parameter(index) => self.values()[index],
            Symbol::Field(..) | Symbol::Output(..) => f64::NAN,
        }
    }

    /// A point in SI, with every digit.
    pub fn point_text(&self, point: &Point) -> String {
        let coordinate = |axis: usize| format!("{} = {:?}", self.problem.axes.name(axis), point[axis]);
        self.problem.axes.present().into_iter().map(coordinate).collect::<Vec<_>>().join(", ")
    }
}
