//! `hermes mcp review` and `hermes mcp trust`.

use hermes_app::App;
use hermes_protocol::{CautionLevel, Problem, ToolChange, TrustSummary};
use hermes_wording::{count, trust};

use crate::arguments::ReviewArguments;
use crate::{Failure, Outcome, interruptible, output, prompts, terminal};

pub async fn review(app: &App, ReviewArguments { name, accept, json }: ReviewArguments) -> Outcome {
    let review = interruptible(app.servers.review_tools(&name)).await??;
    if json {
        output::json(&review);
        return Ok(());
    }
    output::warnings(&name, &review.problem);
    let ids = match review.changes.as_slice() {
        _ if !accept.is_empty() => accept,
        [] => {
            output::line(&match summary_of(app, &name)?.is_pinned {
                true => format!("The tools of '{name}' are as they were pinned."),
                false => {
                    format!("'{name}' is not pinned. `hermes mcp trust {name} --pin` does that.")
                }
            });
            return Ok(());
        }
        changes if prompts::available() => ask_about(changes)?,
        changes => {
            changes.iter().for_each(|change| output::listing(&trust::change(change)));
            let ids: Vec<_> = changes.iter().map(|change| &*change.id).collect();
            return Err(Failure::Plain(format!(
                "nothing was accepted, since there is no terminal to ask in\n  \
                 To accept just what is shown above: hermes mcp review {name} --accept {}",
                ids.join(",")
            )));
        }
    };
    if ids.is_empty() {
        return Err(Failure::Plain("nothing was accepted; those tools stay withheld".into()));
    }
    app.servers.accept_tools(&name, &ids)?;
    output::line(&format!("Accepted {} of '{name}'.", count(ids.len(), "tool")));
    Ok(())
}

fn ask_about(changes: &[ToolChange]) -> Outcome<Vec<String>> {
    let mut accepted = Vec::new();
    for change in changes {
        output::remark(&trust::change(change));
        terminal::discard_typed_ahead();
        if prompts::confirm(&format!("Accept {}?", change.tool))? {
            accepted.push(change.id.clone());
        }
    }
    Ok(accepted)
}

pub fn show(app: &App, name: &str, caution: CautionLevel) -> Outcome {
    if caution != CautionLevel::Usual {
        app.servers.add_caution(name, caution)?;
    }
    output::listing(&trust::summary(&summary_of(app, name)?));
    Ok(())
}

fn summary_of(app: &App, name: &str) -> Outcome<TrustSummary> {
    app.servers.draft(name)?;
    let server = app.servers.list().servers.into_iter().find(|server| server.name == name);
    let server = server.ok_or_else(|| Problem::ServerUnknown { name: name.to_owned() })?;
    let problem = server.problem().or(server.warnings.last().cloned());
    Ok(server.trust_summary.ok_or(problem.unwrap_or(Problem::EntryIncomplete))?)
}
