//! Tables of predicted values, and their export.

use std::io::Write;
use std::path::Path;

use porepinn_io::{CaseFile, Columns, Error, Mesh, Points, vtk_series, write_atomic};
use porepinn_physics::case::Source;
use porepinn_physics::{Quantity, TIME, Unit, grid};

use crate::Run;

/// The most points that a grid may have.
pub const MAX_GRID: usize = 20_000_000;

/// Values at points, in the user's units.
pub struct Prediction {
    /// The coordinates, then each quantity, followed by `NAME_sd` if the run rests on readings.
    pub columns: Columns,
    /// The unit of each coordinate and quantity that has one.
    pub units: Vec<(String, Unit)>,
    /// The axis of each of the first columns.
    axes: Vec<usize>,
    /// For a grid, the number of points along each of those; the first changes fastest.
    sides: Option<Vec<usize>>,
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
        let table = CaseFile::table_in(Path::new(""), source)?;
        self.predict(Points::read(&table, source, &self.setup.problem)?, None, names)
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
        let bytes = (count * 8 * (4 + axes.len() + 2 * self.chosen(names, &axes)?.len())) as f64;
        if let Some(limit) = crate::memory::limit().filter(|&limit| bytes > limit) {
            let (needed, allowed) = (bytes / 1e9, limit / 1e9);
            return Err(Error::input(format!(
                "the grid needs about {needed:.1} GB and the system allows {allowed:.1}; use fewer points or quantities"
            )));
        }
        let points = grid(problem.joint_bounds(0..problem.regions.len()), &axes, &sides);
        let axes = axes.iter().map(|&axis| (axis, problem.axes.units[axis].clone())).collect();
        self.predict(Points { points, axes }, Some(sides), names)
    }

    fn predict(
        &self,
        Points { points, axes }: Points,
        sides: Option<Vec<usize>>,
        names: &[String],
    ) -> Result<Prediction, Error> {
        let (mut columns, mut units) = (Vec::new(), Vec::new());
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
        for quantity in self.chosen(names, &axes)? {
            columns.push((quantity.name.clone(), self.values_at(&quantity, &points)));
            columns.extend(self.deviations_at(&quantity, &points).map(|sd| (format!("{}_sd", quantity.name), sd)));
            units.push((quantity.name, quantity.unit));
        }
        units.retain(|entry| !entry.1.to_string().is_empty());
        Ok(Prediction { columns: Columns(columns), units, axes, sides })
    }
}

impl Prediction {
    /// Writes a `.csv`, `.npz`, `.vtu` or `.pvd` file. The last lists a `.vtu` file for each time,
    /// which it writes beside itself. Files that exist are refused unless `overwrite`.
    pub fn export(&self, path: &Path, overwrite: bool) -> Result<(), Error> {
        let vacant = |path: &Path| match path.exists() && !overwrite {
            true => Err(Error::input(format!("{} exists; choose another name, or give --overwrite", path.display()))),
            false => Ok(()),
        };
        let write = |path: &Path, fill: &dyn Fn(&mut dyn Write) -> std::io::Result<()>| write_atomic(path, false, fill);
        vacant(path)?;
        let (rows, steps) = (self.columns.rows(), self.steps());
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("csv") => write(path, &|out| self.columns.write_csv(out)),
            Some("npz") => {
                let shape: Vec<_> = self.sides.clone().unwrap_or(vec![rows]).into_iter().rev().collect();
                write(path, &|out| self.columns.write_npz(&shape, out))
            }
            Some("vtu") if steps.len() == 1 => write(path, &|out| self.write_vtu(&steps[0].1, out)),
            Some("vtu") => Err(Error::input("the points have several times; name the file .pvd to write a series")),
            Some("pvd") => {
                let stem = path.file_stem().unwrap_or_default().to_string_lossy();
                let files: Vec<_> =
                    steps.iter().enumerate().map(|(index, step)| (step.0, format!("{stem}-{index:04}.vtu"))).collect();
                files.iter().try_for_each(|(_, file)| vacant(&path.with_file_name(file)))?;
                for ((_, file), (_, rows)) in files.iter().zip(&steps) {
                    write(&path.with_file_name(file), &|out| self.write_vtu(rows, out))?;
                }
                write(path, &|out| vtk_series(&files, out))
            }
            _ => Err(Error::input(format!("{} has no known ending; use .csv, .npz, .vtu or .pvd", path.display()))),
        }
    }

    /// Each time, with its rows.
    fn steps(&self) -> Vec<(f64, Vec<usize>)> {
        let time =
            |row: usize| if self.axes.contains(&TIME) { self.columns.0[self.axes.len() - 1].1[row] } else { 0.0 };
        let mut rows: Vec<_> = (0..self.columns.rows()).collect();
        rows.sort_by(|&a, &b| time(a).total_cmp(&time(b)));
        rows.chunk_by(|&a, &b| time(a) == time(b)).map(|rows| (time(rows[0]), rows.to_vec())).collect()
    }

    fn write_vtu(&self, rows: &[usize], out: &mut dyn Write) -> std::io::Result<()> {
        let (columns, space) = (&self.columns.0, self.axes.iter().filter(|&&axis| axis != TIME).count());
        let point = |&row: &usize| std::array::from_fn(|axis| if axis < space { columns[axis].1[row] } else { 0.0 });
        let fields: Vec<Vec<f64>> =
            columns[self.axes.len()..].iter().map(|column| rows.iter().map(|&row| column.1[row]).collect()).collect();
        let mesh = match &self.sides {
            Some(sides) => Mesh::grid(rows.iter().map(point).collect(), &sides[..space], |row| {
                fields.iter().any(|field| !field[row].is_nan())
            }),
            None => Mesh::scattered(rows.iter().map(point).collect()),
        };
        let named: Vec<_> = columns[self.axes.len()..]
            .iter()
            .zip(&fields)
            .map(|(column, values)| (column.0.as_str(), &values[..]))
            .collect();
        mesh.write(&named, out)
    }
}
