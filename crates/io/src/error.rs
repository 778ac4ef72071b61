//! Whose fault a failure is.

use std::fmt::Display;
use std::io::ErrorKind;
use std::path::Path;

/// Why a job could not be done. The text says where, what was expected and what to change.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// A file, name or value is at fault.
    #[error("{0}")]
    Input(String),
    /// The machine failed, as when a disk is full.
    #[error("{0}")]
    System(String),
}

impl Error {
    /// A fault of the input.
    pub fn input(message: impl Display) -> Self {
        Self::Input(message.to_string())
    }

    pub(crate) fn reading(path: &Path, error: std::io::Error) -> Self {
        Self::input(format!("cannot read {} ({error}); check the path and its permissions", path.display()))
    }

    /// A failure to write: the system's, unless the path itself is unfit.
    pub fn writing(path: &Path, error: std::io::Error) -> Self {
        use ErrorKind::*;
        let start = format!("cannot write {} ({})", path.display(), error.kind());
        match error.kind() {
            StorageFull | QuotaExceeded | FileTooLarge => {
                Self::System(format!("{start}: the disk is full; free some space, or choose another place"))
            }
            PermissionDenied | ReadOnlyFilesystem | NotFound | NotADirectory | IsADirectory | AlreadyExists => {
                Self::Input(format!("{start}; choose a place that can be written"))
            }
            _ => Self::System(format!("cannot write {} ({error})", path.display())),
        }
    }
}

impl From<porepinn_physics::Error> for Error {
    fn from(error: porepinn_physics::Error) -> Self {
        Self::input(error)
    }
}

impl From<porepinn_table::TableError> for Error {
    fn from(error: porepinn_table::TableError) -> Self {
        Self::input(error)
    }
}
