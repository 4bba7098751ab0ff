//! `hermes chat`.

pub mod commands;
pub mod conversation;
pub mod history;
mod interactive;
mod line_reader;
mod offers;

use hermes_app::App;
use hermes_protocol::{
    ChatMode, ChatOptions, ChatTarget, Ending, ModelChoice, Problem, PromptCommand, Sent,
    SlashCommand, slash_command,
};

use self::commands::Taken;
use self::conversation::Conversation;
use crate::arguments::{ChatArguments, Opening};
use crate::turn::{self, Streaming};
use crate::{Failure, Outcome, interruptible, mcp, output, prompts, terminal, tui, wording};

pub async fn run(app: &App, arguments: ChatArguments, is_yolo: bool) -> Outcome {
    let Opening { latest, resume, tui: is_full_screen, .. } = &arguments.opening;
    if *latest && resume.is_some() {
        return Err(Failure::Plain("give either --continue or --resume".into()));
    }
    if *is_full_screen && arguments.query.is_some() {
        return Err(Failure::Plain("give either --tui or --query".into()));
    }
    let target = target_of(app, &arguments)?;
    for file in &arguments.attach {
        output::remark(&interruptible(offers::attach(app, &target, file)).await??);
    }
    if let Some(text) = &arguments.query {
        return one_turn(app, target, text).await;
    }
    if prompts::available() {
        terminal::guard(app);
    }
    match *is_full_screen {
        true => tui::run(Conversation::new(app, target, arguments), is_yolo).await,
        false => interactive::run(Conversation::new(app, target, arguments)).await,
    }
}

async fn one_turn(app: &App, target: ChatTarget, text: &str) -> Outcome {
    use SlashCommand::{
        Background, Clear, Diff, Mode, Model, New, ReloadMcp, Reveal, Rollback, Yolo,
    };
    let needs_more_turns = slash_command(text).is_some_and(|(info, argument)| match info.command {
        New | Clear | Background | Yolo | ReloadMcp => true,
        Model | Mode | Reveal => !argument.is_empty() && target.session().is_none(),
        _ => false,
    });
    let word = text.split_whitespace().next().unwrap_or_default();
    if needs_more_turns || commands::is_quit(text) || word == "/attach" {
        return Err(Failure::Plain(format!("{word} works only in an interactive chat")));
    }
    // A rollback must not wait for a server that hangs.
    if !slash_command(text).is_some_and(|(info, _)| matches!(info.command, Diff | Rollback)) {
        app.start_servers();
        interruptible(app.servers_settled()).await?;
        mcp::warn_of_problems(app);
    }
    let mut events = app.subscribe();
    let taken = interruptible(commands::take(app, target, text)).await??;
    if let Taken::Sent(sent) = &taken
        && let Sent::Started { session } = &**sent
    {
        let ending = turn::follow(app, session, &mut events, Streaming::AnswerOnly).await;
        let is_plan = app.session(session).is_ok_and(|it| it.options.mode == ChatMode::Plan);
        if is_plan && ending == Ending::Complete {
            let command = format!("hermes chat -r {session} --mode auto -q \"go ahead\"");
            output::note(&format!("To carry the plan out: {command}"));
        }
        output::note(&format!("session: {session}"));
        return outcome_of(ending);
    }
    show(app, &taken)
}

/// Prints what came of a line that started no turn.
fn show(app: &App, taken: &Taken) -> Outcome {
    match taken {
        Taken::Listing(lines) => output::listing(lines),
        Taken::Remark(lines) => output::remark(lines),
        Taken::Sent(sent) => match &**sent {
            Sent::NeedsArguments { prompt } => return Err(missing_arguments(prompt)),
            Sent::Queued => return Err(Problem::ChatBusy.into()),
            sent if wording::sent::is_listing(sent) => {
                output::listing(&wording::sent::sent(app, sent));
            }
            sent => output::remark(&wording::sent::sent(app, sent)),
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
        Ending::Truncated => {
            Err(Failure::Plain("the answer ends at the model's token limit".into()))
        }
        Ending::Stopped => Err(Failure::Interrupted),
        Ending::Failed { problem } => Err(problem.into()),
    }
}

fn target_of(app: &App, arguments: &ChatArguments) -> Outcome<ChatTarget> {
    let session = match &arguments.opening.resume {
        Some(name) => app.find_chat(name)?,
        None if arguments.opening.latest => app.latest_chat()?,
        None => return new_chat(app, arguments),
    };
    let same = if arguments.opening.latest { "-c".to_owned() } else { format!("-r {session}") };
    let saved = app.session(&session)?.options;
    match app.set_chat_options(Some(&session), with_flags(saved, arguments)?) {
        Ok(_) => Ok(ChatTarget::Existing { session }),
        Err(problem @ Problem::FolderMissing { .. }) => Err(Failure::Plain(format!(
            "{problem}\n  Choose another with `hermes chat {same} --folder PATH`."
        ))),
        Err(problem) => Err(problem.into()),
    }
}

fn new_chat(app: &App, arguments: &ChatArguments) -> Outcome<ChatTarget> {
    let options = with_flags(app.default_options(), arguments)?;
    if options.model.is_none() {
        return Err(Problem::NoModel.into());
    }
    Ok(ChatTarget::New { options: app.set_chat_options(None, options)? })
}

fn with_flags(mut options: ChatOptions, arguments: &ChatArguments) -> Outcome<ChatOptions> {
    if let Some(model) = arguments.model.clone() {
        let provider = arguments.provider.clone().or(options.model.map(|choice| choice.provider));
        options.model = Some(ModelChoice { provider: provider.ok_or(Problem::NoModel)?, model });
    }
    options.effort = arguments.effort.map(Into::into).or(options.effort);
    options.mode = arguments.opening.mode.unwrap_or(options.mode);
    options.folder = arguments.folder.clone().unwrap_or(options.folder);
    Ok(options)
}
