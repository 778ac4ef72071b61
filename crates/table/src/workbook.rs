//! Turns a sheet of an xlsx, xls or ods workbook into a grid.

use std::io::Cursor;
use std::panic::{AssertUnwindSafe, catch_unwind};

use calamine::{Data, ExcelDateTime, Range, Reader, SheetVisible, Sheets, StyleRange, open_workbook_auto_from_rs};

use crate::error::excerpt;
use crate::grid::Grid;
use crate::layout::Layout;
use crate::split::comment;
use crate::unit::unit_word;
use crate::{Options, Problem, TableError};

/// Whether the bytes start as a zip archive or an old Office file does.
pub(crate) fn is_workbook(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0")
}

/// The sheet that the options name, or else the only visible one that holds readings.
pub(crate) fn read(file: &str, bytes: &[u8], options: &Options) -> Result<Grid, TableError> {
    // The workbook parsers index by offsets read from the file, and a damaged one can trip them.
    catch_unwind(AssertUnwindSafe(|| choose_sheet(file, bytes, options)))
        .unwrap_or_else(|_| Err(Problem::Workbook("its contents are inconsistent".into()).in_file(file)))
}

fn choose_sheet(file: &str, bytes: &[u8], options: &Options) -> Result<Grid, TableError> {
    let damaged = |error: calamine::Error| Problem::Workbook(error.to_string()).in_file(file);
    let mut workbook = open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(damaged)?;
    let all = workbook.sheet_names();
    let visible = workbook.sheets_metadata().iter().filter(|sheet| sheet.visible == SheetVisible::Visible);
    let sheets: Vec<_> = visible.map(|sheet| sheet.name.clone()).collect();
    let mut load = |name: &str| {
        let sheet = Sheet {
            values: workbook.worksheet_range(name).map_err(damaged)?,
            formulas: workbook.worksheet_formula(name).unwrap_or_default(),
            styles: workbook.worksheet_style(name).unwrap_or_else(|_| StyleRange::empty()),
        };
        let mut grid = sheet.fill(&format!("{file}, sheet {name:?}"))?;
        grid.hides_formats = !matches!(workbook, Sheets::Xlsx(_));
        Ok(grid)
    };
    if let Some(name) = &options.sheet {
        let named = all.iter().find(|sheet| sheet.trim().eq_ignore_ascii_case(name.trim()));
        return match named.or_else(|| sheets.get(name.parse::<usize>().ok()?.checked_sub(1)?)) {
            Some(sheet) => load(sheet),
            None => Err(Problem::UnknownSheet { name: name.clone(), sheets }.in_file(file)),
        };
    }
    // A sheet whose header has the expected names comes before one that only holds some numbers.
    let (mut names, mut chosen, mut best) = (Vec::new(), None, false);
    for sheet in sheets {
        let grid = load(&sheet)?;
        let Some(layout) = Layout::find(&grid, options) else { continue };
        let expected = |record: usize| grid.record(record).filter(|cell| layout.is_expected(cell)).count();
        let is_expected = (0..layout.start).any(|record| expected(record) > 0);
        if is_expected && !best {
            (names, best) = (Vec::new(), true);
        }
        if is_expected == best {
            names.push(sheet);
            chosen = Some(grid);
        }
    }
    if names.len() > 1 {
        return Err(Problem::SeveralSheets(names).in_file(file));
    }
    chosen.ok_or_else(|| Problem::NoReadings.in_file(file))
}

struct Sheet {
    values: Range<Data>,
    formulas: Range<String>,
    styles: StyleRange,
}

impl Sheet {
    fn fill(&self, file: &str) -> Result<Grid, TableError> {
        let mut grid = Grid::new(file, None);
        let corners = [self.values.start(), self.values.end(), self.formulas.start(), self.formulas.end()];
        let ends = |along: fn((u32, u32)) -> u32| {
            let all = corners.into_iter().flatten().map(along);
            all.clone().min().unwrap_or(1)..=all.max().unwrap_or(0)
        };
        // Some programs that write workbooks save zero for every formula, in place of working it out.
        let (top, left) = self.formulas.start().unwrap_or_default();
        let mut saved = self
            .formulas
            .used_cells()
            .map(|(row, column, _)| self.values.get_value((top + row as u32, left + column as u32)));
        let are_stubs =
            self.formulas.used_cells().nth(1).is_some() && saved.all(|value| value == Some(&Data::Float(0.0)));
        for row in ends(|corner| corner.0) {
            let line = row as usize + 1;
            let mut cells = ends(|corner| corner.1)
                .map(|column| ((row, column), self.values.get_value((row, column)).unwrap_or(&Data::Empty)));
            let mut rest = cells.clone();
            if let Some((_, Data::String(text))) = rest.next()
                && let Some(text) = comment(text).filter(|_| rest.all(|cell| *cell.1 == Data::Empty))
            {
                grid.push_comment(text, line);
                continue;
            }
            cells.try_for_each(|(place, cell)| {
                match (cell, self.formulas.get_value(place).filter(|text| !text.is_empty())) {
                    (_, Some(formula)) if are_stubs || *cell == Data::Empty => {
                        grid.push(&format!("={}", excerpt(formula)), line)
                    }
                    (Data::Float(value), _) => {
                        let format = self.styles.get(place).and_then(|style| style.number_format.as_ref());
                        let (factor, unit) =
                            format.map_or((1.0, String::new()), |format| shown_unit(&format.format_code));
                        grid.push_typed(factor * value, &unit, line)
                    }
                    (Data::String(text) | Data::DateTimeIso(text), _) => grid.push(text, line),
                    (Data::DateTime(moment), _) => grid.push(&spell(moment), line),
                    (Data::DurationIso(text), _) => {
                        grid.push(&text.trim_start_matches("PT").trim_end_matches('S').replace(['H', 'M'], ":"), line)
                    }
                    (other, _) => grid.push(&other.to_string(), line),
                }
            })?;
            grid.end_record(line)?;
        }
        Ok(grid)
    }
}

/// The factor by which a format of numbers multiplies them, and the words that it shows. A bare percent
/// sign does both, and one in quotes or after a backslash is only text (ECMA-376, part 1, 18.8.31).
fn shown_unit(format: &str) -> (f64, String) {
    let (mut text, mut is_quoted, mut characters) = (String::new(), false, format.chars());
    while let Some(character) = characters.next() {
        match character {
            '"' => is_quoted = !is_quoted,
            _ if is_quoted => text.push(character),
            '\\' => text.extend(characters.next()),
            // Brackets hold a colour, a condition, or after a dollar sign the text to show.
            '[' => {
                let inside: String = characters.by_ref().take_while(|&next| next != ']').collect();
                text.extend(inside.strip_prefix('$').and_then(|sign| sign.split('-').next()));
            }
            '_' | '*' => drop(characters.next()),
            '%' => return (100.0, "%".into()),
            // A comma that no digit follows divides by a thousand.
            ',' if !characters.as_str().starts_with(['0', '#', '?']) => return (1.0, String::new()),
            ';' => break,
            _ => {}
        }
    }
    // A single letter is as often a flag or a label, as in "P"0.
    let text = text.trim();
    let is_word = text.starts_with(char::is_alphabetic) && text.chars().count() > 1;
    (1.0, if is_word || unit_word(text).is_some() || ["\"", "'"].contains(&text) { text.into() } else { String::new() })
}

/// A date in ISO form, a time of day, or a duration with its days.
fn spell(moment: &ExcelDateTime) -> String {
    let days = moment.as_f64();
    // Serial numbers beyond the year 9999 are not dates.
    if !(0.0..2_958_466.0).contains(&days) {
        return format!("day {days}");
    }
    // A day or more in the format of a time of day would be a date in the calendar's first year.
    if moment.is_duration() || days < 366.0 {
        let milliseconds = (days * 86_400_000.0).round() as u64;
        let (minutes, seconds) = (milliseconds / 60_000, (milliseconds % 60_000) as f64 / 1000.0);
        let days =
            if moment.is_duration() || minutes >= 1440 { format!("{}d ", minutes / 1440) } else { String::new() };
        return format!("{days}{:02}:{:02}:{seconds:06.3}", minutes / 60 % 24, minutes % 60);
    }
    let (year, month, day, hour, minute, second, millisecond) = moment.to_ymd_hms_milli();
    format!("{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}.{millisecond:03}")
}
