//! `hermes update`: what upgrades this installation is shown first, and done after a yes.

mod installation;
mod package;
mod plan;
mod signed;

use std::path::PathBuf;
use std::process::Command;

use clap::Args;
use hermes_protocol::Problem;
use hermes_update::Source;

use self::installation::Installation;
use self::plan::{Plan, Step};
use crate::{Failure, Outcome, output, prompts};

const DONE: &str = "Done. Restart the window and the gateway, if they are running.";

#[derive(Args)]
pub struct Arguments {
    /// A newer .deb, AppImage, .dmg or installer of your own. Its signature is not checked
    #[arg(value_name = "FILE")]
    package: Option<PathBuf>,
    /// Update without asking. With no terminal, the update is otherwise only shown
    #[arg(short, long)]
    yes: bool,
}

pub async fn run(arguments: &Arguments) -> Outcome {
    match (Installation::of_this_program(), Source::of_this_build(), arguments.package.as_deref()) {
        (Installation::Package(package), Some(source), None) => {
            signed::update(&source, package, arguments.yes).await
        }
        (installation, _, file) => follow(&Plan::of(&installation, file)?, arguments.yes),
    }
}

fn follow(plan: &Plan, yes: bool) -> Outcome {
    output::line(&plan.introduction);
    plan.steps.iter().for_each(|step| output::line(&format!("  {step}")));
    if let Some(advice) = &plan.advice {
        output::line(advice);
        return match yes {
            true => Err(Failure::Plain("Nothing was updated.".into())),
            false => Ok(()),
        };
    }
    if is_agreed(yes, "Run this now?", "Add --yes to have this run for you.")? {
        plan.steps.iter().try_for_each(perform)?;
        output::line(DONE);
    }
    Ok(())
}

/// With no terminal to ask in, it prints `hint`.
fn is_agreed(yes: bool, question: &str, hint: &str) -> Outcome<bool> {
    if !yes && !prompts::available() {
        output::line(hint);
        return Ok(false);
    }
    Ok(yes || prompts::confirm(question)?)
}

/// Runs a step in the user's terminal and environment, since git and sudo may ask for a password.
fn perform(step: &Step) -> Outcome {
    let mut command = Command::new(step.program);
    hermes_platform::appimage::restore_user_environment(&mut command).args(&step.args);
    let status = command.status().map_err(|error| Problem::not_started(step.program, &error))?;
    if !status.success() {
        let advice = "Mend the cause, and run `hermes update` again.";
        return Err(Failure::Plain(format!("`{step}` failed ({status}).\n  {advice}")));
    }
    Ok(())
}
