//! Which of several fits to the same readings explains them best.

use porepinn_io::Error;
use porepinn_physics::Readings;
use porepinn_solver::{Information, information, is_determined};
use serde::Serialize;

use crate::Run;

/// One run's place among others.
#[derive(Clone, Debug, Serialize)]
pub struct Rank {
    /// What the run is called.
    pub run: String,
    /// The parameters that it fits.
    pub fitted: Vec<String>,
    /// Schwarz's information criterion, with noise that may correlate along each series. Less is better.
    pub criterion: f64,
    /// That less the best run's.
    pub difference: f64,
    /// The probability that it is the right one, if one of them is.
    pub weight: f64,
    /// The correlation of its successive residuals.
    pub correlation: f64,
    /// The evidence against it, in the words of Kass and Raftery (1995).
    pub evidence: &'static str,
}

/// Whether two runs read the same, whichever unit rounded the values.
fn is_same(own: &[Readings], other: &[Readings]) -> bool {
    fn numbers(set: &Readings) -> impl Iterator<Item = &f64> {
        set.points.iter().flatten().chain(&set.values).chain(set.sigma.iter().flatten())
    }
    let is_alike = |(a, b): (&Readings, &Readings)| {
        (&a.quantity, a.values.len()) == (&b.quantity, b.values.len())
            && numbers(a).zip(numbers(b)).all(|(a, b)| (a - b).abs() <= 1e-9 * a.abs())
    };
    own.len() == other.len() && own.iter().zip(other).all(is_alike)
}

/// Ranks some named runs on the same readings, the best first. A reading counts unless every run has left it out.
pub fn compare(runs: &[(String, Run)]) -> Result<Vec<Rank>, Error> {
    let [(first, reference), _, ..] = runs else { return Err(Error::input("give two runs or more to compare")) };
    for (name, Run { setup, solution, .. }) in runs {
        let fault = match () {
            () if setup.problem.readings.is_empty() => "has no readings; compare runs that were made with --observations".into(),
            () if !is_same(&setup.problem.readings, &reference.setup.problem.readings) => {
                format!("has other readings than {first}; fit both to the same tables, with the same --window and --hold-out")
            }
            () if !solution.status.is_success() && solution.status != crate::Status::Misfit => {
                format!("is {}, so its best fit is not known; mend it, or leave it out", solution.status.name())
            }
            () if !is_determined(&setup.problem)? => "takes whole fields from its readings, which the criterion cannot count; compare such runs with --hold-out".into(),
            () => continue,
        };
        return Err(Error::input(format!("{name} {fault}")));
    }
    let is_left_out = |set: usize, row: &usize| {
        runs.iter().all(|(_, run)| {
            run.solution.misfits.get(set).is_some_and(|misfit| misfit.outliers.binary_search(row).is_ok())
        })
    };
    let common = |(set, misfit): (usize, &porepinn_solver::Misfit)| {
        misfit.outliers.iter().copied().filter(|row| is_left_out(set, row)).collect()
    };
    let left_out: Vec<_> = reference.solution.misfits.iter().enumerate().map(common).collect();
    let mut found: Vec<_> =
        runs.iter().map(|own| (own, information(&own.1.setup.problem, &own.1.solution.surrogate, &left_out))).collect();
    found.sort_by(|a, b| a.1.criterion.total_cmp(&b.1.criterion));
    let odds = |criterion: f64| ((found[0].1.criterion - criterion) / 2.0).exp();
    let total: f64 = found.iter().map(|entry| odds(entry.1.criterion)).sum();
    let rank = |(place, &((name, run), Information { criterion, correlation })): (usize, &(&(String, Run), _))| {
        let difference = criterion - found[0].1.criterion;
        let evidence = match difference {
            _ if place == 0 => "none: it is the best",
            ..2.0 => "too little to tell",
            ..6.0 => "some",
            ..10.0 => "strong",
            _ => "very strong",
        };
        let fitted = run
            .setup
            .problem
            .parameters
            .iter()
            .filter(|parameter| parameter.fitted)
            .map(|parameter| parameter.name.clone())
            .collect();
        Rank {
            run: name.clone(),
            fitted,
            criterion,
            difference,
            weight: odds(criterion) / total,
            correlation,
            evidence,
        }
    };
    Ok(found.iter().enumerate().map(rank).collect())
}
