//! Schedules in words, such as `every day at 8:30`, `mondays and fridays at 6pm` or `tomorrow at 9`.

use hermes_protocol::Schedule;
use jiff::Timestamp;
use jiff::civil::Time;
use jiff::tz::TimeZone;

/// In the order of cron's numbers.
const WEEKDAYS: [&str; 7] =
    ["sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"];

/// `text` is in lower case. `None` unless it is some days and a time of day, in either order.
pub fn parse(text: &str, now: i64, zone: &TimeZone) -> Option<Schedule> {
    let text = text.replace(',', " ").replace(" am", "am").replace(" pm", "pm");
    let mut words: Vec<&str> = text.split_whitespace().collect();
    let at = words.iter().position(|word| *word == "at");
    let time = match at {
        Some(at) => time_of(words.get(at + 1)?),
        // With no "at", a bare number is no time: it may be a field of cron, or a day.
        None => words.last().filter(|word| word.parse::<u8>().is_err()).and_then(|it| time_of(it)),
    }?;
    words.drain(at.map_or(words.len() - 1..words.len(), |at| at..at + 2));
    let repeats = words.iter().any(|word| matches!(*word, "every" | "each" | "weekly"));
    words.retain(|word| {
        !matches!(*word, "every" | "each" | "weekly" | "week" | "on" | "the" | "and" | "of")
    });

    let cron = |day: &str, weekdays: &str| {
        let expression = format!("{} {} {day} * {weekdays}", time.minute(), time.hour());
        Some(Schedule::Cron { expression })
    };
    let today = Timestamp::from_millisecond(now).ok()?.to_zoned_datetime(zone.clone()).date();
    let mut coming =
        std::iter::successors(Some(today), |day| day.tomorrow().ok()).take(8).filter_map(|day| {
            let at = zone.to_timestamp(day.to_datetime(time)).ok()?.as_millisecond();
            Some((day.weekday().to_sunday_zero_offset() as usize, at))
        });
    let once = |found: Option<(usize, i64)>| found.map(|(_, at)| Schedule::Once { at });
    match (repeats, &words[..]) {
        (true, ["day" | "morning"]) | (_, ["daily" | "everyday"]) => cron("*", "*"),
        (true, ["weekday"]) | (_, ["weekdays"]) => cron("*", "1-5"),
        (true, ["weekend"]) | (_, ["weekends"]) => cron("*", "0,6"),
        (true, ["month", day] | [day, "month"]) | (_, ["monthly", day]) => {
            cron(&day_of_month(day)?.to_string(), "*")
        }
        (false, ["today"]) => once(coming.next()),
        (false, ["tomorrow"]) => once(coming.nth(1)),
        (false, []) if at.is_some() => once(coming.find(|(_, at)| *at > now)),
        (false, [day]) if !day.ends_with("days") => {
            let wanted = weekday_of(day)?;
            once(coming.find(|(weekday, at)| *weekday == wanted && *at > now))
        }
        (_, days)
            if !days.is_empty() && (repeats || days.iter().all(|it| it.ends_with("days"))) =>
        {
            let mut numbers = days.iter().map(|it| weekday_of(it)).collect::<Option<Vec<_>>>()?;
            numbers.sort_unstable();
            numbers.dedup();
            cron("*", &Vec::from_iter(numbers.iter().map(usize::to_string)).join(","))
        }
        _ => None,
    }
}

/// `8`, `8:30`, `20:15`, `8am`, `8:30pm`, `noon` or `midnight`.
fn time_of(word: &str) -> Option<Time> {
    let word = match word {
        "noon" => "12",
        "midnight" => "0",
        other => other,
    };
    let digits = word.strip_suffix("am").or(word.strip_suffix("pm")).unwrap_or(word);
    let (hour, minute) = digits.split_once(':').unwrap_or((digits, "00"));
    let hour = match (hour.parse::<i8>().ok()?, &word[digits.len()..]) {
        (hour, "") => hour,
        (hour @ 1..=12, "am") => hour % 12,
        (hour @ 1..=12, _) => hour % 12 + 12,
        _ => return None,
    };
    Time::new(hour, minute.parse().ok().filter(|_| minute.len() == 2)?, 0, 0).ok()
}

/// `mon`, `tues`, `friday` or `fridays`.
fn weekday_of(word: &str) -> Option<usize> {
    let word = word.strip_suffix("days").map_or(word, |_| &word[..word.len() - 1]);
    WEEKDAYS.iter().position(|name| word.len() >= 3 && name.starts_with(word))
}

/// `1`, `1st` or `22nd`.
fn day_of_month(word: &str) -> Option<u8> {
    let digits = ["st", "nd", "rd", "th"].iter().find_map(|it| word.strip_suffix(it));
    digits.unwrap_or(word).parse().ok().filter(|day| (1..=31).contains(day))
}
