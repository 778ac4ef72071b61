//! One record, written in random combinations of the forms that files have. Each gives the clean
//! readings or a message that names its cause, and never other numbers.

use porepinn::Job;
use porepinn::physics::case::Source;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use rust_xlsxwriter::{Format, Workbook};

use crate::desk::Desk;

/// Minutes from 00:30 UTC on the day that Europe's clocks go forward, and millimetres.
const RECORD: [(u32, u32); 6] = [(3, 163), (12, 523), (45, 731), (360, 1058), (720, 1170), (1500, 1280)];

/// Spellings of units, with their sizes in minutes and millimetres.
const TIMES: [(&str, f64); 6] =
    [("min", 1.0), ("minutes", 1.0), ("s", 1.0 / 60.0), ("Seconds", 1.0 / 60.0), ("h", 60.0), ("ms", 1.0 / 6e4)];
const LENGTHS: [(&str, f64); 6] = [("m", 1e3), ("metres", 1e3), ("cm", 10.0), ("mm", 1.0), ("dm", 100.0), ("µm", 1e-3)];

/// Where a unit stands.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Place {
    Header(&'static str),
    Row,
    Remark(&'static str),
    Cells,
    Column,
    Nowhere,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Time {
    Numbers,
    Elapsed,
    Offsets,
    ZoneInHeader,
    ZoneNames,
    Local,
    YearFirst,
}

#[derive(Clone, Debug)]
struct Form {
    time: Time,
    units: [(&'static str, f64); 2],
    places: [Place; 2],
    /// The separator, or none for a workbook.
    separator: Option<char>,
    /// The decimal mark, and any mark between thousands.
    marks: (&'static str, &'static str),
    above: &'static str,
    is_negative: bool,
    is_mapped: bool,
    is_swapped: bool,
    /// Whether it is in Windows-1252, and whether the user says so.
    encoding: Option<bool>,
}

fn forms() -> impl Strategy<Value = Form> {
    use Time::*;
    let headers = [
        "N (U)",
        "N [U]",
        "N/U",
        "N / U",
        "N_U",
        "N in U",
        "N, U",
        "N U",
        "N(U)",
        "N (U) corrected",
        "N {U}",
        "N (in U)",
    ];
    let remarks = ["N in U", "N unit: U", "Units: U", "# N (U)"];
    let place = || prop_oneof![6 => select(headers.map(Place::Header).to_vec()), 3 => Just(Place::Row), 2 => select(remarks.map(Place::Remark).to_vec()), 1 => Just(Place::Cells), 1 => Just(Place::Column)];
    let time =
        select(vec![Numbers, Numbers, Numbers, Numbers, Elapsed, Offsets, ZoneInHeader, ZoneNames, Local, YearFirst]);
    let marks = select(vec![(".", ""), (".", ""), (",", ""), (",", "."), (".", ",")]);
    let above = select(vec!["", "Pumping test 4\n", "Site|Delft\nRate|30\n\n", "Well|Easting\n30|197320\n\n"]);
    let layout =
        (select(vec![Some(','), Some(';'), Some('\t'), None]), marks, above, any::<[bool; 3]>(), any::<Option<bool>>());
    let units = (
        select(TIMES.to_vec()),
        select(LENGTHS.to_vec()),
        prop_oneof![9 => place(), 1 => Just(Place::Nowhere)],
        place(),
    );
    (time, units, layout).prop_map(
        |(time, units, (separator, marks, above, [is_negative, is_mapped, is_swapped], encoding))| Form {
            time,
            units: [units.0, units.1],
            places: [if time == Numbers { units.2 } else { Place::Nowhere }, units.3],
            separator,
            marks,
            above,
            is_negative,
            is_mapped,
            is_swapped,
            encoding: encoding.filter(|_| separator.is_some()),
        },
    )
}

impl Form {
    fn number(&self, column: usize, size: f64) -> String {
        let (marks, text) = (
            self.separator.map_or((".", ""), |_| self.marks),
            format!("{}", (1e6 * size / self.units[column].1).round() / 1e6),
        );
        let (whole, fraction) = text
            .split_once('.')
            .map_or((&text[..], String::new()), |(whole, rest)| (whole, format!("{}{rest}", marks.0)));
        let groups: Vec<_> = whole.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
        let unit =
            if self.places[column] == Place::Cells { format!(" {}", self.units[column].0) } else { String::new() };
        format!("{}{}{fraction}{unit}", if column == 1 && self.is_negative { "-" } else { "" }, groups.join(marks.1))
    }

    fn time(&self, minutes: u32) -> String {
        let summer = u32::from(minutes >= 30);
        let clock = |hours_ahead: u32, days: [&str; 2]| {
            let total = minutes + 30 + 60 * hours_ahead;
            format!("{} {:02}:{:02}:00", days[total as usize / 1440], total / 60 % 24, total % 60)
        };
        let iso = ["2024-03-31", "2024-04-01"];
        match self.time {
            Time::Numbers => self.number(0, minutes.into()),
            Time::Elapsed => format!("{}:{:02}:00", minutes / 60, minutes % 60),
            Time::Offsets => clock(5, iso) + "+05:00",
            Time::ZoneInHeader => clock(1, iso),
            Time::ZoneNames => clock(1 + summer, iso) + [" CET", " CEST"][summer as usize],
            Time::Local => clock(1 + summer, ["31.03.2024", "01.04.2024"]),
            Time::YearFirst => clock(0, ["24/03/31", "24/04/01"]),
        }
    }

    fn rows(&self) -> Vec<Vec<String>> {
        let mut rows: Vec<Vec<_>> =
            self.above.lines().map(|line| line.split('|').map(String::from).collect()).collect();
        let names = [
            if self.time == Time::ZoneInHeader { "Date Time, GMT+01:00" } else { "time" },
            if self.is_mapped { "OW30" } else { "drawdown" },
        ];
        let (mut header, mut below) = (names.map(String::from), [String::new(), String::new()]);
        for column in 0..2 {
            let fill = |form: &str| {
                form.replace("Units", "units").replace('U', self.units[column].0).replacen('N', names[column], 1)
            };
            match self.places[column] {
                Place::Header(form) => header[column] = fill(form),
                Place::Row => below[column] = self.units[column].0.into(),
                Place::Remark(form) => rows.push(vec![fill(form)]),
                Place::Cells | Place::Column | Place::Nowhere => {}
            }
        }
        let readings = RECORD.map(|(minutes, size)| [self.time(minutes), self.number(1, size.into())]);
        let table = [header].into_iter().chain(self.places.contains(&Place::Row).then_some(below)).chain(readings);
        let first_reading = 1 + usize::from(self.places.contains(&Place::Row));
        for (row, cells) in table.enumerate() {
            let with_unit = |column: usize| {
                let beside = if row == 0 {
                    "unit"
                } else if row < first_reading {
                    ""
                } else {
                    self.units[column].0
                };
                [cells[column].clone()].into_iter().chain((self.places[column] == Place::Column).then(|| beside.into()))
            };
            rows.push(if self.is_swapped { [1, 0] } else { [0, 1] }.into_iter().flat_map(with_unit).collect());
        }
        rows
    }

    fn bytes(&self) -> Vec<u8> {
        let Some(separator) = self.separator else {
            let mut book = Workbook::new();
            let sheet = book.add_worksheet();
            for (cells, row) in self.rows().iter().zip(0..) {
                for (cell, column) in cells.iter().zip(0..).filter(|entry| !entry.0.is_empty()) {
                    let (number, unit) = cell.split_once(' ').unwrap_or((cell, ""));
                    let duration =
                        RECORD.iter().find(|reading| self.time == Time::Elapsed && self.time(reading.0) == *cell);
                    let (value, format) = match duration {
                        Some(reading) => (Ok(f64::from(reading.0) / 1440.0), "[h]:mm:ss".into()),
                        None => (number.parse(), format!("0.0\" {unit}\"")),
                    };
                    match value {
                        Ok(value) => {
                            sheet.write_number_with_format(row, column, value, &Format::new().set_num_format(format))
                        }
                        Err(_) => sheet.write_string(row, column, cell),
                    }
                    .unwrap();
                }
            }
            return book.save_to_buffer().unwrap();
        };
        let quote = |cell: &String| if cell.contains(separator) { format!("\"{cell}\"") } else { cell.clone() };
        let line =
            |cells: &Vec<String>| cells.iter().map(quote).collect::<Vec<_>>().join(&separator.to_string()) + "\r\n";
        let text: String = self.rows().iter().map(line).collect();
        if self.encoding.is_some() { text.chars().map(|character| character as u8).collect() } else { text.into() }
    }

    fn source(&self, file: String) -> Source {
        let number = if self.is_swapped { 1 } else { 2 + usize::from(self.places[0] == Place::Column) };
        let chosen = self.is_mapped.then(|| ("drawdown".to_string(), number.to_string()));
        Source {
            file,
            columns: chosen.into_iter().collect(),
            at: [("r".to_string(), "30 m".into())].into_iter().collect(),
            start: (![Time::Numbers, Time::Elapsed].contains(&self.time)).then(|| "2024-03-31T00:30Z".into()),
            time_zone: (self.time == Time::Local).then(|| "Europe/Berlin".into()),
            encoding: (self.encoding == Some(true)).then(|| "windows-1252".into()),
            ..Source::default()
        }
    }

    /// Words of the messages that this form may rightly get.
    fn causes(&self) -> Vec<&'static str> {
        let causes = [
            (self.time == Time::Numbers && self.places[0] == Place::Nowhere, "unit of time"),
            (self.encoding == Some(false) && self.units[1].0 == "µm", "not UTF-8"),
            (
                self.separator.is_some() && (self.marks != (".", "") || self.separator != Some(',')),
                "separate thousands",
            ),
        ];
        causes.into_iter().filter(|cause| cause.0).map(|cause| cause.1).collect()
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn every_form_gives_the_record_or_names_its_cause(form in forms()) {
        let desk = Desk::new();
        desk.write("record", form.bytes());
        let source = form.source(desk.path("record").display().to_string());
        match Job::open("well-test").unwrap().source(source).prepare() {
            Ok(setup) => {
                let readings = &setup.problem.readings[0];
                let found: Vec<_> = readings.points.iter().zip(&readings.values).map(|(at, value)| (at[3] / 60.0, 1e3 * value)).collect();
                let is_near = |(a, b): (&(f64, f64), (u32, u32))| (a.0 - f64::from(b.0)).abs() < 1e-6 && (a.1 - f64::from(b.1)).abs() < 1e-6;
                prop_assert!(found.len() == RECORD.len() && found.iter().zip(RECORD).all(is_near), "{:?} from {:?}", found, form.rows());
            }
            Err(error) => {
                let message = error.to_string();
                prop_assert!(form.causes().iter().any(|cause| message.contains(cause)), "{} from {:?}", message, form.rows());
            }
        }
    }
}
