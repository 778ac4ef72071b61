//! Each kind of mistake is refused, in words that name it.

use porepinn_physics::case::MAX_NESTING;
use porepinn_physics::{Case, Readings};

use crate::fixtures::{COLUMN, PLATE, build, case, refusal};

/// Each change to `base` is refused with a message that holds the words beside it.
#[track_caller]
fn assert_refused(base: &[&str], mistakes: &[(&str, &str)]) {
    let wrong = |&(change, expected): &(&str, &str)| {
        let message = refusal(base, &[change]).message;
        (!message.contains(expected)).then(|| format!("{change} gave: {message}"))
    };
    assert_eq!(mistakes.iter().filter_map(wrong).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn unknown_names_get_the_nearest_known_one() {
    let text = [
        (r#"equations: {"plate": ["laplacian(haet) = 1"]}"#, "name `haet`; did you mean `heat`?"),
        (r#"equations: {"plate": ["laplacean(heat) = 1"]}"#, "did you mean `laplacian`?"),
        (r#"equations: {"plat": ["laplacian(heat) = 1"]}"#, "region `plat`; did you mean `plate`?"),
        (r#"conditions: {"lefft": ["heat = 0"]}"#, "boundary `lefft`; did you mean `left`?"),
        (r#"solution: {"het": "x"}"#, "did you mean `heat`?"),
        (r#"units: {"hat": "m"}"#, "did you mean `heat`?"),
        (r#"parameters: {"spare": 1}"#, "nothing uses the parameter `spare`"),
    ];
    assert_refused(PLATE, &text);
    let model = [
        (r#"model: "colum""#, "model `colum`; did you mean `column`?"),
        (r#"parameters: {"permeabilty": 1}"#, "did you mean `permeability`?"),
        (r#"fit: {"inlt": ()}"#, "did you mean `inlet`?"),
        (r#"observed: {"soyl": Interval(0, 1)}"#, "did you mean `soil`?"),
        (r#"targets: {"flox": [1]}"#, "did you mean `flux`?"),
    ];
    assert_refused(COLUMN, &model);
}

#[test]
fn a_mistake_in_an_equation_is_quoted() {
    let (text, span) = refusal(PLATE, &[r#"equations: {"plate": ["1 = laplacian(haet)"]}"#]).quote.unwrap();
    assert_eq!((text.as_str(), &text[span]), ("1 = laplacian(haet)", "haet"));
}

#[test]
fn a_condition_must_select_points() {
    let mistakes = [
        (r#"conditions: {"initial": ["heat = 0"]}"#, "selects no points"),
        (r#"conditions: {"point(3, 0)": ["heat = 0"]}"#, "condition `point(3, 0)`: it selects no points"),
        (r#"conditions: {"point(1)": ["heat = 0"]}"#, "one number for each axis"),
        (r#"conditions: {"interface(plate, plate)": ["heat = 0"]}"#, "selects no points"),
        (r#"conditions: {"periodic(left, top)": ["heat"]}"#, "`top` is not a shifted copy of `left`"),
    ];
    assert_refused(PLATE, &mistakes);
    let pair = |top| {
        let regions =
            format!(r#"regions: {{"plate": Box(x: (0, 2), y: (0, 1)), "lid": Box(x: (0, 2), y: ({top}, 3))}}"#);
        move |condition| refusal(PLATE, &[&regions, condition]).message
    };
    assert!(pair(1)(r#"conditions: {"plate.top": ["heat = 0"]}"#).contains("`top` selects no points"));
    assert!(pair(2)(r#"conditions: {"interface(plate, lid)": ["heat = 0"]}"#).contains("a side in common"));
}

#[test]
fn equations_must_fit_the_fields() {
    let mistakes = [
        (r#"fields: {"plate": ["heat", "salt"]}"#, "the field `salt` has no equation"),
        (r#"fields: {"plate": ["heat", "flow(u)"]}"#, "a vector of 2"),
        (r#"fields: {}"#, "neither a `model` nor `fields`"),
        (r#"equations: {"plate": ["dx(laplacian(heat)) = 0"]}"#, "up to second order"),
        (r#"equations: {"plate": ["dn(heat) = 0"]}"#, "only a boundary has a normal"),
        (r#"equations: {"plate": ["grad(heat) = 1"]}"#, "mixes a vector and a scalar"),
        (r#"conditions: {"left": ["x = 0"]}"#, "it involves no field"),
        (r#"define: {"sin": "x"}"#, "`sin` already has a meaning"),
        (r#"parameters: {"heat": 1}"#, "`heat` cannot name a field or parameter"),
    ];
    assert_refused(PLATE, &mistakes);
    let two = [PLATE[0], r#"fields: {"plate": ["a", "b"]}"#, r#"equations: {"plate": ["dx(a) = b", "dx(b) = a"]}"#];
    let mistakes = [
        (r#"equations: {"plate": ["dx(a) = b"]}"#, "2 fields and 1 equations"),
        (r#"exact: {"a": "x"}"#, "`exact` lacks the field `b`"),
    ];
    assert_refused(&two, &mistakes);
}

#[test]
fn a_field_known_only_by_its_derivatives_is_not_pinned() {
    let mut floating =
        build(PLATE, &[r#"conditions: {"top": ["dn(heat) = 0"], "periodic(left, right)": ["heat"]}"#]).problem;
    assert!(floating.check_pinned().unwrap_err().message.contains("nothing pins down `heat`"));
    floating.readings.push(Readings {
        quantity: "heat".into(),
        points: vec![[0.0; 4]],
        values: vec![1.0],
        sigma: None,
    });
    assert_eq!(floating.check_pinned(), Ok(()));
    assert_eq!(build(PLATE, &[r#"conditions: {"point(0, 0)": ["heat = 0"]}"#]).problem.check_pinned(), Ok(()));
}

#[test]
fn regions_need_a_size_and_the_right_number_of_axes() {
    let mistakes = [
        (r#"regions: {"plate": Box(x: (0, 2), y: (1, 1))}"#, "has no size"),
        (r#"regions: {"plate": Disc(centre: (0, 0), radius: 0)}"#, "give a positive radius"),
        (r#"regions: {"plate": Polygon([(0, 0), (1, 1), (2, 2)])}"#, "region `plate`"),
        (
            r#"regions: {"plate": Interval(0, 1), "lid": Box(x: (0, 1), y: (0, 1))}"#,
            "has 2 dimensions; give one with 1",
        ),
        (r#"regions: {}"#, "has no `regions`"),
        (r#"coordinates: ["r", "r"]"#, "2 different letters"),
        ("time: (1, 1)", "give the earlier first"),
    ];
    assert_refused(PLATE, &mistakes);
}

#[test]
fn parameters_stay_within_their_bounds() {
    let mistakes = [
        (r#"parameters: {"permeability": -1}"#, "parameter `permeability`: the value is -1 m/s; give one above 0"),
        (r#"parameters: {"length": 0}"#, "parameter `length`: the value is 0 m"),
        (r#"parameters: {"inlet": "NaN"}"#, "not a finite number"),
        (r#"fit: {"permeability": (guess: 0)}"#, "fitting `permeability`"),
        (r#"fit: {"permeability": (bounds: (2, 1))}"#, "the bounds leave no room"),
        (r#"fit: {"inlet": (prior: (2, 0))}"#, "standard deviation must be positive"),
        (r#"fit: {"length": ()}"#, "it sets the shape of the domain"),
        (r#"unknowns: {"permeability": (guess: -1)}"#, "give a positive one"),
        ("time: (0, 1)", "this model is steady"),
    ];
    assert_refused(COLUMN, &mistakes);
}

#[test]
fn a_coefficient_is_held_to_its_parameters_bounds() {
    let mistakes = [
        (r#"coefficients: {"permeability": "z - 1"}"#, "coefficient `permeability`: at z = 0."),
        (r#"coefficients: {"permeability": "sqrt(5 - z)"}"#, "give one that is finite"),
        (r#"coefficients: {"permeability": "[z]"}"#, "it is a vector"),
        (r#"coefficients: {"length": "1 + z"}"#, "`length` sets the shape of the domain"),
    ];
    assert_refused(COLUMN, &mistakes);
    // Only the top uses the inlet's head, so it need not exist elsewhere.
    build(COLUMN, &[r#"coefficients: {"inlet": "sqrt(1 - z)"}"#]);
}

#[test]
fn dimensions_must_agree() {
    let mistakes = [
        (r#"parameters: {"permeability": "1 kPa"}"#, "a quantity in m/s was expected"),
        (r#"units: {"head": "s"}"#, "the unit of `head`"),
        (r#"regions: {"soil": Interval(0, "3 day")}"#, "a quantity in m was expected"),
    ];
    assert_refused(COLUMN, &mistakes);
    let metric = [PLATE[0], PLATE[1], r#"units: {"x": "m", "y": "m", "heat": "Pa"}"#];
    let mistakes = [
        (r#"equations: {"plate": ["laplacian(heat) = heat"]}"#, "check the units"),
        (r#"equations: {"plate": ["laplacian(heat) = 1"]}"#, "give a number that has a unit as a parameter"),
        (r#"equations: {"plate": ["exp(x)*laplacian(heat) = 0"]}"#, "`exp(x)` has m"),
    ];
    assert_refused(&metric, &mistakes);
}

#[test]
fn limits_are_stated() {
    let list = |count, entry: fn(usize) -> String| (0..count).map(entry).collect::<Vec<_>>().join(", ");
    let fields = format!(r#"fields: {{"plate": ["heat", {}]}}"#, list(200, |index| format!(r#""u{index}""#)));
    let nested = format!(r#"define: {{"deep": "{}x{}"}}"#, "(".repeat(200), ")".repeat(200));
    let doubling = list(40, |index| format!(r#""a{}": "a{index}*a{index}""#, index + 1));
    let doubling = format!(r#"define: {{"a0": "x", {doubling}}}"#);
    let mistakes =
        [(&*fields, "the limit is 200"), (&nested, "over 100 deep"), (&doubling, "limit"), ("version: 2", "upgrade")];
    assert_refused(PLATE, &mistakes);

    let unreadable = |text: String| Case::parse(&text).unwrap_err().to_string();
    let many = list(1001, |index| format!(r#""a{index}": 1"#));
    assert!(unreadable(format!("(parameters: {{{many}}})")).contains("limit of 1000"));
    assert!(unreadable(format!(r#"(regions: {{"a": {}"#, "Union([".repeat(MAX_NESTING))).contains("limit"));

    let case = case(COLUMN, &[r#"synthetic: (fields: ["head"], at: Scattered(99999999999))"#]);
    let built = case.build().unwrap();
    let refused = built.truth.readings(&built.problem, &case.synthetic.unwrap(), 0).unwrap_err();
    assert!(refused.message.contains("give 1 to 10000000"));
}

#[test]
fn nothing_in_a_file_is_silently_dropped() {
    let unreadable = |text| Case::parse(text).unwrap_err().to_string();
    assert!(unreadable(r#"(parameters: {"a": 1, "a": 2})"#).contains("`a` is given twice"));
    assert!(unreadable("(paramters: {})").contains("paramters"));
}

#[test]
fn shapes_nest_as_deep_as_their_limit() {
    for wrapper in ["Union([@])", "Holed(@, [])", r#"Named("a", @)"#, "Holed(Box(x: (-9, 9), y: (-9, 9)), [@])"] {
        let build = |depth| {
            let shape =
                (0..depth).fold("Box(x: (0, 1), y: (0, 1))".to_string(), |inner, _| wrapper.replace('@', &inner));
            let rest =
                r#"fields: {"r": ["u"]}, equations: {"r": ["laplacian(u) = 0"]}, conditions: {"boundary": ["u = 1"]}"#;
            let case = porepinn_physics::Case::parse(&format!(r#"(regions: {{"r": {shape}}}, {rest})"#)).unwrap();
            porepinn_physics::Case::parse(&case.to_ron()).unwrap().build().map(drop)
        };
        build(16).unwrap();
        assert!(build(17).unwrap_err().to_string().contains("more than 16 deep"), "{wrapper}");
    }
}
