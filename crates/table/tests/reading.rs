//! Files as people write them give the right values or an error that names the cause.

use porepinn_table::{Options, Table, TableError};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const WORKBOOK: &[u8] = include_bytes!("readings.xlsx");

/// Spellings of one table.
const SPELLINGS: &[&str] = &[
    "t (min),u [kPa]\n0.5,-1250.5\n2,3\n",
    "\u{feff}t (min),u [kPa],\r\n0.5,-1250.5,\r\n\r\n2,3,\r\n,,\r\n",
    "t (min)\tu [kPa]\r5e-1\t−1250.5\r2\t3",
    "sep=;\nt (min);u [kPa]\n0,5;-1.250,5\n2;3\n",
    "t (min);u [kPa]\n0,5;-1\u{a0}250,5\n2;3\n",
    "\"t (min)\", \"u [kPa]\"\n\"0.5\", \"-1,250.5\"\n2, 3\n",
    "| t (min) | u [kPa] |\n|---|---|\n| 0.5 | -1250.5 |\n| 2 | 3 |\n",
    "# Test 4\n# t (min), u (kPa)\n0.5   -1250.5\n  2 3\n",
    "Test 4\nt (min)  u (kPa)\n0,5 -1250,5\n2 3\nLogged on 2024-03-01 by AB\n",
    "Site,Delft\nRate,30\n\nt,u\nmin,kPa\n0.5,-1250.5\n2,3\n",
    "t u\n[min] [kPa]\n0.5 -1250.5\n2 3\n",
    "t (min),u [kPa]\n0.5,-1250.5\n# pause\npump off\nt (min),u [kPa]\n2,3\nTotal,-1247.5\nChecked, AB\n",
    "t (min),u [kPa],note\n0.5,-1250.5,\"\n2,3,\"\n",
    "t (min),u [kPa],note\n0.5,-1250.5,\"two\nlines, \"\"quoted\"\"\"\n2,3\n",
];

fn parse(text: &str) -> Result<Table, TableError> {
    Table::parse("a.csv", text.as_bytes(), &Options::default())
}

#[track_caller]
fn assert_is_the_table(table: &Table, spelling: &str) {
    let head = |at: usize| format!("{} {}", table.columns()[at].name, table.unit(at, None, &[]).unwrap().unwrap().unit);
    assert_eq!([head(0), head(1)], ["t min", "u kPa"], "{spelling}");
    assert_eq!(table.numbers(0).unwrap(), [Some(0.5), Some(2.0)], "{spelling}");
    assert_eq!(table.numbers(1).unwrap(), [Some(-1250.5), Some(3.0)], "{spelling}");
}

#[test]
fn every_spelling_gives_the_same_table() {
    for spelling in SPELLINGS {
        assert_is_the_table(&parse(spelling).unwrap_or_else(|error| panic!("{spelling}: {error}")), spelling);
    }
    let utf16: Vec<u8> = SPELLINGS[1].encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin = [b"Essai \xe9t\xe9\n", SPELLINGS[0].as_bytes()].concat();
    for bytes in [&utf16, &latin] {
        assert_is_the_table(&Table::parse("a.csv", bytes, &Options::default()).unwrap(), "encoded");
    }
}

#[test]
fn a_stated_unit_is_used_or_refused() {
    let unit = |above: &str, beside: &str| {
        let table = parse(&format!("{above}\n1,2{beside}\n3,4{beside}\n"))?;
        table.unit(1, Some(porepinn_units::Dimension::LENGTH), &["drawdown"]).map(|found| Some(found?.unit.to_string()))
    };
    for (above, beside, stated) in [
        ("t,drawdown\n,cm below datum", "", Some("cm")),
        ("t,drawdown\nminutes since start,decimal feet", "", Some("feet")),
        ("t,drawdown,unit", ",cm", Some("cm")),
        ("t,drawdown,", ",cm", Some("cm")),
        ("t,drawdown,well,drawdown_unit", ",A,ft", Some("ft")),
        ("t,drawdown (m),unit", ",Clay", Some("m")),
        ("t,drawdowncm", "", Some("cm")),
        ("t,drawdown (mbgl)", "", Some("m")),
        ("t,drawdown (')", "", Some("ft")),
        ("t,OW 30 m", "", None),
        ("t,OW at 100 ft", "", None),
        ("Site A - all values in mm\nt,drawdown", "", Some("mm")),
        ("* in cm\nt,drawdown*", "", Some("cm")),
        ("Drawdown (in)\nt,drawdown", "", Some("in")),
    ] {
        assert_eq!(unit(above, beside).expect(above).as_deref(), stated, "{above}");
    }
    for (above, beside, words) in [
        ("t,drawdown,unit", ",Zentimeter", "not a known unit"),
        ("t,Well 2 cm", "", "or in a distance"),
        ("t,drawdown*100 (m)", "", "has a factor"),
        ("t,Absenkung in Zentimetern", "", "not a known unit"),
        ("t,drawdown (m),unit", ",cm", "both as cm and as m"),
        ("Readings for well 4 in feet\nt,drawdown", "", "may give its unit"),
    ] {
        assert!(unit(above, beside).expect_err(above).to_string().contains(words), "{above}");
    }
}

#[test]
fn a_stated_zone_is_used_or_refused() {
    let seconds = |above: &str, start| {
        parse(&format!("{above}\n2024-03-14 13:30,1.5\n2024-03-14 14:30,2.5\n"))?
            .seconds_since(0, start)
            .map(|times| times.seconds[0])
    };
    for above in ["UTC offset: +1\ndate,u", "Offset from UTC: 1\ndate,u", "date (UTC+1),u"] {
        assert_eq!(seconds(above, "2024-03-14 12:00Z").expect(above), Some(1800.0), "{above}");
    }
    for above in ["date (WAT),u", "date (local),u", "Time zone: Pacific Time\ndate,u"] {
        assert!(seconds(above, "2024-03-14 12:00Z").expect_err(above).to_string().contains("--time-zone"), "{above}");
        assert_eq!(seconds(above, "2024-03-14 13:00").expect(above), Some(1800.0), "{above}");
    }
}

#[test]
fn a_workbook_is_read_by_sheet() {
    let sheet = |name: &str| Options { sheet: Some(name.into()), decimal: Some(','), ..Options::default() };
    let table = Table::parse("a.xlsx", WORKBOOK, &sheet("readings")).unwrap();
    assert_is_the_table(&table, "workbook");
    assert_eq!(table.seconds_since(2, "2024-03-01").unwrap().seconds, [Some(43_200.0), Some(86_400.0)]);
    assert_eq!(table.line(0), 4);
    for (bytes, options, words) in [
        (WORKBOOK, Options::default(), "several sheets"),
        (WORKBOOK, sheet("other"), "\"Readings\""),
        (&WORKBOOK[..500], Options::default(), "cut short"),
    ] {
        assert!(Table::parse("a.xlsx", bytes, &options).unwrap_err().to_string().contains(words));
    }
}

#[test]
fn a_header_is_optional() {
    let table = parse("Well A\n1,2.125\n3,4.125\n").unwrap();
    assert!(!table.has_header());
    assert_eq!((&*table.columns()[1].name, table.line(1)), ("2", 3));
    assert_eq!(table.numbers(1).unwrap(), [Some(2.125), Some(4.125)]);
}

#[test]
fn missing_marks_are_none() {
    let options = Options { missing: vec!["dry".into(), "99".into()], ..Options::default() };
    let text = b"u,t\n#N/A,1\n,2\nNaN,3\n-,4\n-999999,5\n-999.25,6\ndry,7\n99.0,8\n-99,9\n";
    let values = Table::parse("a.csv", text, &options).unwrap().numbers(0).unwrap();
    assert_eq!(values, [[None; 8].as_slice(), &[Some(-99.0)]].concat());
}

#[test]
fn a_decimal_mark_is_settled_by_the_file_or_the_user() {
    assert_eq!(parse("t;u\n0,5;1,234\n").unwrap().numbers(1).unwrap(), [Some(1.234)]);
    assert_eq!(parse("t;u\n1;1,234\n2;0.5\n").unwrap().numbers(1).unwrap()[0], Some(1234.0));
    assert_eq!(parse("t;u\n0,5;720\n1;1.200\n").unwrap().numbers(1).unwrap()[1], Some(1200.0));
    let options = Options { decimal: Some(','), ..Options::default() };
    assert_eq!(Table::parse("a.csv", b"t;u\n1;1.234\n", &options).unwrap().numbers(1).unwrap(), [Some(1234.0)]);
}

#[test]
fn faults_name_their_place_and_cause() {
    for (text, words) in [
        ("", "a.csv: the file is empty"),
        ("\0\x01\x02\x03\0\0", "not text"),
        ("t,u\n", "no rows of readings"),
        ("t,u\n1,abc\n2,3\n3,4\n", "line 2, column \"u\": \"abc\" is not a number"),
        ("t,u\n1 s,2 m\n2,3\n", "line 2, column \"u\": \"2 m\" has a unit that other cells"),
        ("t,u\n1,2\nt,p\n3,4\n", "line 3"),
        ("t,u\n1,inf\n", "not finite"),
        ("t;u\n1;1,234\n", "--decimal"),
        ("t;u\n0,5;1.234\n", "--decimal"),
        ("t;u\n1;1,5\n2;2.5\n", "set by line 2"),
        ("t,u\n1,2\n2,3,5\n3,4\n", "line 3: the row"),
        ("t,u,note\n1,2,a\n2,3,5,b\n3,4,c\n", "line 3: the row"),
        ("t u v\n1 2 3\n2 4\n3 4 5\n", "line 3: the row"),
        ("t,u\n0,5,1,5\n1,5,2,5\n", "cannot match the header"),
        (&"1;".repeat(1001), "more than 1000 columns"),
    ] {
        let error = parse(text).and_then(|table| table.numbers(1)).expect_err(text).to_string();
        assert!(error.contains(words), "{text}: {error}");
    }
}

#[test]
fn dates_become_seconds() {
    let seconds = |date: &str| parse(&format!("when;u\n{date};1\n"))?.seconds_since(0, "2024-03-13 00:00Z");
    for date in [
        "2024-03-14 13:30",
        "2024-03-14T14:30:00+01:00",
        "14/03/2024 13:30:00",
        "3/14/24 1:30 PM",
        "14.03.2024 13:30",
        "14-Mar-2024 13:30",
        "March 14, 2024 13:30",
        "Thu, 14 Mar 2024 1:30 p.m.",
        "2024/03/14 14:30 CET",
        "2024-03-14 09:30 America/New_York",
        "24-03-14 08:30 GMT-5",
        "20240314T133000Z",
        "2024年3月14日 13:30",
    ] {
        assert_eq!(seconds(date).expect(date).seconds, [Some(135_000.0)], "{date}");
    }
    assert!(seconds("2024-03-14 13:30 CST").unwrap_err().to_string().contains("--time-zone"));
    assert!(seconds("01/02/2024").unwrap_err().to_string().contains("--date-order"));
    assert!(seconds("2024-02-30").unwrap_err().to_string().contains("not a valid date"));
    let apart = parse("date time u\n12/03/2024 00:01 5\n13/03/2024 00:02 6\n").unwrap();
    assert!(apart.is_dates(0) && apart.is_dates(1) && !apart.is_dates(2));
    assert_eq!(apart.seconds_since(1, "12/03/2024").unwrap().seconds, [Some(60.0), Some(86_520.0)]);
}

#[test]
fn local_times_cross_a_change_of_clock() {
    let hours = |times: &str, start| {
        let options = Options { time_zone: Some("Europe/Berlin".into()), ..Options::default() };
        let rows: String = times.split(' ').map(|time| format!("{start} {time},1\n")).collect();
        let times = Table::parse("a.csv", format!("date,u\n{rows}").as_bytes(), &options)?.seconds_since(0, start)?;
        Ok::<Vec<_>, TableError>(times.seconds.iter().flatten().map(|seconds| seconds / 3600.0).collect())
    };
    assert_eq!(hours("01:30 03:00", "2024-03-31").unwrap(), [1.5, 2.0]);
    assert_eq!(hours("01:30 02:00 02:30 02:00 02:30 03:00", "2024-10-27").unwrap(), [1.5, 2.0, 2.5, 3.0, 3.5, 4.0]);
    assert_eq!(hours("03:00 02:30 02:30 01:30", "2024-10-27").unwrap(), [4.0, 3.5, 2.5, 1.5]);
    for (times, start) in [("01:30 02:30", "2024-03-31"), ("01:30 02:30 03:30", "2024-10-27")] {
        assert!(
            hours(times, start)
                .unwrap_err()
                .to_string()
                .contains("line 3, column \"date\": the zone's clocks skip or repeat")
        );
    }
}

#[test]
fn clock_times_are_elapsed_or_of_the_day() {
    let seconds = |column: &str, start| {
        let table =
            parse(&column.split('|').zip(["u", "1", "2"]).map(|(t, u)| format!("{t};{u}\n")).collect::<String>())?;
        table.elapsed(0, None, start).map(|times| times.seconds)
    };
    for (column, start) in [
        ("time|0:01:00|2:00:00", None),
        ("time (h:mm)|0:01|2:00", None),
        ("time (mm:ss)|01:00|120:00", None),
        ("time|0 days 00:01:00|0 days 02:00:00", Some("2024-03-04 11:30")),
        ("elapsed|0:01:00|2:00:00", Some("2024-03-04 11:30")),
        ("time|11:31|13:30", Some("2024-03-04 11:30")),
        ("time|11:31 AM|1:30 PM", Some("11:30")),
    ] {
        assert_eq!(seconds(column, start).unwrap(), [Some(60.0), Some(7200.0)], "{column}");
    }
    for (column, words) in [("time|01:00|59:00", "(mm:ss)"), ("time|11:31:00|13:30:00", "--start")] {
        assert!(seconds(column, None).unwrap_err().to_string().contains(words), "{column}");
    }
}

fn read_everything(bytes: &[u8]) {
    let options = Options::default();
    let Ok(table) = Table::parse("a", bytes, &options) else {
        return;
    };
    for column in 0..=table.columns().len() {
        let _ = (table.numbers(column), table.is_dates(column), table.seconds_since(column, "2024-01-01"));
        let _ = (table.unit(column, None, &["t"]), table.is_clocks(column), table.elapsed(column, None, Some("1:00")));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn random_input_never_panics(bytes: Vec<u8>, text in "([0-9]{1,4}|[-+.,;:/ \t\r\n\"#%()eTé−（]|Mar|CET|units|in|20240301|2024-03-01|\n1,2){0,40}") {
        read_everything(&bytes);
        read_everything(text.as_bytes());
    }

    #[test]
    fn mutated_files_never_panic(which in 0..=SPELLINGS.len(), edits in prop::collection::vec(any::<(usize, usize, u8)>(), 1..6)) {
        let mut bytes = SPELLINGS.get(which).map_or(WORKBOOK, |text| text.as_bytes()).to_vec();
        for (to, from, byte) in edits {
            let (to, from) = (to % bytes.len(), from % bytes.len());
            bytes[to] = if byte % 4 == 0 { byte } else { bytes[from] };
        }
        read_everything(&bytes);
    }
}
