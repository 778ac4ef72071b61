//! Noise as a first-order autoregression along each series, whose correlation is itself uncertain.
//!
//! A fit absorbs the slow part of such noise, so its residuals understate the correlation. The restricted
//! likelihood (Patterson and Thompson 1971) allows for that, and intervals are averaged over it.

use faer::{Mat, MatRef, Side};
use porepinn_physics::Point;
use statrs::distribution::{Beta, Continuous};

use super::neighbours::{Pair, series};
use crate::Misfit;
use crate::statistics::{squares, student, student_below};

/// The prior probability that the errors are independent.
const INDEPENDENT: f64 = 0.4;

/// The rest goes to positive correlations, as a beta distribution with these shapes. It gives little to those
/// that are nearly zero, or nearly one, which would leave even a record's mean unknown.
const SHAPES: (f64, f64) = (2.0, 4.0 / 3.0);

/// The step between the correlations that are tried, in Fisher's z.
const STEP: f64 = 0.15;

/// A correlation that is less probable than this is left out.
const IMPROBABLE: f64 = 3e-4;

/// The correlations to try for so many pairs, from zero to one that makes a whole record alike.
pub(super) fn correlations(pairs: usize, step: f64) -> impl Iterator<Item = f64> {
    let tried = (1..).map(move |index| (step * f64::from(index)).tanh());
    [0.0].into_iter().chain(tried.take_while(move |correlation| (1.0 - correlation) * pairs as f64 > 0.25))
}

/// Columns of correlated errors as independent ones (Prais and Winsten 1954), and the logarithm of the
/// determinant of their correlations.
pub(super) fn whiten(columns: MatRef<f64>, pairs: &[Pair], correlation: f64) -> (Mat<f64>, f64) {
    let (mut white, fresh) = (columns.to_owned(), 1.0 - correlation * correlation);
    for column in 0..columns.ncols() {
        for &(earlier, later) in pairs {
            white[(later, column)] =
                (columns[(later, column)] - correlation * columns[(earlier, column)]) / fresh.sqrt();
        }
    }
    (white, pairs.len() as f64 * fresh.ln())
}

/// The variance of Σ gᵢ eᵢ, for errors eᵢ of variance one.
fn variance(g: &[f64], pairs: &[Pair], correlation: f64) -> f64 {
    // Each reading carries the sum of the earlier ones of its series, faded at every step.
    let mut carried = vec![0.0; g.len()];
    for &(earlier, later) in pairs {
        carried[later] = correlation * (carried[earlier] + g[earlier]);
    }
    g.iter().zip(carried).map(|(g, carried)| g * (g + 2.0 * carried)).sum()
}

/// One correlation that the noise may have.
struct Hypothesis {
    correlation: f64,
    probability: f64,
    /// The noise's standard deviation then, over what it is if the errors are independent.
    scale: f64,
}

/// What one set's residuals say of its noise.
pub(crate) struct Correlation {
    pairs: Vec<Pair>,
    hypotheses: Vec<Hypothesis>,
    /// The degrees of freedom of the noise's size; infinite if that is stated.
    freedom: f64,
}

impl Correlation {
    /// From the `residuals` over their noise, and their `slopes` along directions in which the parameters
    /// have an independent variance of one.
    pub fn new(points: &[Point], slopes: MatRef<f64>, residuals: &[f64], misfit: &Misfit) -> Self {
        let (count, spare) = (slopes.ncols(), (residuals.len() as f64 - slopes.squared_norm_l2()).max(1.0));
        let (is_stated, certain) =
            (misfit.against_stated.is_some(), |scale| Hypothesis { correlation: 0.0, probability: 1.0, scale });
        let freedom = if is_stated { f64::INFINITY } else { spare };
        // Residuals within the solve's own error have no correlation to speak of.
        let Some(pairs) = series(points).filter(|_| misfit.correlation != 0.0) else {
            return Self { pairs: Vec::new(), hypotheses: vec![certain(misfit.widening())], freedom };
        };
        let columns = faer::concat![[slopes, faer::ColRef::from_slice(residuals).as_mat()]];
        // What other sets and priors know of the parameters.
        let others = Mat::<f64>::identity(count, count) * (1.0 + 1e-9) - slopes.transpose() * slopes;
        let restricted = |correlation: f64| {
            let (white, determinant) = whiten(columns.as_ref(), &pairs, correlation);
            let mut gram = white.transpose() * &white;
            let mut corner = gram.submatrix_mut(0, 0, count, count);
            corner += &others;
            let roots: Vec<_> = gram.llt(Side::Lower).ok()?.L().diagonal().column_vector().iter().copied().collect();
            let logarithm = -0.5 * determinant
                - roots[..count].iter().map(|root| root.ln()).sum::<f64>()
                - spare * roots[count].ln();
            Some((correlation, logarithm, roots[count]))
        };
        let tried: Vec<_> = correlations(pairs.len(), STEP).map_while(restricted).collect();
        let greatest = tried.iter().map(|entry| entry.1).fold(f64::MIN, f64::max);
        let shape = Beta::new(SHAPES.0, SHAPES.1).expect("the shapes are positive");
        let hypothesis = |&(correlation, logarithm, root): &(f64, f64, f64)| {
            let prior = if correlation == 0.0 {
                INDEPENDENT
            } else {
                (1.0 - INDEPENDENT) * STEP * (1.0 - correlation * correlation) * shape.pdf(correlation)
            };
            Hypothesis {
                correlation,
                probability: prior * (logarithm - greatest).exp(),
                scale: if is_stated { 1.0 } else { root / tried[0].2 },
            }
        };
        let mut hypotheses: Vec<_> = tried.iter().map(hypothesis).collect();
        let total: f64 = hypotheses.iter().map(|own| own.probability).sum();
        hypotheses.retain(|own| own.probability > IMPROBABLE * total);
        hypotheses.extend(hypotheses.is_empty().then(|| certain(1.0)));
        Self { pairs, hypotheses, freedom }
    }

    /// The size that Σ gᵢ eᵢ stays within 95 times in 100, for errors eᵢ over their noise.
    pub fn reach(&self, g: &[f64]) -> f64 {
        let deviation = |own: &Hypothesis| own.scale * variance(g, &self.pairs, own.correlation).max(0.0).sqrt();
        let deviations: Vec<_> = self.hypotheses.iter().map(deviation).collect();
        let excess = |reach: f64| {
            let each = self.hypotheses.iter().zip(&deviations);
            each.map(|(own, deviation)| own.probability * (student_below(reach / deviation, self.freedom) - 0.975))
                .sum::<f64>()
        };
        let ends = [f64::min, f64::max].map(|pick| deviations.iter().copied().reduce(pick).unwrap_or_default());
        let [mut low, mut high] = ends.map(|end| end * student(0.975, self.freedom));
        while high > 1.002 * low && low > 0.0 {
            let middle = low.sqrt() * high.sqrt();
            *(if excess(middle) < 0.0 { &mut low } else { &mut high }) = middle;
        }
        // Errors that alternate would narrow an interval, and are not relied on.
        low.midpoint(high).max(student(0.975, self.freedom) * squares(g.iter().copied()).sqrt())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Four places, each read five times out of order, and the correlation of any two readings.
    fn record() -> (Vec<Pair>, Mat<f64>) {
        let point = |(&time, row): (&i32, i32)| [f64::from(row / 5), 0.0, 0.0, f64::from(time)];
        let points: Vec<Point> = [3, 0, 2, 1, 4].iter().cycle().zip(0..20).map(point).collect();
        let between = |a: usize, b: usize| {
            f64::from(points[a][0] == points[b][0]) * 0.7_f64.powf((points[a][3] - points[b][3]).abs())
        };
        (series(&points).unwrap(), Mat::from_fn(20, 20, between))
    }

    #[test]
    fn the_variance_of_a_series_is_its_double_sum() {
        let ((pairs, matrix), g) = (record(), Mat::from_fn(20, 1, |row, _| (row as f64).sin()));
        assert!((variance(g.col_as_slice(0), &pairs, 0.7) - (g.transpose() * matrix * &g)[(0, 0)]).abs() < 1e-12);
    }

    #[test]
    fn whitened_errors_are_independent() {
        let (pairs, matrix) = record();
        let (half, determinant) = whiten(matrix.as_ref(), &pairs, 0.7);
        assert!((whiten(half.transpose(), &pairs, 0.7).0 - Mat::<f64>::identity(20, 20)).norm_max() < 1e-12);
        assert!((determinant - matrix.determinant().ln()).abs() < 1e-10);
    }
}
