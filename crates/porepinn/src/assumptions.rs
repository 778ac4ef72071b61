//! The values that a job rests on and its user did not give.

use porepinn_io::{Assumed, Assumption};
use porepinn_physics::{Case, Parameter, Problem, Unit, built_in};

use crate::Job;

impl Job {
    /// Whether it began as a built-in case, so that what its case says is not the user's word.
    pub(crate) fn is_built_in(&self) -> bool {
        built_in(&self.file.name).is_ok()
    }

    /// Whether the user named the unit of time in a case of their own.
    pub(crate) fn names_time_unit(&self) -> bool {
        let original = built_in(&self.file.name).ok().and_then(|case| Case::parse(case.text).ok());
        self.file.case.units.get("t").is_some_and(|unit| original.is_none_or(|case| case.units.get("t") != Some(unit)))
    }

    /// Each parameter that is neither set nor fitted, and each that is set to a bare number.
    pub(crate) fn assumed_values(&self, case: &Case, problem: &Problem) -> Vec<Assumption> {
        let is_changed = |name: &str| self.changed.iter().any(|change| change.0 == name);
        let was = |kind: Assumed, name: &str| {
            let mut earlier = self.saved.iter().flat_map(|saved| &saved.assumptions);
            earlier.any(|assumption| assumption.kind == kind && assumption.subject == name)
        };
        let judge = |parameter: &Parameter| {
            let (name, value) = (parameter.name.as_str(), parameter.show(parameter.value));
            let is_from_options = is_changed("options") && case.parameters.get(name).is_none();
            let is_built_in = self.saved.is_none() && self.is_built_in() && !is_from_options;
            if parameter.is_default || (!is_changed(name) && (is_built_in || was(Assumed::Default, name))) {
                return Some(Assumed::Default.of(name, value));
            }
            let given = self.changed.iter().rfind(|change| change.0 == name).map(|change| &change.1);
            let is_bare = given.or(case.parameters.get(name))?.0.parse::<f64>().is_ok_and(|number| number != 0.0);
            let is_bare = is_bare || (given.is_none() && was(Assumed::Unit, name));
            (is_bare && !parameter.unit.to_string().is_empty())
                .then(|| Assumed::Unit.of(name, format!("its value has no unit, and is taken as {value}")))
        };
        problem.parameters.iter().filter(|parameter| !parameter.fitted).filter_map(judge).collect()
    }
}

/// The unit of each quantity that follows another of its dimension: the first that the case names, or
/// else the first that the readings state. Pure numbers are not of one kind.
pub(crate) fn shared_units(case: &Case, problem: &Problem, stated: &[(String, Unit)]) -> Vec<(String, Unit)> {
    let is_named = |name: &str| {
        let mut groups = problem
            .groups
            .iter()
            .filter(|group| problem.fields[group.fields.clone()].iter().any(|field| field.name == name));
        case.units.get(name).is_some() || groups.any(|group| case.units.get(&group.name).is_some())
    };
    let (named, others): (Vec<_>, Vec<_>) = problem.quantities.iter().partition(|quantity| is_named(&quantity.name));
    let read = stated.iter().filter(|entry| problem.quantity(&entry.0).is_ok()).map(|entry| &entry.1);
    let leaders: Vec<_> = named.iter().map(|quantity| &quantity.unit).chain(read).collect();
    let follow = |quantity: &porepinn_physics::Quantity| {
        let dimension = Some(quantity.unit.dimension()).filter(|dimension| !dimension.matches(Default::default()))?;
        let leader = leaders.iter().find(|unit| unit.dimension().matches(dimension))?;
        Some((quantity.name.clone(), (*leader).clone()))
    };
    others.into_iter().filter_map(follow).collect()
}
