//! The observer that keeps a run's history and checkpoints.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use porepinn_io::{Checkpoint, Columns, Error};
use porepinn_solver::{
    ASIDE, Activation, Control, Journal, Loss, Networks, Observer, Progress, SLOPE_FACTOR, Slopes, Start, State,
    Surrogate,
};

use crate::score::Scorer;
use crate::{Run, Setup};

/// The least time between checkpoints.
const INTERVAL: Duration = Duration::from_secs(1);

/// Writing checkpoints takes at most about one part in this many of the time.
const CHECKPOINT_SHARE: u32 = 200;

struct Recorder<'a> {
    setup: &'a Setup,
    scorer: Scorer<'a>,
    user: &'a mut dyn Observer,
    history: Columns,
    /// The seconds of the solve before it was resumed, and since.
    seconds: (f64, f64),
    /// The step and the loss at which the result stands.
    latest: (usize, f64),
    /// Where checkpoints go, and when the next is due.
    checkpoints: Option<(PathBuf, Instant)>,
    failure: Option<Error>,
}

/// Gradient steps are cheap and many, so only some get a row.
fn is_recorded(progress: &Progress) -> bool {
    let every = match progress.iteration {
        _ if !progress.is_cheap() => 1,
        ..10 => 1,
        10..100 => 10,
        100..1000 => 50,
        _ => 200,
    };
    progress.last || progress.iteration.is_multiple_of(every)
}

/// Each network's β, blend and slopes. Those of single neurons are averaged over their layer.
fn activations(networks: &Networks, row: &mut Vec<(String, f64)>) {
    for ((spec, layers), weights) in networks.ansatz.networks.iter().zip(&networks.architectures).zip(&networks.weights)
    {
        for (index, &shape) in weights[layers.shape_range()].iter().enumerate() {
            row.push(match layers.activation {
                Activation::Blend => (format!("blend:{}:{}", spec.name, index + 1), shape),
                _ => (format!("beta:{}", spec.name), shape),
            });
        }
        let size = if layers.slopes == Slopes::Neuron { layers.hidden[0] } else { 1 };
        for (index, slopes) in weights[layers.slope_range()].chunks(size).enumerate() {
            row.push((
                format!("slope:{}:{}", spec.name, index + 1),
                SLOPE_FACTOR * slopes.iter().sum::<f64>() / size as f64,
            ));
        }
    }
}

impl Recorder<'_> {
    /// Adds a row, with the fields' error if that is known, and each term's share of the loss.
    fn record(&mut self, surrogate: &Surrogate, error: Option<f64>, terms: Vec<(String, f64)>, rows: &[&Loss]) {
        let fixed = [
            ("iteration", self.latest.0 as f64),
            ("seconds", self.seconds.0 + self.seconds.1),
            ("loss", self.latest.1),
        ];
        let error = error.map(|error| ("error", error));
        let mut row: Vec<_> = fixed.into_iter().chain(error).map(|(name, value)| (name.to_string(), value)).collect();
        for (parameter, &value) in
            self.setup.problem.parameters.iter().zip(surrogate.parameters()).filter(|entry| entry.0.fitted)
        {
            row.push((format!("parameter:{}", parameter.name), parameter.unit.from_si(value)));
        }
        for (name, share) in terms {
            // The components of a vector equation have one name.
            match row.iter_mut().find(|entry| entry.0.strip_prefix("term:") == Some(&name)) {
                Some(entry) => entry.1 += share,
                None => row.push((format!("term:{name}"), share)),
            }
        }
        surrogate.networks().into_iter().for_each(|networks| activations(networks, &mut row));
        let weights: Vec<_> = rows.iter().flat_map(|loss| loss.attention()).collect();
        if weights.iter().any(|&weight| weight != 1.0) {
            let (least, greatest) =
                weights.iter().fold((f64::MAX, 0.0_f64), |(a, b), &weight| (a.min(weight), b.max(weight)));
            let mean = weights.iter().sum::<f64>() / weights.len() as f64;
            row.extend(
                [("min", least), ("mean", mean), ("max", greatest)]
                    .map(|(name, value)| (format!("point_weight:{name}"), value)),
            );
        }
        self.history.push(row);
    }
}

impl Observer for Recorder<'_> {
    fn step(&mut self, progress: &Progress) -> Control {
        self.seconds.1 = progress.seconds;
        // A resumed solve takes some of its steps again.
        let is_new = progress.phase != ASIDE && progress.iteration > self.latest.0;
        if is_new {
            self.latest = (progress.iteration, progress.loss);
        }
        let names = self.setup.problem.terms.iter().map(|term| term.name.clone());
        let fields = match &progress.state {
            _ if !is_new || !is_recorded(progress) => None,
            State::Networks(networks, rows) => Some((
                Surrogate::Networks((*networks).clone()),
                rows.iter().flat_map(|loss| loss.by_term()).collect(),
                &rows[..],
            )),
            State::Space(space, terms) => {
                Some((Surrogate::Space((*space).clone()), names.zip(terms.iter().copied()).collect(), &[][..]))
            }
            State::Partial => None,
        };
        if let Some((surrogate, terms, rows)) = fields {
            self.record(&surrogate, self.scorer.worst_in_passing(&surrogate), terms, rows);
        }
        match self.user.step(progress) {
            _ if self.failure.is_some() => Control::Interrupt,
            Control::Continue if self.checkpoints.as_ref().is_some_and(|(_, due)| Instant::now() >= *due) => {
                Control::Checkpoint
            }
            control => control,
        }
    }

    fn interruption(&self) -> fn() -> bool {
        self.user.interruption()
    }

    fn checkpoint(&mut self, journal: &Journal) {
        self.user.checkpoint(journal);
        let Some((path, due)) = &mut self.checkpoints else { return };
        let start = Instant::now();
        let checkpoint = Checkpoint {
            inputs: self.setup.inputs.clone(),
            threads: rayon::current_num_threads(),
            journal: journal.clone(),
            history: self.history.clone(),
            seconds: self.seconds.0 + self.seconds.1,
        };
        self.failure = checkpoint.write(path).err().or(self.failure.take());
        *due = Instant::now() + INTERVAL.max(CHECKPOINT_SHARE * start.elapsed());
    }

    fn note(&mut self, text: &str) {
        self.user.note(text);
    }
}

impl Setup {
    /// Solves it, telling `observer` of each step, and writing nothing.
    pub fn solve(self, observer: &mut dyn Observer) -> Result<Run, Error> {
        self.solve_from(None, None, observer)
    }

    /// The same, going on from a checkpoint and writing new ones to `path`.
    pub(crate) fn solve_from(
        self,
        resumed: Option<Checkpoint>,
        path: Option<PathBuf>,
        user: &mut dyn Observer,
    ) -> Result<Run, Error> {
        let (journal, history, earlier) =
            resumed.map(|from| (from.journal, from.history, from.seconds)).unwrap_or_default();
        let last = |name| history.get(name).and_then(|column| column.last().copied()).unwrap_or_default();
        let mut recorder = Recorder {
            setup: &self,
            scorer: Scorer::new(&self),
            user,
            latest: (last("iteration") as usize, last("loss")),
            history,
            seconds: (earlier, 0.0),
            checkpoints: path.map(|path| (path, Instant::now() + INTERVAL)),
            failure: None,
        };
        let start = Start { journal, warm: self.warm.clone(), policy: None };
        let mut solution = porepinn_solver::solve(&self.problem, &self.settings, start, &mut recorder)?;
        recorder.failure.take().map_or(Ok(()), Err)?;
        // The result is the best state, which need not be the last, so it gets a row of its own.
        recorder.seconds.1 = solution.seconds;
        let (scores, worst) = recorder.scorer.scores(&solution.surrogate);
        recorder.record(&solution.surrogate, worst, Vec::new(), &[]);
        solution.seconds += earlier;
        let history = recorder.history;
        Ok(Run { setup: self, solution, history, scores: scores.into() }.judged())
    }
}
