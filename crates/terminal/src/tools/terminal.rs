use std::path::Path;
use std::time::Duration;

use hermes_config::expand_tilde;
use hermes_protocol::{
    Access, CallContext, CallView, Effect, Place, ShellCommand, Tool, ToolOutcome, ToolOutput,
    ToolSpec,
};
use schemars::JsonSchema;
use serde::Deserialize;
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::{Instant, sleep_until, timeout};

use super::{show_live, told};
use crate::chat::Watch;
use crate::confined::Sandboxing;
use crate::job::Report;
use crate::run::{Exports, Launch, Run};
use crate::sudo::{PasswordRequest, Sudo};
use crate::{Terminal, Workplace};

/// Linux hands a program no longer a string than 128 KiB.
const LONGEST_COMMAND: usize = 100_000;
/// A background command that fails at once is reported at once.
const FIRST_MOMENT: Duration = Duration::from_millis(300);

pub struct TerminalTool(pub Terminal);

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    command: String,
    background: Option<bool>,
    #[schemars(with = "Option<u64>")]
    timeout: Option<f64>,
    /// For this command only
    workdir: Option<String>,
    /// Give it a terminal
    pty: Option<bool>,
    /// A later result tells when it has ended
    notify_on_complete: Option<bool>,
    /// Texts in background output that end a `wait`
    watch_patterns: Option<Vec<String>>,
    /// Only what it needs beyond that; the user is asked. git push needs unconfined
    access: Option<AskedAccess>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct AskedAccess {
    network: Option<bool>,
    git: Option<bool>,
    write: Option<Vec<String>>,
    unconfined: Option<bool>,
}

impl Input {
    fn workdir(&self) -> Option<&str> {
        self.workdir.as_deref().filter(|folder| !folder.is_empty())
    }

    /// The folders are real paths, so that the question shows what would be opened.
    fn access(&self, start: &str) -> Access {
        let Some(AskedAccess { network, git, write, unconfined }) = &self.access else {
            return Access::default();
        };
        let real = |folder: &String| {
            let folder = Path::new(start).join(expand_tilde(folder));
            // Only what exists can be opened, and making a folder takes the one above it.
            let existing = folder.ancestors().find_map(|it| it.canonicalize().ok());
            existing.unwrap_or(folder).display().to_string()
        };
        match unconfined {
            Some(true) => Access::unconfined(),
            _ => Access {
                network: *network == Some(true),
                git: *git == Some(true),
                write: write.iter().flatten().map(real).collect(),
                ..Access::default()
            },
        }
    }
}

impl Tool for TerminalTool {
    type Input = Input;
    const NAME: &str = Terminal::TOOLS[0];
    const DESCRIPTION: &str = "Run a bash command";

    fn adjust_spec(&self, spec: &mut ToolSpec) {
        let Terminal { settings, recipe, .. } = &self.0;
        let kept = if settings.keeps_state { "carry" } else { "do not carry" };
        spec.description += &format!(
            "{}. The folder and exported variables {kept} over to the next call. For a server, a \
             long task or a program that needs input, set `background` and use `process`. Use \
             sudo plainly: the user gives it the password.",
            recipe.traits.whereabouts
        );
        let properties = &mut spec.input_schema["properties"];
        properties["timeout"]["description"] =
            format!("Seconds, in the foreground. Default {}", settings.timeout.as_secs()).into();
        if self.0.is_local() && cfg!(unix) {
            spec.description += " It runs confined: no network, no logins, `.git` read-only, writes \
                only in the working folder and its own /tmp.";
        } else if let Some(properties) = properties.as_object_mut() {
            properties.shift_remove("access");
        }
    }

    async fn effects(&self, input: &Input, place: Place<'_>) -> Vec<Effect> {
        let folder = self.start_folder(input.workdir(), place).await;
        let folder = folder.unwrap_or_else(|_| input.workdir().unwrap_or("~").to_owned());
        let (shell, is_local) = (self.0.shell(place), self.0.is_local());
        let exports = shell.exports.iter().filter_map(|(name, value)| {
            Some((name.clone(), String::from_utf8_lossy(value.as_ref()?).into_owned()))
        });
        vec![Effect::Runs(ShellCommand {
            access: if is_local { input.access(&folder) } else { Access::default() },
            exports: exports.collect(),
            unseen_exports: shell.unseen.clone(),
            text: input.command.clone(),
            folder,
            is_local,
        })]
    }

    async fn call(&self, input: Input, call: &CallContext) -> Result<ToolOutput, String> {
        Ok(self.0.finish(self.run(input, call).await, call))
    }
}

impl TerminalTool {
    async fn start_folder(
        &self,
        workdir: Option<&str>,
        place: Place<'_>,
    ) -> Result<String, String> {
        // The shell would get the name without it, which is another folder than the gate's.
        if workdir.is_some_and(|folder| folder.contains('\0')) {
            return Err("Not run: `workdir` holds a NUL character.".to_owned());
        }
        let kept = self.0.shell(place).folder.clone();
        let current = match kept {
            Some(folder) => folder,
            None => self.0.folder(place).await?,
        };
        Ok(match workdir {
            _ if self.0.is_local() => {
                let mut folder = Path::new(&current).to_owned();
                folder.extend(workdir.map(expand_tilde));
                // On Windows the real path has a form that the shell does not take.
                let real = folder.canonicalize().ok().filter(|_| cfg!(unix));
                real.unwrap_or(folder).to_string_lossy().into_owned()
            }
            None => current,
            Some(folder) if folder.starts_with('/') => folder.to_owned(),
            Some(folder) if folder.starts_with('~') => {
                return Err("Not run: give `workdir` without `~`.".to_owned());
            }
            Some(folder) => format!("{}/{folder}", current.trim_end_matches('/')),
        })
    }

    async fn run(&self, input: Input, call: &CallContext) -> Result<ToolOutput, String> {
        let (terminal, place) = (&self.0, call.place());
        let (command, is_background) = (&input.command, input.background == Some(true));
        check(command)?;
        let limit = terminal.time_limit(input.timeout.filter(|_| !is_background))?;
        if is_background {
            terminal.chat(&call.session).has_room()?;
        }
        let (output, exit_code) = Default::default();
        call.caller.show(CallView::Terminal { command: command.clone(), output, exit_code });

        let site = terminal.site(place);
        let ready = async {
            Ok::<_, String>((
                site.ground().await?,
                self.start_folder(input.workdir(), place).await?,
            ))
        };
        let Some(ready) = call.cancel.run_until_cancelled(ready).await else {
            return Ok(ToolOutput::stopped_unsent());
        };
        let (ground, folder) = ready?;
        let passed = terminal.settings.passed.iter().cloned();
        let mut exports: Exports = passed.map(|(name, value)| (name, Some(value.into()))).collect();
        exports.extend(self.exports_for(call));
        let has_pty = input.pty == Some(true);
        let sandboxing = call.confinement.as_ref().map(|confinement| Sandboxing {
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
            sandboxing,
        };
        let (run, requests) = Run::start(site.clone(), ground, launch, &call.secrets)
            .map_err(|problem| format!("Not run: {problem}."))?;
        let saved = terminal.settings.sudo_password.as_ref();
        let sudo = Sudo::new(command, saved, terminal.redactor().clone());

        if is_background {
            tokio::spawn(answer_unattended(sudo, requests));
            let starting = async {
                let _ = timeout(limit, run.job.begun()).await;
                let _ = timeout(FIRST_MOMENT, run.job.reported()).await;
            };
            call.cancel.run_until_cancelled(starting).await;
            if call.cancel.is_cancelled() {
                return Ok(stop(&run).await);
            }
            self.check_folder(&run, &folder, &input, place)?;
            return Ok(self.keep_in_background(run, input, call));
        }

        let is_in_time = tokio::select! {
            biased;
            () = call.cancel.cancelled() => return Ok(stop(&run).await),
            is_in_time = attend(&run, sudo, requests, limit, call) => is_in_time,
            never = show_live(&run, call) => match never {},
        };
        if !is_in_time {
            run.job.end().await;
            let ending = format!(
                "Timed out after {} s, and was killed. Raise `timeout`, or use `background`",
                limit.as_secs_f64()
            );
            return Ok(told(&run, ToolOutcome::Failed, &ending));
        }
        self.check_folder(&run, &folder, &input, place)?;
        Ok(self.conclude(run, &folder, input.workdir().is_none(), place))
    }

    /// What a confined command has exported reaches an unconfined one only through a question.
    fn exports_for(&self, call: &CallContext) -> Exports {
        let mut shell = self.0.shell(call.place());
        let mut exports = shell.exports.clone();
        if call.confinement.is_some() {
            return exports;
        }
        let is_unseen =
            |name: &String, value: &mut Option<_>| value.is_some() && shell.unseen.contains(name);
        let unseen: Exports = exports.extract_if(.., is_unseen).collect();
        if call.was_approved {
            shell.unseen.clear();
            exports.extend(unseen);
            return exports;
        }
        drop(shell);
        let names: Vec<String> = unseen.into_keys().filter(|name| name != "OLDPWD").collect();
        if !names.is_empty() {
            let names = names.join(", ");
            let news = format!("It ran without {names}, which a confined command had exported");
            self.0.chat(&call.session).news.push(news);
        }
        exports
    }

    /// A command never runs in another folder than the one that the gate was told.
    fn check_folder(
        &self,
        run: &Run,
        folder: &str,
        input: &Input,
        place: Place<'_>,
    ) -> Result<(), String> {
        if !matches!(run.job.report(), Some(Report::NoFolder)) {
            return Ok(());
        }
        let was_kept = input.workdir().is_none() && self.0.shell(place).folder.take().is_some();
        let next = if was_kept { " The next command starts in the working folder." } else { "" };
        Err(format!("Not run: the folder {folder} does not exist, or cannot be entered.{next}"))
    }

    fn conclude(&self, run: Run, start: &str, may_move: bool, place: Place<'_>) -> ToolOutput {
        let mut ending = run.status();
        if let Some((folder, exports)) = run.legacy().filter(|_| self.0.settings.keeps_state) {
            let mut shell = self.0.shell(place);
            shell.unseen.retain(|name| !exports.contains_key(name));
            shell.unseen.extend(exports.keys().filter(|_| run.confinement.is_some()).cloned());
            shell.exports.extend(exports);
            if let Some(folder) = folder.filter(|folder| may_move && folder != start) {
                ending += &format!("; now in {folder}");
                shell.folder = Some(folder);
            }
        }
        let output = told(&run, outcome_of(&run), &ending);
        self.0.chat(place.session).keep_leftovers(run);
        output
    }

    fn keep_in_background(&self, run: Run, input: Input, call: &CallContext) -> ToolOutput {
        let mut patterns = input.watch_patterns.unwrap_or_default();
        patterns.retain(|pattern| !pattern.is_empty());
        let exit = input.notify_on_complete == Some(true) && run.job.report().is_none();
        let process = self.0.chat(&call.session).add(run, Watch { exit, patterns });
        let ending = format!("session_id {}: {}", process.id, process.run.status());
        told(&process.run, outcome_of(&process.run), &ending)
    }
}

fn check(command: &str) -> Result<(), String> {
    let fault = if command.trim().is_empty() {
        "is empty".to_owned()
    } else if command.contains('\0') {
        "holds a NUL character".to_owned()
    } else if command.len() > LONGEST_COMMAND {
        format!("is longer than {LONGEST_COMMAND} bytes; put it in a file")
    } else {
        return Ok(());
    };
    Err(format!("Not run: the command {fault}."))
}

fn outcome_of(run: &Run) -> ToolOutcome {
    match run.job.report() {
        None | Some(Report::Exited { code: 0, .. }) => ToolOutcome::Done,
        Some(_) => ToolOutcome::Failed,
    }
}

async fn stop(run: &Run) -> ToolOutput {
    run.job.end().await;
    told(run, ToolOutcome::Stopped, "The user stopped this command")
}

/// Whether the command ended in time. The clock stands still while a person is asked.
async fn attend(
    run: &Run,
    mut sudo: Sudo,
    mut requests: UnboundedReceiver<PasswordRequest>,
    limit: Duration,
    call: &CallContext,
) -> bool {
    let mut deadline = Instant::now() + limit;
    loop {
        tokio::select! {
            biased;
            _ = run.job.reported() => return true,
            () = sleep_until(deadline) => return false,
            Some(request) = requests.recv() => {
                let asked = Instant::now();
                tokio::select! {
                    () = sudo.answer(request, Some(call)) => deadline += asked.elapsed(),
                    _ = run.job.reported() => return true,
                }
            }
        }
    }
}

async fn answer_unattended(mut sudo: Sudo, mut requests: UnboundedReceiver<PasswordRequest>) {
    while let Some(request) = requests.recv().await {
        sudo.answer(request, None).await;
    }
}
