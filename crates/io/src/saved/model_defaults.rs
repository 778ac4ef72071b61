//! What the built-in models took for the `options` and the `time` that a case of version 1 left out.
//!
//! A run holds neither its options' defaults nor, in format 1, its span of time, so they are
//! recorded here. These tables never change.

use porepinn_physics::Case;
use ron::Value;
use ron::value::RawValue;

const YEAR: f64 = 365.25 * 86_400.0;

fn default_options(model: &str) -> &'static [(&'static str, &'static str)] {
    match model {
        "terzaghi" | "large-strain" | "nonlinear-consolidation" | "large-strain-soil" | "nonlinear-soil" => {
            &[("top", "Continuous"), ("bottom", "Continuous")]
        }
        "layered-soil" => &[("top", "Drained"), ("bottom", "Drained")],
        "dual-porosity" | "transient-dual-porosity" | "triple-porosity" => {
            &[("stress", "Gradient"), ("slip_law", "Saffman")]
        }
        _ => &[],
    }
}

/// The span of a case that states none. A schedule can stretch it, and only the model knows how far.
pub(super) fn time(case: &Case) -> Option<(f64, f64)> {
    let end = match case.model.as_deref().filter(|_| case.time.is_none())? {
        "terzaghi" | "large-strain" | "nonlinear-consolidation" | "transient-dual-porosity" => 1.0,
        "large-strain-soil" | "nonlinear-soil" => 3.92e9,
        "layered-soil" if !states(case, "loads") => 20.0 * YEAR,
        "well-test" if !states(case, "rates") => 86_400.0,
        _ => return None,
    };
    Some((0.0, end))
}

/// The case with each default of its options written out, if it leaves out any.
pub(super) fn with_options(case: &Case) -> Option<Case> {
    let defaults = default_options(case.model.as_deref().filter(|_| case.version == Some(1))?);
    let missing = defaults.iter().filter(|(name, _)| !states(case, name));
    let missing: String = missing.map(|(name, value)| format!("{name}: {value}, ")).collect();
    let (head, tail) = options(case).split_once('(').filter(|_| !missing.is_empty())?;
    let options = RawValue::from_boxed_ron(format!("{head}({missing}{tail}").into()).ok()?;
    Some(Case { options: Some(options), ..case.clone() })
}

fn options(case: &Case) -> &str {
    case.options.as_ref().map_or("()", |options| options.trim().get_ron())
}

fn states(case: &Case, option: &str) -> bool {
    matches!(ron::from_str(options(case)), Ok(Value::Map(entries)) if entries.get(&option.into()).is_some())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_options_that_are_left_out_are_added() {
        let filled = |options: &str| {
            let case = Case::parse(&format!("(version: 1, model: \"layered-soil\", {options})")).unwrap();
            with_options(&case).map(|case| super::options(&case).to_string())
        };
        assert_eq!(filled("").unwrap(), "(top: Drained, bottom: Drained, )");
        assert_eq!(filled("options: /* (a) */ (bottom: Closed)").unwrap(), "(top: Drained, bottom: Closed)");
        assert_eq!(filled("options: (bottom: Closed, top: Continuous, drains: (grid: Square))"), None);
    }
}
