//! The date of t = 0.

use std::fmt;

use jiff::tz::TimeZone;
use jiff::{SignedDuration, ZonedDateTime};

/// The moment from which a record in dates counts its time. It displays as text that
/// [`Origin::parse`] reads, and that serves as a start.
#[derive(Clone, Debug, PartialEq)]
pub struct Origin {
    pub(crate) moment: ZonedDateTime,
    /// Whether anything named a zone. If not, dates are counted as in UTC and shown with none.
    pub(crate) is_zoned: bool,
}

impl Origin {
    /// Reads what an origin displays as.
    pub fn parse(text: &str) -> Option<Self> {
        let plain = || text.parse::<jiff::civil::DateTime>().ok()?.to_zoned_datetime(TimeZone::UTC).ok();
        let zoned = text.parse().ok().map(|moment| Self { moment, is_zoned: true });
        zoned.or_else(|| Some(Self { moment: plain()?, is_zoned: false }))
    }

    /// The name of its zone, if that is a region with its own changes of clock.
    pub fn region(&self) -> Option<&str> {
        self.moment.time_zone().iana_name().filter(|_| self.is_zoned)
    }

    /// The date so many seconds later, to the second and in ISO 8601, unless it is past the year 9999.
    pub fn date(&self, seconds: f64) -> Option<String> {
        let moment = self.moment.checked_add(SignedDuration::try_from_secs_f64(seconds.round()).ok()?).ok()?;
        Some(moment.strftime(if self.is_zoned { "%Y-%m-%dT%H:%M:%S%:z" } else { "%Y-%m-%dT%H:%M:%S" }).to_string())
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        if self.is_zoned { self.moment.fmt(formatter) } else { self.moment.datetime().fmt(formatter) }
    }
}
