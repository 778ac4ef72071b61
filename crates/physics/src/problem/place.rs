//! Where terms hold, and points drawn from there.

use porepinn_geometry::{Point, Sample, Sampler, Shape, Surface, TIME};
use serde::{Deserialize, Serialize};

use super::Problem;

/// A named set of points.
#[derive(Clone, Debug)]
pub struct Place {
    /// Its name, for messages.
    pub name: String,
    /// The region that it belongs to.
    pub region: usize,
    /// Its points.
    pub locus: Locus,
}

/// The kinds of place.
#[derive(Clone, Debug)]
pub enum Locus {
    /// Inside the region, at all times.
    Interior,
    /// Inside the region, at the first time.
    Initial,
    /// Part of the region's outer boundary.
    Boundary(Surface),
    /// Where the region meets another.
    Interface(Surface),
    /// A boundary whose terms equal their own value at a point shifted by this much.
    Periodic(Surface, Point),
    /// One point of space.
    Pinned(Point),
}

/// Where the equations of a continuation problem are enforced.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Collocation {
    /// On the whole domain.
    Whole,
    /// Only in the observed region.
    Observed,
    /// Only outside it.
    Unseen,
}

impl Place {
    /// The number of axes along which the place extends, time included.
    pub fn dimension(&self, problem: &Problem) -> usize {
        let (space, time) = (problem.axes.dimension(), usize::from(problem.axes.time.is_some()));
        match self.locus {
            Locus::Interior => space + time,
            Locus::Initial => space,
            Locus::Pinned(_) => time,
            _ => space - 1 + time,
        }
    }

    /// The boundary that the place is, if it is one.
    pub fn surface(&self) -> Option<&Surface> {
        match &self.locus {
            Locus::Boundary(surface) | Locus::Interface(surface) | Locus::Periodic(surface, _) => Some(surface),
            _ => None,
        }
    }

    /// Draws points. A graded sampler follows the model's own crowding, for these `parameters`.
    pub fn sample(
        &self,
        problem: &Problem,
        count: usize,
        sampler: &mut Sampler,
        collocation: Collocation,
        parameters: &[f64],
    ) -> Vec<Sample> {
        let region = &problem.regions[self.region];
        let crowding = region.crowding.as_ref().filter(|_| sampler.graded);
        let seen = region.observed.as_ref().map(|seen| (seen, collocation));
        let inside = |point: Point| Sample { point, normal: [0.0; 3] };
        let (start, end) = problem.axes.time.unwrap_or_default();
        sampler.timed = problem.axes.time.is_some() && !matches!(self.locus, Locus::Initial);
        let mut samples: Vec<Sample> = match (&self.locus, crowding) {
            (Locus::Interior, Some(crowd)) => {
                let axes = problem.axes.present();
                let spread = |unit: [f64; 5]| {
                    let mut point = [0.0; 4];
                    axes.iter().zip(unit).for_each(|(&axis, value)| point[axis] = value);
                    inside(crowd(point, parameters))
                };
                return sampler.unit(count, axes.len()).into_iter().map(spread).collect();
            }
            (Locus::Interior | Locus::Initial, _) => {
                let shape = match seen {
                    Some((seen, Collocation::Observed)) => seen.clone(),
                    Some((seen, Collocation::Unseen)) => {
                        Shape::Holed { outer: Box::new(region.shape.clone()), holes: vec![seen.clone()] }
                    }
                    _ => region.shape.clone(),
                };
                shape.sample(count, sampler).into_iter().map(inside).collect()
            }
            (&Locus::Pinned([x, y, z, _]), _) => {
                sampler.unit(count, 1).into_iter().map(|unit| inside([x, y, z, unit[0]])).collect()
            }
            (Locus::Interface(surface), _) => match seen {
                Some((seen, Collocation::Observed)) => surface.clone().within(seen),
                Some((seen, Collocation::Unseen)) => surface.clone().without(seen),
                _ => surface.clone(),
            }
            .sample(count, sampler),
            (Locus::Boundary(surface) | Locus::Periodic(surface, _), _) => surface.sample(count, sampler),
        };
        for Sample { point, .. } in &mut samples {
            point[TIME] = match crowding {
                _ if !sampler.timed => start,
                Some(crowd) => crowd([0.5, 0.5, 0.5, point[TIME]], parameters)[TIME],
                None if sampler.graded => {
                    start + (end - start) * (point[TIME] * std::f64::consts::FRAC_PI_2).sin().powi(2)
                }
                None => start + (end - start) * point[TIME],
            };
        }
        samples
    }
}
