//! Writing results without ever leaving half a file, or replacing one unasked.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use crate::Error;

/// The file that marks a folder as ours. It is locked while a run writes there.
const MARK: &str = ".porepinn";

/// How the names of unfinished files begin.
pub(crate) const PARTIAL: &str = ".porepinn-partial-";

/// Makes the names in a folder reach the disk, on systems where a folder can be asked to.
pub(crate) fn sync_folder(path: &Path) -> io::Result<()> {
    match File::open(path).and_then(|folder| folder.sync_all()) {
        Err(error)
            if matches!(
                error.kind(),
                ErrorKind::PermissionDenied | ErrorKind::InvalidInput | ErrorKind::Unsupported
            ) =>
        {
            Ok(())
        }
        result => result,
    }
}

/// Writes a file whole or not at all. It has reached the disk before it takes its name.
pub fn write_atomic(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Error> {
    let write = || {
        let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
        let file = tempfile::Builder::new().prefix(PARTIAL).make_in(folder, |path| File::create_new(path))?;
        let mut writer = BufWriter::new(file.as_file());
        fill(&mut writer)?;
        writer.flush()?;
        drop(writer);
        file.as_file().sync_all()?;
        file.persist(path).map_err(|error| error.error)?;
        sync_folder(folder)
    };
    write().map_err(|error| Error::writing(path, error))
}

/// A folder of results that is ours to write in.
#[derive(Debug)]
pub struct Folder {
    /// Where it is.
    pub path: PathBuf,
    mark: File,
}

impl Folder {
    /// Whether a folder holds results of ours.
    pub fn is_ours(path: &Path) -> bool {
        path.join(MARK).is_file()
    }

    /// Whether a folder exists and has anything in it, besides what a killed run leaves.
    pub fn is_occupied(path: &Path) -> bool {
        let mut entries = fs::read_dir(path).into_iter().flatten().flatten();
        entries.any(|entry| !entry.file_name().to_string_lossy().starts_with(MARK))
    }

    /// Makes or takes a folder, whatever it holds, and proves that it can be written.
    pub fn claim(path: &Path) -> Result<Self, Error> {
        let fail = |error| Error::writing(path, error);
        fs::create_dir_all(path).map_err(fail)?;
        let mark = File::options().create(true).append(true).open(path.join(MARK)).map_err(fail)?;
        tempfile::tempfile_in(path).and_then(|mut probe| probe.write_all(b"probe")).map_err(fail)?;
        sync_folder(&path.join("..")).map_err(fail)?;
        Ok(Self { path: path.into(), mark })
    }

    /// Keeps other runs out for as long as this lives, and finishes or clears what a killed one left.
    pub fn lock(self) -> Result<Self, Error> {
        // A file system without locks is no reason to refuse.
        if let Err(TryLockError::WouldBlock) = self.mark.try_lock() {
            return Err(Error::input(format!(
                "another run is writing in {}; wait for it, or choose another --out",
                self.path.display()
            )));
        }
        let entries = fs::read_dir(&self.path).into_iter().flatten().flatten();
        for path in
            entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(PARTIAL)).map(|entry| entry.path())
        {
            let removed = if path.is_dir() { fs::remove_dir_all(&path) } else { fs::remove_file(&path) };
            removed.map_err(|error| Error::writing(&path, error))?;
        }
        self.settle()?;
        Ok(self)
    }

    /// Makes the first of `NAME`, `NAME-2`, … that does not exist.
    pub fn fresh(parent: &Path, name: &str) -> Result<PathBuf, Error> {
        fs::create_dir_all(parent).map_err(|error| Error::writing(parent, error))?;
        let (mut path, mut number) = (parent.join(name), 1);
        loop {
            match fs::create_dir(&path) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => number += 1,
                result => return result.map(|()| path.clone()).map_err(|error| Error::writing(&path, error)),
            }
            path = parent.join(format!("{name}-{number}"));
        }
    }

    /// Writes a file, in place of any that has its name.
    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> Result<(), Error> {
        let path = self.path.join(name);
        path.parent().map_or(Ok(()), fs::create_dir_all).map_err(|error| Error::writing(&path, error))?;
        write_atomic(&path, |out| out.write_all(bytes.as_ref()))
    }
}
