//! The words and tables of a run's report.

use porepinn_physics::{Problem, Unit};
use porepinn_solver::{Estimate, Misfit, Solution, Status};

use crate::html::Html;
use crate::text::{limit, measure, shorten};
use crate::{Run, Table, number};

/// The longest equation that is printed whole.
const LONGEST_EQUATION: usize = 4000;

fn table(title: &str, header: &[&str], rows: impl Iterator<Item = Vec<String>>) -> Table {
    Table { title: title.into(), header: header.iter().map(|&name| name.into()).collect(), rows: rows.collect() }
}

/// Whether to trust the run, and what else a user must know.
pub(crate) fn verdict(html: &mut Html, solution: &Solution) {
    const FAILED: &str = r#"div class="verdict failed""#;
    let (tag, headline) = match solution.status {
        Status::Converged if solution.warnings.is_empty() => (r#"div class="verdict good""#, "Converged"),
        Status::Converged => (r#"div class="verdict unproven""#, "Converged, with warnings"),
        Status::BudgetSpent => {
            (r#"div class="verdict unproven""#, "The recipe ran to its end, which does not prove it accurate")
        }
        Status::NotConverged => (FAILED, "Failed: the solve did not converge"),
        Status::TimeLimit => (FAILED, "Failed: the time ran out"),
        Status::Interrupted => (FAILED, "Failed: the solve was interrupted"),
        Status::Underdetermined => (FAILED, "Failed: the data do not determine the fields"),
        Status::Misfit => (FAILED, "Failed: the result contradicts what is known"),
    };
    html.within(tag, |html| {
        html.text("strong", headline);
        html.text("p", &sentence(&solution.verdict));
        if !solution.status.is_success() {
            html.text("p", "Do not trust the numbers and pictures below. They show the best state that was reached.");
        }
    });
    for warning in &solution.warnings {
        html.text(r#"div class="warning""#, &format!("Warning: {warning}"));
    }
}

fn sentence(text: &str) -> String {
    let mut letters = text.trim_end_matches('.').chars();
    letters.next().map_or_else(String::new, |first| format!("{}{}.", first.to_uppercase(), letters.as_str()))
}

/// The heading of a section of results, which recalls a failure to whoever scrolls past the verdict.
pub(crate) fn heading(html: &mut Html, heading: &str, solution: &Solution) {
    html.text("h2", heading);
    if !solution.status.is_success() {
        html.text(r#"p class="reminder""#, "From a failed solve: not to be trusted.");
    }
}

/// The fitted parameters, the misfits and the caller's tables.
pub(crate) fn results(html: &mut Html, run: &Run) {
    let own = [estimates(run), correlations(run), misfits(run)];
    if own.iter().chain(run.tables).any(|table| !table.rows.is_empty()) {
        heading(html, "Results", run.solution);
        html.tables(&own);
        html.tables(run.tables);
    }
}

fn estimates(run: &Run) -> Table {
    let row = |estimate: &Estimate| {
        let parameter = &run.problem.parameters[estimate.parameter];
        let (unit, (low, high)) = (&parameter.unit, estimate.interval95);
        vec![
            parameter.name.clone(),
            measure(estimate.value, unit),
            match high.is_infinite() {
                true => {
                    format!("{} to {}", if low.is_infinite() { limit(low) } else { measure(low, unit) }, limit(high))
                }
                false => format!("{} to {}", limit(unit.from_si(low)), measure(high, unit)),
            },
            measure(estimate.std_error, unit),
            if estimate.determined { "yes" } else { "NO: do not use this value" }.into(),
        ]
    };
    let header = ["parameter", "value", "95% interval", "standard error", "determined"];
    table("Fitted parameters", &header, run.solution.estimates.iter().map(row))
}

fn correlations(run: &Run) -> Table {
    let names =
        || run.solution.estimates.iter().map(|estimate| run.problem.parameters[estimate.parameter].name.as_str());
    let matrix = &run.solution.correlations;
    let cell = |value: &f64| if value.is_finite() { format!("{value:.3}") } else { number(*value) };
    let rows = names().zip(matrix.rows()).filter(|_| matrix.nrows() > 1);
    let rows = rows.map(|(name, row)| std::iter::once(name.into()).chain(row.iter().map(cell)).collect());
    let header: Vec<_> = std::iter::once("").chain(names()).collect();
    table("Their correlations (near ±1, the readings cannot tell two apart)", &header, rows)
}

fn misfits(run: &Run) -> Table {
    let row = |misfit: &Misfit| {
        let quantity = run.problem.quantity(&misfit.quantity);
        let unit = quantity.map_or_else(|_| Unit::none(), |index| run.problem.quantities[index].unit.clone());
        let exact = run.problem.readings.iter().any(|set| set.quantity == misfit.quantity && set.are_exact());
        let noise = match misfit.against_stated {
            Some(_) if exact => "none, as stated".into(),
            Some(_) => format!("{}, as stated", measure(misfit.sigma, &unit)),
            None => format!("{}, estimated", measure(misfit.sigma, &unit)),
        };
        vec![
            misfit.quantity.clone(),
            misfit.count.to_string(),
            measure(misfit.rms, &unit),
            noise,
            if exact { "–".into() } else { format!("{:.2}", misfit.correlation) },
            if misfit.systematic { "YES: the model does not fit" } else { "no" }.into(),
        ]
    };
    let header = ["quantity", "readings", "RMS misfit", "noise", "correlation of neighbours", "systematic"];
    table("Fit to the readings", &header, run.solution.misfits.iter().map(row))
}

/// Every term, and the parameters that were not fitted.
pub(crate) fn equations(html: &mut Html, problem: &Problem) {
    html.text("h2", "Equations");
    let terms = problem.terms.iter().map(|term| {
        let equation = shorten(&problem.equation_text(term), LONGEST_EQUATION);
        vec![term.name.clone(), problem.places[term.place].name.clone(), equation]
    });
    let terms = table("What was solved, in SI", &["name", "where", "equation"], terms);
    html.within(r#"div class="equations""#, |html| html.tables(&[terms]));
    let fixed = problem.parameters.iter().filter(|parameter| !parameter.fitted);
    let fixed = fixed.map(|parameter| vec![parameter.name.clone(), parameter.show(parameter.value)]);
    html.tables(&[table("Fixed parameters", &["parameter", "value"], fixed)]);
}

/// What is needed to get the same result again.
pub(crate) fn repetition(html: &mut Html, run: &Run) {
    let Solution { seconds, residual, surrogate, .. } = run.solution;
    html.text("h2", "To repeat this run");
    html.paragraphs(&format!(
        "porepinn {} took {} s with {} weights. The worst term's scaled residual is {}.",
        env!("CARGO_PKG_VERSION"),
        number(*seconds),
        surrogate.weight_count(),
        number(*residual),
    ));
    for (heading, text) in [("Command", run.command), ("Case", run.case)] {
        if !text.is_empty() {
            html.text("h3", heading);
            html.text("pre", text);
        }
    }
}
