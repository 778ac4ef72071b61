//! The fields that a solve starts from: what the conditions and the readings say of them.

use porepinn_physics::expr::Tape;
use porepinn_physics::geometry::{Sampler, Sequence, Surface, stream};
use porepinn_physics::{Collocation, Expr, Locus, Point, Quantity, Role, Symbol, TIME};
use porepinn_space::{Layout, Window};

use crate::predict;
use crate::session::Session;
use crate::statistics::{median, spread};

/// The points of each condition from which its typical value is taken.
const SAMPLES: usize = 32;

/// A term that holds one output's value and nothing else unknown, solved for that.
struct Given {
    output: usize,
    place: usize,
    tape: Tape,
}

impl Given {
    /// By Newton's method from one, which is exact at once for a term such as `h = 9`.
    fn at(&self, point: &Point, parameters: &[f64]) -> f64 {
        let (mut value, mut registers) = (1.0, vec![[0.0]; self.tape.registers()]);
        for _ in 0..40 {
            for (register, input) in registers.iter_mut().zip(self.tape.inputs()) {
                register[0] = match input.as_symbol() {
                    Some(Symbol::Coordinate(axis)) => point[axis],
                    Some(Symbol::Parameter(index)) => parameters[index],
                    _ => value,
                };
            }
            self.tape.run(&mut registers);
            let step = registers[self.tape.output(0)][0] / registers[self.tape.output(1)][0];
            value -= step;
            if step.abs() <= 1e-15 * value.abs() {
                break;
            }
        }
        value
    }
}

fn given(layout: &Layout) -> Vec<Given> {
    let of = |term: &porepinn_physics::Term| {
        let expr = layout.atlas.ansatz.apply(term.residual - term.source).without_jumps();
        let mut unknown = Expr::symbols(&[expr]);
        unknown.retain(|symbol| !matches!(symbol, Symbol::Coordinate(_) | Symbol::Parameter(_)));
        let (&[symbol @ Symbol::Output(output, [0, 0, 0, 0])], false) =
            (&unknown[..], matches!(layout.problem.places[term.place].locus, Locus::Periodic(..)))
        else {
            return None;
        };
        Some(Given { output, place: term.place, tape: Tape::new(&[expr, expr.partial(symbol)]) })
    };
    layout.problem.terms.iter().filter(|term| term.role == Role::Condition).filter_map(of).collect()
}

/// Each output's typical value: near the median of its boundary values and readings, but a little
/// toward their mean, for a coefficient may vanish at the median.
fn typical(layout: &Layout, given: &[Given], parameters: &[f64]) -> Vec<f64> {
    let (problem, mut sampler) =
        (layout.problem, Sampler { sequence: Sequence::Sobol, graded: false, timed: false, rng: stream(0, 0) });
    let of = |output: usize| {
        let mut values = Vec::new();
        for given in given.iter().filter(|given| given.output == output) {
            let count =
                (SAMPLES as f64 * problem.places[given.place].surface().map_or(1.0, Surface::share)).ceil() as usize;
            let samples =
                problem.places[given.place].sample(problem, count, &mut sampler, Collocation::Whole, parameters);
            values.extend(
                samples.iter().map(|sample| given.at(&sample.point, parameters)).filter(|value| value.is_finite()),
            );
        }
        let is_itself =
            |part: &(usize, Expr)| layout.atlas.ansatz.apply(part.1) == Symbol::Output(output, [0; 4]).into();
        let read = problem
            .observed()
            .filter(|(quantity, _)| quantity.stencil.is_none() && quantity.parts.iter().any(is_itself));
        values.extend(read.flat_map(|(_, readings)| &readings.values));
        let (mean, median) = (spread(&values).0, median(values));
        median + 0.1 * (mean - median)
    };
    (0..layout.atlas.ansatz.outputs()).map(of).collect()
}

/// Gives each output its typical value, or zero if the model has made its own trial functions.
pub(super) fn constant(layout: &Layout, mut window: Window) -> Window {
    let is_tailored = layout.problem.tailored.as_ref() == Some(&layout.atlas.ansatz);
    let values = if is_tailored {
        vec![0.0; layout.atlas.ansatz.outputs()]
    } else {
        typical(layout, &given(layout), &window.parameters)
    };
    for patch in &mut window.patches {
        let mut weights = vec![0.0; patch.columns()];
        patch.outputs().for_each(|(output, _, columns)| weights[columns.start] = values[output]);
        patch.weights = weights;
    }
    window
}

/// Gives each output its value in a warm start, or else its initial value, or else its typical one.
pub(super) fn fill(session: &Session, layout: &Layout, mut window: Window) -> Window {
    let (problem, given, warm) = (layout.problem, given(layout), session.warm.as_ref());
    let typical = typical(layout, &given, &window.parameters);
    window.patches.iter_mut().for_each(|patch| patch.weights.clear());
    let (start, charts) = (layout.atlas.domain.low[TIME], window.clone());
    layout.fill(&mut window, |patch, outputs, points| {
        let points: Vec<_> = points.iter().map(|point| charts.place(patch, point)).collect();
        let of = |&output: &usize| {
            let initial = given
                .iter()
                .find(|given| given.output == output && matches!(problem.places[given.place].locus, Locus::Initial));
            let field =
                layout.atlas.ansatz.trials.iter().position(|&trial| trial == Symbol::Output(output, [0; 4]).into());
            let quantity =
                field.map(|field| Quantity::of(problem, patch.zone.region, Symbol::Field(field, [0; 4]).into()));
            let warm = warm.zip(quantity).map_or_else(
                || vec![f64::NAN; points.len()],
                |(warm, quantity)| predict(problem, warm, &quantity, &points),
            );
            let at = |(&[x, y, z, _], warm): (&Point, f64)| {
                let known = [Some(warm), initial.map(|given| given.at(&[x, y, z, start], &charts.parameters))];
                known.into_iter().flatten().find(|value| value.is_finite()).unwrap_or(typical[output])
            };
            points.iter().zip(warm).map(at).collect()
        };
        outputs.iter().map(of).collect()
    });
    window
}
