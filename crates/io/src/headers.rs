//! What the columns of a table mean.

use porepinn_physics::case::Source;
use porepinn_physics::{Problem, TIME, Unit};
use porepinn_table::{Column, Table};

use crate::column_unit::column_unit;
use crate::names::{Meaning, Name, Names, plain};
use crate::{Assumed, Assumption, Error};

/// The shortest header that can be told from a word of its own when it is one letter off.
const MISSPELT: usize = 6;

/// A column that is used.
pub(crate) struct Use {
    pub meaning: Meaning,
    pub column: usize,
    /// What the user wrote in brackets after its name: a unit, or a format of clock times.
    pub given: Option<String>,
    /// The unit, if the table or the mapping states one.
    pub unit: Option<Unit>,
    pub sign: f64,
    /// Whether the user changed its sign.
    pub is_negated: bool,
}

impl Use {
    fn new((meaning, sign): (Meaning, f64), column: usize) -> Self {
        Self { meaning, column, given: None, unit: None, sign, is_negated: false }
    }
}

/// The columns of a table, by what they mean.
pub(crate) struct Headers {
    pub uses: Vec<Use>,
    /// Those that mean nothing.
    pub unused: Vec<String>,
    pub assumptions: Vec<Assumption>,
}

/// The column with this header or number.
pub(crate) fn column_named(table: &Table, name: &str) -> Result<usize, String> {
    let columns = table.columns();
    let tests: [&dyn Fn(&Column) -> bool; 4] = [
        &|column| column.header == name,
        &|column| column.name == name,
        &|column| plain(&column.name) == plain(name),
        &|column| {
            name.parse::<usize>().is_err()
                && column
                    .endings()
                    .iter()
                    .any(|(lead, unit)| plain(lead) == plain(name) && unit.parse::<Unit>().is_ok())
        },
    ];
    for test in tests {
        match (0..columns.len()).filter(|&column| test(&columns[column])).collect::<Vec<_>>()[..] {
            [] => {}
            [column] => return Ok(column),
            [a, b, ..] => {
                return Err(format!(
                    "columns {} and {} are both called `{name}`; give the number of one",
                    a + 1,
                    b + 1
                ));
            }
        }
    }
    let number = name.parse().ok().filter(|number| (1..=columns.len()).contains(number));
    number.map(|number| number - 1).ok_or_else(|| {
        let headers: Vec<_> = columns.iter().map(|column| column.name.as_str()).collect();
        format!(
            "there is no column `{name}`; use a number from 1, or one of: {}{}",
            headers.join(", "),
            encoding_hint(table)
        )
    })
}

fn encoding_hint(table: &Table) -> &'static str {
    match table.columns().iter().any(|column| column.header.contains(char::REPLACEMENT_CHARACTER)) {
        true => "; the file is not UTF-8, so name its encoding, as in --encoding windows-1252",
        false => "",
    }
}

impl Headers {
    /// Finds the coordinates of a table, and the quantities too if it holds `readings`.
    pub fn read(table: &Table, source: &Source, problem: &Problem, readings: bool) -> Result<Self, Error> {
        let names = Names::new(problem, readings.then_some(source));
        let mut headers = Self { uses: Vec::new(), unused: Vec::new(), assumptions: Vec::new() };
        let found = headers.map(table, source, &names).and_then(|()| match table.has_header() {
            true => headers.recognise(table, source, &names),
            false => headers.place(table, source, &names, readings),
        });
        found.map_err(|message| Error::input(format!("{}: {message}", source.file)))?;
        if readings && !headers.uses.iter().any(|used| matches!(used.meaning, Meaning::Quantity(_))) {
            let unknown = if headers.unused.is_empty() {
                String::new()
            } else {
                format!(" (unknown: {})", headers.unused.join(", "))
            };
            return Err(Error::input(format!(
                "{}: no column holds a quantity of this case{unknown}; name them from {}, or map them with --column NAME=HEADER{}",
                source.file,
                names.list(),
                encoding_hint(table)
            )));
        }
        for used in &mut headers.uses {
            used.unit = column_unit(table, source, &names, used, &mut headers.assumptions)?;
        }
        Ok(headers)
    }

    fn has(&self, meaning: Meaning) -> bool {
        self.uses.iter().any(|used| used.meaning == meaning)
    }

    fn free_columns(&self, table: &Table) -> Vec<usize> {
        (0..table.columns().len()).filter(|&column| self.uses.iter().all(|used| used.column != column)).collect()
    }

    /// Takes the columns that the user chose.
    fn map(&mut self, table: &Table, source: &Source, names: &Names) -> Result<(), String> {
        for (name, text) in source.columns.iter() {
            let (meaning, sign) =
                names.find(name).ok_or_else(|| format!("`{name}` cannot be read; use one of: {}", names.list()))?;
            if self.has(meaning) {
                return Err(format!(
                    "two columns are chosen for `{}`; use one name for it throughout",
                    names.of(meaning)[0]
                ));
            }
            let (is_negated, text) = text.trim().strip_prefix('-').map_or((false, text.trim()), |rest| (true, rest));
            let is_header = table.columns().iter().any(|column| column.header == text);
            let header = if is_header { text.into() } else { Column::named(text).name };
            let given = text[header.len()..].trim_start_matches([' ', '_']).strip_prefix(['(', '[']);
            let given = given.and_then(|rest| rest.strip_suffix([')', ']'])).map(|unit| unit.trim().to_string());
            let found = (meaning, if is_negated { -sign } else { sign });
            self.uses.push(Use { given, is_negated, ..Use::new(found, column_named(table, &header)?) });
        }
        Ok(())
    }

    /// Takes the other columns whose headers mean something.
    fn recognise(&mut self, table: &Table, source: &Source, names: &Names) -> Result<(), String> {
        let (free, is_mapped) = (self.free_columns(table), !self.uses.is_empty());
        let header = |column: usize| &table.columns()[column].header;
        let meant: Vec<_> =
            free.iter().filter_map(|&at| Some(Use::new(names.meant(&table.columns()[at])?, at))).collect();
        let suggested = free.iter().filter(|&&at| meant.iter().all(|used| used.column != at));
        let suggested: Vec<_> = suggested.filter_map(|&at| Some(Use::new(names.suggested(table, at)?, at))).collect();
        let mut passed = Vec::new();
        for (candidates, is_sure) in [(meant, true), (suggested, false)] {
            for first in &candidates {
                if self.has(first.meaning) {
                    continue;
                }
                let mut rivals: Vec<_> = candidates.iter().filter(|other| other.meaning == first.meaning).collect();
                // A column of dates and that of their times of day are one.
                rivals.dedup_by(|a, b| {
                    table.is_dates(a.column) && table.date_columns(a.column) == table.date_columns(b.column)
                });
                // A start is for dates, and without one only elapsed times can be used.
                let suits = |used: &&Use| table.is_dates(used.column) == source.start.is_some();
                if rivals.len() > 1
                    && first.meaning == Meaning::Axis(TIME)
                    && rivals.iter().copied().filter(suits).count() == 1
                {
                    rivals.retain(suits);
                    self.assumptions.push(
                        Assumed::Columns
                            .of(&source.file, format!("`t` is read from the column `{}`", header(rivals[0].column))),
                    );
                }
                match rivals[..] {
                    [only] => self.uses.push(Use::new((only.meaning, only.sign), only.column)),
                    [a, b, ..] if is_sure => {
                        let (name, [one, other]) = (names.of(a.meaning)[0], [a.column, b.column].map(header));
                        return Err(format!(
                            "the columns `{one}` and `{other}` mean the same; choose one with --column {name}={} or --column {name}={}",
                            a.column + 1,
                            b.column + 1
                        ));
                    }
                    _ => {}
                }
            }
            passed.extend(
                candidates.iter().filter(|used| is_sure || table.is_dates(used.column)).map(|used| used.column),
            );
        }
        let unused = self.free_columns(table).into_iter().filter(|column| !passed.contains(column));
        self.unused = unused.map(|column| table.columns()[column].name.clone()).collect();

        for header in self.unused.iter().filter(|header| !is_mapped && header.len() >= MISSPELT) {
            let close = |entry: &&Name| {
                matches!(entry.1, Meaning::Quantity(_))
                    && !self.has(entry.1)
                    && strsim::damerau_levenshtein(&plain(header), &entry.0) == 1
            };
            if let Some((name, ..)) = names.all.iter().find(close) {
                return Err(format!(
                    "the column `{header}` is unknown; did you mean `{name}`? Correct it, or give it a different name"
                ));
            }
        }
        Ok(())
    }

    /// Takes the other columns of a table with no header, if they can mean only one thing: the
    /// coordinates in their order, then one quantity.
    fn place(&mut self, table: &Table, source: &Source, names: &Names, readings: bool) -> Result<(), String> {
        let (problem, free) = (names.problem, self.free_columns(table));
        let open = |axes: &[usize]| -> Vec<_> {
            let open = axes.iter().filter(|&&axis| source.at.get(&problem.axes.name(axis)).is_none());
            open.map(|&axis| Meaning::Axis(axis)).collect()
        };
        let has_quantity = self.uses.iter().any(|used| matches!(used.meaning, Meaning::Quantity(_)));
        let quantities = problem.quantities.iter().enumerate();
        let quantities =
            quantities.filter(
                |(index, quantity)| if has_quantity { self.has(Meaning::Quantity(*index)) } else { quantity.primary },
            );
        let mut layouts: Vec<_> = match readings {
            false => vec![open(&problem.axes.present())],
            true => quantities
                .map(|(index, quantity)| [open(&quantity.axes), vec![Meaning::Quantity(index)]].concat())
                .collect(),
        };
        layouts.iter_mut().for_each(|layout| layout.retain(|&meaning| !self.has(meaning)));
        layouts.retain(|layout| layout.len() == free.len());
        // Time is written first as often as last.
        let is_doubtful = |layout: &[Meaning]| {
            let axes = layout.iter().filter(|meaning| matches!(meaning, Meaning::Axis(_))).count();
            readings && layout.contains(&Meaning::Axis(TIME)) && axes > 1
        };
        match &layouts[..] {
            [layout] if !layout.is_empty() && !is_doubtful(layout) => {
                let said = layout
                    .iter()
                    .zip(&free)
                    .map(|(&meaning, at)| format!("column {} as `{}`", at + 1, names.of(meaning)[0]));
                let text = format!("it has no header, and is read with {}", said.collect::<Vec<_>>().join(", "));
                self.assumptions.push(Assumed::Columns.of(&source.file, text));
                self.uses.extend(layout.iter().zip(free).map(|(&meaning, column)| Use::new((meaning, 1.0), column)));
                Ok(())
            }
            _ if !self.uses.is_empty() => Ok(()),
            _ => Err(format!(
                "no header says what its columns are; add one, or give --column 'NAME=NUMBER (UNIT)' for those of {}",
                names.list()
            )),
        }
    }
}
