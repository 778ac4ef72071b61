//! A new model crate, made from the templates and registered.

use std::fs::{create_dir_all, read_to_string, write};

use porepinn::physics::{built_in, models};

use crate::{Result, path};

const LONGEST_NAME: usize = 40;

/// Each file of the crate, and its contents.
const TEMPLATES: [(&str, &str); 4] = [
    ("Cargo.toml", include_str!("../templates/manifest.toml")),
    ("cases/MODEL-NAME.ron", include_str!("../templates/case.ron")),
    ("src/lib.rs", include_str!("../templates/lib.rs")),
    ("tests/model.rs", include_str!("../templates/test.rs")),
];

/// Each file that names the models, what marks its lines that do, and the line to add.
const REGISTERS: [(&str, &str, &str); 3] = [
    ("Cargo.toml", "\"problems/", "porepinn-MODEL-NAME = { path = \"problems/MODEL-NAME\", version = \"VERSION\" }"),
    ("problems/all/Cargo.toml", "porepinn-", "porepinn-MODEL-NAME.workspace = true"),
    ("problems/all/src/lib.rs", "use porepinn_", "use porepinn_MODEL_NAME as _;"),
];

fn check(name: &str) -> Result {
    let is_word = |word: &str| !word.is_empty() && word.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit());
    if !(name.starts_with(|c: char| c.is_ascii_lowercase()) && name.split('-').all(is_word))
        || name.len() > LONGEST_NAME
    {
        let expected = format!("up to {LONGEST_NAME} lower-case letters, digits and single hyphens");
        return Err(format!("`{name}` cannot name a model; use {expected}, as in leaky-aquifer").into());
    }
    let is_taken = path("problems").join(name).exists()
        || read_to_string(path("Cargo.lock"))?.contains(&format!("name = \"porepinn-{name}\""))
        || models()?.iter().any(|model| model.name == name)
        || built_in(name).is_ok();
    if is_taken {
        Err(format!("a crate, model or case is called `{name}` already; choose another name").into())
    } else {
        Ok(())
    }
}

/// Adds a line, in alphabetical order, to the first run of `porepinn` lines that have this mark.
fn insert(text: &str, mark: &str, line: &str) -> Option<String> {
    let mut lines: Vec<_> = text.lines().collect();
    let is_marked = |own: &&str| own.trim_start_matches("use ").starts_with("porepinn") && own.contains(mark);
    let first = lines.iter().position(is_marked)?;
    let before = lines[first..].iter().take_while(|own| is_marked(own) && **own < line).count();
    lines.insert(first + before, line);
    Some(lines.join("\n") + "\n")
}

pub fn run(name: &str) -> Result {
    check(name)?;
    let fill = |text: &str| {
        let text = text.replace("VERSION", env!("CARGO_PKG_VERSION"));
        text.replace("MODEL-NAME", name).replace("MODEL_NAME", &name.replace('-', "_"))
    };
    let mut files = Vec::from(TEMPLATES.map(|(file, text)| (format!("problems/{name}/{}", fill(file)), fill(text))));
    for (file, mark, line) in REGISTERS {
        let text = insert(&read_to_string(path(file))?, mark, &fill(line));
        files.push((file.into(), text.ok_or_else(|| format!("{file} has no list of models to add to"))?));
    }
    for (file, text) in files {
        path(&file).parent().map_or(Ok(()), create_dir_all)?;
        write(path(&file), text)?;
        println!("wrote {file}");
    }
    println!("\nState your equations in problems/{name}/src/lib.rs, then:");
    println!(
        "  cargo test --release --package porepinn-{name}\n  cargo run --release --package porepinn -- run {name}"
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bad_and_taken_names_are_refused() {
        for name in ["", "Soil", "a_b", "a--b", "a-", "3d", "../up", "all", "solver", "terzaghi", "dual-porosity-uc"] {
            assert!(check(name).is_err(), "{name}");
        }
        assert!(check("a-name-that-is-free-2").is_ok());
    }

    #[test]
    fn every_register_takes_a_line() {
        for (file, mark, line) in REGISTERS {
            assert!(insert(&read_to_string(path(file)).unwrap(), mark, line).is_some(), "{file}");
        }
        let text = "[a]\nporepinn-b\nporepinn-d\n\n[b]\nporepinn-a\n";
        assert_eq!(insert(text, "", "porepinn-c").unwrap(), text.replace("-b\n", "-b\nporepinn-c\n"));
    }
}
