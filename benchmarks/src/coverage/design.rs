//! The records whose intervals are checked, and their noise.

use porepinn::physics::case::{Fit, Map};
use porepinn::physics::geometry::stream;
use porepinn::physics::{Built, Case, Point, Problem, Readings, TIME};
use rand::RngExt;

use crate::harness::{Result, workspace};

const DAY: f64 = 86_400.0;

/// The readings of a record in time.
const COUNT: i32 = 40;

/// The correlation of successive errors that drift.
const DRIFT: f64 = 0.8;

/// The share of readings that are contaminated, and how many times their noise is the usual.
const CONTAMINATION: (f64, f64) = (0.05, 10.0);

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Noise {
    Independent,
    Autoregressive,
    Contaminated,
}

pub struct Design {
    pub name: String,
    /// With the true parameters.
    case: Case,
    pub built: Built,
    pub quantity: &'static str,
    /// In order of place, and then of time.
    pub points: Vec<Point>,
    sigma: f64,
    /// Where the quantity is forecast.
    pub forecast: Point,
}

/// One draw of a design's readings.
pub struct Record {
    pub values: Vec<f64>,
    /// Each one's true standard deviation, and its true correlation with the one before.
    sigma: Vec<f64>,
    correlations: Vec<f64>,
}

impl Record {
    /// Residuals as independent errors of variance one, by the true model of the noise.
    pub fn whiten(&self, fit: &[f64]) -> Vec<f64> {
        let scaled = |row: usize| (fit[row] - self.values[row]) / self.sigma[row];
        let white = |(row, correlation): (usize, &f64)| {
            (scaled(row) - correlation * scaled(row.saturating_sub(1))) / (1.0 - correlation * correlation).sqrt()
        };
        self.correlations.iter().enumerate().map(white).collect()
    }
}

impl Design {
    fn new(
        name: String,
        mut case: Case,
        fitted: &[&str],
        (quantity, sigma): (&'static str, f64),
        points: Vec<Point>,
        forecast: Point,
    ) -> Result<Self> {
        (case.synthetic, case.fit) = (None, Map::default());
        fitted.iter().for_each(|name| case.fit.insert(name, Fit::default()));
        Ok(Self { name, built: case.build()?, case, quantity, points, sigma, forecast })
    }

    pub fn all() -> Result<Vec<Self>> {
        let mut all = Vec::new();
        let soil = Case::parse(
            r#"(model: "layered-soil", parameters: {"thickness": "6 m", "load": "80 kPa", "cv": "3.5 m2/yr", "mv": "1.2 /MPa"})"#,
        )?;
        // Terzaghi's time factors of those degrees of consolidation.
        for (degree, factor) in [(20, 0.0314), (35, 0.0962), (50, 0.197), (70, 0.403), (95, 1.129)] {
            let end = factor * 9.0 / 3.5 * 365.25 * DAY;
            let points = (1..=COUNT).map(|row| [0.0, 0.0, 0.0, end * f64::from(row) / f64::from(COUNT)]).collect();
            let (name, forecast) = (format!("settlement-{degree}"), [0.0, 0.0, 0.0, 3000.0 * DAY]);
            all.push(Self::new(name, soil.clone(), &["cv", "mv"], ("settlement", 3e-3), points, forecast)?);
        }
        let fitted = ["k", "storage_fracture", "storage_matrix", "resistance"];
        for (kind, blocks, count) in
            [("single", "", 2), ("double", r#""storage_matrix": "2e-4 /m", "resistance": "20 d""#, 4)]
        {
            let well = Case::parse(&format!(
                r#"(model: "well-test", time: (0, "10 d"), parameters: {{"k": "25 m/d", "storage_fracture": "2e-5 /m", {blocks}}})"#
            ))?;
            for (length, end) in [("short", 3600.0), ("long", DAY)] {
                let time = |row: i32| 20.0 * (end / 20.0_f64).powf(f64::from(row) / f64::from(COUNT - 1));
                let (points, forecast) =
                    ((0..COUNT).map(|row| [30.0, 0.0, 0.0, time(row)]).collect(), [30.0, 0.0, 0.0, 10.0 * end]);
                all.push(Self::new(
                    format!("{kind}-porosity-{length}"),
                    well.clone(),
                    &fitted[..count],
                    ("drawdown", 5e-3),
                    points,
                    forecast,
                )?);
            }
        }
        for (name, fitted) in
            [("nonlinear-consolidation-inverse", &["alpha", "beta"][..]), ("large-strain-inverse", &["lambda"])]
        {
            let mut design = Self::new(name.into(), workspace::case(name)?, fitted, ("u", 0.05), Vec::new(), [0.0; 4])?;
            let (low, high) = design.built.problem.bounds(0);
            let at = |shares: [f64; 2]| {
                [low[0] + shares[0] * (high[0] - low[0]), 0.0, 0.0, low[TIME] + shares[1] * (high[TIME] - low[TIME])]
            };
            (design.points, design.forecast) = (
                (0..121).map(|row| at([row / 11, row % 11].map(|step| f64::from(step) / 10.0))).collect(),
                at([0.45, 0.35]),
            );
            all.push(design);
        }
        Ok(all)
    }

    /// The true values of the fitted parameters.
    pub fn truth(&self) -> Vec<f64> {
        self.built.problem.fitted().into_iter().map(|index| self.built.problem.parameters[index].value).collect()
    }

    /// The series or Laplace-domain solution, for some values of those.
    pub fn exact(&self, values: &[f64], points: &[Point]) -> Vec<f64> {
        let mut truth = self.built.truth.clone();
        self.built.problem.fitted().into_iter().zip(values).for_each(|(index, &value)| truth.parameters[index] = value);
        truth.values(self.quantity, points).expect("each design has a solution")
    }

    pub fn draw(&self, noise: Noise, draw: u64) -> Record {
        let (mut rng, mut error) = (stream(draw, noise as u32), 0.0);
        let mut record =
            Record { values: self.exact(&self.truth(), &self.points), sigma: Vec::new(), correlations: Vec::new() };
        for (row, value) in record.values.iter_mut().enumerate() {
            let follows =
                noise == Noise::Autoregressive && row > 0 && self.points[row][..TIME] == self.points[row - 1][..TIME];
            let (correlation, is_gross) =
                (DRIFT * f64::from(follows), noise == Noise::Contaminated && rng.random_bool(CONTAMINATION.0));
            let sigma = self.sigma * if is_gross { CONTAMINATION.1 } else { 1.0 };
            error = correlation * error
                + (1.0 - correlation * correlation).sqrt() * rng.sample::<f64, _>(rand_distr::StandardNormal);
            *value += sigma * error;
            record.sigma.push(sigma);
            record.correlations.push(correlation);
        }
        record
    }

    /// What the solver gets: the readings without their noise, and guesses that are so many times the truth.
    pub fn problem(&self, record: &Record, factor: impl Fn(usize) -> f64) -> Result<Problem> {
        let mut problem = self.case.build()?.problem;
        for (column, index) in problem.fitted().into_iter().enumerate() {
            let parameter = &mut problem.parameters[index];
            parameter.value = (parameter.value * factor(column)).clamp(parameter.bounds.0, parameter.bounds.1);
        }
        problem.readings = vec![Readings {
            quantity: self.quantity.into(),
            points: self.points.clone(),
            values: record.values.clone(),
            sigma: None,
        }];
        Ok(problem)
    }
}
