//! Sites with no closed form, against finite differences.

use porepinn_conformance::case;
use porepinn_physics::Case;

use crate::common::{DAY, Solved, YEAR, at, soil};
use crate::differences::{Column, Layer};

/// From m, m²/yr and 1/MPa.
fn layer(thickness: f64, cv: f64, mv: f64) -> Layer {
    Layer { thickness, cv: cv / YEAR, mv: mv * 1e-6, ..Layer::default() }
}

/// From days and kPa.
fn column(layers: &[Layer], load: &[(f64, f64)]) -> Column {
    let load = [(0.0, 0.0)].iter().chain(load).map(|(day, load)| (day * DAY, load * 1e3)).collect();
    Column { layers: layers.into(), load, creep_time: DAY, ..Column::default() }
}

/// Pressures must agree to 1e-3 of the greatest load, and settlements to 1e-3 of what that causes.
fn compare(case: &Case, column: &Column, days: &[f64]) {
    let solved = Solved::new(case.build().unwrap(), 3e-5);
    let load = column.load.iter().map(|corner| corner.1).fold(0.0, f64::max);
    let storage: f64 = column.layers.iter().map(|layer| layer.thickness * layer.mv).sum();
    for day in days {
        let points: Vec<_> = column.cells().iter().map(|cell| at(cell.0, day * DAY)).collect();
        let expected = column.solve(day * DAY);
        solved.expect("u", &points, &expected, 1e-3 * load);
        solved.expect("settlement", &points[..1], &expected[points.len()..], 1e-3 * load * storage);
    }
}

#[test]
fn a_permeability_ratio_of_a_thousand() {
    let clay = "(thickness: 4, cv: 1, mv: 1e-3)";
    for (cv, mv, bottom) in [(1000.0, 1.0, "Closed"), (50_000.0, 0.02, "Drained"), (0.001, 1.0, "Drained")] {
        let layers = format!(r#"[{clay}, (thickness: 2, cv: {cv}, mv: "{mv} /MPa"), {clay}]"#);
        let case = soil(&format!(r#"options: (layers: {layers}, bottom: {bottom}), time: (0, "100 yr")"#));
        let layers = [layer(4.0, 1.0, 1.0), layer(2.0, cv, mv), layer(4.0, 1.0, 1.0)];
        let column = Column { closed_below: bottom == "Closed", ..column(&layers, &[(0.0, 100.0)]) };
        compare(&case, &column, &[30.0, 300.0, 3000.0, 30_000.0]);
    }
}

#[test]
fn five_stages_with_drains_and_creep() {
    let cell: f64 = 1.05 * 1.5;
    let per_ch = 8.0 / (YEAR * cell * cell * crate::common::drain_factor(cell, 2.0));
    let lifts = [(10.0, 30.0), (60.0, 30.0), (70.0, 60.0), (120.0, 60.0), (135.0, 90.0), (200.0, 90.0), (215.0, 120.0)];
    let load = [&lifts[..], &[(500.0, 120.0), (500.0, 95.0)]].concat();
    for creep in [0.0, 2e-4] {
        let layers = [
            Layer { relief: 6.0 * per_ch, ..layer(3.0, 4.0, 0.6) },
            Layer { relief: 2.0 * per_ch, creep: creep * 1e-3, ..layer(7.0, 1.0, 1.5) },
            layer(4.0, 3.0, 0.4),
        ];
        let mut case = case("layered-soil-embankment");
        case.parameters.insert("creep_2", creep.into());
        let column = Column { closed_below: true, ..column(&layers, &load) };
        compare(&case, &column, &[4.0, 65.0, 135.0, 216.0, 500.0, 503.0, 1000.0]);
    }
}

#[test]
fn a_continuously_draining_face_over_creeping_soil() {
    let case = soil(r#"options: (top: Continuous), parameters: {"creep": 1e-4, "top_rate": "0.02 /d"}"#);
    let layers = [Layer { creep: 1e-7, ..layer(10.0, 2.0, 1.0) }];
    let column = Column { top_rate: Some(0.02 / DAY), ..column(&layers, &[(0.0, 100.0)]) };
    compare(&case, &column, &[3.0, 50.0, 700.0, 7000.0]);
}
