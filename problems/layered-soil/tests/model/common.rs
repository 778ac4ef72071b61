//! Solving a case, and asking for its values.

use porepinn_layered_soil as _;
use porepinn_physics::{Built, Case, Point};
use porepinn_solver::{Settings, Solution, Start, Status, predict, solve};

pub const DAY: f64 = 86_400.0;
pub const YEAR: f64 = 365.25 * DAY;

pub struct Solved {
    pub built: Built,
    pub solution: Solution,
}

/// A case of this model with these further entries.
pub fn soil(entries: &str) -> Case {
    Case::parse(&format!(r#"(model: "layered-soil", {entries})"#)).unwrap()
}

pub fn at(depth: f64, time: f64) -> Point {
    [depth, 0.0, 0.0, time]
}

impl Solved {
    pub fn new(built: Built, tolerance: f64) -> Self {
        let settings = Settings { tolerance: Some(tolerance), ..Settings::default() };
        let solution = solve(&built.problem, &settings, Start::default(), &mut ()).unwrap();
        assert_eq!(solution.status, Status::Converged, "{}", solution.verdict);
        Self { built, solution }
    }

    pub fn values(&self, quantity: &str, points: &[Point]) -> Vec<f64> {
        let problem = &self.built.problem;
        predict(problem, &self.solution.surrogate, &problem.quantities[problem.quantity(quantity).unwrap()], points)
    }

    /// Checks the networks, and the reference that scores them, against known values.
    #[track_caller]
    pub fn expect(&self, quantity: &str, points: &[Point], expected: &[f64], within: f64) {
        let reference = self.built.truth.values(quantity, points).unwrap();
        for (source, values) in [("networks", self.values(quantity, points)), ("reference", reference)] {
            let errors = values.iter().zip(expected).map(|(value, expected)| (value - expected).abs());
            let worst = errors.max_by(f64::total_cmp).unwrap();
            println!("{quantity}, {source}: off by {worst:.1e}, within {within:.1e}");
            assert!(worst <= within, "`{quantity}` by the {source} is off by {worst:e}, more than {within:e}");
        }
    }
}

/// Hansbo's F for a cell of this diameter, from its definition: the mean over the cell of the pressure
/// that drives a uniform outflow to the default drain, through a smear so many times less permeable.
pub fn drain_factor(cell: f64, smear_ratio: f64) -> f64 {
    let (n, s): (f64, f64) = (cell / 0.066, 0.2 / 0.066);
    let rise = |from: f64, to: f64| (to / from).ln() - (to * to - from * from) / (2.0 * n * n);
    let pressure = |r: f64| smear_ratio * rise(1.0, r.min(s)) + rise(s, r.max(s));
    let rings = (0..100_000).map(|ring| 1.0 + (n - 1.0) * (f64::from(ring) + 0.5) / 1e5);
    rings.map(|r| 2.0 * r * pressure(r)).sum::<f64>() / (1e5 * (n + 1.0))
}
