// The registry, a bundle, an app, a link and completions.
import { bundleFiles, writeZip } from "../../support/bundles.mjs";
import { homeWith } from "../../support/command.mjs";
import { publishedServer, scriptedServer } from "../../support/programs.mjs";
import { listed, startRegistry } from "../../support/registry.mjs";
import { callReply, inOrder } from "../../support/scripted-model.mjs";
import { inApp } from "../app-frame.mjs";
import { KEY } from "../locator.mjs";
import { appServer } from "../test-app.mjs";

const npm = (version) => ({
  version,
  title: "Tide tables",
  description: "High and low water for any harbour",
  packages: [
    {
      registryType: "npm",
      identifier: "tide-tables",
      version,
      environmentVariables: [
        {
          name: "TIDES_API_KEY",
          description: "From your account",
          isSecret: true,
          isRequired: true,
        },
        { name: "UNITS", choices: ["metres", "feet"], default: "metres" },
      ],
    },
  ],
});

export async function extensions(t, open, check) {
  const registry = await startRegistry(t, [
    listed("com.example/tide-tables", npm("1.2.0")),
    listed(
      "io.github.example/tide-alerts",
      { description: "Warns of spring tides" },
      { status: "deprecated" },
    ),
    listed("org.example/moon", npm("2.0.0")),
  ]);
  const params = {
    mode: "url",
    elicitationId: "1",
    message: "Confirm the payment.",
    url: "https://pay.test/orders/17",
  };
  const script = inOrder(
    callReply("mcp__charts__show"),
    { text: "Here is the chart." },
    callReply("mcp__shop__ask", { request: { method: "elicitation/create", params } }),
    { text: "Declined." },
  );
  const { home } = await homeWith(t, script, (home) => ({
    charts: appServer(
      home,
      { csp: { connectDomains: ["https://tiles.test"] } },
      { tools: { ask: ["count"] } },
    ),
    shop: scriptedServer(
      { tools: [{ name: "ask", inputSchema: { type: "object" } }] },
      { elicitation: { url: true } },
    ),
    demo: { command: "node", args: [publishedServer("everything"), "stdio"] },
    notion: { url: "https://mcp.notion.com/mcp", auth: "oauth", enabled: false },
    weather: {
      command: "uvx",
      args: ["weather"],
      env: { PATH: home.path("none") },
      enabled: false,
    },
    moon: {
      command: "npx",
      args: ["-y", "tide-tables@1.0.0"],
      enabled: false,
      installed_from: "registry:org.example/moon@1.0.0",
    },
  }));
  home.config(home.read(".hermes/config.yaml") + registry.config);
  const app = await open(home, {}, [writeZip(home.path("notes.mcpb"), bundleFiles())]);
  await app.dialog.shows("Example Ltd");
  await check(app, "bundle");
  await app.dialog.press("Cancel");

  await app.shows("tools from 3 servers");
  await app.say("Chart it");
  const view = app.get("region", "App from charts");
  await view.shows("https://tiles.test");
  await app.transcript.shows("Here is the chart.");
  await check(app, "domains of an app");
  await view.press("Show without them");
  await inApp(app, async () => {
    await app.shows("called show");
    await app.run(() =>
      globalThis.ask("ui/message", {
        role: "user",
        content: [{ type: "text", text: "Explain March" }],
      }),
    );
    await app.press("Count");
  });
  await view.get("button", "Allow once").appears();
  await check(app, "app that asks");
  await view.press("Deny");
  await view.press("Fill the window");
  await check(app, "app in the whole window");
  await view.press("Back to the chat");
  await view.press("Close the app");

  await app.say("Pay");
  await app.get("button", "Allow for this chat").appears();
  await check(app, "address for a server");
  await app.press("Allow for this chat");
  const card = app.get("region", "shop asks you to open a link");
  await card.appears();
  await check(app, "link of a server");
  await card.press("Decline");
  await app.transcript.shows("Declined.");

  await app.composer.type(`/demo:completable-prompt ${KEY.enter}`);
  await app.dialog.press("Engineering");
  await app.dialog.get("button", "Alice").appears();
  await check(app, "completions");
  await app.dialog.press("Cancel");

  await app.openServers();
  await app.press("Add another Notion account");
  await app.dialog.get("textbox", "Name of the account").type("work");
  await check(app, "second account");
  await app.dialog.press("Cancel");
  await app.get("switch", /weather/).click();
  await app
    .get("button", "Install uv for Hermes")
    .read((it) => it.scrollIntoView({ block: "center" }));
  await check(app, "missing runtime");
  await app.get("searchbox", "Search the catalog").type("tide");
  await app.get("button", "Download the list").appears();
  await check(app, "registry not fetched");
  await app.press("Download the list");
  await app
    .get("listitem", "com.example/tide-tables")
    .read((it) => it.scrollIntoView({ block: "center" }));
  await check(app, "registry");
  await app.press("Add com.example/tide-tables");
  await app.dialog.get("checkbox", /sandbox/).isChecked(true);
  await check(app, "card from the registry");
  await app.dialog.press("Cancel");
  await app.press("See what changes");
  await app.dialog.shows("+ npx -y tide-tables@2.0.0");
  await check(app, "update from the registry");
}
