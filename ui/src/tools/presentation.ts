import {
  AppWindow,
  BookOpen,
  Bot,
  Brain,
  CalendarClock,
  Clapperboard,
  CodeXml,
  Eye,
  FilePen,
  FilePlus,
  FileSearch,
  FileText,
  Globe,
  ImagePlus,
  ListChecks,
  type LucideIcon,
  MessageCircleQuestionMark,
  MousePointerClick,
  Plug,
  Radio,
  Search,
  Send,
  SquareTerminal,
  TextSearch,
  Volume2,
  Wrench,
} from "lucide-react";

import type { CallLabel } from "../engine/protocol";

/** By the name of a tool or of a toolset. */
const ICONS = new Map<string, LucideIcon>(
  Object.entries({
    terminal: SquareTerminal,
    process: SquareTerminal,
    file: FileText,
    read_file: FileText,
    write_file: FilePlus,
    patch: FilePen,
    search_files: FileSearch,
    web: Globe,
    web_search: Search,
    browser: AppWindow,
    computer: MousePointerClick,
    vision: Eye,
    video: Clapperboard,
    image: ImagePlus,
    tts: Volume2,
    text_to_speech: Volume2,
    todo: ListChecks,
    delegation: Bot,
    delegate_task: Bot,
    code_execution: CodeXml,
    run_script: CodeXml,
    clarify: MessageCircleQuestionMark,
    memory: Brain,
    session_search: TextSearch,
    connections: Plug,
    manage_connections: Plug,
    skills: BookOpen,
    skill_view: BookOpen,
    cronjob: CalendarClock,
    messaging: Send,
    send_message: Send,
    events: Radio,
    list_event_types: Radio,
    subscribe_event: Radio,
    unsubscribe_event: Radio,
  }),
);

/** A name that has no icon takes that of its first word. */
export const iconOf = (name: string): LucideIcon =>
  ICONS.get(name) ?? ICONS.get(name.split("_")[0] ?? "") ?? Wrench;

/** The arguments that best describe a call, in order. The first one present is shown. */
const MAIN_ARGUMENTS =
  "command pattern query path url urls question goal prompt name target action text key direction ref".split(
    " ",
  );
const PROSE_ARGUMENTS = ["query", "question", "goal", "prompt", "text"];
const MAX_SUMMARY_LENGTH = 300;

interface ArgumentSummary {
  text: string;
  isCode: boolean;
}

export function summarizeArguments(json: string, label?: CallLabel): ArgumentSummary | null {
  const given = new Map<string, unknown>(Object.entries(parseObject(json) ?? {}));
  for (const key of label ? [label.argument ?? ""] : MAIN_ARGUMENTS) {
    const texts = [given.get(key)].flat().filter((value) => typeof value === "string");
    const text = texts
      .join(" ")
      .trim()
      .slice(0, MAX_SUMMARY_LENGTH)
      .replace(/\s*\n\s*/g, " ↵ ");
    if (text)
      return { text, isCode: label ? !texts[0]?.includes(" ") : !PROSE_ARGUMENTS.includes(key) };
  }
  return null;
}

function parseObject(json: string): object | null {
  try {
    const value: unknown = JSON.parse(json);
    return typeof value === "object" ? value : null;
  } catch {
    return null;
  }
}
