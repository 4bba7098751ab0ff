// The window: its launch, its idling, opening a chat, and typing while a reply streams.
import { startModel } from "../tests/support/scripted-model.mjs";
import { openWindow } from "../tests/window/desktop.mjs";
import { release } from "./support.mjs";
import { openDisplay } from "./window/display.mjs";
import { crowdedHome, environmentOf, SERVERS } from "./window/home.mjs";
import { measureIdling, measureLaunch } from "./window/launch.mjs";
import { measureOpening } from "./window/opening.mjs";
import { longReplies, measureTyping } from "./window/typing.mjs";

export async function measureWindow() {
  const replies = longReplies();
  const [display, model] = [await openDisplay(), await startModel(replies.script)];
  const home = crowdedHome(model);
  let app;
  try {
    // With no window manager, keys go to the window under the pointer.
    display.pointAt({ x: 700, y: 150 });
    const rows = [...(await measureLaunch(display, home)), ...(await measureIdling(display, home))];
    // The driver only sets the scene. It does nothing while the clock runs.
    app = await openWindow(home, environmentOf(home), [], release("hermes-desktop"));
    await app.shows(`from ${SERVERS} servers`);
    rows.push(...(await measureOpening(display, app)));
    rows.push(...(await measureTyping(display, app, replies)));
    return rows;
  } finally {
    await app?.close();
    model.close();
    display.close();
    await home.close();
  }
}
