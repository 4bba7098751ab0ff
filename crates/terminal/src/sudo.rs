//! Answers `sudo` when it needs a password.

use std::time::Duration;

use hermes_protocol::{Answer, CallContext, Question, Secret};
use hermes_secrets::Redactor;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender};
use tokio::time::{Instant, sleep_until};

use crate::job::Job;

const NONE_GIVEN: &str = "No password for sudo was given. It asks the user only during a \
    foreground command, and takes SUDO_PASSWORD only for a command that runs sudo itself.";

/// Dropping it sends the password to `sudo`, or a refusal if there is none.
pub struct PasswordRequest {
    pipe: String,
    /// The process id of the `sudo` that asks.
    sudo: u32,
    commands: UnboundedSender<String>,
    password: Option<Secret>,
}

impl PasswordRequest {
    /// Parses a line from `askpass.sh`, and also returns the job that it names.
    pub fn parse<'a>(line: &'a str, commands: &UnboundedSender<String>) -> Option<(&'a str, Self)> {
        let [job, askpass, sudo] = line.split(' ').collect::<Vec<_>>()[..] else { return None };
        let askpass: u32 = askpass.parse().ok()?;
        let sudo: u32 = sudo.parse().ok()?;
        let pipe = format!("{job}.{askpass}");
        let commands = commands.clone();
        Some((job, Self { pipe, sudo, commands, password: None }))
    }
}

impl Drop for PasswordRequest {
    fn drop(&mut self) {
        let password = self.password.as_ref().map(Secret::expose);
        let answer = match password.filter(|it| !it.contains(['\n', '\0'])) {
            Some(password) => format!("+{password}"),
            None => format!("-{NONE_GIVEN}"),
        };
        let _ = self.commands.send(format!("answer {} {answer}\n", self.pipe));
    }
}

/// The password of one command. A typed one is not kept for the next.
pub struct Sudo {
    command: String,
    password: Option<Secret>,
    answered: Vec<u32>,
    redactor: Redactor,
}

impl Sudo {
    /// The saved password is used only if the user could see `sudo` in the command that they
    /// approved.
    pub fn new(command: &str, saved: Option<&Secret>, redactor: Redactor) -> Self {
        // The word in a comment or an argument does not count, since the gate would not have asked.
        let password =
            saved.filter(|_| hermes_shell::judge(command, "/", "/").runs("sudo")).cloned();
        Self { command: command.to_owned(), password, answered: Vec::new(), redactor }
    }

    /// Returns whether the job ended within `timeout`. Time spent asking the user does not count.
    pub async fn answer_until_exit(
        mut self,
        mut requests: UnboundedReceiver<PasswordRequest>,
        job: &Job,
        timeout: Duration,
        call: &CallContext,
    ) -> bool {
        let mut deadline = Instant::now() + timeout;
        loop {
            tokio::select! {
                biased;
                _ = job.exited() => return true,
                () = sleep_until(deadline) => return false,
                Some(request) = requests.recv() => {
                    let asked = Instant::now();
                    tokio::select! {
                        () = self.answer(request, Some(call)) => deadline += asked.elapsed(),
                        _ = job.exited() => return true,
                    }
                }
            }
        }
    }

    /// For a background command, which gets the saved password or none.
    pub async fn answer_unattended(mut self, mut requests: UnboundedReceiver<PasswordRequest>) {
        while let Some(request) = requests.recv().await {
            self.answer(request, None).await;
        }
    }

    async fn answer(&mut self, mut request: PasswordRequest, call: Option<&CallContext>) {
        // It asks again when the password was wrong, and more tries could lock the account.
        if self.answered.contains(&request.sudo) {
            self.password = None;
        }
        self.answered.push(request.sudo);
        if let (None, Some(call)) = (&self.password, call) {
            let call_id = call.id.clone();
            let command = self.command.clone();
            if let Some(Answer::Password { password }) =
                call.caller.ask(Question::Password { call_id, command }).await
            {
                self.redactor.learn([password.clone()]);
                self.password = Some(password);
            }
        }
        request.password = self.password.clone();
    }
}
