//! A problem as the solver sees it: a list of residual terms, in SI.

mod ansatz;
mod describe;
mod parameter;
mod place;
mod quantity;

use std::ops::Range;
use std::sync::Arc;

use porepinn_expr::{Expr, Symbol, Tape};
use porepinn_geometry::{Point, Sampler, Sequence, Shape, TIME, stream};
use porepinn_units::Unit;

pub use ansatz::{Ansatz, Inputs, NetworkSpec};
pub use describe::show;
pub use parameter::Parameter;
pub use place::{Collocation, Locus, Place};
pub use quantity::{Quantity, Readings, Stencil, Tap};

/// Maps a point of the unit cube to a point of a region, given the parameters' values.
pub type Crowding = Arc<dyn Fn(Point, &[f64]) -> Point + Send + Sync>;

/// Guesses a parameter in SI, from the readings and the values of all parameters so far.
pub type Guess = Arc<dyn Fn(&[Readings], &[f64]) -> Option<f64> + Send + Sync>;

/// Everything that a solver may know. It never holds a reference solution.
#[derive(Clone, Default)]
pub struct Problem {
    /// The axes of space and time.
    pub axes: Axes,
    /// The parts of the domain.
    pub regions: Vec<Region>,
    /// The physical parameters; [`Symbol::Parameter`] counts them.
    pub parameters: Vec<Parameter>,
    /// The unknown fields; [`Symbol::Field`] counts them.
    pub fields: Vec<Field>,
    /// The fields that share a network.
    pub groups: Vec<Group>,
    /// The networks that the model shaped for its solution, if it did.
    pub tailored: Option<Ansatz>,
    /// Where terms hold.
    pub places: Vec<Place>,
    /// Equations and conditions.
    pub terms: Vec<Term>,
    /// What can be predicted and observed.
    pub quantities: Vec<Quantity>,
    /// What was observed.
    pub readings: Vec<Readings>,
    /// Expressions of parameters whose size cannot be above one, each with what it is.
    pub fractions: Vec<(String, Expr)>,
    /// The parameters that the model can guess from readings, in the order in which it does.
    pub guesses: Vec<(usize, Guess)>,
}

/// The coordinates.
#[derive(Clone, Debug)]
pub struct Axes {
    /// The letter of each axis that exists; time is the last.
    pub names: [Option<char>; 4],
    /// The unit that users give and get each axis in.
    pub units: [Unit; 4],
    /// The first and last time.
    pub time: Option<(f64, f64)>,
    /// Whether the last time may grow to hold the readings. Nothing then shows a wrong unit of time.
    pub open_ended: bool,
}

impl Default for Axes {
    fn default() -> Self {
        let units = std::array::from_fn(|_| Unit::none());
        Self { names: [None; 4], units, time: None, open_ended: false }
    }
}

impl Axes {
    /// The number of axes of space.
    pub fn dimension(&self) -> usize {
        self.names[..TIME].iter().flatten().count()
    }

    /// The axes that exist, time last.
    pub fn present(&self) -> Vec<usize> {
        (0..self.names.len()).filter(|&axis| self.names[axis].is_some()).collect()
    }

    /// The name of an axis; empty if it does not exist.
    pub fn name(&self, axis: usize) -> String {
        self.names[axis].map(String::from).unwrap_or_default()
    }

    /// Whether the time of a point lies in the span, up to rounding.
    pub fn spans(&self, point: &Point) -> bool {
        self.time.is_none_or(|(start, end)| {
            let slack = if end.is_finite() { 1e-9 * (end - start) } else { 0.0 };
            (start - slack..=end + slack).contains(&point[TIME])
        })
    }
}

/// A part of the domain with its own fields and equations.
#[derive(Clone)]
pub struct Region {
    /// Its name.
    pub name: String,
    /// Its shape.
    pub shape: Shape,
    /// The part that is seen, if the case says.
    pub observed: Option<Shape>,
    /// Where the model wants equation points, if not everywhere alike.
    pub crowding: Option<Crowding>,
}

/// An unknown function.
#[derive(Clone, Debug)]
pub struct Field {
    /// Its name.
    pub name: String,
    /// The region that it lives in.
    pub region: usize,
    /// Its unit.
    pub unit: Unit,
    /// For a positive coefficient to recover, its first guess; the network gives the logarithm of
    /// its ratio to that.
    pub guess: Option<f64>,
}

/// A scalar field, or the components of a vector.
#[derive(Clone, Debug)]
pub struct Group {
    /// Its name.
    pub name: String,
    /// Its fields.
    pub fields: Range<usize>,
}

/// What a term is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// An equation inside a region.
    Equation,
    /// A boundary, initial or interface condition.
    Condition,
    /// A belief about an unknown field, already divided by its standard deviation.
    Prior,
}

/// An expression that should vanish at a place.
#[derive(Clone, Debug)]
pub struct Term {
    /// Its name.
    pub name: String,
    /// What it is for.
    pub role: Role,
    /// Its place.
    pub place: usize,
    /// The equation's left side less its right.
    pub residual: Expr,
    /// What a manufactured solution leaves of `residual`; else zero.
    pub source: Expr,
    /// A factor on the scaled residual, by which a model fades it where it cannot be met.
    pub emphasis: Expr,
}

impl Problem {
    /// The parameters' values, with those that are fitted as the model guesses them, if it guesses any.
    pub fn guessed_values(&self) -> Option<Vec<f64>> {
        let mut values = self.values();
        for (index, guess) in self.guesses.iter().filter(|entry| self.parameters[entry.0].fitted) {
            let parameter = &self.parameters[*index];
            let inside =
                guess(&self.readings, &values).map(|value| value.clamp(parameter.bounds.0, parameter.bounds.1));
            values[*index] = inside.filter(|&value| parameter.check(value).is_ok()).unwrap_or(values[*index]);
        }
        (values != self.values()).then_some(values)
    }

    /// A fraction that these values of the parameters take above one, with its size.
    pub fn impossible(&self, values: &[f64]) -> Option<(&str, f64)> {
        let sizes =
            self.fractions.iter().map(|(what, expr)| (what.as_str(), crate::value_at(*expr, &[0.0; 4], values).abs()));
        sizes.into_iter().find(|fraction| fraction.1 > 1.0)
    }

    /// The present value of each parameter.
    pub fn values(&self) -> Vec<f64> {
        self.parameters.iter().map(|parameter| parameter.value).collect()
    }

    /// The parameters that are fitted.
    pub fn fitted(&self) -> Vec<usize> {
        (0..self.parameters.len()).filter(|&index| self.parameters[index].fitted).collect()
    }

    /// The quantity of this name.
    pub fn quantity(&self, name: &str) -> Result<usize, crate::Error> {
        let names = || self.quantities.iter().map(|quantity| quantity.name.as_str());
        let found = names().position(|known| known == name);
        found.ok_or_else(|| crate::Error::unknown("field or quantity", name, names()))
    }

    /// Each set of readings with its quantity. Sets that name no quantity are left out.
    pub fn observed(&self) -> impl Iterator<Item = (&Quantity, &Readings)> {
        self.readings
            .iter()
            .filter_map(|readings| Some((&self.quantities[self.quantity(&readings.quantity).ok()?], readings)))
    }

    /// The least and greatest coordinates of a region, with time.
    pub fn bounds(&self, region: usize) -> (Point, Point) {
        let (mut min, mut max) = self.regions[region].shape.bounds();
        (min[TIME], max[TIME]) = self.axes.time.unwrap_or_default();
        (min, max)
    }

    /// The same of several regions together.
    pub fn joint_bounds(&self, regions: impl Iterator<Item = usize>) -> (Point, Point) {
        let join = |a: (Point, Point), b: (Point, Point)| {
            (std::array::from_fn(|axis| a.0[axis].min(b.0[axis])), std::array::from_fn(|axis| a.1[axis].max(b.1[axis])))
        };
        regions.map(|region| self.bounds(region)).reduce(join).unwrap_or_default()
    }

    /// Whether a point lies in the part of some region that is seen.
    pub fn is_observed(&self, region: usize, point: &Point) -> bool {
        self.regions[region].observed.as_ref().is_some_and(|seen| seen.contains(point))
    }

    /// About `count` points where a quantity exists, spread evenly but in no pattern that a field could share.
    pub fn scatter(&self, quantity: &Quantity, count: usize) -> Vec<Point> {
        let mut regions: Vec<_> = quantity.parts.iter().map(|part| part.0).collect();
        regions.dedup();
        let mut sampler = Sampler { sequence: Sequence::Sobol, graded: false, timed: false, rng: stream(0, 0) };
        let volume = |&region: &usize| {
            let (min, max) = self.bounds(region);
            (0..self.axes.dimension()).map(|axis| max[axis] - min[axis]).product::<f64>()
        };
        let whole: f64 = regions.iter().map(volume).sum();
        let of = |region: &usize| {
            let place = Place { name: String::new(), region: *region, locus: Locus::Interior };
            place.sample(
                self,
                (count as f64 * volume(region) / whole).ceil() as usize,
                &mut sampler,
                Collocation::Whole,
                &[],
            )
        };
        let own =
            |point: Point| std::array::from_fn(|axis| if quantity.axes.contains(&axis) { point[axis] } else { 0.0 });
        regions
            .iter()
            .flat_map(of)
            .map(|sample| own(sample.point))
            .filter(|point| quantity.exists(self, point))
            .collect()
    }

    /// The points of a grid over a region, with `side` of them along each axis.
    pub fn grid(&self, region: usize, side: usize) -> Vec<Point> {
        let mut points = grid(self.bounds(region), &self.axes.present(), &[side; 4]);
        points.retain(|point| self.regions[region].shape.contains(point));
        points
    }
}

/// A grid between two corners with so many points along each of `axes`, the first changing fastest.
pub fn grid((min, max): (Point, Point), axes: &[usize], sides: &[usize]) -> Vec<Point> {
    let point = |mut index: usize| {
        let mut point = min;
        for (&axis, &side) in axes.iter().zip(sides) {
            let fraction = (index % side) as f64 / (side.max(2) - 1) as f64;
            point[axis] = min[axis] + fraction * (max[axis] - min[axis]);
            index /= side;
        }
        point
    };
    (0..sides[..axes.len()].iter().product()).map(point).collect()
}

/// The value of an expression of coordinates and parameters; any other symbol gives NaN.
pub fn value_at(expr: Expr, point: &Point, parameters: &[f64]) -> f64 {
    expr.evaluate(|symbol| symbol_at(Some(symbol), point, parameters))
}

/// The same for the first output of a tape, which is far quicker at many points.
pub(crate) fn tape_at<'a>(tape: &'a Tape, parameters: &'a [f64]) -> impl FnMut(&Point) -> f64 + 'a {
    let mut registers = vec![[0.0]; tape.registers()];
    move |point| {
        for (register, input) in registers.iter_mut().zip(tape.inputs()) {
            register[0] = symbol_at(input.as_symbol(), point, parameters);
        }
        tape.run(&mut registers);
        registers[tape.output(0)][0]
    }
}

fn symbol_at(symbol: Option<Symbol>, point: &Point, parameters: &[f64]) -> f64 {
    match symbol {
        Some(Symbol::Coordinate(axis)) => point[axis],
        Some(Symbol::Parameter(index)) => parameters[index],
        _ => f64::NAN,
    }
}
