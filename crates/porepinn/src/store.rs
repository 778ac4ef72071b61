//! A run's folder: what is in it, and when it may be written.

use std::path::{Path, PathBuf};

use porepinn_io::{Checkpoint, Error, Folder, Inputs, Resolved, Saved, Stopped, write_atomic};
use porepinn_report::Page;
use porepinn_solver::{Observer, Status};

use crate::{Run, Setup};

const MODEL: &str = "model.bin";
const CHECKPOINT: &str = "checkpoint.bin";

/// The file that is written last, and so shows that the others are there.
pub(crate) const SUMMARY: &str = "report.json";

const FILES: [&str; 6] = [SUMMARY, "report.html", "history.csv", "case.ron", MODEL, CHECKPOINT];

/// What to do with a folder that is not empty.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Existing {
    /// Leave it alone, and fail.
    #[default]
    Refuse,
    /// Replace the files of a run, and keep any others.
    Overwrite,
    /// Go on with the same job from its last checkpoint.
    Resume,
}

/// Where and how to save a run.
#[derive(Clone, Debug)]
pub struct Output {
    /// The folder, which is made if need be.
    pub folder: PathBuf,
    /// What to do if it is not empty.
    pub existing: Existing,
    /// Whether to write report.html and its figures.
    pub pictures: bool,
}

impl Output {
    /// A new folder, with the full report.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), existing: Existing::Refuse, pictures: true }
    }

    fn claim(&self) -> Result<Folder, Error> {
        let (path, ours) = (self.folder.display(), Folder::is_ours(&self.folder));
        if Folder::is_occupied(&self.folder) && self.existing != Existing::Overwrite {
            if !ours {
                return Err(Error::input(format!(
                    "{path} holds other files; choose a new or empty folder, or give --overwrite to write among them"
                )));
            } else if self.existing == Existing::Refuse {
                return Err(Error::input(format!(
                    "{path} holds an earlier run; choose another folder, or give --resume or --overwrite"
                )));
            }
        }
        let folder = Folder::claim(&self.folder)?.lock()?;
        if self.existing == Existing::Overwrite {
            // What is left of an earlier run must not pass for the result of this one.
            FILES.iter().try_for_each(|file| folder.remove("", |name| name == *file))?;
            folder.remove("figures", |name| ours && name.ends_with(".svg"))?;
        }
        Ok(folder)
    }
}

pub(crate) fn read(folder: &Path) -> Result<Saved, Error> {
    match (folder.join(MODEL).exists(), folder.join(CHECKPOINT).exists()) {
        (true, _) => Saved::read(&folder.join(MODEL)),
        (_, true) => Err(Error::input(format!(
            "the run in {} has not ended; repeat its command with --resume",
            folder.display()
        ))),
        _ => Err(Error::input(format!(
            "{} holds no saved run; give a folder that `porepinn run` wrote",
            folder.display()
        ))),
    }
}

/// The name and the inputs of the job in a folder, whether or not its run has ended.
pub(crate) fn read_job(folder: &Path) -> Result<(String, Inputs), Error> {
    if !folder.join(MODEL).exists() && folder.join(CHECKPOINT).exists() {
        let name = folder.file_name().unwrap_or("run".as_ref()).to_string_lossy().into();
        return Ok((name, Checkpoint::read(&folder.join(CHECKPOINT))?.inputs().clone()));
    }
    let saved = read(folder)?;
    Ok((saved.name.clone(), saved.present_inputs()))
}

pub(crate) fn can_go_on(status: Status) -> bool {
    matches!(status, Status::Interrupted | Status::TimeLimit)
}

pub(crate) fn write_page(folder: &Folder, page: &Page) -> Result<(), Error> {
    page.figures.iter().try_for_each(|figure| folder.write(&format!("figures/{}.svg", figure.name), &figure.svg))?;
    folder.write("report.html", &page.html)
}

impl Setup {
    /// Solves it with checkpoints, and saves the run. The folder is checked before any work.
    pub fn solve_into(mut self, output: &Output, observer: &mut dyn Observer) -> Result<Run, Error> {
        let folder = output.claim()?;
        let path = folder.path.join(CHECKPOINT);
        let stopped = path.exists().then(|| Checkpoint::read(&path)).transpose()?;
        let ended =
            (stopped.is_none() && folder.path.join(MODEL).exists()).then(|| Run::open(&folder.path)).transpose()?;
        let is_same = match &stopped {
            Some(Stopped::Resumable(from)) => from.inputs == self.inputs,
            Some(Stopped::Outdated { inputs, .. }) => inputs.is_same_job(&self.inputs),
            None => ended.as_ref().is_none_or(|run| run.setup.inputs.is_same_job(&self.inputs)),
        };
        if !is_same {
            return Err(Error::input(format!(
                "the run in {} has another case, settings or readings; repeat its command to resume it, or choose another folder",
                folder.path.display()
            )));
        }
        let checkpoint = match stopped {
            Some(Stopped::Resumable(from)) => Some(from),
            Some(Stopped::Outdated { inputs, origin }) => {
                observer.note(&format!(
                    "the checkpoint is of {origin}, which this release cannot go on from; the job starts again from its saved inputs"
                ));
                self = Self { settings: self.settings, warm: self.warm, ..Self::restore(&self.name, inputs)? };
                None
            }
            None => None,
        };
        if let Some(threads) =
            checkpoint.as_ref().map(|from| from.threads).filter(|&threads| threads != rayon::current_num_threads())
        {
            observer.note(&format!(
                "the run began on {threads} threads, so its last digits may differ from an unbroken one"
            ));
        }
        let run = match ended.filter(|run| !can_go_on(run.solution.status)) {
            Some(run) if folder.path.join(SUMMARY).exists() => return Ok(run),
            Some(run) => run,
            None => self.solve_from(checkpoint, Some(path), observer)?,
        };
        run.write(&folder, output.pictures)?;
        if !can_go_on(run.solution.status) {
            folder.remove("", |name| name == CHECKPOINT)?;
        }
        Ok(run)
    }
}

impl Run {
    /// Saves the run and its reports.
    pub fn save(&self, output: &Output) -> Result<(), Error> {
        let existing = if output.existing == Existing::Resume { Existing::Refuse } else { output.existing };
        self.write(&Output { existing, ..output.clone() }.claim()?, output.pictures)
    }

    fn write(&self, folder: &Folder, pictures: bool) -> Result<(), Error> {
        let Setup { name, inputs, case, .. } = &self.setup;
        let resolved = Resolved::of(case)?;
        let (solution, history) = (self.solution.clone(), self.history.clone());
        folder.remove("", |name| name == SUMMARY)?;
        Saved { name: name.clone(), inputs: inputs.clone(), resolved, solution, history }
            .write(&folder.path.join(MODEL))?;
        folder.write("case.ron", &inputs.case)?;
        write_atomic(&folder.path.join("history.csv"), false, |out| self.history.write_csv(out))?;
        if pictures {
            write_page(folder, &self.page())?;
        }
        folder.write(SUMMARY, format!("{:#}\n", self.summary()))
    }
}
