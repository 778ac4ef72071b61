//! Which files in a folder are its run's own.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use porepinn_io::Folder;

use crate::store::{CASE, CHECKPOINT, FIGURES, HISTORY, MODEL, PAGE, SUMMARY};

fn starts_with(path: &Path, start: &str) -> bool {
    let mut bytes = vec![0; start.len()];
    File::open(path).and_then(|mut file| file.read_exact(&mut bytes)).is_ok() && bytes == start.as_bytes()
}

/// The files that a new run may replace or remove, the saved run first and report.json last.
pub(crate) fn own_files(folder: &Path) -> Vec<String> {
    let sealed = [MODEL, CHECKPOINT].into_iter().filter(|name| starts_with(&folder.join(name), "porepinn "));
    let mut own: Vec<_> = sealed.map(String::from).collect();
    let has_run = own.iter().any(|name| name == MODEL);
    let others = Folder::recorded(folder).or_else(|| has_run.then(|| recognised(folder))).unwrap_or_default();
    for name in others {
        own.extend((!own.contains(&name)).then_some(name));
    }
    own
}

/// A run of format 1 kept no list, so its files are known by what they hold.
fn recognised(folder: &Path) -> Vec<String> {
    let read = |name: &str| {
        fs::read(folder.join(name)).map(|bytes| String::from_utf8_lossy(&bytes).into_owned()).unwrap_or_default()
    };
    let is_within =
        |name: &str, whole: &str| Some(read(name)).is_some_and(|text| !text.is_empty() && whole.contains(&text));
    let page = Some(read(PAGE)).filter(|page| page.contains("<h2>To repeat this run</h2>"));
    let entries = fs::read_dir(folder.join(FIGURES)).into_iter().flatten().flatten();
    let figures = entries.map(|entry| format!("{FIGURES}/{}", entry.file_name().display()));
    let figures = figures.filter(|name| name.ends_with(".svg") && is_within(name, page.as_deref().unwrap_or_default()));
    let others = [
        (CASE, is_within(CASE, &read(MODEL))),
        (HISTORY, starts_with(&folder.join(HISTORY), "iteration,seconds,loss")),
        (PAGE, page.is_some()),
        (SUMMARY, read(SUMMARY).contains("\"peak_memory_mb\"")),
    ];
    figures.chain(others.into_iter().filter(|entry| entry.1).map(|entry| entry.0.into())).collect()
}
