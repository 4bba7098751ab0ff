//! `hermes import-agent`.

mod chats;

use clap::Args;
use hermes_app::App;
use hermes_protocol::{ImportItem, ImportKind, ImportOutcome, ImportPlan, ImportSource, Problem};
use hermes_wording::count;
use serde::Deserialize;

use crate::arguments::one_of;
use crate::{Failure, Outcome, output, prompts};

const SOURCES: &[&str] = &["claude-code", "claude-desktop", "cursor", "vscode", "codex", "hermes"];

#[derive(Args)]
pub struct Arguments {
    /// The program to import from; `hermes` is Hermes Agent, for its chats and jobs
    #[arg(value_parser = one_of::<Source>(SOURCES))]
    source: Source,
    /// For `hermes`: its state.db, if that is not in the Hermes home folder
    #[arg(long, value_name = "PATH")]
    from: Option<String>,
    /// Import without asking
    #[arg(short, long)]
    yes: bool,
    /// Show what would be imported, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Source {
    Hermes,
    #[serde(untagged)]
    Other(ImportSource),
}

pub async fn run(app: &App, arguments: Arguments) -> Outcome {
    let source = match arguments.source {
        Source::Hermes => return chats::run(app, &arguments),
        _ if arguments.from.is_some() => {
            return Err(Failure::Plain("--from is only for `hermes import-agent hermes`".into()));
        }
        Source::Other(source) => source,
    };
    let Arguments { yes, dry_run, json, .. } = arguments;
    let preview = app.imports.preview(source)?;
    let show =
        |plan: &ImportPlan| if json { output::json(plan) } else { output::print(&listing(plan)) };
    let conclude = |sentence: &str| {
        if !json {
            output::line(sentence)
        }
    };
    let new = count_new(&preview);
    if dry_run || new == 0 {
        show(&preview);
        conclude(&match new {
            0 => "Nothing new to import.".to_owned(),
            _ => format!("Would import {}. Nothing was changed.", count(new, "item")),
        });
        return report_problems(&preview);
    }
    if !yes {
        confirm(&listing(&preview), || show(&preview), &preview.problems, &count(new, "item"))?;
    }
    let done = app.imports.import(source)?;
    if yes || json || done.items != preview.items {
        show(&done);
    }
    conclude(&format!("Imported {}.", count(count_new(&done), "item")));
    report_problems(&done)?;
    match count_new(&done) < new {
        true => Err(Failure::Plain("not everything could be imported".into())),
        false => Ok(()),
    }
}

/// Shows what would be imported, and asks. With no terminal it calls `print`, and fails.
fn confirm(listing: &str, print: impl FnOnce(), problems: &[Problem], what: &str) -> Outcome {
    // The list goes to stderr with the question, in case stdout is redirected.
    if prompts::available() {
        output::say(listing)
    } else {
        print()
    }
    output::warnings("", problems);
    prompts::require("Nothing was changed. Give --yes to import.")?;
    prompts::confirm_or(&format!("Import {what}?"), "nothing was imported")
}

fn report_problems(plan: &ImportPlan) -> Outcome {
    let Some((last, others)) = plan.problems.split_last() else { return Ok(()) };
    others.iter().for_each(output::error);
    Err(last.clone().into())
}

fn count_new(plan: &ImportPlan) -> usize {
    plan.items.iter().filter(|item| item.outcome == ImportOutcome::New).count()
}

fn listing(plan: &ImportPlan) -> String {
    let mut lines = Vec::new();
    for group in plan.items.chunk_by(|a, b| a.from == b.from) {
        lines.push(format!("From {}", group[0].from));
        lines.extend(group.iter().flat_map(item_lines));
    }
    // A line break in a name or an argument must not be able to fake a line of ours.
    lines.iter().map(|line| output::inert(&line.replace('\n', "\\n")) + "\n").collect()
}

fn state_of(outcome: &ImportOutcome) -> (&'static str, Option<&Problem>) {
    match outcome {
        ImportOutcome::New => ("new", None),
        ImportOutcome::Present => ("present", None),
        ImportOutcome::Skipped { problem } => ("skipped", Some(problem)),
    }
}

fn item_lines(item: &ImportItem) -> Vec<String> {
    if item.kind == ImportKind::Setting {
        return vec![format!("  {:<8} {}", "left", item.name)];
    }
    let (state, cause) = state_of(&item.outcome);
    // A command is shown whole, since it will run.
    let (kind, detail) = match item.kind {
        ImportKind::Server => ("server", item.detail.clone()),
        ImportKind::Skill => ("skill", output::one_line(&item.detail, 70)),
        ImportKind::Instructions => ("instructions", item.detail.clone()),
        ImportKind::DenyRule | ImportKind::Setting => ("deny rule", item.detail.clone()),
    };
    let mut details = detail.split('\n');
    let first = details.next().unwrap_or_default();
    let mut lines =
        vec![format!("  {state:<8} {kind} {}  {first}", item.name).trim_end().to_owned()];
    // These are indented further than our notes, so that none can be mistaken for one.
    lines.extend(details.map(|line| format!("             {line}")));
    if !item.variables.is_empty() {
        lines.push(format!("           secrets go to .env: {}", item.variables.join(", ")));
    }
    let notes = cause.into_iter().chain(&item.notes).map(|it| it.followed_by(it.next_step()));
    lines.extend(notes.map(|note| format!("           {note}")));
    lines
}
