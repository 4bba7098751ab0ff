interface Hit {
  title: string;
  url: string;
  host: string;
}

/** A number, a title if the page has one, and its address. The engine keeps each on one line. */
const HIT = /(?:^|\n\n)\d+\. (?:(.+)\n)??(https?:\/\/\S+)(?=\n|$)/g;

function hostOf(url: string): string {
  try {
    return new URL(url).host;
  } catch {
    return "";
  }
}

/** The pages in a result of `web_search`. */
export const hitsIn = (result: string): Hit[] =>
  [...result.matchAll(HIT)]
    .map(([, title, url = ""]) => ({ title: title ?? url, url, host: hostOf(url) }))
    .filter(({ host }) => host !== "");
