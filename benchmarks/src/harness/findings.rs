//! A benchmark's tables, charts and checks, written as Markdown, JSON and a web page.

use std::fmt::Display;
use std::path::Path;

use porepinn::report::{Axis, Chart, Figure, Series, Table, number, page};
use serde_json::{Map, Value, json};

use super::Result;
use super::machine::machine;
use super::workspace::write;

const CHECKS: &str = "Checks";

#[derive(Default)]
pub struct Findings {
    title: String,
    paragraphs: Vec<String>,
    /// Each table's title and rows. A row maps the names of columns to its cells.
    tables: Vec<(String, Vec<Value>)>,
    figures: Vec<Figure>,
    misses: Vec<String>,
}

fn cell(value: &Value) -> String {
    match value {
        Value::Null => "–".into(),
        Value::Bool(yes) => if *yes { "yes" } else { "NO" }.into(),
        Value::String(text) => text.clone(),
        Value::Array(ends) => ends.iter().map(cell).collect::<Vec<_>>().join(" to "),
        _ if value.is_f64() => number(super::number(value)),
        _ => value.to_string(),
    }
}

/// A table as text, without its empty columns.
fn table((title, rows): &(String, Vec<Value>)) -> Table {
    let mut header: Vec<String> = rows[0].as_object().into_iter().flat_map(Map::keys).cloned().collect();
    header.retain(|column| rows.iter().any(|row| !row[column].is_null()));
    let rows = rows.iter().map(|row| header.iter().map(|column| cell(&row[column])).collect()).collect();
    Table { title: title.clone(), header, rows }
}

fn markdown(table: &Table) -> String {
    let line = |cells: &[String]| {
        let cells: Vec<_> = cells.iter().map(|cell| cell.replace('|', "\\|").replace('\n', " ")).collect();
        format!("| {} |\n", cells.join(" | "))
    };
    let rows: String = table.rows.iter().map(|row| line(row)).collect();
    format!("\n## {}\n\n{}{}|\n{rows}", table.title, line(&table.header), "|---".repeat(table.header.len()))
}

impl Findings {
    pub fn new(title: &str, method: &str) -> Self {
        Self { title: title.into(), paragraphs: vec![method.into()], ..Self::default() }
    }

    pub fn say(&mut self, paragraph: impl Display) {
        self.paragraphs.push(paragraph.to_string());
    }

    /// Adds a row to the table of this title.
    pub fn row(&mut self, title: &str, row: Value) {
        match self.tables.iter_mut().find(|table| table.0 == title) {
            Some(table) => table.1.push(row),
            None => self.tables.push((title.into(), vec![row])),
        }
    }

    pub fn chart(&mut self, title: &str, x: Axis, y: Axis, series: impl IntoIterator<Item = Series>) {
        self.figures.push(Chart { title: title.into(), x, y, series: series.into_iter().collect() }.figure(title));
    }

    pub fn check(&mut self, name: impl Display, found: impl Into<Value>, needed: &str, met: bool) {
        let found = found.into();
        self.misses.extend((!met).then(|| format!("{name}: {}, and {needed} is needed", cell(&found))));
        self.row(CHECKS, json!({"check": name.to_string(), "found": found, "needed": needed, "met": met}));
    }

    pub fn require(&mut self, name: impl Display, met: bool) {
        self.check(name, met, "yes", met);
    }

    pub fn at_most(&mut self, name: impl Display, found: f64, limit: f64) {
        self.check(name, found, &format!("at most {}", number(limit)), found <= limit);
    }

    pub fn at_least(&mut self, name: impl Display, found: f64, limit: f64) {
        self.check(name, found, &format!("at least {}", number(limit)), found >= limit);
    }

    /// Writes the reports and prints the Markdown one. Fails if a check was missed.
    pub fn publish(mut self, folder: &Path) -> Result {
        let machine = machine();
        let facts = machine.as_object().into_iter().flatten().map(|(name, value)| format!("{name} {}", cell(value)));
        self.say(format!("Measured with: {}.", facts.collect::<Vec<_>>().join("; ")));
        self.tables.sort_by_key(|table| table.0 == CHECKS);
        let (text, tables) = (self.paragraphs.join("\n\n"), self.tables.iter().map(table).collect::<Vec<_>>());
        let page = page(&self.title, &text, &tables, self.figures);
        let mut document = format!("# {}\n\n{text}\n{}", self.title, tables.iter().map(markdown).collect::<String>());
        println!("{document}");
        for Figure { name, svg, .. } in &page.figures {
            write(&folder.join(format!("figures/{name}.svg")), svg)?;
            document += &format!("\n![{}](figures/{name}.svg)\n", name.replace('-', " "));
        }
        let tables: Value = self.tables.into_iter().collect();
        let data =
            json!({"title": self.title, "text": text, "machine": machine, "misses": self.misses, "tables": tables});
        write(&folder.join("report.md"), document)?;
        write(&folder.join("report.json"), format!("{data:#}\n"))?;
        write(&folder.join("report.html"), page.html)?;
        eprintln!("saved in {}", folder.display());
        if self.misses.is_empty() { Ok(()) } else { Err(format!("missed:\n  {}", self.misses.join("\n  ")).into()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_figure_that_is_absent_misses_its_check() {
        let mut findings = Findings::default();
        findings.at_most("met", 1.0, 1.0);
        findings.at_most("absent", f64::NAN, 1.0);
        findings.at_least("absent", f64::NAN, 1.0);
        assert_eq!(findings.misses.len(), 2);
    }
}
