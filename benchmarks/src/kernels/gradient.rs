//! The speed of an Adam step.

use porepinn::Job;
use porepinn::physics::geometry::stream;
use porepinn::report::{Axis, Series, Style};
use porepinn::solver::{Control, Observer, Progress};
use porepinn_network::{Activation, Architecture, Channels, Level, Pass, Reach, Slopes, TILE};
use serde_json::json;

use super::{SPEED_UP, rate, solve};
use crate::harness::statistics::{median, time};
use crate::harness::{Findings, Result};

/// The published consolidation set-up carries u, u_z and u_zz - u_t at 10,000 points, and u at 2103.
const CONSOLIDATION_ROWS: usize = 3 * 10_000 + 2103;

/// Notes when each step ends, and stops the solve once it has enough.
struct Stopwatch(Vec<f64>);

impl Observer for Stopwatch {
    fn step(&mut self, progress: &Progress) -> Control {
        self.0.push(progress.seconds);
        if self.0.len() > 5 && progress.seconds > self.0[0] + 2.0 { Control::Interrupt } else { Control::Continue }
    }
}

/// The median seconds of a step.
fn step(case: &str, settings: &str, threads: usize) -> Result<f64> {
    let mut stopwatch = Stopwatch(Vec::new());
    solve(Job::open(case)?, settings, threads, &mut stopwatch)?;
    Ok(median(stopwatch.0.windows(2).map(|ends| ends[1] - ends[0])))
}

/// The seconds of one Adam step of the published consolidation set-up.
pub fn published_step(threads: usize) -> Result<f64> {
    step("large-strain", "recipe=l-laaf", threads)
}

/// The operations in a network of two inputs, for so many points times the channels that each
/// carries. A weight takes a multiplication and an addition forward, and two of each backward.
fn flops(depth: usize, width: usize, outputs: usize, rows: usize) -> f64 {
    (6 * width * (2 + (depth - 1) * width + outputs) * rows) as f64
}

fn dann_flops() -> f64 {
    // The outputs of velocity, p, p_fracture and p_matrix, and their channels at the 4000 points of a
    // region, at the 800 of the interface and at the 800 readings.
    let networks = [(2, [4, 3, 1]), (1, [3, 1, 0]), (1, [4, 3, 1]), (1, [4, 3, 1])];
    let each = |(outputs, [inside, interface, read]): (_, [usize; 3])| {
        flops(3, 32, outputs, 4000 * inside + 800 * (interface + read))
    };
    networks.map(each).iter().sum()
}

pub fn shares(findings: &mut Findings, peak: f64) -> Result {
    let mut record = |name: &str, flops: f64, seconds: f64, least: f64| {
        let share = rate(flops, seconds) / peak;
        let row = json!({
            "step": name, "GFLOP": flops / 1e9, "ms": 1e3 * seconds, "GFLOP/s": rate(flops, seconds), "share": share,
        });
        findings.row("One Adam step", row);
        findings.at_least(format!("{name}: share of the peak"), share, least);
        share
    };
    record("L-LAAF as published", flops(5, 50, 1, CONSOLIDATION_ROWS), published_step(1)?, 0.55);
    record("DANN as published", dann_flops(), step("dual-porosity-uc", "recipe=dann", 1)?, 0.55);
    let mut shares = Vec::new();
    for width in [16, 20, 32, 50, 128] {
        let seconds = step("large-strain", &format!("recipe=plain hidden=5x{width}"), 1)?;
        let share = record(&format!("width {width}"), flops(5, width, 1, CONSOLIDATION_ROWS), seconds, 0.4);
        shares.push((width as f64, share));
    }
    let series = [Style::Line, Style::Dots].map(|style| Series::new("", style, shares.clone()));
    findings.chart("An Adam step against the peak", Axis::log("width"), Axis::linear("share of the peak"), series);
    Ok(())
}

/// The published network's forward and reverse pass, on each instruction set that the machine has.
pub fn levels(findings: &mut Findings, peak: f64) -> Result {
    const TILES: usize = 20;
    let network = Architecture {
        inputs: 2,
        hidden: vec![50; 5],
        outputs: 1,
        activation: Activation::Tanh,
        slopes: Slopes::Layer,
    };
    let (channels, weights) = (Channels { first: 1, second: vec![vec![(0, 0)]] }, network.xavier(&mut stream(0, 0)));
    let mut gradient = vec![0.0; weights.len()];
    for level in Level::available() {
        let mut pass = Pass::with_level(&network, &channels, level);
        for (input, channel) in [(0, 0), (1, 0), (0, 1), (1, 2)] {
            *pass.input_mut(input, channel) = [0.5; TILE];
        }
        let seconds = time(21, || {
            for _ in 0..TILES {
                pass.forward(&weights, Reach::Shape);
                (0..channels.count()).for_each(|channel| *pass.seed_mut(0, channel) = [1.0; TILE]);
                pass.backward(&weights, &mut gradient);
            }
            Ok(())
        })?;
        let rate = rate(flops(5, 50, 1, TILES * TILE * channels.count()), seconds);
        let row = json!({"instructions": level.name(), "GFLOP/s": rate, "share": rate / peak});
        findings.row("A forward and reverse pass of the L-LAAF network", row);
    }
    Ok(())
}

pub fn scaling(findings: &mut Findings) -> Result {
    findings.at_least("Adam step: two threads against one", published_step(1)? / published_step(2)?, SPEED_UP);
    let sized = |count: usize| {
        let edge = count / 10;
        step("large-strain", &format!("recipe=l-laaf points={count} boundary_points={edge} initial_points={edge}"), 1)
    };
    findings.at_most("Adam step: time for ten times the points", sized(32_000)? / sized(3200)?, 11.0);
    Ok(())
}
