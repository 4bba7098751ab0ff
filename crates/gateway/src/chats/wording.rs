//! What the engine reports, worded for a chat app. Nobody else's text is read as Markdown here.

use hermes_app::App;
use hermes_config::Platform;
use hermes_messaging::Text;
use hermes_protocol::{
    CallView, ChatBudget, Concern, Ending, Goal, HELD_HINT, HeldChange, Meter, NOTHING_HELD, Note,
    Problem, Question, Role, SLASH_COMMANDS, Sent, ServerStatus, ServerView, Span, ToolCall,
    ToolsetView, Verbosity, Verdict, visible, visible_lines,
};

pub const ANSWER_FIRST: &str = "Queued. The question above waits for a button, or for /stop.";
pub const NO_LONGER_OPEN: &str = "This question is no longer open.";
pub const GATEWAY_STOPS: &str = "The gateway is stopping, so this turn ends here.";
const HISTORY_LINES: usize = 40;

pub fn help(platform: Platform) -> Text {
    let mut text = Text::default().bold("Write to Hermes, or give a command");
    let commands = SLASH_COMMANDS.iter().map(|it| (it.name, it.argument, it.description));
    for (name, argument, description) in commands.chain([("/stop", "", "Stop what is running")]) {
        let name = match platform {
            // Telegram ends a command at a dash, and Slack keeps the slash for itself.
            Platform::Telegram => name.replace('-', "_"),
            Platform::Slack => name.replace('/', "!"),
        };
        text = text.line(&format!("{}: {description}", format!("{name} {argument}").trim()));
    }
    text
}

pub fn problem(problem: &Problem) -> Text {
    let step = match problem {
        Problem::ModelLimitReached { .. } => {
            Some("This chat keeps its total after /new. Raise `agent.chat_cost_limit`.".to_owned())
        }
        _ => problem.next_step(),
    };
    Text::plain(&format!("⚠ {problem}. {}", step.unwrap_or_default()))
}

/// Blank for a turn that is complete.
pub fn ending(ending: &Ending, unsent: usize) -> Text {
    let text = match ending {
        Ending::Complete => Text::default(),
        Ending::Truncated => Text::plain("⚠ The model has reached its output limit."),
        Ending::Stopped => Text::plain("Stopped."),
        Ending::Failed { problem: it } => problem(it),
    };
    match unsent {
        0 => text,
        _ => text.line(&format!("Queued messages that were not sent: {unsent}.")),
    }
}

pub fn with_call(text: Text, call: &ToolCall, verbosity: Verbosity) -> Text {
    let of_server = call.tool.as_ref().filter(|tool| !tool.is_built_in());
    let name = of_server.map_or(call.name.clone(), |it| format!("{} {}", it.server, it.name));
    match verbosity {
        Verbosity::Off => text,
        Verbosity::Normal => text.line(&format!("→ {}", visible(&name))),
        Verbosity::Full => text.line(&format!("→ {}", visible(&name))).block(&call.arguments),
    }
}

pub fn report_head(prompt: &str) -> Text {
    let start: String = prompt.chars().take(80).collect();
    Text::default().bold(&format!("Report of the background task \"{start}\"")).and("\n\n")
}

pub fn note(note: &Note) -> Text {
    let (verdict, reason) = match note {
        Note::GoalCheck { verdict, reason, .. } => (verdict, reason),
        Note::Changes { changes } => return Text::plain(&changes.to_string()),
        Note::Rollback { rollback } => return super::changes::rollback(rollback),
        Note::Summary { .. } | Note::Background { .. } => {
            return Text::plain("The older messages are summarized for the model.");
        }
    };
    let verdict = match verdict {
        Verdict::Met => "The goal is met.",
        Verdict::NotYet => "Going on with the goal.",
        Verdict::NeedsUser => "The goal needs you, and is paused.",
        Verdict::OutOfTurns => "The goal is out of turns; /goal resume goes on.",
    };
    Text::plain(&format!("{verdict} {reason}"))
}

/// `None` for a setup card, and for a password, which would stay on the app's servers.
pub fn question(question: &Question) -> Option<Text> {
    let bold = |words: &str| Text::default().bold(words);
    Some(match question {
        Question::Approval { tool, arguments, quote, concern, .. } => {
            let who = if tool.is_built_in() { "Hermes" } else { &tool.server };
            let call = bold(&format!("{who} wants to run {} with", visible(&tool.name)))
                .block(&visible(arguments));
            let text = match concern {
                Some(concern) if tool.is_built_in() => about(concern),
                Some(concern) => call.line("").then(about(concern)),
                None => call,
            };
            quote.iter().flat_map(|it| it.sentences()).fold(text, |text, it| text.line(&it))
        }
        Question::ModelLimit { used, limit } => bold("Send one more request?")
            .line(&format!("This chat has used about ${used} of the model (limit ${limit}).")),
        Question::Form { server, message, .. } => {
            bold(&format!("The server '{server}' asks")).line(message)
        }
        Question::Clarify { question, .. } => bold(question),
        Question::Setup { .. } | Question::Password { .. } => return None,
    })
}

fn about(concern: &Concern) -> Text {
    let whole = |text: &str| visible_lines(text).join("\n");
    let mut text = Text::default().bold(concern.title()).block(&whole(&concern.subject));
    if let Some(CallView::Diff { files }) = &concern.preview {
        for file in files {
            let rest = if file.is_cut { ", of which this is the start" } else { "" };
            let head = format!("{} (+{} −{}{rest})", visible(&file.path), file.added, file.removed);
            text = text.line(&head).block(&file.hunks);
        }
    }
    let folder = concern.folder.iter().map(|it| format!("In {}", visible(it)));
    let warnings = concern.warnings().into_iter().map(|it| format!("⚠ {it}"));
    let reach = concern.reach().map(|it| format!("A lasting yes covers {it}."));
    folder
        .chain(warnings)
        .chain(reach)
        .chain(concern.lesson())
        .fold(text, |text, it| text.line(&it))
}

pub fn sent(app: &App, sent: &Sent) -> Text {
    let words: String = match sent {
        Sent::Started { .. } | Sent::Help => String::new(),
        Sent::Queued => "Queued.".into(),
        Sent::NewChat { .. } => "New session. This chat keeps its spend total.".into(),
        Sent::Reloaded { .. } => format!("Reloaded.\n{}", tools(&[], &app.servers().servers)),
        Sent::Undone { exchanges, .. } => format!("Exchanges taken back: {exchanges}."),
        Sent::UndoneWithChanges { exchanges, files, .. } => {
            format!("Exchanges taken back: {exchanges}. {}", hermes_protocol::rollback_offer(files))
        }
        Sent::Diff { diff } => return super::changes::diff(diff),
        // Its note says it.
        Sent::RolledBack { .. } => String::new(),
        Sent::Title { title } => format!("This session is called \"{title}\"."),
        Sent::History { lines } if lines.is_empty() => "Nothing has been said yet.".into(),
        Sent::History { lines } => {
            let last = lines[lines.len().saturating_sub(HISTORY_LINES)..].iter();
            let speaker = |role: Role| if role == Role::User { "You" } else { "Hermes" };
            last.map(|it| format!("{}: {}\n", speaker(it.role), it.text)).collect()
        }
        Sent::Branched { .. } => "You are now in a branch.".into(),
        Sent::Goal { goal: None } => "This session has no goal.".into(),
        Sent::Goal { goal: Some(Goal { text, paused, turns, max_turns }) } => {
            let state = if *paused { "Paused goal" } else { "Goal" };
            format!("{state}, at turn {turns} of {max_turns}: {text}")
        }
        Sent::Background { .. } => "The task has begun, and will report here.".into(),
        Sent::Tools { toolsets, servers } => tools(toolsets, servers),
        Sent::Verbose { level: Verbosity::Off } => "Tool calls are not shown.".into(),
        Sent::Verbose { level: Verbosity::Normal } => "Tool calls are shown by name.".into(),
        Sent::Verbose { level: Verbosity::Full } => "Tool calls are shown with arguments.".into(),
        Sent::Model { options, .. } => match &options.model {
            Some(it) => format!("This session uses {} from {}.", it.model, it.provider),
            None => Problem::NoModel.to_string(),
        },
        Sent::Mode { options } => options.mode.meaning().into(),
        Sent::Revealed { names } => hermes_protocol::revealed_words(names),
        Sent::Held { changes } => return held(changes),
        Sent::Budget { budget: it } => budget(it),
        Sent::Yolo { on: true } => "Approvals are off in this session. A limit still asks.".into(),
        Sent::Yolo { on: false } => "Approvals are on again.".into(),
        Sent::NeedsArguments { prompt } => {
            let fields = prompt.fields.iter().map(|field| format!(" {}=…", field.name));
            format!("Write it as {}{}", prompt.command, fields.collect::<String>())
        }
    };
    Text::plain(&words)
}

fn held(changes: &[HeldChange]) -> Text {
    let entry = |text: Text, change: &HeldChange| {
        let files = change.preview.iter().flat_map(|view| match view {
            CallView::Diff { files } => &files[..],
            _ => &[],
        });
        files.fold(text.line(&change.heading()), |text, file| text.block(&file.hunks))
    };
    let last = if changes.is_empty() { NOTHING_HELD } else { HELD_HINT };
    changes.iter().fold(Text::default(), entry).line(last)
}

fn tools(toolsets: &[ToolsetView], servers: &[ServerView]) -> String {
    let own = toolsets.iter().filter(|it| it.enabled).flat_map(|it| &it.tools);
    let own: Vec<&str> = own.filter(|it| it.need.is_none()).map(|it| it.name.as_str()).collect();
    let mut lines =
        Vec::from_iter((!own.is_empty()).then(|| format!("Built in: {}", own.join(", "))));
    for server in servers.iter().filter(|server| server.enabled) {
        let names = server.tools.iter().filter(|it| it.is_offered()).map(|it| it.name.as_str());
        let state = match &server.status {
            ServerStatus::Failed { problem } => problem.to_string(),
            ServerStatus::NeedsAuthorization => "needs a sign-in".to_owned(),
            _ if server.tools.is_empty() => "no tools yet".to_owned(),
            _ => names.collect::<Vec<_>>().join(", "),
        };
        lines.push(format!("{}: {state}", server.name));
    }
    lines.join("\n\n")
}

fn budget(ChatBudget { meters, usage, model_limit }: &ChatBudget) -> String {
    let mut lines = Vec::new();
    for Meter { server, unit, used, limits } in meters {
        let spans =
            [(Span::Chat, "in this chat"), (Span::Day, "today"), (Span::Month, "this month")];
        let spans = spans.map(|(span, when)| match limits.of(span) {
            limit if limit.is_zero() => format!("{} {when}", unit.count(used.of(span))),
            limit => format!("{} of {} {when}", used.of(span), unit.count(limit)),
        });
        lines.push(format!("{server}: {}", spans.join(", ")));
    }
    let mut model = format!("Model: {} tokens in, {} out", usage.input_tokens, usage.output_tokens);
    model.extend(usage.cost.map(|cost| format!(", about ${cost}")));
    model.extend((!model_limit.is_zero()).then(|| format!(" (limit ${model_limit})")));
    lines.push(model);
    lines.join("\n")
}
