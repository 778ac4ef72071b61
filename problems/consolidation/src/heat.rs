//! The heat equation on the unit interval, by Duhamel's integral over the series for a step.
//!
//! Summing the sine series of each exponential instead would be singular wherever a rate of decay
//! meets n²π².

use std::f64::consts::PI;

use porepinn_physics::quadrature::Gauss;

/// What the pressure over the load, u, does at a face.
#[derive(Clone, Copy, PartialEq)]
pub enum Drainage {
    /// It falls as exp(-rate t).
    Decaying(f64),
    /// It drops to zero at once.
    Sudden,
    /// It has no slope.
    Closed,
}

/// The solution w of w_t = w_zz, where w is a function of u that vanishes with it.
pub struct Slab<F> {
    faces: [Drainage; 2],
    initial: f64,
    slope: F,
    rule: Gauss,
}

impl<F: Fn(f64) -> f64> Slab<F> {
    /// `initial` is w where u is 1, and `slope` is dw/du.
    pub fn new(faces: [Drainage; 2], initial: f64, slope: F) -> Self {
        Self { faces, initial, slope, rule: Gauss::new(12) }
    }

    pub fn at(&self, z: f64, t: f64) -> f64 {
        if t <= 0.0 {
            return self.initial;
        }
        let change = |(side, distance): (usize, f64)| {
            let response = |age: f64| match self.faces[1 - side] {
                // A closed face mirrors the slab into one twice as thick.
                Drainage::Closed => step(distance / 2.0, age / 4.0) + step(1.0 - distance / 2.0, age / 4.0),
                _ => step(distance, age),
            };
            match self.faces[side] {
                Drainage::Closed => 0.0,
                Drainage::Sudden => -self.initial * response(t),
                Drainage::Decaying(rate) => {
                    let rise = |time: f64| {
                        let u = (-rate * time).exp();
                        -rate * u * (self.slope)(u)
                    };
                    self.toward_zero(t / 2.0, 0.01 / rate, |time| rise(time) * response(t - time))
                        + self.toward_zero(t / 2.0, (distance * distance / 100.0).max(1e-14 * t), |age| {
                            rise(t - age) * response(age)
                        })
                }
            }
        };
        self.initial + change((0, z)) + change((1, 1.0 - z))
    }

    /// The integral from zero to `end`, on panels that shrink toward zero down to `finest`.
    fn toward_zero(&self, mut end: f64, finest: f64, integrand: impl Fn(f64) -> f64) -> f64 {
        let mut sum = 0.0;
        while end > 0.0 {
            let start = if end > finest { end / 3.0 } else { 0.0 };
            sum += self.rule.over(start, end).map(|(node, weight)| weight * integrand(node)).sum::<f64>();
            end = start;
        }
        sum
    }
}

/// The response at `z` to a unit step at zero, with the far face held: by images while that
/// converges faster, then by sines.
fn step(z: f64, t: f64) -> f64 {
    if t < 0.05 {
        let image = |distance: f64| match distance / (2.0 * t.sqrt()) {
            ..6.0 => libm::erfc(distance / (2.0 * t.sqrt())),
            _ => 0.0,
        };
        image(z) - image(2.0 - z) + image(2.0 + z)
    } else {
        let waves = (1..).map(|n| f64::from(n) * PI).take_while(|wave| wave * wave * t < 34.0);
        1.0 - z - waves.map(|wave| 2.0 / wave * (wave * z).sin() * (-wave * wave * t).exp()).sum::<f64>()
    }
}
