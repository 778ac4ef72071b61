//! Whether the product installs as users get it, and then needs nothing from the repository.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::{Result, cargo, path};

/// The libraries that any Rust program on Linux needs.
const ALLOWED: [&str; 5] = ["linux-vdso.", "ld-linux", "libc.", "libm.", "libgcc_s."];

/// What a command prints. Its progress goes to the terminal.
fn execute(command: &mut Command) -> Result<String> {
    let output = command.stderr(Stdio::inherit()).output().map_err(|error| format!("{command:?}: {error}"))?;
    match output.status.success() {
        true => Ok(String::from_utf8(output.stdout)?),
        false => Err(format!("{command:?} ended with {}", output.status).into()),
    }
}

/// Both builds use this folder, so that they compile the dependencies once.
fn target() -> PathBuf {
    path("target/install-check")
}

/// `cargo install`, run outside the repository.
fn installer(root: &Path) -> Command {
    let mut command = cargo();
    command.current_dir(root).args(["install", "--root", "."]).arg("--target-dir").arg(target());
    command
}

fn from_git(root: &Path) -> Result {
    let url = format!("file://{}", path("").display());
    execute(installer(root).args(["--git", &url, "porepinn"])).map(drop)
}

fn from_packages(root: &Path) -> Result {
    let package = ["package", "--workspace", "--no-verify", "--allow-dirty", "--target-dir"];
    execute(cargo().args(package).arg(root).current_dir(path("")))?;
    let (suffix, mut command) = (concat!("-", env!("CARGO_PKG_VERSION")), installer(root));
    for entry in std::fs::read_dir(root.join("package"))? {
        let archive = entry?.path();
        let file = archive.file_name().unwrap_or_default().to_string_lossy();
        let Some(name) = file.strip_suffix(&format!("{suffix}.crate")) else { continue };
        execute(Command::new("tar").arg("-xzf").arg(&archive).current_dir(root))?;
        let folder = root.join(format!("{name}{suffix}"));
        match name {
            "porepinn" => command.arg("--path").arg(folder),
            _ => command.arg("--config").arg(format!("patch.crates-io.{name}.path='{}'", folder.display())),
        };
    }
    execute(&mut command).map(drop)
}

fn foreign_libraries(listing: &str) -> Vec<&str> {
    let names = listing.lines().filter_map(|line| line.split_whitespace().next()?.rsplit('/').next());
    names.filter(|name| !ALLOWED.iter().any(|allowed| name.starts_with(allowed))).collect()
}

/// Reconstructs a flow from readings and predicts it, in an empty folder and an empty environment.
fn try_binary(binary: &Path) -> Result {
    let folder = tempfile::tempdir()?;
    let porepinn = |arguments: [&str; 3], table| {
        execute(Command::new(binary).env_clear().current_dir(&folder).args(arguments).arg(path(table)))
    };
    porepinn(["run", "dual-porosity-observed", "--observations"], "examples/readings.csv")?;
    let run = std::fs::read_dir(folder.path().join("runs"))?.next().ok_or("the run saved nothing")??.path();
    let table = porepinn(["predict", &run.to_string_lossy(), "--points"], "examples/points.csv")?;
    if table.lines().count() < 2 || !run.join("report.html").exists() {
        return Err("the installed binary gave no predictions or no report".into());
    }
    if cfg!(target_os = "linux") {
        let listing = execute(Command::new("ldd").arg(binary))?;
        if let foreign @ [_, ..] = &foreign_libraries(&listing)[..] {
            return Err(format!("the installed binary needs {}", foreign.join(", ")).into());
        }
    }
    Ok(())
}

pub fn run() -> Result {
    let routes = [("the last commit", from_git as fn(&Path) -> Result), ("the packages", from_packages)];
    for (source, install) in routes {
        let root = tempfile::tempdir()?;
        install(root.path())?;
        try_binary(&root.path().join("bin").join(format!("porepinn{}", std::env::consts::EXE_SUFFIX)))?;
        println!("the binary from {source} runs the main job on its own");
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_further_library_is_noticed() {
        let listing = "\tlibm.so.6 => /lib/libm.so.6\n\tlibmkl.so => not found\n\t/lib64/ld-linux-x86-64.so.2 (0x7f)\n";
        assert_eq!(super::foreign_libraries(listing), ["libmkl.so"]);
    }
}
