import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { connect } from "node:net";
import { test } from "node:test";

import { homeWith, startHermes } from "../support/command.mjs";
import { processesWith } from "../support/programs.mjs";
import { inOrder } from "../support/scripted-model.mjs";
import { allowing, redirectTo, startSite } from "../support/site.mjs";
import { picturesIn, withTools } from "../support/tool-calls.mjs";
import { gate, until } from "../support/waiting.mjs";

const KEY = "key-0123456789abcdef";
/** The profile is then in the scratch home, whose path marks the browser's processes. */
const env = (home) => ({ TMPDIR: home.root });
const profiles = (home) => readdirSync(home.root).filter((it) => it.startsWith("hermes-browser"));
const browsers = (home) => processesWith(home.path("hermes-browser"));
const PATIENT = "browser: {command_timeout: 60}\n";

/** The ref on the line of a snapshot that holds `text`. */
function refOf(snapshot, text) {
  const line = snapshot.split("\n").find((it) => it.includes(text) && / @e\d+$/.test(it));
  assert.ok(line, `No ref for ${text} in:\n${snapshot}`);
  return line.split(" ").at(-1);
}

const FORM = `<title>Order</title><h1>Order tea</h1><form method=post action=/order>
  <label>Name <input name=name value=old required></label>
  <label>Password <input name=password type=password></label>
  <label>Day <input name=day type=date></label>
  <label>Tea <select name=tea><option>Assam<option value=s>Sencha</select></label>
  <label>Size <select name=size><option>Small<option>Large</select></label>
  <label><input type=checkbox name=gift style="opacity:0;width:0;height:0">Gift</label>
  <textarea name=note aria-label=Note>old</textarea><p style="height:3000px">Far below</p>
  <button disabled>Later</button><button>Send</button></form>`;

test("the browser fills in and submits a form, and leaves nothing behind", async (t) => {
  const site = await startSite(t, {
    "/": FORM,
    "/order": "<title>Thanks</title><h1>Ordered</h1><form action=/find><input name=q title=Find>",
    "/find": { status: 404, body: "Nothing found" },
  });
  const files = { ".hermes/.env": `API_TOKEN=${KEY}` };
  const options = { config: allowing(site.host) + PATIENT, files, env };
  const { home } = await withTools(t, options, async (call, { home, model }) => {
    assert.match(await call("browser_snapshot"), /^No page is open/);
    const form = await call("browser_navigate", { url: site.url });
    assert.match(form, /^Page: Order\nURL: http.*\n- heading "Order tea"\n/);
    assert.ok(browsers(home).length > 0 && profiles(home).length === 1);
    const type = (field, text) => call("browser_type", { ref: refOf(form, field), text });
    const click = (page, text) => call("browser_click", { ref: refOf(page, text) });

    await type('textbox "Name"', 'Zoë "山田" 🍵');
    await type('"Password"', "open sesame");
    await type('"Day"', "2031-12-24");
    await type('"Tea"', "sencha");
    await type('"Note"', "");
    await click(form, 'option "Large"');
    assert.match(await type('"Day"', "soon"), /does not take that as a date/);
    assert.match(await type('"Note"', KEY), /stands for a secret/);
    assert.match(await type('"Send"', "x"), /takes no text/);
    assert.match(await click(form, '"Later"'), /is disabled/);
    const filled = await click(form, 'checkbox "Gift"');
    assert.match(filled, /checkbox "Gift" \[checked\]/);
    assert.doesNotMatch(filled, /sesame/);

    const thanks = await click(form, 'button "Send"');
    assert.match(thanks, /^Page: Thanks\n.*\n- heading "Ordered"/);
    assert.deepEqual(Object.fromEntries(new URLSearchParams(String(site.requests.at(-1).body))), {
      name: 'Zoë "山田" 🍵',
      password: "open sesame",
      day: "2031-12-24",
      tea: "s",
      size: "Large",
      gift: "on",
      note: "",
    });
    assert.match(await click(form, 'button "Send"'), /is not on the page/);

    await call("browser_type", { ref: refOf(thanks, '"Find"'), text: "cup" });
    await call("browser_press", { key: "s" });
    const found = await call("browser_press", { key: "Enter" });
    assert.match(found, /find\?q=cups \(HTTP 404\)\n- text "Nothing found"/);
    await call("browser_navigate", { url: site.url });
    assert.match(await call("browser_back"), /find\?q=cups/);

    assert.match(await call("browser_screenshot"), /^Page: .*\nURL: .*\nMEDIA:.*\.png$/);
    assert.equal(picturesIn(model.requests.at(-1))[0].readUInt32BE(16), 1280);
  });
  assert.deepEqual([browsers(home), profiles(home)], [[], []]);
});

test("dialogs, tabs, frames, long pages and odd text do not stop it", async (t) => {
  const paragraphs = Array.from({ length: 600 }, (_, n) => `<p>Paragraph ${n} of the long story`);
  const site = await startSite(t, {
    "/": () => `<script>alert("Welcome")</script><h1 id=said>Nothing</h1><p id=odd></p>
      <script>odd.textContent = "cut 🍵".slice(0, 5); onbeforeunload = () => true</script>
      <button onclick="said.textContent = confirm('Sure?')">Delete</button>
      <button onclick="said.textContent = prompt('Name?')">Rename</button>
      <button onclick="fetch('/late').then((it) => it.text()).then((it) => said.textContent = it)">Load</button>
      <a href=/tab target=_blank>Tab</a><a href=/file>File</a>
      <div style="position:relative"><button>Under</button>
      <div style="position:absolute;inset:0">Cookies</div></div>
      <iframe src=/frame?near></iframe><iframe src="http://localhost:${site.port}/frame?far"></iframe>`,
    "/frame": ({ query }) =>
      `<button onclick="this.textContent += ' ' + event.isTrusted">${Object.keys(query)}</button>`,
    "/late": "Loaded",
    "/tab":
      "<title>Second</title><script>alert('Hello')</script><button onclick=window.close()>Shut",
    "/file": { headers: { "content-disposition": "attachment" }, body: "x" },
    "/still": { headers: { "content-security-policy": "sandbox" }, body: "<a href=/late>On</a>" },
    "/long": paragraphs.join(""),
  });
  const config = allowing(site.host, `localhost:${site.port}`) + PATIENT;
  await withTools(t, { config, env }, async (call) => {
    const page = await call("browser_navigate", { url: site.url });
    const click = (text, more) => call("browser_click", { ref: refOf(page, text), ...more });
    assert.match(page, /^\[A dialog was accepted\. It said: Welcome\].*text "cut \ufffd"/s);
    assert.match(await click("Delete"), /dismissed.*It asked: Sure\?.*heading "false"/s);
    assert.match(await click("Delete", { accept_dialog: true }), /heading "true"/);
    assert.match(await click("Rename", { prompt_text: "Ada" }), /heading "Ada"/);
    assert.match(await click("Load"), /heading "Loaded"/);
    assert.match(await click("Under"), /is covered by <div> "Cookies"/);
    assert.match(await click('"near"'), /button "near true"/);
    assert.match(await click('"far"'), /button "far true"/);
    assert.match(await click('"File"'), /saves no downloads/);
    assert.match(await click('"Tab"'), /A new tab opened.*Hello.*Page: Second/s);
    assert.match(await call("browser_back"), /heading "Loaded"/);
    const ref = refOf(await call("browser_snapshot"), '"Tab"');
    const shut = refOf(await call("browser_click", { ref }), "Shut");
    assert.match(await call("browser_click", { ref: shut }), /heading "Loaded"/);
    assert.match(await call("browser_back"), /no earlier page/);

    const still = await call("browser_navigate", { url: `${site.url}/still` });
    assert.match(await call("browser_click", { ref: refOf(still, "On") }), /^Page: .*"Loaded"/s);

    const top = await call("browser_navigate", { url: `${site.url}/long` });
    assert.match(top, /Paragraph 0 .*lines are below/s);
    assert.ok(top.length < 13_000);
    const lower = await call("browser_scroll", { direction: "down" });
    assert.match(lower, /\[\d+ lines are above\.\]\n- text "Paragraph [1-9]\d /);
    assert.match(await call("browser_snapshot", { full: true }), /Paragraph 0 .*Paragraph 599/s);
  });
});

test("nothing on a page reaches a private address that is not allowed", async (t) => {
  const closed = await startSite(t, { "/": "private" });
  const isLast = ({ path }) => path === "/tried";
  const site = await startSite(t, {
    "/": `<img src=${closed.url}><iframe src=http://localhost:${closed.port}></iframe>
      <a href=/out>Out</a><a href=file:///>Disk</a><script>
      const worker = new Worker(URL.createObjectURL(new Blob([
        'fetch("${closed.url}").catch(() => {}).then(() => postMessage(1))'])));
      Promise.allSettled([
        fetch("${closed.url}"),
        new Promise((done) => (new WebSocket("ws://${closed.host}").onclose = done)),
        new Promise((done) => (worker.onmessage = done)),
      ]).then(() => fetch("/tried"))</script>`,
    "/out": redirectTo(closed.url),
  });
  await withTools(t, { config: allowing(site.host) + PATIENT, env }, async (call, { home }) => {
    const navigate = (url) => call("browser_navigate", { url });
    assert.match(await navigate(closed.url), /^Refused: 127\.0\.0\.1 is a private address/);
    assert.deepEqual(profiles(home), []);
    const page = await navigate(site.url);
    assert.match(page, /\[Refused: localhost is a private address/);
    await until("the page has tried them all", () => site.requests.some(isLast));
    assert.doesNotMatch(await call("browser_click", { ref: refOf(page, "Disk") }), /URL: file/);
    assert.match(await navigate(`${site.url}/out`), /\[Refused: 127.*The page did not load/s);
    assert.match(await navigate(closed.url), /\[Refused: 127/);
    for (const url of ["file:///", "chrome://version", `view-source:${site.url}`]) {
      assert.match(await navigate(url), /only http and https/);
    }
  });
  assert.equal(closed.connections, 0);
});

test("the browser and web_extract reach outside hosts through the user's proxy", async (t) => {
  const [proxy, site] = [
    await startSite(t, { "/": "Fetched" }),
    await startSite(t, { "/": "Far" }),
  ];
  const tunnels = new Set();
  proxy.server.on("connect", ({ url, headers }, socket) => {
    tunnels.add(`${url} ${headers["proxy-authorization"]}`);
    const onward = connect(site.port, "127.0.0.1");
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    socket
      .on("error", () => {})
      .pipe(onward.on("error", () => {}))
      .pipe(socket);
  });
  const proxied = (home) => ({ ...env(home), HTTP_PROXY: `http://me:pw@${proxy.host}` });
  await withTools(t, { config: PATIENT, env: proxied }, async (call) => {
    assert.match(await call("web_extract", { urls: ["http://far.invalid"] }), /Fetched/);
    assert.match(await call("browser_navigate", { url: "http://far.invalid" }), /text "Far"/);
    assert.match(await call("web_extract", { urls: [site.url] }), /is a private address/);
  });
  assert.deepEqual([...tunnels], [`far.invalid:80 Basic ${btoa("me:pw")}`]);
});

test("a browser ends when it is idle, or when a page hangs it", async (t) => {
  const site = await startSite(t, { "/": "Fine", "/hang": "<script>for (;;);</script>" });
  const config = `${allowing(site.host)}browser: {inactivity_timeout: 1, command_timeout: 8}`;
  await withTools(t, { config, env }, async (call, { home }) => {
    assert.match(await call("browser_navigate", { url: `${site.url}/hang` }), /^Timed out after 8/);
    assert.deepEqual([browsers(home), profiles(home)], [[], []]);
    assert.match(await call("browser_navigate", { url: site.url }), /text "Fine"/);
    await until("it has gone", () => browsers(home).length + profiles(home).length === 0);
    assert.match(await call("browser_snapshot"), /^No page is open/);
  });
});

for (const signal of ["SIGINT", "SIGKILL"]) {
  test(`${signal} in the middle of a page's load leaves no browser running`, async (t) => {
    const site = await startSite(t, { "/": () => gate().opened });
    const calls = [{ name: "browser_navigate", arguments: { url: site.url } }];
    const { home, model } = await homeWith(t, inOrder({ calls }));
    home.config(model.config + allowing(site.host) + PATIENT);
    const running = startHermes(home, ["chat", "-q", "go"], env(home));
    running.child.stdin.end();
    await until("the page is asked for", () => site.requests.length > 0);
    assert.ok(browsers(home).length > 0);
    running.child.kill(signal);
    await running.ended;
    await until("the browser has gone", () => browsers(home).length === 0);
  });
}

test("a browser that does not start says why", async (t) => {
  const site = await startSite(t);
  const config = `${allowing(site.host)}browser: {program: ls}`;
  await withTools(t, { config, env }, async (call) => {
    const result = await call("browser_navigate", { url: site.url });
    assert.match(result, /^The browser did not start\. .*ls --help/);
  });
});

test("a kill leaves no cookie on disk, and the next browser deletes the profile", async (t) => {
  const headers = { "set-cookie": "plumcookie=1; Max-Age=99999" };
  const body = "<script>localStorage.plumstore = document.cookie</script>Hello";
  const site = await startSite(t, { "/": { headers, body } });
  const { home, model } = await homeWith(t, ({ messages }) =>
    messages.at(-1).role === "user"
      ? { calls: [{ name: "browser_navigate", arguments: { url: site.url } }] }
      : gate().opened,
  );
  home.config(model.config + allowing(site.host) + PATIENT);
  const browse = async () => {
    const before = model.requests.length;
    const running = startHermes(home, ["chat", "-q", "go"], env(home));
    running.child.stdin.end();
    home.after(() => running.child.kill("SIGKILL"));
    await until("the page is open", () => model.requests.length === before + 2);
    return running;
  };

  (await browse()).child.kill("SIGKILL");
  await until("the browser has ended", () => browsers(home).length === 0);
  const [left] = profiles(home);
  assert.equal(statSync(home.path(left)).mode & 0o777, 0o700);
  const search = spawnSync("grep", ["-rlaE", "plumcookie|plumstore", home.path(left)]);
  assert.deepEqual([search.status, String(search.stdout)], [1, ""]);

  await browse();
  assert.ok(!profiles(home).includes(left));
  await browse();
  assert.equal(profiles(home).length, 2, "a profile in use stays");
});
