//! Changes of a space, such as those that its parameters cause or its readings allow.

use faer::{Mat, MatRef};
use serde::{Deserialize, Serialize};

use crate::Space;

/// Some changes of a space, one to a column.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Directions {
    /// How many there are.
    pub count: usize,
    /// Those of the weights of each patch of each window, one after another.
    pub weights: Vec<Vec<Vec<f64>>>,
    /// Those of each parameter that changes.
    pub parameters: Vec<(usize, Vec<f64>)>,
}

impl Directions {
    /// Changes of the weights alone, from a matrix for each patch of each window.
    pub fn new(windows: &[Vec<Mat<f64>>]) -> Self {
        let list =
            |matrix: &Mat<f64>| (0..matrix.ncols()).flat_map(|column| matrix.col_as_slice(column)).copied().collect();
        Self {
            count: windows[0][0].ncols(),
            weights: windows.iter().map(|patches| patches.iter().map(list).collect()).collect(),
            parameters: Vec::new(),
        }
    }

    /// Those of one patch of one window.
    pub fn of(&self, window: usize, patch: usize) -> MatRef<'_, f64> {
        let own = &self.weights[window][patch];
        MatRef::from_column_major_slice(own, own.len() / self.count, self.count)
    }

    /// Sums of them, with the factors in each column of a matrix.
    pub fn combined(&self, factors: MatRef<f64>) -> Self {
        let window =
            |window: usize| (0..self.weights[window].len()).map(|patch| self.of(window, patch) * factors).collect();
        let parameter = |(index, changes): &(usize, Vec<f64>)| {
            (*index, (faer::RowRef::from_slice(changes) * factors).iter().copied().collect())
        };
        Self {
            parameters: self.parameters.iter().map(parameter).collect(),
            ..Self::new(&(0..self.weights.len()).map(window).collect::<Vec<_>>())
        }
    }

    /// Adds others, in which the parameters stay.
    pub fn extend(&mut self, others: Self) {
        self.count += others.count;
        self.weights
            .iter_mut()
            .flatten()
            .zip(others.weights.into_iter().flatten())
            .for_each(|(own, others)| own.extend(others));
        self.parameters.iter_mut().for_each(|(_, changes)| changes.resize(self.count, 0.0));
    }

    /// Whether they are changes of this space.
    pub fn fit(&self, space: &Space) -> bool {
        let lengths = space.windows.iter().map(|window| {
            window.patches.iter().map(|patch| patch.columns().saturating_mul(self.count)).collect::<Vec<_>>()
        });
        (self.count == 0
            || lengths.eq(self.weights.iter().map(|patches| patches.iter().map(Vec::len).collect::<Vec<_>>())))
            && self
                .parameters
                .iter()
                .all(|(index, changes)| *index < space.parameters().len() && changes.len() == self.count)
    }
}
