//! Slack's Web API, and Socket Mode for listening.

mod blocks;
mod envelopes;
mod socket;

use async_trait::async_trait;
use hermes_config::Bot;
use hermes_protocol::{LogError, Problem, Secret, shortened};
use serde_json::{Value, json};
use url::{Url, form_urlencoded};

use crate::http::Http;
use crate::{
    Account, Button, ButtonPress, ChatApp, ChatLocation, Inbox, PostedMessage, RemoteFile, Text,
    Upload, id_of,
};

const BASE_URL: &str = "https://slack.com/api";
/// Slack redirects some downloads here, to a signed address that needs no token.
const FILE_HOST: &str = "slack-files.com";
const MESSAGE_LIMIT: usize = 3000;
/// `chat.update` refuses a `text` of over 4,000 bytes. Ours is only for notifications, and escaping
/// can make a character five bytes long.
const NOTIFICATION_CHARACTERS: usize = 750;
const OUTAGE_ERRORS: [&str; 4] =
    ["fatal_error", "internal_error", "request_timeout", "service_unavailable"];
const TOKEN_ERRORS: [&str; 6] = [
    "not_authed",
    "invalid_auth",
    "account_inactive",
    "token_revoked",
    "token_expired",
    "not_allowed_token_type",
];

pub struct Slack {
    http: Http,
    base: String,
}

impl Slack {
    pub fn new(bot: &Bot) -> Result<Self, Problem> {
        let base = bot.base_url.as_deref().unwrap_or(BASE_URL).trim_end_matches('/').to_owned();
        Ok(Self { http: Http::new(bot)?, base })
    }

    /// Sends a form, which every method accepts; only some accept JSON.
    async fn request(&self, token: &Secret, method: &str, body: &Value) -> Result<Value, Problem> {
        let fields = body.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
        let fields = fields.map(|(name, it)| (name, id_of(it).unwrap_or_else(|| it.to_string())));
        let form = form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
        let request = |client: &reqwest::Client| {
            let request = client.post(format!("{}/{method}", self.base));
            let request = request.header("content-type", "application/x-www-form-urlencoded");
            request.bearer_auth(token.expose()).body(form.clone())
        };
        match self.http.send(request).await? {
            (_, answer) if answer["ok"].is_boolean() => Ok(answer),
            (status, _) => Err(self.http.failure(&format!("HTTP {status}"))),
        }
    }

    /// `variable` holds the token that was used.
    fn result(&self, answer: Value, variable: &str) -> Result<Value, Problem> {
        match (answer["error"].as_str().unwrap_or("no reason given"), answer["needed"].as_str()) {
            _ if answer["ok"] == true => Ok(answer),
            (error, _) if TOKEN_ERRORS.contains(&error) => Err(self.http.token_refused(variable)),
            (error, _) if OUTAGE_ERRORS.contains(&error) => Err(self.http.down(error)),
            (error, Some(scope)) => Err(self.http.failure(&format!("{error} ({scope})"))),
            (error, None) => Err(self.http.failure(error)),
        }
    }

    async fn call(&self, method: &str, body: Value) -> Result<Value, Problem> {
        self.result(self.request(&self.http.bot.token, method, &body).await?, "BOT_TOKEN")
    }

    /// If Slack refuses the styles, the text is sent plain.
    async fn write(
        &self,
        method: &str,
        mut body: Value,
        (text, buttons): (&Text, &[Button]),
    ) -> Result<Value, Problem> {
        body["text"] = blocks::escaped(&shortened(&text.words(), NOTIFICATION_CHARACTERS)).into();
        body["blocks"] = blocks::of(text, buttons);
        let answer = self.request(&self.http.bot.token, method, &body).await?;
        if answer["error"] != "invalid_blocks" {
            return self.result(answer, "BOT_TOKEN");
        }
        body["blocks"] = blocks::of(&Text::plain(&text.unstyled(MESSAGE_LIMIT)), buttons);
        self.call(method, body).await
    }

    /// Whether the token may go to this address, which came in a message or a redirect.
    fn is_slack_url(&self, url: &Url) -> bool {
        let is_official = url.domain().is_some_and(|name| name.ends_with(".slack.com"));
        let is_base = Url::parse(&self.base).is_ok_and(|base| url.origin() == base.origin());
        is_base || (url.scheme() == "https" && is_official)
    }
}

#[async_trait]
impl ChatApp for Slack {
    fn message_limit(&self) -> usize {
        MESSAGE_LIMIT
    }

    async fn account(&self) -> Result<Account, Problem> {
        let me = self.call("auth.test", json!({})).await?;
        let name = format!("@{}", id_of(&me["user"]).unwrap_or_default());
        Ok(Account { name, misses_group_messages: false })
    }

    async fn listen(&self, inbox: &Inbox<'_>) -> Result<(), Problem> {
        let bot = &self.http.bot;
        let unset = || Problem::VariableUnset { name: bot.platform.variable("APP_TOKEN") };
        let app_token = bot.app_token.as_ref().ok_or_else(unset)?;
        let me = self.call("auth.test", json!({})).await?;
        let opened = self.request(app_token, "apps.connections.open", &json!({})).await?;
        let opened = self.result(opened, "APP_TOKEN")?;
        socket::listen(&self.http, opened["url"].as_str().unwrap_or_default(), &me, inbox).await
    }

    async fn post(
        &self,
        to: &ChatLocation,
        text: &Text,
        buttons: &[Button],
    ) -> Result<PostedMessage, Problem> {
        // A preview would fetch an address that a model has made up, with whatever is in it.
        let body = json!({
            "channel": to.chat,
            "thread_ts": to.thread,
            "mrkdwn": false,
            "unfurl_links": false,
            "unfurl_media": false,
        });
        let answer = self.write("chat.postMessage", body, (text, buttons)).await?;
        let chat = id_of(&answer["channel"]).unwrap_or_else(|| to.chat.clone());
        Ok(PostedMessage { chat, id: id_of(&answer["ts"]).unwrap_or_default(), text: text.clone() })
    }

    async fn rewrite(&self, posted: &PostedMessage, text: &Text) -> Result<(), Problem> {
        let body = json!({"channel": posted.chat, "ts": posted.id, "parse": "none"});
        self.write("chat.update", body, (text, &[])).await.map(drop)
    }

    async fn upload(&self, to: &ChatLocation, file: &Upload) -> Result<(), Problem> {
        // A message may be sent to a user's id, but a file needs the conversation's.
        let mut channel = json!(to.chat);
        if to.chat.starts_with(['U', 'W']) {
            let opened = self.call("conversations.open", json!({"users": to.chat})).await?;
            channel = opened["channel"]["id"].clone();
        }
        let request = json!({"filename": file.name, "length": file.bytes.len()});
        let slot = self.call("files.getUploadURLExternal", request).await?;
        let url = slot["upload_url"].as_str().unwrap_or_default();
        let (status, _) = self.http.send(|it| it.post(url).body(file.bytes.clone())).await?;
        if !status.is_success() {
            return Err(self.http.failure(&format!("HTTP {status} for {}", file.name)));
        }
        let files = json!([{"id": slot["file_id"], "title": file.name}]);
        let body = json!({"files": files, "channel_id": channel, "thread_ts": to.thread});
        self.call("files.completeUploadExternal", body).await.map(drop)
    }

    async fn download(&self, file: &RemoteFile) -> Result<Vec<u8>, Problem> {
        let request = |url: &Url| {
            let request = self.http.client.get(url.clone());
            let is_file_host = url.scheme() == "https" && url.domain() == Some(FILE_HOST);
            match self.is_slack_url(url) {
                // Without `files:read`, Slack redirects to its sign-in page.
                true if url.query_pairs().any(|(name, _)| name == "redir") => {
                    Err(self.http.failure("missing_scope (files:read)"))
                }
                true => Ok(request.bearer_auth(self.http.bot.token.expose())),
                false if is_file_host => Ok(request),
                false => Err(self.http.failure(&format!("{} is not kept at Slack", file.name))),
            }
        };
        self.http.download(&file.handle, request).await
    }

    async fn thread_start(&self, at: &ChatLocation) -> Result<Option<String>, Problem> {
        let body = json!({"channel": at.chat, "ts": at.thread, "limit": 1});
        let thread = self.call("conversations.replies", body).await?;
        Ok(envelopes::whole_text(&thread["messages"][0]))
    }

    async fn acknowledge(&self, press: &ButtonPress, note: &str) {
        if !note.is_empty() {
            let ButtonPress { location: ChatLocation { chat, thread }, user, .. } = press;
            let text = blocks::escaped(note);
            let body = json!({"channel": chat, "thread_ts": thread, "user": user, "text": text});
            self.call("chat.postEphemeral", body).await.log_error("acknowledge a button");
        }
    }
}
