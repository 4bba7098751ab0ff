export interface Hit {
  title: string;
  url: string;
  host: string;
}

/** A number, a title if the page has one, and its address. The engine keeps each on one line. */
const HIT = /(?:^|\n\n)\d+\. (?:(.+)\n)?(https?:\/\/(?:[^/\s]*@)?([^/\s]+)\S*)(?=\n|$)/g;

/** The pages in a result of `web_search`. */
export const hitsIn = (result: string): Hit[] =>
  [...result.matchAll(HIT)].map(([, title, url = "", host = ""]) => ({
    title: title ?? url,
    url,
    host,
  }));
