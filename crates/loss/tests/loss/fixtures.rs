//! Small problems with random networks.

use std::sync::Arc;

use porepinn_loss::{Loss, Networks, Scale};
use porepinn_network::{Activation, Architecture, Slopes, TILE};
use porepinn_physics::geometry::{Sampler, Sequence, stream};
use porepinn_physics::{
    Builder, Case, Collocation, Error, Inputs, Model, NetworkSpec, Point, Problem, Sample, Shape, TIME, Tap, inventory,
};

/// Two regions, a vector, a Laplacian, a mixed derivative, an interface and a periodic place.
pub const PLATES: &str = r#"(
    regions: {"a": Box(x: (0, 1), y: (0, 1)), "b": Box(x: (0, 1), y: (1, 3))},
    fields: {"a": ["velocity(u, v)", "c"], "b": ["c"]},
    parameters: {"nu": 0.3, "fixed": 2, "rate": 1.5},
    fit: {"nu": (), "rate": ()},
    equations: {
        "a": ["advect(velocity, velocity) = nu*laplacian(velocity)", "dxy(c) + fixed*dxx(c) = exp(rate*c)*dyy(u)"],
        "b": ["div((1 + c^2)*grad(c)) = rate"],
    },
    conditions: {
        "interface(a, b)": ["nu*dn(a.c) = dn(b.c)", "u = 1"],
        "periodic(b.left, b.right)": ["rate*c^2 + dx(c)"],
        "point(0.5, 0.5)": ["c = nu"],
    },
    outputs: {"flux": "-nu*dy(c)"},
    exact: {"u": "x*y", "v": "sin(x)", "a.c": "y^2", "b.c": "x + y"},
)"#;

/// Trial functions, fitted parameters in the networks' inputs, and a sum over two regions.
pub const LAYERS: &str = r#"(model: "layers", fit: {"spread": (), "load": ()})"#;

/// A coefficient to recover, with its prior.
pub const UNKNOWN: &str = r#"(
    regions: {"a": Disc(centre: (0, 0), radius: 1)},
    fields: {"a": ["p"]},
    unknowns: {"k": (guess: 2)},
    equations: {"a": ["div(k*grad(p)) = 0"]},
    conditions: {"boundary": ["k*dn(p) = nx"]},
)"#;

/// Rates that can share a channel with second derivatives, and rates that cannot.
pub const RODS: &str = r#"(
    regions: {"a": Interval(0, 1), "b": Interval(1, 2), "c": Interval(2, 3)},
    time: (0, 1),
    fields: {"a": ["heat"], "b": ["heat"], "c": ["heat"]},
    parameters: {"fixed": 2, "free": 0.7},
    fit: {"free": ()},
    equations: {
        "a": ["3*dt(heat) = fixed*dxx(heat) + free*dx(heat)^2"],
        "b": ["dt(heat) = free*dxx(heat)"],
        "c": ["dt(heat) = dxx(heat)", "dt(heat) = fixed*dxx(heat)"],
    },
)"#;

fn layers(model: &Builder) -> Result<(), Error> {
    let (z, t) = (model.axis('z', ""), model.time("", 1.0));
    let (spread, load) = (model.positive("spread", "0.7"), model.positive("load", "1.2"));
    let mut parts = Vec::new();
    for (name, top) in [("upper", 0.0), ("lower", 1.0)] {
        let layer = model.region_or(name, Shape::interval(top, top + 1.0))?;
        let u = layer.field("u", "");
        layer.equation("heat", u.d(t) - spread * u.d(z).d(z));
        let inputs = [((z - top) / (spread * t + 0.2).sqrt()).erf(), load * t - 0.5];
        layer.trial(u, load + t * layer.network(name, &inputs));
        parts.push((layer, u));
    }
    parts[0].0.interface(parts[1].0, "pressure", parts[0].1 - parts[1].1);
    let strains: Vec<_> = parts.iter().map(|&(layer, u)| (layer, spread * u * u)).collect();
    model.sum("settlement", "", &[t], &strains, |point, taps| {
        let tap = |(z, weight): (f64, f64)| Tap::new(z as usize, [z, 0.0, 0.0, point[TIME]], weight);
        taps.extend([(0.2, 0.5), (1.3, -0.25), (0.7, 1.0)].map(tap));
    });
    Ok(())
}

inventory::submit! {
    Model { name: "layers", summary: "Two layers", build: layers, cases: &[] }
}

/// More than a tile, and not a whole number of them.
pub const ROWS: usize = TILE + 5;

/// Numbers between -1 and 1 with no pattern that matters here.
pub fn wiggle(index: usize) -> f64 {
    (1.0 + 2.4 * index as f64).sin()
}

pub struct Fixture {
    pub problem: Problem,
    pub surrogate: Networks,
    seed: u64,
}

impl Fixture {
    pub fn new(case: &str, activation: Activation, slopes: Slopes, seed: u64) -> Self {
        let problem = Case::parse(case).unwrap().build().unwrap().problem;
        let ansatz = Arc::new(problem.ansatz(Inputs::Tailored));
        let mut rng = stream(seed, 0);
        let network = |spec: &NetworkSpec| {
            let (inputs, outputs) = (spec.inputs.len(), spec.outputs.len());
            let architecture = Architecture { inputs, hidden: vec![4, 3], outputs, activation, slopes };
            let disturb = |(weight, index)| {
                if weight == 0.0 { 0.3 * wiggle(index) } else { weight * (1.0 + 0.3 * wiggle(index)) }
            };
            let weights: Vec<f64> = architecture.xavier(&mut rng).into_iter().zip(0..).map(disturb).collect();
            (architecture, weights)
        };
        let (architectures, weights) = ansatz.networks.iter().map(network).unzip();
        let scale = |output| Scale { offset: 0.2 * wiggle(output), size: 0.6 + 0.1 * output as f64 };
        let scales = (0..ansatz.outputs()).map(scale).collect();
        let surrogate = Networks { ansatz, architectures, weights, scales, parameters: problem.values() };
        Self { problem, surrogate, seed }
    }

    pub fn plain(case: &str) -> Self {
        Self::new(case, Activation::Tanh, Slopes::Fixed, 0)
    }

    pub fn samples(&self, place: usize) -> Vec<Sample> {
        let mut sampler =
            Sampler { sequence: Sequence::Random, graded: false, timed: false, rng: stream(self.seed, 1) };
        self.problem.places[place].sample(&self.problem, ROWS, &mut sampler, Collocation::Whole, &self.problem.values())
    }

    /// Points of every region, so that some lie where a quantity does not exist.
    pub fn reading_points(&self) -> Vec<Point> {
        (0..self.problem.regions.len()).flat_map(|region| self.problem.grid(region, 6)).collect()
    }

    /// A block for each place, with every weight one.
    pub fn terms(&self) -> Loss {
        let mut loss = Loss::new(&self.problem.fitted());
        for place in 0..self.problem.places.len() {
            loss.add_place(&self.problem, place, &self.samples(place), &self.surrogate);
        }
        loss
    }

    /// Those, then readings of each quantity whose targets are [`wiggle`], all unevenly weighted.
    pub fn loss(&self) -> Loss {
        let (mut loss, points) = (self.terms(), self.reading_points());
        let targets: Vec<_> = (0..points.len()).map(wiggle).collect();
        for quantity in &self.problem.quantities {
            loss.add_quantity(&self.problem, quantity, &points, &targets, &self.surrogate);
        }
        (0..loss.blocks().len()).for_each(|block| loss.set_weights(block, |row| 1.0 + 0.5 * wiggle(row + block)));
        loss
    }
}

#[track_caller]
pub fn assert_close(what: &str, found: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len(), "{what}");
    let scale = expected.iter().fold(0.0_f64, |largest, value| largest.max(value.abs()));
    for (index, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert!((found - expected).abs() <= tolerance * scale, "{what}, entry {index}: {found} is not {expected}");
    }
}
