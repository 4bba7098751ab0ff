//! When a job is due. Nothing here reads a clock: each function is given the time.

mod text;
mod words;

use croner::Cron;
use croner::parser::{CronParser, FixedTimeRule, Seconds, Year};
use hermes_protocol::{Job, Schedule};
use jiff::Timestamp;
use jiff::tz::TimeZone;

pub use text::{parse, written};

const MINUTE: i64 = 60_000;

/// The first of the schedule's times that is later than `since`.
pub fn next_after(schedule: &Schedule, since: i64, zone: &TimeZone) -> Option<i64> {
    match schedule {
        Schedule::Once { at } => Some(*at).filter(|at| *at > since),
        Schedule::Interval { minutes } => since.checked_add(i64::from(*minutes) * MINUTE),
        Schedule::Cron { expression } => {
            let second = Timestamp::from_millisecond(since - since.rem_euclid(1000)).ok()?;
            let start = second.to_zoned_datetime(zone.clone());
            let next = cron(expression).ok()?.find_next_occurrence(&start, false).ok()?;
            Some(next.timestamp().as_millisecond())
        }
    }
}

/// It is in the past for a job that is due.
pub fn next_run(job: &Job, zone: &TimeZone) -> Option<i64> {
    let is_on = !job.is_paused && job.repeat.is_none_or(|times| job.completed < times);
    next_after(&job.schedule, job.since, zone).filter(|_| is_on)
}

/// Whether the job is due. If so, all its times up to `now` are used up by this one run.
pub fn take_due(job: &mut Job, now: i64, zone: &TimeZone) -> bool {
    if next_run(job, zone).is_none_or(|at| at > now) {
        return false;
    }
    job.since = match job.schedule {
        // In whole steps, so that a late run does not shift the later ones.
        Schedule::Interval { minutes } => {
            now - (now - job.since) % (i64::from(minutes.max(1)) * MINUTE)
        }
        Schedule::Once { .. } | Schedule::Cron { .. } => now,
    };
    job.completed = job.completed.saturating_add(1);
    true
}

fn cron(expression: &str) -> Result<Cron, croner::CronError> {
    CronParser::builder()
        .seconds(Seconds::Disallowed)
        .year(Year::Disallowed)
        // By the default rule, `30 1,13 * * *` would run twice at 01:30 when clocks go back.
        .fixed_time_rule(FixedTimeRule::NoWildcard)
        .sloppy_ranges(true)
        .build()
        .parse(expression)
}
