//! Predictions as files.

use std::io::{self, Write};
use std::path::Path;

use porepinn_io::{Array, Dates, Error, Mesh, vtk_series, write_atomic};
use porepinn_physics::{TIME, Unit};

use crate::seam::cells;
use crate::{Prediction, interrupt};

/// A writer that fails once a stop is requested, so that its file is given up.
struct Stoppable<'a>(&'a mut dyn Write);

impl Write for Stoppable<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if interrupt::is_requested() { Err(io::Error::other("interrupted")) } else { self.0.write(bytes) }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

impl Prediction {
    /// The date of a row in ISO 8601, if the run's readings came with dates.
    pub fn date(&self, row: usize) -> Option<String> {
        let (name, times) = self.columns.0.get(self.axes.len().checked_sub(1)?)?;
        self.origin.as_ref()?.date(self.unit(name).to_si(*times.get(row)?))
    }

    /// The unit of a column, which for `NAME_sd` is that of `NAME`.
    fn unit(&self, column: &str) -> Unit {
        let named = |name: &str| self.units.iter().find(|entry| entry.0 == name).map(|entry| entry.1.clone());
        named(column)
            .or_else(|| named(column.rsplit_once('_').filter(|parts| ["sd", "low", "high"].contains(&parts.1))?.0))
            .unwrap_or_default()
    }

    /// Each column that has a unit, with it.
    fn labels(&self) -> Vec<(String, String)> {
        let all = self.columns.0.iter().map(|(name, _)| (name.clone(), self.unit(name).to_string()));
        all.filter(|entry| !entry.1.is_empty()).collect()
    }

    /// Writes CSV, with or without units in its header, and with a last column `date` if there are dates.
    pub fn write_csv(&self, with_units: bool, out: &mut dyn Write) -> io::Result<()> {
        let header = |(name, _): &(String, _)| match self.unit(name).to_string() {
            unit if with_units && !unit.is_empty() => format!("{name} ({unit})"),
            _ => name.clone(),
        };
        let date = |row| self.date(row);
        self.columns.write_table(
            self.columns.0.iter().map(header).collect(),
            self.origin.is_some().then_some(&date as Dates),
            out,
        )
    }

    /// Writes a `.csv`, `.npz`, `.vtu` or `.pvd` file. The last lists a `.vtu` file for each time,
    /// which it writes beside itself. Files that exist are refused unless `overwrite`.
    pub fn export(&self, path: &Path, overwrite: bool) -> Result<(), Error> {
        let vacant = |path: &Path| match path.exists() && !overwrite {
            true => Err(Error::input(format!("{} exists; choose another name, or give --overwrite", path.display()))),
            false => Ok(()),
        };
        let write = |path: &Path, fill: &dyn Fn(&mut dyn Write) -> io::Result<()>| {
            write_atomic(path, |out| fill(&mut Stoppable(out)))
        };
        vacant(path)?;
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("csv") => write(path, &|out| self.write_csv(true, out)),
            Some("npz") => {
                let shape: Vec<_> = self.sides.clone().unwrap_or(vec![self.columns.rows()]).into_iter().rev().collect();
                write(path, &|out| self.columns.write_npz(&shape, &self.labels(), out))
            }
            Some("vtu") => match &self.steps()[..] {
                [(_, rows)] => write(path, &|out| self.write_vtu(0, rows, out)),
                _ => Err(Error::input("the points have several times; name the file .pvd to write a series")),
            },
            Some("pvd") => {
                let (stem, steps) = (path.file_stem().unwrap_or_default().to_string_lossy(), self.steps());
                let files: Vec<_> =
                    steps.iter().enumerate().map(|(index, step)| (step.0, format!("{stem}-{index:04}.vtu"))).collect();
                files.iter().try_for_each(|(_, file)| vacant(&path.with_file_name(file)))?;
                for (step, ((_, file), (_, rows))) in files.iter().zip(&steps).enumerate() {
                    write(&path.with_file_name(file), &|out| self.write_vtu(step, rows, out))?;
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

    fn write_vtu(&self, step: usize, rows: &[usize], out: &mut dyn Write) -> io::Result<()> {
        let ((seam, beside), space) = (&self.seam, self.axes.iter().filter(|&&axis| axis != TIME).count());
        let own = step * seam.points.len()..(step + 1) * seam.points.len();
        let gather = |(name, values): &(String, Vec<f64>)| {
            let extra = beside.get(name).map_or(&[][..], |values| &values[own.clone()]);
            rows.iter().map(|&row| values[row]).chain(extra.iter().copied()).collect()
        };
        let (names, values): (Vec<_>, Vec<Vec<f64>>) =
            self.columns.0.iter().map(|column| (column.0.as_str(), gather(column))).unzip();
        // A picture needs one unit for all its axes, and for all the components of a vector.
        let converted = |column: usize, like: usize| -> Vec<_> {
            let ratio = self.unit(names[column]).factor() / self.unit(names[like]).factor();
            values[column].iter().map(|value| ratio * value).collect()
        };
        let coordinates: Vec<_> = (0..space).map(|axis| converted(axis, 0)).collect();
        let point = |row: usize| std::array::from_fn(|axis| coordinates.get(axis).map_or(0.0, |values| values[row]));
        let mut mesh = Mesh::new((0..rows.len() + own.len()).map(point).collect());
        let has_values = |corners: &[usize]| {
            corners.iter().all(|&row| values[self.axes.len()..].iter().any(|field| !field[row].is_nan()))
        };
        match &self.sides {
            Some(sides) => cells(&sides[..space])
                .filter(|cell| !seam.cut.contains(&cell[0]) && has_values(cell))
                .for_each(|cell| mesh.add_box(&cell)),
            None => (0..rows.len()).for_each(|row| mesh.add_simplex(&[row])),
        }
        seam.simplices.iter().filter(|corners| has_values(corners)).for_each(|corners| mesh.add_simplex(corners));

        let place = |name: &String| names.iter().position(|column| column == name).unwrap_or_default();
        let vectors: Vec<Vec<_>> = (self
            .vectors
            .iter()
            .map(|(_, parts)| parts.iter().map(|part| converted(place(part), place(&parts[0]))).collect()))
        .collect();
        let array = |name, like: &str, components| Array { name, unit: self.unit(like).to_string(), components };
        let scalars =
            names.iter().zip(&values).skip(self.axes.len()).map(|(name, values)| array(*name, name, vec![&values[..]]));
        let vectors = self
            .vectors
            .iter()
            .zip(&vectors)
            .map(|((name, parts), values)| array(name, &parts[0], values.iter().map(Vec::as_slice).collect()));
        let length = if space > 0 { self.unit(names[0]).to_string() } else { String::new() };
        mesh.write(&length, &scalars.chain(vectors).collect::<Vec<_>>(), out)
    }
}
