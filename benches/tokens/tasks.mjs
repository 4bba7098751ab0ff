// Five batch tasks on published servers. Each makes its data in `home`, and returns:
//   question   what the user asks
//   servers    the servers that the chat has
//   expected   the right answer, from the data itself
//   direct     a model that makes the fewest and cheapest direct calls
//   script     a model that looks at a sample of the data, and then writes one script
// A model is a generator. It yields the calls of a reply, gets their results, and returns its answer.
import { execFileSync } from "node:child_process";

import { FIRST, publishedServers } from "../tool-search/servers.mjs";
import { sum } from "./tokenizer.mjs";

const NAMES = ["Ada Okafor", "Bo Lindqvist", "Chen Wei", "Dara Singh", "Eli Moreau", "Fumi Sato"];
const COUNTRIES = ["Brazil", "Canada", "France", "Germany", "India", "Japan", "Kenya", "Spain"];
const PARTS = ["export", "login page", "invoice", "search", "calendar sync", "mobile app", "API"];
const FAULTS = ["times out", "shows old data", "fails with error 500", "is slow", "loses changes"];

/** The same choices in every run. */
function chooser() {
  let seed = 1;
  const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
  const pick = (items) => items[below(items.length)];
  const day = () => new Date(Date.UTC(2026, 0, 1 + below(365))).toISOString().slice(0, 10);
  return { below, pick, day };
}

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index + 1));
const pretty = (value) => JSON.stringify(value, null, 2);

/** Adds up a list of [key, amount]. */
function totals(pairs) {
  const byKey = {};
  for (const [key, amount] of pairs) byKey[key] = (byKey[key] ?? 0) + amount;
  return byKey;
}

const files = (tool, input) => ({ name: `mcp__filesystem__${tool}`, arguments: input });
const script = (code) => [{ name: "run_script", arguments: { code } }];
const serversOf = (name, env = {}) => {
  const [published, path, usual, args] = FIRST[name];
  return publishedServers({ [name]: [published, path, { ...usual, ...env }, args] });
};

function tickets(home) {
  const { pick, day, below } = chooser();
  const all = times(120, (number) => {
    const [part, fault] = [pick(PARTS), pick(FAULTS)];
    return {
      id: `T-${1000 + number}`,
      subject: `The ${part} ${fault}`,
      status: pick(["open", "pending", "closed", "closed"]),
      priority: pick(["low", "normal", "normal", "high"]),
      opened: day(),
      assignee: pick(NAMES),
      description: `Since the last update the ${part} ${fault} for ${2 + below(40)} of our users. We have cleared the cache and tried another browser, with no change. It began on ${day()}.`,
      comments: times(below(3), () => ({
        author: pick(NAMES),
        text: `I could reproduce this on staging. The ${pick(PARTS)} may be involved too.`,
      })),
    };
  });
  all.forEach((ticket) => home.write(`tickets/${ticket.id}.json`, pretty(ticket)));
  const solve = (list) =>
    list.filter((it) => it.status === "open" && it.priority === "high").map((it) => it.id);
  return {
    question: "Which of the tickets in the folder tickets are open and have high priority?",
    servers: serversOf("filesystem"),
    expected: solve(all),
    *direct() {
      const [listing] = yield [files("list_directory", { path: "tickets" })];
      const paths = listing.match(/T-\d+\.json/g).map((name) => `tickets/${name}`);
      const [texts] = yield [files("read_multiple_files", { paths })];
      return solve(texts.match(/^\{$.*?^\}$/gms).map((text) => JSON.parse(text)));
    },
    *script() {
      yield script(`const listing = await tools.mcp__filesystem__list_directory({ path: "tickets" });
const shown = JSON.stringify(listing).slice(0, 200);
const path = "tickets/" + shown.match(/[\\w-]+\\.\\w+/)[0];
return [shown, await tools.mcp__filesystem__read_text_file({ path })];`);
      const [answer] =
        yield script(`const { content } = await tools.mcp__filesystem__list_directory({ path: "tickets" });
const tickets = await Promise.all(content.match(/T-\\d+\\.json/g).map(async (name) => {
  const file = await tools.mcp__filesystem__read_text_file({ path: "tickets/" + name });
  return JSON.parse(file.content);
}));
return tickets.filter((t) => t.status === "open" && t.priority === "high").map((t) => t.id);`);
      return JSON.parse(answer);
    },
  };
}

function expenses(home) {
  const { pick, day, below } = chooser();
  const categories = ["travel", "meals", "software", "hardware", "training", "office"];
  const rows = times(1500, (id) => [id, day(), pick(NAMES), pick(categories), 5 + below(900)]);
  home.write("expenses.csv", ["id,date,employee,category,euros", ...rows].join("\n"));
  const solve = (list) =>
    totals(list.filter((it) => it[1] >= "2026-07").map((it) => [it[3], Number(it[4])]));
  return {
    question: "From expenses.csv, what did we spend in each category since July?",
    servers: serversOf("filesystem"),
    expected: solve(rows),
    *direct() {
      const [text] = yield [files("read_text_file", { path: "expenses.csv" })];
      const [, ...lines] = text.split("\n");
      return solve(lines.map((line) => line.split(",")));
    },
    *script() {
      yield script(
        `return await tools.mcp__filesystem__read_text_file({ path: "expenses.csv", head: 4 });`,
      );
      const [answer] =
        yield script(`const { content } = await tools.mcp__filesystem__read_text_file({ path: "expenses.csv" });
const totals = {};
for (const line of content.trim().split("\\n").slice(1)) {
  const [, date, , category, euros] = line.split(",");
  if (date >= "2026-07-01") totals[category] = (totals[category] ?? 0) + Number(euros);
}
return totals;`);
      return JSON.parse(answer);
    },
  };
}

function orders(home) {
  const { pick, day, below } = chooser();
  const customers = times(80, (id) => ({
    id,
    contact: pick(NAMES),
    email: `buyer${id}@example.com`,
    country: pick(COUNTRIES),
  }));
  const all = times(400, (id) => ({
    id,
    customer_id: 1 + below(80),
    date: day(),
    status: pick(["paid", "paid", "paid", "refunded"]),
    quantity: 1 + below(9),
    unit_price: 10 + below(200),
  }));
  home.write("customers.json", pretty(customers));
  home.write("orders.json", pretty(all));
  const solve = (list, buyers) => {
    const country = (order) => buyers.find(({ id }) => id === order.customer_id).country;
    const paid = list.filter(({ status }) => status === "paid");
    return totals(paid.map((it) => [country(it), it.quantity * it.unit_price]));
  };
  return {
    question: "From orders.json and customers.json, what is the revenue of paid orders by country?",
    servers: serversOf("filesystem"),
    expected: solve(all, customers),
    *direct() {
      const paths = ["orders.json", "customers.json"];
      const texts = yield paths.map((path) => files("read_text_file", { path }));
      return solve(...texts.map((text) => JSON.parse(text)));
    },
    *script() {
      yield script(`for (const path of ["orders.json", "customers.json"])
  console.log(await tools.mcp__filesystem__read_text_file({ path, head: 20 }));`);
      const [answer] = yield script(`const read = async (path) =>
  JSON.parse((await tools.mcp__filesystem__read_text_file({ path })).content);
const [orders, customers] = await Promise.all([read("orders.json"), read("customers.json")]);
const countries = new Map(customers.map((c) => [c.id, c.country]));
const revenue = {};
for (const o of orders.filter((o) => o.status === "paid")) {
  const country = countries.get(o.customer_id);
  revenue[country] = (revenue[country] ?? 0) + o.quantity * o.unit_price;
}
return revenue;`);
      return JSON.parse(answer);
    },
  };
}

function staffing(home) {
  const { pick, day, below } = chooser();
  const projects = times(20, (number) => ({
    name: `Project ${number}`,
    entityType: "project",
    observations: [`Rebuilds the ${pick(PARTS)}`, `Status: ${pick(["active", "finished"])}`],
  }));
  const people = times(150, (number) => ({
    name: `${pick(NAMES)} ${number}`,
    entityType: "person",
    observations: [`Lives in ${pick(COUNTRIES)}`, `Joined on ${day()}`],
  }));
  const relations = people.flatMap(({ name }, index) =>
    times(1 + below(2), (nth) => {
      const to = projects[(index * index + nth * 7) % projects.length].name;
      return { from: name, to, relationType: "works_on" };
    }),
  );
  const entities = [...projects, ...people];
  const lines = [
    ...entities.map((it) => JSON.stringify({ type: "entity", ...it })),
    ...relations.map((it) => JSON.stringify({ type: "relation", ...it })),
  ];
  const solve = (graph) => {
    const entity = (name) => graph.entities.find((it) => it.name === name);
    const active = graph.relations.filter(({ to }) =>
      entity(to).observations[1].endsWith("active"),
    );
    const staff = [...new Set(active.map(({ from }) => from))];
    return totals(staff.map((name) => [entity(name).observations[0].slice("Lives in ".length), 1]));
  };
  return {
    question: "By the knowledge graph, how many people in each country work on an active project?",
    servers: serversOf("memory", { MEMORY_FILE_PATH: home.write("graph.jsonl", lines.join("\n")) }),
    expected: solve({ entities, relations }),
    *direct() {
      const [graph] = yield [{ name: "mcp__memory__read_graph" }];
      return solve(JSON.parse(graph));
    },
    *script() {
      yield script(`const graph = await tools.mcp__memory__read_graph({});
return Object.entries(graph).map(([key, list]) => [key, list.length, list[0], list.at(-1)]);`);
      const [answer] =
        yield script(`const { entities, relations } = await tools.mcp__memory__read_graph({});
const active = new Set(entities.filter((e) => e.observations.includes("Status: active")).map((e) => e.name));
const staff = new Set(relations.filter((r) => r.relationType === "works_on" && active.has(r.to)).map((r) => r.from));
const counts = {};
for (const person of entities.filter((e) => staff.has(e.name))) {
  const country = person.observations.find((o) => o.startsWith("Lives in ")).slice(9);
  counts[country] = (counts[country] ?? 0) + 1;
}
return counts;`);
      return JSON.parse(answer);
    },
  };
}

function commits(home) {
  const { pick } = chooser();
  const all = times(200, () => ({
    author: pick(NAMES),
    subject: `${pick(["fix", "feat", "docs"])}: the ${pick(PARTS)} no longer ${pick(FAULTS)}`,
  }));
  const path = home.path("repository");
  const input = all.map(
    ({ author, subject }, index) => `commit refs/heads/main
committer ${author} <${author.split(" ")[0].toLowerCase()}@example.com> ${1767225600 + index * 40000} +0000
data ${subject.length}
${subject}
`,
  );
  execFileSync("git", ["init", "--quiet", "--initial-branch=main", path]);
  execFileSync("git", ["-C", path, "fast-import", "--quiet"], { input: input.join("\n") });
  const log = (more) => ({ name: "mcp__git__git_log", arguments: { path, ...more } });
  const fixes = all.filter(({ subject }) => subject.startsWith("fix:"));
  return {
    question: `In ${path}, how many of the last 200 commits by each author are fixes?`,
    servers: serversOf("git"),
    expected: totals(fixes.map(({ author }) => [author, 1])),
    *direct() {
      // The server can filter, and a good model lets it.
      const [text] = yield [log({ maxCount: 200, grep: "^fix:" })];
      const count = (name) => sum(text.split("\n").map((line) => line.split(name).length - 1));
      return Object.fromEntries(NAMES.map((name) => [name, count(`"author": "${name}"`)]));
    },
    *script() {
      yield script(`return await tools.mcp__git__git_log({ path: "${path}", maxCount: 1 });`);
      const [answer] =
        yield script(`const { commits } = await tools.mcp__git__git_log({ path: "${path}", maxCount: 200 });
const counts = {};
for (const c of commits.filter((c) => c.subject.startsWith("fix"))) counts[c.author] = (counts[c.author] ?? 0) + 1;
return counts;`);
      return JSON.parse(answer);
    },
  };
}

export const TASKS = {
  "filter 120 tickets": tickets,
  "total 1,500 expenses": expenses,
  "join 400 orders to 80 customers": orders,
  "join 150 people to 20 projects": staffing,
  "count fixes in 200 commits": commits,
};
