//! One patch for each region, with rows at points, at ever higher degrees.

use porepinn_physics::{Expr, Point, Quantity, Symbol};
use porepinn_space::{Space, System, Window, width};
use serde::{Deserialize, Serialize};

use super::newton::Stage;
use super::norms::Moments;
use super::{Accuracy, Discretisation, ROUGH, Shortfall, Solved};
use crate::State;
use crate::points::Points;
use crate::session::{Goal, Session};

/// The most factorisations of one nonlinear solve.
const MOST_STEPS: usize = 30;

/// The share by which a degree is raised from one level to the next.
const GROWTH: f64 = 0.35;

/// The most units of a layer.
const MOST_UNITS: usize = 2500;

#[derive(Serialize, Deserialize)]
struct Levels {
    next: Window,
    /// The last fields, and the best that have been checked.
    last: Option<Space>,
    best: Solved,
    stalls: usize,
}

/// Raises each layer's degree, most along the inputs whose last units hold most.
fn raised(system: &System, window: &Window) -> Window {
    let mut next = window.clone();
    for (index, patch) in next.patches.iter_mut().enumerate() {
        let spectra = system.spectra(index, patch, [2; 4], |_| 1.0);
        *patch = patch.raised(|layer, degree| {
            let tail = spectra[layer].tail;
            let growth = |input: usize| {
                GROWTH * (tail[input] / tail.iter().fold(f64::MIN_POSITIVE, |a, &b| a.max(b))).powf(0.1).max(0.4)
            };
            std::array::from_fn(|input| {
                (f64::from(degree[input]) * (1.0 + growth(input))).ceil().clamp(3.0, 200.0) as u8
            })
        });
    }
    next
}

/// The integrals of each main quantity's parts, and of their change from some `earlier` fields. Half
/// of the points are spread evenly, and half as the model wants them.
fn compare(session: &Session, space: &Space, earlier: &Space) -> Accuracy {
    let problem = session.problem;
    let crowded = Points::graded(
        problem,
        &crate::Settings::default(),
        porepinn_physics::geometry::stream(0, 0),
        128,
        space.parameters(),
    );
    let has_outputs = |expr: Expr| {
        Expr::symbols(&[space.ansatz().apply(expr)]).iter().any(|symbol| matches!(symbol, Symbol::Output(..)))
    };
    let mut accuracy = Accuracy::default();
    for quantity in problem
        .quantities
        .iter()
        .filter(|quantity| quantity.primary && quantity.parts.iter().any(|part| has_outputs(part.1)))
    {
        let (mut own, mut errors) = (Moments::default(), Moments::default());
        for &(region, expr) in quantity.parts.iter().filter(|part| has_outputs(part.1)) {
            let part = Quantity::of(problem, region, expr);
            let points: Vec<Point> = [problem.scatter(&part, 128), crowded.inside(problem, region)].concat();
            let values = space.predict(problem, &part, &points);
            let apart: Vec<_> =
                values.iter().zip(earlier.predict(problem, &part, &points)).map(|(new, old)| new - old).collect();
            own.join(Moments::of(&values), 1.0);
            errors.join(Moments::of(&apart), 1.0);
            let worst = points.iter().zip(&apart).map(|(point, apart)| (*point, (apart / own.variation()).powi(2)));
            accuracy.trouble = worst.fold(accuracy.trouble, |a, b| if b.1 > a.1 { b } else { a });
        }
        accuracy.scales.push(
            own.variation().max(1e5 * own.rounding()).max(1e-4 * errors.root_mean_square()).max(f64::MIN_POSITIVE),
        );
        accuracy.moments.push(own);
        accuracy.errors.push(errors);
    }
    accuracy
}

/// Each level is checked against the one below, so the estimate is that of the poorer, and cautious.
pub(super) fn solve(session: &mut Session, discretisation: &Discretisation, parameters: &[f64], goal: Goal) -> Solved {
    let (first, spent) = (discretisation.first_window(session, parameters), session.meter.work().flops);
    let history = vec![0.0; first.atlas.ansatz.outputs()];
    let step = |session: &mut Session, levels: &mut Levels| {
        let (mut window, begun) = (levels.next.clone(), session.meter.work().flops);
        let stage = Stage::new(discretisation.system(session, &window, None, true), None, &history, None);
        let factored = match stage.solve(
            session,
            &mut window,
            (1e-3 * levels.best.error()).clamp(1e-12, ROUGH / 100.0),
            MOST_STEPS,
        ) {
            Ok(factored) => factored,
            Err(_) if session.halt().is_some() => return None,
            Err(shortfall) => {
                (levels.best.shortfall, levels.stalls, levels.next) =
                    (shortfall, levels.stalls + 1, raised(&stage.system, &levels.next));
                return Some(shortfall != Shortfall::Diverged || levels.stalls > 2 || session.settings.units.is_some());
            }
        };
        let (next, space) = (raised(&stage.system, &window), Space::from(window));
        let mut accuracy = levels.last.as_ref().map_or_else(Accuracy::default, |last| compare(session, &space, last));
        accuracy.residuals = stage.assess(session, &space.windows[0], &factored, &factored.scales).0;
        let last = levels.last.replace(space.clone()).unwrap_or_else(|| space.clone());
        // A width that the user chose is the result, and the next only checks it.
        let solved = if session.settings.units.is_some() {
            Solved::new(last, space.clone(), accuracy)
        } else {
            Solved::new(space.clone(), last, accuracy)
        };
        let (error, flops) = (solved.error(), session.meter.work().flops - begun);
        levels.stalls =
            if error < 0.5 * levels.best.error() || levels.best.error().is_infinite() { 0 } else { levels.stalls + 1 };
        // The error has about fallen again as it last did, and that is what more work must improve on.
        let likely = error
            * (error / levels.best.error())
                .clamp(1e-2, 1.0)
                .max(f64::from(error > session.policy.trusted || matches!(goal, Goal::Error(_))));
        let next_flops = flops * (next.columns() as f64 / space.weight_count() as f64).powi(3);
        let is_widest = next.columns() == space.weight_count()
            || next.patches.iter().flat_map(|patch| &patch.layers).any(|layer| width(layer.degree) > MOST_UNITS);
        let is_done = match session.settings.units {
            Some(_) => !solved.accuracy.scales.is_empty(),
            None => {
                is_widest
                    || levels.stalls > 1
                    || begun + flops - spent + next_flops
                        > goal.budget(&session.policy, likely) * (next.patches.len() as f64).sqrt()
            }
        };
        session.report(
            "refinement",
            solved.accuracy.residuals.iter().sum(),
            is_done,
            State::Space(&space, &solved.accuracy.residuals),
        );
        if error <= 3.0 * levels.best.error() {
            levels.best = solved;
        }
        (levels.next, levels.best.shortfall) =
            (next, if levels.stalls > 0 { Shortfall::Stalled } else { Shortfall::Work });
        Some(is_done)
    };
    session
        .iterate(Levels { best: Solved::unsolved(first.clone().into()), next: first, last: None, stalls: 0 }, step)
        .best
}
