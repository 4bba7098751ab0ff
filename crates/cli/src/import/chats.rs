//! `hermes import-agent hermes`.

use hermes_app::App;
use hermes_automation::Jobs;
use hermes_protocol::{
    ChatImport, ChatImportState, ImportOutcome, ImportedChat, ImportedJob, Problem,
};
use hermes_wording::count;
use serde::Serialize;
use serde_json::json;

use super::Arguments;
use crate::{Failure, Outcome, output};

#[derive(Serialize)]
struct Import {
    #[serde(flatten)]
    chats: ChatImport,
    jobs: Vec<ImportedJob>,
}

/// A home may have jobs and no chats.
fn read(app: &App, from: Option<&str>, saves: bool) -> Result<Import, Problem> {
    // A broken jobs file must not stop the chats from being imported.
    let jobs = Jobs::new(app).import(from, saves).unwrap_or_else(|problem| {
        let outcome = ImportOutcome::Skipped { problem };
        vec![ImportedJob { name: "(all)".into(), outcome, notes: Vec::new() }]
    });
    let chats = match app.imports.import_chats(from, saves) {
        Err(Problem::ImportNothingFound { looked_in, .. }) if !jobs.is_empty() => {
            ChatImport { from: looked_in.concat(), chats: Vec::new() }
        }
        chats => chats?,
    };
    Ok(Import { chats, jobs })
}

pub fn run(app: &App, arguments: &Arguments) -> Outcome {
    let &Arguments { ref from, yes, dry_run, json, .. } = arguments;
    let show = |import: &Import, conclusion: &str| match json {
        true => output::json(import),
        false => output::line(format!("{}\n{conclusion}", listing(import)).trim_end()),
    };
    let preview = read(app, from.as_deref(), false)?;
    let Some(summary) = summary_of(&preview) else {
        show(&preview, "Nothing new to import.");
        return Ok(());
    };
    if dry_run {
        show(&preview, &format!("Would import {summary}. Nothing was changed."));
        return Ok(());
    }
    if !yes {
        super::confirm(&listing(&preview), || show(&preview, ""), &[], &summary)?;
    }
    let done = read(app, from.as_deref(), true)?;
    let conclusion = format!("Imported {}.", summary_of(&done).as_deref().unwrap_or("nothing"));
    if yes || json {
        show(&done, &conclusion)
    } else {
        output::line(&conclusion)
    }
    match done.chats.chats.iter().any(|chat| chat.state == ChatImportState::Busy) {
        true => Err(Failure::Plain("a chat has a turn running; import again when it ends".into())),
        false => Ok(()),
    }
}

fn summary_of(Import { chats: import, jobs }: &Import) -> Option<String> {
    let is_new =
        |chat: &&ImportedChat| matches!(chat.state, ChatImportState::New | ChatImportState::Grown);
    let counts: Vec<usize> =
        import.chats.iter().filter(is_new).map(|chat| chat.messages as usize).collect();
    let messages = count(counts.iter().sum(), "message");
    let chats =
        (!counts.is_empty()).then(|| format!("{messages} in {}", count(counts.len(), "chat")));
    let jobs = jobs.iter().filter(|job| job.outcome == ImportOutcome::New).count();
    let jobs = (jobs > 0).then(|| count(jobs, "paused job"));
    chats.into_iter().chain(jobs).reduce(|chats, jobs| format!("{chats}, and {jobs}"))
}

fn listing(Import { chats: import, jobs }: &Import) -> String {
    let line = |chat: &ImportedChat| {
        let state = json!(chat.state).as_str().unwrap_or_default().to_owned();
        let size = match chat.messages {
            0 => String::new(),
            messages => format!("  ({})", count(messages as usize, "message")),
        };
        format!("\n  {state:<8} {}{size}", output::one_line(&chat.title, 60))
    };
    let chats =
        format!("From {}{}", import.from, import.chats.iter().map(line).collect::<String>());
    let listed_jobs = format!("Jobs{}", jobs.iter().map(job_lines).collect::<String>());
    match (import.chats.is_empty(), jobs.is_empty()) {
        (_, true) => chats,
        (true, false) => listed_jobs,
        (false, false) => format!("{chats}\n{listed_jobs}"),
    }
}

fn job_lines(job: &ImportedJob) -> String {
    let (state, cause) = super::state_of(&job.outcome);
    let notes = cause.into_iter().chain(&job.notes).map(|it| it.followed_by(it.next_step()));
    let notes: String =
        notes.map(|it| format!("\n           {}", output::one_line(&it, 300))).collect();
    format!("\n  {state:<8} {}{notes}", output::one_line(&job.name, 60))
}
