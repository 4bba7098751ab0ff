//! Checks the bots of the chat apps that are set up.

use hermes_protocol::{Platform, Problem};

use super::{Doctor, Finding, Health, IN_CONFIG, Subject};

const GROUP_PRIVACY: &str = "Group Privacy is on, so in a group the bot gets only commands and \
                             replies to its own messages";
const GROUP_PRIVACY_FIX: &str = "For groups, send /setprivacy to @BotFather and choose Disable. \
                                 Then remove the bot from each group, and add it again.";

impl Doctor {
    pub(super) async fn check_chat_apps(&self, offline: bool) -> Vec<Finding> {
        let config = self.config.current();
        let mut findings = Vec::new();
        for platform in Platform::ALL.into_iter().filter(|it| config.chat_app(*it).is_some()) {
            let bot = Subject("chat_apps", platform.key());
            findings.push(match offline {
                true => match self.chat_apps.settings_of(platform) {
                    Ok(_) => bot.offline(),
                    Err(problem) => bot.has(Health::Failed, &problem, IN_CONFIG),
                },
                false => match self.check_bot(bot, platform).await {
                    Ok(finding) => finding,
                    Err(problem) => bot.has(Health::Failed, &problem, IN_CONFIG),
                },
            });
        }
        findings
    }

    async fn check_bot(&self, bot: Subject<'_>, platform: Platform) -> Result<Finding, Problem> {
        let account = self.chat_apps.messenger(platform)?.app.account().await?;
        if !account.misses_group_messages {
            return Ok(bot.ok(format!("the token is that of {}", account.name)));
        }
        let has_groups = !self.chat_apps.settings_of(platform)?.groups.is_empty();
        let health = if has_groups { Health::Warning } else { Health::Note };
        Ok(bot.is(health, GROUP_PRIVACY, GROUP_PRIVACY_FIX))
    }
}
