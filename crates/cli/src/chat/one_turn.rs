//! One question and its answer, for scripts.

use std::io::{IsTerminal, stdin};
use std::time::Duration;

use hermes_app::App;
use hermes_protocol::{ChatMode, ChatTarget, Ending, SendResult, slash_command};

use super::commands::{self, InputResult};
use super::conversation::ProblemWatch;
use super::output_schema::OutputSchema;
use super::report::Report;
use super::{begin, introduction, outcome_of, show};
use crate::arguments::ChatArguments;
use crate::turn::{self, Streaming};
use crate::{Failure, Outcome, interruptible, output, piped};

/// How long a question waits for a pipe to send its first byte.
const PIPE_PATIENCE: Duration = Duration::from_secs(3);
/// How often an answer that does not fit the schema is sent back.
const MAX_CORRECTIONS: usize = 2;

/// What is sent. Only a question that was typed by itself may be a slash command.
struct Question {
    text: String,
    may_be_command: bool,
}

pub async fn run(app: &App, arguments: &ChatArguments) -> Outcome {
    let mut report = Report::new(arguments.stream_json);
    let outcome = ask(app, arguments, &mut report).await;
    if arguments.prints_json() {
        report.print(app, &outcome);
    }
    outcome
}

async fn ask(app: &App, arguments: &ChatArguments, report: &mut Report) -> Outcome {
    let schema =
        arguments.output_schema.as_ref().map(|it| OutputSchema::read(app, it)).transpose()?;
    let mut target = begin(app, arguments).await?;
    report.begin(app, &target);
    let is_command = arguments.asked().is_some_and(commands::is_command);
    if let Some(text) = arguments.asked().filter(|_| is_command) {
        refuse_if_interactive(text, &target, arguments)?;
    }
    let command = arguments.asked().and_then(slash_command);
    let needs_servers = command.is_none_or(|(info, _)| info.needs_servers);
    if needs_servers {
        app.servers.start_all();
    }
    let Question { mut text, may_be_command } =
        interruptible(question(arguments, is_command)).await??;
    let mut problems = ProblemWatch::default();
    if needs_servers {
        interruptible(app.servers.ready_for(&text)).await?;
        output::remark(&problems.news(app));
    }
    output::remark(&introduction(app, &target));
    text.extend(schema.as_ref().map(OutputSchema::request));
    let streaming = if arguments.wants_json() { Streaming::Nothing } else { Streaming::AnswerOnly };
    let mut corrections = 0;
    let outcome = loop {
        let mut events = app.subscribe();
        let result = match may_be_command && corrections == 0 {
            true => interruptible(commands::submit(app, target.clone(), &text)).await??,
            false => InputResult::Engine(Box::new(app.turns.send_text(target.clone(), &text)?)),
        };
        let InputResult::Engine(sent) = &result else { return show(app, &result) };
        let SendResult::Started { session } = &**sent else { return show(app, &result) };
        target.follow(sent);
        let observe = |event: &_| report.observe(session, event);
        let ending = turn::follow(app, session, &mut events, streaming, observe).await;
        // Some servers start only during the turn.
        if needs_servers {
            output::remark(&problems.news(app));
        }
        let Some(schema) = schema.as_ref().filter(|_| ending == Ending::Complete) else {
            break outcome_of(ending);
        };
        match schema.check(&report.answer) {
            Ok(value) => {
                if !arguments.prints_json() {
                    output::json(&value);
                }
                report.structured = Some(value);
                break Ok(());
            }
            Err(why) if corrections == MAX_CORRECTIONS => {
                break Err(Failure::Plain(format!("the answer does not fit the schema: {why}")));
            }
            Err(why) => {
                text = format!("That does not fit the schema: {why}\nAnswer with the JSON alone.")
            }
        }
        corrections += 1;
    };
    if let Some(session) = target.session() {
        if outcome.is_ok() && app.database.options_of(&target)?.mode == ChatMode::Plan {
            let command = format!("hermes chat -r {session} --mode auto -q \"go ahead\"");
            output::note(&format!("To carry the plan out: {command}"));
        }
        output::note(&format!("session: {session}"));
    }
    outcome
}

fn refuse_if_interactive(text: &str, target: &ChatTarget, arguments: &ChatArguments) -> Outcome {
    let needs_more_turns = slash_command(text)
        .is_some_and(|(info, argument)| info.needs_later_turns(argument, target.session()));
    let word = text.split_whitespace().next().unwrap_or_default();
    if needs_more_turns || commands::is_quit(text) || ["/attach", "/resume"].contains(&word) {
        return Err(Failure::Plain(format!("{word} works only in an interactive chat")));
    }
    if arguments.wants_json() {
        return Err(Failure::Plain(format!("{word} is a command, and has no answer in JSON")));
    }
    Ok(())
}

async fn question(arguments: &ChatArguments, is_command: bool) -> Outcome<Question> {
    let asked = arguments.asked();
    let mut piped = String::new();
    if !arguments.no_stdin && !is_command && !stdin().is_terminal() {
        // With no question there is nothing to do but wait.
        match piped::text_if_any(asked.map_or(Duration::MAX, |_| PIPE_PATIENCE)).await? {
            Some(text) => piped = text,
            None => output::note(&format!(
                "Nothing came on stdin in {} s, so the question goes without it. --no-stdin skips this wait.",
                PIPE_PATIENCE.as_secs()
            )),
        }
    }
    let text = match (asked, piped.trim()) {
        (None, "") => {
            return Err(Failure::Plain("there is no question; give one, or pipe it in".into()));
        }
        (None, _) => piped,
        (Some(asked), "") => return Ok(Question { text: asked.to_owned(), may_be_command: true }),
        (Some(asked), _) => format!("{asked}\n\n{piped}"),
    };
    // The question may still name a skill or a prompt.
    Ok(Question { text, may_be_command: asked.is_some_and(|it| it.starts_with('/')) })
}
