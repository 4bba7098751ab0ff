const ACTIVE = "aria-activedescendant";

/**
 * A ref for cmdk's root. When its rows are replaced, cmdk goes on naming the old one as active, so
 * that a screen reader says nothing of the row that Enter would take.
 */
export function announceActiveOption(root: HTMLElement | null): (() => void) | undefined {
  if (!root) return undefined;
  const correct = (): void => {
    const id = root.querySelector("[cmdk-item][aria-selected=true]")?.id ?? null;
    for (const part of root.querySelectorAll("[cmdk-input], [cmdk-list]")) {
      if (id === null) part.removeAttribute(ACTIVE);
      else if (part.getAttribute(ACTIVE) !== id) part.setAttribute(ACTIVE, id);
    }
  };
  const observer = new MutationObserver(correct);
  const attributeFilter = ["aria-selected", ACTIVE];
  observer.observe(root, { subtree: true, childList: true, attributeFilter });
  correct();
  return () => observer.disconnect();
}
