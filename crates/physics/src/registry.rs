//! Every model that is linked into the program.

use crate::{Builder, Error};

/// A family of problems: fields, parameters and equations. Register one with
/// `inventory::submit!`.
#[derive(Debug)]
pub struct Model {
    /// The name that case files use.
    pub name: &'static str,
    /// One line for listings.
    pub summary: &'static str,
    /// States the model.
    pub build: fn(&Builder) -> Result<(), Error>,
    /// The cases that ship with it.
    pub cases: &'static [BuiltIn],
}

/// A case file embedded in the program.
#[derive(Debug)]
pub struct BuiltIn {
    /// The name that users run it by.
    pub name: &'static str,
    /// The case, in RON.
    pub text: &'static str,
    /// The names and contents of the tables that it refers to.
    pub files: &'static [(&'static str, &'static str)],
}

/// Embeds `cases/NAME.ron` of the calling crate, and any tables beside it, as a [`BuiltIn`].
#[macro_export]
macro_rules! case {
    ($name:literal $(, $file:literal)*) => {
        $crate::BuiltIn {
            name: $name,
            text: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/cases/", $name, ".ron")),
            files: &[$(($file, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/cases/", $file)))),*],
        }
    };
}

inventory::collect!(Model);

/// The registered models, by name.
pub fn models() -> Result<Vec<&'static Model>, Error> {
    sorted(inventory::iter::<Model>().collect(), "model", |model| model.name)
}

/// The cases of all registered models, by name.
pub fn built_in_cases() -> Result<Vec<&'static BuiltIn>, Error> {
    let cases = models()?.into_iter().flat_map(|model| model.cases);
    sorted(cases.collect(), "case", |case| case.name)
}

/// The built-in case of this name.
pub fn built_in(name: &str) -> Result<&'static BuiltIn, Error> {
    find(built_in_cases()?, "case", name, |case| case.name)
}

pub(crate) fn model(name: &str) -> Result<&'static Model, Error> {
    find(models()?, "model", name, |model| model.name)
}

fn find<T: Copy>(all: Vec<T>, what: &str, wanted: &str, name: fn(T) -> &'static str) -> Result<T, Error> {
    let found = all.iter().copied().find(|&item| name(item) == wanted);
    found.ok_or_else(|| Error::unknown(what, wanted, all.into_iter().map(name)))
}

fn sorted<T: Copy>(mut all: Vec<T>, what: &str, name: fn(T) -> &'static str) -> Result<Vec<T>, Error> {
    all.sort_by_key(|&item| name(item));
    match all.windows(2).find(|pair| name(pair[0]) == name(pair[1])) {
        Some(pair) => {
            Err(Error::new(format!("the {what} `{}` is registered twice; rename one of them", name(pair[0]))))
        }
        None => Ok(all),
    }
}
