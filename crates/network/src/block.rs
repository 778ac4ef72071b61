//! Storage for one tile of points.

/// The number of points that a [`Pass`](crate::Pass) handles at once.
pub const TILE: usize = 32;

/// One number for each point of the tile, aligned to a cache line.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Row(pub [f64; TILE]);

impl Row {
    pub const ZERO: Self = Self([0.0; TILE]);
}

/// A row for every channel of every unit, with the rows of one channel together.
///
/// One more unit follows the real ones. It is the constant 1, which makes a bias an ordinary
/// weight, and it keeps the channels of power-of-two widths out of each other's cache sets.
pub struct Block {
    rows: Vec<Row>,
    pitch: usize,
    pub units: usize,
    pub channels: usize,
}

impl Block {
    pub fn new(units: usize, channels: usize) -> Self {
        let pitch = units + 1;
        let mut rows = vec![Row::ZERO; pitch * channels];
        rows[units] = Row([1.0; TILE]);
        Self { rows, pitch, units, channels }
    }

    /// Reuses the block for the adjoints of a layer no wider than the one it was made for.
    /// Adjoints have no use for the constant unit, which is lost.
    pub fn reshape(&mut self, units: usize) {
        self.units = units;
        self.pitch = units + 1;
    }

    #[inline(always)]
    pub fn row(&self, unit: usize, channel: usize) -> &[f64; TILE] {
        &self.rows[channel * self.pitch + unit].0
    }

    #[inline(always)]
    pub fn row_mut(&mut self, unit: usize, channel: usize) -> &mut [f64; TILE] {
        &mut self.rows[channel * self.pitch + unit].0
    }

    /// One channel of `count` units from `unit` on.
    #[inline(always)]
    pub fn rows(&self, unit: usize, count: usize, channel: usize) -> &[Row] {
        &self.rows[channel * self.pitch + unit..][..count]
    }

    #[inline(always)]
    pub fn rows_mut(&mut self, unit: usize, count: usize, channel: usize) -> &mut [Row] {
        &mut self.rows[channel * self.pitch + unit..][..count]
    }

    /// [`Block::row`] for indices from outside, where a stray one must not reach a neighbour.
    #[inline]
    pub fn checked_row(&self, unit: usize, channel: usize) -> &[f64; TILE] {
        &self.rows(0, self.units, channel)[unit].0
    }

    #[inline]
    pub fn checked_row_mut(&mut self, unit: usize, channel: usize) -> &mut [f64; TILE] {
        &mut self.rows_mut(0, self.units, channel)[unit].0
    }

    pub fn clear(&mut self) {
        self.rows.fill(Row::ZERO);
    }
}
