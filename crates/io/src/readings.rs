//! From a table to points and readings, in SI.

use porepinn_physics::case::Source;
use porepinn_physics::{Point, Problem, Quantity, Readings, TIME, Unit, show};
use porepinn_table::Table;

use crate::Error;
use crate::headers::{Meaning, Use, interpret};
use crate::rows::Rows;

/// Points at which to predict.
pub struct Points {
    /// The points, in SI.
    pub points: Vec<Point>,
    /// The axes that they have, each with its unit.
    pub axes: Vec<(usize, Unit)>,
}

impl Points {
    /// Reads points that all lie in the domain. They may give time alone.
    pub fn read(table: &Table, source: &Source, problem: &Problem) -> Result<Self, Error> {
        let rows = Rows::new(table, source, problem, interpret(table, source, problem, false)?.0)?;
        let mut whole = Quantity::of(problem, 0, 0.0.into());
        whole.parts = (0..problem.regions.len()).map(|region| (region, 0.0.into())).collect();
        if rows.units[..TIME].iter().all(Option::is_none) && problem.quantities.iter().any(|q| q.axes == [TIME]) {
            whole.axes = vec![TIME];
        }
        let point = |row: &(usize, Point)| match rows.point(problem, &whole.axes, row)? {
            point if whole.exists(problem, &point) => Ok(point),
            point => Err(rows.outside(problem, &whole, row.0, &point, "the domain")),
        };
        let points = rows.kept.iter().map(point).collect::<Result<_, _>>()?;
        Ok(Self {
            points,
            axes: whole.axes.iter().filter_map(|&axis| Some((axis, rows.units[axis].clone()?))).collect(),
        })
    }
}

/// What a table of readings holds.
#[derive(Default)]
pub struct Record {
    /// The readings of each quantity.
    pub readings: Vec<Readings>,
    /// The coordinates and quantities whose units it states.
    pub units: Vec<(String, Unit)>,
    /// What the user should know of how it was read.
    pub notes: Vec<String>,
}

impl Record {
    /// Reads readings that all lie where their quantities exist.
    pub fn read(table: &Table, source: &Source, problem: &Problem) -> Result<Self, Error> {
        let (uses, unused) = interpret(table, source, problem, true)?;
        let (rows, mut record) = (Rows::new(table, source, problem, uses)?, Self::default());
        if !unused.is_empty() && source.columns.is_empty() {
            record.notes.push(format!("{}: these columns are not used: {}", source.file, unused.join(", ")));
        }
        for used in &rows.uses {
            let name = match used.meaning {
                Meaning::Axis(axis) => problem.axes.name(axis),
                Meaning::Quantity(index) => {
                    record.add(&rows, problem, used, index)?;
                    problem.quantities[index].name.clone()
                }
                Meaning::Sigma(_) => continue,
            };
            record.units.extend(used.unit.clone().map(|unit| (name, unit)));
        }
        if record.readings.is_empty() {
            return Err(Error::input(format!(
                "{}: every reading is missing; check the columns and any filter",
                source.file
            )));
        }
        Ok(record)
    }

    fn add(&mut self, rows: &Rows, problem: &Problem, used: &Use, index: usize) -> Result<(), Error> {
        let (table, source, quantity) = (rows.table, rows.source, &problem.quantities[index]);
        let (name, unit) = (&quantity.name, used.unit.as_ref().unwrap_or(&quantity.unit));
        let within = |error: porepinn_physics::Error| error.within(format!("{}: the noise of `{name}`", source.file));
        let common = source.sigma.as_ref().map(|sigma| sigma.to_si(unit).map_err(within)).transpose()?;
        let column = |meaning| rows.uses.iter().find(|other| other.meaning == meaning);
        let noise = column(Meaning::Sigma(Some(index))).or(column(Meaning::Sigma(None)));
        let noise_unit = noise.and_then(|noise| noise.unit.as_ref()).unwrap_or(unit);
        noise_unit.expect(unit.dimension()).map_err(|error| within(porepinn_physics::Error::new(error)))?;
        let (values, sigmas) =
            (table.numbers(used.column)?, noise.map(|noise| table.numbers(noise.column)).transpose()?);

        let read = || rows.kept.iter().filter_map(|row| Some((row, used.sign * unit.to_si(values[row.0]?))));
        if read().next().is_none() {
            self.notes.push(format!("{}: the column of `{name}` has no readings", source.file));
        }
        let (total, size) = read().fold((0.0, 0.0), |(total, size), (_, value)| (total + value, size + value.abs()));
        let signed = source.columns.iter().any(|entry| entry.1.trim().starts_with('-'));
        let reversed = quantity.positive && !signed && total < -0.9 * size;
        if reversed {
            self.notes.push(format!(
                "{}: `{name}` is positive here and its readings are not, so their sign is changed",
                source.file
            ));
        }
        let mut sets =
            [None, Some(Vec::new())].map(|sigma| Readings { quantity: name.clone(), sigma, ..Readings::default() });
        for (row, value) in read() {
            let point = rows.point(problem, &quantity.axes, row)?;
            if !quantity.exists(problem, &point) {
                return Err(rows.outside(problem, quantity, row.0, &point, &format!("the domain of `{name}`")));
            }
            let sigma =
                sigmas.as_ref().and_then(|sigmas| sigmas[row.0]).map(|sigma| noise_unit.to_si(sigma)).or(common);
            if let Some(sigma) = sigma.filter(|&sigma| sigma < 0.0) {
                return Err(rows.at(
                    row.0,
                    format!("the noise of `{name}` is {}; give zero or more", show(noise_unit.from_si(sigma))),
                ));
            }
            // Least squares squares them.
            if [value].iter().chain(&sigma).any(|number| number.powi(2).is_infinite()) {
                return Err(
                    rows.at(row.0, format!("the reading of `{name}` is too large; if it marks a gap, give --missing"))
                );
            }
            let set = &mut sets[usize::from(sigma.is_some())];
            set.points.push(point);
            set.values.push(if reversed { -value } else { value });
            set.sigma.iter_mut().for_each(|all| all.extend(sigma));
        }
        self.readings.extend(sets.into_iter().filter(|set| !set.values.is_empty()));
        Ok(())
    }
}

/// Joins the readings of each quantity, those with stated noise apart from the others, in an order
/// that does not depend on that of the files, rows or columns.
pub fn merge(mut sets: Vec<Readings>) -> Vec<Readings> {
    let key = |set: &Readings| (set.quantity.clone(), set.sigma.is_some());
    sets.sort_by_key(key);
    let join = |alike: &[Readings]| {
        let row = |set: &Readings, row: usize| {
            let [x, y, z, t] = set.points[row];
            [x, y, z, t, set.values[row], set.sigma.as_ref().map_or(0.0, |sigma| sigma[row])]
        };
        let mut rows: Vec<_> =
            alike.iter().flat_map(|set| (0..set.values.len()).map(move |index| row(set, index))).collect();
        rows.sort_unstable_by(|a, b| {
            a.iter()
                .zip(b)
                .map(|(a, b)| a.total_cmp(b))
                .find(|order| order.is_ne())
                .unwrap_or(std::cmp::Ordering::Equal)
        });
        Readings {
            quantity: alike[0].quantity.clone(),
            points: rows.iter().map(|row| [row[0], row[1], row[2], row[3]]).collect(),
            values: rows.iter().map(|row| row[4]).collect(),
            sigma: alike[0].sigma.as_ref().map(|_| rows.iter().map(|row| row[5]).collect()),
        }
    };
    sets.chunk_by(|a, b| key(a) == key(b)).map(join).collect()
}
