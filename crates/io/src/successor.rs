//! Replacing the files of a run, and no others, so that a kill at any moment leaves one run whole.
//!
//! A list in the folder names each file of its run with a checksum. A file that is not listed, or has
//! been edited since, is the user's. The next run is written in a subfolder with its own list.
//! Renaming that subfolder commits it: from then on, whoever next has the folder moves it in.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, Path};

use tempfile::TempDir;

use crate::folder::{PARTIAL, sync_folder};
use crate::{Error, Folder, write_atomic};

const LIST: &str = ".porepinn-files";
const COMMITTED: &str = ".porepinn-next";

fn checksum(path: &Path) -> Option<u32> {
    let (mut file, mut hasher, mut buffer) = (File::open(path).ok()?, crc32fast::Hasher::new(), vec![0; 1 << 16]);
    loop {
        match file.read(&mut buffer).ok()? {
            0 => return Some(hasher.finalize()),
            count => hasher.update(&buffer[..count]),
        }
    }
}

/// The checksums and names in a folder's list. A name that leads out of the folder is none of ours.
fn listed(folder: &Path) -> Vec<(u32, String)> {
    let entry = |line: &str| {
        let (sum, name) = line.split_once(' ')?;
        let is_inside = Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
        is_inside.then_some((u32::from_str_radix(sum, 16).ok()?, name.into()))
    };
    fs::read_to_string(folder.join(LIST)).unwrap_or_default().lines().filter_map(entry).collect()
}

fn write_list(folder: &Path, names: &[String]) -> Result<(), Error> {
    let line = |name: &String| Some(format!("{:08x} {name}\n", checksum(&folder.join(name))?));
    let text: String = names.iter().filter_map(line).collect();
    write_atomic(&folder.join(LIST), |out| out.write_all(text.as_bytes()))
}

fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

impl Folder {
    /// The files that the run in a folder wrote and nobody has changed, or `None` if it kept no list.
    pub fn recorded(path: &Path) -> Option<Vec<String>> {
        let unchanged = listed(path).into_iter().filter(|(sum, name)| checksum(&path.join(name)) == Some(*sum));
        path.join(LIST).exists().then(|| unchanged.map(|entry| entry.1).collect())
    }

    /// Whether a run was stopped while it moved its files into a folder.
    pub fn is_unsettled(path: &Path) -> bool {
        path.join(COMMITTED).exists()
    }

    /// Begins the files of a run that will replace these `own` files of the present one.
    pub fn successor(&self, own: Vec<String>) -> Result<Successor<'_>, Error> {
        let place = tempfile::Builder::new().prefix(PARTIAL).tempdir_in(&self.path);
        Ok(Successor {
            folder: self,
            place: place.map_err(|error| Error::writing(&self.path, error))?,
            own,
            names: Vec::new(),
        })
    }

    /// Moves in a run that was committed. Each step may be repeated.
    pub(crate) fn settle(&self) -> Result<(), Error> {
        let (path, next) = (&self.path, self.path.join(COMMITTED));
        let fail = |error| Error::writing(path, error);
        if next.join(LIST).exists() {
            let names: Vec<_> = listed(&next).into_iter().map(|entry| entry.1).collect();
            // The first file is replaced in one step, so it is never missing. The others go before
            // it and come after it, so the folder never holds files of two runs.
            for name in
                Self::recorded(path).unwrap_or_default().iter().rev().filter(|name| Some(*name) != names.first())
            {
                fs::remove_file(path.join(name)).map_err(fail)?;
                // A subfolder goes with its last file.
                let _ = Path::new(name)
                    .parent()
                    .filter(|parent| *parent != Path::new(""))
                    .map(|parent| fs::remove_dir(path.join(parent)));
            }
            if path.join(LIST).exists() {
                fs::remove_file(path.join(LIST)).and_then(|()| sync_folder(path)).map_err(fail)?;
            }
            for (index, name) in names.iter().enumerate() {
                let (from, to) = (next.join(name), path.join(name));
                let parent = to.parent().unwrap_or(path);
                if exists(&from) && (index == 0 || !exists(&to)) {
                    fs::create_dir_all(parent)
                        .and_then(|()| fs::rename(&from, &to))
                        .and_then(|()| sync_folder(parent))
                        .map_err(fail)?;
                }
            }
            fs::rename(next.join(LIST), path.join(LIST)).map_err(fail)?;
        }
        if next.exists() {
            fs::remove_dir_all(&next).and_then(|()| sync_folder(path)).map_err(fail)?;
        }
        Ok(())
    }
}

/// The files of a run that is not yet in its folder. Dropping it leaves the folder as it was.
pub struct Successor<'a> {
    folder: &'a Folder,
    place: TempDir,
    own: Vec<String>,
    names: Vec<String>,
}

impl Successor<'_> {
    /// Adds a file that `write` makes at the path that it is given. The first file must be the one
    /// that opens the run, and the last the one that shows it to be complete.
    ///
    /// Returns its name, which gains a number if a file of the user's has the one wanted.
    pub fn add(&mut self, wanted: &str, write: impl FnOnce(&Path) -> Result<(), Error>) -> Result<String, Error> {
        let (stem, ending) = wanted.rsplit_once('.').unwrap_or((wanted, ""));
        let mut names = [wanted.to_string()].into_iter().chain((2..).map(|number| format!("{stem}-{number}.{ending}")));
        let is_free = |name: &String| {
            !self.names.contains(name) && (self.own.contains(name) || !exists(&self.folder.path.join(name)))
        };
        let name = names.find(is_free).unwrap_or_default();
        let path = self.place.path().join(&name);
        let made = path.parent().map_or(Ok(()), fs::create_dir_all).map_err(|error| Error::writing(&path, error));
        // The user knows the file by the place that it is meant for.
        let [from, to] = [self.place.path(), &self.folder.path].map(|path| path.display().to_string());
        made.and_then(|()| write(&path)).map_err(|error| match error {
            Error::System(text) => Error::System(text.replace(&from, &to)),
            input => input,
        })?;
        self.names.push(name.clone());
        Ok(name)
    }

    /// Adds a file with these contents.
    pub fn write(&mut self, wanted: &str, bytes: impl AsRef<[u8]>) -> Result<String, Error> {
        self.add(wanted, |path| write_atomic(path, |out| out.write_all(bytes.as_ref())))
    }

    /// Puts the files in place of those of the present run.
    pub fn commit(self) -> Result<(), Error> {
        let path = &self.folder.path;
        write_list(self.place.path(), &self.names)?;
        write_list(path, &self.own)?;
        let rename = || -> io::Result<()> {
            fs::rename(self.place.path(), path.join(COMMITTED))?;
            sync_folder(path)
        };
        rename().map_err(|error| Error::writing(path, error))?;
        self.folder.settle()
    }
}
