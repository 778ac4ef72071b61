//! Settles the order of day, month and year in a column of dates.

use std::fmt;

use jiff::civil::Date;

use crate::date::Stamp;

/// A record may begin this many days before its start and still be believed.
const LEAD: i64 = 366;

/// How to read 01/02/03.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DateOrder {
    /// The first of February 2003.
    DayFirst,
    /// The second of January 2003.
    MonthFirst,
    /// The third of February 2001.
    YearFirst,
}

use DateOrder::{DayFirst, MonthFirst, YearFirst};

impl DateOrder {
    /// The order of a format such as dd/mm/yyyy in a header.
    pub(crate) fn within(header: &str) -> Option<Self> {
        let letters: String = header.to_lowercase().chars().filter(|c| !"/-. ".contains(*c)).collect();
        let formats = [("ddmmyy", DayFirst), ("mmddyy", MonthFirst), ("yymmdd", YearFirst)];
        formats.into_iter().find(|format| letters.contains(format.0)).map(|format| format.1)
    }
}

impl fmt::Display for DateOrder {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(["day-first", "month-first", "year-first"][*self as usize])
    }
}

pub(crate) enum Doubt {
    /// The row of a date that the calendar lacks.
    Invalid(usize),
    /// The row of a date that these orders read differently.
    Ambiguous(usize, Vec<DateOrder>),
    Start,
}

/// The order, the day of the start, and whether only the start ruled another order out.
pub(crate) fn settle(
    stamps: &[Option<Stamp>],
    start: &Stamp,
    stated: Option<DateOrder>,
) -> Result<(DateOrder, Date, bool), Doubt> {
    let all = [DayFirst, MonthFirst, YearFirst];
    let rows = || stamps.iter().enumerate().filter_map(|(row, stamp)| Some((row, stamp.as_ref()?)));
    // With a month's name, as in 24-Mar-25, the day comes first unless the user says otherwise.
    let has_names = rows().map(|row| row.1).chain([start]).any(|stamp| stamp.is_day_first_by_custom);
    let tried = stated.map_or(all[..3 - usize::from(has_names)].to_vec(), |order| vec![order]);
    let invalid = |order| rows().filter(move |(_, stamp)| stamp.date(order).is_none()).map(|row| row.0);
    let mut orders: Vec<_> = tried.iter().copied().filter(|&order| invalid(order).next().is_none()).collect();
    if orders.is_empty() {
        let best = tried.into_iter().min_by_key(|&order| invalid(order).count());
        return Err(Doubt::Invalid(best.and_then(|order| invalid(order).next()).unwrap_or(0)));
    }
    let day = |order| start.date(order).or_else(|| only(all.into_iter().filter_map(|order| start.date(order))));
    let differs =
        |orders: &[DateOrder]| rows().find(|(_, stamp)| only(orders.iter().map(|&order| stamp.date(order))).is_none());

    // Years of two digits leave most dates valid both ways round, but one way scatters them over decades.
    let is_believable = |order: DateOrder| {
        let earliest = rows().filter_map(|(_, stamp)| stamp.date(order)).min();
        earliest.zip(day(order)).is_some_and(|(earliest, day)| day.duration_since(earliest).as_hours() <= 24 * LEAD)
    };
    let year_last = orders.iter().any(|&order| order != YearFirst && is_believable(order));
    let is_inferred =
        orders.contains(&YearFirst) && differs(&orders).is_some() && year_last != is_believable(YearFirst);
    if is_inferred {
        orders.retain(|&order| (order != YearFirst) == year_last);
    }
    if let Some((row, _)) = differs(&orders) {
        return Err(Doubt::Ambiguous(row, orders));
    }
    let day = only(orders.iter().map(|&order| day(order))).flatten().ok_or(Doubt::Start)?;
    Ok((orders[0], day, is_inferred))
}

/// The value that all the items have, if they agree.
fn only<T: PartialEq>(mut items: impl Iterator<Item = T>) -> Option<T> {
    let first = items.next()?;
    items.all(|item| item == first).then_some(first)
}
