//! Named columns of numbers, and their forms as CSV and for NumPy.

use std::io::{self, Cursor, Write};

use ndarray_npy::WriteNpyExt;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use zip::write::{SimpleFileOptions, ZipWriter};

/// The rows that one thread formats at a time, and the number of such runs held in memory.
const RUN: usize = 2048;
const RUNS: usize = 64;

/// The date of each row.
pub type Dates<'a> = &'a (dyn Fn(usize) -> Option<String> + Sync);

/// Columns of equal length. NaN stands for no value.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Columns(pub Vec<(String, Vec<f64>)>);

impl Columns {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.0.first().map_or(0, |column| column.1.len())
    }

    /// The column of this name.
    pub fn get(&self, name: &str) -> Option<&[f64]> {
        self.0.iter().find(|column| column.0 == name).map(|column| &column.1[..])
    }

    /// Adds a row, and a column for each name that is new.
    pub fn push(&mut self, row: impl IntoIterator<Item = (String, f64)>) {
        let rows = self.rows();
        self.0.iter_mut().for_each(|column| column.1.push(f64::NAN));
        for (name, value) in row {
            match self.0.iter_mut().find(|column| column.0 == name) {
                Some((_, values)) => values[rows] = value,
                None => self.0.push((name, [vec![f64::NAN; rows], vec![value]].concat())),
            }
        }
    }

    /// Writes CSV at full precision, with an empty cell for each NaN.
    pub fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        self.write_table(self.0.iter().map(|column| column.0.clone()).collect(), None, out)
    }

    /// The same under another header, with a last column of dates if there are any.
    pub fn write_table(&self, header: Vec<String>, dates: Option<Dates>, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(&text_csv([header.into_iter().chain(dates.map(|_| "date".into()))]))?;
        let run = |&first: &usize| {
            let (mut text, mut buffer) = (String::new(), zmij::Buffer::new());
            for row in first..self.rows().min(first + RUN) {
                for (_, values) in &self.0 {
                    let number = if values[row].is_nan() { "" } else { buffer.format(values[row]) };
                    text.extend([number.trim_end_matches(".0"), ","]);
                }
                match dates {
                    Some(date) => text.extend(date(row)),
                    None => drop(text.pop()),
                }
                text.push('\n');
            }
            text
        };
        for firsts in (0..self.rows()).step_by(RUN).collect::<Vec<_>>().chunks(RUNS) {
            let runs: Vec<_> = firsts.par_iter().map(run).collect();
            runs.iter().try_for_each(|text| out.write_all(text.as_bytes()))?;
        }
        Ok(())
    }

    /// Writes a NumPy `.npz` archive, each column as an array of this shape. Any `units` of columns go
    /// into a member `units.json`, which NumPy gives as bytes.
    pub fn write_npz(&self, shape: &[usize], units: &[(String, String)], out: &mut dyn Write) -> io::Result<()> {
        let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
        let options = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
        for (name, values) in &self.0 {
            archive.start_file(format!("{name}.npy"), options)?;
            let array = ndarray::ArrayViewD::from_shape(shape, values).map_err(io::Error::other)?;
            array.write_npy(&mut archive).map_err(io::Error::other)?;
        }
        if !units.is_empty() {
            archive.start_file("units.json", options)?;
            serde_json::to_writer(&mut archive, &units.iter().cloned().collect::<serde_json::Value>())?;
        }
        out.write_all(archive.finish()?.get_ref())
    }
}

/// Rows of text as CSV. A cell that a spreadsheet would take for a formula gets a leading quote.
pub fn text_csv<T: AsRef<str>>(rows: impl IntoIterator<Item = impl IntoIterator<Item = T>>) -> Vec<u8> {
    let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
    let guard = |cell: T| match cell.as_ref() {
        text if text.trim_start().starts_with(['=', '+', '-', '@']) && text.parse::<f64>().is_err() => {
            format!("'{text}")
        }
        text => text.into(),
    };
    for row in rows {
        writer.write_record(row.into_iter().map(guard)).expect("writing to memory cannot fail");
    }
    writer.into_inner().expect("writing to memory cannot fail")
}
