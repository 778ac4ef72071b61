//! A flow that the program was never told, recovered from readings of part of it.

use std::f64::consts::SQRT_2;

use crate::desk::Desk;

const FIELDS: [&str; 5] = ["u", "v", "p", "p_fracture", "p_matrix"];

/// The flow of examples/suction.ron.
fn truth(x: f64, y: f64) -> [f64; 5] {
    let exchange = (SQRT_2 * (y - 1.0)).exp() / SQRT_2;
    let (u, p) = (2.0 - y / 2.0 - (1.0 - y).exp(), (1.0 / SQRT_2 - x) / 2.0);
    [u, -1.0, p, (y - 1.0 - x + exchange) / 2.0, (y - 1.0 - x - exchange) / 2.0]
}

#[test]
fn readings_give_the_unseen_flow_to_a_millionth() {
    let desk = Desk::new();
    desk.succeed(
        r#"run dual-porosity-observed --observations "$ROOT/examples/readings.csv" --out flow --time-limit 300"#,
    );
    assert_eq!(desk.report("flow")["status"], "converged");
    assert!(desk.path("flow/report.html").is_file());

    let grid = desk.predict("flow --grid 21x41");
    let (x, y) = (grid.numbers("x"), grid.numbers("y"));
    for (index, field) in FIELDS.into_iter().enumerate() {
        let (values, region) = (grid.numbers(field), if index < 3 { 1.0..=2.0 } else { 0.0..=1.0 });
        let is_seen = |row: usize| (0.1..=0.9).contains(&x[row]) && (0.1..=1.9).contains(&y[row]);
        let unseen = (0..x.len()).filter(|&row| region.contains(&y[row]) && !is_seen(row));
        let squares: Vec<_> = unseen.map(|row| (values[row] - truth(x[row], y[row])[index]).powi(2)).collect();
        let rms = (squares.iter().sum::<f64>() / squares.len() as f64).sqrt();
        assert!(rms < 1e-6, "{field}: {rms:e}");
    }

    let points = desk.predict(r#"flow --points "$ROOT/examples/points.csv""#);
    assert_eq!(
        points.header[..14].join(","),
        "x,y,u,u_sd,v,v_sd,p,p_sd,p_fracture,p_fracture_sd,p_matrix,p_matrix_sd,u_low,u_high"
    );
    for (field, expected) in [("u", [false, false, true, true, true]), ("p_matrix", [true, true, true, false, false])] {
        for column in [field, &format!("{field}_sd"), &format!("{field}_low")] {
            let filled: Vec<_> = points.cells(column).iter().map(|cell| !cell.is_empty()).collect();
            assert_eq!(filled, expected, "{column}");
        }
    }
}

#[test]
fn three_readings_are_not_trusted() {
    let desk = Desk::new();
    desk.write("few.csv", "x,y,u,p_fracture\n0.2,1.5,0.64,\n0.7,1.2,0.58,\n0.5,0.5,,-0.33\n");
    let run = "run dual-porosity-observed --observations few.csv --set units=40 --no-report --time-limit 300 --out few";
    desk.call(run).exits(3).says(&["NOT TO BE TRUSTED"]);
    assert_eq!(desk.report("few")["status"], "underdetermined");
}

#[test]
fn forgotten_readings_are_asked_for() {
    let run = "run dual-porosity-observed --no-report --time-limit 300";
    Desk::new().call(run).exits(3).says(&["underdetermined", "--observations"]);
}
