import { until } from "../support/waiting.mjs";
import { findAll } from "./in-page.mjs";

const ELEMENT = "element-6066-11e4-a52e-4f735466cecf";
const RETRYABLE = /stale element|not interactable|click intercepted|no such element/;
/** Ten or more plain characters at the start of a text: the first, the middle, and all the rest. */
const LONG_TEXT = /^(\P{C})(\P{C}{8,})(\P{C}.*)$/su;

/** WebDriver's codes for keys that are not characters. */
export const KEY = {
  enter: "\uE007",
  escape: "\uE00C",
  backspace: "\uE003",
  tab: "\uE004",
  left: "\uE012",
  up: "\uE013",
  end: "\uE010",
  right: "\uE014",
  down: "\uE015",
};
// A modifier stays down to the end of the text that it is typed with.
export const MODIFIERS = { shift: "\uE008", control: "\uE009" };
export const withShift = (keys) => MODIFIERS.shift + keys;
export const withControl = (keys) => MODIFIERS.control + keys;

/** A part of the page, named by roles and names. It is looked up afresh at each use. */
export class Locator {
  constructor(send, steps = []) {
    this.send = send;
    this.steps = steps;
  }

  /** `name` is the whole name, or a pattern. */
  get(role, name) {
    const step = name instanceof RegExp ? { role, pattern: name.source } : { role, name };
    return new Locator(this.send, [...this.steps, step]);
  }

  toString() {
    const steps = this.steps.map(({ role, name, pattern }) => `${role} ${name ?? pattern ?? ""}`);
    return steps.join(" > ") || "the page";
  }

  /** The result of `read(element, ...args)` in the page, for each match there is now. */
  readAll(read, ...args) {
    const script = `const [steps, ...args] = arguments;
      return (${findAll})(steps).map((element) => (${read})(element, ...args));`;
    return this.send("POST", "/execute/sync", { script, args: [this.steps, ...args] });
  }

  /** The same for the first match, once there is one. */
  async read(read, ...args) {
    const found = await until(`there is ${this}`, async () => {
      const all = await this.readAll(read, ...args);
      return all.length > 0 && all;
    });
    return found[0];
  }

  async text() {
    return (await this.readAll((element) => element.innerText)).join("\n");
  }

  appears = () => this.read(() => true);

  goes = () => until(`${this} is gone`, async () => (await this.readAll(() => 1)).length === 0);

  shows = (text) => until(`${this} shows ${text}`, async () => (await this.text()).includes(text));

  lacks = (text) => until(`${this} lacks ${text}`, async () => !(await this.text()).includes(text));

  holds = (value) =>
    until(`${this} holds ${value}`, async () => (await this.read((box) => box.value)) === value);

  isChecked = (checked) =>
    until(`${this} is ${checked ? "on" : "off"}`, async () => {
      return (await this.read((control) => control.getAttribute("aria-checked"))) === `${checked}`;
    });

  hasFocus = () =>
    until(`${this} has the focus`, () => this.read((part) => part === document.activeElement));

  rightClick = () =>
    this.hover({ type: "pointerDown", button: 2 }, { type: "pointerUp", button: 2 });

  /** Moves the pointer here, and then does the further actions. */
  async hover(...further) {
    const origin = await this.read((part) => (part.scrollIntoView({ block: "nearest" }), part));
    const actions = [{ type: "pointerMove", origin, x: 0, y: 0 }, ...further];
    await this.send("POST", "/actions", { actions: [{ type: "pointer", id: "mouse", actions }] });
  }

  click = () => this.#act("click", {});

  /** The middle of a long text goes in at once, since each key costs a layout and a paint. */
  async type(text) {
    const [, first, middle, rest] = LONG_TEXT.exec(text) ?? [];
    if (!middle) return this.#act("value", { text });
    await this.#act("value", { text: first });
    const script = 'document.execCommand("insertText", false, arguments[0])';
    await this.send("POST", "/execute/sync", { script, args: [middle] });
    return this.#act("value", { text: rest });
  }

  async replace(text) {
    await this.type(withControl("a"));
    await this.type(text);
  }

  press = (name) => this.get("button", name).click();

  async choose(label, option) {
    await this.get("combobox", label).click();
    const list = new Locator(this.send).get("listbox");
    // It takes the focus once it has found its place.
    await until("the list is open", () =>
      list.read((menu) => menu.contains(document.activeElement)),
    );
    await list.get("option", option).click();
  }

  #act(action, body) {
    return until(`${this} takes a ${action}`, async () => {
      const [element] = await this.readAll((found, mustRest) => {
        found.scrollIntoView({ block: "nearest" });
        // A click on something that still moves lands beside it.
        const { x, y } = found.getBoundingClientRect();
        const before = found.lastSeenAt;
        found.lastSeenAt = `${x} ${y}`;
        const isOff = found.matches(":disabled, [aria-disabled=true]");
        return isOff || (mustRest && before !== found.lastSeenAt) ? null : found;
      }, action === "click");
      if (!element) return false;
      try {
        await this.send("POST", `/element/${element[ELEMENT]}/${action}`, body);
        return true;
      } catch (error) {
        if (RETRYABLE.test(error.message)) return false;
        throw error;
      }
    });
  }
}
