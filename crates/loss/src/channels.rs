//! Which derivatives a network must carry for a set of expressions.

use std::iter::zip;
use std::ops::Range;

use porepinn_network::Channels;
use porepinn_physics::expr::Order;
use porepinn_physics::{Expr, Symbol};

/// The derivatives that one network carries.
pub(crate) struct Carried {
    /// The axis of each first derivative.
    pub axes: Vec<usize>,
    sums: Vec<Sum>,
}

/// A second-order channel: a sum of derivatives that the expressions use only together.
struct Sum {
    /// Its coefficient in each expression, for each output.
    coefficients: Vec<Expr>,
    /// Second derivatives. The first stands for the whole sum in the expressions.
    seconds: Vec<Order>,
    /// First derivatives, each with its factor. They pass through a network as the linear part of a
    /// second derivative does, so they ride along at no cost.
    firsts: Vec<(Order, f64)>,
}

impl Sum {
    /// Each derivative with its factor.
    fn terms(&self) -> impl Iterator<Item = (Order, f64)> {
        self.seconds.iter().map(|&order| (order, 1.0)).chain(self.firsts.iter().copied())
    }
}

fn axes_of(order: Order) -> Vec<usize> {
    (0..order.len()).flat_map(|axis| vec![axis; order[axis].into()]).collect()
}

/// The number that takes each of `from` to its partner in `to`, if all are fixed and there is one.
fn common_ratio(to: &[Expr], from: &[Expr], fixed: impl Fn(Symbol) -> Option<f64>) -> Option<f64> {
    let number = |expr: Expr| expr.substitute(|symbol| fixed(symbol).map(Expr::from)).as_constant();
    let pairs = zip(to, from).filter(|(to, from)| !to.is_zero() || !from.is_zero());
    let ratios: Vec<_> = pairs.map(|(&to, &from)| Some(number(to)? / number(from)?)).collect::<Option<_>>()?;
    ratios.first().copied().filter(|first| first.is_finite() && ratios.iter().all(|ratio| ratio == first))
}

impl Carried {
    /// Finds what `exprs` need of these `outputs`, or `None` if they use none of them. `fixed` gives
    /// the symbols whose values never change.
    ///
    /// Second derivatives that always enter with equal coefficients, as in a Laplacian, share a
    /// channel, and so does the u_t of u_t - c u_zz. `exprs` are rewritten to use the sums.
    pub fn find(exprs: &mut [Expr], outputs: &Range<usize>, fixed: impl Fn(Symbol) -> Option<f64>) -> Option<Self> {
        let order = |symbol| match symbol {
            Symbol::Output(output, order) if outputs.contains(&output) => Some(order),
            _ => None,
        };
        let mut orders: Vec<Order> = Expr::symbols(exprs).into_iter().filter_map(order).collect();
        orders.sort_unstable();
        orders.dedup();
        let of_degree = |degree| orders.iter().copied().filter(move |&order| axes_of(order).len() == degree);
        let coefficients = |order| -> Vec<_> {
            let each = |output| exprs.iter().map(move |expr| expr.partial(Symbol::Output(output, order)));
            outputs.clone().flat_map(each).collect()
        };
        let mut sums = Vec::<Sum>::new();
        for order in of_degree(2) {
            let coefficients = coefficients(order);
            match sums.iter_mut().find(|sum| sum.coefficients == coefficients) {
                Some(sum) => sum.seconds.push(order),
                None => sums.push(Sum { coefficients, seconds: vec![order], firsts: Vec::new() }),
            }
        }
        let mut axes: Vec<_> = of_degree(2).flat_map(axes_of).collect();
        for order in of_degree(1) {
            let axis = axes_of(order)[0];
            if axes.contains(&axis) {
                continue;
            }
            let own = coefficients(order);
            match sums.iter_mut().find_map(|sum| Some((common_ratio(&own, &sum.coefficients, &fixed)?, sum))) {
                Some((factor, sum)) => sum.firsts.push((order, factor)),
                None => axes.push(axis),
            }
        }
        axes.sort_unstable();
        axes.dedup();
        let is_merged = |order: &Order| sums.iter().flat_map(|sum| sum.terms().skip(1)).any(|term| term.0 == *order);
        for expr in exprs {
            *expr = expr.substitute(|symbol| order(symbol).filter(is_merged).map(|_| 0.0.into()));
        }
        (!orders.is_empty()).then_some(Self { axes, sums })
    }

    pub fn channels(&self) -> Channels {
        let direction = |axis| self.axes.partition_point(|&other| other < axis);
        let pair = |&order: &Order| {
            let axes = axes_of(order);
            (direction(axes[0]), direction(axes[1]))
        };
        let second = self.sums.iter().map(|sum| sum.seconds.iter().map(pair).collect()).collect();
        Channels { first: self.axes.len(), second }
    }

    /// The channel that carries a derivative.
    pub fn channel(&self, order: Order) -> usize {
        match axes_of(order)[..] {
            [] => 0,
            [axis] => 1 + self.axes.partition_point(|&other| other < axis),
            _ => 1 + self.axes.len() + self.sums.iter().take_while(|sum| sum.seconds[0] != order).count(),
        }
    }

    /// Every channel of an input.
    pub fn jet(&self, input: Expr) -> Vec<Expr> {
        let first = self.axes.iter().map(|&axis| input.along(axis));
        let second =
            self.sums.iter().map(|sum| sum.terms().map(|(order, factor)| factor * input.derivative(order)).sum());
        [input].into_iter().chain(first).chain(second).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The channels of an expression of u_t, u_z and u_zz, where parameter 0 is 2 and parameter 1 is 0.
    fn count(equation: impl Fn([Expr; 3]) -> Expr) -> usize {
        let derivatives = [[0, 0, 0, 1], [1, 0, 0, 0], [2, 0, 0, 0]].map(|order| Symbol::Output(0, order).into());
        let fixed = |symbol| if let Symbol::Parameter(index) = symbol { [2.0, 0.0].get(index).copied() } else { None };
        Carried::find(&mut [equation(derivatives)], &(0..1), fixed).unwrap().channels().count()
    }

    #[test]
    fn a_rate_rides_along_only_in_a_fixed_ratio() {
        let parameter = |index| Expr::from(Symbol::Parameter(index));
        assert_eq!(count(|[t, z, zz]| t - zz - z * z), 3);
        assert_eq!(count(|[t, z, zz]| t - parameter(0) * zz + z), 3);
        assert_eq!(count(|[t, _, zz]| t - parameter(1) * zz), 4);
        assert_eq!(count(|[t, _, zz]| t - parameter(2) * zz), 4);
        assert_eq!(count(|[t, _, zz]| t - Expr::coordinate(0) * zz), 4);
        assert_eq!(count(|[t, _, zz]| t * t - zz), 4);
    }
}
