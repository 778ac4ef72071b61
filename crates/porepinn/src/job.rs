//! A case, and the user's changes to it.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::path::Path;

use porepinn_io::{CaseFile, Error, Inputs};
use porepinn_physics::Case;
use porepinn_physics::case::{Fit, Scalar, Source};
use porepinn_solver::{Settings, Surrogate};

use crate::{Run, store};

/// What `set` changes besides parameters and settings.
const OTHERS: [&str; 3] = ["noise", "duration", "options"];

/// Something to solve.
#[derive(Clone, Debug)]
pub struct Job {
    pub(crate) file: CaseFile,
    /// Tables of readings that replace the case's own. Their paths are not relative to the case.
    pub(crate) observations: Vec<Source>,
    pub(crate) noise: Option<Scalar>,
    /// What the saved run that this repeats was given.
    pub(crate) saved: Option<Inputs>,
    pub(crate) warm: Option<Surrogate>,
    /// What the user has set, as it was given.
    pub(crate) changed: Vec<(String, Scalar)>,
}

impl Job {
    /// Starts from a built-in case, a case file, or the folder of a run to repeat.
    pub fn open(case: impl AsRef<Path>) -> Result<Self, Error> {
        let (path, name) = (case.as_ref(), case.as_ref().to_string_lossy());
        if porepinn_physics::built_in(&name).is_ok() || !path.is_dir() {
            return CaseFile::open(&name).map(Self::new);
        }
        let (name, inputs) = store::read_job(path)?;
        Ok(Self { saved: Some(inputs.clone()), ..Self::parse(&name, &inputs.case)? })
    }

    /// Starts from the text of a case.
    pub fn parse(name: &str, text: &str) -> Result<Self, Error> {
        CaseFile::parse(name, text, Path::new("")).map(Self::new)
    }

    fn new(file: CaseFile) -> Self {
        Self { file, observations: Vec::new(), noise: None, saved: None, warm: None, changed: Vec::new() }
    }

    /// The case, to change in any way.
    pub fn case(&mut self) -> &mut Case {
        &mut self.file.case
    }

    /// Changes a parameter, a setting, the `noise` of the readings, the `duration`, or the model's
    /// `options`. The value may carry a unit, as in `"50 mD"`; without one, a parameter keeps its own.
    pub fn set(mut self, name: &str, value: impl Display) -> Result<Self, Error> {
        let (name, value) = (&name.trim().replace('-', "_"), Scalar::from(value.to_string().as_str()));
        let case = &mut self.file.case;
        let is_own = |name: &str| Settings::NAMES.contains(&name) || OTHERS.contains(&name);
        self.changed.push((name.clone(), value.clone()));
        let problem = case.build().ok().map(|built| built.problem);
        let built = problem.as_ref().map(|problem| &problem.parameters[..]);
        let data =
            problem.iter().flat_map(|problem| &problem.quantities).filter_map(|quantity| quantity.datum.as_deref());
        let declared = built.into_iter().flatten().map(|parameter| parameter.name.as_str()).chain(data);
        let parameters: BTreeSet<_> = declared.chain(case.parameters.keys()).chain(case.coefficients.keys()).collect();
        if !parameters.contains(&name.as_str()) && built.is_some() && !is_own(name) {
            let known = parameters.into_iter().chain(OTHERS).chain(Settings::NAMES.iter().copied());
            return Err(porepinn_physics::Error::unknown("parameter or setting", name, known).into());
        }
        if parameters.contains(&name.as_str()) || !is_own(name) {
            let old = built.into_iter().flatten().find(|parameter| parameter.name == *name);
            let value = match old.filter(|_| value.0.parse::<f64>().is_ok()) {
                Some(old) => format!("{} {}", value.0, old.unit).trim_end().into(),
                None => value,
            };
            case.coefficients.remove(name);
            case.parameters.insert(name, value);
            self.forget_tables();
            return Ok(self);
        }
        match name.as_str() {
            "noise" => self.noise = Some(value),
            "duration" => case.time = Some((case.time.take().map_or("0".into(), |time| time.0), value)),
            "options" => {
                let text = format!("(options: {value})");
                case.options = CaseFile::parse("--set options", &text, Path::new(""))?.case.options;
                self.forget_tables();
            }
            _ => {
                Settings::default().set(name, &value.0)?;
                case.settings.insert(name, value);
            }
        }
        Ok(self)
    }

    /// Tables of known values and published errors hold only for the case as it was.
    fn forget_tables(&mut self) {
        self.file.case.reference.clear();
        self.file.case.published = Default::default();
        self.saved.iter_mut().for_each(|saved| saved.reference.clear());
    }

    /// Frees a parameter. What `fit` leaves out stays as the case has it.
    pub fn fit(mut self, name: &str, fit: Fit) -> Self {
        let old = self.file.case.fit.get(name).cloned().unwrap_or_default();
        let fit =
            Fit { guess: fit.guess.or(old.guess), bounds: fit.bounds.or(old.bounds), prior: fit.prior.or(old.prior) };
        self.file.case.fit.insert(name, fit);
        self
    }

    /// Holds a parameter that the case fits.
    pub fn fix(mut self, name: &str) -> Result<Self, Error> {
        let fit = &mut self.file.case.fit;
        fit.get(name).ok_or_else(|| porepinn_physics::Error::unknown("fitted parameter", name, fit.keys()))?;
        fit.remove(name);
        Ok(self)
    }

    /// Adds a table of readings. Such tables replace any readings of the case's own.
    pub fn observations(self, file: impl AsRef<Path>) -> Self {
        self.source(Source { file: file.as_ref().to_string_lossy().into(), ..Source::default() })
    }

    /// The same, saying how to read it.
    pub fn source(mut self, source: Source) -> Self {
        self.observations.push(source);
        self
    }

    /// Fits only the early part of the readings, and checks the forecast on the rest. That is a share of them,
    /// such as `0.3`, or all that follow a time, such as `"200 d"`.
    pub fn hold_out(mut self, rest: impl Display) -> Self {
        self.file.case.hold_out = Some(rest.to_string().as_str().into());
        self
    }

    /// Begins from the fields of a finished run of the same model.
    pub fn warm_start(mut self, from: &Run) -> Self {
        self.warm = Some(from.solution.surrogate.clone());
        self
    }

    /// Solves it, writing nothing.
    pub fn solve(&self) -> Result<Run, Error> {
        self.prepare()?.solve(&mut ())
    }
}
