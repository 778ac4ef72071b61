//! Steady free flow over rock with fractures and a matrix.

use porepinn_physics::flow::CoupledFlow;
use porepinn_physics::{Builder, Error, Model, case, inventory};

fn build(model: &Builder) -> Result<(), Error> {
    CoupledFlow::new(model, None)?.dual_porosity()
}

inventory::submit! {
    Model {
        name: "dual-porosity",
        summary: "Navier-Stokes flow over rock with fractures and a matrix",
        build,
        cases: &[
            case!("dual-porosity-uc"),
            case!("dual-porosity-holed"),
            case!("dual-porosity-observed"),
            case!("dual-porosity-cavity", "cavity-fem/free_flow.csv", "cavity-fem/porous.csv"),
            case!("dual-porosity-cavity-uc", "cavity-fem/free_flow.csv", "cavity-fem/porous.csv"),
        ],
    }
}
