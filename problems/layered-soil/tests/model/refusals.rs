//! Bad options are refused with the place, the value and a remedy.

use crate::common::soil;

#[test]
fn bad_options_are_explained() {
    let layer = "(thickness: 2, cv: 1, mv: 1e-3),";
    let drains = "drains: (grid: Square, spacing: 1.5";
    for (options, expected) in [
        ("layers: []".into(), "`layers` has 0 entries; give 1 to 12"),
        (format!("layers: [{}]", layer.repeat(13)), "`layers` has 13 entries"),
        (
            format!("layers: [{layer} (thickness: -1, cv: 1, mv: 1)]"),
            "`thickness_2`: the value is -1 m; give one above 0",
        ),
        (r#"layers: [(thickness: 1, cv: "2 m", mv: 1)]"#.into(), "parameter `cv`"),
        ("layers: [(thickness: 1, cv: 1)]".into(), "mv"),
        ("top: Closed, bottom: Closed".into(), "nothing drains; open one"),
        (format!("layers: [{layer}], {drains})"), "layer 1: drains pass through it and it has no `ch`"),
        (format!("{drains}, layers: 2)"), "drains: `layers` is 2; give 1 to 1"),
        ("drains: (grid: Square, spacing: 0.1)".into(), "check `drain_diameter`, `smear_diameter` and `spacing`"),
        ("loads: []".into(), "there are 0 stages; give 1 to 200"),
        ("loads: [(at: 0, to: 5, over: 9), (at: 3, to: 8)]".into(), "loads: stage 2: `at` is 3; give 9 d or later"),
        ("loads: [(at: -1, to: 5)]".into(), "stage 1: `at` is -1; give 0 d or later"),
        ("loads: [(at: 0, to: 5, over: -2)]".into(), "`over` is -2; give zero or more"),
        (r#"loads: [(at: 0, to: "5 m")]"#.into(), "stage 1"),
        ("loads: [(at: 0, to: 0)]".into(), "every `to` is zero"),
    ] {
        let error = soil(&format!("options: ({options})")).build().err().expect(&options).to_string();
        assert!(error.contains(expected), "{options}: {error}");
    }
}

#[test]
fn what_the_sums_rely_on_cannot_change() {
    for (entries, expected) in [
        (r#"fit: {"thickness": ()}"#, "sets the shape of the domain"),
        (r#"time: ("1 d", "9 d")"#, "set by its `options` and parameters alone"),
    ] {
        let error = soil(entries).build().err().expect(entries).to_string();
        assert!(error.contains(expected), "{entries}: {error}");
    }
}
