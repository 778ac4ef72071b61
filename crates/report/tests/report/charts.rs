//! Charts and numbers, for any data.

use porepinn_report::{Axis, Chart, Series, Style, number, page};

use crate::words_of;

fn words(x: Axis, y: Axis, series: Vec<Series>) -> String {
    words_of(&page("", "", &[], vec![Chart { title: "Title".into(), x, y, series }.figure("chart")]))
}

#[test]
fn numbers_have_four_digits() {
    let values = [0.0, -0.0, 1.0, -0.123456, 9.99996, 1234.56, 99999.9, 1.23456e-7, f64::NAN, f64::NEG_INFINITY];
    assert_eq!(values.map(number), ["0", "0", "1", "-0.1235", "10", "1235", "1e5", "1.235e-7", "–", "-∞"]);
}

#[test]
fn degenerate_data_still_give_a_chart() {
    let odd = [0.0, 1.0, 1.0 + f64::EPSILON, -1.0, 5e-324, 1e-149, 1e149, f64::MAX, f64::MIN, f64::INFINITY, f64::NAN];
    for (a, b) in odd.iter().flat_map(|&a| odd.map(|b| (a, b))) {
        for (log, style) in [(false, Style::Line), (true, Style::Line), (true, Style::Dots)] {
            let series = Series { band: vec![(a, b); 3], ..Series::new("odd", style, [(a, b), (b, a)]) };
            let axis = |label| Axis { log, ..Axis::linear(label) };
            assert!(words(axis("across"), axis("up"), vec![series]).contains("across"), "{a} and {b}");
        }
    }
    assert!(words(Axis::log("across"), Axis::log("up"), Vec::new()).contains("across"));
}

#[test]
fn ticks_suit_the_axis() {
    let line = || vec![Series::new("", Style::Line, [(0.0, 1e-18), (1.0, 5e-18)])];
    assert!(words(Axis::linear("x"), Axis::linear("y"), line()).contains("|1e-18|1.5e-18|2e-18|"));
    assert!(words(Axis::categories("x", ["plain", "dann"]), Axis::linear("y"), line()).contains("|plain|dann"));
    let decades = vec![Series::new("", Style::Line, [(1.0, 1e-9), (1000.0, 1e-5)])];
    let words = words(Axis::log("x"), Axis::log("y"), decades);
    assert!(words.contains("|1e-9|1e-8|1e-7|") && words.contains("|100|"), "{words}");
}

#[test]
fn long_series_are_thinned() {
    let points = (0..200_000).map(|step| (f64::from(step), f64::from(step).sin()));
    let chart = Chart { series: vec![Series::new("many", Style::Dots, points)], ..Chart::default() };
    assert!(chart.figure("many").svg.len() < 40_000);
}
