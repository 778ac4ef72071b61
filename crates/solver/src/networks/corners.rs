//! The corners of a plane region, and fading the residuals of deep networks toward them.
//!
//! Solutions are commonly singular there, with residuals that are not square-integrable. Left in
//! full they take over the loss, though they hardly affect the field elsewhere.

use std::borrow::Cow;

use porepinn_physics::{Expr, Locus, Problem, Role, Shape};

/// The distance over which residuals fade, as a share of the region's shorter side.
const REACH: f64 = 0.2;

/// An outline with more corners than this is treated as a curve.
const MOST_CORNERS: usize = 24;

/// The cosine of the least turn that makes a corner.
const STRAIGHT: f64 = 0.94;

fn corners(shape: &Shape) -> Vec<[f64; 2]> {
    let mut corners = Vec::new();
    for mut line in shape.outlines() {
        let distance = |a: [f64; 2], b: [f64; 2]| (a[0] - b[0]).hypot(a[1] - b[1]);
        let (first, last) = (line[0], line[line.len() - 1]);
        if distance(first, last) < 1e-6 * distance(first, line[1]) {
            line.push(line[1]);
        } else {
            corners.extend([first, last]);
        }
        for three in line.windows(3) {
            let [a, b, c] = [three[0], three[1], three[2]];
            let along = (b[0] - a[0]) * (c[0] - b[0]) + (b[1] - a[1]) * (c[1] - b[1]);
            if along < STRAIGHT * distance(a, b) * distance(b, c) {
                corners.push(b);
            }
        }
    }
    corners.sort_by(|a, b| a[0].total_cmp(&b[0]).then(a[1].total_cmp(&b[1])));
    corners.dedup();
    if corners.len() > MOST_CORNERS { Vec::new() } else { corners }
}

pub(super) fn fade(problem: &Problem) -> Cow<'_, Problem> {
    let mut faded = Cow::Borrowed(problem);
    for (index, region) in problem.regions.iter().enumerate() {
        let corners = corners(&region.shape);
        if corners.is_empty() {
            continue;
        }
        let (min, max) = region.shape.bounds();
        let reach = REACH * (max[0] - min[0]).min(max[1] - min[1]);
        let factor = corners.iter().fold(Expr::from(1.0), |factor, [x, y]| {
            let square = (Expr::coordinate(0) - *x).powi(2) + (Expr::coordinate(1) - *y).powi(2);
            factor * square / (square + reach * reach)
        });
        for term in &mut faded.to_mut().terms {
            let place = &problem.places[term.place];
            if place.region == index && term.role != Role::Prior && !matches!(place.locus, Locus::Pinned(_)) {
                // The higher the derivative, the stronger the singularity.
                let order = |symbol| match symbol {
                    porepinn_physics::Symbol::Field(_, [x, y, ..]) => x + y,
                    _ => 0,
                };
                let highest = Expr::symbols(&[term.residual]).into_iter().map(order).max().unwrap_or(0);
                term.emphasis = term.emphasis * factor.pow(f64::from(highest) / 2.0);
            }
        }
    }
    faded
}
