//! Coordinates in which a diffusing layer is smooth from the first instant.

use crate::{Expr, Point, TIME, value_at};

/// The root of the time factor at which [`Layer::progress`] is half way to its limit.
const KNEE: f64 = 0.3;

/// The depth, in units of √(c t), over which the depth coordinate changes near a face.
const REACH: f64 = 5.5;

/// Solutions hold about so many times more detail along the time input than along the depth input.
const ASPECT: f64 = 3.0;

/// A layer that starts uniform and is disturbed at its faces from time zero.
///
/// The disturbance is confined to a depth of about √(c t), so in `z` and `t` it is singular at the
/// start. It is smooth in a depth coordinate that shrinks with it, against a function of √t.
#[derive(Clone, Copy, Debug)]
pub struct Layer {
    /// The depth of its upper face, in SI.
    pub top: f64,
    /// The depth of its lower face, in SI.
    pub bottom: f64,
    /// Its diffusivity, an expression of parameters.
    pub diffusivity: Expr,
    /// The last time, in SI.
    pub duration: f64,
}

impl Layer {
    /// The square root of the time factor. The floor keeps time zero from dividing by zero.
    pub fn root(&self, time: Expr) -> Expr {
        (self.diffusivity * time / (self.bottom - self.top).powi(2)).max(1e-200).sqrt()
    }

    /// Rises from 0 to 1 like √t, and levels off as the layer drains.
    pub fn progress(&self, time: Expr) -> Expr {
        let saturate = |root: Expr| root / (root + KNEE);
        saturate(self.root(time)) / saturate(self.root(self.duration.into()))
    }

    /// A network's two inputs, for depth and for time.
    pub fn inputs(&self) -> [Expr; 2] {
        let (depth, time) = (Expr::coordinate(0), Expr::coordinate(TIME));
        let fraction = (depth - self.top) / (self.bottom - self.top);
        let reach = REACH * self.root(time);
        let across = ((fraction / reach).erf() - ((1.0 - fraction) / reach).erf()) / (1.0 / reach).erf();
        [across, (2.0 * self.progress(time) - 1.0) * ASPECT]
    }

    /// Spreads points over those inputs, more closely toward their ends.
    pub fn crowding(self) -> impl Fn(Point, &[f64]) -> Point + Send + Sync {
        let last = self.root(self.duration.into());

        move |unit, parameters| {
            let chebyshev = |unit: f64| (unit * std::f64::consts::FRAC_PI_2).sin().powi(2);
            let last = value_at(last, &unit, parameters);
            let saturated = chebyshev(unit[TIME]).max(1e-4) * last / (last + KNEE);
            let root = KNEE * saturated / (1.0 - saturated);
            // tanh stands in for erf, whose inverse has no closed form.
            let (across, reach) = (chebyshev(unit[0]), 0.8 * REACH * root);
            let from_face = reach * (2.0 * across.min(1.0 - across) * (0.5 / reach).tanh()).atanh();
            let fraction = if across < 0.5 { from_face.min(0.5) } else { 1.0 - from_face.min(0.5) };
            [self.top + fraction * (self.bottom - self.top), 0.0, 0.0, self.duration * (root / last).powi(2)]
        }
    }
}
