//! The chunk of rows that feeds a least-squares problem.

use std::ops::Range;

use faer::MatRef;

/// A chunk of rows of `[J | r]`.
#[derive(Debug)]
pub struct Rows<'a> {
    /// Column-major entries: the listed columns of `J`, then the residual. May be overwritten.
    pub values: &'a mut [f64],
    /// The distance between the starts of two columns, at least `count`.
    pub stride: usize,
    /// The number of rows.
    pub count: usize,
    /// Ascending, disjoint ranges of unknowns. Every other column is zero in these rows.
    pub columns: &'a [Range<usize>],
}

impl Rows<'_> {
    /// The stored columns, residual last, after checking them against the number of unknowns.
    pub(crate) fn matrix(&self, unknowns: usize) -> MatRef<'_, f64> {
        assert!(self.stride >= self.count, "columns of a chunk overlap");
        let mut end = 0;
        for range in self.columns.iter().filter(|range| !range.is_empty()) {
            assert!(
                end <= range.start && range.end <= unknowns,
                "expected ascending, disjoint ranges of {unknowns} unknowns, got {:?}",
                self.columns
            );
            end = range.end;
        }
        let width = self.columns.iter().map(Range::len).sum::<usize>() + 1;
        MatRef::from_column_major_slice_with_stride(self.values, self.count, width, self.stride)
    }

    /// The unknown that each stored column of `J` belongs to.
    pub(crate) fn unknowns(&self) -> impl Iterator<Item = usize> {
        self.columns.iter().cloned().flatten()
    }
}
