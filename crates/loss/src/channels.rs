//! Which derivatives a network must carry for a set of expressions.

use std::ops::Range;

use porepinn_network::Channels;
use porepinn_physics::expr::Order;
use porepinn_physics::{Expr, Symbol};

/// The derivatives that one network carries.
pub(crate) struct Carried {
    /// The axis of each first derivative.
    pub axes: Vec<usize>,
    /// The orders that each second-derivative channel adds up.
    sums: Vec<Vec<Order>>,
}

fn axes_of(order: Order) -> Vec<usize> {
    (0..order.len()).flat_map(|axis| vec![axis; order[axis].into()]).collect()
}

impl Carried {
    /// Finds what `exprs` need of these `outputs`, or `None` if they use none of them.
    ///
    /// Second derivatives that always enter with equal coefficients, as in a Laplacian, share a
    /// channel. `exprs` are rewritten so that the first of them stands for their sum.
    pub fn find(exprs: &mut [Expr], outputs: &Range<usize>) -> Option<Self> {
        let order = |symbol| match symbol {
            Symbol::Output(output, order) if outputs.contains(&output) => Some(order),
            _ => None,
        };
        let mut orders: Vec<Order> = Expr::symbols(exprs).into_iter().filter_map(order).collect();
        orders.sort_unstable();
        orders.dedup();
        let mut axes: Vec<_> = orders.iter().copied().flat_map(axes_of).collect();
        axes.sort_unstable();
        axes.dedup();
        let mut sums: Vec<(Vec<Expr>, Vec<Order>)> = Vec::new();
        for &order in orders.iter().filter(|&&order| axes_of(order).len() == 2) {
            let each = |output| exprs.iter().map(move |expr| expr.partial(Symbol::Output(output, order)));
            let coefficients: Vec<_> = outputs.clone().flat_map(each).collect();
            match sums.iter_mut().find(|sum| sum.0 == coefficients) {
                Some(sum) => sum.1.push(order),
                None => sums.push((coefficients, vec![order])),
            }
        }
        let sums: Vec<_> = sums.into_iter().map(|sum| sum.1).collect();
        let merged = |symbol| order(symbol).filter(|order| sums.iter().any(|sum| sum[1..].contains(order)));
        for expr in exprs {
            *expr = expr.substitute(|symbol| merged(symbol).map(|_| 0.0.into()));
        }
        (!orders.is_empty()).then_some(Self { axes, sums })
    }

    pub fn channels(&self) -> Channels {
        let direction = |axis| self.axes.partition_point(|&other| other < axis);
        let pair = |&order: &Order| {
            let axes = axes_of(order);
            (direction(axes[0]), direction(axes[1]))
        };
        let second = self.sums.iter().map(|sum| sum.iter().map(pair).collect()).collect();
        Channels { first: self.axes.len(), second }
    }

    /// The channel that carries a derivative.
    pub fn channel(&self, order: Order) -> usize {
        match axes_of(order)[..] {
            [] => 0,
            [axis] => 1 + self.axes.partition_point(|&other| other < axis),
            _ => 1 + self.axes.len() + self.sums.iter().take_while(|sum| sum[0] != order).count(),
        }
    }

    /// Every channel of an input.
    pub fn jet(&self, input: Expr) -> Vec<Expr> {
        let first = self.axes.iter().map(|&axis| input.along(axis));
        let second = self.sums.iter().map(|sum| sum.iter().map(|&order| input.derivative(order)).sum());
        [input].into_iter().chain(first).chain(second).collect()
    }
}
