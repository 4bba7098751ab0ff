import { mockIPC } from "@tauri-apps/api/mocks";
import { render } from "@testing-library/react";
import type { ReactNode } from "react";

import type { SettingsView } from "../engine/protocol";
import { SettingsContext } from "../settings/context";

const SETTINGS: SettingsView = {
  version: "0.0.0",
  profile: null,
  config_path: "/home/config.yaml",
  database_path: "/home/state.db",
  config_problem: null,
  config_warnings: [],
  default_model: { provider: "custom", model: "scripted" },
  providers: [],
  preferences: {
    language: null,
    theme: null,
    auto_reload: true,
    max_turns: 90,
    effort: null,
    approval_mode: "smart",
    approval_timeout: 0,
    chat_cost_limit: "0",
    daily_cost_limit: "0",
    monthly_cost_limit: "0",
    verbosity: "normal",
    check_for_updates: true,
  },
  model_prices: [],
};

function Providers({ children }: { children: ReactNode }): ReactNode {
  return <SettingsContext value={SETTINGS}>{children}</SettingsContext>;
}

export const renderInApp = (part: ReactNode) => render(part, { wrapper: Providers });

/** Mocks the engine. Returns a function that lists the arguments of each call of a command. */
export function mockEngine(answers: Record<string, (sent: never) => unknown> = {}) {
  const calls: [string, unknown][] = [];
  mockIPC((command, payload) => {
    calls.push([command, payload]);
    return answers[command]?.(payload as never);
  });
  return (command: string) => calls.filter(([name]) => name === command).map(([, sent]) => sent);
}
