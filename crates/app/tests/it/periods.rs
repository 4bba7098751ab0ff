use hermes_app::periods_at;
use hermes_store::Periods;
use jiff::tz::TimeZone;

#[test]
fn days_and_months_begin_at_local_midnight() {
    let millis = |utc: &str| utc.parse::<jiff::Timestamp>().unwrap().as_millisecond();
    for (rule, now, day, month) in [
        ("JST-9", "2026-01-31T15:00:00Z", "2026-01-31T15:00:00Z", "2026-01-31T15:00:00Z"),
        ("JST-9", "2026-01-31T14:59:59Z", "2026-01-30T15:00:00Z", "2025-12-31T15:00:00Z"),
        // Clocks go from 00:00 to 01:00 on this day.
        (
            "CST5CDT,M3.2.0/0,M11.1.0/1",
            "2026-03-08T12:00:00Z",
            "2026-03-08T05:00:00Z",
            "2026-03-01T05:00:00Z",
        ),
        (
            "CST5CDT,M3.2.0/0,M11.1.0/1",
            "2026-03-09T12:00:00Z",
            "2026-03-09T04:00:00Z",
            "2026-03-01T05:00:00Z",
        ),
    ] {
        let zoned = now
            .parse::<jiff::Timestamp>()
            .unwrap()
            .to_zoned_datetime(TimeZone::posix(rule).unwrap());
        let expected = Periods { now: millis(now), day: millis(day), month: millis(month) };
        assert_eq!(periods_at(&zoned), expected, "{rule} {now}");
    }
}
