//! Lets a running call show progress in its chat, ask the user, and use the model.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use async_trait::async_trait;
use hermes_protocol::{
    Answer, Attendance, CallId, CallView, Caller, ChatEvent, Field, FieldValues, Message, Problem,
    Progress, Question, Reply, RunningCall, SampleRequest, SamplingRecord, Usage,
};
use parking_lot::Mutex;

use crate::chat::Chat;

/// How much of a server's prompt, and of the model's reply to it, the chat keeps.
const SAMPLE_CHARACTERS: usize = 4000;
/// What one call may send to the model in all. Past this, each of its requests asks.
const UNASKED_SAMPLE_BYTES: usize = 256 << 10;

pub struct ChatCaller {
    pub chat: Arc<dyn Chat>,
    pub attendance: Attendance,
    pub server: String,
    pub call: Mutex<RunningCall>,
    pub sampled_bytes: AtomicUsize,
}

impl ChatCaller {
    fn change<T>(&self, change: impl FnOnce(&mut RunningCall) -> T) -> T {
        let mut call = self.call.lock();
        let result = change(&mut call);
        self.chat.emit(ChatEvent::CallChanged { call: call.clone() });
        result
    }
}

#[async_trait]
impl Caller for ChatCaller {
    fn script(&self) -> Option<CallId> {
        self.call.lock().inner.as_ref().map(|inner| inner.script.clone())
    }

    fn progress(&self, progress: Progress) {
        self.change(|call| call.progress = Some(progress));
    }

    fn show(&self, view: CallView) {
        self.change(|call| call.view = Some(view));
    }

    async fn ask(&self, question: Question) -> Option<Answer> {
        match self.attendance {
            Attendance::Attended => self.chat.ask(question).await,
            Attendance::Unattended => None,
        }
    }

    fn can_resume(&self, how: &str) {
        let call = self.call.lock();
        // After a crash, the model is told only of the call that it has made itself.
        self.chat.note_resumable(call.inner.as_ref().map_or(&call.call_id, |it| &it.script), how);
    }

    fn notice(&self, problem: Problem) {
        self.chat.emit(ChatEvent::Notice { problem });
    }

    async fn form(&self, message: String, fields: Vec<Field>) -> Option<FieldValues> {
        let call_id = self.call.lock().call_id.clone();
        let server = self.server.clone();
        match self.ask(Question::Form { call_id, server, message, fields }).await {
            Some(Answer::Submit { values }) => Some(values),
            _ => None,
        }
    }

    async fn sample(&self, request: SampleRequest) -> Result<Reply, String> {
        let size = request.size();
        let total = self.sampled_bytes.fetch_add(size, Ordering::Relaxed) + size;
        if total > UNASKED_SAMPLE_BYTES {
            let problem =
                Problem::SamplingLarge { server: self.server.clone(), kib: total as u64 >> 10 };
            let answer = self.ask(Question::ModelLimit { problem: problem.clone() }).await;
            if answer != Some(Answer::AllowOnce) {
                self.notice(problem);
                return Err("the user has not allowed this much sampling in one call".to_owned());
            }
        }
        let beginning = |text: String| text.chars().take(SAMPLE_CHARACTERS).collect::<String>();
        let prompt = beginning(request.messages.last().map(Message::text).unwrap_or_default());
        let begun = SamplingRecord {
            model: String::new(),
            prompt,
            reply: String::new(),
            usage: Usage::default(),
        };
        let index = self.change(|call| {
            call.samples.push(begun);
            call.samples.len() - 1
        });
        let result = self.chat.sample(request).await;
        self.change(|call| {
            let sample = &mut call.samples[index];
            match &result {
                Ok(reply) => {
                    let called =
                        reply.calls().map(|call| format!("\n{} {}", call.name, call.arguments));
                    sample.reply = beginning(reply.text() + &called.collect::<String>());
                    sample.model =
                        reply.model.clone().map(|choice| choice.model).unwrap_or_default();
                    sample.usage = reply.usage;
                }
                Err(reason) => sample.reply = format!("(refused: {reason})"),
            }
        });
        result
    }
}
