//! The suite passes a sound model, and catches each mistake that is put into it.

use std::f64::consts::PI;

use porepinn_conformance::{check, unmet_without_sources};
use porepinn_physics::expr::Unary;
use porepinn_physics::{Builder, Case, Error, Model, Shape, TIME, Tap, inventory, value_at};

/// A cooling rod, with the mistake that the case's `options` name.
fn rod(model: &Builder) -> Result<(), Error> {
    let mistake: String = model.options()?;
    let pick = |name: &str| mistake == name;
    let (x, t) = (model.axis('x', "m"), model.time("s", 1.0));
    let rod = model.region_or("rod", Shape::interval(0.0, 1.0))?;
    let u = rod.field("u", "");
    let spread = model.positive("spread", if pick("term unit") { "0.1 m/s" } else { "0.1 m2/s" });
    rod.equation("heat", u.d(t) - spread * u.d(x).d(x));
    rod.condition("boundary", "cold", u);
    rod.quantity("flux", if pick("quantity unit") { "m2/s" } else { "m/s" }, -spread * u.d(x));
    let input = if pick("input") { t.ln() } else { (spread * t + 0.1).sqrt().erf() };
    rod.trial(u, x * (1.0 - x) * rod.network("u", &[x, input]));
    let reach = if pick("crowding") { 1.5 } else { 1.0 };
    rod.crowd(move |unit, _| [reach * unit[0], 0.0, 0.0, unit[TIME]]);
    let middle = if pick("tap") { 5.0 } else { 0.5 };
    model.sum("middle", "", &[t], &[(rod, u)], move |point, taps| {
        taps.push(Tap::new(0, [middle, 0.0, 0.0, point[TIME]], 1.0));
    });
    let rate = if pick("stale reference") { 0.1.into() } else { spread } * if pick("reference") { 1.01 } else { 1.0 };
    let solution = (PI * x).sin() * (-PI * PI * rate * t).exp() + if pick("offset") { 1e-6 } else { 0.0 };
    model.reference("u", move |points, values| points.iter().map(|point| value_at(solution, point, values)).collect());
    Ok(())
}

inventory::submit! {
    Model { name: "rod", summary: "A cooling rod", build: rod, cases: &[] }
}

fn rod_with(mistake: &str) -> Result<(), String> {
    check(&Case::parse(&format!(r#"(model: "rod", options: "{mistake}")"#)).unwrap())
}

fn text(entries: &str) -> Case {
    let square = r#"regions: {"plate": Box(x: (0, 1), y: (0, 1))}, fields: {"plate": ["u"]}"#;
    Case::parse(&format!("({square}, {entries})")).unwrap()
}

#[test]
fn a_sound_model_passes() {
    assert_eq!(rod_with("none"), Ok(()));
}

#[test]
fn each_mistake_is_caught_and_located() {
    for (mistake, expected) in [
        ("term unit", "term `heat`: `"),
        ("quantity unit", "quantity `flux` has the dimension"),
        ("input", "trial function of `u`, or an input of its network, is not finite at x = 0.0, t = 0.0"),
        ("crowding", "lies outside its region"),
        ("tap", "quantity `middle` has the weight 1 at x = 5.0"),
        ("reference", "term `heat` on `rod` at x = "),
        ("stale reference", "term `heat` on `rod` at x = "),
        ("offset", "term `cold` on `boundary` at x = "),
    ] {
        let failure = rod_with(mistake).expect_err(mistake);
        for part in ["model `rod`", expected, "parameters: spread = 0."] {
            assert!(failure.contains(part), "{mistake}: {failure}");
        }
    }
}

#[test]
#[should_panic(expected = "model `rod` has no case")]
fn a_model_without_cases_does_not_pass_unchecked() {
    porepinn_conformance::check_all();
}

#[test]
fn a_closed_form_is_held_to_rounding() {
    let harmonic = |wave: &str| {
        check(&text(&format!(
            r#"equations: {{"plate": ["laplacian(u) = 0"]}}, conditions: {{"periodic(left, right)": ["u"]}},
            solution: {{"u": "sin(2*pi*x)*exp({wave}*pi*y) + 1"}}"#
        )))
    };
    assert_eq!(harmonic("2"), Ok(()));
    assert!(harmonic("2.00000001").unwrap_err().contains("term `laplacian(u) = 0`"));
}

#[test]
fn a_residual_that_is_not_finite_is_caught() {
    let failure = check(&text(r#"equations: {"plate": ["laplacian(u) = ln(u - 1)"]}"#)).unwrap_err();
    assert!(failure.contains("its residual is NaN"), "{failure}");
}

#[test]
fn every_function_agrees_with_the_oracle() {
    let functions = Unary::ALL.iter().map(|function| format!("{}(@)", function.name()));
    for form in functions.chain(["@^2.5", "@^3", "@^@", "max(@, 0.8)", "atan2(@, 1 + y)", "x/@"].map(String::from)) {
        let [of_field, of_point] = ["(0.8 + u)", "(0.5 + x*y/2)"].map(|argument| form.replace('@', argument));
        let entries =
            format!(r#"equations: {{"plate": ["laplacian(u) + dxy(u) = {of_field}"]}}, exact: {{"u": "{of_point}"}}"#);
        assert_eq!(check(&text(&entries)), Ok(()), "{form}");
    }
}

#[test]
fn sources_can_be_left_out() {
    let case = text(
        r#"equations: {"plate": ["laplacian(u) = 0"]}, conditions: {"left": ["u = 0"], "right": ["u = 2"]},
        exact: {"u": "x*y"}"#,
    );
    assert_eq!(check(&case), Ok(()));
    assert_eq!(unmet_without_sources(&case), ["u = 2"]);
}
