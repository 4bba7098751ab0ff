//! Draws one turn.

use std::collections::HashMap;
use std::io::{IsTerminal, stdout};
use std::time::Duration;

use hermes_app::App;
use hermes_protocol::{
    CallId, ChatEvent, Ending, Event, GoalVerdict, Message, Note, Progress, Reply, SessionId,
    ToolCall, TurnPhase, Verbosity,
};
use hermes_wording::{calls, views};
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::{Instant, sleep_until};

use crate::chat::messages;
use crate::printed_view::PrintedView;
use crate::text::stream::Stream;
use crate::{ask, output};

/// After this long with no output a notice is printed, so that the wait does not look like a hang.
const SILENCE_NOTICE_DELAY: Duration = Duration::from_secs(10);

const PROGRESS_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Streaming {
    /// All text goes to stdout as it comes.
    #[default]
    Everything,
    /// Stdout gets the final answer alone, so a reply is held until it is known to be that.
    AnswerOnly,
    /// The caller prints the answer.
    Nothing,
}

pub async fn follow(
    app: &App,
    session: &SessionId,
    events: &mut UnboundedReceiver<Event>,
    streaming: Streaming,
    mut observe: impl FnMut(&ChatEvent),
) -> Ending {
    let verbosity = app.settings_view().preferences.verbosity;
    let mut screen = Screen { streaming, verbosity, ..Screen::default() };
    let mut silence_notice_at = None;
    let mut others_asks = Vec::new();
    loop {
        match &mut screen.markdown {
            Some(markdown) if events.is_empty() => markdown.draw(),
            Some(_) => {}
            // A background task's question waits for the reply that is being written.
            None => {
                for (source, ask) in std::mem::take(&mut others_asks) {
                    ask::ask_from_other_chat(app, &source, &ask).await;
                }
            }
        }
        let event = tokio::select! {
            event = events.recv() => event,
            _ = tokio::signal::ctrl_c() => {
                app.turns.stop(session);
                continue;
            }
            () = sleep_until(silence_notice_at.unwrap_or_else(Instant::now)), if silence_notice_at.is_some() => {
                silence_notice_at = None;
                output::note("Waiting for the model. Ctrl-C stops the turn.");
                continue;
            }
        };
        let event = match event {
            Some(Event::Chat { session: source, event, .. }) if source == *session => *event,
            Some(Event::Chat { session: source, event, .. }) => {
                if let ChatEvent::Asked { ask } = *event {
                    others_asks.push((source, ask));
                }
                continue;
            }
            Some(_) => continue,
            None => return Ending::Stopped,
        };
        observe(&event);
        let waits = matches!(event, ChatEvent::Phase { phase: TurnPhase::Waiting { .. } });
        silence_notice_at = waits.then(|| Instant::now() + SILENCE_NOTICE_DELAY);
        let is_quiet = matches!(&event, ChatEvent::Phase { phase } if !is_notable(phase))
            || matches!(
                event,
                ChatEvent::Text { .. } | ChatEvent::Reasoning { .. } | ChatEvent::Changed
            );
        if !is_quiet {
            screen.end_text();
        }
        match event {
            ChatEvent::Ended { ending, .. } => {
                if let (Some(answer), Streaming::AnswerOnly) = (&screen.answer, streaming) {
                    output::line(answer);
                }
                return ending;
            }
            ChatEvent::Asked { ask } => ask::ask_user(app, session, &ask).await,
            other => screen.draw(other),
        }
    }
}

fn is_notable(phase: &TurnPhase) -> bool {
    matches!(phase, TurnPhase::Retrying { .. } | TurnPhase::Compressing | TurnPhase::JudgingGoal)
}

#[derive(Default)]
struct Screen {
    streaming: Streaming,
    verbosity: Verbosity,
    /// The reply that is being written to a terminal.
    markdown: Option<Stream>,
    mid_line: bool,
    /// The last reply. It is the final answer unless a goal starts another turn.
    answer: Option<String>,
    calls: HashMap<CallId, ToolCall>,
    printed: HashMap<CallId, PrintedView>,
    progress_shown: Option<Instant>,
}

impl Screen {
    fn draw(&mut self, event: ChatEvent) {
        match event {
            ChatEvent::Text { text } if self.streaming == Streaming::Everything => {
                self.write(&text)
            }
            ChatEvent::Saved { saved } => match saved.message {
                Message::Assistant(reply) => self.finish(&reply),
                Message::Tool(mut result) => {
                    if let Some(mut printed) = self.printed.remove(&result.call_id) {
                        result.view = result.view.map(|view| printed.updates(&view, true));
                    }
                    let inner = result.inner.as_deref();
                    if let Some(call) = inner.map(|it| &it.call).or(self.calls.get(&result.call_id))
                    {
                        output::remark(&calls::nested(
                            calls::ended(call, &result, self.verbosity),
                            inner,
                        ));
                    }
                }
                // A report is shown between turns.
                Message::User { .. } | Message::Note { note: Note::Background { .. } } => {}
                Message::Note { note } => {
                    if matches!(note, Note::GoalCheck { verdict: GoalVerdict::NotYet, .. }) {
                        self.answer.take().iter().for_each(|answer| output::note(answer));
                    }
                    output::remark(&messages::note(&note, output::width()));
                }
            },
            ChatEvent::CallStarted { call } => {
                let inner = call.inner.as_deref();
                if let Some(call) = inner.map(|it| &it.call).or(self.calls.get(&call.call_id)) {
                    output::remark(&calls::nested(calls::started(call, self.verbosity), inner));
                }
            }
            ChatEvent::Phase { phase } if is_notable(&phase) => {
                output::note(&hermes_wording::turns::phase(&phase))
            }
            ChatEvent::CallChanged { call } if self.verbosity != Verbosity::Off => {
                call.progress.iter().for_each(|it| self.show_progress(it));
                if let Some(view) = &call.view {
                    let updates =
                        self.printed.entry(call.call_id).or_default().updates(view, false);
                    output::remark(&calls::nested(
                        views::view(&updates, self.verbosity),
                        call.inner.as_deref(),
                    ));
                }
            }
            ChatEvent::Notice { problem } => output::warning("", &problem),
            _ => {}
        }
    }

    fn write(&mut self, text: &str) {
        if stdout().is_terminal() && std::env::var_os("TERM").is_none_or(|name| name != "dumb") {
            self.markdown.get_or_insert_with(Stream::start).push(text);
        } else {
            self.mid_line = !text.ends_with('\n');
            output::print(text);
        }
    }

    fn end_text(&mut self) {
        self.markdown.take().into_iter().for_each(Stream::finish);
        if std::mem::take(&mut self.mid_line) {
            output::print("\n");
        }
    }

    fn finish(&mut self, reply: &Reply) {
        self.calls = reply.calls().map(|call| (call.id.clone(), call.clone())).collect();
        let text = reply.text();
        if self.streaming == Streaming::Everything || text.trim().is_empty() {
            return;
        }
        match reply.ending {
            Ending::Complete | Ending::Truncated if self.calls.is_empty() => {
                self.answer = Some(text.trim_end().to_owned());
            }
            _ => output::note(text.trim_end()),
        }
    }

    fn show_progress(&mut self, progress: &Progress) {
        if self.progress_shown.is_none_or(|shown| shown.elapsed() >= PROGRESS_INTERVAL) {
            self.progress_shown = Some(Instant::now());
            output::remark(&[calls::progress(progress)]);
        }
    }
}
