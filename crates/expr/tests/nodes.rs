//! Expressions come back from storage as they were.

use porepinn_expr::{Binary, Expr, Nodes, Symbol, Unary};

fn restore(text: &str) -> Option<Vec<Expr>> {
    ron::from_str::<Nodes>(text).unwrap().restore()
}

fn store(roots: &[Expr]) -> String {
    ron::to_string(&Nodes::new(roots)).unwrap()
}

#[test]
fn every_kind_of_node_comes_back() {
    let (x, field) = (Expr::coordinate(0), Expr::from(Symbol::Field(2, [1, 0, 0, 1])));
    let mut roots: Vec<_> = Unary::ALL.iter().map(|&function| (x + field).apply(function)).collect();
    roots.extend([-x, x - 0.1, x / field, x.pow(field), x.max(f64::NEG_INFINITY), x.combine(Binary::Atan2, field)]);
    roots.extend([Symbol::Normal(2), Symbol::Tangent(1, 2), Symbol::Output(7, [0; 4])].map(Expr::from));
    assert_eq!(restore(&store(&roots)), Some(roots));
}

#[test]
fn a_deep_graph_with_shared_parts_stays_small() {
    let deep = (0..20_000).fold(Expr::coordinate(0), |expr, _| expr.sin() * expr);
    let text = store(&[deep]);
    assert!(text.len() < 50 * 20_000);
    assert!(restore(&text) == Some(vec![deep]));
}

#[test]
fn operations_are_stored_by_name() {
    let text = "(nodes:[symbol(parameter(1)),unary(erfc,0),constant(2.0),binary(multiply,2,1),negate(3)],roots:[4])";
    assert_eq!(restore(text), Some(vec![-(2.0 * Expr::from(Symbol::Parameter(1)).erfc())]));
}

#[test]
fn what_does_not_exist_is_refused() {
    for nodes in ["negate(0)", "constant(1.0),binary(add,0,2)", "symbol(coordinate(4))", "symbol(normal(3))", ""] {
        assert_eq!(restore(&format!("(nodes:[{nodes}],roots:[0])")), None, "{nodes}");
    }
}
