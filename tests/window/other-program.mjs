import { promisify } from "node:util";

import x11 from "x11";

import { until } from "../support/waiting.mjs";

const VIEWABLE = 2;
const ATOM = 4;
const XDND_VERSION = 5;

/**
 * Stands in for a file manager on the test's display, until `t` ends. It hands over real data by
 * the X protocols; `offers` maps at most three media types to their bytes or text.
 */
export async function otherProgram(t) {
  const { client, screen } = await promisify(x11.createClient)({});
  t.after(() => client.terminate());
  // The library shares its cache of atoms between clients, and Xvfb may reset between windows.
  client.atoms = {};
  const { root } = screen[0];
  const ask = (request, ...args) => promisify(client[request]).call(client, ...args);
  const atom = (name) => ask("InternAtom", false, name);
  const own = client.AllocID();
  client.CreateWindow(own, root, 0, 0, 1, 1);
  const [targets, status] = await Promise.all(["TARGETS", "XdndStatus"].map(atom));
  let offered = new Map();
  let acceptances = 0;

  client.on("event", (event) => {
    if (event.name === "ClientMessage" && event.message_type === status)
      acceptances += event.data[1] & 1;
    if (event.name !== "SelectionRequest") return;
    const { time, requestor, selection, target } = event;
    let { property } = event;
    if (target === targets)
      client.ChangeProperty(0, requestor, property, ATOM, 32, [targets, ...offered.keys()]);
    else if (offered.has(target))
      client.ChangeProperty(0, requestor, property, target, 8, offered.get(target));
    else property = 0;
    client.SendEvent(requestor, 0, 0, {
      name: "SelectionNotify",
      seq: 0,
      time,
      requestor,
      selection,
      target,
      property,
    });
  });

  async function offer(selection, offers) {
    const entries = Object.entries(offers).map(async ([type, data]) => [
      await atom(type),
      Buffer.from(data),
    ]);
    offered = new Map(await Promise.all(entries));
    client.SetSelectionOwner(own, await atom(selection));
    await ask("GetInputFocus");
  }

  async function shownWindow() {
    const { children } = await ask("QueryTree", root);
    const states = await Promise.all(children.map((id) => ask("GetWindowAttributes", id)));
    return children[states.findIndex((it) => it.mapState === VIEWABLE && !it.overrideRedirect)];
  }

  return {
    copy: (offers) => offer("CLIPBOARD", offers),
    /** Drags onto the middle of `part`, and lets go once the window has said that it takes it. */
    async drop(part, offers) {
      await offer("XdndSelection", offers);
      const id = await until("the window is up", shownWindow);
      const [x, y] = await part.read((element) => {
        const { left, top, width, height } = element.getBoundingClientRect();
        const { outerHeight, innerHeight } = element.ownerDocument.defaultView;
        const menuBar = outerHeight - innerHeight;
        return [left + width / 2, menuBar + top + height / 2].map(Math.round);
      });
      const { xPos, yPos } = await ask("GetGeometry", id);
      const tell = async (name, ...data) =>
        client.SendClientMessage(id, id, await atom(name), 32, [own, ...data], 0);
      acceptances = 0;
      await tell("XdndEnter", XDND_VERSION << 24, ...offered.keys());
      await until("the window takes the drag", async () => {
        await tell(
          "XdndPosition",
          0,
          ((xPos + x) << 16) | (yPos + y),
          0,
          await atom("XdndActionCopy"),
        );
        return acceptances > 2;
      });
      await tell("XdndDrop", 0, 0);
    },
  };
}
