//! What a user may choose, and what each recipe chooses for them.

use std::str::FromStr;

use porepinn_network::{Activation, Slopes};
use porepinn_optim::Method;
use porepinn_physics::geometry::Sequence;
use porepinn_physics::{Collocation, Error, Inputs};
use serde::de::IntoDeserializer;
use serde::de::value::{Error as ValueError, StrDeserializer};
use serde::{Deserialize, Serialize};

/// The most points that one place may have.
pub const MAX_POINTS: usize = 20_000_000;

/// The most units in a layer.
pub const MAX_WIDTH: usize = 4096;

/// The most hidden layers.
pub const MAX_DEPTH: usize = 32;

/// A way to train.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Recipe {
    /// Second-order steps, with every size and weight chosen by the solver.
    #[default]
    Auto,
    /// The dual adaptive network, as published.
    Dann,
    /// Layer-wise adaptive activations, as published.
    LLaaf,
    /// The same with fixed activations.
    Plain,
}

/// Which of `auto`'s stages run.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stages {
    /// Whichever is better, which is the read-out solve on every benchmark.
    Both,
    /// Only the read-out solve.
    Readout,
    /// Only Levenberg-Marquardt on all weights.
    Deep,
}

/// What a fit does with gross errors among its readings.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outliers {
    /// It leaves them out, and names them.
    Reject,
    /// It fits every reading.
    Keep,
}

/// The hidden layers, written as `3x32`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hidden {
    /// How many.
    pub depth: usize,
    /// The units in each.
    pub width: usize,
}

fn word<T: for<'a> Deserialize<'a>>(text: &str) -> Result<T, String> {
    let text = text.to_lowercase();
    let input: StrDeserializer<ValueError> = text.as_str().into_deserializer();
    T::deserialize(input).map_err(|error| error.to_string().replace("variant", "choice"))
}

fn number(text: &str, good: impl Fn(f64) -> bool, expected: &str) -> Result<f64, String> {
    let value = text.parse().ok().filter(|&value: &f64| value.is_finite() && good(value));
    value.ok_or_else(|| format!("`{text}` is not {expected}"))
}

fn whole(text: &str, least: usize, most: usize) -> Result<usize, String> {
    let good = |value: f64| value.fract() == 0.0 && (least as f64..=most as f64).contains(&value);
    number(text, good, &format!("a whole number from {least} to {most}")).map(|value| value as usize)
}

fn positive(text: &str) -> Result<f64, String> {
    number(text, |value| value > 0.0, "a positive number")
}

fn fraction(text: &str) -> Result<f64, String> {
    number(text, |value| value > 0.0 && value < 1.0, "a number between 0 and 1")
}

fn points(text: &str) -> Result<usize, String> {
    whole(text, 1, MAX_POINTS)
}

fn steps(text: &str) -> Result<usize, String> {
    whole(text, 0, 1_000_000_000)
}

fn hidden(text: &str) -> Result<Hidden, String> {
    let (depth, width) =
        text.split_once(['x', 'X', '×']).ok_or(format!("`{text}` is not layers x units, such as 3x32"))?;
    Ok(Hidden { depth: whole(depth.trim(), 1, MAX_DEPTH)?, width: whole(width.trim(), 1, MAX_WIDTH)? })
}

fn parsed<T: FromStr<Err: ToString>>(text: &str) -> Result<T, String> {
    text.to_lowercase().parse().map_err(|error: T::Err| format!("`{text}`: {}", error.to_string()))
}

macro_rules! settings {
    ($($(#[doc = $doc:literal])* $name:ident: $type:ty = $read:ident,)*) => {
        /// The solver's settings. One that is `None` is left to the recipe.
        #[derive(Clone, Debug, Default, PartialEq)]
        pub struct Settings {
            $($(#[doc = $doc])* pub $name: Option<$type>,)*
        }

        impl Settings {
            /// The name of each setting.
            pub const NAMES: &[&str] = &[$(stringify!($name)),*];

            /// Changes a setting by name.
            pub fn set(&mut self, name: &str, text: &str) -> Result<(), Error> {
                let result = match name {
                    $(stringify!($name) => $read(text.trim()).map(|value| self.$name = Some(value)),)*
                    _ => return Err(Error::unknown("setting", name, Self::NAMES.iter().copied())),
                };
                result.map_err(|message| Error::new(message).within(format!("setting `{name}`")).at(name))
            }

            fn given(&self) -> Vec<&'static str> {
                [$(self.$name.is_some().then_some(stringify!($name))),*].into_iter().flatten().collect()
            }
        }
    };
}

settings! {
    /// The recipe.
    recipe: Recipe = word,
    /// The seed of every random choice.
    seed: u64 = parsed,
    /// The estimated error at which to stop, and which a converged solve must reach.
    tolerance: f64 = positive,
    /// The seconds after which to stop.
    time_limit: f64 = positive,
    /// The gigabytes that a solve may plan to use.
    memory: f64 = positive,
    /// What to do with gross errors.
    outliers: Outliers = word,
    /// Which of `auto`'s stages run.
    stages: Stages = word,
    /// The width of the read-out solve's networks, in place of its own search.
    units: usize = width,
    /// The hidden layers of networks whose weights are all trained.
    hidden: Hidden = hidden,
    /// Their activation.
    activation: Activation = word,
    /// Their trainable slopes.
    slopes: Slopes = word,
    /// What the networks are fed.
    inputs: Inputs = word,
    /// The equation points in each region.
    points: usize = points,
    /// The points of each boundary condition.
    boundary_points: usize = points,
    /// The points of each interface.
    interface_points: usize = points,
    /// The points of the initial condition.
    initial_points: usize = points,
    /// How points are spread.
    sampling: Sequence = word,
    /// Where the equations of a continuation are enforced.
    collocation: Collocation = word,
    /// The most Levenberg-Marquardt steps.
    steps: usize = steps,
    /// The weight w of conditions and readings; equations get 1 - w.
    loss_weight: f64 = fraction,
    /// Whether each point has a weight that is trained by ascent.
    point_weights: bool = parsed,
    /// The number of Adam steps.
    adam_steps: usize = steps,
    /// Adam's learning rate, for descent and ascent alike.
    adam_rate: f64 = positive,
    /// The method that follows Adam.
    quasi_newton: Method = word,
    /// Its most steps.
    quasi_newton_steps: usize = steps,
}

fn width(text: &str) -> Result<usize, String> {
    whole(text, 2, MAX_WIDTH)
}

const AUTO_ONLY: [&str; 5] = ["tolerance", "outliers", "stages", "units", "steps"];
const OF_POINTS: [&str; 7] =
    ["units", "points", "boundary_points", "interface_points", "initial_points", "sampling", "collocation"];
const PUBLISHED_ONLY: [&str; 6] =
    ["loss_weight", "point_weights", "adam_steps", "adam_rate", "quasi_newton", "quasi_newton_steps"];

impl Settings {
    /// Refuses a setting that the recipe would ignore.
    pub fn check(&self) -> Result<(), Error> {
        let (foreign, users): (&[&str], _) = match self.recipe.unwrap_or_default() {
            Recipe::Auto => (&PUBLISHED_ONLY, "`dann`, `l-laaf` or `plain`"),
            _ => (&AUTO_ONLY, "`auto`"),
        };
        match self.given().into_iter().find(|name| foreign.contains(name)) {
            Some(name) => Err(Error::new(format!(
                "the setting `{name}` has no effect in this recipe; remove it, or use the recipe {users}"
            ))),
            None => Ok(()),
        }
    }

    /// Whether `auto` trains deep networks: describing one asks for that.
    pub(crate) fn is_deep(&self) -> bool {
        let is_described = self.hidden.is_some() || self.activation.is_some() || self.slopes.is_some();
        self.stages.map_or(is_described && self.units.is_none(), |stages| stages == Stages::Deep)
    }

    pub(crate) fn rejects_outliers(&self) -> bool {
        self.outliers != Some(Outliers::Keep)
    }

    /// A setting that is given and that makes sense only for rows at points.
    pub(crate) fn of_points(&self) -> Option<&'static str> {
        let is_whole = self.collocation == Some(Collocation::Whole);
        self.given().into_iter().find(|&name| OF_POINTS.contains(&name) && !(is_whole && name == "collocation"))
    }

    /// What the networks are fed: the papers give them bare coordinates.
    pub(crate) fn chosen_inputs(&self) -> Inputs {
        self.inputs.unwrap_or(if self.recipe.unwrap_or_default() == Recipe::Auto {
            Inputs::Tailored
        } else {
            Inputs::Raw
        })
    }

    /// The bytes that a solve may plan to use.
    pub(crate) fn bytes(&self) -> f64 {
        self.memory.unwrap_or(4.0) * 1e9
    }
}
