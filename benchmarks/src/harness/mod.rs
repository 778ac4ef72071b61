//! What every benchmark shares: running porepinn, reading its results, and writing a page.

mod findings;
mod machine;
mod outcome;
mod runner;
pub mod statistics;
pub mod workspace;

use std::hash::{DefaultHasher, Hash, Hasher};

pub use findings::Findings;
pub use outcome::{Outcome, number};
pub use runner::{Request, Runner};

/// The result of a task, whose error is a message for whoever ran it.
pub type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Seeds, written as `3` or as `0..2` with both ends included.
pub type Seeds = std::ops::RangeInclusive<u64>;

pub fn seeds(text: &str) -> Result<Seeds> {
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    let seeds = first.parse()?..=last.parse()?;
    if seeds.is_empty() { Err("give the first seed before the last".into()) } else { Ok(seeds) }
}

/// The items whose names are wanted, or all of them if none is.
pub fn select<T>(items: Vec<T>, wanted: &[String], name: impl Fn(&T) -> &str) -> Result<Vec<T>> {
    let known: Vec<_> = items.iter().map(&name).collect();
    if let Some(unknown) = wanted.iter().find(|wanted| !known.contains(&wanted.as_str())) {
        return Err(format!("`{unknown}` is unknown; choose from {}", known.join(", ")).into());
    }
    Ok(items.into_iter().filter(|item| wanted.is_empty() || wanted.iter().any(|own| own == name(item))).collect())
}

/// A short text that changes when `value` does.
pub fn fingerprint(value: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn seeds_include_both_ends() {
        assert_eq!([seeds("0..2").unwrap(), seeds("7").unwrap()], [0..=2, 7..=7]);
        assert!(seeds("2..1").is_err() && seeds("a").is_err());
    }

    #[test]
    fn an_unknown_name_selects_nothing() {
        let choose = |wanted: &[String]| select(vec!["a", "b"], wanted, |name| name);
        assert_eq!([choose(&[]).unwrap(), choose(&["b".into()]).unwrap()], [vec!["a", "b"], vec!["b"]]);
        assert!(choose(&["c".into()]).is_err());
    }
}
