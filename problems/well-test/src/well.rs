//! A test's options, checked and turned into parameters.

use std::f64::consts::TAU;

use porepinn_physics::schedule::{Schedule, Stage};
use porepinn_physics::{Builder, Error, Expr, show};
use serde::Deserialize;

/// The unit of times that the case gives none for.
pub const TIME_UNIT: &str = "d";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Options {
    /// The parameter `rate`, from time zero, if left out.
    rates: Option<Vec<Stage>>,
}

/// The blocks between the fractures.
#[derive(Clone, Copy)]
pub struct Matrix {
    pub storage: Expr,
    pub resistance: Expr,
    /// c S_m H, the time by which the blocks lag behind the fractures.
    pub lag: Expr,
    /// The time by which the blocks have begun to feed the fractures.
    pub first_exchange: Expr,
}

/// A well and its aquifer. Whatever the case leaves out is the constant zero.
#[derive(Clone)]
pub struct Well {
    pub k: Expr,
    pub thickness: Expr,
    pub storage: Expr,
    pub matrix: Option<Matrix>,
    pub radius: Expr,
    pub extent: Expr,
    pub skin: Expr,
    /// r_c²/(2 k H), the time over which the water in the casing delays the drawdown.
    pub casing_time: Expr,
    pub rates: Schedule,
    /// The values of `radius` and `extent`, the farthest radius that can be asked for, in SI.
    pub radii: (f64, f64),
}

impl Well {
    pub fn read(model: &Builder) -> Result<Self, Error> {
        let Options { rates } = model.options()?;
        let (k, thickness) = (model.positive("k", "10 m/d"), model.positive("thickness", "20 m"));
        let storage = model.positive("storage_fracture", "1e-5 /m");
        let (blocks, resistance) = (model.optional("storage_matrix", "1e-4 /m"), model.positive("resistance", "10 d"));
        let (radius, casing) = (model.positive("well_radius", "0.1 m"), model.optional("casing_radius", "0.1 m"));
        let skin = model.bounded("skin", "0", 0.0, f64::INFINITY);
        let skin = if model.is_off(skin) { 0.0.into() } else { skin };
        let extent = model.positive("extent", "2000 m");
        let radii = (model.number(radius), model.number(extent));
        if radii.1 <= radii.0 {
            let [radius, extent] = [radii.0, radii.1].map(show);
            return Err(Error::new(format!("`extent` is {extent} m; give one above `well_radius`, {radius} m")));
        }
        let rates = Schedule::read(model, ("rate", "1000 m3/d"), rates.as_deref(), TIME_UNIT)
            .map_err(|error| error.within("options: rates"))?;
        let matrix = blocks.map(|blocks| {
            let lag = resistance * blocks * thickness;
            Matrix { storage: blocks, resistance, lag, first_exchange: lag * storage / (storage + blocks) }
        });
        let casing_time = casing.map_or(0.0.into(), |casing| casing * casing / (2.0 * k * thickness));
        Ok(Self { k, thickness, storage, matrix, radius, extent, skin, casing_time, rates, radii })
    }

    /// 2π k H: the rate over this is the natural size of the drawdown.
    pub fn conductance(&self) -> Expr {
        TAU * self.k * self.thickness
    }

    /// Zero for a radius in the well, or within rounding of its screen.
    pub fn distance_from_screen(&self, radius: f64) -> f64 {
        if radius > self.radii.0 * (1.0 + 1e-9) { radius - self.radii.0 } else { 0.0 }
    }

    /// The fields' coordinate at a radius: d/(1 + d/extent), for the distance d from the screen.
    pub fn place(&self, radius: f64) -> f64 {
        let distance = self.distance_from_screen(radius);
        distance / (1.0 + distance / self.radii.1)
    }

    /// That coordinate over the distance, which falls from one at the screen to zero at infinity.
    pub fn nearness(&self) -> Expr {
        1.0 - Expr::coordinate(0) / self.extent
    }
}
