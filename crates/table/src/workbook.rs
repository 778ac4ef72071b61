//! Turns a sheet of an xlsx, xls or ods workbook into a grid.

use std::io::Cursor;
use std::panic::{AssertUnwindSafe, catch_unwind};

use calamine::{Data, ExcelDateTime, Range, Reader, open_workbook_auto_from_rs};

use crate::grid::Grid;
use crate::layout::Layout;
use crate::split::comment;
use crate::{Options, Problem, TableError};

/// Whether the bytes start as a zip archive or an old Office file does.
pub(crate) fn is_workbook(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0")
}

/// The sheet that the options name, or else the only one that holds readings.
pub(crate) fn read(file: &str, bytes: &[u8], options: &Options) -> Result<Grid, TableError> {
    // The workbook parsers index by offsets read from the file, and a damaged one can trip them.
    catch_unwind(AssertUnwindSafe(|| choose_sheet(file, bytes, options)))
        .unwrap_or_else(|_| Err(Problem::Workbook("its contents are inconsistent".into()).in_file(file)))
}

fn choose_sheet(file: &str, bytes: &[u8], options: &Options) -> Result<Grid, TableError> {
    let damaged = |error: calamine::Error| Problem::Workbook(error.to_string()).in_file(file);
    let mut workbook = open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(damaged)?;
    let sheets = workbook.sheet_names();
    let mut load =
        |sheet: &str| fill(&format!("{file}, sheet {sheet:?}"), &workbook.worksheet_range(sheet).map_err(damaged)?);
    if let Some(name) = &options.sheet {
        let named = sheets.iter().find(|sheet| sheet.trim().eq_ignore_ascii_case(name.trim()));
        return match named.or_else(|| sheets.get(name.parse::<usize>().ok()?.checked_sub(1)?)) {
            Some(sheet) => load(sheet),
            None => Err(Problem::UnknownSheet { name: name.clone(), sheets }.in_file(file)),
        };
    }
    let (mut names, mut chosen) = (Vec::new(), None);
    for sheet in sheets {
        let grid = load(&sheet)?;
        if Layout::find(&grid, &options.missing).is_some() {
            names.push(sheet);
            chosen = Some(grid);
        }
    }
    if names.len() > 1 {
        return Err(Problem::SeveralSheets(names).in_file(file));
    }
    chosen.ok_or_else(|| Problem::NoReadings.in_file(file))
}

fn fill(file: &str, range: &Range<Data>) -> Result<Grid, TableError> {
    let mut grid = Grid::new(file, None);
    let first_line = range.start().map_or(0, |(row, _)| row as usize) + 1;
    for (row, line) in range.rows().zip(first_line..) {
        if let [Data::String(text), rest @ ..] = row
            && let Some(text) = comment(text).filter(|_| rest.iter().all(|cell| *cell == Data::Empty))
        {
            grid.push_comment(text, line);
            continue;
        }
        for cell in row {
            match cell {
                Data::Float(value) => grid.push_typed(*value, line),
                Data::String(text) | Data::DateTimeIso(text) => grid.push(text, line),
                Data::DateTime(moment) => grid.push(&spell(moment), line),
                Data::DurationIso(text) => {
                    grid.push(&text.trim_start_matches("PT").trim_end_matches('S').replace(['H', 'M'], ":"), line)
                }
                other => grid.push(&other.to_string(), line),
            }?;
        }
        grid.end_record(line)?;
    }
    Ok(grid)
}

/// A date in ISO form, or a bare time of day or duration as hours, minutes and seconds.
fn spell(moment: &ExcelDateTime) -> String {
    let days = moment.as_f64();
    // Serial numbers beyond the year 9999 are not dates.
    if !(0.0..2_958_466.0).contains(&days) {
        return format!("day {days}");
    }
    if moment.is_duration() || days < 1.0 {
        let milliseconds = (days * 86_400_000.0).round() as u64;
        let (minutes, seconds) = (milliseconds / 60_000, (milliseconds % 60_000) as f64 / 1000.0);
        return format!("{:02}:{:02}:{seconds:06.3}", minutes / 60, minutes % 60);
    }
    let (year, month, day, hour, minute, second, millisecond) = moment.to_ymd_hms_milli();
    format!("{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}.{millisecond:03}")
}
