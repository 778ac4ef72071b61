//! The parser, printer, differentiation and tape, against each other and against differences.

use porepinn_expr::{Binary, Expr, Scope, Symbol, Tape, Unary, Value, parse, parse_equation};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn field() -> Expr {
    Symbol::Field(0, [0; 4]).into()
}

fn scope() -> Scope {
    let names =
        [("x", Expr::coordinate(0)), ("y", Expr::coordinate(1)), ("nu", Symbol::Parameter(0).into()), ("u", field())];
    Scope {
        dimension: 2,
        axes: [Some('x'), Some('y'), None, None],
        names: names.map(|(name, expr)| (name.into(), Value::Scalar(expr))).into(),
    }
}

fn text(expr: Expr) -> String {
    expr.to_text(&|symbol| {
        let value = Value::Scalar(symbol.into());
        scope().names.into_iter().find(|entry| entry.1 == value).unwrap().0
    })
}

fn scalar(text: &str) -> Expr {
    parse(text, &scope()).unwrap().components()[0]
}

fn expressions(leaves: Vec<Expr>) -> impl Strategy<Value = Expr> {
    use Binary::*;
    let leaf = prop_oneof![prop::sample::select(leaves), (-3.0..3.0).prop_map(Expr::constant)];
    leaf.prop_recursive(5, 30, 2, |inner| {
        let operations = vec![Add, Subtract, Multiply, Divide, Power, Max, Atan2];
        prop_oneof![
            inner.clone().prop_map(|a| -a),
            (inner.clone(), prop::sample::select(Unary::ALL)).prop_map(|(a, f)| a.apply(f)),
            (inner.clone(), prop::sample::select(operations), inner).prop_map(|(a, o, b)| a.combine(o, b)),
        ]
    })
    .prop_filter("finite constants", |&expr| {
        let nodes = Expr::walk(&[expr], |_| false);
        nodes.iter().filter_map(|node| node.as_constant()).all(f64::is_finite)
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn printing_then_parsing_is_the_identity(
        expr in expressions(vec![scalar("x"), scalar("nu"), field(), scalar("dxy(u)"), scalar("pi")])
    ) {
        prop_assert_eq!(scalar(&text(expr)), expr);
    }

    #[test]
    fn a_tape_gives_the_value_in_each_lane(expr in expressions(vec![scalar("x")]), x in -2.0..2.0) {
        let tape = Tape::new(&[expr]);
        let mut registers = vec![[x, 0.5]; tape.registers()];
        tape.run(&mut registers);
        for (lane, x) in [x, 0.5].into_iter().enumerate() {
            let (got, expected) = (registers[tape.output(0)][lane], expr.evaluate(|_| x));
            prop_assert!(got == expected || (got.is_nan() && expected.is_nan()));
        }
    }

    #[test]
    fn derivatives_match_differences(expr in expressions(vec![scalar("x")]), x in 0.1..2.0) {
        let at = |x: f64| expr.evaluate(|_| x);
        let difference = |h: f64| (at(x + h) - at(x - h)) / (2.0 * h);
        let slope = expr.along(0).evaluate(|_| x);
        let smooth = (difference(1e-4) - difference(1e-5)).abs() < 1e-6 && at(x).abs() < 1e3;
        if smooth && slope.is_finite() {
            prop_assert!((slope - difference(1e-5)).abs() < 1e-5, "{slope} against {}", difference(1e-5));
        }
    }

    #[test]
    fn any_text_parses_or_is_refused_with_a_place(text in "[-+*/^()\\[\\],=. 0-9xyuedπ−]{0,30}") {
        if let Err(error) = parse_equation(&text, &scope()) {
            prop_assert!(text.get(error.span).is_some());
        }
    }
}

#[test]
fn signs_and_powers_bind_as_in_mathematics() {
    for (text, value) in [("-x^2", -9.0), ("2^x^2", 512.0), ("2**-x", 0.125), ("18/x/2", 3.0), ("1-x-1", -3.0)] {
        assert_eq!(scalar(text).evaluate(|_| 3.0), value, "{text}");
    }
}

#[test]
fn vector_operators_expand_to_components() {
    assert_eq!(scalar("laplacian(u)"), scalar("dxx(u) + dyy(u)"));
    assert_eq!(scalar("div(nu*grad(u))"), scalar("nu*dxx(u) + nu*dyy(u)"));
    assert_eq!(scalar("advect([x, y], u)"), scalar("x*dx(u) + y*dy(u)"));
    let residual = parse_equation("grad(u) = [x, 1]", &scope()).unwrap();
    assert_eq!(residual.components(), [scalar("dx(u) - x"), scalar("dy(u) - 1")]);
}

#[test]
fn a_mistake_is_placed_and_the_nearest_name_offered() {
    let error = parse("1 + nuu*x", &scope()).unwrap_err();
    assert_eq!((error.span, error.message.contains("`nu`")), (4..7, true));
    let error = parse("laplace(u)", &scope()).unwrap_err();
    assert!(error.message.contains("`laplacian`"));
    assert_eq!(parse("2 x", &scope()).unwrap_err().span, 2..3);
}

#[test]
fn nesting_and_size_past_the_limits_are_refused() {
    let swelling = "dxx(".repeat(30) + "tan(sin(u*x))" + &")".repeat(30);
    for text in ["(".repeat(5000), "-".repeat(5000), "x+".repeat(20_000), "x+u*".repeat(4000) + "x", swelling] {
        assert!(parse(&text, &scope()).is_err());
    }
}
