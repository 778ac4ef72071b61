//! Steady Darcy-Brinkman-Forchheimer flow through a coarse porous medium:
//!
//! -(ν_e/ε) Δu + (ν/K) u + (C_F/√K) |u| u + ∇p = f, ∇·u = 0.

use porepinn_physics::flow::incompressible;
use porepinn_physics::{Builder, Error, Expr, Model, case, inventory};

fn build(model: &Builder) -> Result<(), Error> {
    let dimension = model.space("m")?.len();
    let ground = model.region("ground")?;
    let (nu, nu_effective) = (model.positive("nu", "1 m2/s"), model.positive("nu_effective", "1 m2/s"));
    let porosity = model.bounded("porosity", "0.5", 1e-6, 1.0);
    let permeability = model.positive("permeability", "1 m2");
    let forchheimer = model.bounded("forchheimer", "0", 0.0, f64::INFINITY);
    let (velocity, pressure) = incompressible(ground, dimension);
    let speed = Expr::dot(&velocity, &velocity).sqrt();
    let drag = nu / permeability + forchheimer / permeability.sqrt() * speed;
    for (axis, (&component, name)) in velocity.iter().zip(["x", "y", "z"]).enumerate() {
        let stress: Vec<_> =
            component.gradient(dimension).iter().map(|&slope| nu_effective / porosity * slope).collect();
        let force = model.parameter(&format!("force_{name}"), "0 m/s2");
        let residual = drag * component - Expr::divergence(&stress) + pressure.along(axis) - force;
        ground.equation(&format!("momentum {name}"), residual);
    }
    Ok(())
}

inventory::submit! {
    Model {
        name: "brinkman-forchheimer",
        summary: "Porous flow with viscous shear and inertial drag",
        build,
        cases: &[case!("brinkman-channel"), case!("brinkman-forchheimer")],
    }
}
