//! Shapes as a case file writes them.

use porepinn_geometry::Shape;
use porepinn_units::Unit;
use serde::{Deserialize, Serialize};

use super::Scalar;
use crate::Error;

type Pair = (Scalar, Scalar);

/// A shape whose lengths may carry units.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum Outline {
    /// From one end to the other, in one dimension.
    Interval(Scalar, Scalar),
    /// A rectangle, or with `z` a block.
    Box {
        /// The ends along the first axis.
        x: Pair,
        /// The ends along the second axis.
        y: Pair,
        /// The ends along the third axis.
        #[serde(default)]
        z: Option<Pair>,
    },
    /// A disc in the plane.
    Disc {
        /// Its middle.
        centre: Pair,
        /// Its radius.
        radius: Scalar,
    },
    /// A ball in space.
    Ball {
        /// Its middle.
        centre: (Scalar, Scalar, Scalar),
        /// Its radius.
        radius: Scalar,
    },
    /// A polygon, by its vertices.
    Polygon(Vec<Pair>),
    /// A polygon whose vertices are the rows of a table. The reader of case files replaces it.
    File(String),
    /// Everything in any of the shapes.
    Union(Vec<Outline>),
    /// A shape less its holes.
    Holed(Box<Outline>, Vec<Outline>),
    /// A shape whose boundary has a name.
    Named(String, Box<Outline>),
}

impl Outline {
    /// The shapes that this one is made of.
    pub fn parts_mut(&mut self) -> Vec<&mut Self> {
        match self {
            Self::Union(parts) => parts.iter_mut().collect(),
            Self::Holed(outer, holes) => [&mut **outer].into_iter().chain(holes).collect(),
            Self::Named(_, inner) => vec![inner],
            _ => Vec::new(),
        }
    }

    /// The number of axes.
    pub fn dimension(&self) -> usize {
        match self {
            Self::Interval(..) => 1,
            Self::Box { z: Some(_), .. } | Self::Ball { .. } => 3,
            Self::Union(parts) => parts.first().map_or(2, Self::dimension),
            Self::Holed(inner, _) | Self::Named(_, inner) => inner.dimension(),
            _ => 2,
        }
    }

    /// The shape in SI, checked. Bare numbers are in the unit of their axis.
    pub fn to_shape(&self, units: &[Unit; 4]) -> Result<Shape, Error> {
        let shape = self.convert(units)?;
        shape.validate().map_err(Error::new)?;
        Ok(shape)
    }

    fn convert(&self, units: &[Unit; 4]) -> Result<Shape, Error> {
        let point = |values: &[&Scalar]| -> Result<Vec<f64>, Error> {
            values.iter().zip(units).map(|(value, unit)| value.to_si(unit)).collect()
        };
        let all =
            |parts: &[Self]| -> Result<Vec<Shape>, Error> { parts.iter().map(|part| part.convert(units)).collect() };
        let ball = |centre: &[&Scalar], radius: &Scalar| -> Result<Shape, Error> {
            Ok(Shape::Ball { centre: point(centre)?, radius: radius.to_si(&units[0])? })
        };
        Ok(match self {
            Self::Interval(a, b) => Shape::Box { min: point(&[a])?, max: point(&[b])? },
            Self::Box { x, y, z } => {
                let ends = [Some(x), Some(y), z.as_ref()].into_iter().flatten();
                let (min, max): (Vec<_>, Vec<_>) = ends.map(|(a, b)| (a, b)).unzip();
                Shape::Box { min: point(&min)?, max: point(&max)? }
            }
            Self::Disc { centre: (x, y), radius } => ball(&[x, y], radius)?,
            Self::Ball { centre: (x, y, z), radius } => ball(&[x, y, z], radius)?,
            Self::Polygon(vertices) => {
                let vertex = |(x, y): &Pair| point(&[x, y]).map(|vertex| [vertex[0], vertex[1]]);
                Shape::Polygon(vertices.iter().map(vertex).collect::<Result<_, _>>()?)
            }
            Self::File(path) => {
                return Err(Error::new(format!("the outline `{path}` has not been read; open the case from its file")));
            }
            Self::Union(parts) => Shape::Union(all(parts)?),
            Self::Holed(outer, holes) => Shape::Holed { outer: Box::new(outer.convert(units)?), holes: all(holes)? },
            Self::Named(name, inner) => Shape::Named(name.clone(), Box::new(inner.convert(units)?)),
        })
    }
}
