//! The gradient optimisers on functions with known minimisers.

use porepinn_optim::{Adam, Method, QuasiNewton, Stop};

const METHODS: [Method; 3] = [Method::LBfgs, Method::Bfgs, Method::SsBroyden];

fn rosenbrock(x: &[f64], gradient: &mut [f64]) -> f64 {
    gradient.fill(0.0);
    let mut loss = 0.0;
    for i in 1..x.len() {
        let (valley, offset) = (x[i] - x[i - 1] * x[i - 1], x[i - 1] - 1.0);
        loss += 100.0 * valley * valley + offset * offset;
        gradient[i - 1] += 2.0 * offset - 400.0 * valley * x[i - 1];
        gradient[i] += 200.0 * valley;
    }
    loss
}

/// Steps until the optimiser stops; returns why, and the steps and evaluations spent.
fn minimise(method: Method, function: impl Fn(&[f64], &mut [f64]) -> f64, x: &mut [f64]) -> (Stop, usize, usize) {
    let mut optimiser = QuasiNewton::new(method, x.len());
    let mut evaluations = 0;
    for steps in 0..2000 {
        let mut counted = |x: &[f64], gradient: &mut [f64]| {
            evaluations += 1;
            function(x, gradient)
        };
        if let Err(stop) = optimiser.step(&mut counted, x) {
            return (stop, steps, evaluations);
        }
    }
    panic!("{method:?} did not stop");
}

#[test]
fn every_method_reaches_the_bottom_of_rosenbrocks_valley() {
    for method in METHODS {
        for unknowns in [2, 37] {
            let mut x = vec![-1.2; unknowns];
            let (_, steps, evaluations) = minimise(method, rosenbrock, &mut x);
            assert!(x.iter().all(|x| (x - 1.0).abs() < 1e-10), "{method:?}: {x:?}");
            assert!(steps < 500 && evaluations < steps * 3 / 2 + 80, "{method:?}: {steps}, {evaluations}");
        }
    }
}

#[test]
fn limited_memory_keeps_up_with_dense_bfgs_on_a_stiff_bowl() {
    let bowl = |x: &[f64], gradient: &mut [f64]| {
        (0..x.len()).for_each(|i| gradient[i] = 1.1_f64.powi(i as i32) * x[i]);
        1.0 + (0..x.len()).map(|i| 0.5 * gradient[i] * x[i]).sum::<f64>()
    };
    let [limited, dense] = [Method::LBfgs, Method::Bfgs].map(|method| minimise(method, bowl, &mut [1.0; 120]).1);
    assert!(limited < dense, "{limited} steps against {dense}");
}

#[test]
fn every_step_meets_the_strong_wolfe_conditions() {
    for method in METHODS {
        let mut optimiser = QuasiNewton::new(method, 8);
        let mut x = [-1.2; 8];
        for _ in 0..30 {
            let (start, mut before, mut after) = (x, [0.0; 8], [0.0; 8]);
            let loss = optimiser.step(&mut rosenbrock, &mut x).unwrap();
            assert_eq!(loss, rosenbrock(&x, &mut after));
            let fall = loss - rosenbrock(&start, &mut before);
            let slope = |gradient: [f64; 8]| (0..8).map(|i| gradient[i] * (x[i] - start[i])).sum::<f64>();
            assert!(fall <= 1e-4 * slope(before));
            assert!(slope(after).abs() <= -0.9 * slope(before));
        }
    }
}

#[test]
fn a_step_into_values_that_are_not_finite_is_shortened() {
    let barrier = |x: &[f64], gradient: &mut [f64]| {
        gradient[0] = 1000.0 - 1.0 / x[0];
        1000.0 * x[0] - x[0].ln()
    };
    for method in METHODS {
        let mut x = [0.1];
        minimise(method, barrier, &mut x);
        assert!((x[0] - 1e-3).abs() < 1e-9, "{method:?}: {x:?}");
    }
}

#[test]
fn each_stop_has_its_cause() {
    let uphill = |x: &[f64], gradient: &mut [f64]| {
        gradient[0] = -x[0];
        x[0] * x[0]
    };
    let kink = |x: &[f64], gradient: &mut [f64]| {
        gradient[0] = x[0].signum();
        x[0].abs()
    };
    for method in METHODS {
        assert_eq!(minimise(method, rosenbrock, &mut [1.0; 2]).0, Stop::GradientVanished);
        assert_eq!(minimise(method, rosenbrock, &mut [f64::NAN; 2]).0, Stop::NotFinite);
        let mut x = [0.3];
        assert_eq!(minimise(method, uphill, &mut x).0, Stop::LineSearchFailed);
        assert_eq!(x, [0.3]);
        assert_eq!(minimise(method, kink, &mut x).0, Stop::LineSearchFailed);
        assert!(x[0].abs() < 1e-6, "the best point is kept, not {x:?}");
    }
}

#[test]
fn a_moved_point_or_a_changed_objective_is_evaluated_again() {
    let mut optimiser = QuasiNewton::new(Method::LBfgs, 2);
    let mut x = [0.0; 2];
    optimiser.step(&mut rosenbrock, &mut x).unwrap();
    x = [1.0; 2];
    assert_eq!(optimiser.step(&mut rosenbrock, &mut x), Err(Stop::GradientVanished));
    optimiser.objective_changed();
    let mut broken = |_: &[f64], _: &mut [f64]| f64::NAN;
    assert_eq!(optimiser.step(&mut broken, &mut x), Err(Stop::NotFinite));
}

#[test]
fn a_saved_optimiser_resumes_with_the_same_bits() {
    for method in METHODS {
        let run = |saving: bool| {
            let mut state = (Adam::new(20, 0.01), QuasiNewton::new(method, 20));
            let (mut x, mut gradient) = ([-1.2; 20], [0.0; 20]);
            for step in 0..70 {
                if step < 10 {
                    rosenbrock(&x, &mut gradient);
                    state.0.descend(&mut x, &gradient);
                } else {
                    state.1.step(&mut rosenbrock, &mut x).unwrap();
                }
                if saving && step % 6 == 0 {
                    state = ron::from_str(&ron::to_string(&state).unwrap()).unwrap();
                }
            }
            x
        };
        assert_eq!(run(true), run(false));
    }
}

#[test]
fn adam_moves_at_its_rate_under_a_constant_gradient() {
    let (mut adam, mut x) = (Adam::new(2, 0.1), [0.0; 2]);
    adam.ascend(&mut x, &[500.0, -2.0]);
    for _ in 0..4 {
        adam.descend(&mut x, &[500.0, -2.0]);
    }
    assert!((x[0] + 0.3).abs() < 1e-8 && (x[1] - 0.3).abs() < 1e-8, "{x:?}");
}

#[test]
fn adam_finds_a_minimum() {
    let (mut adam, mut x, mut gradient) = (Adam::new(2, 0.02), [0.0; 2], [0.0; 2]);
    for _ in 0..3000 {
        rosenbrock(&x, &mut gradient);
        adam.descend(&mut x, &gradient);
    }
    assert!(x.iter().all(|x| (x - 1.0).abs() < 1e-2), "{x:?}");
}
