import { useEffect, useRef, useState } from "react";

import { chat } from "../engine/commands";
import { type Failure, toFailure } from "../engine/failure";
import type { ChatSummary, SearchPage } from "../engine/protocol";

const DEBOUNCE_MS = 80;
const MAX_CHATS = 8;
/** A prefix search needs three letters, since a shorter one matches too much to be fast. */
const PREFIX_WORD = /[\p{L}\p{N}]{3}$/u;

/** `asked` is the query as the engine got it. */
type Hits = SearchPage & { asked: string };

const NO_HITS: Hits = { hits: [], next: null, asked: "" };

export interface Results extends Hits {
  query: string;
  chats: ChatSummary[];
  /** The index of the first hit of the page that was loaded last. */
  newest: number;
  failure: Failure | null;
}

/** If nothing is found, it searches again with the last word as a prefix. */
async function findMessages(query: string): Promise<Hits> {
  const page = await chat.search(query, null);
  if (page.hits.length > 0 || page.next || !PREFIX_WORD.test(query))
    return { ...page, asked: query };
  return findMessages(`${query}*`);
}

/** Titles are still found when the search of messages fails. */
async function find(query: string): Promise<Results> {
  const [chats, page] = await Promise.allSettled([
    chat.list({ title: query, folder: null }, MAX_CHATS),
    query ? findMessages(query) : NO_HITS,
  ]);
  const refusal = [chats, page].find((answer) => answer.status === "rejected");
  return {
    ...(page.status === "fulfilled" ? page.value : NO_HITS),
    query,
    chats: chats.status === "fulfilled" ? chats.value : [],
    newest: 0,
    failure: refusal ? toFailure(refusal.reason) : null,
  };
}

interface Search {
  /** They may still be those of an earlier query. */
  results: Results | null;
  loadOlder: () => void;
  retry: () => void;
}

export function useResults(query: string): Search {
  const [results, setResults] = useState<Results | null>(null);
  const [round, setRound] = useState(0);
  const extending = useRef<Results>(null);

  useEffect(() => {
    let wanted = true;
    const ask = (): void => void find(query).then((found) => wanted && setResults(found));
    const timer = setTimeout(ask, query ? DEBOUNCE_MS : 0);
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [query, round]);

  const loadOlder = (): void => {
    if (!results?.next || extending.current === results) return;
    extending.current = results;
    const extend = (change: Partial<Results>): void =>
      setResults((shown) => (shown === results ? { ...shown, ...change } : shown));
    chat.search(results.asked, results.next).then(
      ({ hits, next }) =>
        extend({
          hits: [...results.hits, ...hits],
          next,
          newest: results.hits.length,
          failure: null,
        }),
      (thrown: unknown) => extend({ failure: toFailure(thrown) }),
    );
  };

  return { results, loadOlder, retry: () => setRound(round + 1) };
}
