//! Reports and charts, through the public API.

mod charts;
mod pictures;
mod words;

use porepinn_all as _;
use porepinn_physics::{Built, Case, Problem, Truth, built_in};
use porepinn_report::{Page, Run, report};
use porepinn_solver::{Settings, Solution, Start, solve};

/// Settings that solve nothing, for tests that need only the shape of a run.
const UNTRAINED: &[(&str, &str)] = &[("recipe", "plain"), ("hidden", "1x4"), ("points", "16"), ("time_limit", "1e-9")];

/// A parameter fitted to noisy readings of a steady profile, which solves in an instant.
const CALIBRATION: &str = r#"(
    regions: {"rod": Interval(0, 1)},
    fields: {"rod": ["h"]},
    parameters: {"recharge": 2},
    equations: {"rod": ["dxx(h) + recharge = 0"]},
    conditions: {"rod.boundary": ["h = 0"]},
    solution: {"h": "recharge*x*(1 - x)/2"},
    synthetic: (fields: ["h"], at: Grid(20), noise: 0.01),
    fit: {"recharge": (guess: 1)},
)"#;

/// What a report is made from, for tests to change.
struct Solved {
    problem: Problem,
    solution: Solution,
    truth: Truth,
    history: Vec<(String, Vec<f64>)>,
}

impl Solved {
    /// Gives every weight one value.
    fn fill(&mut self, weight: f64) {
        use porepinn_solver::Surrogate;
        match &mut self.solution.surrogate {
            Surrogate::Networks(networks) => networks.weights.iter_mut().for_each(|weights| weights.fill(weight)),
            Surrogate::Space(space) => space
                .windows
                .iter_mut()
                .flat_map(|window| &mut window.patches)
                .for_each(|patch| patch.weights.fill(weight)),
        }
    }

    /// `case` is a built-in name, or RON.
    fn new(case: &str, choices: &[(&str, &str)]) -> Self {
        let case = Case::parse(built_in(case).map_or(case, |found| found.text)).unwrap();
        let Built { mut problem, truth } = case.build().unwrap();
        if let Some(plan) = &case.synthetic {
            problem.readings = truth.readings(&problem, plan, 0).unwrap();
        }
        let mut settings = Settings::default();
        choices.iter().for_each(|(name, value)| settings.set(name, value).unwrap());
        let solution = solve(&problem, &settings, Start::default(), &mut ()).unwrap();
        Self { problem, solution, truth, history: Vec::new() }
    }

    fn run(&self) -> Run<'_> {
        let Self { problem, solution, truth, history } = self;
        Run {
            title: "A run",
            description: "",
            problem,
            held_out: &[],
            solution,
            truth,
            history,
            tables: &[],
            command: "",
            case: "",
            stop: &|| false,
        }
    }

    fn page(&self) -> Page {
        let page = report(&self.run());
        words_of(&page);
        page
    }
}

/// The text of a page, after checking that it and its figures are well-formed and self-contained.
fn words_of(page: &Page) -> String {
    for figure in &page.figures {
        roxmltree::Document::parse(&figure.svg).unwrap();
        assert!(figure.name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c)), "{}", figure.name);
        assert_eq!(page.figures.iter().filter(|other| other.name == figure.name).count(), 1);
    }
    let document = roxmltree::Document::parse(page.html.trim_start_matches("<!DOCTYPE html>")).unwrap();
    assert!(!document.descendants().any(|node| node.has_tag_name("script")));
    for attribute in document.descendants().flat_map(|node| node.attributes()) {
        match (attribute.name(), attribute.value()) {
            ("href" | "src", address) => assert!(address.starts_with("data:image/png;base64,iVBOR")),
            (name, value) => assert!(!value.contains("NaN") && !value.contains("inf"), "{name} is {value}"),
        }
    }
    let texts = document.descendants().filter(|node| node.is_text()).filter_map(|node| node.text());
    texts.map(str::trim).filter(|text| !text.is_empty()).collect::<Vec<_>>().join("|")
}

fn names(page: &Page) -> Vec<&str> {
    page.figures.iter().map(|figure| figure.name.as_str()).collect()
}
