// One question that takes one MCP call, put to `hermes`, to Hermes Agent and to codex.
import { serversConfig } from "../tests/support/programs.mjs";
import {
  CODEX_VERSION,
  HERMES_AGENT_VERSION,
  codexProgram,
  hermesAgentProgram,
} from "./peers/install.mjs";
import { benchHome, interleave, median, release } from "./support.mjs";
import { timedChat } from "./timing.mjs";
import { QUESTION, startWeatherModel } from "./weather-model.mjs";

const RUNS = 9;
const SERVER = release("examples/instant-server");
const SERVERS = serversConfig({ bench: { command: SERVER } });

export async function measurePeers() {
  const model = await startWeatherModel();
  const homes = [];
  const side = (setUp) => {
    const home = benchHome();
    homes.push(home);
    const [command, env] = setUp(home, model);
    return () => timedChat(model, home, command, env);
  };
  try {
    const runs = await interleave(RUNS, {
      overChat: side(ours("chat_completions")),
      agent: side(hermesAgent),
      overResponses: side(ours("codex_responses")),
      codex: side(codex),
    });
    const against = (baseline, ourRuns, theirRuns) => (work, field, unit, maxRatio) => {
      const [ours, theirs] = [ourRuns, theirRuns].map((it) => median(it.map((run) => run[field])));
      return { work: `One MCP call: ${work}`, baseline, unit, ours, theirs, maxRatio };
    };
    const agent = against(`hermes-agent ${HERMES_AGENT_VERSION}`, runs.overChat, runs.agent);
    const native = against(`codex ${CODEX_VERSION}`, runs.overResponses, runs.codex);
    return [
      agent("wall time", "wall", "ms", 1 / 30),
      agent("peak memory", "peak", "MiB", 1 / 4),
      native("launch to last request", "toLastRequest", "ms", 1 / 2),
      native("CPU time", "cpu", "ms", 1 / 2),
      native("peak memory", "peak", "MiB", 1 / 2),
    ];
  } finally {
    model.close();
    await Promise.all(homes.map((home) => home.close()));
  }
}

export const ours = (mode) => (home, model) => {
  home.config(model.config(mode) + SERVERS);
  return [[release("hermes"), "chat", "-q", QUESTION]];
};

/** Downloads that fail would slow it unfairly, so each is switched off or has a fresh cache. */
export function hermesAgent(home, model) {
  home.config(`${model.config()}${SERVERS}
model_catalog: {enabled: false}
security: {tirith_enabled: false, allow_lazy_installs: false}
curator: {enabled: false}
`);
  const check = { ts: Date.now() / 1000, behind: 0, rev: null, ver: HERMES_AGENT_VERSION };
  home.write(".hermes/.update_check", JSON.stringify(check));
  home.write(".hermes/models_dev_cache.json", '{"none": {}}');
  home.write(".hermes/cache/openrouter_model_metadata.json", '{"none": {}}');
  return [[hermesAgentProgram, "chat", "-q", QUESTION]];
}

function codex(home, model) {
  home.write(
    ".codex/config.toml",
    `model = "scripted"
model_provider = "scripted"
check_for_update_on_startup = false
analytics = { enabled = false }
model_providers.scripted = { name = "scripted", base_url = "${model.url}", wire_api = "responses" }
mcp_servers.bench = { command = ${JSON.stringify(SERVER)}, required = true }
`,
  );
  const command = [codexProgram(), "exec", "--skip-git-repo-check", QUESTION];
  return [command, { CODEX_HOME: home.path(".codex") }];
}
