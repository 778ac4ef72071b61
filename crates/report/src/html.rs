//! Building a page. All text passes through here, and is escaped.

use crate::text::{escape, stem};
use crate::{Figure, Page, Table};

/// A page being written.
pub(crate) struct Html(Page);

impl Html {
    pub fn new(title: &str) -> Self {
        let (title, style) = (escape(title), include_str!("style.css"));
        let html = format!(
            "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\"/>\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\"/>\n\
             <title>{title}</title>\n<style>\n{style}</style>\n</head>\n<body>\n<h1>{title}</h1>\n"
        );
        Self(Page { html, figures: Vec::new(), is_cut_short: false })
    }

    /// An element around other elements. `tag` may carry attributes, which is why it is a literal.
    pub fn within(&mut self, tag: &'static str, inside: impl FnOnce(&mut Self)) {
        self.0.html += &format!("<{tag}>");
        inside(self);
        self.0.html += &format!("</{}>\n", tag.split(' ').next().unwrap_or(tag));
    }

    /// An element around text.
    pub fn text(&mut self, tag: &'static str, text: &str) {
        self.within(tag, |html| html.0.html += &escape(text));
    }

    pub fn paragraphs(&mut self, text: &str) {
        text.split("\n\n").filter(|part| !part.trim().is_empty()).for_each(|part| self.text("p", part));
    }

    /// Tables with no rows are left out.
    pub fn tables(&mut self, tables: &[Table]) {
        for table in tables.iter().filter(|table| !table.rows.is_empty()) {
            self.text("h3", &table.title);
            self.within("div class=\"wide\"", |html| {
                html.within("table", |html| {
                    html.row("th", &table.header);
                    table.rows.iter().for_each(|row| html.row("td", row));
                })
            });
        }
    }

    fn row(&mut self, tag: &'static str, cells: &[String]) {
        self.within("tr", |html| cells.iter().for_each(|cell| html.text(tag, cell)));
    }

    pub fn figures(&mut self, figures: Vec<Figure>) {
        self.within("div class=\"figures\"", |html| figures.into_iter().for_each(|figure| html.figure(figure)));
    }

    fn figure(&mut self, mut figure: Figure) {
        let wanted = stem(&figure.name);
        let mut names = std::iter::once(wanted.clone()).chain((2..).map(|count| format!("{wanted}-{count}")));
        figure.name = names.find(|name| self.0.figures.iter().all(|other| other.name != *name)).unwrap_or_default();
        self.within("figure", |html| {
            html.0.html += &figure.svg;
            html.text("figcaption", &figure.caption);
        });
        self.0.figures.push(figure);
    }

    pub fn finish(mut self) -> Page {
        self.0.html += "</body>\n</html>\n";
        self.0
    }
}
