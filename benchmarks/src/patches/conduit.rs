//! The main job at field scale, over many draws of its readings.

use ndarray::Array2;
use porepinn::Job;
use porepinn::io::Columns;
use porepinn::physics::geometry::stream;
use porepinn::physics::{Built, Case};
use rand::RngExt;
use serde_json::json;

use crate::examples::example;
use crate::harness::statistics::{greatest, median};
use crate::harness::{Findings, Result, Runner};

const METHOD: &str = "Each draw reads the closed form of examples/conduit.ron at new random points, with noise of 1% of \
    each quantity's variation, which the solver is not told. Draw 0 is examples/conduit.csv. Bands are 95%, and are \
    judged at 2000 points of each field. Their width is the RMS half-width over the RMS error.";

/// The quantities that are read, and how often.
const READ: [(&str, usize); 3] = [("u", 100), ("p_fracture", 140), ("p_matrix", 60)];

const FIELDS: [&str; 4] = ["u", "v", "p_fracture", "p_matrix"];

const NOISE: f64 = 0.01;

fn rms(values: impl Iterator<Item = f64> + Clone) -> f64 {
    (values.clone().map(|value| value * value).sum::<f64>() / values.count() as f64).sqrt()
}

fn readings(Built { problem, truth }: &Built, draw: u64) -> Result<Columns> {
    let (mut rng, mut columns) = (stream(draw, 0), Columns::default());
    for (name, count) in READ {
        let (low, high) = problem.bounds(problem.quantities[problem.quantity(name)?].parts[0].0);
        let mut place = |axis: usize| (1e4 * rng.random_range(low[axis]..high[axis])).round() / 1e4;
        let points: Vec<_> = (0..count).map(|_| [place(0), place(1), 0.0, 0.0]).collect();
        let values = truth.values(name, &points).ok_or("the case has no solution")?;
        let mean = values.iter().sum::<f64>() / count as f64;
        let sigma = NOISE * rms(values.iter().map(|value| value - mean));
        for (point, value) in points.iter().zip(values) {
            let noisy = value + sigma * rng.sample::<f64, _>(rand_distr::StandardNormal);
            columns.push([
                ("x".into(), point[0]),
                ("y".into(), point[1]),
                (name.into(), format!("{noisy:.6e}").parse()?),
            ]);
        }
    }
    Ok(columns)
}

pub fn run(runner: &Runner, draws: u64) -> Result {
    let (mut findings, case) = (
        Findings::new("A conduit in fractured rock", METHOD),
        Case { observations: Vec::new(), ..example("conduit")? },
    );
    let (built, mut all) = (case.build()?, Vec::new());
    for draw in 0..draws {
        let table = runner.table(&format!("conduit-{draw}"), &readings(&built, draw)?)?;
        let run = Job::parse("conduit", &case.to_ron())?.observations(table).solve()?;
        let (mut covered, mut widths) = (Vec::new(), Vec::new());
        for name in FIELDS {
            let points = built.problem.scatter(&built.problem.quantities[built.problem.quantity(name)?], 2000);
            let array = Array2::from_shape_fn((points.len(), 2), |(row, axis)| points[row][axis]);
            let (truth, fit) = (built.truth.values(name, &points).unwrap_or_default(), run.values(name, array.view())?);
            let (errors, bands) = (
                fit.iter().zip(&truth).map(|(fit, truth)| (fit - truth).abs()),
                run.deviations(name, array.view())?.ok_or("there are no bands")?,
            );
            covered.push(
                errors.clone().zip(&bands).filter(|(error, sd)| *error <= 1.96 * **sd).count() as f64
                    / points.len() as f64,
            );
            widths.push(1.96 * rms(bands.iter().copied()) / rms(errors));
        }
        let inflow = built.truth.values("u", &[[0.0, 0.05, 0.0, 0.0]]).unwrap_or_default()[0] * 0.1 * 2.0 / 3.0;
        let imbalance = (run.values("mass_balance", Array2::zeros((1, 0)).view())?[0] / inflow).abs();
        let velocity = run
            .scores()
            .iter()
            .find(|score| score.name == "velocity")
            .map_or(f64::NAN, |score| score.errors.relative_l2);
        let row = json!({
            "draw": draw, "status": run.solution.status.name(), "velocity": velocity, "imbalance over inflow": imbalance,
            "covered": covered.iter().sum::<f64>() / covered.len() as f64, "width": median(widths.iter().copied()), "seconds": run.solution.seconds,
        });
        findings.row("Draws", row);
        findings.require(format!("draw {draw} converges"), run.solution.status.is_success());
        all.push((velocity, imbalance, covered, widths));
    }
    findings.at_most("relative L2 of velocity, worst draw", greatest(all.iter().map(|draw| draw.0)), 0.02);
    findings.at_most("imbalance over inflow, worst draw", greatest(all.iter().map(|draw| draw.1)), 1e-3);
    for (field, name) in FIELDS.into_iter().enumerate() {
        findings.at_least(
            format!("{name}: share of points in the band"),
            all.iter().map(|draw| draw.2[field]).sum::<f64>() / all.len() as f64,
            0.85,
        );
        findings.at_most(format!("{name}: median width"), median(all.iter().map(|draw| draw.3[field])), 5.0);
    }
    findings.publish(&runner.folder)
}
