//! The Skills tab, and what a model is told of skills and instructions.

use std::path::Path;

use async_trait::async_trait;
use hermes_agent::Briefing;
use hermes_config::{Instructions, Redactor, SkillFolder, Skills, instruction_files};
use hermes_protocol::{
    BuiltIn, CallContext, Effect, Event, Need, Place, Probed, Problem, SESSION_SEARCH, Skill,
    SkillInput, SkillList, ToolOutcome, ToolOutput, ToolSpec,
};
use serde_json::{Map, Value, json};

use crate::App;

pub const TOOLSET: &str = "skills";
const TOOL: &str = "skill_view";
/// How many of a skill's files `skill_view` names.
const NAMED_FILES: usize = 200;

impl App {
    pub fn skills(&self) -> SkillList {
        let home = &self.0.options.home;
        let shown = |path: &Path| path.display().to_string();
        let Skills { found, problems } = self.read_skills();
        let skills = found.into_iter().map(|skill| Skill {
            description: skill.summary(&self.0.redactor),
            path: shown(&skill.path),
            name: skill.name,
            category: skill.category,
            enabled: skill.enabled,
            runs_here: skill.runs_here,
        });
        SkillList {
            skills: skills.collect(),
            folder: shown(&Skills::own_folder(home)),
            instructions: instruction_files(home).iter().map(|path| shown(path)).collect(),
            problems,
        }
    }

    /// The body of its `SKILL.md`, with secrets masked.
    pub fn skill_text(&self, name: &str) -> Result<String, Problem> {
        Ok(self.read_skills().named(name)?.body(&self.0.redactor))
    }

    /// Returns its name.
    pub fn add_skill(&self, input: &SkillInput) -> Result<String, Problem> {
        let name = self.0.editor.add_skill(input)?;
        self.0.events.send(Event::SkillsChanged);
        Ok(name)
    }

    pub fn set_skill_enabled(&self, name: &str, enabled: bool) -> Result<(), Problem> {
        self.edit(|editor| editor.set_skill_enabled(name, enabled))?;
        self.0.events.send(Event::SkillsChanged);
        Ok(())
    }

    /// For a turn in `folder`. `notify` hears of each file that the model does not get whole.
    pub(crate) fn briefing(&self, folder: &Path, notify: impl FnMut(Problem)) -> Briefing {
        let secrets = &self.0.redactor;
        let instructions = Instructions::read(&self.0.options.home, folder, secrets);
        instructions.notices.into_iter().for_each(notify);
        let offered = self.offered_skills().found.into_iter();
        Briefing {
            instructions: instructions.texts,
            skills: offered.map(|skill| (skill.name.clone(), skill.summary(secrets))).collect(),
            can_search: self.is_toolset_on(SESSION_SEARCH),
            ..Briefing::default()
        }
    }

    pub(crate) fn skill_tool(&self) -> Probed {
        let (skills, secrets) = (self.usable_skills(), self.0.redactor.clone());
        match skills.found.is_empty() {
            true => Probed::lacking(TOOL, Need::Skill),
            false => Probed::ready(SkillView { skills, secrets }),
        }
    }

    fn offered_skills(&self) -> Skills {
        if self.is_toolset_on(TOOLSET) { self.usable_skills() } else { Skills::default() }
    }

    fn usable_skills(&self) -> Skills {
        let mut skills = self.read_skills();
        skills.found.retain(SkillFolder::is_offered);
        skills
    }

    fn read_skills(&self) -> Skills {
        self.config().skills(&self.0.options.home)
    }
}

struct SkillView {
    skills: Skills,
    secrets: Redactor,
}

impl SkillView {
    fn view(&self, name: &str, file: &str) -> Result<String, Problem> {
        let skill = self.skills.named(name)?;
        if !file.is_empty() {
            return skill.file_text(file, &self.secrets);
        }
        let body = skill.body(&self.secrets);
        let files = skill.other_files().map_or_else(
            |problem| problem.to_string(),
            |mut names| {
                let more = names.len().saturating_sub(NAMED_FILES);
                names.truncate(NAMED_FILES);
                names.extend((more > 0).then(|| format!("and {more} more")));
                names.join("\n")
            },
        );
        if files.is_empty() {
            return Ok(body);
        }
        let folder = skill.folder.display();
        Ok(format!("{body}\n\n---\nIts other files, in {folder}. `file_path` loads one:\n{files}"))
    }
}

#[async_trait]
impl BuiltIn for SkillView {
    fn spec(&self) -> ToolSpec {
        let text = |description| json!({"type": "string", "description": description});
        ToolSpec {
            name: TOOL.to_owned(),
            description: "Loads one of the user's skills, or one of that skill's files.".to_owned(),
            input_schema: json!({
                "type": "object",
                "properties": {
                    "name": text("The skill's name, as the system prompt lists it"),
                    "file_path": text("A file that the skill names. Leave it out at first."),
                },
                "required": ["name"],
            }),
        }
    }

    fn is_read_only(&self) -> bool {
        true
    }

    async fn effects(&self, _: &Map<String, Value>, _: Place<'_>) -> Vec<Effect> {
        vec![Effect::Consults]
    }

    async fn call(&self, arguments: Map<String, Value>, _: &CallContext) -> ToolOutput {
        let given = |key| arguments.get(key).and_then(Value::as_str).unwrap_or_default().trim();
        match self.view(given("name"), given("file_path")) {
            Ok(text) => ToolOutput::text(ToolOutcome::Done, text),
            Err(problem) => ToolOutput::text(ToolOutcome::Failed, problem.to_string()),
        }
    }
}
