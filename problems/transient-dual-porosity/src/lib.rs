//! Time-dependent free flow over rock with fractures and a matrix.

use porepinn_physics::flow::CoupledFlow;
use porepinn_physics::{Builder, Error, Model, case, inventory};

fn build(model: &Builder) -> Result<(), Error> {
    CoupledFlow::new(model, Some(model.time("s", 1.0)))?.dual_porosity()
}

inventory::submit! {
    Model {
        name: "transient-dual-porosity",
        summary: "Time-dependent Navier-Stokes flow over rock with fractures and a matrix",
        build,
        cases: &[case!("transient-dual-porosity"), case!("transient-dual-porosity-uc")],
    }
}
