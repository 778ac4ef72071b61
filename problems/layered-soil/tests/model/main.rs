//! The model against published values, closed forms and finite differences.

mod common;
mod differences;
mod fits;
mod published;
mod refusals;
mod stepped;

#[test]
fn conforms() {
    porepinn_conformance::check_all();
    let options = "options: (top: Continuous, bottom: Closed, drains: (grid: Square, spacing: 1.2))";
    let case = common::soil(&format!(r#"{options}, parameters: {{"creep": 1e-4, "offset": 0.01}}"#));
    assert_eq!(porepinn_conformance::check(&case), Ok(()));
}
