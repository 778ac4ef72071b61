//! A scratch folder in which to give commands, and ways to look at what they did.

use std::collections::BTreeMap;
use std::f64::consts::PI;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

/// The options of a solve that takes a fraction of a second.
pub const QUICK: &str = "--tolerance 1e-3 --no-report --time-limit 300";

/// A solve that never ends by itself.
pub const ENDLESS: &str =
    "run terzaghi --set recipe=plain --set hidden=2x8 --set points=100 --set adam_steps=1e9 --no-report";

pub const BAR: &str = include_str!("../fixtures/bar.ron");

/// The solution of `BAR` in kPa, for c in m²/h, z in m and t in h.
pub fn bar_pressure(c: f64, z: f64, t: f64) -> f64 {
    100.0 * (-c * (PI / 2.0).powi(2) * t).exp() * (PI * z / 2.0).sin()
}

/// Holds bar.ron and bar.csv from the start. In commands, `$ROOT` is the repository.
pub struct Desk {
    folder: TempDir,
    pub program: &'static str,
}

impl Desk {
    pub fn new() -> Self {
        let desk = Self { folder: TempDir::new().unwrap(), program: env!("CARGO_BIN_EXE_porepinn-under-test") };
        desk.write("bar.ron", BAR);
        desk.write("bar.csv", include_str!("../fixtures/bar.csv"));
        desk
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    #[track_caller]
    pub fn report(&self, run: &str) -> Value {
        serde_json::from_str(&self.read(&format!("{run}/report.json"))).unwrap()
    }

    /// Every folder and file under `name`, with its contents.
    pub fn contents(&self, name: &str) -> BTreeMap<PathBuf, Vec<u8>> {
        fn walk(path: &Path, found: &mut BTreeMap<PathBuf, Vec<u8>>) {
            found.insert(path.into(), fs::read(path).unwrap_or_default());
            fs::read_dir(path).into_iter().flatten().for_each(|entry| walk(&entry.unwrap().path(), found));
        }
        let mut found = BTreeMap::new();
        walk(&self.path(name), &mut found);
        found
    }

    /// Starts the program, after the shell commands `before`.
    pub fn start(&self, before: &str, arguments: &str) -> Child {
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("{before}\nexec \"$0\" {arguments}"), self.program]);
        shell.env("ROOT", ROOT).env("RAYON_NUM_THREADS", "1").current_dir(self.folder.path());
        shell.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    pub fn call(&self, arguments: &str) -> Outcome {
        Outcome::of(self.start("", arguments))
    }

    #[track_caller]
    pub fn succeed(&self, arguments: &str) -> Outcome {
        self.call(arguments).exits(0)
    }

    /// Makes a quick run in the folder `out`, and returns its report.
    #[track_caller]
    pub fn solve(&self, job: &str, out: &str) -> Value {
        self.succeed(&format!("run {job} {QUICK} --out {out}"));
        self.report(out)
    }

    #[track_caller]
    pub fn predict(&self, arguments: &str) -> Csv {
        Csv::parse(&self.succeed(&format!("predict {arguments}")).stdout)
    }

    /// Checks that a command is refused with all these words, and changes nothing on disk.
    #[track_caller]
    pub fn refuses(&self, arguments: &str, words: &[&str]) {
        let before = self.contents("");
        let outcome = self.call(arguments).says(words).exits(2);
        assert_eq!(outcome.stdout, "", "{arguments}");
        assert!(self.contents("") == before, "`{arguments}` wrote something");
    }
}

#[derive(Debug)]
pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn of(child: Child) -> Self {
        let Output { status, stdout, stderr } = child.wait_with_output().unwrap();
        let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: status.code(), stdout, stderr }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{self:#?}");
        self
    }

    #[track_caller]
    pub fn says(self, words: &[&str]) -> Self {
        assert!(words.iter().all(|word| self.stderr.contains(word)), "expected {words:?} in {self:#?}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}

#[derive(Debug, PartialEq)]
pub struct Csv {
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

impl Csv {
    #[track_caller]
    pub fn parse(text: &str) -> Self {
        let mut reader = csv::Reader::from_reader(text.as_bytes());
        let header = reader.headers().unwrap().iter().map(String::from).collect();
        Self { header, rows: reader.deserialize().collect::<Result<_, _>>().unwrap() }
    }

    #[track_caller]
    pub fn cells(&self, name: &str) -> Vec<&str> {
        let column = self.header.iter().position(|header| header == name);
        let column = column.unwrap_or_else(|| panic!("no column {name} in {:?}", self.header));
        self.rows.iter().map(|row| row[column].as_str()).collect()
    }

    /// A column, with NaN for each empty cell.
    #[track_caller]
    pub fn numbers(&self, name: &str) -> Vec<f64> {
        self.cells(name).iter().map(|cell| if cell.is_empty() { f64::NAN } else { cell.parse().unwrap() }).collect()
    }
}

#[track_caller]
pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is not a number"))
}

#[track_caller]
pub fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not within {tolerance} of {expected}");
}
