//! The weights of rows and points.

use porepinn_loss::Loss;

use crate::fixtures::{Fixture, PLATES, assert_close, wiggle};

fn shares(loss: &Loss) -> Vec<f64> {
    loss.by_term().into_iter().map(|term| term.1).collect()
}

#[test]
fn a_factor_on_an_equation_is_equilibrated_away() {
    let scaled = PLATES.replace("div((1 + c^2)*grad(c)) = rate", "1e6*div((1 + c^2)*grad(c)) = 1e6*rate");
    assert_ne!(scaled, PLATES);
    let [plain, scaled] = [PLATES, &scaled].map(|case| {
        let fixture = Fixture::plain(case);
        let mut loss = fixture.terms();
        loss.equilibrate(&fixture.surrogate);
        shares(&loss)
    });
    assert!(plain.iter().all(|&share| share > 0.0));
    assert_close("shares", &scaled, &plain, 1e-12);
}

#[test]
fn readings_where_nothing_exists_can_be_equilibrated() {
    let Fixture { problem, surrogate, .. } = Fixture::plain(PLATES);
    let mut loss = Loss::new(&[]);
    loss.add_quantity(&problem, &problem.quantities[0], &[[9.0; 4]], &[3.0], &surrogate);
    loss.equilibrate(&surrogate);
    assert_eq!(loss.total(), 1.0);
}

#[test]
fn the_terms_add_up_to_the_loss() {
    let fixture = Fixture::plain(PLATES);
    let mut loss = fixture.loss();
    let total = loss.evaluate(&fixture.surrogate);
    assert_close("total", &[shares(&loss).iter().sum()], &[total], 1e-13);
}

#[test]
fn the_loss_is_linear_in_attention() {
    let fixture = Fixture::plain(PLATES);
    let (mut loss, mut gradient) = (fixture.loss(), Vec::new());
    loss.evaluate(&fixture.surrogate);
    loss.attention_gradient(&mut gradient);
    let attention: Vec<_> = (0..gradient.len()).map(|point| 1.0 + wiggle(point)).collect();
    loss.set_attention(&attention);
    assert_eq!(loss.attention(), attention);
    assert_close("total", &[loss.total()], &[gradient.iter().zip(attention).map(|(a, b)| a * b).sum()], 1e-13);
}
