//! Random problems with closed forms, to check that the estimated error can be trusted.
//!
//! Each is written in a unit square, and then given a random size, origin, amplitude and datum.

use porepinn::physics::Case;
use porepinn::physics::geometry::stream;
use rand::RngExt;
use serde_json::json;

use super::{MARGIN, estimate};
use crate::harness::statistics::{greatest, median};
use crate::harness::{Findings, Request, Result, Runner};

const METHOD: &str = "Each problem runs on one core with default settings, and is scored against its closed form. The \
    contrast is up to 1e6, a feature's width down to 1e-4 of the domain, the aspect up to 1000 and the datum up to 1e6 \
    times the variation. Lengths range from 1e-3 to 1e4, at up to 1000 times as far from the origin.";

const FAMILIES: [&str; 10] =
    ["layer", "slanted-zones", "inclusion", "bump", "well", "corner", "wall-layer", "pond", "pulse", "front"];

#[derive(clap::Args)]
pub struct Options {
    /// How many problems
    #[arg(long, value_name = "N", default_value_t = 200)]
    count: u64,
    /// The number of the first
    #[arg(long, value_name = "N", default_value_t = 0)]
    first: u64,
}

/// The problem of a number, with its family.
pub fn problem(number: u64) -> Result<(&'static str, Case)> {
    let (family, mut rng) = (FAMILIES[number as usize % FAMILIES.len()], stream(number, 0));
    let mut decades = |low: f64, high: f64| 10_f64.powf(rng.random_range(low..high));
    let (length, amplitude, factor, duration) =
        (decades(-3.0, 4.0), decades(-3.0, 5.0), decades(-12.0, 3.0), decades(-2.0, 8.0));
    let (origin, datum) = (length * decades(-3.0, 3.0), amplitude * decades(-2.0, 6.0));
    let (contrast, width, aspect) = (decades(-6.0, 6.0), decades(-4.0, -1.0), decades(-3.0, 0.0));
    let [a, b] = [(); 2].map(|()| decades(-0.5, -0.15));
    let at = |share: f64| origin + length * share;
    let square = |height: f64| format!("Box(x: ({origin:e}, {:e}), y: ({origin:e}, {:e}))", at(1.0), at(height));
    let line = format!("Interval({origin:e}, {:e})", at(1.0));
    let (held, ends) = (r#""boundary": ["u = U"]"#, r#""left, right": ["u = U"]"#);
    let (darcy, laplace) = ("div(K*grad(u)) = 0".to_string(), "laplacian(u) = 0".to_string());
    let radius = format!(r#""R": "(X - {a})^2 + (Y - {b})^2""#);
    let (shape, defined, form, equation, conditions) = match family {
        "layer" => (
            square(aspect),
            format!(r#""K": "1 + ({contrast:e} - 1)*step(X - {a})*step({a} + {width:e} - X)""#),
            format!("(X + (1/{contrast:e} - 1)*max(0, min(X - {a}, {width:e})))/(1 + (1/{contrast:e} - 1)*{width:e})"),
            darcy,
            format!(r#"{ends}, "top, bottom": ["dn(u) = 0"]"#),
        ),
        "slanted-zones" => (
            square(aspect.sqrt()),
            format!(r#""S": "X + {b}*Y - {a}", "K": "1 + ({contrast:e} - 1)*step(S)""#),
            format!("(min(S, 0) + max(S, 0)/{contrast:e})*min(1, {contrast:e}) + Y - {b}*X"),
            darcy,
            held.into(),
        ),
        "inclusion" => (
            square(1.0),
            format!(r#"{radius}, "K": "1 + ({contrast:e} - 1)*step({width:e}^2 - R)""#),
            format!("(X - {a})*(1 + (1 - {contrast:e})/(1 + {contrast:e})*{width:e}^2/max(R, {width:e}^2))"),
            darcy,
            held.into(),
        ),
        // The source has a net strength, so a solve that misses it is wrong everywhere.
        "bump" => (
            square(1.0),
            radius,
            format!("ln(R + {width:e}^2)"),
            format!("laplacian(u) = {amplitude:e}/{length:e}^2*4*{width:e}^2/(R + {width:e}^2)^2"),
            held.into(),
        ),
        "well" => (
            format!("Holed({}, [Disc(centre: ({:e}, {:e}), radius: {:e})])", square(1.0), at(a), at(b), length * width),
            radius,
            format!("ln(R)/2 + (X - {a})*(1 + {width:e}^2/R)"),
            laplace,
            format!(r#""outer": ["u = U"], "holes": ["dn(u) = -{amplitude:e}/({length:e}*{width:e})"]"#),
        ),
        "corner" => (
            format!(
                "Polygon({:?})",
                [(a, b), (1.0, b), (1.0, 1.0), (0.0, 1.0), (0.0, 0.0), (a, 0.0)].map(|(x, y)| (at(x), at(y)))
            ),
            radius,
            format!("R^(1/3)*cos(2/3*atan2(X - {a} + Y - {b}, Y - {b} - X + {a}))"),
            laplace,
            held.into(),
        ),
        "wall-layer" => (
            square(aspect),
            format!(r#""K": "{:e}""#, width * length),
            format!("exp((X - 1)/{width:e}) + Y/{aspect:e}"),
            "K*laplacian(u) = dx(u)".into(),
            held.into(),
        ),
        // Dupuit's equation, in the height above the datum.
        "pond" => (
            line,
            format!(r#""P": "max(0, min(X - {a}, {width:e}))", "H": "(u - {datum:e})/{amplitude:e}""#),
            format!("sqrt(0.1 + 4*X - 4*(P^2/2 + {width:e}*max(0, X - {a} - {width:e}))/{width:e})"),
            format!("{length:e}^2*dx(H*dx(H)) + 2*step(X - {a})*step({a} + {width:e} - X)/{width:e} = 0"),
            ends.into(),
        ),
        "pulse" => (
            line,
            format!(r#""T": "t/{duration:e} - {a}", "K": "{:e}""#, 0.0025 * length * length / duration),
            format!("erfc(10*X/sqrt(max(T, 1e-200))) - erfc(10*X/sqrt(max(T - {width:e}, 1e-200)))"),
            "dt(u) = K*dxx(u)".into(),
            format!(
                r#""initial": ["u = {datum:e}"], "right": ["u = {datum:e}"], "left": ["u = {datum:e} + {amplitude:e}*step(T)*step({width:e} - T)"]"#
            ),
        ),
        _ => (
            line,
            format!(r#""T": "t/{duration:e}", "H": "(u - {datum:e})/{amplitude:e}", "W": "{:e}""#, width.sqrt() / 3.0),
            format!("(1 - tanh((X - {a}/2 - T/2)/W))/2"),
            format!("{duration:e}*dt(u) + {length:e}*H*dx(u) = W/4*{length:e}^2*dxx(u)"),
            format!(r#"{ends}, "initial": ["u = U"]"#),
        ),
    };
    let is_plane = !shape.starts_with("Interval");
    let across = if is_plane { format!(r#""Y": "(y - {origin:e})/{length:e}","#) } else { String::new() };
    let time = if conditions.contains("initial") { format!("time: (0, {duration:e}),") } else { String::new() };
    let (left, right) = equation.split_once('=').ok_or("an equation has two sides")?;
    let text = format!(
        r#"(regions: {{"ground": {shape}}}, {time} fields: {{"ground": ["u"]}},
            define: {{"X": "(x - {origin:e})/{length:e}", {across} {defined}, "U": "{datum:e} + {amplitude:e}*({form})"}},
            equations: {{"ground": ["{factor:e}*({left}) = {factor:e}*({right})"]}}, conditions: {{{conditions}}}, solution: {{"u": "U"}})"#
    );
    Ok((family, Case::parse(&text).map_err(|error| format!("{error} in {text}"))?))
}

pub fn run(runner: &Runner, options: &Options) -> Result {
    let (mut findings, numbers) =
        (Findings::new("Generated problems", METHOD), options.first..options.first + options.count);
    let problems: Vec<_> = numbers.clone().map(problem).collect::<Result<_>>()?;
    let request = |(number, (family, case)): (u64, &(&str, Case))| {
        Request::case(&format!("{family}-{number}"), case).option("time-limit", 60)
    };
    let outcomes = runner.run_all(&numbers.clone().zip(&problems).map(request).collect::<Vec<_>>())?;
    let ratio = |outcome: &&crate::harness::Outcome| outcome.error("u", "relative_l2") / estimate(outcome, "u");
    for family in FAMILIES {
        let own: Vec<_> =
            outcomes.iter().zip(&problems).filter(|(_, problem)| problem.0 == family).map(|entry| entry.0).collect();
        let trusted: Vec<_> = own.iter().copied().filter(|outcome| outcome.is_converged()).collect();
        let row = json!({
            "family": family, "problems": own.len(), "converged": trusted.len(), "median seconds": median(own.iter().map(|outcome| outcome.seconds())),
            "median error over estimate": median(trusted.iter().map(ratio)), "greatest": greatest(trusted.iter().map(ratio)),
        });
        findings.row("Families", row);
    }
    for (number, outcome) in
        numbers.zip(&outcomes).filter(|(_, outcome)| !outcome.is_converged() || ratio(outcome) > MARGIN)
    {
        let row = json!({"number": number, "error": outcome.error("u", "relative_l2"), "estimate": estimate(outcome, "u"), "verdict": outcome.report["verdict"]});
        findings.row("Not converged, or understated", row);
    }
    let trusted: Vec<_> = outcomes.iter().filter(|outcome| outcome.is_converged()).collect();
    findings.at_most("error over estimate, of runs that exit 0", greatest(trusted.iter().map(ratio)), MARGIN);
    findings.at_least("share that converges", trusted.len() as f64 / outcomes.len() as f64, 0.95);
    findings.publish(&runner.folder)
}

#[test]
fn the_estimate_holds_on_a_problem_of_each_family() {
    for number in 1000..1000 + FAMILIES.len() as u64 {
        let (family, case) = problem(number).unwrap();
        let run =
            porepinn::Job::parse(family, &case.to_ron()).unwrap().set("tolerance", 1e-3).unwrap().solve().unwrap();
        assert!(run.solution.status.is_success(), "{family}: {}", run.solution.verdict);
        let (error, estimate) = (run.scores()[0].errors.relative_l2, run.solution.estimated_error[0].1);
        assert!(error <= MARGIN * estimate && estimate < 3e-3, "{family}: {error:e} with the estimate {estimate:e}");
    }
}
