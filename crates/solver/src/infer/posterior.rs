//! The linearised posterior of the weights and parameters, and the error bands that it gives.

use ndarray::{Array2, ArrayView2};
use porepinn_loss::{Free, Surrogate};
use porepinn_optim::product;
use porepinn_physics::{Point, Problem, Quantity, Symbol};
use rand::RngExt;

use crate::auto::Candidate;
use crate::meter::Task;
use crate::points::Points;
use crate::predict::{predict, slopes};
use crate::session::Session;
use crate::statistics::{rms, squares};
use crate::system::{Noise, Ridge, System};

/// The most columns that a posterior keeps. More are replaced by this many random sums of them,
/// which changes a standard deviation by about 4%.
const MOST_COLUMNS: usize = 256;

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

impl Posterior {
    pub(super) fn new(session: &mut Session, free: &Free, mut factor: Array2<f64>) -> Self {
        if factor.ncols() > MOST_COLUMNS {
            let (mut rng, size) = (session.stream(), (MOST_COLUMNS as f64).sqrt().recip());
            let signs =
                Array2::from_shape_simple_fn(
                    (factor.ncols(), MOST_COLUMNS),
                    || if rng.random() { size } else { -size },
                );
            factor = product(factor.view(), signs.view(), true);
        }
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

/// For each network, the root mean square over its region of its outputs' standard deviation, over
/// their scale.
pub(super) fn relative_spread(
    session: &mut Session,
    surrogate: &Surrogate,
    free: &Free,
    factor: ArrayView2<f64>,
) -> Vec<f64> {
    let problem = session.problem;
    let points =
        Points::draw(session, &surrogate.parameters, false, |_| (128, porepinn_physics::geometry::Sequence::Sobol));
    let of_output = |output: usize, region: usize| {
        let quantity = Quantity::of(problem, region, Symbol::Output(output, [0; 4]).into());
        rms(&lengths(problem, (surrogate, free), &quantity, &points.inside(problem, region), factor))
            / surrogate.scales[output].size
    };
    let of_network = |spec: &porepinn_physics::NetworkSpec| {
        (squares(spec.outputs.clone().map(|output| of_output(output, spec.region))) / spec.outputs.len() as f64).sqrt()
    };
    surrogate.ansatz.networks.iter().map(of_network).collect()
}

/// Whether the physics alone leaves no change of the fields that its residuals would not show.
pub(crate) fn is_pinned(session: &mut Session, rough: &Candidate) -> bool {
    let free = rough.free(&[]);
    let mut system = System::new(session.meter, session.problem, &rough.points, &rough.surrogate, false);
    system.weigh(&rough.surrogate, &mut Noise::default());
    let triangle = system.factor_physics(&rough.surrogate, &free, Ridge { anchor: 0.0, damping: OPEN_RIDGE });
    let inverse = session.meter.time(Task::Factorisations, || triangle.inverse());
    let spread = relative_spread(session, &rough.surrogate, &free, inverse.view());
    if std::env::var("TRACE").is_ok() {
        eprintln!("amplification {spread:?}");
    }
    let most = MOST_AMPLIFICATION[usize::from(session.problem.is_enclosed())];
    !spread.iter().any(|&spread| spread > most)
}
