//! Every model in the repository is registered, and conforms.

use std::fs::read_dir;
use std::path::{Path, PathBuf};

use porepinn_all as _;

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path())
}

#[test]
fn conforms() {
    porepinn_conformance::check_all();
}

#[test]
fn every_folder_and_case_is_registered() {
    let own = Path::new(env!("CARGO_MANIFEST_DIR"));
    for folder in entries(own.parent().unwrap()).filter(|path| path.is_dir() && path != own) {
        let is_case = |path: &PathBuf| path.extension().is_some_and(|extension| extension == "ron");
        let cases: Vec<_> = entries(&folder.join("cases")).filter(is_case).collect();
        assert!(!cases.is_empty(), "{} has no cases/*.ron", folder.display());
        for case in cases {
            assert!(
                porepinn_physics::built_in(case.file_stem().unwrap().to_str().unwrap()).is_ok(),
                "{} is not registered; name its crate in problems/all, and the case in its model's `cases`",
                case.display()
            );
        }
    }
}
