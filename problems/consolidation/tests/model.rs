//! The conformance suite, and the references against an independent spectral solution.

use porepinn_conformance::{case, check, check_all};
use porepinn_consolidation as _;
use porepinn_physics::Case;

#[test]
fn conforms() {
    check_all();
}

#[test]
fn the_references_match_the_spectral_solution() {
    let points = [[0.5, 0.0, 0.0, 0.2], [0.25, 0.0, 0.0, 0.05], [0.9, 0.0, 0.0, 0.6]];
    for (name, expected) in [
        ("large-strain", [0.806751381545, 0.976819175479, 0.211956269228]),
        ("nonlinear-consolidation", [0.791921031251, 0.958437700893, 0.313414966260]),
    ] {
        let found = case(name).build().unwrap().truth.values("u", &points).unwrap();
        assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-10), "{name}: {found:?}");
    }
}

#[test]
fn every_kind_of_face_conforms() {
    for faces in ["top: Drained, bottom: Drained", "top: Drained, bottom: Closed", "top: Closed", "bottom: Drained"] {
        let case = Case::parse(&format!(r#"(model: "large-strain-soil", options: ({faces}))"#)).unwrap();
        assert_eq!(check(&case), Ok(()), "{faces}");
    }
}
