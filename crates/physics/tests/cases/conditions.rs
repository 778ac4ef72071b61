//! Conditions of every kind, and the points that they get.

use porepinn_physics::geometry::{Sampler, Sequence, stream};
use porepinn_physics::{Collocation, Locus, Problem, Role, Sample, Symbol, TIME, Term};

use crate::fixtures::{PLATE, build, terms};

const PAIR: &[&str] = &[
    r#"regions: {"a": Box(x: (0, 1), y: (0, 1)), "b": Box(x: (1, 3), y: (0, 1))}"#,
    r#"fields: {"a": ["u"], "b": ["u", "w"]}"#,
    r#"equations: {"a": ["laplacian(u)"], "b": ["laplacian(u)", "w = u"]}"#,
];

fn samples(problem: &Problem, term: &Term, collocation: Collocation) -> Vec<Sample> {
    let mut sampler = Sampler { sequence: Sequence::Sobol, graded: false, timed: false, rng: stream(0, 0) };
    let samples = problem.places[term.place].sample(problem, 40, &mut sampler, collocation, &[]);
    assert_eq!(samples.len(), 40);
    samples
}

/// The points of the last condition.
fn last(problem: &Problem) -> Vec<Sample> {
    let term = problem.terms.last().unwrap();
    assert_eq!(term.role, Role::Condition);
    samples(problem, term, Collocation::Whole)
}

#[test]
fn value_flux_and_robin_conditions_hold_on_their_sides() {
    // With heat = x y², each source is what the left side comes to there.
    type Expected = fn(f64, f64) -> f64;
    let sides: [(_, _, Expected); 3] = [
        (r#""right": ["heat = 0"]"#, [1.0, 0.0, 0.0], |_, y| 2.0 * y * y),
        (r#""left": ["dn(heat) = 0"]"#, [-1.0, 0.0, 0.0], |_, y| -y * y),
        (r#""top": ["dot(n, grad(heat)) + 3*heat = 0"]"#, [0.0, 1.0, 0.0], |x, _| 5.0 * x),
    ];
    for (condition, outward, expected) in sides {
        let problem = build(PLATE, &[&format!("conditions: {{{condition}}}"), r#"exact: {"heat": "x*y^2"}"#]).problem;
        for Sample { point, normal } in last(&problem) {
            let source = problem.terms[1].source.evaluate(|symbol| match symbol {
                Symbol::Coordinate(axis) => point[axis],
                Symbol::Normal(axis) => normal[axis],
                _ => f64::NAN,
            });
            assert_eq!(normal, outward);
            assert!((source - expected(point[0], point[1])).abs() < 1e-14, "{condition} at {point:?}");
        }
    }
}

#[test]
fn a_periodic_condition_shifts_one_side_onto_the_other() {
    let problem = build(PLATE, &[r#"conditions: {"periodic(left, right)": ["heat"]}"#]).problem;
    assert!(matches!(problem.places[1].locus, Locus::Periodic(_, [2.0, 0.0, 0.0, 0.0])));
    assert!(last(&problem).iter().all(|sample| sample.point[0] == 0.0));
}

#[test]
fn an_interface_sees_both_regions_and_points_out_of_the_first() {
    for (key, outward) in [("interface(a, b)", 1.0), ("interface(b, a)", -1.0)] {
        let problem = build(PAIR, &[&format!(r#"conditions: {{"{key}": ["a.u = b.u + w"]}}"#)]).problem;
        assert_eq!(terms(&problem)[3], format!("{key}: a.u - (b.u + w)"));
        assert!(last(&problem).iter().all(|sample| sample.point[0] == 1.0 && sample.normal[0] == outward));
    }
}

#[test]
fn an_outer_condition_skips_the_interface_and_regions_without_its_field() {
    let problem = build(PAIR, &[r#"conditions: {"boundary": ["u = 0", "w = 1"]}"#]).problem;
    assert_eq!(terms(&problem)[3..], ["boundary: a.u", "boundary: b.u", "boundary: w - 1"]);
    assert!(last(&problem).iter().all(|sample| sample.normal[0] != -1.0));
}

#[test]
fn a_pinned_point_holds_at_all_times_and_an_initial_condition_at_the_first() {
    let timed = |condition| last(&build(PLATE, &["time: (2, 5)", &format!("conditions: {{{condition}}}")]).problem);
    let pinned = timed(r#""point(0.5, 1)": ["heat = 0"]"#);
    assert!(pinned.iter().all(|sample| sample.point[..2] == [0.5, 1.0] && (2.0..=5.0).contains(&sample.point[TIME])));
    assert!(pinned.iter().any(|sample| sample.point[TIME] > 4.5));
    assert!(timed(r#""initial": ["heat = x"]"#).iter().all(|sample| sample.point[TIME] == 2.0));
}

#[test]
fn a_vector_condition_is_a_term_for_each_component() {
    let problem = build(PLATE, &[r#"conditions: {"left": ["grad(heat) = [y, 2]"]}"#]).problem;
    assert_eq!(terms(&problem)[1..], ["left: dx(heat) - y", "left: dy(heat) - 2"]);
}

#[test]
fn equations_can_be_confined_to_the_observed_or_the_unseen_part() {
    let problem = build(PLATE, &[r#"observed: {"plate": Box(x: (0.5, 1.5), y: (0.2, 0.8))}"#]).problem;
    let seen = |collocation| {
        let samples = samples(&problem, &problem.terms[0], collocation);
        samples.iter().filter(|sample| problem.is_observed(0, &sample.point)).count()
    };
    assert_eq!([Collocation::Observed, Collocation::Unseen].map(seen), [40, 0]);
    assert!((8..16).contains(&seen(Collocation::Whole)));
}
