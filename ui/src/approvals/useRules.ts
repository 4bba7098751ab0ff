import { rules } from "../engine/commands";
import type { Rule } from "../engine/protocol";
import { type Query, useQuery } from "../engine/useQuery";

// A rule names its chat, which may be renamed or deleted.
export const useRules = (): Query<Rule[]> =>
  useQuery(rules.list, [], ["rules_changed", "settings_changed", "chats_changed"]);
