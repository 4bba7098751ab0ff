//! `hermes chat`.

mod attachments;
pub mod commands;
pub mod conversation;
pub mod history;
mod line_chat;
mod line_reader;
pub mod messages;
pub mod results;

use hermes_app::App;
use hermes_protocol::{
    ChatMode, ChatOptions, ChatTarget, Ending, Problem, PromptCommand, SendResult, slash_command,
};

use self::commands::InputResult;
use self::conversation::Conversation;
use crate::arguments::{ChatArguments, ChatFlags};
use crate::turn::{self, Streaming};
use crate::{Failure, Outcome, interruptible, mcp, output, prompts, terminal, tui};

pub async fn run(app: &App, arguments: ChatArguments) -> Outcome {
    let ChatFlags { latest, ref resume, tui: is_full_screen, .. } = arguments.flags;
    if latest && resume.is_some() {
        return Err(Failure::Plain("give either --continue or --resume".into()));
    }
    if is_full_screen && arguments.query.is_some() {
        return Err(Failure::Plain("give either --tui or --query".into()));
    }
    let target = target_of(app, &arguments)?;
    for file in &arguments.attach {
        output::remark(&interruptible(attachments::attach(app, &target, file)).await??);
    }
    if let Some(text) = &arguments.query {
        return one_turn(app, target, text).await;
    }
    if prompts::available() {
        terminal::guard(app);
    }
    let chat = Conversation::new(app, target, arguments);
    if is_full_screen { tui::run(chat).await } else { line_chat::run(chat).await }
}

async fn one_turn(app: &App, target: ChatTarget, text: &str) -> Outcome {
    let command = slash_command(text);
    let needs_more_turns =
        command.is_some_and(|(info, argument)| info.needs_later_turns(argument, target.session()));
    let word = text.split_whitespace().next().unwrap_or_default();
    if needs_more_turns || commands::is_quit(text) || word == "/attach" {
        return Err(Failure::Plain(format!("{word} works only in an interactive chat")));
    }
    if command.is_none_or(|(info, _)| info.needs_servers) {
        app.servers.start_all();
        interruptible(app.servers.settled()).await?;
        mcp::warn_of_problems(app);
    }
    let mut events = app.subscribe();
    let result = interruptible(commands::submit(app, target, text)).await??;
    if let InputResult::Engine(sent) = &result
        && let SendResult::Started { session } = &**sent
    {
        let ending = turn::follow(app, session, &mut events, Streaming::AnswerOnly).await;
        let is_plan =
            app.database.session(session).is_ok_and(|it| it.options.mode == ChatMode::Plan);
        if is_plan && ending == Ending::Complete {
            let command = format!("hermes chat -r {session} --mode auto -q \"go ahead\"");
            output::note(&format!("To carry the plan out: {command}"));
        }
        output::note(&format!("session: {session}"));
        return outcome_of(ending);
    }
    show(app, &result)
}

/// Prints the result of a line that started no turn.
fn show(app: &App, result: &InputResult) -> Outcome {
    match result {
        InputResult::Listing(lines) => output::listing(lines),
        InputResult::Remark(lines) => output::remark(lines),
        InputResult::Engine(sent) => match &**sent {
            SendResult::NeedsArguments { prompt } => return Err(missing_arguments(prompt)),
            SendResult::Queued => return Err(Problem::ChatBusy.into()),
            sent if hermes_wording::results::is_listing(sent) => {
                output::listing(&results::describe(app, sent));
            }
            sent => output::remark(&results::describe(app, sent)),
        },
    }
    Ok(())
}

fn missing_arguments(prompt: &PromptCommand) -> Failure {
    let missing = prompt.fields.iter().filter(|field| field.required && field.default.is_none());
    let missing: Vec<String> = missing.map(|field| format!("{}=…", field.name)).collect();
    Failure::Plain(format!("{} needs {}", prompt.command, missing.join(" ")))
}

pub fn outcome_of(ending: Ending) -> Outcome {
    match ending {
        Ending::Complete => Ok(()),
        Ending::Truncated => Err(Failure::Plain(hermes_wording::turns::TRUNCATED.into())),
        Ending::Stopped => Err(Failure::Interrupted),
        Ending::Failed { problem } => Err(problem.into()),
    }
}

fn target_of(app: &App, arguments: &ChatArguments) -> Outcome<ChatTarget> {
    let session = match &arguments.flags.resume {
        Some(name) => app.chats.find(name)?,
        None if arguments.flags.latest => app.chats.latest()?,
        None => return new_chat(app, arguments),
    };
    let same = if arguments.flags.latest { "-c".to_owned() } else { format!("-r {session}") };
    let saved = app.database.session(&session)?.options;
    match app.chats.set_options(Some(&session), with_flags(saved, arguments)?) {
        Ok(_) => Ok(ChatTarget::Existing { session }),
        Err(problem @ Problem::FolderMissing { .. }) => Err(Failure::Plain(format!(
            "{problem}\n  Choose another with `hermes chat {same} --folder PATH`."
        ))),
        Err(problem) => Err(problem.into()),
    }
}

fn new_chat(app: &App, arguments: &ChatArguments) -> Outcome<ChatTarget> {
    let options = with_flags(app.config.default_options(), arguments)?;
    if options.model.is_none() {
        return Err(Problem::NoModel.into());
    }
    Ok(ChatTarget::New { options: app.chats.set_options(None, options)? })
}

fn with_flags(mut options: ChatOptions, arguments: &ChatArguments) -> Outcome<ChatOptions> {
    if let Some(model) = &arguments.model {
        options.choose_model(arguments.provider.as_deref(), model)?;
    }
    options.effort = arguments.effort.or(options.effort);
    options.mode = arguments.flags.mode.unwrap_or(options.mode);
    options.folder = arguments.folder.clone().unwrap_or(options.folder);
    Ok(options)
}
