//! What each slash command does. A face only draws the result.

use hermes_protocol::{
    ChatMode, ChatTarget, Preference, Problem, Sent, SessionId, SlashCommand, SlashInfo, Verbosity,
};

use crate::App;
use crate::checkpoints::Extent;
use crate::turns::Task;

impl App {
    pub(crate) async fn run_command(
        &self,
        target: ChatTarget,
        info: SlashInfo,
        argument: &str,
    ) -> Result<Sent, Problem> {
        let usage = || info.usage_problem();
        if !info.accepts(argument) {
            return Err(usage());
        }
        let saved_chat = || target.session().ok_or(Problem::ChatEmpty);
        Ok(match info.command {
            SlashCommand::New => Sent::NewChat { clear: false },
            SlashCommand::Clear => Sent::NewChat { clear: true },
            SlashCommand::Undo => {
                let count = if argument.is_empty() { Some(1) } else { argument.parse().ok() };
                let undone =
                    self.undo(saved_chat()?, count.filter(|it| *it > 0).ok_or_else(usage)?)?;
                self.offer_rollback(saved_chat()?, undone).await
            }
            SlashCommand::Diff => {
                let extent = Extent::parse(argument).ok_or_else(usage)?;
                Sent::Diff { diff: self.diff(saved_chat()?, extent).await? }
            }
            SlashCommand::Rollback => {
                let extent = match argument.eq_ignore_ascii_case("undo") {
                    true => Extent::Rollback(None),
                    false => Extent::parse(argument).ok_or_else(usage)?,
                };
                Sent::RolledBack { rollback: self.roll_back(saved_chat()?, extent).await? }
            }
            SlashCommand::Title => self.title(saved_chat()?, argument)?,
            SlashCommand::History => Sent::History {
                lines: target.session().map(|it| self.history(it)).transpose()?.unwrap_or_default(),
            },
            SlashCommand::Compress => {
                let session = self.session(saved_chat()?)?;
                self.start(&session, Task::Compress, || Ok(()))?;
                Sent::Started { session: session.id }
            }
            SlashCommand::Branch => {
                let session = self.branch(saved_chat()?, None)?;
                self.title(&session, argument)?;
                Sent::Branched { session }
            }
            SlashCommand::Goal => self.steer_goal(target, argument)?,
            SlashCommand::Background => self.start_background(target, argument)?,
            SlashCommand::Tools => {
                let _connected = self.tools_for_turn(&self.folder_of(&target)?).await;
                let mut servers = self.servers().servers;
                let off = self.options_of(&target)?.servers_off;
                servers.retain(|server| !off.contains(&server.name));
                Sent::Tools { toolsets: self.toolsets().await, servers }
            }
            SlashCommand::Verbose => {
                let level = match (
                    argument.to_lowercase().as_str(),
                    self.config().settings.preferences.verbosity,
                ) {
                    ("off", _) | ("", Verbosity::Full) => Verbosity::Off,
                    ("normal", _) | ("", Verbosity::Off) => Verbosity::Normal,
                    ("full", _) | ("", Verbosity::Normal) => Verbosity::Full,
                    _ => return Err(usage()),
                };
                self.set_preference(&Preference::Verbosity(level))?;
                Sent::Verbose { level }
            }
            SlashCommand::Model => match argument.split_whitespace().collect::<Vec<_>>()[..] {
                [] => self.choose_model(&target, None, None)?,
                [model] => self.choose_model(&target, None, Some(model))?,
                [provider, model] => self.choose_model(&target, Some(provider), Some(model))?,
                _ => return Err(usage()),
            },
            SlashCommand::Mode => {
                let mut options = self.options_of(&target)?;
                if !argument.is_empty() {
                    options.mode = ChatMode::named(argument).ok_or_else(usage)?;
                    options = self.set_chat_options(target.session(), options)?;
                }
                Sent::Mode { options }
            }
            SlashCommand::Reveal => self.reveal(target, argument)?,
            SlashCommand::Held => {
                Sent::Held { changes: self.review_held(argument).await.ok_or_else(usage)?? }
            }
            SlashCommand::Yolo => Sent::Yolo { on: self.switch_yolo(target.session())? },
            SlashCommand::Budget => Sent::Budget { budget: self.chat_budget(target.session())? },
            SlashCommand::ReloadMcp => Sent::Reloaded { report: self.reload_servers()? },
            SlashCommand::Help => Sent::Help,
        })
    }

    fn title(&self, session: &SessionId, title: &str) -> Result<Sent, Problem> {
        if !title.is_empty() {
            self.rename_chat(session, title)?;
        }
        Ok(Sent::Title { title: self.session(session)?.title })
    }

    fn choose_model(
        &self,
        target: &ChatTarget,
        provider: Option<&str>,
        model: Option<&str>,
    ) -> Result<Sent, Problem> {
        let mut options = self.options_of(target)?;
        options.model = options.model.or_else(|| self.config().default_model());
        let Some(model) = model else { return Ok(Sent::Model { options, changed: false }) };
        options.choose_model(provider, model)?;
        options.model = Some(self.model_for(options.model)?.0);
        Ok(Sent::Model {
            options: self.set_chat_options(target.session(), options)?,
            changed: true,
        })
    }
}
