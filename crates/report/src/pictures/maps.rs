//! Maps of a quantity, of its error and of its uncertainty.

use porepinn_physics::Point;

use super::overlay::Overlay;
use super::plane::Plane;
use super::subject::Subject;
use crate::draw::{Canvas, Ramp, Scale, Shading};
use crate::text::label;
use crate::{Axis, Figure};

/// Sizes whose greatest is this many times their lower quartile are coloured by their logarithm.
const LOG_RATIO: f64 = 30.0;

/// What a map shows of its quantity.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Layer {
    Value,
    Error,
    Uncertainty,
}

/// The planes of one quantity, which its maps share.
pub(super) struct Sheet<'a> {
    subject: &'a Subject<'a>,
    planes: Vec<(Overlay, Plane<'a>)>,
}

impl<'a> Sheet<'a> {
    pub fn new(subject: &'a Subject<'a>) -> Option<Self> {
        let planes: Vec<_> = Plane::cuts(subject).into_iter().map(|plane| (Overlay::full(&plane), plane)).collect();
        (!planes.is_empty()).then_some(Self { subject, planes })
    }

    /// Errors keep their sign here, because their size has creases that interpolate badly.
    fn values(&self, layer: Layer, points: &[Point]) -> Option<Vec<f64>> {
        match layer {
            Layer::Value => Some(self.subject.fit(points)),
            Layer::Uncertainty => self.subject.deviation(points),
            Layer::Error => {
                let truth = self.subject.truth(points)?;
                Some(self.subject.fit(points).iter().zip(truth).map(|(fit, truth)| fit - truth).collect())
            }
        }
    }

    /// One layer on every plane, with one colour bar; nothing if that layer has no values.
    pub fn figure(&self, layer: Layer) -> Option<Figure> {
        let (name, quantity) = (self.subject.name(), self.subject.quantity);
        // The dearer a layer is to evaluate, the fewer its points.
        let (stem, title, bar, ramp, count) = match layer {
            Layer::Value => ("map", name.into(), name, Ramp::Value, 4900),
            Layer::Error => ("error", format!("Error of {name}"), "absolute error", Ramp::Error, 2300),
            Layer::Uncertainty => {
                ("uncertainty", format!("Uncertainty of {name}"), "standard deviation", Ramp::Uncertainty, 1000)
            }
        };
        let count = count / self.planes.len().min(2);
        let grids = self.planes.iter().map(|(_, plane)| plane.sample(count, |points| self.values(layer, points)));
        let grids: Vec<_> = grids.collect::<Option<_>>()?;
        let shown = |value: f64| if layer == Layer::Error { value.abs() } else { value };
        let values = grids.iter().flat_map(|grid| &grid.values).map(|&value| shown(value));
        let is_size = layer != Layer::Value || self.is_coefficient();
        let shading = shading(label(bar, &quantity.unit), ramp, is_size, values)?;
        let mut canvas = Canvas::new(&title);
        for ((overlay, plane), grid) in self.planes.iter().zip(&grids) {
            overlay.draw(&mut canvas, plane, vec![plane.image(&shading, grid, |place| shown(grid.at(place)))]);
        }
        canvas.bar(&shading);
        Some(canvas.figure(&format!("{stem}-{name}"), ""))
    }

    fn is_coefficient(&self) -> bool {
        self.subject.problem.fields.iter().any(|field| field.name == self.subject.name() && field.guess.is_some())
    }
}

/// Colours for some values, unless none is finite. Sizes may get a logarithmic bar.
pub(super) fn shading(label: String, ramp: Ramp, is_size: bool, values: impl Iterator<Item = f64>) -> Option<Shading> {
    let mut finite: Vec<_> = values.filter(|value| value.is_finite()).collect();
    finite.sort_by(f64::total_cmp);
    let (low, high) = (*finite.first()?, *finite.last()?);
    let (quartile, floor) = (finite[finite.len() / 4], finite[finite.len() / 10]);
    let scale = match is_size && floor > 0.0 && high > LOG_RATIO * quartile {
        // Sizes near zero would spend most of the colours on a few points.
        true => Scale::tight(&Axis::log(label), [floor, high]),
        false => Scale::tight(&Axis::linear(label), [low, high]),
    };
    Some(Shading { scale, ramp })
}
