//! Which derivatives travel through a network.

/// The derivatives that every unit carries.
///
/// Channel 0 is the value, channels `1..=first` are first derivatives along the caller's
/// directions, and one more channel follows for each entry of `second`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Channels {
    /// The number of directions with a first derivative.
    pub first: usize,
    /// For each second-order channel, the pairs of directions (counted from 0) whose second
    /// derivatives it sums. A plane Laplacian is `[(0, 0), (1, 1)]`.
    pub second: Vec<Vec<(usize, usize)>>,
}

impl Channels {
    /// The number of channels, the value included.
    pub fn count(&self) -> usize {
        1 + self.first + self.second.len()
    }
}
