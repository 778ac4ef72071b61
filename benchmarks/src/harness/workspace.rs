//! The repository's files, and the programs that tasks call.

use std::path::{Path, PathBuf};
use std::process::Command;

use porepinn::physics::{Case, built_in};

use super::Result;

/// A path in the repository.
pub fn path(relative: impl AsRef<Path>) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(relative.as_ref())
}

/// The text of a file.
pub fn read(path: &Path) -> Result<String> {
    Ok(std::fs::read_to_string(path).map_err(|error| format!("{}: {error}", path.display()))?)
}

/// Writes a file, and makes the folders above it.
pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result {
    let written = path.parent().map_or(Ok(()), std::fs::create_dir_all).and_then(|()| std::fs::write(path, contents));
    Ok(written.map_err(|error| format!("{}: {error}", path.display()))?)
}

/// A built-in case, or the case in a `.ron` file of the repository.
pub fn case(name: &str) -> Result<Case> {
    let text = if name.ends_with(".ron") { read(&path(name))? } else { built_in(name)?.text.into() };
    Ok(Case::parse(&text).map_err(|error| format!("{name}: {error}"))?)
}

/// What a command prints, if it succeeds.
pub fn execute(command: &mut Command) -> Result<String> {
    execute_allowing(command, &[0])
}

/// What a command prints, if it ends with one of these codes.
pub fn execute_allowing(command: &mut Command, codes: &[i32]) -> Result<String> {
    let output = command.output().map_err(|error| format!("{:?}: {error}", command.get_program()))?;
    if !output.status.code().is_some_and(|code| codes.contains(&code)) {
        let said = String::from_utf8_lossy(&output.stderr);
        return Err(format!("{command:?} ended with {}\n{}", output.status, said.trim_end()).into());
    }
    Ok(String::from_utf8_lossy(&output.stdout).into())
}
