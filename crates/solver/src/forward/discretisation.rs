//! Which patches a problem gets, and where its rows stand.

use porepinn_physics::{Error, Inputs, Problem};
use porepinn_space::{Equations, Layout, System, Window, width};

use super::start;
use crate::Settings;
use crate::points::Points;
use crate::session::Session;

/// Equation points for each unit of the widest network, where rows stand at points.
const DENSITY: f64 = 2.0;

/// A problem's terms, and the kind of space that they are solved on.
pub(crate) struct Discretisation<'a> {
    pub equations: Equations<'a>,
    /// Whether each region is one patch, with rows at points. A model's own inputs need that, and so
    /// do the settings that say how many units or points there are.
    pub is_sampled: bool,
}

impl<'a> Discretisation<'a> {
    /// An error names a jump or a narrow feature that cannot be treated.
    pub fn new(problem: &'a Problem, settings: &Settings) -> Result<Self, Error> {
        let whole = |inputs| Self {
            equations: Equations::new(Layout::whole(problem, problem.ansatz(inputs))),
            is_sampled: true,
        };
        if problem.tailored.is_some() && settings.chosen_inputs() == Inputs::Tailored {
            return match problem
                .tailored
                .iter()
                .flat_map(|ansatz| &ansatz.networks)
                .find(|spec| !(1..=4).contains(&spec.inputs.len()))
            {
                Some(spec) => Err(Error::new(format!(
                    "the network `{}` has {} inputs; `auto` takes one to four, or set inputs=scaled",
                    spec.name,
                    spec.inputs.len()
                ))),
                None => Ok(whole(Inputs::Tailored)),
            };
        }
        let layout = Layout::new(problem, problem.ansatz(Inputs::Raw))?;
        let Some(name) = settings.of_points().filter(|_| !settings.is_deep()) else {
            return Ok(Self { equations: Equations::new(layout), is_sampled: false });
        };
        let cover = layout.cover(problem.axes.time.unwrap_or_default(), [2; 4], &problem.values());
        if !layout.atlas.switches().is_empty()
            || layout.resolve(&cover, true).is_none_or(|window| window.patches.len() > cover.patches.len())
        {
            return Err(Error::new(format!(
                "the setting `{name}` needs one network for each region, which would miss this case's jumps or narrow features; remove it"
            )));
        }
        Ok(whole(Inputs::Scaled))
    }

    /// The fewest patches up to a time, of a degree, with the fields that the conditions suggest.
    pub fn window(&self, session: &Session, degree: u8, end: f64, parameters: &[f64]) -> Window {
        let (layout, problem) = (&self.equations.layout, session.problem);
        if self.is_sampled {
            let points = Points::graded(problem, &Settings::default(), session.fixed_stream(), 256, parameters);
            return start::constant(
                layout,
                layout.one_patch_each(|region| points.inside(problem, region), degree.into(), parameters),
            );
        }
        let window = layout.cover(
            (problem.axes.time.unwrap_or_default().0, end),
            [degree, degree, degree, degree.min(6)],
            parameters,
        );
        start::fill(
            session,
            layout,
            layout.resolve(&layout.ring_holes(window), true).expect("no window is too long to halve"),
        )
    }

    /// Those of the first degree, or with about as many units as the user chose, over all times.
    pub fn first_window(&self, session: &Session, parameters: &[f64]) -> Window {
        let inputs =
            self.equations.layout.atlas.ansatz.networks.iter().map(|network| network.inputs.len()).max().unwrap_or(1);
        let has_units = |degree: &u8, units| {
            (1..=inputs).fold(1, |count, input| count * (usize::from(*degree) + input) / input) >= units
        };
        let chosen = session
            .settings
            .units
            .filter(|_| self.is_sampled)
            .map(|units| (1..99).find(|degree| has_units(degree, units)).unwrap_or(99));
        self.window(
            session,
            chosen.unwrap_or(session.policy.degrees.0),
            session.problem.axes.time.unwrap_or_default().1,
            parameters,
        )
    }

    /// The rows of a window that follows the one `before`. See [`System::new`] for `is_causal`.
    pub fn system(&self, session: &Session, window: &Window, before: Option<&Window>, is_causal: bool) -> System {
        if !self.is_sampled {
            return System::new(&self.equations, window, before, is_causal);
        }
        let widest =
            window.patches.iter().flat_map(|patch| &patch.layers).map(|layer| width(layer.degree)).max().unwrap_or(1);
        let count = ((DENSITY * widest as f64) as usize).next_multiple_of(32);
        let points =
            Points::graded(session.problem, &session.settings, session.fixed_stream(), count, &window.parameters);
        System::sampled(&self.equations, window, &points.0)
    }
}
