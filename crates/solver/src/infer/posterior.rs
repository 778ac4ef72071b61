//! The linearised posterior of the weights and parameters, and the error bands that it gives.

use ndarray::{Array2, ArrayView2};
use porepinn_loss::{Free, Surrogate};
use porepinn_optim::Triangle;
use porepinn_physics::geometry::{Sequence, stream};
use porepinn_physics::{Point, Problem, Quantity};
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

/// The ridge that stands for "no knowledge" when testing whether the physics pins the fields.
const OPEN_RIDGE: f64 = 1e-9;

/// If a residual of one can hide a relative change this large, the fields are not pinned: where
/// some condition seems to be missing, and where none does.
const MOST_AMPLIFICATION: [f64; 2] = [1e2, 1e5];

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
        Self { readout: free.readout, parameters: free.parameters.clone(), factor, companion: None }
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
        let free = Free::new(owner, self.readout, &self.parameters);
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

/// The network whose outputs are least certain, and the root mean square over its region of their
/// standard deviation, over their scale.
pub(super) fn widest_spread(
    session: &mut Session,
    surrogate: &Surrogate,
    free: &Free,
    factor: ArrayView2<f64>,
) -> (usize, f64) {
    let problem = session.problem;
    let points = Points::draw(session, &surrogate.parameters, false, |_| (128, Sequence::Sobol));
    let wholes = surrogate.ansatz.wholes().into_iter().zip(auto::outputs(problem, surrogate, &points));
    let spreads = wholes.map(|(whole, (quantity, points))| {
        let spread = rms(&lengths(problem, (surrogate, free), &quantity, &points, factor))
            / surrogate.scales[whole.outputs[0]].size;
        if std::env::var("TRACE").is_ok() {
            eprint!("spread {spread:.1e} ");
        }
        (whole.network, if spread.is_nan() { f64::INFINITY } else { spread })
    });
    spreads.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default()
}

/// Whether the physics alone leaves no change of the fields that its residuals would not show.
pub(crate) fn is_pinned(session: &mut Session, rough: &Candidate) -> bool {
    let free = rough.free(&[]);
    let mut system = System::new(session.meter, session.problem, &rough.points, &rough.surrogate, false);
    system.weigh(&rough.surrogate, &mut Noise::default());
    let triangle = system.factor_physics(&rough.surrogate, &free, Ridge { anchor: 0.0, damping: OPEN_RIDGE });
    let inverse = sketch(session.meter, &triangle, free.count(), COLUMNS);
    let (_, spread) = widest_spread(session, &rough.surrogate, &free, inverse.view());
    // A first solve that is not finite is reported as that.
    !rough.verdict.residual.is_finite() || spread <= MOST_AMPLIFICATION[usize::from(session.problem.is_enclosed())]
}
