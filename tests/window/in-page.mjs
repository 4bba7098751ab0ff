// These functions are sent to the page as text, so they use nothing from outside themselves.

/** The visible elements that match the last of `steps`, each step inside the one before. */
export function findAll(steps) {
  const tags = {
    article: "article",
    button: "button:not([role])",
    heading: "h1, h2, h3",
    list: "ul:not([role])",
    listitem: "li:not([role])",
    navigation: "nav",
    region: "section[aria-label]",
    table: "table",
    textbox: "input:not([role]), textarea",
  };
  const nameOf = (element) => {
    const labelledBy = document.getElementById(element.getAttribute("aria-labelledby"));
    const label = document.querySelector(`label[for="${CSS.escape(element.id)}"]`);
    const name =
      element.getAttribute("aria-label") ?? (labelledBy ?? label)?.textContent ?? element.innerText;
    return name.replace(/\s+/g, " ").trim();
  };
  return steps.reduce(
    (scopes, { role, name, pattern }) =>
      scopes
        .flatMap((scope) => [
          ...scope.querySelectorAll([`[role=${role}]`, tags[role]].filter(Boolean).join()),
        ])
        .filter((element) => element.checkVisibility?.() ?? element.getClientRects().length > 0)
        .filter((element) => !element.closest("[aria-hidden=true]"))
        .filter((element) => name === undefined || nameOf(element) === name)
        .filter((element) => pattern === undefined || new RegExp(pattern).test(nameOf(element))),
    [document.body],
  );
}

/** All that the page holds: its markup, its fields and its storage. */
export function everything() {
  const fields = [...document.querySelectorAll("input, textarea")].map((field) => field.value);
  const stored = JSON.stringify([{ ...sessionStorage }, { ...localStorage }]);
  return [document.documentElement.outerHTML, ...fields, stored].join("\n");
}

/** Calls a Tauri command as a script in the page could. */
export function invoke(command, payload) {
  return window.__TAURI_INTERNALS__.invoke(command, payload).then(
    (value) => ({ value }),
    (refusal) => ({ refusal }),
  );
}
