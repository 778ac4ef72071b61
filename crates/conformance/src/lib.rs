//! The test suite that every porepinn model gets.
//!
//! Add this crate as a dev-dependency of a model's crate, and one test:
//!
//! ```no_run
//! porepinn_conformance::check_all();
//! ```
//!
//! In a file under `tests/`, also write `use my_model as _;`, or the model is not linked. Do not
//! depend on a crate that links the model in turn: it would be registered twice.
//!
//! Each case is checked as written and with random parameters, from half to twice as far from their
//! lower bounds. A parameter that is at its bound, or zero, switches something off and stays so.
//!
//! - Every term and quantity has consistent units.
//! - Points lie in their places.
//! - Trial functions and the inputs of networks are finite on the whole domain.
//! - Derivatives and linearisations agree with those of the `autodiff` crate.
//! - A known solution, manufactured or not, satisfies every term whose fields it gives.

mod derivatives;
mod differences;
mod estimate;
mod oracle;
mod places;
mod solution;
mod subject;
mod units;

use porepinn_physics::{Case, Parameter, built_in, models};
use proptest::collection::vec;
use proptest::prelude::any;
use proptest::test_runner::{Config, RngSeed, TestCaseError, TestError, TestRunner};

use subject::Subject;

/// The number of random sets of parameters for each case.
const DRAWS: u32 = 6;

/// Checks every built-in case of every registered model.
///
/// # Panics
/// With every failure, or if there is nothing to check.
#[track_caller]
pub fn check_all() {
    let models = models().unwrap_or_else(|error| panic!("{error}"));
    assert!(!models.is_empty(), "no model is registered; link its crate with `use my_model as _;`");
    let mut failures = Vec::new();
    for model in models {
        if model.cases.is_empty() {
            failures.push(format!("model `{}` has no case to check; add one to its `cases`", model.name));
        }
        let failure = |name| check(&case(name)).err().map(|failure| format!("case `{name}` of {failure}"));
        failures.extend(model.cases.iter().filter_map(|case| failure(case.name)));
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n\n"));
}

/// Checks one case. A failure names the model, the term, the point and the parameters.
pub fn check(case: &Case) -> Result<(), String> {
    let written = Subject::new(case, 0)?;
    written.check()?;
    let config = Config {
        cases: DRAWS,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 32,
        ..Config::default()
    };
    let draws = (vec(-1.0..1.0_f64, written.problem.parameters.len()), any::<u64>());
    let outcome = TestRunner::new(config).run(&draws, |(octaves, seed)| {
        let mut varied = case.clone();
        for ((parameter, &value), octave) in written.problem.parameters.iter().zip(written.values()).zip(octaves) {
            varied.parameters.insert(&parameter.name, parameter.show(vary(parameter, value, octave)).as_str().into());
        }
        // A model may refuse values that are each within their bounds but do not go together.
        let subject = Subject::new(&varied, seed).map_err(TestCaseError::reject)?;
        subject.check().map_err(TestCaseError::fail)
    });
    outcome.map_err(|(TestError::Fail(reason, _) | TestError::Abort(reason))| reason.to_string())
}

fn vary(parameter: &Parameter, value: f64, octave: f64) -> f64 {
    let (least, greatest) = parameter.bounds;
    let origin = if least.is_finite() && value != 0.0 { least } else { 0.0 };
    (origin + (value - origin) * octave.exp2()).clamp(least, greatest)
}

/// The names of the terms that a case's known solution fails when it is given no manufactured
/// sources, in the model's order.
///
/// A manufactured source cancels a wrong sign, so this is what tests the equations themselves.
/// Terms that use a field with no known solution count as failed.
///
/// # Panics
/// If the case does not build.
#[track_caller]
pub fn unmet_without_sources(case: &Case) -> Vec<String> {
    let mut subject = Subject::new(case, 0).unwrap_or_else(|error| panic!("{error}"));
    subject.problem.terms.iter_mut().for_each(|term| term.source = 0.0.into());
    let unmet = subject.problem.terms.iter().filter(|term| solution::satisfies(&subject, term) != Some(Ok(())));
    unmet.map(|term| term.name.clone()).collect()
}

/// A built-in case, for a test to change or check.
///
/// # Panics
/// If there is none of this name, or it cannot be read.
#[track_caller]
pub fn case(name: &str) -> Case {
    let text = built_in(name).unwrap_or_else(|error| panic!("{error}")).text;
    Case::parse(text).unwrap_or_else(|error| panic!("case `{name}`: {error}"))
}
