//! The solution in the Laplace domain, which scores runs and makes synthetic readings.

use porepinn_physics::laplace::{Complex, EULER};
use porepinn_physics::{Builder, Expr, value_at};

use crate::options::Face;
use crate::quantities::measures;
use crate::site::{Site, Stratum};

pub fn add(model: &Builder, site: &Site) {
    let own = site.clone();
    model.reference("u", move |points, parameters| {
        let (column, load) = (Column::new(&own, parameters), value_at(own.loads.scale, &[0.0; 4], parameters));
        let pressure = |depth: f64, s: Complex| {
            let layer = own.layer_at(depth);
            load * column.solve(s)[layer].at(depth - own.strata[layer].top)
        };
        own.loads.responses(points, pressure)
    });
    for measure in measures(site) {
        let site = site.clone();
        model.reference(measure.name, move |points, parameters| {
            let column = Column::new(&site, parameters);
            let [factor, constant, creep] =
                [measure.factor, measure.constant, measure.creep].map(|expr| value_at(expr, &[0.0; 4], parameters));
            let compression = |_, s: Complex| {
                let layers = column.solve(s).into_iter().zip(&column.layers);
                let primary = layers.map(|(profile, layer)| layer.mv * (layer.thickness / s - profile.integral()));
                primary.sum::<Complex>() + creep * exponential_integral(s * column.creep_time) / s
            };
            site.loads.responses(points, compression).into_iter().map(|value| constant + factor * value).collect()
        });
    }
}

struct Layer {
    thickness: f64,
    cv: f64,
    mv: f64,
    relief: f64,
    creep: f64,
}

struct Column {
    layers: Vec<Layer>,
    faces: [(Face, f64); 2],
    creep_time: f64,
}

/// The transform of one layer's pressure: uniform, but for what decays inward from its faces.
#[derive(Clone, Copy)]
struct Profile {
    thickness: f64,
    decay: Complex,
    uniform: Complex,
    faces: [Complex; 2],
}

impl Profile {
    fn across(&self) -> Complex {
        (-self.decay * self.thickness).exp()
    }

    fn at(&self, depth: f64) -> Complex {
        let (across, [top, bottom]) = (self.across(), self.faces.map(|face| face - self.uniform));
        let fall = |distance: f64| (-self.decay * distance.max(0.0)).exp();
        let inward = (top - across * bottom) * fall(depth) + (bottom - across * top) * fall(self.thickness - depth);
        self.uniform + inward / (1.0 - across * across)
    }

    fn integral(&self) -> Complex {
        let (across, excess) = (self.across(), self.faces[0] + self.faces[1] - 2.0 * self.uniform);
        self.uniform * self.thickness + excess * (1.0 - across) / ((1.0 + across) * self.decay)
    }
}

impl Column {
    fn new(site: &Site, parameters: &[f64]) -> Self {
        let value = |expr: Expr| value_at(expr, &[0.0; 4], parameters);
        let layer = |&Stratum { thickness, cv, mv, relief, creep, .. }: &Stratum| {
            let [thickness, cv, mv, relief, creep] = [thickness, cv, mv, relief, creep].map(value);
            Layer { thickness, cv, mv, relief, creep }
        };
        let faces = site.faces.map(|(face, rate)| (face, value(rate)));
        Self { layers: site.strata.iter().map(layer).collect(), faces, creep_time: value(site.creep_time) }
    }

    /// Balances the flux at each face of each layer, which is a tridiagonal system for the pressures
    /// there.
    fn solve(&self, s: Complex) -> Vec<Profile> {
        let (zero, count) = (Complex::default(), self.layers.len());
        let has_creep = self.layers.iter().any(|layer| layer.creep != 0.0);
        let creep_rate = if has_creep { exponential_integral(s * self.creep_time) } else { zero };
        // The coefficients below, on and above the diagonal, and the right side.
        let mut rows = vec![[zero; 4]; count + 1];
        let mut profiles = Vec::new();
        for (index, &Layer { thickness, cv, mv, relief, creep }) in self.layers.iter().enumerate() {
            let (decay, uniform) = (((s + relief) / cv).sqrt(), (1.0 + creep / mv * creep_rate) / (s + relief));
            let profile = Profile { thickness, decay, uniform, faces: [zero; 2] };
            let across = profile.across();
            let conductance = cv * mv * decay / (1.0 - across * across);
            for (row, other) in [(index, 2), (index + 1, 0)] {
                rows[row][1] += conductance * (1.0 + across * across);
                rows[row][other] = -2.0 * conductance * across;
                rows[row][3] += conductance * (1.0 - across).powi(2) * uniform;
            }
            profiles.push(profile);
        }
        for (row, (face, rate)) in [0, count].into_iter().zip(self.faces) {
            match face {
                Face::Closed => {}
                Face::Drained => rows[row] = [zero, 1.0.into(), zero, zero],
                Face::Continuous => rows[row] = [zero, 1.0.into(), zero, 1.0 / (s + rate)],
            }
        }
        for row in 1..=count {
            let [_, pivot, upper, right] = rows[row - 1];
            let ratio = rows[row][0] / pivot;
            rows[row][1] -= ratio * upper;
            rows[row][3] -= ratio * right;
        }
        let mut below = rows[count][3] / rows[count][1];
        for (profile, [_, pivot, upper, right]) in profiles.iter_mut().zip(&rows).rev() {
            profile.faces = [(right - upper * below) / pivot, below];
            below = profile.faces[0];
        }
        profiles
    }
}

/// e^z E₁(z), which at z = s t₀ is the transform of 1/(t + t₀).
fn exponential_integral(z: Complex) -> Complex {
    // The series cancels away from the negative axis, and the continued fraction is slow near it.
    if z.norm() + z.re < 6.0 && z.norm() < 40.0 {
        let (mut term, mut sum) = (Complex::from(1.0), -EULER - z.ln());
        for n in (1..20 + 3 * z.norm() as u32).map(f64::from) {
            term *= -z / n;
            sum -= term / n;
        }
        return z.exp() * sum;
    }
    let levels = (1..=40).rev().map(f64::from);
    1.0 / (z + 1.0 - levels.fold(Complex::default(), |rest, n| n * n / (z + 2.0 * n + 1.0 - rest)))
}
