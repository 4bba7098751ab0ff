//! Draws the findings of `hermes doctor`.

use clap::Args;
use console::Style;
use hermes_app::{App, Finding, Health};
use serde_json::json;

use crate::text::{BAD, CAUTION, DIM, GOOD, PLAIN, ansi, joined};
use crate::{Failure, Outcome, interruptible, output};

#[derive(Args)]
pub struct Arguments {
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Send the model no request, and start no server
    #[arg(long)]
    offline: bool,
}

pub async fn run(app: &App, arguments: Arguments) -> Outcome {
    if !arguments.json && !arguments.offline {
        output::note("Trying the model and the servers…");
    }
    let findings = interruptible(app.doctor.diagnose(arguments.offline)).await?;
    let failures = findings.iter().filter(|it| it.health == Health::Failed).count();
    if arguments.json {
        output::json(&json!({"ok": failures == 0, "findings": findings}));
    } else {
        findings.chunk_by(|one, next| one.area == next.area).for_each(draw_area);
    }
    match failures {
        0 => Ok(()),
        _ => Err(Failure::Plain(format!("{} failed", hermes_wording::count(failures, "check")))),
    }
}

fn draw_area(findings: &[Finding]) {
    output::line(findings[0].area);
    for Finding { subject, health, message, fix, .. } in findings {
        let mark = match health {
            Health::Ok => ("✓", GOOD),
            Health::Note | Health::Skipped => ("-", DIM),
            Health::Warning => ("!", CAUTION),
            Health::Failed => ("✗", BAD),
        };
        output::print_codes(&ansi(&joined([("  ", PLAIN), mark, (" ", PLAIN)]), &Style::new()));
        output::line(&output::inert(&format!("{subject}: {message}")));
        fix.iter().for_each(|fix| output::line(&output::inert(&format!("    {fix}"))));
    }
}
