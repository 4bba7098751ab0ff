const fold = (text: string): string => text.normalize("NFKC").toLowerCase();

/** The items whose text holds `query` as it stands, in any case. They keep their order. */
export function filterByText<T>(items: T[], query: string, textOf: (item: T) => string): T[] {
  const wanted = query.trim().toLowerCase();
  return items.filter((item) => textOf(item).toLowerCase().includes(wanted));
}

/** The items that hold every word of `query` in one of their `texts`, in any case or width. */
export function search<T>(items: T[], query: string, texts: (item: T) => string[]): T[] {
  const words = fold(query).split(/\s+/).filter(Boolean);
  if (words.length === 0) return items;
  const holdsAll = (text: string): boolean => words.every((word) => text.includes(word));
  const named: T[] = [];
  const mentioned: T[] = [];
  for (const item of items) {
    const all = texts(item).map(fold);
    // The first text is the name, and a match there comes first.
    if (holdsAll(all[0] ?? "")) named.push(item);
    else if (holdsAll(all.join("\n"))) mentioned.push(item);
  }
  return [...named, ...mentioned];
}
