//! The keys of the gateway: its time zone, its webhooks and its chat apps.

use hermes_protocol::{Expected, Problem, Secret, check_target};

use super::kind::*;
use super::{Field, Key, Table};
use crate::yaml::Value;
use crate::{Result, invalid};

keys! {
    GATEWAY = Table::under(&[""]);

    /// For schedules, daily and monthly limits, and the model's date. Defaults to the system's
    TIME_ZONE: Option<String> = "timezone",
        Kind::custom(Expected::Text, time_zone).allowing("an IANA name, such as Asia/Tokyo");
    /// Listens for webhooks
    WEBHOOKS_ENABLED: bool = "platforms.webhook.enabled", SWITCH, default "false";
}

keys! {
    WEBHOOK = Table::under(&["platforms.webhook.extra"]);

    /// The address to listen on
    HOST: Option<String> = "host", TEXT, default "127.0.0.1";
    /// The port to listen on
    PORT: u32 = "port", Kind::custom(Expected::WholeNumber, in_range::<0, 65535>), default "8644";
    /// The secret of the routes that have none
    SHARED_SECRET: Option<String> = "secret", TEXT;
    /// Runs that each route or subscription starts in a minute. Further ones wait in the queue
    RATE_LIMIT: u32 = "rate_limit", RUN_COUNT, default "30";
    /// The largest delivery; at most 32 MiB
    MAX_BODY_BYTES: u32 = "max_body_bytes",
        Kind::custom(Expected::WholeNumber, in_range::<1, { 32 << 20 }>), default "1048576";
    /// The address of a proxy or tunnel in front of the listener
    PUBLIC_URL: Option<String> = "public_url", TEXT;
}

keys! {
    ROUTE = Table::under(&["platforms.webhook.extra.routes.NAME"]);

    /// What senders sign with, or send as their token
    ROUTE_SECRET: Option<String> = "secret", TEXT;
    /// The run's instructions. Placeholders are not filled here, so no secret gets into a prompt
    ROUTE_PROMPT: Option<String> = "prompt", TEXT.raw();
    /// The events that start a run
    ROUTE_EVENTS: Vec<String> = "events", NAMES, default "[]";
    /// Skills that the run is told to read
    ROUTE_SKILLS: Vec<String> = "skills", NAMES, default "[]";
    /// The only MCP servers that the run gets
    ROUTE_SERVERS: Vec<String> = "servers", NAMES, default "[]";
    /// The target that gets the result
    DELIVER: Option<String> = "deliver", Kind::custom(Expected::Text, target), default "log";
    /// The chat, for a target that names none
    DELIVER_CHAT: Option<String> = "deliver_extra.chat_id", TEXT;
    /// Sends the filled prompt itself, and asks no model
    DELIVER_ONLY: bool = "deliver_only", SWITCH, default "false";
    /// The most runs in a day
    ROUTE_DAILY_RUNS: u32 = "daily_runs", RUN_COUNT, default "100";
    /// A note for yourself
    ROUTE_DESCRIPTION: Option<String> = "description", TEXT.raw();
}

keys! {
    // Hermes Agent takes these keys in three places. The first that has a key wins.
    CHAT_APP = Table::under(&["platforms.APP.extra", "platforms.APP", "APP"]).skipping_blank();

    /// The app is on once there is a token, unless this is `false`
    APP_ENABLED: bool = "enabled", SWITCH, default "true";
    /// The bot's token
    BOT_TOKEN: Secret = "token",
        Kind::new(Expected::Line, token).allowing("letters, digits and any of `:_-.`");
    /// The ids of the only users whose messages are read
    ALLOWED_USERS: Vec<String> = "allow_from", NAMES;
    /// The only groups whose messages are read. Write it as `allowed_chats` for Telegram, and
    /// `allowed_channels` for Slack
    ALLOWED_GROUPS: Vec<String> = "GROUPS", NAMES;
    /// The chat id that is used when a target names only the app. It may be under `chat_id`
    HOME_CHANNEL: String = "home_channel",
        Kind::new(Expected::Text, |it| Some(it.word("chat_id").or(it.as_str())?.trim().into()));
    /// In a group, reads only what mentions the bot. Off by default for Telegram, and on for Slack
    REQUIRE_MENTION: bool = "require_mention", SWITCH;
    /// Another API address
    APP_BASE_URL: Option<String> = "base_url", URL;
}

const RUN_COUNT: Kind<u32> = Kind::custom(Expected::WholeNumber, in_range::<1, 1_000_000>);

fn in_range<const MIN: u32, const MAX: u32>(field: &Field) -> Result<u32> {
    match field.value.as_whole_number() {
        Some(number) if (MIN..=MAX).contains(&number) => Ok(number),
        Some(_) => Err(Problem::NumberOutOfRange { key: field.name.into(), least: MIN, most: MAX }),
        None => Err(invalid(field.name, Expected::WholeNumber)),
    }
}

fn time_zone(field: &Field) -> Result<Option<String>> {
    match field.text()? {
        Some(name) if jiff::tz::TimeZone::get(&name).is_err() => {
            Err(Problem::TimeZoneUnknown { name })
        }
        name => Ok(name),
    }
}

fn target(field: &Field) -> Result<Option<String>> {
    let target = field.text()?;
    target.as_deref().map_or(Ok(()), check_target).map(|()| target)
}

/// A token becomes part of an address or a header, so it must be plain.
fn token(value: &Value) -> Option<Secret> {
    let token = value.as_str()?.trim();
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b":_-.".contains(&byte);
    token.bytes().all(is_plain).then(|| Secret::new(token))
}
