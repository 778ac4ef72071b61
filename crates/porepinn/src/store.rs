//! A run's folder: what is in it, and when it may be written.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use porepinn_io::{Checkpoint, Error, Folder, Inputs, Resolved, Saved, Stopped, write_atomic};
use porepinn_solver::{Observer, Status};

use crate::ownership::own_files;
use crate::{Run, Setup, interrupt};

pub(crate) const MODEL: &str = "model.bin";
pub(crate) const CHECKPOINT: &str = "checkpoint.bin";
pub(crate) const CASE: &str = "case.ron";
pub(crate) const HISTORY: &str = "history.csv";
pub(crate) const PAGE: &str = "report.html";
pub(crate) const FIGURES: &str = "figures";

/// The checkpoint of a run that is to replace another, which meanwhile keeps its own.
const NEXT_CHECKPOINT: &str = ".porepinn-checkpoint";

/// The file that is written last, and so shows that the others are there.
pub(crate) const SUMMARY: &str = "report.json";

/// The entry of report.json that says that the page lacks some figures.
const CUT_SHORT: &str = "figures_cut_short";

/// How long figures may still take, once the time is up or a stop is requested.
const GRACE: Duration = Duration::from_secs(1);

/// What to do with a folder that is not empty.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Existing {
    /// Leave it alone, and fail.
    #[default]
    Refuse,
    /// Replace the files that its run wrote, once the new run is complete, and keep any others.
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
        // Programs look for these by name, so they cannot give way as the other files do.
        let own = own_files(&self.folder);
        let is_in_the_way = |name: &&str| match self.folder.join(name).symlink_metadata() {
            Ok(found) if *name == FIGURES => self.pictures && !found.is_dir(),
            found => found.is_ok() && !own.iter().any(|own| own == name),
        };
        let blocking = [MODEL, CHECKPOINT, SUMMARY, FIGURES].into_iter().find(is_in_the_way);
        if let Some(name) = blocking.filter(|_| !Folder::is_unsettled(&self.folder)) {
            return Err(Error::input(format!(
                "{} is not as a run wrote it, and a run needs its name; move it, or choose another folder",
                self.folder.join(name).display()
            )));
        }
        Folder::claim(&self.folder)?.lock()
    }
}

pub(crate) fn read(folder: &Path) -> Result<Saved, Error> {
    if Folder::is_unsettled(folder) {
        // A reader that may not write there, or finds a run at work, still gets a whole model.bin.
        let _ = Folder::claim(folder).and_then(Folder::lock);
    }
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

/// What a folder holds of a job.
enum Earlier {
    Nothing,
    Stopped(PathBuf, Box<Stopped>),
    Ended(Box<Run>),
}

fn earlier(folder: &Path, inputs: &Inputs) -> Result<Earlier, Error> {
    let checkpoints: Vec<_> =
        [NEXT_CHECKPOINT, CHECKPOINT].map(|name| folder.join(name)).into_iter().filter(|path| path.exists()).collect();
    for path in &checkpoints {
        let stopped = Checkpoint::read(path)?;
        if stopped.inputs().is_same_job(inputs) {
            return Ok(Earlier::Stopped(path.clone(), Box::new(stopped)));
        }
    }
    match folder.join(MODEL).exists().then(|| Run::open(folder)).transpose()? {
        Some(run) if run.setup.inputs.is_same_job(inputs) => Ok(Earlier::Ended(Box::new(run))),
        None if checkpoints.is_empty() => Ok(Earlier::Nothing),
        _ => Err(Error::input(format!(
            "the run in {} has another case, settings or readings; repeat its command to resume it, or choose another folder",
            folder.display()
        ))),
    }
}

fn has_whole_report(folder: &Path) -> bool {
    let summary =
        fs::read(folder.join(SUMMARY)).ok().and_then(|bytes| serde_json::from_slice::<serde_json::Value>(&bytes).ok());
    summary.is_some_and(|summary| summary[CUT_SHORT] != true)
}

fn remove(path: &Path) -> Result<(), Error> {
    if path.exists() { fs::remove_file(path).map_err(|error| Error::writing(path, error)) } else { Ok(()) }
}

impl Setup {
    /// Solves it with checkpoints, and saves the run. The folder is checked before any work.
    pub fn solve_into(mut self, output: &Output, observer: &mut dyn Observer) -> Result<Run, Error> {
        let limit = self.settings.time_limit.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        let deadline = limit.and_then(|limit| Instant::now().checked_add(limit));
        let folder = output.claim()?;
        let [model, mut path, next] = [MODEL, CHECKPOINT, NEXT_CHECKPOINT].map(|name| folder.path.join(name));
        let mut checkpoint = None;
        if output.existing == Existing::Overwrite {
            remove(&next)?;
            path = if model.exists() || path.exists() { next.clone() } else { path };
        } else {
            match earlier(&folder.path, &self.inputs)? {
                Earlier::Ended(run) if !can_go_on(run.solution.status) => {
                    if !has_whole_report(&folder.path) {
                        run.write(&folder, output.pictures, None, deadline, observer)?;
                    }
                    return Ok(*run);
                }
                Earlier::Stopped(found, stopped) => {
                    path = found;
                    match *stopped {
                        Stopped::Resumable(from) => checkpoint = Some(from),
                        Stopped::Outdated { inputs, origin } => {
                            observer.note(&format!(
                                "the checkpoint is of {origin}, which this release cannot go on from; the job starts again from its saved inputs"
                            ));
                            self =
                                Self { settings: self.settings, warm: self.warm, ..Self::restore(&self.name, inputs)? };
                        }
                    }
                }
                _ => {}
            }
        }
        if let Some(threads) =
            checkpoint.as_ref().map(|from| from.threads).filter(|&threads| threads != rayon::current_num_threads())
        {
            observer.note(&format!(
                "the run began on {threads} threads, so its last digits may differ from an unbroken one"
            ));
        }
        let mut run = self.solve_from(checkpoint, Some(path.clone()), observer)?;
        if run.solution.status == Status::Interrupted && path == next && model.exists() {
            run.solution.warnings.push(format!(
                "the earlier run in {} is kept, with a checkpoint of this one; give --resume in place of --overwrite to go on",
                folder.path.display()
            ));
            return Ok(run);
        }
        let kept = Some(path.as_path()).filter(|path| can_go_on(run.solution.status) && path.exists());
        run.write(&folder, output.pictures, kept, deadline, observer)?;
        remove(&next)?;
        Ok(run)
    }
}

impl Run {
    /// Saves the run and its reports.
    pub fn save(&self, output: &Output) -> Result<(), Error> {
        let existing = if output.existing == Existing::Resume { Existing::Refuse } else { output.existing };
        self.write(&Output { existing, ..output.clone() }.claim()?, output.pictures, None, None, &mut ())
    }

    fn write(
        &self,
        folder: &Folder,
        pictures: bool,
        checkpoint: Option<&Path>,
        deadline: Option<Instant>,
        observer: &mut dyn Observer,
    ) -> Result<(), Error> {
        let Setup { name, inputs, case, .. } = &self.setup;
        let (resolved, solution, history) = (Resolved::of(case)?, self.solution.clone(), self.history.clone());
        let (mut files, begun) = (folder.successor(own_files(&folder.path))?, Instant::now());
        files.add(MODEL, |path| {
            Saved { name: name.clone(), inputs: inputs.clone(), resolved, solution, history }.write(path)
        })?;
        if let Some(from) = checkpoint {
            files.add(CHECKPOINT, |path| {
                write_atomic(path, |out| std::io::copy(&mut fs::File::open(from)?, out).map(drop))
            })?;
        }
        let mut names = vec![
            (CASE, files.write(CASE, &inputs.case)?),
            (HISTORY, files.add(HISTORY, |path| write_atomic(path, |out| self.history.write_csv(out)))?),
        ];
        let mut summary = self.summary();
        if pictures {
            let ends = || deadline.into_iter().chain(interrupt::REQUESTED.get().copied());
            let page = self.page_until(&|| ends().any(|end| end.max(begun).elapsed() > GRACE));
            for figure in &page.figures {
                files.write(&format!("{FIGURES}/{}.svg", figure.name), &figure.svg)?;
            }
            names.push((PAGE, files.write(PAGE, &page.html)?));
            if page.is_cut_short {
                summary[CUT_SHORT] = true.into();
                observer.note("there was no time for all the figures; --resume draws them");
            }
        }
        names.push((SUMMARY, files.write(SUMMARY, format!("{summary:#}\n"))?));
        for (wanted, name) in names.into_iter().filter(|(wanted, name)| wanted != name) {
            observer.note(&format!("{wanted} is not this run's to replace, so it is kept and the run's is {name}"));
        }
        files.commit()
    }
}
