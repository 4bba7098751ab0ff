import { promisify } from "node:util";

import x11 from "x11";

import { until } from "../support/waiting.mjs";

const VIEWABLE = 2;
const BAD_WINDOW = 3;

/** The window of a program that has just ended may go while it is being looked at. */
const unlessGone = (failure) => failure.error !== BAD_WINDOW && Promise.reject(failure);

/** Sends what a window manager sends for the close button, since Xvfb runs without one. */
export async function pressCloseButton(pid) {
  const { client, screen } = await promisify(x11.createClient)({});
  const ask = (request, ...args) => promisify(client[request]).call(client, ...args);
  // A failed request rejects, and is also sent here.
  client.on("error", () => {});
  try {
    const owner = await ask("InternAtom", false, "_NET_WM_PID");
    const isWanted = async (id) => {
      const { data } = await ask("GetProperty", 0, id, owner, 0, 0, 1);
      const { mapState } = await ask("GetWindowAttributes", id);
      return data.length === 4 && data.readUInt32LE() === pid && mapState === VIEWABLE;
    };
    const id = await until("the window is up", async () => {
      const { children } = await ask("QueryTree", screen[0].root);
      const wanted = await Promise.all(children.map((id) => isWanted(id).catch(unlessGone)));
      return children[wanted.indexOf(true)];
    });
    const protocols = await ask("InternAtom", false, "WM_PROTOCOLS");
    const close = await ask("InternAtom", false, "WM_DELETE_WINDOW");
    client.SendClientMessage(id, id, protocols, 32, [close], 0);
    // A round trip, so that the message is out before the connection ends.
    await ask("GetInputFocus");
  } finally {
    client.terminate();
  }
}
