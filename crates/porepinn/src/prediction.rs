//! Tables of predicted values.

use std::path::Path;

use porepinn_io::table::Origin;
use porepinn_io::{Assumption, CaseFile, Columns, Error, Points};
use porepinn_physics::case::Source;
use porepinn_physics::{Group, Point, Problem, Quantity, TIME, Unit, grid};
use porepinn_solver::Posterior;

use crate::Run;
use crate::run::ends;
use crate::seam::Seam;

/// The most points that a grid may have.
pub const MAX_GRID: usize = 20_000_000;

/// Values at points, in the user's units.
pub struct Prediction {
    /// The coordinates, then each quantity. If the run has bands, each is followed by `NAME_sd`, and the last
    /// columns are each one's `NAME_low` and `NAME_high`.
    pub columns: Columns,
    /// The unit of each coordinate and quantity that has one.
    pub units: Vec<(String, Unit)>,
    /// What was assumed in reading the points.
    pub assumptions: Vec<Assumption>,
    /// The date of t = 0, if the run has one and the points have times.
    pub(crate) origin: Option<Origin>,
    /// Each vector, with the columns of its components.
    pub(crate) vectors: Vec<(String, Vec<String>)>,
    /// The cells that interfaces cut, with the same columns at their points for each time.
    pub(crate) seam: (Seam, Columns),
    /// The axis of each of the first columns.
    pub(crate) axes: Vec<usize>,
    /// For a grid, the number of points along each of those; the first changes fastest.
    pub(crate) sides: Option<Vec<usize>>,
}

impl Run {
    /// The quantities that `names` ask for: the main ones if there are none, and every one for `all`.
    fn chosen(&self, names: &[String], axes: &[usize]) -> Result<Vec<Quantity>, Error> {
        let problem = &self.setup.problem;
        let fits = |quantity: &Quantity| quantity.axes.iter().all(|axis| axes.contains(axis));
        if names.is_empty() || names == ["all"] {
            return Ok(problem
                .quantities
                .iter()
                .filter(|q| fits(q) && (q.primary || !names.is_empty()))
                .cloned()
                .collect());
        }
        let resolve = |name: &String| match problem
            .derived(name.trim())
            .map_err(|error| error.within(format!("`{name}`")))?
        {
            quantity if fits(&quantity) => Ok(quantity),
            _ => Err(Error::input(format!("`{name}` varies in space; give the points a column for each coordinate"))),
        };
        names.iter().map(resolve).collect()
    }

    /// Predicts at the points of a table. `names` are quantities or expressions such as `dx(p)`.
    pub fn predict_table(&self, source: &Source, names: &[String]) -> Result<Prediction, Error> {
        let (problem, mut source) = (&self.setup.problem, source.clone());
        // Dates count from the run's own start unless they are given another.
        let (origin, own) = (self.setup.origin(), source.start.is_none());
        if own && source.time_zone.is_none() {
            source.time_zone = origin.as_ref().and_then(Origin::region).map(String::from);
        }
        let table = CaseFile::table_in(Path::new(""), &source, Some(problem))?;
        if own && (0..table.columns().len()).any(|column| table.is_dates(column)) {
            source.start = origin.and_then(|origin| origin.date(0.0));
        }
        let points = Points::read(&table, &source, problem)?;
        let origin = points.origin.clone().filter(|_| !own).or(self.setup.origin());
        let prediction = self.predict(points, None, names)?;
        Ok(Prediction { origin: origin.filter(|_| prediction.axes.contains(&TIME)), ..prediction })
    }

    /// Predicts on a grid over the domain, with so many points along each axis, or along all.
    pub fn predict_grid(&self, sides: &[usize], names: &[String]) -> Result<Prediction, Error> {
        let problem = &self.setup.problem;
        let mut axes = problem.axes.present();
        if !names.is_empty() && self.chosen(names, &axes)?.iter().all(|quantity| quantity.axes == [TIME]) {
            axes = vec![TIME];
        }
        let sides = if let [side] = sides { vec![*side; axes.len()] } else { sides.to_vec() };
        let count = sides.iter().fold(1_usize, |count, &side| count.saturating_mul(side));
        if sides.len() != axes.len() || sides.iter().any(|&side| side < 2) || count > MAX_GRID {
            let names: Vec<_> = axes.iter().map(|&axis| problem.axes.name(axis)).collect();
            return Err(Error::input(format!(
                "the grid is {sides:?}; give one count, or one for each of {}, each at least 2 and {MAX_GRID} points in all at most",
                names.join(", ")
            )));
        }
        let bytes = (count * 8 * (4 + axes.len() + 6 * self.chosen(names, &axes)?.len())) as f64;
        if let Some(limit) = crate::memory::limit().filter(|&limit| bytes > limit) {
            let (needed, allowed) = (bytes / 1e9, limit / 1e9);
            return Err(Error::input(format!(
                "the grid needs about {needed:.1} GB and the system allows {allowed:.1}; use fewer points or quantities"
            )));
        }
        let points = grid(problem.joint_bounds(0..problem.regions.len()), &axes, &sides);
        let with_units: Vec<_> = axes.iter().map(|&axis| (axis, problem.axes.units[axis].clone())).collect();
        let at = |points| Points { points, axes: with_units.clone(), assumptions: Vec::new(), origin: None };
        let space = &sides[..axes.iter().filter(|&&axis| axis != TIME).count()];
        let size = space.iter().product();
        let is_partial = |quantity: &Quantity| {
            quantity.is_spatial()
                && (0..problem.regions.len()).any(|region| quantity.parts.iter().all(|part| part.0 != region))
        };
        let has_gaps = self.chosen(names, &axes)?.iter().any(is_partial);
        let seam = if has_gaps { Seam::new(problem, &points[..size], space) } else { Seam::default() };
        let beside =
            |instant: &Point| seam.points.iter().map(|&[x, y, z, _]| [x, y, z, instant[TIME]]).collect::<Vec<_>>();
        let values = self.predict(at(points.iter().step_by(size).flat_map(beside).collect()), None, names)?.columns;
        Ok(Prediction { seam: (seam, values), ..self.predict(at(points), Some(sides), names)? })
    }

    fn predict(
        &self,
        Points { points, axes, assumptions, .. }: Points,
        sides: Option<Vec<usize>>,
        names: &[String],
    ) -> Result<Prediction, Error> {
        let (mut columns, mut bands, mut units) = (Vec::new(), Vec::new(), Vec::new());
        for (axis, unit) in &axes {
            // Fifteen digits hide the rounding of a change of unit, and keep what the user wrote.
            let rounded = |value: f64| {
                if unit.factor() == 1.0 { value } else { format!("{value:.14e}").parse().unwrap_or(value) }
            };
            columns.push((
                self.setup.problem.axes.name(*axis),
                points.iter().map(|point| rounded(unit.from_si(point[*axis]))).collect(),
            ));
            units.push((self.setup.problem.axes.name(*axis), unit.clone()));
        }
        let axes: Vec<_> = axes.into_iter().map(|entry| entry.0).collect();
        let chosen = self.chosen(names, &axes)?;
        let (vectors, origin) =
            (vectors(&self.setup.problem, &chosen), self.setup.origin().filter(|_| axes.contains(&TIME)));
        for quantity in chosen {
            let values = self.values_at(&quantity, &points);
            let reaches = self.reaches_at(&quantity, &points);
            let both = reaches.iter().flat_map(|reaches| ["low", "high"].into_iter().zip(ends(&values, reaches)));
            bands.extend(both.map(|(end, values)| (format!("{}_{end}", quantity.name), values)));
            columns.push((quantity.name.clone(), values));
            columns.extend(
                reaches.map(|own| {
                    (format!("{}_sd", quantity.name), own.into_iter().map(Posterior::deviation_of).collect())
                }),
            );
            units.push((quantity.name, quantity.unit));
        }
        columns.append(&mut bands);
        units.retain(|entry| !entry.1.to_string().is_empty());
        Ok(Prediction {
            columns: Columns(columns),
            units,
            assumptions,
            origin,
            vectors,
            seam: Default::default(),
            axes,
            sides,
        })
    }
}

/// The vectors whose components are all among these quantities: fields such as `velocity(u, v)`, and
/// quantities such as `flux_x` and `flux_y`.
fn vectors(problem: &Problem, chosen: &[Quantity]) -> Vec<(String, Vec<String>)> {
    let fields = |group: &Group| problem.fields[group.fields.clone()].iter().map(|field| field.name.clone()).collect();
    let letters: Vec<_> = (0..problem.axes.dimension()).map(|axis| problem.axes.name(axis)).collect();
    let stems = chosen.iter().filter_map(|quantity| quantity.name.strip_suffix(&format!("_{}", letters.first()?)));
    let by_name =
        stems.map(|stem| (stem.to_string(), letters.iter().map(|letter| format!("{stem}_{letter}")).collect()));
    let mut vectors: Vec<(String, Vec<String>)> = Vec::new();
    for vector in problem.groups.iter().map(|group| (group.name.clone(), fields(group))).chain(by_name) {
        let has = |name: &String| chosen.iter().any(|quantity| quantity.name == *name);
        let (name, components): &(String, Vec<String>) = &vector;
        if components.len() > 1
            && components.iter().all(has)
            && !has(name)
            && vectors.iter().all(|other| other.0 != *name)
        {
            vectors.push(vector);
        }
    }
    vectors
}
