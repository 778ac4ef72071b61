//! Figures and the HTML report of porepinn.
//!
//! [`report`] turns a [`Run`] into one self-contained page, choosing its pictures from the
//! problem's axes, quantities and readings. [`page`] and [`Chart`] serve sweeps and benchmarks.
//! Nothing here reads or writes a file.

mod chart;
mod draw;
mod html;
mod pictures;
mod summary;
mod text;

use porepinn_physics::{Problem, Readings, Truth};
use porepinn_solver::Solution;

pub use chart::{Chart, Series, Style};
pub use draw::Axis;
use html::Html;
pub use text::{limit, number};

/// A finished solve, and what its report needs besides.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    /// The page's heading.
    pub title: &'a str,
    /// What the case is about.
    pub description: &'a str,
    /// What was solved.
    pub problem: &'a Problem,
    /// The readings that were forecast and not fitted.
    pub held_out: &'a [Readings],
    /// What came of it.
    pub solution: &'a Solution,
    /// What the case knows of the answer.
    pub truth: &'a Truth,
    /// Columns with a row per recorded step, NaN where there is no value. Any may be absent:
    /// `iteration`, `seconds`, `loss`, `error`, `term:NAME`, `beta:NETWORK`, `blend:NETWORK:I`,
    /// `slope:NETWORK:I`, `point_weight:min|mean|max`, and `parameter:NAME` in the user's units.
    pub history: &'a [(String, Vec<f64>)],
    /// Further tables, shown after the parameters.
    pub tables: &'a [Table],
    /// The command that repeats the run.
    pub command: &'a str,
    /// The case file that repeats the run.
    pub case: &'a str,
    /// Whether to give up the figures that are not yet done. Once true, it must stay so.
    pub stop: &'a dyn Fn() -> bool,
}

/// A table of text.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    /// What it shows.
    pub title: String,
    /// The names of its columns.
    pub header: Vec<String>,
    /// Its cells, row by row.
    pub rows: Vec<Vec<String>>,
}

/// A picture.
#[derive(Clone, Debug, PartialEq)]
pub struct Figure {
    /// A safe file stem, which no other figure of its page has.
    pub name: String,
    /// What it shows, in plain text.
    pub caption: String,
    /// A whole SVG document.
    pub svg: String,
}

/// A page, and its figures for saving as files.
#[derive(Clone, Debug, PartialEq)]
pub struct Page {
    /// A whole HTML document, with no scripts and no external resources.
    pub html: String,
    /// The figures that it embeds.
    pub figures: Vec<Figure>,
    /// Whether it lacks figures because it was told to stop.
    pub is_cut_short: bool,
}

/// The report of a run, whether it succeeded or not.
pub fn report(run: &Run) -> Page {
    let mut html = Html::new(run.title);
    html.paragraphs(run.description);
    summary::verdict(&mut html, run.solution);
    summary::results(&mut html, run);
    let (sections, is_cut_short) = pictures::sections(run);
    if is_cut_short {
        html.text(
            r#"div class="warning""#,
            "Some figures are left out, since the run was stopped or its time ran out.",
        );
    }
    for (heading, figures) in sections.into_iter().filter(|section| !section.1.is_empty()) {
        summary::heading(&mut html, heading, run.solution);
        html.figures(figures);
    }
    summary::equations(&mut html, run.problem);
    summary::repetition(&mut html, run);
    Page { is_cut_short, ..html.finish() }
}

/// A page of text, tables and figures. Blank lines part the paragraphs of `text`.
pub fn page(title: &str, text: &str, tables: &[Table], figures: Vec<Figure>) -> Page {
    let mut html = Html::new(title);
    html.paragraphs(text);
    html.tables(tables);
    html.figures(figures);
    html.finish()
}
