//! Whether the equations and conditions leave the fields open.

use faer::Mat;
use porepinn_physics::geometry::stream;
use porepinn_space::Window;
use rand::RngExt;

use super::Discretisation;
use super::newton::{Factored, Stage};
use crate::session::Session;

/// The random residuals whose effect is measured.
const SAMPLES: usize = 8;

/// Fields are determined if a residual of one can hide only a relative change below this range, and
/// open if it can hide one above.
const DOUBTFUL: std::ops::Range<f64> = 0.5..1e6;

/// In between, they are open if twice the degree can hide this many times more, and at least the second.
const GROWTH: (f64, f64) = (10.0, 100.0);

impl Factored {
    /// For each patch, so many draws of its weights, as if every row had a random residual of one.
    /// The draws are the same each time.
    pub fn samples(&self, count: usize) -> Vec<Mat<f64>> {
        let draw = |front: usize, rows: usize| {
            let mut rng = stream(front as u64, 0);
            Mat::from_fn(rows, count, |_, _| if rng.random() { 1.0 } else { -1.0 })
        };
        self.factor.qr.sample(&draw)
    }
}

/// The relative change of the fields that a residual of one can hide; none if the solve is cut short.
fn amplification(session: &Session, discretisation: &Discretisation, window: &Window) -> Option<f64> {
    let history = vec![0.0; window.atlas.ansatz.outputs()];
    let stage = Stage::new(discretisation.system(session, window, None, false), None, &history, None);
    let factored = stage.factor(session, window).ok()?;
    let samples = factored.samples(SAMPLES);
    let length = |column: usize| {
        let change: Vec<_> = samples.iter().map(|sample| sample.col_as_slice(column).to_vec()).collect();
        stage.length(window, &change, &factored.scales)
    };
    Some(crate::statistics::rms(&(0..SAMPLES).map(length).collect::<Vec<_>>()))
}

/// Whether the physics alone leaves no change of the fields that its residuals would not show.
pub(crate) fn is_determined(session: &Session, discretisation: &Discretisation) -> bool {
    let problem = session.problem;
    if problem.fields.iter().any(|field| field.guess.is_some()) || problem.tailored.is_some() {
        return problem.tailored.is_some();
    }
    let low = session.policy.degrees.0.div_ceil(2).max(3);
    // The first few stages of a long schedule show as much as all of them.
    let breaks = discretisation.equations.layout.breaks();
    let end = breaks[breaks.len().min(4) - 1];
    let at = |degree| {
        amplification(session, discretisation, &discretisation.window(session, degree, end, &problem.values()))
    };
    // A solve that is not finite, or is cut short, is reported as that.
    match at(low).filter(|first| *first >= DOUBTFUL.start) {
        None => true,
        Some(first) => {
            first < DOUBTFUL.end
                && !at(2 * low).is_some_and(|second| second > (GROWTH.0 * first).clamp(GROWTH.1, DOUBTFUL.end))
        }
    }
}
