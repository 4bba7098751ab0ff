import { pluralize } from "./pluralize";

/** What tools cost a chat, and servers that sleep. */
export const toolCosts = {
  chatTools: {
    button: (tokens: string) => `Tools: about ${tokens} tokens per request`,
    title: "Tools in this chat",
    perRequest: (tokens: string) => `About ${tokens} tokens per request`,
    searching: (tokens: string) =>
      `The model searches for the tools that it needs. The whole list would take ${tokens} tokens.`,
    builtIn: "Built in",
    cost: (tools: number, tokens: string) => `${pluralize(tools, "tool")} · ${tokens}`,
    noTools: "No tools just now",
    noServers: "No server is switched on.",
    off: (count: number) => `${count} off`,
    thisChatOnly: "Servers, for this chat only",
    allOn: "Switch all on",
    allOff: "Switch all off",
    manage: "Manage servers…",
  },
  sleep: {
    causes: {
      lazy: "Starts at the first call. Its tools are those of its last run.",
      idle: "Stopped while idle. It starts again at the next call.",
      lifetime: "Stopped at the end of its lifetime. It starts again at the next call.",
    },
    lazy: "Start at the first call",
    lazyHint: "The model gets the tools from the last run. Nothing runs until it calls one.",
    idle: "Stop when idle for (seconds)",
    lifetime: "Stop after running for (seconds)",
    never: "Never",
  },
};
