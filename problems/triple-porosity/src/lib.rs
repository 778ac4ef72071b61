//! Steady free flow over rock with fractures, microfractures and a matrix.

use porepinn_physics::flow::CoupledFlow;
use porepinn_physics::{Builder, Error, Model, case, inventory};

fn build(model: &Builder) -> Result<(), Error> {
    let flow = CoupledFlow::new(model, None)?;
    let [fracture, micro, matrix] = ["fracture", "microfracture", "matrix"].map(|name| flow.continuum(name));
    let into_micro = flow.exchange(model.positive("fracture_shape_factor", "1 /m2"), fracture, micro);
    let into_matrix = flow.exchange(model.positive("shape_factor", "1 /m2"), micro, matrix);
    flow.balance(fracture, into_micro);
    flow.balance(micro, into_matrix - into_micro);
    flow.balance(matrix, -into_matrix);
    flow.couple(fracture, &[micro, matrix])
}

inventory::submit! {
    Model {
        name: "triple-porosity",
        summary: "Navier-Stokes flow over rock with fractures, microfractures and a matrix",
        build,
        cases: &[case!("triple-porosity-uc"), case!("triple-porosity-3d")],
    }
}
