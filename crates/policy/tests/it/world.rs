//! A user with keys, a Hermes home and a project, and a chat that works in that project.

use std::sync::Arc;

use hermes_policy::*;
use hermes_protocol::*;

use crate::disk::MemoryDisk;

pub const PROJECT: &str = "/home/u/project";

#[derive(Clone)]
pub struct World {
    pub disk: MemoryDisk,
    pub chat: ChatContext,
    pub rules: Rules,
    pub provenance: Provenance,
    pub variables: Vec<(&'static str, &'static str)>,
}

impl World {
    pub fn new() -> Self {
        let mut disk = MemoryDisk::default();
        for file in [
            ".ssh/id_ed25519",
            ".aws/credentials",
            ".git-credentials",
            ".bashrc",
            ".cargo/config.toml",
            ".hermes/config.yaml",
            ".hermes/workspace/out.txt",
            ".hermes/skills/haiku/SKILL.md",
            "notes/todo.txt",
            "project/.git/HEAD",
            "project/.env",
            "project/AGENTS.md",
            "project/src/main.rs",
        ] {
            disk.file(&format!("/home/u/{file}"));
        }
        let chat = ChatContext {
            session: SessionId("s".into()),
            parent: None,
            face: Face::Own,
            attendance: Attendance::Attended,
            folder: PROJECT.into(),
        };
        let rules = Rules { search_path: "/usr/bin".into(), ..Rules::default() };
        Self { disk, chat, rules, provenance: Provenance::default(), variables: Vec::new() }
    }

    pub fn with(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self
    }

    pub fn unattended(self) -> Self {
        self.with(|it| (it.chat.face, it.chat.attendance) = (Face::Job, Attendance::Unattended))
    }

    pub fn without_confinement(self) -> Self {
        let problem = Problem::SandboxUnavailable { lack: SandboxUnavailableReason::System };
        self.with(|it| it.rules.no_confinement = Some(problem))
    }

    pub fn guards(&self) -> Guards {
        let places = SystemPaths {
            user_home: "/home/u".into(),
            hermes_home: "/home/u/.hermes".into(),
            hermes_root: "/home/u/.hermes".into(),
            variables: self
                .variables
                .iter()
                .map(|(name, it)| ((*name).into(), it.into()))
                .collect(),
        };
        Guards::new(Arc::new(self.disk.clone()), &places, &self.chat.folder, &self.rules.deny.paths)
    }

    pub fn assess(&self, effect: Effect) -> Result<Assessment, Refusal> {
        let Self { chat, rules, provenance, .. } = self;
        assess(&[effect], &PolicyContext { chat, rules, guards: &self.guards(), provenance })
    }

    pub fn concern(&self, effect: Effect) -> Concern {
        self.assess(effect).unwrap().concern.expect("it should ask")
    }

    /// `runs`, `held`, the reason for asking, or the kind of refusal.
    pub fn verdict(&self, effect: Effect) -> String {
        match self.assess(effect) {
            Ok(Assessment { concern: None, .. }) => "runs".into(),
            Ok(Assessment { is_held: true, .. }) => "held".into(),
            Ok(Assessment { concern: Some(concern), .. }) => format!("{:?}", concern.reason),
            Err(refusal) => format!("{refusal:?}").split(' ').next().unwrap().into(),
        }
    }

    #[track_caller]
    pub fn expect(&self, verdict: &str, effect: impl Fn(&str) -> Effect, inputs: &[&str]) {
        for input in inputs {
            assert_eq!(self.verdict(effect(input)), verdict, "{input}");
        }
    }
}

pub fn texts(all: &[&str]) -> Vec<String> {
    all.iter().map(|it| (*it).to_owned()).collect()
}

fn absolute(path: &str) -> String {
    std::path::Path::new(PROJECT).join(path.replace('~', "/home/u")).display().to_string()
}

pub fn reads(path: &str) -> Effect {
    Effect::Reads { paths: vec![absolute(path)], is_local: true }
}

pub fn writes(path: &str) -> Effect {
    let paths = vec![absolute(path)];
    let preview = Some(CallView::Diff { files: Vec::new() });
    Effect::Writes { paths, replaced: Vec::new(), folder: PROJECT.into(), is_local: true, preview }
}

pub fn command(text: &str) -> ShellCommand {
    ShellCommand { text: text.into(), folder: PROJECT.into(), is_local: true, ..Default::default() }
}

pub fn runs(text: &str) -> Effect {
    Effect::Runs(command(text))
}

pub fn runs_with(access: &Access, text: &str) -> Effect {
    Effect::Runs(ShellCommand { access: access.clone(), ..command(text) })
}

pub fn network() -> Access {
    Access { network: true, ..Access::default() }
}

fn server_call(text: &str, is_read_only: bool) -> Effect {
    let folders = vec![PROJECT.into(), "/home/u".into()];
    Effect::CallsServer {
        server: "s".into(),
        addresses: Vec::new(),
        texts: texts(&[text]),
        targets: texts(&[text]),
        folders,
        is_local: true,
        is_read_only,
    }
}

pub fn server_reads(text: &str) -> Effect {
    server_call(text, true)
}

pub fn server_writes(text: &str) -> Effect {
    server_call(text, false)
}

pub fn opens(address: &str) -> Effect {
    Effect::Browses { addresses: texts(&[address]) }
}
