//! `hermes update`: the commands that upgrade this installation, shown first and run after a yes.

mod installation;
mod package;
mod plan;

use std::path::PathBuf;
use std::process::Command;

use clap::Args;
use hermes_protocol::Problem;

use self::installation::Installation;
use self::plan::{Plan, Step};
use crate::{Failure, Outcome, output, prompts};

#[derive(Args)]
pub struct Arguments {
    /// The newer .deb, AppImage, .dmg or installer, if this one came from a package
    #[arg(value_name = "FILE")]
    package: Option<PathBuf>,
    /// Run the commands without asking. With no terminal they are otherwise only printed
    #[arg(short, long)]
    yes: bool,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let plan = Plan::of(&Installation::of_this_program(), arguments.package.as_deref())?;
    output::line(&plan.introduction);
    plan.steps.iter().for_each(|step| output::line(&format!("  {step}")));
    if let Some(advice) = &plan.advice {
        output::line(advice);
        return match arguments.yes {
            true => Err(Failure::Plain("Nothing was updated.".into())),
            false => Ok(()),
        };
    }
    if !arguments.yes && !prompts::available() {
        output::line("Add --yes to have this run for you.");
    } else if arguments.yes || prompts::confirm("Run this now?")? {
        plan.steps.iter().try_for_each(perform)?;
        output::line("Done. Restart the window and the gateway, if they are running.");
    }
    Ok(())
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
