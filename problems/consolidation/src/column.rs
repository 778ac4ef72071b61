//! A column of uniform soil under an instant load.

use porepinn_physics::diffusion::Layer;
use porepinn_physics::quadrature::Gauss;
use porepinn_physics::{Builder, Error, Expr, Point, RegionBuilder, Shape, TIME, Tap, value_at};
use serde::Deserialize;

use crate::heat::{Drainage, Slab};

/// How the soil compresses.
#[derive(Clone, Copy)]
pub enum Law {
    Linear,
    /// Constant compressibility, and permeability falling with the square of the volume.
    LargeStrain {
        mv: Expr,
    },
    /// Strain and the logarithm of permeability both linear in the logarithm of effective stress.
    LogStress {
        mv: Expr,
        initial_stress: Expr,
    },
}

/// How water leaves a face.
#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
enum Face {
    /// The pressure falls exponentially.
    #[default]
    Continuous,
    Drained,
    Closed,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Faces {
    top: Face,
    bottom: Face,
}

#[derive(Clone, Copy)]
pub struct Column {
    pub thickness: Expr,
    pub load: Expr,
    pub cv: Expr,
    pub law: Law,
    /// Of depth, time and pressure.
    pub units: [&'static str; 3],
    pub duration: f64,
}

impl Column {
    /// States the model; `rates` are the defaults of `alpha` and `beta`.
    pub fn state(self, model: &Builder, rates: [&str; 2]) -> Result<(), Error> {
        let Faces { top, bottom } = model.options()?;
        if (top, bottom) == (Face::Closed, Face::Closed) {
            return Err(Error::new("options: both faces are closed, so nothing drains; open one"));
        }
        let Self { load, cv, units: [length, time, pressure], .. } = self;
        let (z, t) = (model.axis('z', length), model.time(time, self.duration));
        let thickness = model.number(self.thickness);
        let soil = model.region_or("soil", Shape::interval(0.0, thickness))?;
        let u = soil.field("u", pressure);
        let stiffening = match self.law {
            Law::Linear => 0.0.into(),
            Law::LargeStrain { mv } => mv,
            Law::LogStress { initial_stress, .. } => 1.0 / (initial_stress + load - u),
        };
        soil.equation("consolidation", u.d(t) - cv * (u.d(z).d(z) + stiffening * u.d(z).powi(2)));
        soil.initial("loaded", u - load);
        let faces = [(top, "top", "alpha", rates[0]), (bottom, "bottom", "beta", rates[1])];
        let rates = faces.map(|(face, side, name, default)| {
            let rate = (face == Face::Continuous).then(|| model.positive(name, default));
            let residual = match (face, rate) {
                (_, Some(rate)) => u - load * (-rate * cv * t / self.thickness.powi(2)).exp(),
                (Face::Drained, _) => u,
                _ => u.d(z),
            };
            soil.condition(side, "drainage", residual);
            (face, rate)
        });

        let layer = Layer { top: 0.0, bottom: thickness, diffusivity: cv, duration: model.duration() };
        let (inputs, progress) = (layer.inputs(), layer.progress(t));
        // A drained face drops just after the start. Any other disturbance grows in proportion to
        // time, and so does the harm of a residual.
        let (onset, emphasis) = match top == Face::Drained || bottom == Face::Drained {
            true => ((t + z * (thickness - z)).step(), 1.0.into()),
            false => (progress.powi(2), progress.powi(2)),
        };
        soil.trial(u, load * (1.0 + onset * soil.network("u", &inputs)));
        soil.crowd(layer.crowding());
        soil.emphasise(emphasis);
        self.add_settlement(model, soil, u, thickness);
        model.reference("u", move |points, parameters| self.solution(rates, points, parameters));
        Ok(())
    }

    fn strain(&self, u: Expr) -> Expr {
        match self.law {
            Law::Linear => self.load - u,
            Law::LargeStrain { mv } => 1.0 - (-mv * (self.load - u)).exp(),
            Law::LogStress { mv, initial_stress } => {
                mv * initial_stress * (1.0 + (self.load - u) / initial_stress).ln()
            }
        }
    }

    fn add_settlement(&self, model: &Builder, soil: RegionBuilder, u: Expr, thickness: f64) {
        let (strain, last) = (self.strain(u), self.strain(0.0.into()));
        let real = !self.units[0].is_empty();
        let integrals = [
            ("degree", "", strain / (last * self.thickness)),
            ("settlement", self.units[0], strain),
            ("remaining_settlement", self.units[0], last - strain),
        ];
        for (name, unit, integrand) in integrals.into_iter().take(if real { 3 } else { 1 }) {
            let nodes = Gauss::new(6).toward_both_ends(0.0, thickness, 5);
            model.sum(name, unit, &[Expr::coordinate(TIME)], &[(soil, integrand)], move |point, taps| {
                taps.extend(nodes.iter().map(|&(z, weight)| Tap::new(0, [z, 0.0, 0.0, point[TIME]], weight)));
            });
            model.expect_positive(name);
            if !real {
                model.on_request(name);
            }
            // Noise may take a measured degree somewhat past one.
            model.expect_at_most(name, if unit.is_empty() { 2.0 } else { thickness });
        }
        if real {
            model.expect_fraction("the final strain", last);
        }
    }

    /// The pressure, through the change of variable that turns each law into the heat equation.
    fn solution(&self, faces: [(Face, Option<Expr>); 2], points: &[Point], parameters: &[f64]) -> Vec<f64> {
        let value = |expr| value_at(expr, &[0.0; 4], parameters);
        let (load, thickness) = (value(self.load), value(self.thickness));
        let time_scale = thickness * thickness / value(self.cv);
        // Each function takes or gives the pressure over the load; the second is the first's slope.
        type Change = fn(f64, f64) -> f64;
        let (a, [forward, slope, back]): (f64, [Change; 3]) = match self.law {
            Law::Linear => (0.0, [|_, u| u, |_, _| 1.0, |_, w| w]),
            Law::LargeStrain { mv } => {
                (value(mv) * load, [|a, u| (a * u).exp_m1(), |a, u| a * (a * u).exp(), |a, w| w.ln_1p() / a])
            }
            Law::LogStress { initial_stress, .. } => (
                load / (value(initial_stress) + load),
                [|a, u| (-a * u).ln_1p(), |a, u| -a / (1.0 - a * u), |a, w| -w.exp_m1() / a],
            ),
        };
        let faces = faces.map(|face| match face {
            (_, Some(rate)) => Drainage::Decaying(value(rate)),
            (Face::Drained, _) => Drainage::Sudden,
            _ => Drainage::Closed,
        });
        let slab = Slab::new(faces, forward(a, 1.0), move |u| slope(a, u));
        let pressure = |point: &Point| load * back(a, slab.at(point[0] / thickness, point[TIME] / time_scale));
        points.iter().map(pressure).collect()
    }
}
