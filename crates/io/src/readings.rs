//! From a table to points and readings, in SI.

use porepinn_physics::case::Source;
use porepinn_physics::{Point, Problem, Quantity, Readings, TIME, Unit, show};
use porepinn_table::{Origin, Table};

use crate::assumption::lines;
use crate::column_unit::option;
use crate::headers::{Headers, Use};
use crate::names::{Meaning, Names};
use crate::rows::Rows;
use crate::sign::{Level, Sense, sense};
use crate::{Assumed, Assumption, Error};

/// Points at which to predict.
pub struct Points {
    /// The points, in SI.
    pub points: Vec<Point>,
    /// The axes that they have, each with its unit.
    pub axes: Vec<(usize, Unit)>,
    /// What was assumed in reading them.
    pub assumptions: Vec<Assumption>,
    /// The date of t = 0, if their source gives one.
    pub origin: Option<Origin>,
}

impl Points {
    /// Reads points that all lie in the domain. They may give time alone.
    pub fn read(table: &Table, source: &Source, problem: &Problem) -> Result<Self, Error> {
        let rows = Rows::new(table, source, problem, Headers::read(table, source, problem, false)?)?;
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
            assumptions: rows.assumptions,
            origin: rows.origin,
        })
    }
}

/// What a table of readings holds.
#[derive(Default)]
pub struct Record {
    /// The readings of each quantity.
    pub readings: Vec<Readings>,
    /// The file of each of those sets, and the line of each of its readings.
    pub lines: Vec<(String, Vec<usize>)>,
    /// The coordinates and quantities whose units it states.
    pub units: Vec<(String, Unit)>,
    /// Remarks on columns that give nothing.
    pub notes: Vec<String>,
    /// What was assumed in reading it.
    pub assumptions: Vec<Assumption>,
    /// The date of t = 0, if its source gives one.
    pub origin: Option<Origin>,
    /// Its readings under a header such as `head`, which may be levels. Those that are, are not among
    /// `readings`: the table must be read again once the problem has their datum.
    pub levels: Vec<Level>,
}

impl Record {
    /// Reads readings that all lie where their quantities exist. With `needs_time_unit`, times
    /// that are bare numbers are refused.
    pub fn read(table: &Table, source: &Source, problem: &Problem, needs_time_unit: bool) -> Result<Self, Error> {
        let (headers, mut record) = (Headers::read(table, source, problem, true)?, Self::default());
        if !headers.unused.is_empty() && source.columns.is_empty() {
            record.notes.push(format!("{}: these columns are not used: {}", source.file, headers.unused.join(", ")));
        }
        let is_bare =
            |used: &&Use| used.unit.is_none() && !table.is_dates(used.column) && !table.is_clocks(used.column);
        let mut times = headers.uses.iter().filter(|used| used.meaning == Meaning::Axis(TIME));
        if let Some(time) = times.find(is_bare).filter(|_| needs_time_unit && source.start.is_none()) {
            // A slip among the numbers, such as a date that cannot be read, is the likelier cause.
            table.numbers(time.column)?;
            return Err(Error::input(format!(
                "{}: its times have no unit, and a wrong one would fit just as well; put the unit of time in the header, as in `time (min)` or `time (d)`, or give it, as in {}",
                source.file,
                option(&Names::new(problem, None), time, "UNIT")
            )));
        }
        let quantities = headers.uses.iter().filter(|used| matches!(used.meaning, Meaning::Quantity(_))).count();
        if source.datum.is_some() && quantities > 1 {
            return Err(Error::input(format!(
                "{}: a datum is for one quantity, and it has {quantities}; give each a table of its own",
                source.file
            )));
        }
        let rows = Rows::new(table, source, problem, headers)?;
        (record.assumptions, record.origin) = (rows.assumptions.clone(), rows.origin.clone());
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
        if record.readings.is_empty() && record.levels.is_empty() {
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

        let datum = source.datum.as_ref().map_or(Ok(0.0), |datum| datum.to_si(unit));
        let datum = datum.map_err(|error| error.within(format!("{}: the datum", source.file)))?;
        let read: Vec<_> =
            rows.kept.iter().filter_map(|row| Some((row, used.sign * (unit.to_si(values[row.0]?) - datum)))).collect();
        let gaps: Vec<_> =
            rows.kept.iter().filter(|row| values[row.0].is_none()).map(|row| table.line(row.0)).collect();
        let mut assume = |kind: Assumed, text: String| self.assumptions.push(kind.of(&source.file, text));
        if read.is_empty() {
            self.notes.push(format!("{}: the column of `{name}` has no readings", source.file));
            return Ok(());
        } else if !gaps.is_empty() {
            assume(Assumed::Rows, format!("`{name}` is taken as not observed on {}", lines(&gaps)));
        }
        let Sense { is_reversed: reversed, level, assumed } = sense(rows, quantity, used, &read)?;
        assumed.into_iter().for_each(|text| assume(Assumed::Sign, text));
        self.levels.extend(level.clone());
        if level.is_some_and(|level| level.guess.is_some()) {
            return Ok(());
        }
        let mut sets =
            [None, Some(Vec::new())].map(|sigma| Readings { quantity: name.clone(), sigma, ..Readings::default() });
        let mut lines = [Vec::new(), Vec::new()];
        for (row, value) in read {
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
            if let Some(largest) = quantity.largest.filter(|largest| value.abs() > *largest) {
                let [value, largest] = [value.abs(), largest].map(|si| format!("{} {unit}", show(unit.from_si(si))));
                let small = if unit.dimension() == Default::default() { "%" } else { "mm" };
                let cause = match used.unit {
                    None => format!("its column has no unit, which is the likely cause, so give one, as in {}", option(&Names::new(problem, Some(source)), used, small)),
                    Some(_) => "check its unit and the model's size, and give --datum if it is a level, or --missing if it marks a gap".into(),
                };
                return Err(rows.at(
                    row.0,
                    format!(
                        "`{name}` is {}, and cannot be more than {}; {cause}",
                        value.trim_end(),
                        largest.trim_end()
                    ),
                ));
            }
            let set = &mut sets[usize::from(sigma.is_some())];
            lines[usize::from(sigma.is_some())].push(table.line(row.0));
            set.points.push(point);
            set.values.push(if reversed { -value } else { value });
            set.sigma.iter_mut().for_each(|all| all.extend(sigma));
        }
        self.lines
            .extend(lines.into_iter().filter(|lines| !lines.is_empty()).map(|lines| (source.file.clone(), lines)));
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
