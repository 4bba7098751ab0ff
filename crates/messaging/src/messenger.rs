//! Sending through a chat app: in pieces, in order, and no faster than it allows.

use std::collections::HashMap;
use std::sync::Arc;

use hermes_config::Bot;
use hermes_protocol::{Problem, on_one_line, shortened};
use parking_lot::Mutex;
use tokio::time::{Instant, sleep_until};

use crate::{Button, ChatApp, ChatLocation, PostedMessage, Text, Upload};

/// This many messages may go out at once, before the interval applies.
const BURST: u32 = 5;
/// The space kept free in a question, for the line that says how it was answered.
const OUTCOME_LENGTH: usize = 200;
const MAX_LABEL_CHARACTERS: usize = 60;

pub struct Messenger {
    pub bot: Bot,
    pub app: Box<dyn ChatApp>,
    /// For each chat, the time at which a full burst is allowed again. Only the holder of a chat's
    /// lock sends to it, which keeps messages in order.
    rate_limits: Mutex<HashMap<String, Arc<tokio::sync::Mutex<Instant>>>>,
}

impl Messenger {
    pub fn new(bot: &Bot) -> Result<Self, Problem> {
        Ok(Self { bot: bot.clone(), app: crate::client_for(bot)?, rate_limits: Mutex::default() })
    }

    pub async fn send(
        &self,
        to: &ChatLocation,
        text: &Text,
        files: &[Upload],
    ) -> Result<(), Problem> {
        self.send_rest(to, text, files, 0, &|_| {}).await
    }

    /// Each piece of the text is a part, and then each file. It skips the first `parts_sent`, and
    /// gives `on_sent` the new count after each further one.
    pub async fn send_rest(
        &self,
        to: &ChatLocation,
        text: &Text,
        files: &[Upload],
        parts_sent: u32,
        on_sent: &(dyn Fn(u32) + Sync),
    ) -> Result<(), Problem> {
        let mut rate_limit = self.rate_limit(to).lock_owned().await;
        let pieces = text.split(self.app.message_limit());
        for part in parts_sent as usize..pieces.len() + files.len() {
            self.wait_for_rate_limit(to, &mut rate_limit).await;
            match pieces.get(part) {
                Some(piece) => drop(self.app.post(to, piece, &[]).await?),
                None => self.app.upload(to, &files[part - pieces.len()]).await?,
            }
            on_sent(part as u32 + 1);
        }
        Ok(())
    }

    /// The buttons come only once all of the text has arrived.
    pub async fn ask(
        &self,
        to: &ChatLocation,
        text: &Text,
        buttons: &[Button],
    ) -> Result<PostedMessage, Problem> {
        let mut pieces = text.split(self.app.message_limit() - OUTCOME_LENGTH);
        let last = pieces.pop().ok_or(Problem::MessageEmpty)?;
        let fitted =
            |it: &Button| Button { label: short_label(&it.label), value: it.value.clone() };
        let buttons: Vec<Button> = buttons.iter().map(fitted).collect();
        let mut rate_limit = self.rate_limit(to).lock_owned().await;
        for piece in pieces {
            self.wait_for_rate_limit(to, &mut rate_limit).await;
            self.app.post(to, &piece, &[]).await?;
        }
        self.wait_for_rate_limit(to, &mut rate_limit).await;
        self.app.post(to, &last, &buttons).await
    }

    /// Puts `outcome` in the place of a question's buttons.
    pub async fn settle(&self, question: &PostedMessage, outcome: &str) -> Result<(), Problem> {
        let text = question.text.clone().line("→ ").bold(&short_label(outcome));
        self.app.rewrite(question, &text).await
    }

    fn rate_limit(&self, to: &ChatLocation) -> Arc<tokio::sync::Mutex<Instant>> {
        let unused = || Arc::new(Instant::now().into());
        self.rate_limits.lock().entry(to.chat.clone()).or_insert_with(unused).clone()
    }

    async fn wait_for_rate_limit(&self, to: &ChatLocation, refilled_at: &mut Instant) {
        let interval = self.app.send_interval(to);
        *refilled_at = Instant::now().max(*refilled_at) + interval;
        if let Some(free_at) = refilled_at.checked_sub(interval * BURST) {
            sleep_until(free_at).await;
        }
    }
}

fn short_label(label: &str) -> String {
    let label = shortened(&on_one_line(label), MAX_LABEL_CHARACTERS);
    if label.is_empty() { "…".to_owned() } else { label }
}
