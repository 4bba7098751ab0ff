//! The `hermes` command.

mod acp;
mod arguments;
mod ask;
mod auth;
mod budget;
mod call;
mod chat;
mod config;
mod cron;
mod doctor;
mod form;
mod gateway;
mod import;
mod logs;
mod mcp;
mod output;
mod piped;
mod printed_view;
mod project;
mod prompts;
mod serve;
mod sessions;
mod setup;
mod sign_in;
mod status;
mod terminal;
mod text;
mod tools;
mod tui;
mod turn;
mod update;

use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser};
use hermes_app::{App, Home, Options, SearchPath};
use hermes_protocol::{Attendance, Problem};

use self::arguments::{Arguments, ChatArguments, Command, McpCommand};
use self::output::all_written;

/// Why a command did not succeed.
enum Failure {
    Problem(Problem),
    /// A message for an error that only the command has, such as conflicting flags.
    Plain(String),
    Interrupted,
}

impl Failure {
    fn lines(&self) -> Vec<text::Line> {
        match self {
            Self::Problem(problem) => hermes_wording::error(problem),
            Self::Plain(message) => hermes_wording::error_text(message),
            Self::Interrupted => text::lines(hermes_wording::turns::STOPPED, text::DIM),
        }
    }
}

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        Self::Problem(problem)
    }
}

impl From<std::io::Error> for Failure {
    fn from(error: std::io::Error) -> Self {
        Self::Plain(error.to_string())
    }
}

type Outcome<T = ()> = Result<T, Failure>;

fn main() -> ExitCode {
    // By default glibc gives threads up to eight heaps for each core, and each keeps its peak.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[expect(unsafe_code, reason = "no library wraps this call, and no other thread runs yet")]
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 2);
    }
    start()
}

// Prompts block the main thread, so the servers need workers beside it.
#[tokio::main(worker_threads = 2)]
async fn start() -> ExitCode {
    match run(Arguments::parse()).await {
        Ok(()) => ExitCode::SUCCESS,
        Err(Failure::Interrupted) => ExitCode::from(130),
        Err(failure) => {
            output::remark(&failure.lines());
            ExitCode::FAILURE
        }
    }
}

async fn run(arguments: Arguments) -> Outcome {
    let command = match arguments.command {
        None => {
            refuse_mistyped_command(&arguments.chat);
            Command::Chat(arguments.chat)
        }
        Some(Command::Chat(chat)) => Command::Chat(chat.or(arguments.chat)),
        Some(_) if arguments.chat != ChatArguments::default() => {
            let why = "what stands before the command is only for a chat; put a command's own options after it";
            Arguments::command().error(ErrorKind::ArgumentConflict, why).exit()
        }
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "hermes", &mut script);
            output::print(&String::from_utf8_lossy(&script));
            return all_written();
        }
        Some(Command::Update(arguments)) => {
            return update::run(&arguments).await.and(all_written());
        }
        Some(other) => other,
    };
    let profile = arguments.profile.as_deref();
    let is_one_turn = matches!(&command, Command::Chat(chat) if chat.asked().is_some());
    // The MCP server and the editor's agent count as attended, since their clients are asked.
    let is_serving =
        matches!(&command, Command::Mcp { command: Some(McpCommand::Serve) } | Command::Acp);
    // The gateway's questions go to chat apps, and it must not depend on the folder it was started
    // in.
    let is_gateway = matches!(&command, Command::Gateway { command: gateway::Command::Run { .. } });
    let app = App::open(Options {
        toolsets: hermes_tools::toolsets,
        home: match command {
            Command::Setup(_) => Home::create(profile)?,
            _ => Home::locate(profile)?,
        },
        attendance: match is_serving || is_gateway || (prompts::available() && !is_one_turn) {
            true => Attendance::Attended,
            false => Attendance::Unattended,
        },
        folder: match is_gateway {
            true => hermes_app::user_home(),
            false => std::env::current_dir()
                .map_err(|_| Problem::FolderMissing { path: "(the current folder)".into() })?,
        },
    });
    if let Some(problem) = app.config.problem()
        && command.needs_config()
    {
        return match &command {
            Command::Chat(chat) => chat::refuse(&app, chat, problem.into()),
            _ => Err(problem.into()),
        };
    }
    app.servers.set_search_path(SearchPath::inherited());
    if arguments.yolo {
        app.approvals.skip_all();
    }
    let outcome = match command {
        Command::Chat(chat) => chat::run(&app, chat).await,
        Command::Project { command } => project::run(&app, command).await,
        Command::Model { words } => status::model(&app, &words),
        Command::Status => status::print(&app).await,
        Command::Skills { json } => status::skills(&app, json),
        Command::Acp => acp::run(&app).await,
        Command::Mcp { command } => mcp::run(&app, command).await,
        Command::Tools { command } => tools::run(&app, command).await,
        Command::Sessions { command } => sessions::run(&app, command).await,
        Command::Doctor(arguments) => doctor::run(&app, arguments).await,
        Command::Logs(arguments) => logs::print_engine_log(&app, &arguments),
        Command::Budget(arguments) => budget::run(&app, &arguments),
        Command::Gateway { command } => gateway::run(&app, command).await,
        Command::Cron { command } => cron::run(&app, command),
        Command::Config { command } => config::run(&app, command),
        Command::Auth(arguments) => auth::run(&app, arguments).await,
        Command::ImportAgent(arguments) => import::run(&app, arguments).await,
        Command::Setup(arguments) => setup::run(&app, arguments).await,
        Command::Completions { .. } | Command::Update(_) => unreachable!("they need no engine"),
    };
    app.shutdown().await;
    outcome.and(all_written())
}

/// `hermes sesions` is no question, and must not be paid for as one.
fn refuse_mistyped_command(chat: &ChatArguments) {
    let Some(word) =
        chat.question.as_ref().filter(|it| !it.contains(' ') && **it == it.to_lowercase())
    else {
        return;
    };
    let mut command = Arguments::command();
    let names = command.get_subcommands().map(clap::Command::get_name);
    if let Some(meant) = hermes_config::nearest(word, names) {
        let why =
            format!("there is no command '{word}'. Did you mean '{meant}'? To ask it, use -q");
        command.error(ErrorKind::InvalidSubcommand, why).exit();
    }
}

/// Ctrl-C drops `work` and returns, so that the servers are still shut down cleanly.
async fn interruptible<T>(work: impl Future<Output = T>) -> Outcome<T> {
    tokio::select! {
        value = work => Ok(value),
        _ = tokio::signal::ctrl_c() => Err(Failure::Interrupted),
    }
}
