//! Progress, and tables as text.

use std::fmt::Write;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use porepinn_report::Table;
use porepinn_solver::{Control, Observer, Progress};
use serde_json::Value;

use crate::interrupt;

/// Prints a message on stderr, which may have been closed.
pub(super) fn say(text: impl std::fmt::Display) {
    let _ = std::io::Write::write_fmt(&mut std::io::stderr(), format_args!("{text}\n"));
}

/// Shows a solve on stderr, if that is a terminal, and stops it at Ctrl-C.
pub(super) struct Watcher {
    bar: ProgressBar,
    quiet: bool,
}

impl Watcher {
    pub fn new(quiet: bool) -> Self {
        super::signals::listen();
        let bar = if quiet { ProgressBar::hidden() } else { ProgressBar::new_spinner() };
        if !bar.is_hidden() {
            bar.set_style(ProgressStyle::with_template("{spinner} {elapsed} {wide_msg}").expect("a valid template"));
            bar.enable_steady_tick(Duration::from_millis(150));
        }
        Self { bar, quiet }
    }
}

impl Observer for Watcher {
    fn step(&mut self, progress: &Progress) -> Control {
        if !self.bar.is_hidden() {
            self.bar
                .set_message(format!("{}: step {}, loss {:.2e}", progress.phase, progress.iteration, progress.loss));
        }
        if interrupt::is_requested() { Control::Interrupt } else { Control::Continue }
    }

    fn interruption(&self) -> fn() -> bool {
        interrupt::is_requested
    }

    fn note(&mut self, text: &str) {
        if !self.quiet {
            self.bar.suspend(|| say(format_args!("note: {text}")));
        }
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

/// Tables in aligned columns, leaving out empty tables and columns.
pub(super) fn text(tables: &[Table]) -> String {
    let mut text = String::new();
    for table in tables.iter().filter(|table| !table.rows.is_empty()) {
        let width = |column: usize| table.rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
        let used = (0..table.header.len()).filter(|&column| width(column) > 0);
        let widths: Vec<_> =
            used.map(|column| (column, width(column).max(table.header[column].chars().count()))).collect();
        let _ = writeln!(text, "{}{}", if text.is_empty() { "" } else { "\n" }, table.title);
        for row in [&table.header].into_iter().chain(&table.rows) {
            let cells: String =
                widths.iter().map(|&(column, width)| format!("  {:1$}", row[column], width.min(200))).collect();
            let _ = writeln!(text, "{}", cells.trim_end());
        }
    }
    text
}

/// Tables as lists of objects, under their titles in lower case.
pub(super) fn json(tables: &[Table]) -> Value {
    let rows = |table: &Table| -> Value {
        let object = |row: &Vec<String>| table.header.iter().cloned().zip(row.iter().cloned()).collect::<Value>();
        table.rows.iter().map(object).collect()
    };
    tables.iter().map(|table| (table.title.to_lowercase(), rows(table))).collect()
}
