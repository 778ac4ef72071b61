//! Runs of the release binary, each in its own process and folder.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::process::Command;

use porepinn::io::Columns;
use porepinn::physics::Case;
use rayon::prelude::*;
use serde_json::Value;

use super::workspace::{execute, execute_allowing, path, read, write};
use super::{Outcome, Result, fingerprint};

/// The exit codes of a run that saved a result, trusted or not.
const SAVED: [i32; 2] = [0, 3];

/// One `porepinn run`.
#[derive(Clone, Debug, Hash, PartialEq)]
pub struct Request {
    /// A built-in name, or what to call `text`.
    name: String,
    text: Option<String>,
    arguments: Vec<String>,
}

impl Request {
    pub fn built_in(name: &str) -> Self {
        Self { name: name.into(), text: None, arguments: Vec::new() }
    }

    /// A case whose tables have absolute paths.
    pub fn case(name: &str, case: &Case) -> Self {
        Self { text: Some(case.to_ron()), ..Self::built_in(name) }
    }

    pub fn option(mut self, name: &str, value: impl Display) -> Self {
        self.arguments.push(format!("--{name}={value}"));
        self
    }

    /// Applies settings that are written as `NAME=VALUE`, with spaces between.
    pub fn set(self, settings: &str) -> Self {
        settings.split_whitespace().fold(self, |request, setting| request.option("set", setting))
    }
}

/// The binary, and the folder of one benchmark.
pub struct Runner {
    pub folder: PathBuf,
    binary: PathBuf,
    build: String,
    any_build: bool,
}

impl Runner {
    /// Builds the binary. If `any_build`, runs that other builds made are kept too.
    pub fn new(name: &str, any_build: bool) -> Result<Self> {
        let build = ["build", "--release", "--package=porepinn", "--bin=porepinn", "--message-format=json"];
        let messages = execute(Command::new(env!("CARGO")).args(build).current_dir(path("")))?;
        let executable = |line| Some(PathBuf::from(serde_json::from_str::<Value>(line).ok()?["executable"].as_str()?));
        let binary = messages.lines().find_map(executable).ok_or("cargo built no binary")?;
        let target = binary.ancestors().nth(2).ok_or("the binary is not in a target folder")?;
        let (folder, build) = (target.join("bench").join(name), fingerprint(std::fs::read(&binary)?));
        std::fs::create_dir_all(&folder)?;
        Ok(Self { folder, binary, build, any_build })
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.binary);
        command.arg("--quiet");
        command
    }

    /// Runs on all cores, going on from whatever the same request has already done.
    pub fn run(&self, request: &Request) -> Result<Outcome> {
        self.start(request, true)
    }

    /// Runs on all cores from the beginning, as timings that are compared with each other must.
    pub fn run_afresh(&self, request: &Request) -> Result<Outcome> {
        self.start(request, false)
    }

    /// Runs distinct requests side by side, each on one core.
    pub fn run_all(&self, requests: &[Request]) -> Result<Vec<Outcome>> {
        requests.par_iter().with_max_len(1).map(|request| self.run(&request.clone().option("threads", 1))).collect()
    }

    fn start(&self, request: &Request, resume: bool) -> Result<Outcome> {
        let home = self.folder.join("runs").join(format!("{}-{}", request.name, fingerprint(request)));
        let (stamp, folder) = (home.join("build.txt"), home.join("run"));
        let resume = resume && read(&stamp).is_ok_and(|build| self.any_build || build == self.build);
        if !resume {
            // Otherwise a break just after the stamp would leave an old run under it.
            remove(&folder)?;
            write(&stamp, &self.build)?;
        }
        let file = home.join(&request.name).with_extension("ron");
        let case = match &request.text {
            Some(text) => write(&file, text).map(|()| file.as_path())?,
            None => Path::new(&request.name),
        };
        let mut command = self.command();
        command.arg("run").arg(case).args(&request.arguments).args(["--no-report", "--resume", "--out"]).arg(&folder);
        execute_allowing(&mut command, &SAVED)?;
        let outcome = Outcome::read(folder)?;
        eprintln!(
            "{} {}: {} in {:.2} s",
            request.name,
            request.arguments.join(" "),
            outcome.status(),
            outcome.seconds()
        );
        Ok(outcome)
    }

    /// Saves columns as a CSV file in the benchmark's folder.
    pub fn table(&self, name: &str, columns: &Columns) -> Result<PathBuf> {
        let mut text = Vec::new();
        columns.write_csv(&mut text)?;
        // With the contents in the name, a run is never resumed with other readings.
        let path = self.folder.join("tables").join(format!("{name}-{}.csv", fingerprint(&text)));
        write(&path, text).map(|()| path)
    }

    /// A path in the benchmark's folder, cleared of any folder that stood there.
    pub fn scratch(&self, name: &str) -> Result<PathBuf> {
        let path = self.folder.join(name);
        remove(&path).map(|()| path)
    }
}

fn remove(folder: &Path) -> Result {
    if folder.exists() { Ok(std::fs::remove_dir_all(folder)?) } else { Ok(()) }
}
