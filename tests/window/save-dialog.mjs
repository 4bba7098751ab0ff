import { promisify } from "node:util";

import x11 from "x11";

import { until } from "../support/waiting.mjs";
import { otherProgram } from "./other-program.mjs";

const VIEWABLE = 2;
const KEYSYMS = { control: 0xffe3, enter: 0xff0d, escape: 0xff1b, a: 0x61, v: 0x76 };

/** The system's Save dialog, which WebDriver cannot see. It is answered with real key presses. */
export async function saveDialog(t) {
  const clipboard = await otherProgram(t);
  const { client, screen, min_keycode, max_keycode } = await promisify(x11.createClient)({});
  t.after(() => client.terminate());
  client.atoms = {};
  const { root } = screen[0];
  const ask = (request, ...args) => promisify(client[request]).call(client, ...args);
  const xtest = await ask("require", "xtest");
  const keymap = await ask("GetKeyboardMapping", min_keycode, max_keycode - min_keycode);
  const role = await ask("InternAtom", false, "WM_WINDOW_ROLE");

  async function find() {
    for (const id of (await ask("QueryTree", root)).children) {
      // A window may go while it is asked about.
      const [{ mapState }, { data }] = await Promise.all([
        ask("GetWindowAttributes", id),
        ask("GetProperty", 0, id, role, 0, 0, 16),
      ]).catch(() => [{}, {}]);
      if (mapState === VIEWABLE && String(data) === "GtkFileChooserDialog") return id;
    }
    return null;
  }

  function press(...names) {
    const codes = names.map((it) => min_keycode + keymap.findIndex(([sym]) => sym === KEYSYMS[it]));
    for (const code of codes) xtest.FakeInput(xtest.KeyPress, code, 0, root, 0, 0);
    for (const code of codes.toReversed()) xtest.FakeInput(xtest.KeyRelease, code, 0, root, 0, 0);
  }

  async function focus() {
    client.SetInputFocus(await until("the Save dialog is up", find), 1);
  }

  const closes = (key) =>
    until("the Save dialog is gone", async () => {
      if (!(await find())) return true;
      press(key);
      return false;
    });

  return {
    async saveAs(path) {
      await clipboard.copy({ UTF8_STRING: path });
      await focus();
      press("control", "a");
      press("control", "v");
      await closes("enter");
    },
    async cancel() {
      await focus();
      await closes("escape");
    },
  };
}
