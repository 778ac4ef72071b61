//! Each ingredient of the papers' recipes.

use porepinn_solver::{ASIDE, Control, Observer, Progress, SLOPE_FACTOR, Status};

use crate::{build, rms_error, run};

const SMALL: &str = "hidden=2x8 points=64 boundary_points=32 initial_points=32";

/// What one step left.
struct State {
    phase: &'static str,
    loss: f64,
    weights: Vec<f64>,
    shape: Vec<f64>,
    slopes: Vec<f64>,
    point_weights: Vec<f64>,
    /// Each point's share of the loss, before its weight.
    squares: Vec<f64>,
}

#[derive(Default)]
struct Trace(Vec<State>);

impl Observer for Trace {
    fn step(&mut self, progress: &Progress) -> Control {
        let porepinn_solver::State::Networks(networks, rows) = &progress.state else { return Control::Continue };
        let (layers, weights, rows) = (&networks.architectures[0], &networks.weights[0], rows[0]);
        self.0.extend((progress.phase != ASIDE).then(|| State {
            phase: progress.phase,
            loss: progress.loss,
            weights: weights.clone(),
            shape: weights[layers.shape_range()].to_vec(),
            slopes: weights[layers.slope_range()].to_vec(),
            point_weights: rows.attention(),
            squares: (0..rows.blocks().len()).flat_map(|block| rows.squares(block)).collect(),
        }));
        Control::Continue
    }
}

fn trace(changes: &str) -> Vec<State> {
    let mut trace = Trace::default();
    run(&build("large-strain"), &format!("{SMALL} {changes}"), &mut trace);
    trace.0
}

#[test]
fn point_weights_climb_the_loss() {
    let states = trace("recipe=dann adam_steps=50 quasi_newton_steps=0");
    let (first, last) = (&states[0], &states[49]);
    assert!(first.point_weights.iter().all(|&weight| weight == 1.0));
    for (weight, square) in last.point_weights.iter().zip(&first.squares) {
        assert!(*weight >= 1.0 && (*square < 1e-6 || *weight > 1.01), "{weight} {square}");
    }
    let weighted: f64 = last.point_weights.iter().zip(&last.squares).map(|(weight, square)| weight * square).sum();
    assert!((last.loss / weighted - 1.0).abs() < 1e-12);
    let fixed = trace("recipe=dann point_weights=false adam_steps=50 quasi_newton_steps=0");
    assert!(fixed[49].point_weights.iter().all(|&weight| weight == 1.0));
}

#[test]
fn adam_ends_at_its_lowest_loss_and_not_on_a_spike() {
    let mut trace = Trace::default();
    let solution = run(&build("large-strain"), &format!("{SMALL} recipe=plain adam_rate=1 adam_steps=12"), &mut trace);
    let lowest = (0..12).min_by(|&a, &b| trace.0[a].loss.total_cmp(&trace.0[b].loss)).unwrap();
    // A step reports the loss of the weights that the one before it left.
    assert!(
        (1..11).contains(&lowest) && solution.surrogate.networks().unwrap().weights[0] == trace.0[lowest - 1].weights,
        "{lowest}"
    );
}

#[test]
fn a_descent_that_overflows_has_not_spent_its_budget() {
    let solution = run(&build("large-strain"), &format!("{SMALL} recipe=plain adam_rate=1e200 adam_steps=9"), &mut ());
    assert_eq!(solution.status, Status::NotConverged);
}

#[test]
fn beta_is_held_in_its_bounds() {
    // Adam's first step is as long as its rate, which is far past either bound.
    let betas: Vec<_> = trace("recipe=dann adam_rate=20 adam_steps=5 quasi_newton_steps=0")
        .iter()
        .map(|state| state.shape[0])
        .collect();
    assert!([0.1, 10.0].contains(&betas[0]) && betas.iter().all(|beta| (0.1..=10.0).contains(beta)), "{betas:?}");
}

#[test]
fn beta_and_point_weights_are_frozen_after_adam() {
    for method in ["l-bfgs", "bfgs", "ss-broyden"] {
        let states = trace(&format!("recipe=dann adam_steps=20 quasi_newton={method} quasi_newton_steps=30"));
        let (adam, later) = states.split_at(20);
        assert!(
            adam[19].shape != adam[0].shape && later.len() == 30 && later[29].loss < later[0].loss / 10.0,
            "{method}"
        );
        for state in later {
            assert_eq!(
                (state.phase, &state.shape, &state.point_weights),
                ("quasi-newton", &adam[19].shape, &later[0].point_weights)
            );
        }
        assert!(later[0].point_weights.iter().any(|&weight| weight > 1.0));
    }
}

#[test]
fn every_slope_and_blend_coefficient_is_trained() {
    for (slopes, count) in [("global", 1), ("layer", 2), ("neuron", 16)] {
        let states = trace(&format!("recipe=l-laaf slopes={slopes} activation=blend adam_steps=1"));
        assert_eq!((states[0].slopes.len(), states[0].shape.len()), (count, 3));
        let moved = |values: &[f64], start: f64| values.iter().all(|value| (value - start).abs() > 1e-4);
        assert!(moved(&states[0].slopes, 1.0 / SLOPE_FACTOR) && moved(&states[0].shape, 1.0 / 3.0), "{slopes}");
    }
    assert!(trace("recipe=plain adam_steps=1")[0].slopes.is_empty());
}

#[test]
fn a_gradient_recipe_solves_and_fits() {
    let built = build("nonlinear-consolidation-inverse");
    let solution = run(
        &built,
        &format!("{SMALL} recipe=l-laaf adam_steps=100 quasi_newton=ss-broyden quasi_newton_steps=400"),
        &mut (),
    );
    assert_eq!(solution.status, Status::BudgetSpent);
    assert!(rms_error(&built, &solution, "u") < 3e-2);
    for estimate in &solution.estimates {
        assert!((estimate.value / built.truth.parameters[estimate.parameter] - 1.0).abs() < 0.2, "{estimate:?}");
    }
}
