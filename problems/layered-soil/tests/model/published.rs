//! Published values and closed forms.

use std::f64::consts::PI;

use porepinn_conformance::case;

use crate::common::{DAY, Solved, YEAR, at, soil};

const FOOT: f64 = 0.3048;
const PSF: f64 = 47.880_258_980_335_84;

/// Terzaghi's degree of consolidation.
fn degree(time_factor: f64) -> f64 {
    let waves = (0..1000).map(|index| (f64::from(index) + 0.5) * PI);
    1.0 - waves.map(|wave| 2.0 / (wave * wave) * (-wave * wave * time_factor).exp()).sum::<f64>()
}

#[test]
fn four_layers_match_schiffman_and_stein() {
    let solved = Solved::new(case("layered-soil-four-layers").build().unwrap(), 3e-5);
    for (day, pressures, settlement) in [
        (740.0, [83.140, 98.198, 93.480], 3.4806),
        (2930.0, [51.759, 70.588, 55.813], 6.9865),
        (7195.0, [25.549, 35.459, 25.597], 10.4511),
    ] {
        let points = [10.0, 30.0, 60.0].map(|depth| at(depth * FOOT, day * DAY));
        solved.expect("u", &points, &pressures.map(|pressure| pressure * PSF), 0.02 * PSF);
        solved.expect("settlement", &points[..1], &[settlement * FOOT], 1e-3 * settlement * FOOT);
    }
}

#[test]
fn one_layer_matches_terzaghi_over_five_decades() {
    for (bottom, thickness) in [("Drained", 2), ("Closed", 1)] {
        let entries = format!(
            r#"options: (bottom: {bottom}), parameters: {{"thickness": {thickness}, "cv": 1}}, time: (0, "10 yr")"#
        );
        let solved = Solved::new(soil(&entries).build().unwrap(), 3e-5);
        let factors: Vec<_> = (-40..=10).map(|tenths| 10_f64.powf(f64::from(tenths) / 10.0)).collect();
        let points: Vec<_> = factors.iter().map(|factor| at(0.0, factor * YEAR)).collect();
        let expected: Vec<_> = factors.into_iter().map(degree).collect();
        solved.expect("degree", &points, &expected, 1e-4);
        let last = 0.1 * f64::from(thickness);
        let remaining: Vec<_> = expected.iter().map(|degree| last * (1.0 - degree)).collect();
        solved.expect("remaining_settlement", &points, &remaining, 1e-4 * last);
    }
}

#[test]
fn drains_multiply_terzaghi_by_hansbo() {
    // The short form of the factor is close at the first spacing, and far off at the second.
    for (spacing, years) in [(2.0, 1.0), (0.25, 0.01)] {
        let entries =
            format!(r#"options: (drains: (grid: Square, spacing: {spacing})), parameters: {{"smear_ratio": 3}}"#);
        let solved = Solved::new(soil(&entries).build().unwrap(), 3e-5);
        let cell: f64 = 1.13 * spacing;
        let rate = 8.0 * 4.0 / (cell * cell * crate::common::drain_factor(cell, 3.0));
        let years = [0.003, 0.03, 0.3, 1.0, 3.0, 20.0].map(|share| share * years);
        let expected = years.map(|year| 1.0 - (-rate * year).exp() * (1.0 - degree(2.0 * year / 25.0)));
        solved.expect("degree", &years.map(|year| at(0.0, year * YEAR)), &expected, 1e-4);
    }
}

#[test]
fn other_units_give_the_same_answer() {
    let metric = r#"parameters: {"thickness": "3.048 m", "cv": "0.09290304 m2/d", "mv": "0.5 /MPa", "load": "100 kPa"},
        options: (loads: [(at: 0, to: 40, over: 2), (at: 7, to: 100)]), time: (0, 21)"#;
    let other = r#"parameters: {"thickness": "10 ft", "cv": "7 ft2/week", "mv": "0.05 /bar"},
        options: (loads: [(at: 0, to: "0.4 bar", over: 48), (at: "1 week", to: "1 bar")]), time: (0, "3 week"),
        units: {"t": "h", "z": "in", "u": "psi", "settlement": "mm"}"#;
    let [metric, other] = [metric, other].map(|entries| Solved::new(soil(entries).build().unwrap(), 1e-4));
    let points = [at(0.3, DAY), at(1.5, 8.0 * DAY), at(2.9, 20.0 * DAY)];
    for quantity in ["u", "settlement"] {
        for (one, another) in metric.values(quantity, &points).iter().zip(other.values(quantity, &points)) {
            assert!((one - another).abs() < 1e-6 * one.abs(), "{quantity}: {one} and {another}");
        }
    }
}
