//! Each crate knows only what it is allowed to.

use std::process::Command;

use serde_json::Value;

use crate::desk::ROOT;

/// What each crate may depend on, besides whatever those may.
const ALLOWED: [(&str, &[&str]); 14] = [
    ("expr", &[]),
    ("geometry", &[]),
    ("network", &[]),
    ("optim", &[]),
    ("units", &[]),
    ("table", &["units"]),
    ("physics", &["expr", "geometry", "units"]),
    ("loss", &["physics", "network"]),
    ("space", &["physics", "optim"]),
    ("solver", &["loss", "space"]),
    ("io", &["physics", "solver", "table"]),
    ("report", &["physics", "solver"]),
    ("conformance", &["physics"]),
    ("porepinn", &["io", "report", "all"]),
];

fn may_use(user: &str, used: &str) -> bool {
    let direct = ALLOWED.iter().filter(|entry| entry.0 == user).flat_map(|entry| entry.1);
    user == used || direct.into_iter().any(|next| may_use(next, used))
}

fn short(name: &Value) -> &str {
    name.as_str().unwrap().trim_start_matches("porepinn-")
}

#[test]
fn each_crate_depends_only_on_what_is_allowed() {
    let arguments = ["metadata", "--no-deps", "--offline", "--format-version", "1"];
    let output = Command::new(env!("CARGO")).args(arguments).current_dir(ROOT).output().unwrap();
    let metadata: Value = serde_json::from_slice(&output.stdout).unwrap();
    let packages = metadata["packages"].as_array().unwrap();
    let is_in = |path: &Value, folder: &str| {
        let prefix = format!("{}/{folder}/", metadata["workspace_root"].as_str().unwrap());
        path.as_str().is_some_and(|path| path.starts_with(&prefix))
    };
    let crates = packages.iter().filter(|package| is_in(&package["manifest_path"], "crates"));
    let (mut found, mut listed): (Vec<_>, _) =
        (crates.map(|package| short(&package["name"])).collect(), ALLOWED.map(|entry| entry.0));
    found.sort_unstable();
    listed.sort_unstable();
    assert_eq!(found, listed);

    for package in packages {
        let (user, is_model) = (short(&package["name"]), is_in(&package["manifest_path"], "problems"));
        for dependency in package["dependencies"].as_array().unwrap().iter().filter(|it| it["path"].is_string()) {
            let (used, for_tests) = (short(&dependency["name"]), dependency["kind"] == "dev");
            let allowed = match is_model {
                true if user == "all" && is_in(&dependency["path"], "problems") => true,
                // A model whose tests linked the registry would be registered twice.
                true if for_tests => !may_use(used, "all"),
                true => may_use("physics", used),
                false => for_tests || !listed.contains(&user) || may_use(user, used),
            };
            assert!(allowed, "{user} may not depend on {used}");
        }
    }
}
