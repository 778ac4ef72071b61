//! What files of every format share: a line `porepinn KIND VERSION`, a body, and the body's CRC-32.

use std::io;
use std::ops::Range;
use std::path::Path;

use super::VERSION;
use crate::{Error, write_atomic};

/// The formats that this release reads.
#[derive(Clone, Copy)]
pub(super) enum Format {
    One,
    Two,
}

/// A file whose checksum is right.
pub(super) struct Envelope {
    pub format: Format,
    bytes: Vec<u8>,
    body: Range<usize>,
}

impl Envelope {
    pub fn read(path: &Path, kind: &str) -> Result<Self, Error> {
        let bytes = std::fs::read(path).map_err(|error| Error::reading(path, error))?;
        let Some(rest) = bytes.strip_prefix(format!("porepinn {kind} ").as_bytes()) else {
            return Err(Error::input(format!(
                "{} is not a saved {kind}; give the folder that `porepinn run` wrote",
                path.display()
            )));
        };
        let end = rest.iter().take(12).position(|&byte| byte == b'\n').ok_or_else(|| damaged(path))?;
        let format = match String::from_utf8_lossy(&rest[..end]).parse::<u32>() {
            Ok(1) => Format::One,
            Ok(2) => Format::Two,
            Ok(version) if version > VERSION => {
                return Err(Error::input(format!(
                    "{} has format version {version} and this release reads up to {VERSION}; upgrade porepinn",
                    path.display()
                )));
            }
            _ => return Err(damaged(path)),
        };
        let rest = &rest[end + 1..];
        let checked = rest.split_last_chunk().filter(|(body, sum)| crc32fast::hash(body).to_le_bytes() == **sum);
        let (start, length) = (bytes.len() - rest.len(), checked.ok_or_else(|| damaged(path))?.0.len());
        Ok(Self { format, bytes, body: start..start + length })
    }

    pub fn body(&self) -> &[u8] {
        &self.bytes[self.body.clone()]
    }
}

pub(super) fn write(path: &Path, kind: &str, encode: impl FnOnce() -> io::Result<Vec<u8>>) -> Result<(), Error> {
    let body = encode().map_err(|error| Error::writing(path, error))?;
    write_atomic(path, |out| {
        writeln!(out, "porepinn {kind} {VERSION}")?;
        out.write_all(&body)?;
        out.write_all(&crc32fast::hash(&body).to_le_bytes())
    })
}

pub(super) fn damaged(path: &Path) -> Error {
    Error::input(format!("{} is cut short or damaged; copy it again, or repeat the run", path.display()))
}
