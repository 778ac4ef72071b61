//! Steady flow in an aquifer that leaks through its cover: -∇·(T ∇h) + h/c = 0.

use porepinn_physics::{Builder, Error, Expr, Model, case, inventory};

fn build(model: &Builder) -> Result<(), Error> {
    let dimension = model.space("m")?.len();
    let ground = model.region("ground")?;
    let transmissivity = model.positive("transmissivity", "10 m2/d");
    let resistance = model.positive("resistance", "250 d");
    let head = ground.field("h", "m");
    let flux: Vec<_> = head.gradient(dimension).iter().map(|&slope| -transmissivity * slope).collect();
    ground.equation("mass", Expr::divergence(&flux) + head / resistance);
    Ok(())
}

inventory::submit! {
    Model {
        name: "MODEL-NAME",
        summary: "Steady flow in a leaky aquifer",
        build,
        cases: &[case!("MODEL-NAME")],
    }
}
