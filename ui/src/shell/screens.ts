// The screens that are not chats. They load together, when the first is opened.

export { AutomationsScreen } from "../automations/AutomationsScreen";
export { InboxScreen } from "../automations/InboxScreen";
export { BudgetsScreen } from "../budgets/BudgetsScreen";
export { ServerScreen } from "../mcp/ServerScreen";
export { FirstStart } from "../models/FirstStart";
export { SettingsScreen } from "../settings/SettingsScreen";
export { ToolsScreen } from "./ToolsScreen";
