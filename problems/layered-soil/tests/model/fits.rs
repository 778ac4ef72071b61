//! Recovering properties from readings.

use porepinn_conformance::case;

use crate::common::Solved;

#[test]
fn settlements_or_piezometers_or_both_give_the_properties() {
    let case = case("layered-soil-inverse");
    for (quantities, fitted) in [(&["settlement"][..], 2), (&["u"], 1), (&["settlement", "u"], 2)] {
        let mut built = case.build().unwrap();
        // Pressures alone say nothing of the compressibility of a single layer.
        let mv = built.problem.fitted()[1];
        built.problem.parameters[mv].fitted = fitted == 2;
        for &quantity in quantities {
            let mut plan = case.synthetic.clone().unwrap();
            if quantity == "u" {
                (plan.fields, plan.at, plan.noise) =
                    (vec!["u".into()], porepinn_physics::case::Layout::Grid(9), Some("0.5 kPa".into()));
            }
            let readings = built.truth.readings(&built.problem, &plan, 0).unwrap();
            built.problem.readings.extend(readings);
        }
        let Solved { built, solution } = Solved::new(built, 1e-4);
        assert_eq!(solution.estimates.len(), fitted);
        for estimate in &solution.estimates {
            let truth = built.truth.parameters[estimate.parameter];
            assert!((estimate.value - truth).abs() < 3.0 * estimate.std_error, "{quantities:?}: {estimate:?}");
            assert!(estimate.std_error < 0.03 * truth, "{quantities:?}: {estimate:?}");
        }
    }
}
