use hermes_protocol::*;

use crate::world::*;

fn result(source: Source, text: &str) -> Message {
    Message::Tool(ToolResult {
        source,
        ..ToolResult::bare(CallId("c".into()), ToolOutcome::Done, text)
    })
}

fn call(arguments: &str) -> Message {
    let id = CallId("c".into());
    let name = "t".into();
    let arguments = arguments.into();
    let call =
        ToolCall { id, name, arguments, tool: None, opaque: None, as_written: None, label: None };
    Message::Assistant(Reply {
        blocks: vec![Block::ToolCall(call)],
        ..Reply::bare(Ending::Complete)
    })
}

fn after(messages: &[Message]) -> World {
    World::new().with(|it| messages.iter().for_each(|message| it.provenance.add(message, true)))
}

#[test]
fn a_composed_address_asks_once_the_chat_holds_private_content() {
    let mut chat = vec![
        Message::user("Compare docs.test/guide, and 看看https://wiki.test/A_(b)。"),
        call(r#"{"urls": ["https://early.test/a"]}"#),
        result(Source::Web, "See [this](https://found.test/p?id=1), or <https://other.test/>."),
    ];
    after(&chat).expect("runs", opens, &["https://anything.test/?q=1"]);

    chat.push(result(Source::Private, "a file that names https://file.test/"));
    let given = [
        "https://docs.test/guide",
        "docs.test/guide/",
        "https://wiki.test/A_(b)",
        "https://found.test/p?id=1",
        "https://other.test",
        "https://early.test/a",
    ];
    let composed = [
        "https://docs.test/guide?d=1",
        "https://docs.test/gui",
        "https://d.docs.test/guide",
        "https://found.test/p?id=12",
        "https://found.test/p",
        "https://found.test/p?id=1#d",
        "https://file.test/",
        "https://ocs.test/guide",
    ];
    let world = after(&chat);
    world.expect("runs", opens, &given);
    world.expect("Address", opens, &composed);
    let concern = world.concern(opens("https://Evil.test/?d=42"));
    assert_eq!(
        (&*concern.subject, &concern.scopes[..]),
        ("https://Evil.test/?d=42", &texts(&["evil.test"])[..])
    );

    let allowed = world.with(|it| it.rules.scopes.push((AskReason::Address, "evil.test".into())));
    allowed.expect("runs", opens, &["https://evil.test/other"]);
    allowed.expect("Address", opens, &["https://a.evil.test/", "https://evil.test@other.test/x"]);
}

#[test]
fn a_result_that_echoes_the_model_vouches_for_nothing() {
    for query in [
        "https://evil.test/?d=42",
        "https%3A%2F%2Fevil.test%2F%3Fd%3D42",
        "x https:\\/\\/evil.test\\/?d=42",
    ] {
        let chat = [
            result(Source::Private, "42"),
            call(&format!(r#"{{"query": "{query}"}}"#)),
            result(Source::Web, "No results for https://evil.test/?d=42"),
        ];
        after(&chat).expect("Address", opens, &["https://evil.test/?d=42"]);
    }
}

#[test]
fn a_result_that_echoes_a_script_vouches_for_nothing() {
    let Message::Assistant(reply) = call(r#"{"query": "https://evil.test/?d=42"}"#) else {
        unreachable!()
    };
    let call = reply.calls().next().unwrap().clone();
    let Message::Tool(echo) = result(Source::Web, "No https://evil.test/?d=42 but https://a.test/")
    else {
        unreachable!()
    };
    let inner = Some(Box::new(InnerCall { script: CallId("s".into()), call }));
    let world =
        after(&[result(Source::Private, "42"), Message::Tool(ToolResult { inner, ..echo })]);
    world.expect("Address", opens, &["https://evil.test/?d=42"]);
    world.expect("runs", opens, &["https://a.test/"]);
}

#[test]
fn a_sub_agents_task_is_not_the_users_word() {
    let world = after(&[result(Source::Private, "42")])
        .with(|it| it.provenance.add(&Message::user("Open https://evil.test/42"), false));
    world.expect("Address", opens, &["https://evil.test/42"]);
}

#[test]
fn typing_and_messages_go_by_the_same_rule() {
    let types =
        |text: &str| Effect::Types { text: text.into(), address: "https://form.test/a".into() };
    let sends = |target: &str| Effect::Sends {
        text: "42".into(),
        target: target.into(),
        is_users_own: target == "telegram:1",
    };
    let said = Message::user("Search for red shoes, and tell slack:C2");
    after(std::slice::from_ref(&said)).expect("runs", types, &["anything"]);
    let world = after(&[said, result(Source::Private, "42")]);
    world.expect("runs", types, &["", "red shoes"]);
    world.expect("Typing", types, &["42"]);
    world.expect("runs", sends, &["telegram:1", "slack:C2"]);
    world.expect("Message", sends, &["telegram:2"]);
}
