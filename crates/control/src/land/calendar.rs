//! When periods begin, when rent runs, and when grace is over.

use std::time::Duration;

use chrono::{DateTime, Datelike, Months, Utc};
use hexshard_protocol::api::Period;

use crate::system::clock::Time;

const MINUTE_MS: u64 = 60_000;
const DAY_MS: u64 = 24 * 60 * MINUTE_MS;
const RUN_AT_MS: u64 = 6 * 60 * MINUTE_MS;
const GRACE: Duration = Duration::from_hours(48);

/// Always counted from the signing, so a lease of 31 January comes back to the 31st after February.
pub(super) fn start_of(period: Period, signed_at: Time, number: u32) -> Time {
    match period {
        Period::Daily => Time(signed_at.0 + u64::from(number) * DAY_MS),
        Period::Weekly => Time(signed_at.0 + u64::from(number) * 7 * DAY_MS),
        Period::Monthly => {
            let start = DateTime::from(signed_at).checked_add_months(Months::new(number));
            Time(start.unwrap_or(DateTime::<Utc>::MAX_UTC).timestamp_millis().unsigned_abs())
        }
    }
}

/// The number of the period that is running. Before the signing it is the first.
pub(super) fn number_at(period: Period, signed_at: Time, time: Time) -> u32 {
    let time = time.max(signed_at);
    let days = ((time.0 - signed_at.0) / DAY_MS) as u32;
    match period {
        Period::Daily => days,
        Period::Weekly => days / 7,
        Period::Monthly => {
            let month = |date: DateTime<Utc>| date.year() * 12 + date.month() as i32;
            let months = month(time.into()).abs_diff(month(signed_at.into()));
            months - u32::from(start_of(period, signed_at, months) > time)
        }
    }
}

/// The latest 06:00 UTC.
pub(super) fn slot(now: Time) -> Time {
    Time(now.0.saturating_sub((now.0 + DAY_MS - RUN_AT_MS) % DAY_MS))
}

pub(super) fn next_slot(now: Time) -> Time {
    Time(slot(now).0 + DAY_MS)
}

/// A run that starts on time counts from 06:00 sharp. Else a second's jitter could skip a day of a lease
/// that was signed just after 06:00.
pub(super) fn as_of(started_at: Time) -> Time {
    let slot = slot(started_at);
    if started_at.0 - slot.0 < MINUTE_MS { slot } else { started_at }
}

/// Compared in whole minutes, so that a second's jitter between two runs cannot add a day of grace.
pub(super) fn grace_until(notice_at: Time) -> Time {
    Time(notice_at.0 - notice_at.0 % MINUTE_MS) + GRACE
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(text: &str) -> Time {
        Time(text.parse::<DateTime<Utc>>().unwrap().timestamp_millis() as u64)
    }

    #[test]
    fn a_month_is_clamped_to_its_last_day_and_counts_from_the_signing() {
        let signed = at("2027-12-31T12:00:00Z");
        for (number, day) in [(1, "2028-01-31"), (2, "2028-02-29"), (3, "2028-03-31"), (14, "2029-02-28")] {
            let start = at(&format!("{day}T12:00:00Z"));
            assert_eq!(start_of(Period::Monthly, signed, number), start);
            assert_eq!(number_at(Period::Monthly, signed, start), number);
            assert_eq!(number_at(Period::Monthly, signed, Time(start.0 - 1)), number - 1);
        }
        assert_eq!(number_at(Period::Monthly, signed, at("2020-01-01T00:00:00Z")), 0);
    }

    #[test]
    fn a_run_belongs_to_the_latest_six_o_clock() {
        assert_eq!(slot(at("2027-03-01T05:59:59.999Z")), at("2027-02-28T06:00:00Z"));
        assert_eq!(slot(at("2027-03-01T06:00:00Z")), at("2027-03-01T06:00:00Z"));
        assert_eq!(as_of(at("2027-03-01T06:00:03Z")), at("2027-03-01T06:00:00Z"));
        assert_eq!(as_of(at("2027-03-01T13:00:03Z")), at("2027-03-01T13:00:03Z"));
    }

    #[test]
    fn seconds_do_not_lengthen_the_grace() {
        assert_eq!(grace_until(at("2027-03-01T06:00:41Z")), at("2027-03-03T06:00:00Z"));
    }
}
