//! Places by name.

use porepinn_geometry::{Point, Sampler, Sequence, Surface, TIME, stream};

use super::builder::Draft;
use crate::case::Scalar;
use crate::{Error, Locus, Place, Problem};

pub(super) fn inside(draft: &Draft, region: usize, locus: Locus) -> Place {
    let name = match locus {
        Locus::Initial => "initial".into(),
        _ => draft.problem.regions[region].name.clone(),
    };
    Place { name, region, locus }
}

/// A soil column's ends go by the names that its users give them.
fn canonical<'a>(problem: &Problem, name: &'a str) -> &'a str {
    match (problem.axes.names, name) {
        ([Some('z'), None, ..], "top") => "left",
        ([Some('z'), None, ..], "bottom") => "right",
        _ => name,
    }
}

/// The named parts of a region's boundary, less what it shares with other regions.
fn outer(problem: &Problem, region: usize, names: &[&str]) -> Result<Surface, Error> {
    let shape = &problem.regions[region].shape;
    let canonical: Vec<_> = names.iter().map(|name| canonical(problem, name)).collect();
    let known = shape.boundary_names();
    if let Some(name) = canonical.iter().find(|&name| !known.iter().any(|known| known == name)) {
        return Err(Error::unknown("boundary", name, known.iter().map(String::as_str)));
    }
    let others = problem.regions.iter().enumerate().filter(|entry| entry.0 != region);
    let named = Surface::named(shape, &canonical).map_err(Error::new)?;
    let surface = others.fold(named, |surface, (_, other)| surface.without(&other.shape));
    if surface.is_empty() {
        return Err(Error::new(format!(
            "`{}` selects no points: none of it lies on the outer boundary of region `{}`; name another part, or use interface(a, b) between regions",
            names.join(", "),
            problem.regions[region].name
        )));
    }
    Ok(surface)
}

pub(super) fn boundary(problem: &Problem, region: usize, names: &[&str]) -> Result<Place, Error> {
    let locus = Locus::Boundary(outer(problem, region, names)?);
    Ok(Place { name: names.join(", "), region, locus })
}

pub(super) fn interface(problem: &Problem, region: usize, other: usize) -> Result<Place, Error> {
    let (a, b) = (&problem.regions[region], &problem.regions[other]);
    let surface = Surface::between(&a.shape, &b.shape);
    let name = format!("interface({}, {})", a.name, b.name);
    if surface.is_empty() || region == other {
        return Err(Error::new(format!("{name} selects no points; give the regions a side in common")));
    }
    Ok(Place { name, region, locus: Locus::Interface(surface) })
}

pub(super) fn region_named(problem: &Problem, name: &str) -> Result<usize, Error> {
    let names = || problem.regions.iter().map(|region| region.name.as_str());
    names().position(|known| known == name).ok_or_else(|| Error::unknown("region", name, names()))
}

/// The places that a key of `conditions` means, each with the regions whose fields are in reach.
pub(super) fn resolve(draft: &Draft, key: &str) -> Result<Vec<(Place, Vec<usize>)>, Error> {
    let problem = &draft.problem;
    let call = key.trim().strip_suffix(')').and_then(|call| call.split_once('('));
    let (kind, list) = call.map_or(("", key), |(kind, list)| (kind.trim(), list));
    let names: Vec<_> = list.split(',').map(str::trim).collect();
    let regions = 0..problem.regions.len();
    let places: Vec<Place> = match (kind, &names[..]) {
        ("interface", [a, b]) => {
            let pair = vec![region_named(problem, a)?, region_named(problem, b)?];
            return Ok(vec![(interface(problem, pair[0], pair[1])?, pair)]);
        }
        ("", ["initial"]) if problem.axes.time.is_none() => {
            return Err(Error::new("`initial` selects no points in a steady case; add time: (0, 1)"));
        }
        ("", ["initial"]) => regions.map(|region| inside(draft, region, Locus::Initial)).collect(),
        ("", _) => {
            let mut owned = vec![Vec::new(); problem.regions.len()];
            for name in &names {
                owners(problem, name)?.into_iter().for_each(|(region, name)| owned[region].push(name));
            }
            let used = regions.filter(|&region| !owned[region].is_empty());
            used.map(|region| boundary(problem, region, &owned[region])).collect::<Result<_, _>>()?
        }
        ("periodic", [a, b]) => {
            let ends = owners(problem, b)?;
            let pair = |(region, a): (usize, &str)| {
                let &(_, b) = ends.iter().find(|end| end.0 == region)?;
                Some(periodic(problem, region, a, b))
            };
            owners(problem, a)?.into_iter().filter_map(pair).collect::<Result<_, _>>()?
        }
        ("point", _) if names.len() == problem.axes.dimension() => {
            let mut point = [0.0; 4];
            for (axis, &name) in names.iter().enumerate() {
                point[axis] = Scalar::from(name).to_si(&problem.axes.units[axis])?;
            }
            let holding = regions.filter(|&region| problem.regions[region].shape.contains(&point));
            holding.map(|region| Place { name: key.into(), region, locus: Locus::Pinned(point) }).collect()
        }
        _ => {
            return Err(Error::new(
                "expected names of boundaries, `initial`, interface(a, b), periodic(a, b) or point(one number for each axis)",
            ));
        }
    };
    if places.is_empty() {
        return Err(Error::new("it selects no points; it must lie in the domain"));
    }
    Ok(places.into_iter().map(|place| (place.clone(), vec![place.region])).collect())
}

/// The regions that have `name`, or `region.name`, on their outer boundary.
fn owners<'a>(problem: &Problem, name: &'a str) -> Result<Vec<(usize, &'a str)>, Error> {
    let prefixed = name.split_once('.').and_then(|(region, rest)| Some((region_named(problem, region).ok()?, rest)));
    let candidates: Vec<_> = match prefixed {
        Some(owner) => vec![owner],
        None => (0..problem.regions.len()).map(|region| (region, name)).collect(),
    };
    any_of(candidates.into_iter().map(|(region, name)| outer(problem, region, &[name]).map(|_| (region, name))))
}

/// Those that succeed or, if none does, the first error.
pub(super) fn any_of<T>(attempts: impl Iterator<Item = Result<T, Error>>) -> Result<Vec<T>, Error> {
    let (good, bad): (Vec<_>, Vec<_>) = attempts.partition(Result::is_ok);
    if good.is_empty() { bad } else { good }.into_iter().collect()
}

fn periodic(problem: &Problem, region: usize, a: &str, b: &str) -> Result<Place, Error> {
    let points = |name| -> Result<(Surface, Vec<Point>), Error> {
        let surface = outer(problem, region, &[name])?;
        let mut sampler = Sampler { sequence: Sequence::Grid, graded: false, timed: false, rng: stream(0, 0) };
        let points = surface.sample(64, &mut sampler).into_iter().map(|sample| sample.point).collect();
        Ok((surface, points))
    };
    let ((surface, from), (_, to)) = (points(a)?, points(b)?);
    let least = |points: &[Point], axis: usize| points.iter().map(|p| p[axis]).fold(f64::INFINITY, f64::min);
    let shift: Point =
        std::array::from_fn(|axis| if axis == TIME { 0.0 } else { least(&to, axis) - least(&from, axis) });
    let shape = &problem.regions[region].shape;
    let lands = |point: &Point| {
        let moved = std::array::from_fn(|axis| point[axis] + shift[axis]);
        shape.contains(&moved) && !shape.contains_strictly(&moved)
    };
    if shift == [0.0; 4] || !from.iter().all(lands) {
        return Err(Error::new(format!("`{b}` is not a shifted copy of `{a}`; name two opposite sides")));
    }
    Ok(Place { name: format!("periodic({a}, {b})"), region, locus: Locus::Periodic(surface, shift) })
}

/// Whether a case's condition at `new` takes over from a model's at `old`.
pub(super) fn replaces(problem: &Problem, new: &Place, old: &Place) -> bool {
    let names = |place: &Place| -> Vec<String> {
        let list = place.name.trim_start_matches("periodic(").trim_end_matches(')');
        list.split(", ").map(|name| canonical(problem, name.trim_start_matches("outer.")).into()).collect()
    };
    new.region == old.region
        && match (&new.locus, &old.locus) {
            (Locus::Boundary(_) | Locus::Periodic(..), Locus::Boundary(_)) => {
                names(new).iter().any(|name| name == "boundary" || names(old).contains(name))
            }
            (Locus::Initial, Locus::Initial) => true,
            _ => false,
        }
}
