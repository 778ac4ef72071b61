//! Finds a column that gives the unit of another in every row.

use porepinn_units::Unit;

use crate::error::excerpt;
use crate::unit::read;
use crate::{Problem, Table, TableError};

impl Table {
    /// What stands for the unit of `column` in one headed like `drawdown unit`, or in one beside it
    /// that is headed `unit` or not at all.
    pub(crate) fn unit_beside(
        &self,
        column: usize,
        names: &[&str],
        fits: impl Fn(&Unit) -> bool,
    ) -> Result<Option<&str>, TableError> {
        let cells = |at: usize| (0..self.rows()).filter_map(move |row| Some((row, self.present(row, at)?)));
        let is_word = |text: &str| !text.starts_with(char::is_numeric) || text.starts_with("1/");
        let suits = |(_, text): (usize, &str)| is_word(text) && read(text).is_ok_and(|unit| fits(&unit));
        let is_unknown = |at: usize| cells(at).all(|(_, text)| is_word(text) && read(text).is_err());
        let is_its_own = |&at: &usize| {
            let header = self.columns()[at].header.to_lowercase();
            let Some(owner) = ["units", "unit", "uom"].iter().find_map(|word| header.strip_suffix(word)) else {
                return header.is_empty() && at == column + 1 && cells(at).all(suits);
            };
            let owner = owner.trim_end_matches([' ', '_', '-', '.']);
            let is_left_served = at == 0 || !self.columns()[at - 1].statements().is_empty();
            let is_beside = at == column + 1 || (at + 1 == column && is_left_served);
            names.iter().any(|name| name.eq_ignore_ascii_case(owner))
                || (owner.is_empty() && is_beside && (cells(at).any(suits) || is_unknown(at)))
        };
        let Some(at) = (0..self.columns().len()).filter(|&at| at != column).find(is_its_own) else { return Ok(None) };
        let Some(first) = self.first_present(at) else { return Ok(None) };
        // Unknown words may as well name the rock, so they count only against a column with no other unit.
        match cells(at).find(|cell| cell.1 != first).filter(|_| !is_unknown(at)) {
            Some((row, _)) => Err(self.fault(row, at, |other| Problem::ChangingUnit(excerpt(first), other))),
            None => Ok(Some(first)),
        }
    }
}
