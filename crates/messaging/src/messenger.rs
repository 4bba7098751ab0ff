//! Sending through a chat app: in pieces, in order, and no faster than it allows.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use hermes_config::{Bot, Platform};
use hermes_protocol::{Problem, on_one_line, shortened};
use parking_lot::Mutex;
use tokio::time::{Instant, sleep_until};

use crate::slack::Slack;
use crate::telegram::Telegram;
use crate::{Button, ChatApp, Posted, Spot, Text, Upload};

/// Both apps ask for one message a second in a chat, and let short bursts pass.
const INTERVAL: Duration = Duration::from_secs(1);
const TELEGRAM_GROUP_INTERVAL: Duration = Duration::from_secs(3);
const BURST: u32 = 5;
/// Kept free in a question, for the line that says how it was answered.
const OUTCOME_ROOM: usize = 200;
const LABEL_CHARACTERS: usize = 60;

pub struct Messenger {
    pub bot: Bot,
    pub app: Box<dyn ChatApp>,
    /// By chat: when its allowance is whole again. Whoever holds the lock has the floor.
    paces: Mutex<HashMap<String, Arc<tokio::sync::Mutex<Instant>>>>,
}

impl Messenger {
    pub fn new(bot: &Bot) -> Result<Self, Problem> {
        let app: Box<dyn ChatApp> = match bot.platform {
            Platform::Telegram => Box::new(Telegram::new(bot)?),
            Platform::Slack => Box::new(Slack::new(bot)?),
        };
        Ok(Self { bot: bot.clone(), app, paces: Mutex::default() })
    }

    pub async fn send(&self, to: &Spot, text: &Text, files: &[Upload]) -> Result<(), Problem> {
        let pace = self.pace(to);
        let mut pace = pace.lock().await;
        for piece in text.split(self.app.message_limit()) {
            self.wait_turn(to, &mut pace).await;
            self.app.post(to, &piece, &[]).await?;
        }
        for file in files {
            self.wait_turn(to, &mut pace).await;
            self.app.upload(to, file).await?;
        }
        Ok(())
    }

    /// The buttons come only once all of the text has arrived.
    pub async fn ask(&self, to: &Spot, text: &Text, buttons: &[Button]) -> Result<Posted, Problem> {
        let mut pieces = text.split(self.app.message_limit() - OUTCOME_ROOM);
        let last = pieces.pop().ok_or(Problem::MessageEmpty)?;
        let fitted =
            |it: &Button| Button { label: short_label(&it.label), value: it.value.clone() };
        let buttons: Vec<Button> = buttons.iter().map(fitted).collect();
        let pace = self.pace(to);
        let mut pace = pace.lock().await;
        for piece in pieces {
            self.wait_turn(to, &mut pace).await;
            self.app.post(to, &piece, &[]).await?;
        }
        self.wait_turn(to, &mut pace).await;
        self.app.post(to, &last, &buttons).await
    }

    /// Puts `outcome` in the place of a question's buttons.
    pub async fn settle(&self, question: &Posted, outcome: &str) -> Result<(), Problem> {
        let text = question.text.clone().line("→ ").bold(&short_label(outcome));
        self.app.rewrite(question, &text).await
    }

    fn pace(&self, to: &Spot) -> Arc<tokio::sync::Mutex<Instant>> {
        let mut paces = self.paces.lock();
        paces.entry(to.chat.clone()).or_insert_with(|| Arc::new(Instant::now().into())).clone()
    }

    async fn wait_turn(&self, to: &Spot, rested_at: &mut Instant) {
        let is_group = self.bot.platform == Platform::Telegram && to.chat.starts_with('-');
        let interval = if is_group { TELEGRAM_GROUP_INTERVAL } else { INTERVAL };
        *rested_at = Instant::now().max(*rested_at) + interval;
        if let Some(free_at) = rested_at.checked_sub(interval * BURST) {
            sleep_until(free_at).await;
        }
    }
}

fn short_label(label: &str) -> String {
    let label = shortened(&on_one_line(label), LABEL_CHARACTERS);
    if label.is_empty() { "…".to_owned() } else { label }
}
