//! Schedules under a clock that the tests move.

use hermes_automation::schedule::{next_run, parse, take_due, written};
use hermes_protocol::{Job, Problem, Schedule};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

const MINUTE: i64 = 60_000;
const NEW_YORK: &str = "EST5EDT,M3.2.0,M11.1.0";
/// Its clocks move by half an hour.
const LORD_HOWE: &str = "<+1030>-10:30<+11>-11,M10.1.0,M4.1.0";
/// Its clocks skip midnight.
const HAVANA: &str = "CST5CDT,M3.2.0/0,M11.1.0/1";

fn at(time: &str) -> i64 {
    time.parse::<Timestamp>().unwrap().as_millisecond()
}

fn job(schedule: &str, since: i64, zone: &TimeZone) -> Job {
    Job {
        id: String::new(),
        name: String::new(),
        prompt: String::new(),
        schedule: parse(schedule, since, zone).unwrap(),
        deliver: String::new(),
        folder: None,
        model: None,
        repeat: None,
        completed: 0,
        was_due: false,
        is_paused: false,
        since,
        rules: Default::default(),
    }
}

/// The local times at which it fires, when the clock is read each minute for so many hours.
fn firings(schedule: &str, rule: &str, from: &str, hours: i64) -> String {
    let (zone, from) = (TimeZone::posix(rule).unwrap(), at(from));
    let mut job = job(schedule, from, &zone);
    let minutes = (0..hours * 60).map(|minute| from + minute * MINUTE + 137);
    let fired = minutes.filter(|now| take_due(&mut job, *now, &zone)).map(|now| {
        let local = Timestamp::from_millisecond(now).unwrap().to_zoned_datetime(zone.clone());
        local.strftime("%d %H:%M %Z").to_string()
    });
    fired.collect::<Vec<_>>().join(", ")
}

#[test]
fn clocks_that_change_neither_skip_nor_double_a_run() {
    let (spring, autumn) = ("2027-03-13T00:00-05:00", "2027-11-07T00:00-04:00");
    for (schedule, zone, from, hours, expected) in [
        ("0 9 * * *", NEW_YORK, spring, 48, "13 09:00 EST, 14 09:00 EDT"),
        ("30 2 * * *", NEW_YORK, spring, 72, "13 02:30 EST, 14 03:00 EDT, 15 02:30 EDT"),
        ("15,45 2 * * 0", NEW_YORK, spring, 72, "14 03:00 EDT"),
        ("0 2,3 * * 0", NEW_YORK, spring, 72, "14 03:00 EDT"),
        ("30 1 * * *", NEW_YORK, autumn, 48, "07 01:30 EDT, 08 01:30 EST"),
        ("30 1,13 * * *", NEW_YORK, autumn, 24, "07 01:30 EDT, 07 13:30 EST"),
        ("15,45 1 * * *", NEW_YORK, autumn, 24, "07 01:15 EDT, 07 01:45 EDT"),
        ("30 * * * *", NEW_YORK, autumn, 3, "07 00:30 EDT, 07 01:30 EDT, 07 01:30 EST"),
        ("every 1h", NEW_YORK, autumn, 4, "07 01:00 EDT, 07 01:00 EST, 07 02:00 EST"),
        ("every 1d", NEW_YORK, spring, 49, "14 00:00 EST, 15 01:00 EDT"),
        ("2027-03-14 02:30", NEW_YORK, spring, 72, "14 03:30 EDT"),
        ("2027-11-07 01:30", NEW_YORK, autumn, 24, "07 01:30 EDT"),
        ("@daily", HAVANA, spring, 60, "14 01:00 CDT, 15 00:00 CDT"),
        ("45 1 * * *", LORD_HOWE, "2027-04-04T00:00+11:00", 48, "04 01:45 +11, 05 01:45 +1030"),
    ] {
        assert_eq!(firings(schedule, zone, from, hours), expected, "{schedule} from {from}");
    }
}

#[test]
fn a_fixed_time_fires_once_wherever_in_the_repeated_hour_the_machine_wakes() {
    let (zone, night) = (TimeZone::posix(NEW_YORK).unwrap(), at("2027-11-07T00:00-04:00"));
    for waking in 0..200 {
        let mut job = job("30 1 * * *", night, &zone);
        let fired = (waking..300).filter(|it| take_due(&mut job, night + it * MINUTE, &zone));
        assert_eq!(fired.count(), 1, "awake from minute {waking}");
    }
}

#[test]
fn the_runs_missed_in_sleep_become_one_and_a_clock_set_back_repeats_none() {
    let (zone, start, woken) = (TimeZone::UTC, at("2027-01-01T08:10Z"), at("2027-01-09T12:25Z"));
    for (schedule, next) in [
        ("0 9 * * *", Some("2027-01-10T09:00Z")),
        ("every 2h", Some("2027-01-09T14:10Z")),
        ("30m", None),
    ] {
        let mut job = job(schedule, start, &zone);
        let clock = [woken, woken, woken - 1440 * MINUTE, start, woken];
        let fired = clock.map(|now| take_due(&mut job, now, &zone));
        assert_eq!(fired, [true, false, false, false, false], "{schedule}");
        assert_eq!((job.completed, next_run(&job, &zone)), (1, next.map(at)), "{schedule}");
    }
}

#[test]
fn a_pause_and_a_count_hold_a_job_back() {
    let zone = TimeZone::UTC;
    let runs = |mut job| (1..9).filter(|it| take_due(&mut job, it * MINUTE, &zone)).count();
    let each_minute = job("every 1m", 0, &zone);
    assert_eq!(runs(each_minute.clone()), 8);
    assert_eq!(runs(Job { repeat: Some(3), ..each_minute.clone() }), 3);
    assert_eq!(runs(Job { is_paused: true, ..each_minute }), 0);
}

#[test]
fn what_is_typed_is_read_as_meant_or_refused() {
    let (zone, now) = (TimeZone::posix("JST-9").unwrap(), at("2027-01-01T00:00Z"));
    let read = |text: &str| parse(text, now, &zone).map(|it| written(&it, &zone));
    for (text, meant) in [
        ("30m", "2027-01-01 09:30"),
        (" In 2 Hours ", "2027-01-01 11:00"),
        ("every 90 min", "every 90m"),
        ("Every hour", "every 1h"),
        ("every 2w", "every 14d"),
        ("0  9 * *\tmon-fri", "0 9 * * mon-fri"),
        ("5/15 * * * 7", "5/15 * * * 7"),
        ("0 0 29 2 *", "0 0 29 2 *"),
        ("2027-02-03T14:00", "2027-02-03 14:00"),
        ("2027-02-03T14:00:00.123456+00:00", "2027-02-03 23:00"),
    ] {
        assert_eq!(read(text).as_deref(), Ok(meant), "{text}");
    }
    let long = "1,".repeat(500) + "1 * * * *";
    for text in [
        "",
        "soon",
        "30",
        "0m",
        "-5m",
        "every",
        "every 0m",
        "every 1.5h",
        "99999999999999999999d",
        "* * * *",
        "* * * * * *",
        "61 * * * *",
        "*/0 * * * *",
        "@reboot",
        "2027-02-30",
        &long,
    ] {
        assert!(matches!(read(text), Err(Problem::ScheduleInvalid { .. })), "{text}");
    }
    assert_eq!(read("every 30s"), Err(Problem::IntervalNotInMinutes));
    assert_eq!(read("2026-12-31 23:00"), Err(Problem::ScheduleOver));
    assert_eq!(read("0 0 30 2 *"), Err(Problem::ScheduleOver));
}

proptest! {
    #![proptest_config(Config {
        rng_seed: RngSeed::Fixed(8),
        cases: 64,
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn any_text_is_refused_or_has_a_time_to_come(
        text in r"(every |in |@)?[0-9*/,L#W?a-zé：-]{0,6}( [0-9*/,L#W-]{1,3}){0,5}",
    ) {
        let (zone, now) = (TimeZone::posix(NEW_YORK).unwrap(), at("2027-01-01T00:00Z"));
        if let Ok(schedule) = parse(&text, now, &zone) {
            prop_assert!(next_run(&job(&text, now, &zone), &zone) > Some(now));
            if !matches!(schedule, Schedule::Once { .. }) {
                prop_assert_eq!(parse(&written(&schedule, &zone), now, &zone), Ok(schedule));
            }
        }
    }

    #[test]
    fn a_daily_job_runs_once_on_each_day_of_a_year(
        rule in prop::sample::select(vec![NEW_YORK, LORD_HOWE, HAVANA]),
        hour in 0..4,
        minute in 0..60,
    ) {
        let zone = TimeZone::posix(rule).unwrap();
        let eve = jiff::civil::date(2026, 12, 31);
        let noon = zone.to_timestamp(eve.at(12, 0, 0, 0)).unwrap().as_millisecond();
        let (mut job, mut day) = (job(&format!("{minute} {hour} * * *"), noon, &zone), eve);
        for _ in 0..365 {
            let due = next_run(&job, &zone).unwrap();
            prop_assert!(take_due(&mut job, due, &zone));
            day = day.tomorrow().unwrap();
            prop_assert_eq!(zone.to_datetime(Timestamp::from_millisecond(due).unwrap()).date(), day);
        }
    }
}

#[test]
fn a_schedule_may_be_written_in_words() {
    let zone = TimeZone::posix("JST-9").unwrap();
    // It is Wednesday there, at ten in the morning.
    let now = at("2027-01-06T01:00:00Z");
    let read =
        |text| parse(text, now, &zone).map(|it| hermes_automation::schedule::written(&it, &zone));
    for (text, meaning) in [
        ("every day at 8:30", "30 8 * * *"),
        ("Daily 7 PM", "0 19 * * *"),
        ("at 12am every day", "0 0 * * *"),
        ("every weekday at noon", "0 12 * * 1-5"),
        ("on weekends at 12:05pm", "5 12 * * 0,6"),
        ("every Fri, Tues and Sunday at 18:00", "0 18 * * 0,2,5"),
        ("mondays at 9", "0 9 * * 1"),
        ("every week on monday at 9", "0 9 * * 1"),
        ("every month on the 22nd at 9", "0 9 22 * *"),
        ("on the 1st of every month at 9", "0 9 1 * *"),
        ("today at 17:00", "2027-01-06 17:00"),
        ("tomorrow at 9", "2027-01-07 09:00"),
        ("at 9", "2027-01-07 09:00"),
        ("wednesday at 9", "2027-01-13 09:00"),
        ("every day", "every 1d"),
        ("2027-01-31 09:00", "2027-01-31 09:00"),
    ] {
        assert_eq!(read(text).as_deref(), Ok(meaning), "{text}");
    }
    for text in [
        "every day at 25:00",
        "every day at 13pm",
        "every day at 8:3",
        "every day at",
        "every 2 days at 9",
        "every other monday at 9",
        "every week at 9",
        "every month on the 32nd at 9",
        "monday and friday at 9",
        "today at 9",
    ] {
        assert!(read(text).is_err(), "{text}");
    }
}

#[test]
fn the_waits_of_a_run_begin_at_seconds_and_last_a_day() {
    use hermes_automation::retries::wait_after;
    use hermes_protocol::Problem;

    let waits = |problem: Problem, had_begun| {
        let all = (0..1000).map_while(|count| wait_after(&problem, had_begun, count));
        Vec::from_iter(all.map(|wait| wait.as_secs()))
    };
    let status = |code| Problem::ModelFailed { status: Some(code), detail: String::new() };
    let outage = waits(status(503), false);
    assert_eq!(outage[..3], [2, 4, 8]);
    assert!((86_400..90_000).contains(&outage.iter().sum::<u64>()));
    assert_eq!(waits(status(400), false).len(), 0);
    let cut = || Problem::StreamCut { detail: String::new() };
    assert_eq!((waits(cut(), false), waits(cut(), true).len()), (outage, 8));
}
