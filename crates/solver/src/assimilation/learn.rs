//! The readings' noise and the prior, chosen from the data by MacKay's (1992) evidence updates.

use faer::Mat;
use porepinn_space::Window;

use super::belief::{Belief, Evidence, Smoothness};
use crate::forward::{Factored, Prior, Shortfall, Stage};
use crate::noise::outliers;
use crate::session::Session;
use crate::statistics::{rms, squares};

/// Enough random directions to count the unknowns that readings determine to a few per cent.
const SAMPLES: usize = 48;

/// How many readings' worth of the others each set's noise, and each region's prior, starts from.
const POOLING: f64 = 2.0;

/// The noise, relative to the readings' size, that rounding leaves.
const LEAST_NOISE: f64 = 1e-14;

/// The least share of their variation by which a gross error misses. A reading that is left out is no longer
/// fitted, and may be missed by nearly that much.
const GROSS: f64 = 0.05;

/// The range of the prior's decay. Its low end keeps bands from closing on fields that only seem simple.
const DECAY: (f64, f64) = (0.3, 0.85);

/// The weighted rows of each block of readings along each of some changes of the weights.
fn read(factored: &Factored, changes: &[Mat<f64>]) -> Vec<Vec<Mat<f64>>> {
    let block = |block: &porepinn_space::Block| {
        let zero = Mat::zeros(block.weights.len(), changes[0].ncols());
        block.parts.iter().fold(zero, |sum, (patch, slopes)| sum + slopes * &changes[*patch])
    };
    factored.observed.iter().map(|observed| observed.blocks.iter().map(block).collect()).collect()
}

impl Evidence<'_> {
    /// A belief whose unstated noise, gross errors, leverage and residual are those of a solved state.
    pub fn with_noise(&self, session: &Session, stage: &Stage, window: &Window, factored: &Factored) -> Belief {
        let (readings, mut belief) = (&self.problem.readings, self.belief.clone());
        // The trace of each set's hat matrix.
        let trace =
            |blocks: Vec<Mat<f64>>| blocks.iter().map(|block| block.squared_norm_l2()).sum::<f64>() / SAMPLES as f64;
        belief.leverage = read(factored, &factored.samples(SAMPLES)).into_iter().map(trace).collect();
        let physics = stage
            .residuals(session, window, factored)
            .into_iter()
            .zip(stage.system.kinds())
            .filter(|rows| rows.1 != porepinn_space::Kind::Prior);
        belief.residual = squares(physics.flat_map(|rows| rows.0)).sqrt();
        let mut relative = Vec::new();
        for (set, mut misfits) in self.misfits(window).into_iter().enumerate() {
            if session.settings.rejects_outliers() {
                let none = Mat::zeros(misfits.len(), 0);
                belief.outliers[set] =
                    outliers::find(&readings[set], &misfits, none.as_ref(), readings.len(), GROSS * self.sizes[set]);
            }
            belief.outliers[set].iter().for_each(|&row| misfits[row] = 0.0);
            relative.push(squares(misfits) / self.sizes[set].powi(2));
        }
        let freedom = |set: usize| {
            ((readings[set].values.len() - belief.outliers[set].len()) as f64 - belief.leverage[set]).max(0.0)
        };
        let unstated = || (0..readings.len()).filter(|&set| readings[set].stated_noise().is_none());
        let all: f64 = unstated().map(freedom).sum();
        let pooled = unstated().map(|set| relative[set]).sum::<f64>() / all;
        for set in unstated().filter(|_| all >= 1.0 && pooled.is_finite()) {
            let sigma = ((relative[set] + POOLING * pooled) / (freedom(set) + POOLING)).sqrt() * self.sizes[set];
            belief.sigma[set] = sigma.max(LEAST_NOISE * rms(&readings[set].values).max(self.sizes[set]));
        }
        belief
    }

    /// The prior's spread and decay that make the readings most likely, given the physics.
    ///
    /// At the optimum, the weights of each degree are as large as the number of unknowns that the
    /// readings determine there, which is measured against a solve without them.
    pub fn best_prior(
        &self,
        session: &Session,
        stage: Stage,
        window: &Window,
        with: &Factored,
    ) -> Result<Vec<Smoothness>, Shortfall> {
        let blind = Evidence { has_readings: false, ..Evidence::new(self.problem, self.sizes, &self.belief) };
        let stage = Stage::new(stage.system, None, stage.history, Some(&blind));
        let without = stage.factor(session, window)?;
        let draws = without.samples(SAMPLES);
        // How the weights would follow readings that are drawn from the prior, with their noise.
        let (blocks, mut rng) = (without.residuals.len() - window.patches.len(), session.fixed_stream());
        let drawn: Vec<_> = read(with, &draws).into_iter().flatten().collect();
        let mut residuals = |column: usize| -> Vec<Vec<f64>> {
            let noisy = |block: &Mat<f64>| {
                block
                    .col(column)
                    .iter()
                    .map(|row| row + if rand::RngExt::random(&mut rng) { 1.0 } else { -1.0 })
                    .collect()
            };
            with.residuals[..blocks].iter().map(|rows| vec![0.0; rows.len()]).chain(drawn.iter().map(noisy)).collect()
        };
        let residuals: Vec<_> = (0..SAMPLES).map(&mut residuals).collect();
        let followed = with.factor.solve(&residuals.iter().map(Vec::as_slice).collect::<Vec<_>>()).0;
        let mut regions = vec![[[0.0; 2]; 256]; self.belief.smoothness.len()];
        for (patch, degrees) in self.degrees(window).into_iter().enumerate() {
            for (weight, degree) in
                degrees.into_iter().enumerate().filter_map(|(weight, (degree, _))| Some((weight, usize::from(degree?))))
            {
                let (ridge, [size, determined]) =
                    (with.ridge[patch][weight], &mut regions[window.patches[patch].zone.region][degree]);
                *size += (window.patches[patch].weights[weight] * ridge / self.slack()).powi(2);
                *determined += followed[patch].row(weight).squared_norm_l2() * ridge * ridge / SAMPLES as f64;
            }
        }
        // A region that the readings say little of follows the others.
        let all = |degree: usize, part: usize| regions.iter().map(|own| own[degree][part]).sum::<f64>();
        let share = POOLING / (0..256).map(|degree| all(degree, 1)).sum::<f64>();
        let pooled = |own: &[[f64; 2]; 256]| {
            [0, 1].map(|part| (0..100).map(|degree| own[degree][part] + share * all(degree, part)).collect::<Vec<_>>())
        };
        Ok(self.belief.smoothness.iter().zip(&regions).map(|(prior, own)| prior.updated(pooled(own))).collect())
    }
}

impl Smoothness {
    /// From the weights' squares over their prior variance, and the unknowns that are determined, by degree.
    fn updated(self, [sizes, determined]: [Vec<f64>; 2]) -> Self {
        let Self { spread, decay } = self;
        let sum = |squares: &[f64], factor: f64, power: i32| {
            squares
                .iter()
                .zip(0..)
                .map(|(square, degree)| square * f64::from(degree).powi(power) / factor.powi(2 * degree))
                .sum::<f64>()
        };
        let gap = |factor: &f64| {
            (sum(&sizes, *factor, 1) / sum(&sizes, *factor, 0) - sum(&determined, 1.0, 1) / sum(&determined, 1.0, 0))
                .abs()
        };
        let factors = (-20..=20).map(|step| (decay * (f64::from(step) / 60.0).exp()).clamp(DECAY.0, DECAY.1) / decay);
        let factor = factors.min_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap_or(1.0);
        let growth = (sum(&sizes, factor, 0) / sum(&determined, 1.0, 0)).sqrt();
        if growth.is_normal() {
            Self { spread: (spread * growth).clamp(0.1, 100.0), decay: decay * factor }
        } else {
            self
        }
    }
}
