//! A run's results for programs (report.json) and for people (tables and the HTML page).

use porepinn_io::Assumed;
use porepinn_physics::case::Measure;
use porepinn_physics::{TIME, Unit};
use porepinn_report::{Page, Table, limit, number};
use porepinn_solver::{BACKEND, Estimate, Level, Misfit};
use serde_json::{Map, Value, json};

use crate::{Arrival, Run, Score, Setup};

fn object<K: ToString>(entries: impl IntoIterator<Item = (K, Value)>) -> Map<String, Value> {
    entries.into_iter().map(|(key, value)| (key.to_string(), value)).collect()
}

pub(crate) fn table(title: &str, header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> Table {
    Table {
        title: title.into(),
        header: header.iter().map(|&name| name.into()).collect(),
        rows: rows.into_iter().collect(),
    }
}

/// The ends of an interval, for people.
pub(crate) fn range(ends: [f64; 2]) -> String {
    ends.map(limit).join(" to ")
}

impl Setup {
    /// What was assumed, for people.
    pub(crate) fn assumed_table(&self) -> Table {
        let row = |it: &porepinn_io::Assumption| {
            let text = if it.kind == Assumed::Default { format!("{}, by default", it.text) } else { it.text.clone() };
            vec![it.subject.clone(), text]
        };
        table("Assumed", &["of", "what"], self.assumptions().iter().map(row))
    }
}

impl Run {
    pub(crate) fn unit_of(&self, quantity: &str) -> Unit {
        let problem = &self.setup.problem;
        problem.quantity(quantity).map(|index| problem.quantities[index].unit.clone()).unwrap_or_default()
    }

    /// The contents of report.json, in the user's units.
    pub fn summary(&self) -> Value {
        let (solution, problem, case) = (&self.solution, &self.setup.problem, &self.setup.case);
        let estimate = |estimate: &Estimate| {
            let (parameter, (low, high)) = (&problem.parameters[estimate.parameter], estimate.interval95);
            let [value, std_error, low, high] =
                [estimate.value, estimate.std_error, low, high].map(|si| parameter.unit.from_si(si));
            let entry = json!({
                "value": value, "std_error": std_error, "interval95": [low, high], "determined": estimate.determined,
                "at_bound": parameter.is_at_bound(estimate.value), "unit": parameter.unit,
            });
            (&parameter.name, entry)
        };
        let names: Vec<_> =
            solution.estimates.iter().map(|estimate| &problem.parameters[estimate.parameter].name).collect();
        let rows = solution
            .correlations
            .rows()
            .into_iter()
            .map(|row| json!(object(names.iter().zip(row.iter().map(|c| json!(c))))));
        let fixed = problem.parameters.iter().filter(|parameter| !parameter.fitted);
        let misfit = |misfit: &Misfit| {
            let unit = self.unit_of(&misfit.quantity);
            json!({
                "quantity": misfit.quantity, "count": misfit.count, "rms": unit.from_si(misfit.rms), "sigma": unit.from_si(misfit.sigma),
                "against_stated": misfit.against_stated, "correlation": misfit.correlation, "systematic": misfit.systematic,
            })
        };
        let axes =
            problem.axes.present().into_iter().map(|axis| (problem.axes.name(axis), json!(problem.axes.units[axis])));
        let units = axes.chain(problem.quantities.iter().map(|quantity| (quantity.name.clone(), json!(quantity.unit))));
        json!({
            "case": self.setup.name,
            "status": solution.status.name(),
            "verdict": solution.verdict,
            "warnings": solution.warnings,
            "assumptions": self.setup.assumptions(),
            "start": self.setup.origin().and_then(|origin| origin.date(0.0)),
            "seconds": solution.seconds,
            "estimated_error": object(solution.estimated_error.iter().map(|(name, error)| (name, json!(error)))),
            "residual": solution.residual,
            "parameters": object(solution.estimates.iter().map(estimate)),
            "correlations": object(names.iter().zip(rows)),
            "fixed": object(fixed.map(|p| (&p.name, json!({"value": p.unit.from_si(p.value), "unit": p.unit})))),
            "readings": solution.misfits.iter().map(misfit).collect::<Vec<_>>(),
            "outliers": self.outliers(),
            "hold_out": self.forecasts(),
            "targets": self.arrivals(),
            "errors": object(self.scores().iter().map(|score| (&score.name, json!(score)))),
            "measure": if self.measure() == Measure::Rms { "rms" } else { "relative_l2" },
            "accuracy": case.accuracy,
            "published": case.published,
            "units": object(units),
            "settings": case.settings,
            "weights": solution.surrogate.weight_count(),
            "patches": solution.surrogate.space().map(|space| space.patch_count()),
            "windows": solution.surrogate.space().map(|space| space.windows.len()),
            "work": solution.work,
            "phases": object(solution.breakdown.iter().map(|(phase, seconds)| (phase, json!(seconds)))),
            "peak_memory_mb": crate::memory::peak().map(|bytes| bytes / 1e6),
            "threads": rayon::current_num_threads(),
            "instructions": Level::best().name(),
            "backend": BACKEND,
            "version": env!("CARGO_PKG_VERSION"),
        })
    }

    /// The fitted parameters and the readings' misfits, for a terminal.
    pub(crate) fn fit_tables(&self) -> [Table; 2] {
        let estimate = |estimate: &Estimate| {
            let parameter = &self.setup.problem.parameters[estimate.parameter];
            let (show, (low, high)) = (|si| number(parameter.unit.from_si(si)), estimate.interval95);
            let (interval, determined) = (
                range([low, high].map(|si| parameter.unit.from_si(si))),
                if estimate.determined { "yes" } else { "NO" },
            );
            vec![
                parameter.name.clone(),
                show(estimate.value),
                show(estimate.std_error),
                interval,
                parameter.unit.to_string(),
                determined.into(),
            ]
        };
        let misfit = |misfit: &Misfit| {
            let unit = self.unit_of(&misfit.quantity);
            let [rms, sigma] = [misfit.rms, misfit.sigma].map(|si| number(unit.from_si(si)));
            vec![misfit.quantity.clone(), misfit.count.to_string(), rms, sigma, unit.to_string()]
        };
        [
            table(
                "Fitted parameters",
                &["name", "value", "std error", "95% interval", "unit", "determined"],
                self.solution.estimates.iter().map(estimate),
            ),
            table(
                "Readings",
                &["quantity", "count", "RMS misfit", "noise", "unit"],
                self.solution.misfits.iter().map(misfit),
            ),
        ]
    }

    /// The forecast of what was held out, the times to reach the targets, and the errors against the known solution.
    pub(crate) fn result_tables(&self) -> [Table; 3] {
        let axes = &self.setup.problem.axes;
        let last = axes.units[TIME].from_si(axes.time.unwrap_or_default().1);
        let time = |time: Option<f64>| time.map_or(format!("after {}", number(last)), number);
        let arrival = |Arrival { quantity, value, time: when, interval95, date, dates95 }| {
            let value = format!("{} {}", number(value), self.unit_of(&quantity));
            let is_open = self.solution.posterior.iter().flat_map(|own| &own.profiles).any(|profile| profile.is_open);
            let latest = |late: Option<f64>| if late.is_none() && is_open { limit(f64::INFINITY) } else { time(late) };
            let interval = interval95.map(|[early, late]| format!("{} to {}", time(early), latest(late)));
            // Hours mean nothing in a forecast of months.
            let shown = if when.is_some_and(|when| axes.units[TIME].to_si(when) < 30.0 * 86_400.0) {
                "2024-03-31T14:05"
            } else {
                "2024-03-31"
            };
            let day = |date: Option<String>| date.map_or("later".into(), |date| date[..shown.len()].replace('T', " "));
            let dates = dates95.map(|[early, late]| format!(" ({} to {})", day(early), day(late))).unwrap_or_default();
            let date = self.setup.origin().map(|_| day(date) + &dates);
            [quantity, value, time(when), interval.unwrap_or_default(), axes.units[TIME].to_string()]
                .into_iter()
                .chain(date)
                .collect()
        };
        let score = |Score { name, errors, .. }: &Score| {
            let published = self.setup.case.published.get(name).map(|error| format!("{error:.2e}"));
            let measures = [errors.rms, errors.relative_l2, errors.max].map(|error| format!("{error:.2e}"));
            [name.clone()].into_iter().chain(measures).chain([published.unwrap_or_default()]).collect()
        };
        let part = if self.scores().iter().any(|score| score.observed.is_some()) { ", on the unseen part" } else { "" };
        [
            self.forecast_table(),
            table(
                "Time to reach",
                &["quantity", "target", "time", "95% interval", "unit", "date"]
                    [..5 + usize::from(self.setup.origin().is_some())],
                self.arrivals().into_iter().map(arrival),
            ),
            table(
                &format!("Errors against the known solution{part}"),
                &["field", "RMS", "relative L2", "max", "published"],
                self.scores().iter().map(score),
            ),
        ]
    }

    /// The contents of report.html, and its figures.
    pub fn page(&self) -> Page {
        self.page_until(&|| false)
    }

    /// The same, without the figures that are not done when `stop` first says so.
    pub(crate) fn page_until(&self, stop: &dyn Fn() -> bool) -> Page {
        let phases = self.solution.breakdown.iter().filter(|phase| phase.1 > 0.0);
        let phases = table(
            "Where the time went",
            &["phase", "seconds"],
            phases.map(|(name, seconds)| vec![name.replace('_', " "), number(*seconds)]),
        );
        let tables: Vec<_> = self
            .result_tables()
            .into_iter()
            .chain([self.setup.assumed_table(), phases])
            .filter(|table| !table.rows.is_empty())
            .collect();
        porepinn_report::report(&porepinn_report::Run {
            title: &self.setup.name,
            description: &self.setup.case.description,
            problem: &self.setup.problem,
            held_out: &self.setup.held_out,
            solution: &self.solution,
            truth: &self.setup.truth,
            history: &self.history.0,
            tables: &tables,
            command: &format!("porepinn run THIS_FOLDER --threads {}", rayon::current_num_threads()),
            case: &self.setup.inputs.case,
            stop,
        })
    }
}
