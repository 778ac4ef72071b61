//! The linearised posterior of the weights and parameters, and the error bands that it gives.

use ndarray::{Array2, ArrayView2};
use porepinn_loss::{Free, Surrogate};
use porepinn_network::Reach;
use porepinn_optim::Triangle;
use porepinn_physics::geometry::{Sequence, stream};
use porepinn_physics::{Expr, Point, Problem, Quantity, Symbol, Whole};
use rand::RngExt;

use crate::auto::{self, Candidate};
use crate::meter::{Meter, Task};
use crate::points::Points;
use crate::predict::{predict, slopes};
use crate::session::Session;
use crate::statistics::rms;
use crate::system::{Noise, Ridge, System};

/// The random directions that a posterior keeps, which give a standard deviation to about 6%.
pub(super) const COLUMNS: usize = 128;

/// A field whose standard deviation is this share of its own variation is not determined.
const OPEN: f64 = 0.3;

/// The ridge that stands for "no knowledge" when testing whether the physics pins the fields.
const OPEN_RIDGE: f64 = 1e-9;

/// Fields are pinned if a residual of one can hide only a relative change below this range, and
/// open if it can hide one above.
const DOUBTFUL: std::ops::Range<f64> = 20.0..1e6;

/// In between, they are open if a larger network can hide this many times more.
const GROWTH: f64 = 10.0;

/// The uncertainty of a surrogate.
#[derive(Clone, Debug)]
pub struct Posterior {
    /// Whether only the last layers are uncertain.
    pub readout: bool,
    /// The uncertain parameters.
    pub parameters: Vec<usize>,
    /// F, where F Fᵀ is the covariance of those weights and parameters.
    pub factor: Array2<f64>,
    /// The surrogate that `factor` belongs to, if it is not the solution's own. The distance
    /// between the two then counts as error too.
    pub companion: Option<Surrogate>,
}

/// The inverse of a factor's first `weights` columns, or so many random sums of them, which
/// have the same covariance on average. The sums are the same each time.
pub(crate) fn sketch(meter: &Meter, triangle: &Triangle, weights: usize, columns: usize) -> Array2<f64> {
    let (mut rng, size) = (stream(0, 0), (columns as f64).sqrt().recip());
    let entry = |(row, column)| {
        if weights <= columns {
            f64::from(row == column)
        } else if rng.random() {
            size
        } else {
            -size
        }
    };
    let signs = Array2::from_shape_fn((weights, columns.min(weights)), entry);
    meter.time(Task::Factorisations, || triangle.solve(signs))
}

impl Posterior {
    pub(super) fn new(free: &Free, factor: Array2<f64>) -> Self {
        Self { readout: free.is_readout(), parameters: free.parameters.clone(), factor, companion: None }
    }

    /// The standard deviation of a quantity at many points; NaN where it does not exist.
    pub fn deviation(
        &self,
        problem: &Problem,
        surrogate: &Surrogate,
        quantity: &Quantity,
        points: &[Point],
    ) -> Vec<f64> {
        let owner = self.companion.as_ref().unwrap_or(surrogate);
        let free = Free::new(owner, if self.readout { Reach::Readout } else { Reach::Shape }, &self.parameters);
        let inside: Vec<_> = points.iter().copied().filter(|point| quantity.exists(problem, point)).collect();
        let mut lengths = lengths(problem, (owner, &free), quantity, &inside, self.factor.view());
        if self.companion.is_some() {
            let apart = predict(problem, owner, quantity, &inside)
                .into_iter()
                .zip(predict(problem, surrogate, quantity, &inside));
            lengths.iter_mut().zip(apart).for_each(|(length, (a, b))| *length = length.hypot(a - b));
        }
        let mut lengths = lengths.into_iter();
        points
            .iter()
            .map(|point| quantity.exists(problem, point).then(|| lengths.next()).flatten().unwrap_or(f64::NAN))
            .collect()
    }
}

fn lengths(
    problem: &Problem,
    of: (&Surrogate, &Free),
    quantity: &Quantity,
    points: &[Point],
    factor: ArrayView2<f64>,
) -> Vec<f64> {
    let mut lengths = Vec::with_capacity(points.len());
    if factor.ncols() > 0 {
        slopes(problem, of, quantity, points, factor, |rows, _| {
            let mut sums = vec![0.0; rows.nrows()];
            for column in rows.columns() {
                sums.iter_mut().zip(column).for_each(|(sum, entry)| *sum += entry * entry);
            }
            lengths.extend(sums.into_iter().map(f64::sqrt));
        });
    }
    lengths.resize(points.len(), 0.0);
    lengths
}

/// For each whole output, the root mean square over its region of its standard deviation, over its scale.
fn spreads(session: &mut Session, surrogate: &Surrogate, free: &Free, factor: ArrayView2<f64>) -> Vec<(Whole, f64)> {
    let problem = session.problem;
    let points = Points::draw(session, &surrogate.parameters, false, |_| (128, Sequence::Sobol));
    let spread = |(whole, (quantity, points)): (Whole, (Quantity, Vec<Point>))| {
        let spread = rms(&lengths(problem, (surrogate, free), &quantity, &points, factor))
            / surrogate.scales[whole.outputs[0]].size;
        (whole, if spread.is_nan() { f64::INFINITY } else { spread })
    };
    surrogate.ansatz.wholes().into_iter().zip(auto::outputs(problem, surrogate, &points)).map(spread).collect()
}

/// A network whose outputs the readings leave open, if there is one.
pub(super) fn open_network(
    session: &mut Session,
    candidate: &Candidate,
    system: &System,
    factor: ArrayView2<f64>,
) -> Option<usize> {
    let (problem, ansatz) = (session.problem, &candidate.surrogate.ansatz);
    let parts: Vec<_> = problem.observed().flat_map(|(quantity, _)| &quantity.parts).collect();
    let read = Expr::symbols(&parts.iter().map(|part| ansatz.apply(part.1)).collect::<Vec<_>>());
    // A field that hardly varies is known well enough if it is known about as well as it is read.
    let noise = system.sets.iter().zip(&candidate.noise.sigma).map(|(set, sigma)| sigma / set.size).fold(0.0, f64::max);
    let is_open = |(whole, spread): &(Whole, f64)| {
        let spec = &ansatz.networks[whole.network];
        let is_read =
            read.iter().any(|symbol| matches!(symbol, Symbol::Output(output, _) if spec.outputs.contains(output)));
        // One that is not read, such as a pressure, follows from those of its region that are.
        let follows = parts.iter().any(|part| part.0 == spec.region) && !problem.is_unknown(spec);
        if is_read { *spread > OPEN.max(3.0 * noise) } else { *spread > if follows { 100.0 * OPEN } else { OPEN } }
    };
    let free = candidate.free(&problem.fitted());
    spreads(session, &candidate.surrogate, &free, factor).into_iter().find(is_open).map(|(whole, _)| whole.network)
}

/// The relative change of the fields that a residual of one in the physics can hide.
fn amplification(session: &mut Session, candidate: &Candidate) -> f64 {
    let (surrogate, free) = (&candidate.surrogate, candidate.free(&[]));
    let mut system = System::new(session.meter, session.problem, &candidate.points, surrogate, false);
    system.weigh(surrogate, &mut Noise::default());
    let triangle = system.factor_physics(surrogate, &free, Ridge { anchor: 0.0, damping: OPEN_RIDGE });
    let inverse = sketch(session.meter, &triangle, free.count(), COLUMNS);
    spreads(session, surrogate, &free, inverse.view()).iter().map(|entry| entry.1).fold(0.0, f64::max)
}

/// Whether the physics alone leaves no change of the fields that its residuals would not show.
pub(crate) fn is_pinned(session: &mut Session, rough: &Candidate) -> bool {
    let first = amplification(session, rough);
    // A first solve that is not finite is reported as that.
    if !rough.verdict.residual.is_finite() || first < DOUBTFUL.start {
        return true;
    }
    let finer = DOUBTFUL.contains(&first).then(|| auto::carry(session, rough, 1, None, &[])).flatten();
    finer.is_some_and(|finer| amplification(session, &finer) < GROWTH * first)
}
