//! A frozen layer's units at many points, and the chain rule from its inputs to the coordinates.

use std::array::from_fn;
use std::sync::Arc;

use faer::MatMut;
use porepinn_physics::expr::Order;
use pulp::Arch;

use super::{Degree, Units, legendre};

/// A network's inputs at many points, with their derivatives by the coordinates. An empty list
/// stands for zeros.
#[derive(Default)]
pub(crate) struct Inputs {
    pub values: [Vec<f64>; 4],
    /// By input, then axis.
    pub first: [[Vec<f64>; 4]; 4],
    /// By input, then the lesser and the greater axis.
    pub second: [[[Vec<f64>; 4]; 4]; 4],
}

/// One term of the chain rule: a factor at each point on a derivative by the inputs.
type Chain = Vec<(usize, Vec<f64>)>;

pub(crate) struct Features {
    count: usize,
    degree: Degree,
    units: Arc<Units>,
    tables: [Vec<f64>; 4],
    /// The derivatives by the inputs that are needed.
    pub orders: Vec<Order>,
    /// Each wanted derivative by the coordinates, in terms of those.
    chains: Vec<(Order, Chain)>,
}

#[inline(always)]
fn add_product(target: &mut [f64], a: &[f64], b: &[f64]) {
    target.iter_mut().zip(a).zip(b).for_each(|((sum, a), b)| *sum += a * b);
}

/// Adds a product to the entry of a list that has this key.
fn accumulate(chain: &mut Chain, key: usize, a: &[f64], b: &[f64]) {
    let known = chain.iter().position(|entry| entry.0 == key).unwrap_or_else(|| {
        chain.push((key, vec![0.0; a.len()]));
        chain.len() - 1
    });
    add_product(&mut chain[known].1, a, b);
}

impl Features {
    /// Prepares the `wanted` derivatives by the coordinates, of up to second order.
    pub fn new(inputs: &Inputs, degree: Degree, wanted: impl Iterator<Item = Order>) -> Self {
        let count = inputs.values[0].len();
        let (ones, mut orders, mut chains) = (vec![1.0; count], Vec::new(), Vec::<(Order, Chain)>::new());
        let live = || (0..4).filter(|&input| degree[input] > 0);
        for order in wanted {
            if chains.iter().any(|known| known.0 == order) {
                continue;
            }
            let mut chain = Chain::new();
            let mut add = |by: &[usize], a: &[f64], b: &[f64]| {
                let order: Order = from_fn(|input| by.iter().filter(|&&other| other == input).count() as u8);
                if !a.is_empty() && !b.is_empty() {
                    orders.extend((!orders.contains(&order)).then_some(order));
                    accumulate(&mut chain, orders.iter().position(|&known| known == order).unwrap_or(0), a, b);
                }
            };
            match (0..4).flat_map(|axis| vec![axis; order[axis].into()]).collect::<Vec<_>>()[..] {
                [] => add(&[], &ones, &ones),
                [i] => live().for_each(|a| add(&[a], &inputs.first[a][i], &ones)),
                [i, j, ..] => live().for_each(|a| {
                    add(&[a], &inputs.second[a][i][j], &ones);
                    live().for_each(|b| add(&[a, b], &inputs.first[a][i], &inputs.first[b][j]));
                }),
            }
            chains.push((order, chain));
        }
        let highest = |input: usize| orders.iter().map(|order| order[input]).max().unwrap_or(0);
        let table = |input: usize| match degree[input] {
            0 => ones.clone(),
            _ => Arch::new().dispatch(
                #[inline(always)]
                || legendre(&inputs.values[input], degree[input], highest(input)),
            ),
        };
        Self { count, degree, units: Units::of(degree), tables: from_fn(table), orders, chains }
    }

    pub fn width(&self) -> usize {
        self.units.powers.len()
    }

    /// The factors of one derivative of one unit, unless it vanishes.
    #[inline(always)]
    fn factors(&self, powers: Degree, order: Order) -> Option<[&[f64]; 4]> {
        let row = |input: usize| {
            usize::from(order[input]) * (usize::from(self.degree[input]) + 1) + usize::from(powers[input])
        };
        let exists = (0..4).all(|input| order[input] <= powers[input]);
        exists.then(|| from_fn(|input| &self.tables[input][row(input) * self.count..][..self.count]))
    }

    /// Adds `scale` times one derivative of one unit to `target`.
    #[inline(always)]
    fn add(&self, powers: Degree, order: Order, scale: impl Fn(usize) -> f64, target: &mut [f64]) {
        let Some([a, b, c, d]) = self.factors(powers, order) else { return };
        let (target, count) = (&mut target[..self.count], self.count);
        let (a, b, c, d) = (&a[..count], &b[..count], &c[..count], &d[..count]);
        match self.degree {
            [_, _, 0, 0] => (0..count).for_each(|i| target[i] += scale(i) * a[i] * b[i]),
            [_, 0, 0, _] => (0..count).for_each(|i| target[i] += scale(i) * a[i] * d[i]),
            _ => (0..count).for_each(|i| target[i] += scale(i) * a[i] * b[i] * c[i] * d[i]),
        }
    }

    /// The `wanted` derivatives of the output that has these weights.
    pub fn values(&self, weights: &[f64], wanted: impl Iterator<Item = Order>) -> Vec<Vec<f64>> {
        let mut by_inputs = vec![Vec::new(); self.orders.len()];
        let value = |order: Order| {
            let mut sum = vec![0.0; self.count];
            for (index, factor) in self.chain(order) {
                if by_inputs[*index].is_empty() {
                    let mut own = vec![0.0; self.count];
                    Arch::new().dispatch(
                        #[inline(always)]
                        || {
                            // The smallest terms come first, so that a datum swamps none of them.
                            for (&powers, &weight) in self.units.powers.iter().zip(weights).rev() {
                                self.add(powers, self.orders[*index], |_| weight, &mut own);
                            }
                        },
                    );
                    by_inputs[*index] = own;
                }
                add_product(&mut sum, factor, &by_inputs[*index]);
            }
            sum
        };
        wanted.map(value).collect()
    }

    fn chain(&self, order: Order) -> &Chain {
        &self.chains.iter().find(|chain| chain.0 == order).expect("the derivative was asked for").1
    }

    /// A sum of derivatives by the coordinates, as a sum of those by the inputs.
    pub fn pull_back<'a>(&self, sum: impl Iterator<Item = (Order, &'a [f64])>) -> Chain {
        let mut pulled = Chain::new();
        for (order, slope) in sum {
            self.chain(order).iter().for_each(|(index, factor)| accumulate(&mut pulled, *index, factor, slope));
        }
        pulled
    }

    /// Adds such a sum, for each unit from the `first` on, to a column of `target`.
    pub fn columns(&self, sum: &Chain, first: usize, target: MatMut<f64>) {
        Arch::new().dispatch(
            #[inline(always)]
            || {
                for (column, &powers) in target.col_iter_mut().zip(&self.units.powers[first..]) {
                    let column = column.try_as_col_major_mut().expect("the matrix is column-major").as_slice_mut();
                    for (index, factor) in sum {
                        let factor = &factor[..self.count];
                        self.add(powers, self.orders[*index], |point| factor[point], column);
                    }
                }
            },
        );
    }

    /// The value of each unit at each point, times a factor for the point.
    pub fn matrix(&self, factors: &[f64]) -> faer::Mat<f64> {
        let mut matrix = faer::Mat::zeros(self.count, self.width());
        self.columns(&self.pull_back([([0; 4], factors)].into_iter()), 0, matrix.as_mut());
        matrix
    }
}
