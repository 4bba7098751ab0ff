//! Servers that are off for one chat.

use hermes_protocol::*;
use serde_json::json;

use crate::rig::Rig;

async fn rename(rig: &Rig, old: &str, new: &str) {
    let draft = Box::new(ServerDraft { name: new.into(), ..rig.app.servers.draft(old).unwrap() });
    rig.app.servers.save(&ServerInput::Form { draft }, Some(old)).unwrap();
    rig.app.servers.settled().await;
}

async fn call(rig: &Rig, chat: Option<&SessionId>, server: &str, tag: &str) -> SessionId {
    let mut events = rig.app.subscribe();
    let chat = rig.call_own(chat, &format!("mcp__{server}__free"), json!({"tag": tag})).await;
    loop {
        if let Event::Chat { event, .. } = events.recv().await.unwrap()
            && matches!(*event, ChatEvent::Ended { .. })
        {
            return chat;
        }
    }
}

#[tokio::test]
async fn a_chats_switch_follows_a_renamed_server() {
    let rig = Rig::new(json!({})).await;
    let chat = call(&rig, None, "s", "first").await;
    let switch = |change: fn(&mut Vec<String>)| {
        let mut options = rig.app.database.session(&chat).unwrap().options;
        change(&mut options.servers_off);
        rig.app.chats.set_options(Some(&chat), options).unwrap();
    };
    switch(|off| off.push("s".into()));
    rename(&rig, "s", "t").await;
    call(&rig, Some(&chat), "t", "off").await;
    call(&rig, None, "t", "other chat").await;

    switch(|off| off.retain(|it| it != "t"));
    rename(&rig, "t", "s").await;
    call(&rig, Some(&chat), "s", "on again").await;
    let tags: Vec<_> = rig.received().into_iter().map(|(_, tag)| tag).collect();
    assert_eq!(tags, ["first", "other chat", "on again"]);
    rig.app.shutdown().await;
}
