//! Predictions at points and on grids, from the command line and the library.

use std::f64::consts::PI;

use ndarray::array;
use porepinn::{Job, Output, Run};

use crate::desk::{Desk, assert_near, bar_pressure};

#[test]
fn a_grid_gives_derivatives_and_derived_quantities() {
    let desk = Desk::new();
    desk.write("case.ron", desk.read("bar.ron").replace("version: 1", r#"outputs: {"rate": "c*dzz(p)"}"#));
    desk.succeed("run case.ron --tolerance 1e-6 --no-report --time-limit 300 --out run");
    let grid = desk.predict("run --grid 5x3 --quantities 'p,dz(p),rate'");
    assert_eq!((grid.header.join(" "), grid.rows.len()), ("z t p dz(p) rate".into(), 15));
    desk.succeed("predict run --grid 2 --quantities 'dz(p),rate'").says(&["dz(p) in Pa/m", "rate in Pa/s"]);
    let [z, t, p, slope, rate] = ["z", "t", "p", "dz(p)", "rate"].map(|name| grid.numbers(name));
    for row in 0..15 {
        assert_eq!((z[row], t[row]), ((row % 5) as f64 / 2.0, (row / 5) as f64));
        let exact = bar_pressure(0.5, z[row], t[row]);
        assert_near(p[row], exact, 1e-2);
        assert_near(slope[row] / 1e3, PI / 2.0 * bar_pressure(0.5, z[row] + 1.0, t[row]), 0.1);
        assert_near(rate[row] * 3.6, -0.5 * (PI / 2.0).powi(2) * exact, 0.5);
    }
}

#[test]
fn a_bad_request_is_refused() {
    let desk = Desk::new();
    desk.solve("bar.ron", "run");
    desk.write("deep.csv", "z,t\n1,1\n2.5,1\n");
    desk.write("late.csv", "z,t\n1,3\n");
    for (arguments, words) in [
        ("--points deep.csv", &["deep.csv, line 3", "2.5", "outside"][..]),
        ("--points late.csv", &["outside", "duration"]),
        ("--points missing.csv", &["missing.csv"]),
        ("--grid 1", &["at least 2"]),
        ("--grid 3x3x3", &["z, t"]),
        ("--grid 99999x99999", &["at most"]),
        ("--grid 3 --quantities q", &["`q`"]),
        ("--grid 3 --out p.doc", &[".npz"]),
        ("--grid 3 --out p.vtu", &[".pvd"]),
        ("--grid 3 --out deep.csv", &["--overwrite"]),
    ] {
        desk.refuses(&format!("predict run {arguments}"), words);
    }
    desk.write("series.pvd", "mine");
    desk.refuses("predict run --grid 3 --out series.pvd", &["series.pvd", "--overwrite"]);
}

#[test]
fn the_library_and_the_command_line_give_the_same_bits() {
    let desk = Desk::new();
    let job = Job::open(desk.path("bar.ron")).unwrap().set("c", "30 cm2/min").unwrap();
    let run = job.set("tolerance", 1e-4).unwrap().set("time_limit", 300).unwrap().solve().unwrap();
    run.save(&Output { pictures: false, ..Output::new(desk.path("run")) }).unwrap();
    let at = |run: &Run| run.values("p", array![[1.0, 1.0]].view()).unwrap()[0];
    assert_near(at(&run), bar_pressure(0.18, 1.0, 1.0), 0.1);
    assert_eq!(at(&Run::open(desk.path("run")).unwrap()), at(&run));
    desk.write("point.csv", "z,t\n1,1\n");
    assert_eq!(desk.predict("run --points point.csv").numbers("p"), [at(&run)]);
    assert!(run.values("p", array![[1.0]].view()).unwrap_err().to_string().contains("(z, t)"));
}
