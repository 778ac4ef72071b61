//! What a model made of a case, and how to have a later model make the same of it.

use porepinn_physics::case::Scalar;
use porepinn_physics::{Built, Case, Parameter, Problem, Unit};
use serde::{Deserialize, Serialize};

use super::model_defaults;
use crate::Error;

/// One value can bring other parameters into a model, so pinning takes up to this many rounds.
const ROUNDS: usize = 8;

/// A case with its model's defaults filled in. What a format did not store is empty.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Resolved {
    /// The parameters, in the solution's order.
    pub parameters: Vec<ResolvedParameter>,
    /// The first and last time, in SI.
    pub time: Option<(f64, f64)>,
    /// The names of the fields, in the solution's order.
    pub fields: Vec<String>,
    /// The same of the regions.
    pub regions: Vec<String>,
    /// The unit of each coordinate and quantity.
    pub units: Vec<(String, Unit)>,
}

/// A parameter before any fit. Numbers are in SI.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ResolvedParameter {
    /// Its name.
    pub name: String,
    /// Its value in the case, which is the truth behind any `synthetic` readings.
    pub value: Option<f64>,
    /// Its first guess, if it was fitted.
    pub guess: Option<f64>,
    /// The unit that it was given and reported in.
    pub unit: Option<Unit>,
}

impl Resolved {
    /// What the present model makes of a case.
    pub fn of(case: &Case) -> Result<Self, Error> {
        let Built { problem, truth } = case.build()?;
        let parameter = |(parameter, &value): (&Parameter, &f64)| ResolvedParameter {
            name: parameter.name.clone(),
            value: Some(value),
            guess: parameter.fitted.then_some(parameter.value),
            unit: Some(parameter.unit.clone()),
        };
        let axes = problem.axes.present().into_iter();
        let axes = axes.map(|axis| (problem.axes.name(axis), problem.axes.units[axis].clone()));
        let quantities = problem.quantities.iter().map(|quantity| (quantity.name.clone(), quantity.unit.clone()));
        Ok(Self {
            parameters: problem.parameters.iter().zip(&truth.parameters).map(parameter).collect(),
            time: problem.axes.time,
            fields: field_names(&problem),
            regions: problem.regions.iter().map(|region| region.name.clone()).collect(),
            units: axes.chain(quantities).collect(),
        })
    }

    /// The text of a case that states each value which the present model would take otherwise, or
    /// `None` if there is none. Going through the case reaches all that a value shapes: regions,
    /// schedules, and the terms that a zero switches off.
    pub(super) fn pin(&self, text: &str) -> Option<String> {
        let mut case = Case::parse(text).ok()?;
        let first = case.to_ron();
        if let Some(explicit) = model_defaults::with_options(&case).filter(|explicit| differs(explicit, &case)) {
            case = explicit;
        }
        for _ in 0..ROUNDS {
            let before = case.to_ron();
            self.pin_once(&mut case);
            if case.to_ron() == before {
                break;
            }
        }
        Some(case.to_ron()).filter(|pinned| *pinned != first)
    }

    fn pin_once(&self, case: &mut Case) {
        let Ok(present) = Self::of(case) else {
            // The new defaults may not suit the values that the case states.
            for saved in &self.parameters {
                if let (Some(value), Some(unit), None) = (saved.value, &saved.unit, case.parameters.get(&saved.name)) {
                    case.parameters.insert(&saved.name, scalar(value, unit));
                }
            }
            return;
        };
        for (name, unit) in &self.units {
            if present.units.iter().any(|now| now.0 == *name && is_other_size(&now.1, unit)) {
                case.units.insert(name, unit.to_string());
            }
        }
        for saved in &self.parameters {
            let now = present.parameters.iter().find(|now| now.name == saved.name);
            let Some(ResolvedParameter { name, value, guess, unit: Some(present_unit) }) = now else { continue };
            let unit = saved.unit.as_ref().unwrap_or(present_unit);
            if let Some(old) = saved.value.filter(|_| saved.value != *value || is_other_size(unit, present_unit)) {
                case.parameters.insert(name, scalar(old, unit));
            } else if let (Some(old), Some(fit)) = (saved.guess.filter(|_| saved.guess != *guess), case.fit.get(name)) {
                let mut fit = fit.clone();
                fit.guess = Some(scalar(old, unit));
                case.fit.insert(name, fit);
            }
        }
        let time = present.units.iter().find(|entry| entry.0 == "t");
        if let (Some((start, end)), Some((_, unit))) = (self.time.filter(|_| self.time != present.time), time) {
            case.time = Some((scalar(start, unit), scalar(end, unit)));
        }
    }
}

pub(super) fn field_names(problem: &Problem) -> Vec<String> {
    let name = |index: usize| {
        let field = &problem.fields[index];
        format!("{}.{}", problem.regions[field.region].name, field.name)
    };
    (0..problem.fields.len()).map(name).collect()
}

fn is_other_size(a: &Unit, b: &Unit) -> bool {
    a.factor() != b.factor() && a.dimension().matches(b.dimension())
}

/// Whether `explicit` builds, and to other equations than `case`.
fn differs(explicit: &Case, case: &Case) -> bool {
    let terms = |case: &Case| {
        let terms = case.build().ok()?.problem.terms.into_iter();
        Some(terms.map(|term| (term.name, term.place, term.residual)).collect::<Vec<_>>())
    };
    terms(explicit).is_some_and(|explicit| Some(explicit) != terms(case))
}

/// A value as text in `unit`, which gives the same bits in SI if any text does.
fn scalar(si: f64, unit: &Unit) -> Scalar {
    let near = unit.from_si(si);
    let exact = [near, near.next_up(), near.next_down()].into_iter().find(|&value| unit.to_si(value) == si);
    format!("{:?} {unit}", exact.unwrap_or(near)).as_str().into()
}

#[cfg(test)]
mod tests {
    use porepinn_physics::{Builder, Model, Shape, inventory};

    use super::*;

    #[derive(Default, Deserialize)]
    enum Face {
        Continuous,
        #[default]
        Closed,
    }

    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Faces {
        top: Face,
    }

    /// A built-in model as it might become, with another default for its top.
    fn build(model: &Builder) -> Result<(), porepinn_physics::Error> {
        let (Faces { top }, z) = (model.options()?, model.axis('z', ""));
        let soil = model.region_or("soil", Shape::interval(0.0, 1.0))?;
        let u = soil.field("u", "");
        soil.equation("balance", u.d(z).d(z));
        soil.condition("left", "top", if matches!(top, Face::Closed) { u.d(z) } else { u });
        Ok(())
    }

    inventory::submit! { Model { name: "terzaghi", summary: "", build, cases: &[] } }

    #[test]
    fn an_option_whose_default_has_changed_is_written_into_the_case() {
        let pin = |options| Resolved::default().pin(&format!("(version: 1, model: \"terzaghi\", {options})"));
        assert!(pin("").unwrap().contains("top: Continuous"));
        assert_eq!(pin("options: (top: Closed)"), None);
    }
}
