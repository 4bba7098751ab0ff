use std::collections::HashSet;

use hermes_protocol::{
    Attachment, AttachmentContent, Block, CallId, Ending, Message, MessageId, Note, Reply,
    SavedMessage, SearchHit, SessionId, ToolCall, ToolOutcome, ToolResult,
};
use hermes_store::Store;
use rusqlite::Connection;
use tempfile::tempdir;

use crate::{open, options};

pub fn chat(store: &Store, messages: impl IntoIterator<Item = Message>) -> SessionId {
    let id = store.create_session("a chat", &options()).unwrap().id;
    let saved = |message| SavedMessage { id: MessageId(0), created_at: 0, message };
    store.copy_messages(&id, &messages.into_iter().map(saved).collect::<Vec<_>>()).unwrap();
    id
}

fn marked(hit: &SearchHit) -> String {
    let part = |it: &hermes_protocol::SnippetPart| match it.is_match {
        true => format!("[{}]", it.text),
        false => it.text.clone(),
    };
    hit.snippet.iter().map(part).collect()
}

pub fn found(store: &Store, query: &str) -> Vec<String> {
    let mut hits = store.search(query, None, 100).unwrap().hits;
    hits.sort_by_key(|hit| hit.message);
    hits.iter().map(marked).collect()
}

#[test]
fn queries_find_what_a_person_means_and_mark_it_in_the_original_text() {
    let home = tempdir().unwrap();
    let store = open(home.path()).unwrap();
    let texts = [
        "Docker deployment",
        "deployment of\n\tdocker",
        "Kubernetes™",
        "python and java",
        "python alone",
        "foo-bar in C++, a.b/c; it's NOT done",
        "用docker部署",
        "環境設定を変更",
        "Café nai\u{308}ve ΟΔΟΣ",
        "ＡＰＩ２ ｶﾞｲﾄﾞ",
        "서울에서 हिन्दी",
    ];
    chat(&store, texts.map(Message::user));
    let cases: &[(&str, &[&str])] = &[
        ("docker deployment", &["[Docker] [deployment]", "[deployment] of [docker]"]),
        ("\"docker deployment\"", &["[Docker deployment]"]),
        ("“of dock”*", &["deployment [of docker]"]),
        ("alone OR kubernetes", &["[Kubernetes]™", "python [alone]"]),
        ("python NOT java", &["[python] alone"]),
        ("python AND NOT java", &["[python] alone"]),
        ("python and", &["[python] [and] java"]),
        ("deploy", &[]),
        ("deploy* NOT of", &["Docker [deployment]"]),
        ("foo-bar", &["[foo-bar] in C++, a.b/c; it's NOT done"]),
        ("C++", &["foo-bar in [C]++, a.b/[c]; it's NOT done"]),
        ("a.b/c it's", &["foo-bar in C++, [a.b/c]; [it's] NOT done"]),
        ("NOT", &["foo-bar in C++, a.b/c; it's [NOT] done"]),
        ("\"", &[]),
        ("\"alone", &["python [alone]"]),
        ("said:python", &[]),
        ("部署", &["用docker[部署]"]),
        ("docker NOT deployment", &["用[docker]部署"]),
        ("用docker部", &["[用docker部]署"]),
        ("署", &["用docker部[署]"]),
        ("設定", &["環境[設定]を変更"]),
        ("定", &["環境設[定]を変更"]),
        ("境設定を", &["環[境設定を]変更"]),
        ("設変", &[]),
        ("cafe naïve οδος", &["[Café] [nai\u{308}ve] [ΟΔΟΣ]"]),
        ("api2\u{3000}ガイド", &["[ＡＰＩ２] [ｶﾞｲﾄﾞ]"]),
        ("カイト", &[]),
        ("ｊａｖａ", &["python and [java]"]),
        ("서울 हिन्दी", &["[서울]에서 [हिन्दी]"]),
    ];
    for (query, expected) in cases {
        assert_eq!(found(&store, query), *expected, "{query}");
    }

    let filler = "lorem ipsum ".repeat(40);
    chat(&store, [Message::user(format!("red {filler} red \u{1b}green {filler}"))]);
    let [line] = &found(&store, "red green")[..] else { panic!("one hit") };
    assert!(line.starts_with("…lorem") && line.ends_with('…') && line.len() < 220, "{line}");
    assert!(line.contains("[red] [green]"), "{line}");
}

#[test]
fn no_input_is_an_error_and_any_part_of_a_message_finds_and_marks_it() {
    let home = tempdir().unwrap();
    let store = open(home.path()).unwrap();
    let pieces = "\" \" * ( ) : ^ - + { } , ' \\ \0 “ ” OR AND NOT NEAR said a bc 部 署 が ｶ ﾞ \u{301} é ½ ㍿ ﷺ İ 👩‍👧 ᄒ ᅡ";
    let pieces: Vec<&str> = pieces.split(' ').chain([" "; 12]).collect();
    let mut random = fastrand::Rng::with_seed(6);
    let mut text = |most: usize| -> String {
        (0..random.usize(..most)).map(|_| pieces[random.usize(..pieces.len())]).collect()
    };
    chat(&store, (0..40).map(|_| Message::user(text(30))).collect::<Vec<_>>());
    let long = ["a OR ", "a NOT ", "a ", "(", "ﷺ"].map(|piece| piece.repeat(5000));
    let mut hits = 0;
    for query in (0..1000).map(|_| text(8)).chain(long) {
        for hit in store.search(&query, None, 2).unwrap().hits {
            assert!(hit.snippet.iter().any(|part| part.is_match), "{query:?}: {hit:?}");
            hits += 1;
        }
    }
    assert!(hits > 200, "{hits}");

    let sentence: Vec<char> = "我们明天部署新的サーバーです".chars().collect();
    let id = chat(&store, [Message::user(String::from_iter(&sentence))]);
    for start in 0..sentence.len() {
        for end in start + 1..=sentence.len() {
            let part = String::from_iter(&sentence[start..end]);
            let hits = store.search(&part, None, 100).unwrap().hits;
            let hit = hits.iter().find(|hit| hit.session == id).expect(&part);
            assert!(marked(hit).contains(&format!("[{part}]")), "{part}: {}", marked(hit));
        }
    }
}

fn a_bit_of_everything() -> Vec<Message> {
    let call = |id: &str, name: &str, arguments: &str| {
        let id = CallId(id.into());
        let name = name.into();
        let arguments = arguments.into();
        Block::ToolCall(ToolCall {
            id,
            name,
            arguments,
            tool: None,
            opaque: None,
            as_written: None,
            label: None,
        })
    };
    let result = |id: &str, text: String| {
        Message::Tool(ToolResult::bare(CallId(id.into()), ToolOutcome::Done, text))
    };
    let attachment = Attachment {
        name: "filename.txt".into(),
        location: "/somewhere".into(),
        content: AttachmentContent::Text { text: "filetext".into() },
        warnings: Vec::new(),
    };
    let blocks = vec![
        Block::Reasoning { text: "thought".into() },
        Block::Text { text: "answer".into() },
        call("1", "session_search", r#"{"query": "sought"}"#),
        call("2", "write", r#"{"text": "first\nargument"}"#),
    ];
    let session = SessionId("x".into());
    let prompt = "task".into();
    let text = "report".into();
    vec![
        Message::User { blocks: vec![Block::Attachment(attachment)] },
        Message::Assistant(Reply { blocks, ..Reply::bare(Ending::Complete) }),
        result("2", format!("result {} beyond", "filler ".repeat(5000))),
        result("1", "echo".into()),
        Message::Note {
            note: Note::Summary { text: "summary".into(), kept: 0, skills: Vec::new() },
        },
        Message::Note {
            note: Note::Background { session, prompt, text, ending: Ending::Complete },
        },
        Message::user("undone"),
    ]
}

#[test]
fn the_same_is_indexed_as_messages_come_and_when_an_older_database_is_opened() {
    let home = tempdir().unwrap();
    let store = open(home.path()).unwrap();
    let id = chat(&store, a_bit_of_everything());
    let last = store.transcript(&id).unwrap().pop().unwrap();
    store.undo_from(&id, last.id).unwrap();

    let old_home = tempdir().unwrap();
    let old = Connection::open(old_home.path().join("state.db")).unwrap();
    old.execute_batch(concat!(
        include_str!("../../src/migrations/001_chats.sql"),
        include_str!("../../src/migrations/002_bookings.sql"),
        include_str!("../../src/migrations/003_history.sql"),
        "PRAGMA application_id = 0x48726d73; PRAGMA user_version = 3;"
    ))
    .unwrap();
    old.execute("ATTACH ?1 AS new", [store.path().to_str().unwrap()]).unwrap();
    old.execute_batch(
        "INSERT INTO main.sessions
         SELECT id, conversation_id, budget_id, title, folder, model, effort, usage, draft,
                created_at, updated_at, pinned, goal, is_named FROM new.sessions;
         INSERT INTO main.messages SELECT id, session_id, role, body, created_at, undone
         FROM new.messages;
         INSERT INTO main.messages (session_id, role, body, created_at)
         SELECT id, 'user', '{damaged', 0 FROM main.sessions",
    )
    .unwrap();
    drop(old);

    for store in [store, open(old_home.path()).unwrap()] {
        let indexed = "filename filetext answer argument result summary task report";
        let all = format!("{indexed} thought sought echo beyond undone");
        let hit: Vec<_> = all.split(' ').filter(|word| found(&store, word).len() == 1).collect();
        assert_eq!(hit.join(" "), indexed);
    }
}

#[test]
fn pages_reach_each_hit_once_while_messages_come_and_the_best_of_the_newest_are_first() {
    let home = tempdir().unwrap();
    let store = open(home.path()).unwrap();
    let oldest = chat(&store, [Message::user("common common common")]);
    let text = |n: usize| match n {
        1500 => "common common".to_owned(),
        _ => format!("common {}{}", "common ".repeat(n % 3), "word ".repeat(5 + n % 7)),
    };
    let id = chat(&store, (0..2100).map(|n| Message::user(text(n))));

    let mut seen = Vec::new();
    let mut cursor = None;
    loop {
        let page = store.search("common", cursor.as_deref(), 170).unwrap();
        seen.extend(page.hits);
        store.append(&id, Message::user("common later ".repeat(1000))).unwrap();
        cursor = page.next;
        if cursor.is_none() {
            break;
        }
    }
    let distinct: HashSet<_> = seen.iter().map(|hit| hit.message).collect();
    assert_eq!((seen.len(), distinct.len()), (2101, 2101));
    assert_eq!(marked(&seen[0]), "[common] [common]");
    assert_eq!(seen[2000].session, oldest);
    assert!(store.search("common", Some("no cursor"), 1).is_err());

    let groups = store.search_by_chat("common", 5, 3, &HashSet::new()).unwrap();
    let shape: Vec<_> = groups.iter().map(|hits| (&hits[0].session, hits.len())).collect();
    assert_eq!(shape, [(&id, 3), (&oldest, 1)]);
}

#[test]
fn a_rare_word_outranks_a_common_one_and_what_was_said_outranks_a_result() {
    let home = tempdir().unwrap();
    let store = open(home.path()).unwrap();
    let result = ToolResult::bare(CallId("call".into()), ToolOutcome::Done, "zebra result");
    let first = [Message::user("zebra spoken"), Message::Tool(result)];
    // More than are sampled of a word, and inside longer words, where it does not count.
    let others = (0..700).map(|_| Message::user("horse zebras"));
    chat(&store, first.into_iter().chain(others).chain([Message::user("horse horse")]));

    let best: Vec<_> = store.search("horse OR zebra", None, 4).unwrap().hits;
    assert_eq!(
        best.iter().map(marked).collect::<Vec<_>>(),
        ["[zebra] spoken", "[zebra] result", "[horse] [horse]", "[horse] zebras"]
    );
}

#[test]
fn pruning_spares_chats_that_are_recent_pinned_or_running() {
    let home = tempdir().unwrap();
    let store = open(home.path()).unwrap();
    let [idle, pinned, running] = [0; 3].map(|_| store.create_session("x", &options()).unwrap());
    assert_eq!(store.idle_since(idle.updated_at).unwrap(), []);
    let all = store.idle_since(i64::MAX).unwrap();
    assert_eq!(all.len(), 3);

    store.set_pinned(&pinned.id, true).unwrap();
    let _turn = store.lock(&running.id).unwrap();
    assert_eq!(store.idle_since(i64::MAX).unwrap(), std::slice::from_ref(&idle.id));
    assert_eq!(store.prune_sessions(&all, |_| Ok(())).unwrap(), [idle]);
    assert_eq!(store.prune_sessions(&all, |_| Ok(())).unwrap(), []);
}

#[test]
fn a_hit_in_a_reply_is_plain_words() {
    let home = tempdir().unwrap();
    let store = open(home.path()).unwrap();
    let text = "## Tides\n\n- **High** water, by [the table](https://brest.test) of `a_b`\n\n| x |\n|---|\n| y |";
    let blocks = vec![Block::Text { text: text.into() }];
    chat(&store, [Message::Assistant(Reply { blocks, ..Reply::bare(Ending::Complete) })]);
    assert_eq!(found(&store, "water"), ["Tides High [water], by the table of a_b x y"]);
    assert!(found(&store, "brest")[0].contains("https://[brest].test"));
}
