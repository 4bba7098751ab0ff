use std::sync::Arc;

use async_trait::async_trait;
use hermes_protocol::{
    Answer, CallId, Charge, ChatEvent, Media, Message, PeriodAmounts, Pictures, Problem, Question,
    Redact, Reply, SampleRequest, ToolOutput, ToolRef,
};

/// Takes back the booking of a call that was never sent, and says whether it could.
pub type Refund = Box<dyn FnOnce() -> bool + Send>;

/// One request with no tools, for a job such as a summary.
pub struct AuxiliaryRequest<'a> {
    /// Its name under `auxiliary` in the config.
    pub task: &'static str,
    pub system: &'a str,
    pub prompt: String,
}

/// The chat that a turn runs in.
#[async_trait]
pub trait Chat: Send + Sync {
    /// Puts the message on disk, tells the faces, and returns it as saved: with secrets masked.
    fn save(&self, message: Message) -> Result<Message, Problem>;

    fn emit(&self, event: ChatEvent);

    /// Waits for a person. `None` when `approvals.timeout` has passed. The question is withdrawn
    /// when the future is dropped.
    async fn ask(&self, question: Question) -> Option<Answer>;

    /// Whether a message of the user waits to go in at the next step.
    fn is_steered(&self) -> bool {
        false
    }

    /// Keeps `how` on disk, as the call's result in case this program dies before the real one.
    fn note_resumable(&self, _call: &CallId, _how: &str) {}

    /// Masks all that this chat may not see in a tool's result, as far as it is known now.
    fn result_mask(&self) -> Arc<dyn Redact>;

    fn script_limits(&self) -> crate::ScriptLimits;

    /// Whether this chat's calls to `tool` skip their approval.
    fn is_waived(&self, tool: &ToolRef) -> bool;

    /// Books `charge` on disk if `accepts` what has been spent on the tool's server. No other call,
    /// in any process, can book in between.
    fn book_if(
        &self,
        tool: &ToolRef,
        charge: &Charge,
        accepts: &mut dyn FnMut(PeriodAmounts) -> bool,
    ) -> Result<Option<Refund>, Problem>;

    /// Puts an output's files, and a text too long for a model, in the cache. Returns the text for
    /// the model, which names them, and the pictures and sounds among them.
    async fn keep(&self, output: ToolOutput) -> (String, Vec<Media>);

    /// The pixels of the pictures in `messages` that the model is to see.
    async fn pictures(&self, messages: &[Message]) -> Pictures;

    /// The whole reply, which is never empty. Its cost counts as the chat's.
    async fn ask_auxiliary(&self, request: AuxiliaryRequest<'_>) -> Result<String, Problem>;

    /// The context size of a task's model, if that is another than the chat's.
    async fn window_for(&self, task: &str) -> Option<u64>;

    /// Asks the chat's model on a server's behalf. An error is the reason for refusing.
    async fn sample(&self, request: SampleRequest) -> Result<Reply, String>;
}
