//! The interface through which a model states itself.

use std::cell::RefCell;
use std::sync::Arc;

use porepinn_expr::{Expr, Symbol};
use porepinn_geometry::{Point, Shape, TIME};
use porepinn_units::Unit;
use serde::de::DeserializeOwned;

use super::RegionBuilder;
use crate::case::Scalar;
use crate::truth::Solution;
use crate::{Ansatz, Case, Error, Parameter, Problem, Quantity, Region, Stencil, Tap};

/// A problem being built, and what is needed only meanwhile.
#[derive(Default)]
pub(crate) struct Draft {
    pub problem: Problem,
    /// The first mistake; keeping it here spares models a `?` on every line.
    pub error: Option<Error>,
    /// The model's own value of each parameter that it declared.
    pub defaults: Vec<f64>,
    /// Values that the case gave in its `options`.
    pub presets: Vec<(String, Scalar)>,
    /// Parameters whose value shaped the problem, so that they cannot be fitted.
    pub structural: Vec<usize>,
    /// The parameters that the case made into functions.
    pub coefficients: Vec<Parameter>,
    pub ansatz: Ansatz,
    pub solutions: Vec<(String, Solution)>,
    pub formulas: Vec<Option<Expr>>,
    /// Whether the case changed what the model's trial functions and references assume.
    pub altered: bool,
    /// Whether the model forbids such changes.
    pub sealed: bool,
}

impl Draft {
    pub fn note<T>(&mut self, result: Result<T, Error>) -> Option<T> {
        result.map_err(|error| self.error.get_or_insert(error)).ok()
    }

    /// The unit that the case wants for `name`, which must have the dimension of `natural`, if that
    /// is known.
    pub fn unit(&mut self, case: &Case, name: &str, natural: Option<&str>) -> Unit {
        let read = |text: &str| text.parse::<Unit>().map_err(|error| Error::new(error).at(text));
        let natural = natural.map(|text| if text.is_empty() { Ok(Unit::none()) } else { read(text) });
        let unit = natural.transpose().and_then(|natural| match (case.units.get(name), natural) {
            (None, natural) => Ok(natural.unwrap_or_else(Unit::none)),
            (Some(text), None) => read(text),
            (Some(text), Some(natural)) => {
                let unit = read(text)?;
                unit.expect(natural.dimension()).map_err(|error| Error::new(error).at(text))?;
                Ok(unit)
            }
        });
        self.note(unit.map_err(|error| error.within(format!("the unit of `{name}`")))).unwrap_or_else(Unit::none)
    }
}

/// What a [`Model`](crate::Model) states itself with.
///
/// Units are text such as `"m2/s"`, empty for none. They are the units in which users give and get
/// values unless their case says otherwise; expressions and shapes are always in SI.
pub struct Builder<'a> {
    pub(crate) case: &'a Case,
    pub(crate) draft: RefCell<Draft>,
}

impl<'a> Builder<'a> {
    pub(crate) fn new(case: &'a Case) -> Self {
        Self { case, draft: RefCell::default() }
    }

    /// The case's `options`, as the model's own type.
    pub fn options<T: DeserializeOwned>(&self) -> Result<T, Error> {
        self.case.read_options()
    }

    /// The unit that the case wants for a coordinate or quantity, or else `natural`.
    pub fn unit(&self, name: &str, natural: &str) -> Unit {
        self.draft.borrow_mut().unit(self.case, name, Some(natural))
    }

    /// Adds the next axis of space.
    pub fn axis(&self, name: char, unit: &str) -> Expr {
        let axis = self.draft.borrow().problem.axes.dimension();
        self.name_axis(axis, name, Some(unit))
    }

    /// Adds as many axes of space as the case's regions have, named `x`, `y`, `z` unless it names
    /// them.
    pub fn space(&self, unit: &str) -> Result<Vec<Expr>, Error> {
        self.space_in(Some(unit))
    }

    pub(crate) fn space_in(&self, unit: Option<&str>) -> Result<Vec<Expr>, Error> {
        let Some((_, outline)) = self.case.regions.iter().next() else {
            return Err(Error::new(
                "the case has no `regions`; add one, such as regions: {\"ground\": Box(x: (0, 1), y: (0, 1))}",
            ));
        };
        let (dimension, given) = (outline.dimension(), &self.case.coordinates);
        let letters: Vec<char> =
            if given.is_empty() { "xyz"[..dimension].into() } else { given.concat() }.chars().collect();
        let good = |(index, letter): (usize, &char)| {
            letter.is_ascii_alphabetic() && !"tn".contains(*letter) && !letters[..index].contains(letter)
        };
        if letters.len() != dimension || !letters.iter().enumerate().all(good) {
            return Err(Error::new(format!(
                "`coordinates` is {given:?}; give {dimension} different letters other than `t` and `n`, one for each axis of space"
            )));
        }
        Ok(letters.iter().enumerate().map(|(axis, &name)| self.name_axis(axis, name, unit)).collect())
    }

    /// Adds time, which runs from zero to `end` (in SI) unless the case says otherwise.
    pub fn time(&self, unit: &str, end: f64) -> Expr {
        self.time_in(Some(unit), end)
    }

    pub(crate) fn time_in(&self, unit: Option<&str>, end: f64) -> Expr {
        let time = self.name_axis(TIME, 't', unit);
        let draft = &mut *self.draft.borrow_mut();
        let unit = &draft.problem.axes.units[TIME];
        let span = self.case.time.as_ref().map_or(Ok((0.0, end)), |(first, last)| {
            match (first.to_si(unit)?, last.to_si(unit)?) {
                (start, end) if start < end => Ok((start, end)),
                _ => Err(Error::new(format!("it runs from {first} to {last}; give the earlier first"))),
            }
        });
        let span = draft.note(span.map_err(|error| error.within("time"))).unwrap_or((0.0, end));
        draft.altered |= span.0 != 0.0;
        draft.problem.axes.time = Some(span);
        time
    }

    /// The last time, in SI.
    pub fn duration(&self) -> f64 {
        self.draft.borrow().problem.axes.time.unwrap_or_default().1
    }

    /// Lets the last time grow to hold the readings, as suits a record of unknown length. Readings
    /// must then state their unit of time, since any other would fit as well.
    pub fn open_ended(&self) {
        self.draft.borrow_mut().problem.axes.open_ended = true;
    }

    /// Refuses cases that change the regions, equations or conditions. A model needs this when its
    /// quantities rely on them, as a superposition does.
    pub fn seal(&self) {
        self.draft.borrow_mut().sealed = true;
    }

    fn name_axis(&self, axis: usize, name: char, unit: Option<&str>) -> Expr {
        let draft = &mut *self.draft.borrow_mut();
        draft.problem.axes.units[axis] = draft.unit(self.case, &name.to_string(), unit);
        draft.problem.axes.names[axis] = Some(name);
        Expr::coordinate(axis)
    }

    /// The outward unit normal, for conditions. On an interface it points out of the first region.
    pub fn normal(&self) -> Vec<Expr> {
        let dimension = self.draft.borrow().problem.axes.dimension();
        (0..dimension).map(|axis| Symbol::Normal(axis).into()).collect()
    }

    /// The unit tangents of a boundary: one in 2D, two in 3D.
    pub fn tangents(&self) -> Vec<Vec<Expr>> {
        let dimension = self.draft.borrow().problem.axes.dimension();
        let tangent = |which| (0..dimension).map(|axis| Symbol::Tangent(which, axis).into()).collect();
        (0..dimension.saturating_sub(1)).map(tangent).collect()
    }

    /// Adds a region whose shape the case must give.
    pub fn region(&self, name: &str) -> Result<RegionBuilder<'_>, Error> {
        self.add_region(name, None)
    }

    /// Adds a region that has this shape unless the case gives another.
    pub fn region_or(&self, name: &str, shape: Shape) -> Result<RegionBuilder<'_>, Error> {
        self.add_region(name, Some(shape))
    }

    fn add_region(&self, name: &str, default: Option<Shape>) -> Result<RegionBuilder<'_>, Error> {
        let draft = &mut *self.draft.borrow_mut();
        let axes = &draft.problem.axes;
        let read = |outline: &crate::case::Outline| match outline.to_shape(&axes.units) {
            Ok(shape) if shape.dimension() == axes.dimension() => Ok(shape),
            Ok(shape) => Err(Error::new(format!(
                "its shape has {} dimensions; give one with {}",
                shape.dimension(),
                axes.dimension()
            ))),
            Err(error) => Err(error),
        };
        let given = self.case.regions.get(name);
        draft.altered |= given.is_some() && default.is_some();
        let shape = match (given, default) {
            (Some(outline), _) => read(outline),
            (None, Some(shape)) => shape.validate().map(|()| shape).map_err(Error::new),
            (None, None) => Err(Error::new("the model needs its shape; add it to `regions`")),
        };
        let shape = shape.map_err(|error| error.within(format!("region `{name}`")).at(name))?;
        let observed = self.case.observed.get(name).map(read).transpose();
        let observed = observed.map_err(|error| error.within(format!("the observed part of `{name}`")))?;
        draft.problem.regions.push(Region { name: name.into(), shape, observed, crowding: None });
        Ok(RegionBuilder { model: self, index: draft.problem.regions.len() - 1 })
    }

    /// Adds a quantity that is a weighted sum of `parts` at other points: an integral, or a
    /// superposition in time. It depends on `coordinates`, and replaces any of the same name.
    pub fn sum(
        &self,
        name: &str,
        unit: &str,
        coordinates: &[Expr],
        parts: &[(RegionBuilder, Expr)],
        stencil: impl Fn(&Point, &mut Vec<Tap>) + Send + Sync + 'static,
    ) {
        let draft = &mut *self.draft.borrow_mut();
        let used = Expr::symbols(coordinates);
        let quantity = Quantity {
            name: name.into(),
            unit: draft.unit(self.case, name, Some(unit)),
            axes: (0..=TIME).filter(|&axis| used.contains(&Symbol::Coordinate(axis))).collect(),
            parts: parts.iter().map(|(region, expr)| (region.index, *expr)).collect(),
            stencil: Some(Arc::new(stencil) as Stencil),
            primary: true,
            aliases: Vec::new(),
            positive: false,
            largest: None,
            datum: None,
        };
        draft.problem.quantities.retain(|other| other.name != name);
        draft.problem.quantities.push(quantity);
    }

    /// Leaves a quantity out of predictions unless it is asked for.
    pub fn on_request(&self, name: &str) {
        self.change_quantity(name, |quantity| quantity.primary = false);
    }

    /// Lets a column called `alias` stand for a quantity, multiplied by `sign`.
    pub fn alias(&self, name: &str, alias: &str, sign: f64) {
        self.change_quantity(name, |quantity| quantity.aliases.push((alias.into(), sign)));
    }

    /// Says that a quantity is positive, as settlement is under a load. A record of it that is
    /// negative is then taken to count the other way.
    pub fn expect_positive(&self, name: &str) {
        self.change_quantity(name, |quantity| quantity.positive = true);
    }

    /// Says that no reading of a quantity can be larger than `size`, in SI. One that is has a wrong unit.
    pub fn expect_at_most(&self, name: &str, size: f64) {
        self.change_quantity(name, |quantity| quantity.largest = Some(size));
    }

    pub(super) fn change_quantity(&self, name: &str, change: impl FnOnce(&mut Quantity)) {
        let draft = &mut *self.draft.borrow_mut();
        if let Some(index) = draft.note(draft.problem.quantity(name)) {
            change(&mut draft.problem.quantities[index]);
        }
    }

    /// Gives the true values of a quantity at many points, from the parameters' values in the order
    /// declared. They score runs and make synthetic readings, and never reach the solver.
    pub fn reference(&self, name: &str, solution: impl Fn(&[Point], &[f64]) -> Vec<f64> + Send + Sync + 'static) {
        self.draft.borrow_mut().solutions.push((name.into(), Arc::new(solution)));
    }
}
