//! How far noise moves a least-squares fit, in each direction of its parameters.
//!
//! Correlated noise moves it farther where many readings bear on a parameter than where a few do. This is the
//! sandwich estimate, with the quantiles of Student's t.

use faer::{Mat, MatRef};
use ndarray::Array2;
use porepinn_space::Directions;

use super::descent::Objective;
use super::matrix;
use super::model::{Fit, Model};
use super::step::{Reduced, priors};
use crate::noise::Correlation;
use crate::session::Session;
use crate::statistics::squares;
use crate::{Misfit, NORMAL_95};

/// The noise of every set of readings, as the best fit shows it.
pub(super) struct Spread {
    sets: Vec<Correlation>,
    /// G, where G Gᵀ is the parameters' classical covariance.
    pub factor: Array2<f64>,
}

/// The weighted rows of each set, and then of the priors, along each column of a factor.
fn rows(session: &Session, model: &Model, fit: &Fit, factor: MatRef<f64>) -> Vec<Mat<f64>> {
    let priors: Vec<_> = priors(session.problem, fit.space.parameters()).collect();
    let beliefs =
        Mat::from_fn(priors.len(), factor.ncols(), |row, column| priors[row].1 * factor[(priors[row].0, column)]);
    model.slopes(session, fit).iter().map(|slopes| slopes * factor).chain([beliefs]).collect()
}

/// How the weighted rows change from one fit to another.
fn change(session: &Session, model: &Model, from: &Fit, to: &Fit) -> Vec<Vec<f64>> {
    let all = |fit: &Fit| {
        model
            .scaled(fit)
            .chain([priors(session.problem, fit.space.parameters()).map(|prior| prior.2).collect()])
            .collect::<Vec<_>>()
    };
    let apart = |(from, to): (Vec<f64>, Vec<f64>)| to.iter().zip(from).map(|(to, from)| to - from).collect();
    all(from).into_iter().zip(all(to)).map(apart).collect()
}

/// A factor of the covariance that has this lower triangle, with no variance below one.
fn root(lower: MatRef<f64>) -> Option<Mat<f64>> {
    let eigen = lower.self_adjoint_eigen(faer::Side::Lower).ok()?;
    Some(Mat::from_fn(lower.nrows(), lower.ncols(), |row, column| {
        eigen.U()[(row, column)] * eigen.S()[column].max(1.0).sqrt()
    }))
}

impl Spread {
    pub fn new(session: &Session, model: &Model, fit: &Fit, misfits: &[Misfit]) -> Self {
        let factor = model.reduce(session, fit).covariance_factor();
        let each = rows(session, model, fit, matrix(&factor).as_ref())
            .into_iter()
            .zip(model.scaled(fit))
            .zip(&model.readings)
            .zip(misfits);
        let sets = each.map(|(((slopes, residuals), readings), misfit)| {
            Correlation::new(&readings.points, slopes.as_ref(), &residuals, misfit)
        });
        Self { sets: sets.collect(), factor }
    }

    /// The root of the rise of χ² that noise explains 95 times in 100, where the rows change in this way.
    fn reach(&self, changes: &[Vec<f64>]) -> f64 {
        let length = |change: &Vec<f64>| squares(change.iter().copied()).sqrt();
        let own = |(set, change): (usize, &Vec<f64>)| {
            self.sets.get(set).map_or(NORMAL_95 * length(change), |set| set.reach(change))
        };
        (squares(changes.iter().enumerate().map(own)) / squares(changes.iter().map(length))).sqrt().max(NORMAL_95)
    }

    /// The same from one fit to another.
    pub fn reach_between(&self, session: &Session, model: &Model, from: &Fit, to: &Fit) -> f64 {
        self.reach(&change(session, model, from, to))
    }

    /// The covariance, along the columns of some `rows`, that makes 1.96 deviations a 95% interval in any direction.
    /// The columns are orthonormal, so it is the identity if the noise is independent and its size is known.
    fn covariance(&self, rows: &[Mat<f64>]) -> Mat<f64> {
        let variance = |a: usize, b: usize| {
            let changes: Vec<Vec<f64>> =
                rows.iter().map(|rows| (rows.col(a) + rows.col(b)).iter().copied().collect()).collect();
            (self.reach(&changes) / NORMAL_95).powi(2)
        };
        let own: Vec<_> = (0..rows[0].ncols()).map(|a| variance(a, a)).collect();
        Mat::from_fn(own.len(), own.len(), |a, b| if a > b { variance(a, b) - own[a].midpoint(own[b]) } else { own[a] })
    }

    /// The classical factor at the best fit, widened by that covariance.
    pub fn widened(&self, session: &Session, model: &Model, fit: &Fit) -> Mat<f64> {
        let factor = matrix(&self.factor);
        root(self.covariance(&rows(session, model, fit, factor.as_ref())).as_ref())
            .map_or(factor.clone(), |root| &factor * root)
    }

    /// The directions of a [`Station`](crate::Station) at a fit, on a profile that leads from one fit `toward`
    /// another. The other parameters stay within about their own size, for their own profiles go farther.
    pub fn given(
        &self,
        session: &Session,
        model: &Model,
        (fit, reduced): (&Fit, &Reduced),
        held: usize,
        (from, toward): (&Fit, &Fit),
    ) -> Directions {
        let deviation = |(column, index): (usize, usize)| {
            let (parameter, value) = (&session.problem.parameters[index], fit.space.parameters()[index]);
            let size =
                if parameter.strict { value - parameter.bounds.0 } else { 10.0 * value.abs().max(parameter.typical()) };
            if column == held { 1e-12 * size } else { 0.5 * size }
        };
        let deviations: Vec<_> = session.problem.fitted().into_iter().enumerate().map(deviation).collect();
        let (factor, count) = (matrix(&reduced.within(&deviations).covariance_factor()), deviations.len());
        // The shortest column is that of the held parameter, and gives its place to the profile's own direction.
        let (mut rows, along) = (rows(session, model, fit, factor.as_ref()), change(session, model, from, toward));
        let length = |column: usize| rows.iter().map(|rows| rows.col(column).squared_norm_l2()).sum::<f64>();
        let own = (0..count).min_by(|&a, &b| length(a).total_cmp(&length(b))).unwrap_or_default();
        let distance = squares(along.iter().flatten().copied()).sqrt();
        for (rows, along) in rows.iter_mut().zip(&along) {
            rows.col_mut(own).iter_mut().zip(along).for_each(|(entry, along)| *entry = along / distance.max(1e-150));
        }
        let lower = self.covariance(&rows);
        let between = |other: usize| {
            if other == own { 0.0 } else { lower[(other.max(own), other.min(own))] / lower[(own, own)].sqrt() }
        };
        let rest = Mat::from_fn(count, count, |a, b| {
            if a != b && (a == own || b == own) { 0.0 } else { lower[(a, b)] - between(a) * between(b) }
        });
        let shift = Mat::from_fn(count, 1, |other, _| NORMAL_95 * between(other));
        fit.tangent.combined(
            (factor * faer::concat![[shift, root(rest.as_ref()).unwrap_or_else(|| Mat::identity(count, count))]])
                .as_ref(),
        )
    }
}
