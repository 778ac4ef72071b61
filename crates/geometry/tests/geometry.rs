//! Boundaries of known shapes, and properties of samples of random ones.

use std::f64::consts::PI;

use porepinn_geometry::{Sampler, Sequence, Shape, Surface, TIME, stream};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn brick(min: &[f64], max: &[f64]) -> Shape {
    Shape::Box { min: min.to_vec(), max: max.to_vec() }
}

fn ball(centre: &[f64], radius: f64) -> Shape {
    Shape::Ball { centre: centre.to_vec(), radius }
}

fn square(x: f64, y: f64) -> Shape {
    brick(&[x, y], &[x + 1.0, y + 1.0])
}

fn holed(outer: Shape, hole: Shape) -> Shape {
    Shape::Holed { outer: Box::new(outer), holes: vec![hole] }
}

fn sampler(sequence: Sequence, seed: u64) -> Sampler {
    Sampler { sequence, graded: false, timed: false, rng: stream(seed, 1) }
}

#[track_caller]
fn assert_share(shape: &Shape, name: &str, expected: f64) {
    let share = Surface::named(shape, &[name]).unwrap().share();
    assert!((share - expected).abs() < 1e-9, "{share} is not {expected}");
}

#[test]
fn only_real_boundary_counts() {
    let named = |name: &str, shape| Shape::Named(name.into(), Box::new(shape));
    let pair = Shape::Union(vec![named("a", square(0.0, 0.0)), named("b", square(1.0, 0.0))]);
    assert_share(&pair, "a", 0.5);
    assert!(Surface::named(&pair, &["a.right"]).unwrap_err().to_string().contains("b.right"));
    assert!(pair.contains_strictly(&[1.0, 0.5, 0.0, 0.0]));
    assert_share(&Shape::Union(vec![square(0.0, 0.0), square(0.5, 0.0)]), "top", 0.3);
    assert_share(&holed(square(0.0, 0.0), ball(&[0.0, 0.0], 0.5)), "hole1", PI / (12.0 + PI));
    let notched = holed(square(0.0, 0.0), brick(&[0.5, 0.5], &[1.0, 1.0]));
    assert_share(&notched, "holes", 0.25);
    assert!(!notched.contains(&[1.0, 0.75, 0.0, 0.0]) && notched.contains(&[1.0, 0.5, 0.0, 0.0]));
}

#[test]
fn interfaces_have_positive_measure() {
    let here = square(0.0, 0.0);
    assert!((Surface::between(&here, &square(1.0, 0.5)).share() - 0.125).abs() < 1e-12);
    assert!((Surface::whole(&here).without(&square(1.0, 0.5)).share() - 0.875).abs() < 1e-12);
    assert!(Surface::between(&here, &square(1.0, 1.0)).is_empty());
    assert!(Surface::between(&here, &ball(&[1.3, 0.5], 0.3)).is_empty());
    assert_eq!(Surface::between(&Shape::interval(0.0, 1.0), &Shape::interval(1.0, 3.0)).share(), 0.5);
    let cube = brick(&[0.0; 3], &[1.0; 3]);
    assert!((Surface::between(&cube, &brick(&[1.0, 0.5, 0.5], &[2.0; 3])).share() - 1.0 / 24.0).abs() < 1e-12);
    assert!(Surface::between(&cube, &brick(&[1.0, 1.0, 0.0], &[2.0; 3])).is_empty());
}

#[test]
fn faulty_shapes_are_refused() {
    let deep = (0..20).fold(square(0.0, 0.0), |shape, _| Shape::Union(vec![shape]));
    for (shape, words) in [
        (Shape::interval(0.0, f64::NAN), "finite"),
        (Shape::interval(1.0, 1.0), "no size"),
        (Shape::Union(vec![square(0.0, 0.0), Shape::interval(0.0, 1.0)]), "part 2"),
        (Shape::Polygon(vec![[0.0, 0.0], [1.0, 1.0], [1.0, 0.0], [0.0, 1.0]]), "edges 1 and 3"),
        (holed(square(0.0, 0.0), square(0.0, 0.0)), "encloses nothing"),
        (deep, "nested"),
    ] {
        assert!(shape.validate().unwrap_err().to_string().contains(words), "{shape:?}");
    }
}

#[test]
fn a_sliver_is_filled() {
    let sliver = Shape::Polygon(vec![[0.0, 0.0], [1.0, 1.0], [1.0, 1.000001], [0.0, 0.0]]);
    let points = sliver.sample(200, &mut sampler(Sequence::Sobol, 0));
    assert!(points.len() == 200 && points.iter().all(|point| sliver.contains(point)));
}

#[test]
fn a_grid_includes_its_ends() {
    let points = Shape::interval(0.0, 4.0).sample(5, &mut sampler(Sequence::Grid, 0));
    assert_eq!(points.iter().map(|point| point[0]).collect::<Vec<_>>(), [0.0, 1.0, 2.0, 3.0, 4.0]);
}

fn solids(dimension: usize) -> impl Strategy<Value = Shape> {
    let corner = prop::collection::vec(-1.0..1.0, dimension);
    (corner, prop::collection::vec(0.3..1.5, 7), 0..4).prop_map(move |(at, sizes, kind): (Vec<f64>, Vec<f64>, _)| {
        match kind {
            0 => ball(&at, sizes[0]),
            1 | 2 if dimension == 2 => {
                let step = if kind == 1 { 2.0 * PI / 7.0 } else { -2.0 * PI / 7.0 };
                let vertex = |(size, k): (&f64, i32)| {
                    [at[0] + size * (step * k as f64).cos(), at[1] + size * (step * k as f64).sin()]
                };
                Shape::Polygon(sizes.iter().zip(0..).map(vertex).collect())
            }
            _ => brick(&at, &at.iter().zip(&sizes).map(|(a, b)| a + b).collect::<Vec<_>>()),
        }
    })
}

fn shapes() -> impl Strategy<Value = Shape> {
    let trios = (1..=3_usize).prop_flat_map(|d| (solids(d), solids(d), solids(d), 0..3));
    let shapes = trios.prop_map(|(a, b, c, kind)| match kind {
        0 => a,
        1 => Shape::Union(vec![a, b, c]),
        _ => holed(Shape::Union(vec![a, b]), c),
    });
    shapes.prop_filter("valid", |shape| shape.validate().is_ok())
}

fn samplers() -> impl Strategy<Value = Sampler> {
    let sequences =
        prop::sample::select(vec![Sequence::Sobol, Sequence::LatinHypercube, Sequence::Grid, Sequence::Random]);
    (sequences, any::<(bool, bool, u64)>()).prop_map(|(sequence, (graded, timed, seed))| Sampler {
        graded,
        timed,
        ..sampler(sequence, seed)
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn samples_lie_inside(shape in shapes(), mut sampler in samplers(), count in 0..200_usize) {
        let points = shape.sample(count, &mut sampler);
        prop_assert_eq!(points.len(), count);
        let latest = if sampler.timed { 1.0 } else { 0.0 };
        prop_assert!(points.iter().all(|point| shape.contains(point) && (0.0..=latest).contains(&point[TIME])));
    }

    #[test]
    fn surface_samples_lie_on_the_boundary_facing_out(shape in shapes(), mut sampler in samplers(), count in 0..200_usize) {
        let samples = Surface::whole(&shape).sample(count, &mut sampler);
        prop_assert_eq!(samples.len(), count);
        // Grids and graded points reach the corners, where a step along one face's normal proves nothing.
        let avoids_corners = !sampler.graded && sampler.sequence != Sequence::Grid;
        for sample in samples {
            let step = |length: f64| std::array::from_fn(|i| sample.point[i] + length * sample.normal.get(i).unwrap_or(&0.0));
            if avoids_corners {
                prop_assert!(shape.contains(&sample.point) && !shape.contains_strictly(&sample.point));
                prop_assert!(shape.contains(&step(-1e-7)) && !shape.contains(&step(1e-7)));
            }
            let frame = [sample.normal, sample.tangents()[0], sample.tangents()[1]];
            for (a, b) in (0..9).map(|k| (k / 3, k % 3)) {
                let dot: f64 = (0..3).map(|i| frame[a][i] * frame[b][i]).sum();
                prop_assert!((dot - f64::from(a == b)).abs() < 1e-12);
            }
        }
    }

    #[test]
    fn latin_hypercubes_fill_every_slice(seed: u64, count in 1..100_usize, axis in 0..5_usize) {
        let points = sampler(Sequence::LatinHypercube, seed).unit(count, 5);
        let mut slices: Vec<_> = points.iter().map(|point| (point[axis] * count as f64) as usize).collect();
        slices.sort();
        prop_assert!(slices.into_iter().eq(0..count));
    }

    #[test]
    fn sobol_integrates_far_better_than_chance(seed: u64) {
        let points = sampler(Sequence::Sobol, seed).unit(1024, 5);
        let mean = points.iter().map(|point| point.iter().map(|u| u + 0.5).product::<f64>()).sum::<f64>() / 1024.0;
        // Random points have a standard error of 0.022.
        prop_assert!((mean - 1.0).abs() < 0.005);
    }
}

#[test]
fn a_name_may_pass_through_every_owner() {
    let west = Shape::Named("west".into(), Box::new(holed(square(0.0, 0.0), ball(&[0.0, 0.0], 0.5))));
    for name in ["outer.left", "west.outer.left", "west.left"] {
        assert_share(&west, name, 2.0 / (12.0 + PI));
    }
    assert_share(&west, "west.hole1.rim", PI / (12.0 + PI));
}
