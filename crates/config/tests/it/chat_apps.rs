use hermes_config::Config;
use hermes_protocol::{Expected, Platform, Problem, Secret};

use crate::scratch::Scratch;

#[test]
fn variables_alone_set_an_app_up_and_a_star_lists_nobody() {
    let env = "TELEGRAM_BOT_TOKEN=1:abc\nTELEGRAM_ALLOWED_USERS=7, 8,*\nGATEWAY_ALLOWED_USERS=U1\n";
    let config = Scratch::empty().with_env(env).load();
    let telegram = config.chat_app(Platform::Telegram).unwrap().unwrap();
    assert_eq!(telegram.users, ["7", "8", "U1"]);
    assert_eq!((telegram.home, telegram.require_mention), (None, false));
    assert_eq!(config.chat_app(Platform::Slack), None);
}

#[test]
fn keys_are_read_in_all_three_places() {
    let yaml = "platforms:\n  slack:\n    token: ${T}\n    home_channel: {platform: slack, chat_id: C1}\n    extra: {allow_from: [U1]}\n  telegram: {enabled: false, token: x}\nslack: {allowed_channels: 'C2,C3', require_mention: false}\n";
    let config = Scratch::new(yaml).with_env("T=xoxb-1\n").load();
    let slack = config.chat_app(Platform::Slack).unwrap().unwrap();
    assert_eq!(slack.bot.token, Secret::new("xoxb-1"));
    assert_eq!((slack.users, slack.home), (vec!["U1".into()], Some("C1".into())));
    assert_eq!((slack.groups, slack.require_mention), (vec!["C2".into(), "C3".into()], false));
    assert_eq!(config.chat_app(Platform::Telegram), None);
    assert_eq!(config.ignored_keys(), [""; 0]);
}

#[test]
fn the_toolsets_of_a_chat_app_are_not_called_ignored() {
    let yaml = "platform_toolsets: {telegram: [todo], slack: [todo], discord: [todo]}";
    assert_eq!(Scratch::new(yaml).load().ignored_keys(), ["platform_toolsets.discord"]);
}

#[test]
fn a_bad_value_is_named_and_not_shown() {
    let config = Scratch::empty().with_env("TELEGRAM_BOT_TOKEN='1:a b/../c'\n").load();
    let invalid =
        Problem::InvalidValue { key: "TELEGRAM_BOT_TOKEN".into(), expected: Expected::Line };
    assert_eq!(config.chat_app(Platform::Telegram), Some(Err(invalid)));
}

#[test]
fn a_token_from_the_environment_is_a_secret_too() {
    let (scratch, token) = (Scratch::empty(), "xapp-1-A0123456789-fedcba9876543210");
    let environment = [("SLACK_APP_TOKEN".to_owned(), token.to_owned())];
    let config = Config::load_with_environment(&scratch.home, environment).unwrap();
    assert_eq!(config.secrets(), [Secret::new(token)]);
}

#[test]
fn only_listed_users_are_read_and_in_a_group_only_as_its_rules_allow() {
    use hermes_config::Ignored::{NoMention, UnlistedGroup, UnlistedUser};

    let config = Scratch::new("slack: {token: a, allow_from: U1, allowed_channels: C1}").load();
    let slack = config.chat_app(Platform::Slack).unwrap().unwrap();
    assert_eq!(slack.allows("U1", None, false), Ok(()));
    assert_eq!(slack.allows("U1", Some("C1"), true), Ok(()));
    assert_eq!(slack.allows("U2", None, true), Err(UnlistedUser));
    assert_eq!(slack.allows("U1", Some("C1"), false), Err(NoMention));
    assert_eq!(slack.allows("U1", Some("C2"), true), Err(UnlistedGroup));
}
