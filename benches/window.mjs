// The window: its launch, its idling, opening a chat, and typing while a reply streams.
import { startModel } from "../tests/support/scripted-model.mjs";
import { openWindow } from "../tests/window/desktop.mjs";
import { release } from "./support.mjs";
import { openDisplay } from "./window/display.mjs";
import { measureGrowth } from "./window/growth.mjs";
import { crowdedHome, environmentOf, SERVERS } from "./window/home.mjs";
import { measureIdling, measureLaunch } from "./window/launch.mjs";
import { measureOpening } from "./window/opening.mjs";
import { longReplies, measureTyping } from "./window/typing.mjs";

export const launch = () => inCrowdedHome(measureLaunch);
export const idle = () => inCrowdedHome(measureIdling);
export const opening = () => inOpenWindow(measureOpening);
export const typing = () => inOpenWindow(measureTyping);

export async function growth() {
  const display = await openDisplay();
  return measureGrowth(display).finally(display.close);
}

async function inCrowdedHome(measure) {
  const replies = longReplies();
  const display = await openDisplay();
  const model = await startModel(replies.script);
  const home = crowdedHome(model);
  try {
    // With no window manager, keys go to the window under the pointer.
    display.pointAt({ x: 700, y: 150 });
    return await measure(display, home, replies);
  } finally {
    model.close();
    display.close();
    await home.close();
  }
}

/** The driver only sets the scene. It does nothing while the clock runs. */
const inOpenWindow = (measure) =>
  inCrowdedHome(async (display, home, replies) => {
    const app = await openWindow(home, environmentOf(home), [], release("hermes-desktop"));
    try {
      await app.shows(`from ${SERVERS} servers`);
      return await measure(display, app, replies);
    } catch (error) {
      await app.screenshot("test-results/bench.png");
      throw error;
    } finally {
      await app.close();
    }
  });
