//! A schedule as a person types it.

use hermes_protocol::{Problem, Schedule};
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};

use super::{cron, next_after, words};

const MAX_TEXT: usize = 200;
const DAY: i64 = 86_400;
const MAX_SECONDS: i64 = 3660 * DAY;
const UNITS: [(&[&str], i64); 5] = [
    (&["w", "week", "weeks"], 7 * DAY),
    (&["d", "day", "days"], DAY),
    (&["h", "hr", "hrs", "hour", "hours"], 3600),
    (&["m", "min", "mins", "minute", "minutes"], 60),
    (&["s", "sec", "secs", "second", "seconds"], 1),
];

/// Takes `every day at 8:30`, `every 2h`, `30m`, `0 9 * * 1-5` or `2027-01-31 09:00`. The result
/// has a time after `now`.
pub fn parse(text: &str, now: i64, zone: &TimeZone) -> Result<Schedule, Problem> {
    let shown = || text.trim().chars().take(MAX_TEXT).collect();
    let invalid = |detail| Problem::ScheduleInvalid { text: shown(), detail };
    if text.len() > MAX_TEXT {
        return Err(invalid(None));
    }
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let lower = text.to_lowercase();
    let schedule = if let Some(schedule) = words::parse(&lower, now, zone) {
        schedule
    } else if let Some(length) = lower.strip_prefix("every ") {
        let seconds = seconds_in(length).or_else(|| seconds_in(&format!("1 {length}")));
        match seconds.ok_or_else(|| invalid(None))? {
            seconds if seconds % 60 == 0 => Schedule::Interval { minutes: (seconds / 60) as u32 },
            _ => return Err(Problem::IntervalNotInMinutes),
        }
    } else if let Some(seconds) = seconds_in(lower.strip_prefix("in ").unwrap_or(&lower)) {
        Schedule::Once { at: now + seconds * 1000 }
    } else if text.starts_with('@') || text.split(' ').count() >= 5 {
        cron(&text).map_err(|error| invalid(Some(error.to_string())))?;
        Schedule::Cron { expression: text }
    } else {
        Schedule::Once { at: read_time(&text, zone).ok_or_else(|| invalid(None))? }
    };
    next_after(&schedule, now, zone).map(|_| schedule).ok_or(Problem::ScheduleOver)
}

/// One with no offset is in `zone`.
fn read_time(text: &str, zone: &TimeZone) -> Option<i64> {
    let named = || text.parse::<ZonedDateTime>().ok().map(|it| it.timestamp());
    let local = || zone.to_timestamp(text.parse::<DateTime>().ok()?).ok();
    let at = match text.ends_with(']') {
        true => named(),
        false => text.parse::<Timestamp>().ok().or_else(local),
    };
    at.map(Timestamp::as_millisecond)
}

pub fn written(schedule: &Schedule, zone: &TimeZone) -> String {
    match schedule {
        Schedule::Once { at } => {
            let at = Timestamp::from_millisecond(*at).unwrap_or_default();
            at.to_zoned_datetime(zone.clone()).strftime("%Y-%m-%d %H:%M").to_string()
        }
        Schedule::Interval { minutes } => match *minutes {
            minutes if minutes % 1440 == 0 => format!("every {}d", minutes / 1440),
            minutes if minutes % 60 == 0 => format!("every {}h", minutes / 60),
            minutes => format!("every {minutes}m"),
        },
        Schedule::Cron { expression } => expression.clone(),
    }
}

fn seconds_in(text: &str) -> Option<i64> {
    let (number, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit())?);
    let (_, each) = UNITS.iter().find(|(names, _)| names.contains(&unit.trim()))?;
    number.parse::<i64>().ok()?.checked_mul(*each).filter(|it| (1..=MAX_SECONDS).contains(it))
}
