//! The conformance suite: units, derivatives and the known solution, for random parameters.

use porepinn_MODEL_NAME as _;

#[test]
fn conforms() {
    porepinn_conformance::check_all();
}
