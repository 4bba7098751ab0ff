//! The `terminal` tool.

use std::time::Duration;

use hermes_protocol::{
    Access, CallContext, CallView, Dialect, Effect, ShellCommand, Tool, ToolOutcome, ToolOutput,
    ToolScope, ToolSpec,
};
use tokio::sync::mpsc;
use tokio::time::timeout;

use super::terminal_input::Input;
use super::{show_live, unread_output};
use crate::chat::Watch;
use crate::confined::SandboxSetup;
use crate::run::{Exports, Launch, Run};
use crate::sudo::Sudo;
use crate::{ScriptRunner, Terminal};

/// A background command gets this long to fail, so that its first result can report the failure.
const STARTUP_WAIT: Duration = Duration::from_millis(300);

pub struct TerminalTool(pub Terminal);

impl Tool for TerminalTool {
    type Input = Input;
    const NAME: &str = Terminal::TOOLS[0];
    const DESCRIPTION: &str = "Run a bash command";

    fn adjust_spec(&self, spec: &mut ToolSpec) {
        let Terminal { settings, factory, .. } = &self.0;
        let kept = if settings.keeps_state { "carry" } else { "do not carry" };
        let (variables, sudo) = match &factory.powershell {
            Some(powershell) => {
                spec.description = format!("Run a {}", powershell.description());
                ("`$env:`", "")
            }
            None => ("exported", " Use sudo plainly: the user gives the password."),
        };
        spec.description += &format!(
            "{}. The folder and {variables} variables {kept} over. For servers, long tasks or \
             input, set `background` and use `process`.{sudo}",
            factory.info.location_text
        );
        let properties = &mut spec.input_schema["properties"];
        properties["timeout"]["description"] =
            format!("Seconds, in the foreground. Default {}", settings.timeout.as_secs()).into();
        let is_bash = self.0.dialect() == Dialect::Bash;
        if self.0.is_local() && cfg!(unix) && is_bash {
            spec.description += " Confined: no network or logins, `.git` read-only, writes \
                only in the working folder and its own /tmp.";
        } else if let Some(properties) = properties.as_object_mut() {
            properties.retain(|name, _| name != "access" && (is_bash || name != "pty"));
        }
    }

    fn only_reads(&self, input: &Input) -> bool {
        // The next command starts in the folder, and with the variables, that this one leaves.
        let analysis = hermes_shell::judge_in(self.0.dialect(), &input.command, "/", "/");
        analysis.is_read_only()
            && !["cd", "pushd", "popd", "export", "unset"].iter().any(|name| analysis.runs(name))
    }

    async fn effects(&self, input: &Input, scope: ToolScope<'_>) -> Vec<Effect> {
        let folder = self.0.start_folder(input.workdir(), scope).await;
        let folder = folder.unwrap_or_else(|_| input.workdir().unwrap_or("~").to_owned());
        let shell = self.0.shell(scope);
        let is_local = self.0.is_local();
        let exports = shell.exports.iter().filter_map(|(name, value)| {
            Some((name.clone(), String::from_utf8_lossy(value.as_ref()?).into_owned()))
        });
        vec![Effect::Runs(ShellCommand {
            access: if is_local { input.access(&folder) } else { Access::default() },
            exports: exports.collect(),
            unseen_exports: shell.unseen.clone(),
            text: input.command.clone(),
            dialect: self.0.dialect(),
            folder,
            is_local,
        })]
    }

    async fn call(&self, input: Input, call: &CallContext) -> Result<ToolOutput, String> {
        Ok(self.0.finish(self.run(input, call).await, call))
    }
}

impl TerminalTool {
    async fn run(&self, input: Input, call: &CallContext) -> Result<ToolOutput, String> {
        let terminal = &self.0;
        let scope = call.scope();
        let command = &input.command;
        let is_background = input.background == Some(true);
        input.check_command()?;
        let limit = terminal.timeout_from(input.timeout.filter(|_| !is_background))?;
        if is_background {
            terminal.chat(&call.session).check_capacity()?;
        }
        call.caller.show(CallView::Terminal {
            command: command.clone(),
            output: String::new(),
            exit_code: None,
        });

        let powershell = terminal.factory.powershell.as_ref();
        let machine = powershell.is_none().then(|| terminal.machine(scope));
        let ready = async {
            let paths = match &machine {
                Some(machine) => Some(machine.paths().await?),
                None => None,
            };
            Ok::<_, String>((paths, terminal.start_folder(input.workdir(), scope).await?))
        };
        let Some(ready) = call.cancel.run_until_cancelled(ready).await else {
            return Ok(ToolOutput::stopped_unsent());
        };
        let (paths, folder) = ready?;
        // A command in the background may have swapped a link since the gate looked.
        if terminal.is_local() && call.judged_paths.iter().any(|judged| *judged != folder) {
            return Err("Not run: its folder has changed while the call waited. Call again.".into());
        }
        let passed = terminal.settings.passed.iter().cloned();
        let mut exports: Exports = passed.map(|(name, value)| (name, Some(value.into()))).collect();
        exports.extend(terminal.exports_for(call));
        let has_pty = input.pty == Some(true);
        let sandboxing = call.confinement.as_ref().map(|confinement| SandboxSetup {
            confinement,
            chat: &call.session.0,
            path: &terminal.path,
        });
        let launch = Launch {
            command,
            folder: &folder,
            exports,
            has_pty,
            has_input: is_background,
            is_for_script: call.caller.is_script() && !is_background,
            sandboxing,
        };
        let (run, requests) = match (machine.clone().zip(paths), powershell) {
            (Some((machine, paths)), _) => Run::start(machine, paths, launch, &call.secrets)
                .map_err(|problem| format!("Not run: {problem}."))?,
            (None, Some(powershell)) if !has_pty && call.confinement.is_none() => {
                let finished = terminal.chat(&call.session).finished.clone();
                let run = Run::start_in_powershell(powershell, launch, finished, &call.secrets);
                // Nothing asks for a password.
                (run, mpsc::unbounded_channel().1)
            }
            _ => return Err("Not run: PowerShell has no `pty`, and cannot be confined.".into()),
        };
        let saved = terminal.settings.sudo_password.as_ref().filter(|_| powershell.is_none());
        let sudo = Sudo::new(command, saved, terminal.redactor().clone());

        if is_background {
            tokio::spawn(sudo.answer_unattended(requests));
            let starting = async {
                let _ = timeout(limit, run.job.begun()).await;
                let _ = timeout(STARTUP_WAIT, run.job.exited()).await;
            };
            call.cancel.run_until_cancelled(starting).await;
            if call.cancel.is_cancelled() {
                return Ok(stop(&run).await);
            }
            terminal.check_folder(&run, &folder, input.workdir(), scope)?;
            return Ok(self.keep_in_background(run, input, call));
        }

        let is_in_time = tokio::select! {
            biased;
            () = call.cancel.cancelled() => return Ok(stop(&run).await),
            is_in_time = sudo.answer_until_exit(requests, &run.job, limit, call) => is_in_time,
            never = show_live(&run, call) => match never {},
        };
        if !is_in_time {
            run.job.end().await;
            let ending = format!(
                "Timed out after {} s, and was killed. Raise `timeout`, or use `background`",
                limit.as_secs_f64()
            );
            return Ok(unread_output(&run, ToolOutcome::Failed, &ending));
        }
        terminal.check_folder(&run, &folder, input.workdir(), scope)?;
        let mut ending = run.status();
        if let Some(folder) = terminal.carry_over(&run, &folder, input.workdir().is_none(), scope) {
            ending += &format!("; now in {folder}");
        }
        let output = unread_output(&run, outcome_of(&run), &ending);
        terminal.chat(scope.session).keep_leftovers(run);
        Ok(output)
    }

    fn keep_in_background(&self, run: Run, input: Input, call: &CallContext) -> ToolOutput {
        let mut patterns = input.watch_patterns.unwrap_or_default();
        patterns.retain(|pattern| !pattern.is_empty());
        let exit = input.notify_on_complete == Some(true) && run.job.is_running();
        let process = self.0.chat(&call.session).add(run, Watch { exit, patterns });
        let ending = format!("session_id {}: {}", process.id, process.run.status());
        unread_output(&process.run, outcome_of(&process.run), &ending)
    }
}

fn outcome_of(run: &Run) -> ToolOutcome {
    let is_fine = run.job.is_running() || run.exit_code() == Some(0);
    if is_fine { ToolOutcome::Done } else { ToolOutcome::Failed }
}

async fn stop(run: &Run) -> ToolOutput {
    run.job.end().await;
    unread_output(run, ToolOutcome::Stopped, "The user stopped this command")
}
