//! The whole command line, in a crate that adds a model of its own.

use porepinn::physics::{Builder, BuiltIn, Error, Model, Shape, inventory};

/// Steady flow in a leaky aquifer, whose head is exp(-x/leakage).
fn build(model: &Builder) -> Result<(), Error> {
    let x = model.axis('x', "m");
    let aquifer = model.region_or("aquifer", Shape::interval(0.0, 1.0))?;
    let (head, leakage) = (aquifer.field("head", "m"), model.positive("leakage", "1 m"));
    aquifer.equation("balance", head.d(x).d(x) - head / leakage.powi(2));
    aquifer.condition("left", "river", head - model.parameter("stage", "1 m"));
    aquifer.condition("right", "far field", head.d(x) + head / leakage);
    Ok(())
}

inventory::submit! {
    Model {
        name: "leaky-aquifer",
        summary: "Steady flow in a leaky aquifer",
        build,
        cases: &[BuiltIn { name: "riverbank", text: r#"(model: "leaky-aquifer")"#, files: &[] }],
    }
}

fn main() -> std::process::ExitCode {
    porepinn::cli::main()
}
