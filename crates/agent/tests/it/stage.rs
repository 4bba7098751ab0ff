//! A scripted model, toolbox and chat. Tests run on tokio's paused clock.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use hermes_agent::{
    AuxiliaryRequest, Chat, ClearedCall, Gate, Judged, Limits, Refund, Toolbox, Turn,
};
use hermes_protocol::*;
use parking_lot::Mutex;
use serde_json::Value;
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

pub struct Stage {
    pub attendance: Mutex<Attendance>,
    pub limits: Mutex<Limits>,
    pub specs: Vec<ToolSpec>,
    pub cancel: CancellationToken,
    pub script: Mutex<VecDeque<ModelAttempt>>,
    pub answers: Mutex<VecDeque<Answer>>,
    /// Tools are named `<server>.<tool>`; those that start with `read` are read-only.
    pub policy: Mutex<ToolPolicy>,
    pub requests: Mutex<Vec<Vec<Message>>>,
    pub saved: Mutex<Vec<Message>>,
    pub questions: Mutex<Vec<Question>>,
    /// The name, the arguments and the second at which each call was sent.
    pub sent: Mutex<Vec<(String, String, u64)>>,
    /// The replies to auxiliary, and the prompts that they had.
    pub errand_replies: Mutex<VecDeque<Result<String, Problem>>>,
    pub auxiliary: Mutex<Vec<String>>,
    pub spent: Arc<Mutex<Amount>>,
    pub began: Instant,
}

impl Stage {
    pub fn new(script: impl IntoIterator<Item = ModelAttempt>) -> Arc<Self> {
        Self::with_specs(script, Vec::new())
    }

    pub fn with_specs(
        script: impl IntoIterator<Item = ModelAttempt>,
        specs: Vec<ToolSpec>,
    ) -> Arc<Self> {
        let policy = ToolPolicy::of(Permission::Allow);
        let compression =
            Compression { enabled: true, threshold: 0.5, target_ratio: 0.2, protect_last_n: 20 };
        Arc::new(Self {
            attendance: Mutex::new(Attendance::Attended),
            limits: Mutex::new(Limits { requests: 10, retries: 2, window: None, compression }),
            specs,
            cancel: CancellationToken::new(),
            script: Mutex::new(script.into_iter().collect()),
            answers: Mutex::default(),
            policy: Mutex::new(policy),
            requests: Mutex::default(),
            saved: Mutex::default(),
            questions: Mutex::default(),
            sent: Mutex::default(),
            errand_replies: Mutex::default(),
            auxiliary: Mutex::default(),
            spent: Arc::default(),
            began: Instant::now(),
        })
    }

    pub async fn run(self: &Arc<Self>) -> Ending {
        self.run_from(vec![Message::user("go")]).await
    }

    pub async fn run_from(self: &Arc<Self>, transcript: Vec<Message>) -> Ending {
        let context = ChatContext {
            session: SessionId("s".into()),
            parent: None,
            face: Face::Own,
            attendance: *self.attendance.lock(),
            folder: ".".into(),
        };
        let gate =
            Gate { chat: self.clone(), tools: &**self, context, cancel: self.cancel.clone() };
        let limits = *self.limits.lock();
        Turn { gate, model: &**self, system: "", effort: None, limits }.run(transcript).await
    }

    /// Runs a turn, and does `act` at second `at`.
    pub async fn run_and(self: &Arc<Self>, at: f64, act: impl FnOnce()) -> Ending {
        let later = async {
            sleep(Duration::from_secs_f64(at)).await;
            act();
        };
        tokio::join!(self.run(), later).0
    }

    pub fn start_times(&self) -> Vec<(String, u64)> {
        self.sent.lock().iter().map(|(name, _, at)| (name.clone(), *at)).collect()
    }

    pub fn outcomes(&self) -> Vec<ToolOutcome> {
        let mut results = results(&self.saved.lock());
        results.sort_by(|a, b| a.call_id.cmp(&b.call_id));
        results.iter().map(|result| result.outcome).collect()
    }
}

pub fn results(messages: &[Message]) -> Vec<ToolResult> {
    let result = |message: &Message| match message {
        Message::Tool(result) => Some(result.clone()),
        _ => None,
    };
    messages.iter().filter_map(result).collect()
}

pub fn says(text: &str) -> ModelAttempt {
    let blocks = vec![Block::Text { text: text.into() }];
    ModelAttempt { reply: Reply { blocks, ..Reply::bare(Ending::Complete) }, retry: Retry::No }
}

/// Each call is a name and arguments; their ids are `c0`, `c1` and so on.
pub fn calls(calls: &[(&str, &str)]) -> ModelAttempt {
    let block = |(index, (name, arguments)): (usize, &(&str, &str))| {
        let (id, name, arguments) =
            (CallId(format!("c{index}")), (*name).into(), (*arguments).into());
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
    let blocks = calls.iter().enumerate().map(block).collect();
    ModelAttempt { reply: Reply { blocks, ..Reply::bare(Ending::Complete) }, retry: Retry::No }
}

#[async_trait]
impl Model for Stage {
    async fn reply(
        &self,
        request: ModelRequest<'_>,
        _: &(dyn Fn(ModelEvent) + Send + Sync),
        _: &CancellationToken,
    ) -> ModelAttempt {
        self.requests.lock().push(request.messages.to_vec());
        self.script.lock().pop_front().expect("the script has ended")
    }
}

#[async_trait]
impl Toolbox for Stage {
    fn specs(&self) -> Arc<[ToolSpec]> {
        self.specs.clone().into()
    }

    fn find(&self, name: &str) -> Option<ToolRef> {
        name.split_once('.')
            .map(|(server, name)| ToolRef { server: server.into(), name: name.into() })
    }

    fn policy(&self, tool: &ToolRef) -> ToolPolicy {
        ToolPolicy { read_only: tool.name.starts_with("read"), ..self.policy.lock().clone() }
    }

    async fn judge(
        &self,
        _: &Invocation,
        _: &ChatContext,
    ) -> Result<Judged, hermes_policy::Refusal> {
        Ok(Judged::default())
    }

    fn hold(&self, _: Invocation, _: &ChatContext, _: Judged) -> String {
        panic!("nothing is held here")
    }

    /// Takes `seconds` from the arguments, or one.
    async fn call(
        &self,
        Invocation { tool, arguments, .. }: Invocation,
        context: ClearedCall<'_>,
    ) -> ToolOutput {
        if tool.name == "unreachable" {
            return ToolOutput::unsent(ToolOutcome::Failed, "there is no connection");
        }
        if tool.name == "read_sample" {
            for _ in 0..10 {
                let request = SampleRequest {
                    system: String::new(),
                    messages: vec![Message::user("a".repeat(250_000))],
                    blobs: Vec::new(),
                    tools: Vec::new(),
                    max_tokens: 1,
                    model: None,
                    allowed_models: Vec::new(),
                };
                context.caller.sample(request).await.unwrap_err();
            }
        }
        let seconds = arguments.get("seconds").and_then(Value::as_u64).unwrap_or(1);
        let name = format!("{}.{}", tool.server, tool.name);
        let at = self.began.elapsed().as_secs();
        self.sent.lock().push((name.clone(), Value::Object(arguments).to_string(), at));
        let done = context.cancel.run_until_cancelled(sleep(Duration::from_secs(seconds))).await;
        ToolOutput::text(done.map_or(ToolOutcome::Stopped, |()| ToolOutcome::Done), name)
    }
}

#[async_trait]
impl Chat for Stage {
    fn save(&self, message: Message) -> Result<Message, Problem> {
        self.saved.lock().push(message.clone());
        Ok(message)
    }

    fn emit(&self, _: ChatEvent) {}

    fn result_mask(&self) -> Arc<dyn hermes_protocol::Redact> {
        Arc::new(hermes_protocol::NoSecrets)
    }

    fn script_limits(&self) -> hermes_agent::ScriptLimits {
        hermes_agent::ScriptLimits { time: Duration::from_secs(30), calls: 500 }
    }

    async fn keep(&self, output: ToolOutput) -> (String, Vec<Media>) {
        (output.text, Vec::new())
    }

    async fn pictures(&self, _: &[Message]) -> Pictures {
        Pictures::new()
    }

    async fn sample(&self, _: SampleRequest) -> Result<Reply, String> {
        Err("these tools do not sample".into())
    }

    async fn ask_auxiliary(&self, request: AuxiliaryRequest<'_>) -> Result<String, Problem> {
        self.auxiliary.lock().push(request.prompt);
        self.errand_replies.lock().pop_front().unwrap_or(Ok("the gist".into()))
    }

    async fn window_for(&self, _: &str) -> Option<u64> {
        None
    }

    fn is_waived(&self, _: &ToolRef) -> bool {
        false
    }

    fn book_if(
        &self,
        _: &ToolRef,
        charge: &Charge,
        accepts: &mut dyn FnMut(PeriodAmounts) -> bool,
    ) -> Result<Option<Refund>, Problem> {
        let (spent, amount, before) = (self.spent.clone(), charge.amount, *self.spent.lock());
        if !accepts(PeriodAmounts { chat: before, ..PeriodAmounts::default() }) {
            return Ok(None);
        }
        *spent.lock() += amount;
        Ok(Some(Box::new(move || {
            let mut spent = spent.lock();
            *spent = spent.less(amount);
            true
        })))
    }

    /// The person takes a second, and never answers once the answers have run out.
    async fn ask(&self, question: Question) -> Option<Answer> {
        self.questions.lock().push(question);
        let answer = self.answers.lock().pop_front();
        sleep(Duration::from_secs(1)).await;
        match answer {
            Some(answer) => Some(answer),
            None => std::future::pending().await,
        }
    }
}
