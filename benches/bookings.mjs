// What limits on spending cost in a month of many bookings.
import { serversConfig } from "../tests/support/programs.mjs";
import { DONE, onStage } from "./stage.mjs";
import { interleave, median, release } from "./support.mjs";

const RUNS = 7;
const STEPS = 20;
const LIMIT = 1_000_000;

const PAID_SERVER = serversConfig({
  paid: {
    command: release("examples/instant-server"),
    tool_costs: { weather: 1 },
    spend_limit: LIMIT,
    daily_spend_limit: LIMIT,
    monthly_spend_limit: LIMIT,
  },
});
const MODEL_LIMITS = `agent: {chat_cost_limit: ${LIMIT}, daily_cost_limit: ${LIMIT}, monthly_cost_limit: ${LIMIT}}
model_prices: {roomy: {input: 1, output: 1}}
`;

function paidCalls(stage) {
  stage.configure(PAID_SERVER);
  return stage.turn(Array(STEPS).fill({ name: "mcp__paid__weather" }), /Fog/);
}

function limitedRequests(stage) {
  stage.configure(MODEL_LIMITS);
  stage.script = () => ({ text: DONE });
  return stage.run(["chat", "--lines"], "go\n".repeat(STEPS));
}

const WORK = {
  [`A turn of ${STEPS} paid calls`]: paidCalls,
  [`${STEPS} requests under the model's cost limits`]: limitedRequests,
};

export const measureBookings = () =>
  onStage((large) =>
    onStage(async (small) => {
      await large.book(100_000);
      await small.book(10_000);
      const rows = [];
      for (const [name, work] of Object.entries(WORK)) {
        const wall = (stage) => async () => (await work(stage)).wall;
        const { ours, theirs } = await interleave(RUNS, { ours: wall(large), theirs: wall(small) });
        const names = { work: `${name}, with 100,000 bookings`, baseline: "With 10,000" };
        const figures = { unit: "ms", ours: median(ours), theirs: median(theirs) };
        rows.push({ ...names, ...figures, maxRatio: 1.5 });
      }
      return rows;
    }),
  );
