//! Telegram's Bot API, by long polling.

mod updates;

use std::sync::atomic::{AtomicI64, Ordering};
use std::time::Duration;

use async_trait::async_trait;
use hermes_config::Bot;
use hermes_protocol::{LogError, Problem};
use reqwest::multipart::{Form, Part};
use reqwest::{RequestBuilder, StatusCode};
use serde_json::{Value, json};

use crate::http::Http;
use crate::{
    Account, Button, ButtonPress, ChatApp, ChatLocation, InboundEvent, Inbox, PostedMessage,
    RemoteFile, Run, SEND_INTERVAL, Text, Upload, id_of,
};

/// The token is appended to this without a slash.
const BASE_URL: &str = "https://api.telegram.org/bot";
const POLL_SECONDS: u32 = 50;
const GROUP_INTERVAL: Duration = Duration::from_secs(3);
/// The parts of an album come as separate messages, and nothing marks the last.
const ALBUM_PAUSE: Duration = Duration::from_secs(1);
const MESSAGE_LIMIT: usize = 4096;

pub struct Telegram {
    http: Http,
    /// The base URL without its final `/bot`.
    root: String,
    /// The first update that has not been passed on.
    offset: AtomicI64,
}

impl Telegram {
    pub fn new(bot: &Bot) -> Result<Self, Problem> {
        let base = bot.base_url.as_deref().unwrap_or(BASE_URL).trim_end_matches('/');
        let root = base.strip_suffix("/bot").unwrap_or(base).to_owned();
        Ok(Self { http: Http::new(bot)?, root, offset: AtomicI64::new(0) })
    }

    async fn request(
        &self,
        method: &str,
        fill: impl Fn(RequestBuilder) -> RequestBuilder,
    ) -> Result<(StatusCode, Value), Problem> {
        let url = format!("{}/bot{}/{method}", self.root, self.http.bot.token.expose());
        self.http.send(|client| fill(client.post(&url))).await
    }

    fn result(&self, (status, mut body): (StatusCode, Value)) -> Result<Value, Problem> {
        match (status.as_u16(), body["description"].as_str()) {
            _ if body["ok"] == true => Ok(body["result"].take()),
            // A token of the wrong shape gets the 404.
            (401 | 404, Some(_)) => Err(self.http.token_refused("BOT_TOKEN")),
            (_, Some(description)) => Err(self.http.failure(description)),
            (_, None) => Err(self.http.failure(&format!("HTTP {status}"))),
        }
    }

    async fn call(&self, method: &str, body: Value) -> Result<Value, Problem> {
        self.result(self.request(method, |request| request.json(&body)).await?)
    }

    /// If Telegram refuses the styles, as for a link that it finds invalid, the text is sent plain.
    async fn write(&self, method: &str, body: Value, text: &Text) -> Result<Value, Problem> {
        let mut plain = body;
        // A preview would fetch an address that a model has made up, with whatever is in it.
        plain["link_preview_options"] = json!({"is_disabled": true});
        let mut styled = plain.clone();
        styled["text"] = text.runs().iter().map(html).collect::<String>().into();
        styled["parse_mode"] = "HTML".into();
        match self.request(method, |request| request.json(&styled)).await? {
            (StatusCode::BAD_REQUEST, _) => {
                plain["text"] = text.unstyled(MESSAGE_LIMIT).into();
                self.call(method, plain).await
            }
            answer => self.result(answer),
        }
    }

    /// The next updates. It asks again while an album still grows, and confirms none meanwhile.
    async fn poll(&self, timeout: u32) -> Result<Vec<Value>, Problem> {
        let request = json!({
            "offset": self.offset.load(Ordering::Relaxed),
            "timeout": timeout,
            "allowed_updates": ["message", "callback_query"],
        });
        let mut known_parts = 0;
        loop {
            let answer = self.call("getUpdates", request.clone()).await?;
            let updates: Vec<Value> = serde_json::from_value(answer).unwrap_or_default();
            let parts = updates.iter().filter_map(updates::album_of).count();
            if parts <= known_parts {
                return Ok(updates);
            }
            known_parts = parts;
            tokio::time::sleep(ALBUM_PAUSE).await;
        }
    }

    async fn send_file(
        &self,
        (method, field): (&str, &'static str),
        to: &ChatLocation,
        file: &Upload,
    ) -> Result<(StatusCode, Value), Problem> {
        let fill = |request: RequestBuilder| {
            let part = Part::bytes(file.bytes.clone()).file_name(file.name.clone());
            let mut form = Form::new().text("chat_id", to.chat.clone());
            if let Some(thread) = &to.thread {
                form = form.text("message_thread_id", thread.clone());
            }
            request.multipart(form.part(field, part))
        };
        self.request(method, fill).await
    }
}

#[async_trait]
impl ChatApp for Telegram {
    fn message_limit(&self) -> usize {
        MESSAGE_LIMIT
    }

    fn send_interval(&self, to: &ChatLocation) -> Duration {
        if to.chat.starts_with('-') { GROUP_INTERVAL } else { SEND_INTERVAL }
    }

    async fn account(&self) -> Result<Account, Problem> {
        let me = self.call("getMe", json!({})).await?;
        let misses_group_messages = me["can_read_all_group_messages"] != true;
        Ok(Account { name: name_of(&me), misses_group_messages })
    }

    async fn listen(&self, inbox: &Inbox<'_>) -> Result<(), Problem> {
        let me = self.call("getMe", json!({})).await?;
        let mut bot_name = Some(name_of(&me));
        loop {
            // The first poll returns at once, and shows whether another program has this bot.
            let updates = self.poll(if bot_name.is_some() { 0 } else { POLL_SECONDS }).await?;
            if let Some(bot_name) = bot_name.take() {
                inbox(InboundEvent::Connected { bot_name })?;
            }
            updates::to_events(&updates, &me).into_iter().try_for_each(inbox)?;
            if let Some(id) = updates.iter().filter_map(|it| it["update_id"].as_i64()).next_back() {
                self.offset.store(id.saturating_add(1), Ordering::Relaxed);
            }
        }
    }

    async fn post(
        &self,
        to: &ChatLocation,
        text: &Text,
        buttons: &[Button],
    ) -> Result<PostedMessage, Problem> {
        let mut body = addressed(to);
        if !buttons.is_empty() {
            let row = |it: &Button| json!([{"text": it.label, "callback_data": it.value}]);
            let rows: Vec<Value> = buttons.iter().map(row).collect();
            body["reply_markup"] = json!({"inline_keyboard": rows});
        }
        let message = self.write("sendMessage", body, text).await?;
        let id = id_of(&message["message_id"]).unwrap_or_default();
        Ok(PostedMessage { chat: to.chat.clone(), id, text: text.clone() })
    }

    async fn rewrite(&self, posted: &PostedMessage, text: &Text) -> Result<(), Problem> {
        let body = json!({"chat_id": posted.chat, "message_id": posted.id.parse::<i64>().ok()});
        self.write("editMessageText", body, text).await.map(drop)
    }

    async fn upload(&self, to: &ChatLocation, file: &Upload) -> Result<(), Problem> {
        if file.is_picture {
            // One that is too large or too long for a photo goes as a file.
            match self.send_file(("sendPhoto", "photo"), to, file).await? {
                (StatusCode::BAD_REQUEST | StatusCode::PAYLOAD_TOO_LARGE, _) => {}
                answer => return self.result(answer).map(drop),
            }
        }
        self.result(self.send_file(("sendDocument", "document"), to, file).await?).map(drop)
    }

    async fn download(&self, file: &RemoteFile) -> Result<Vec<u8>, Problem> {
        let found = self.call("getFile", json!({"file_id": file.handle})).await?;
        let path = found["file_path"].as_str().unwrap_or_default();
        let url = format!("{}/file/bot{}/{path}", self.root, self.http.bot.token.expose());
        self.http.download(&url, |url| Ok(self.http.client.get(url.clone()))).await
    }

    async fn acknowledge(&self, press: &ButtonPress, note: &str) {
        let body = json!({"callback_query_id": press.id, "text": note});
        self.call("answerCallbackQuery", body).await.log_error("acknowledge a button");
    }

    async fn show_typing(&self, at: &ChatLocation) {
        let mut body = addressed(at);
        body["action"] = "typing".into();
        self.call("sendChatAction", body).await.log_error("show the typing sign");
    }
}

fn name_of(me: &Value) -> String {
    format!("@{}", me["username"].as_str().unwrap_or_default())
}

fn addressed(to: &ChatLocation) -> Value {
    let mut body = json!({"chat_id": to.chat});
    if let Some(thread) = to.thread.as_ref().and_then(|it| it.parse::<i64>().ok()) {
        body["message_thread_id"] = thread.into();
    }
    body
}

fn html(Run { text, style }: &Run) -> String {
    let mut html = escaped(text);
    // Code can be inside no other style.
    let tags = match (style.block, style.code && style.link.is_none()) {
        (true, _) => vec!["pre"],
        (_, true) => vec!["code"],
        _ => [(style.bold, "b"), (style.italic, "i"), (style.struck, "s")]
            .into_iter()
            .filter_map(|(is_on, tag)| is_on.then_some(tag))
            .collect(),
    };
    for tag in tags {
        html = format!("<{tag}>{html}</{tag}>");
    }
    match &style.link {
        Some(address) => format!("<a href=\"{}\">{html}</a>", escaped(address)),
        None => html,
    }
}

fn escaped(text: &str) -> String {
    html_escape::encode_double_quoted_attribute(text).into_owned()
}
