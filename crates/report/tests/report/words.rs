//! What a page says, and that users' names stay text.

use porepinn_report::{Axis, Chart, Run, Series, Style, Table, number, page, report};
use porepinn_solver::Status;

use crate::{CALIBRATION, Solved, names, words_of};

const MARKUP: &str = "</svg><script>\"&$x$";

#[test]
fn markup_in_a_run_stays_text() {
    let mut solved = Solved::new(CALIBRATION, &[]);
    let Solved { problem, solution, history, .. } = &mut solved;
    problem.quantities[0].name = MARKUP.into();
    problem.readings[0].quantity = MARKUP.into();
    problem.parameters[0].name = MARKUP.into();
    problem.terms[0].name = MARKUP.into();
    solution.warnings.push(format!("{MARKUP}\0\u{b}\u{ffff}"));
    history.extend(["term", "parameter"].map(|kind| (format!("{kind}:{MARKUP}"), vec![2.0, 1.0])));
    let run = Run { title: MARKUP, description: MARKUP, command: MARKUP, case: MARKUP, ..solved.run() };
    let words = words_of(&report(&run));
    for (before, after) in [("Warning: ", "|"), ("Profile of ", "|"), ("Case|", ""), ("|", " over the run")] {
        assert!(words.contains(&format!("{before}{MARKUP}{after}")), "{before}{after}");
    }
}

#[test]
fn markup_in_a_page_stays_text_and_figures_get_their_own_files() {
    let series = vec![Series::new(MARKUP, Style::Dots, [(0.0, 1.0)])];
    let chart = Chart { title: MARKUP.into(), x: Axis::categories(MARKUP, [MARKUP]), y: Axis::log(MARKUP), series };
    let table = Table { title: MARKUP.into(), header: vec![MARKUP.into()], rows: vec![vec![MARKUP.into()]] };
    let page = page(MARKUP, MARKUP, &[table], ["../A b", "a/B", "é"].map(|name| chart.figure(name)).into());
    assert_eq!(words_of(&page).matches(MARKUP).count(), 6 + 3 * 6);
    assert_eq!(names(&page), ["a-b", "a-b-2", "figure"]);
}

#[test]
fn the_verdict_comes_first_then_parameters_pictures_and_equations() {
    let solved = Solved::new(CALIBRATION, &[]);
    let (estimate, words) = (&solved.solution.estimates[0], words_of(&solved.page()));
    let [value, low, high] = [estimate.value, estimate.interval95.0, estimate.interval95.1].map(number);
    let row = format!("|recharge|{value}|{low} to {high}|");
    let parts = ["|Converged", &row, "|Profile of h|", "|Equations|", "|To repeat this run|"];
    assert!(parts.map(|part| words.find(part).expect(part)).is_sorted());
}

#[test]
fn a_failed_solve_says_so_even_with_nothing_to_draw() {
    let mut solved = Solved::new(CALIBRATION, &[]);
    assert!(!solved.page().html.contains("verdict failed"));
    solved.solution.status = Status::NotConverged;
    solved.fill(f64::NAN);
    solved.solution.estimates[0].interval95 = (f64::NAN, f64::INFINITY);
    solved.solution.estimates[0].determined = false;
    let page = solved.page();
    assert!(page.html.contains("verdict failed"));
    let words = words_of(&page);
    assert!(words.contains("Failed: the solve did not converge") && words.contains("NO: do not use this value"));
}
