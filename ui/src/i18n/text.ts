import { createContext, use, useState } from "react";

import { lazyModule } from "../components/lazyModule";
import type { Language } from "../engine/protocol";
import { en } from "./en";

/** Every string of the page. English is the type, so a missing translation does not compile. */
export type Text = typeof en;

export const LANGUAGE_NAMES: Record<Language, string> = {
  en: "English",
  zh: "简体中文",
  ja: "日本語",
};

const useChinese = lazyModule(async () => (await import("./zh")).zh);
const useJapanese = lazyModule(async () => (await import("./ja")).ja);

/** The strings of `language`. While they load it gives the last ones, and at first `null`. */
export function useTranslations(language: Language): Text | null {
  const catalogs = { en, zh: useChinese(language === "zh"), ja: useJapanese(language === "ja") };
  const wanted = catalogs[language];
  const [last, setLast] = useState(wanted);
  if (wanted && wanted !== last) setLast(wanted);
  return wanted ?? last;
}

export const TextContext = createContext<Text>(en);

export const useText = (): Text => use(TextContext);

/** The first of the system's languages that the page is translated into. */
export function systemLanguage(preferred: readonly string[]): Language {
  const isSupported = (code: string): code is Language => Object.hasOwn(LANGUAGE_NAMES, code);
  return preferred.map((tag) => tag.toLowerCase().replace(/[-_].*/, "")).find(isSupported) ?? "en";
}
