import {
  Box,
  FolderOpen,
  Globe,
  KeyRound,
  Lock,
  LockOpen,
  type LucideIcon,
  Pin,
  PinOff,
  Sparkles,
  SquareTerminal,
  Wrench,
} from "lucide-react";
import type { ReactNode } from "react";

import type { ServerAccess, TrustSummary } from "../engine/protocol";
import { type Text, useText } from "../i18n/text";

interface Fact {
  icon: LucideIcon;
  says: string;
  /** Values from the server or its entry, shown after the sentence. */
  items?: string[];
  warns?: boolean;
}

function reachFacts({ trust: t }: Text, reach: ServerAccess): Fact[] {
  if (reach.kind === "remote") {
    const warns = reach.tls === "unchecked" || reach.tls === "unencrypted";
    return [
      { icon: Globe, says: t.goesTo, items: [reach.host] },
      { icon: warns ? LockOpen : Lock, says: t.tls[reach.tls], warns },
    ];
  }
  const { program, sandbox } = reach;
  if (!sandbox)
    return [{ icon: SquareTerminal, says: t.unconfined, items: [program], warns: true }];
  const paths = [
    { icon: FolderOpen, says: t.reads, items: sandbox.read },
    { icon: FolderOpen, says: t.writes, items: sandbox.write },
  ].filter(({ items }) => items.length > 0);
  return [
    { icon: Box, says: t.confined, items: [program] },
    ...(paths.length > 0 ? paths : [{ icon: FolderOpen, says: t.noFiles }]),
    { icon: Globe, says: sandbox.network ? t.network : t.noNetwork },
  ];
}

function credentialFacts({ trust: t }: Text, summary: TrustSummary): Fact[] {
  const { reach, names, saved_values, provider } = summary;
  const keys: Fact[] = [
    { says: reach.kind === "local" ? t.variables : t.headers, items: names },
    { says: t.savedValues, items: saved_values },
    { says: t.providerToken, items: provider === null ? [] : [provider] },
  ]
    .filter(({ items }) => items.length > 0)
    .map((fact) => ({ icon: KeyRound, ...fact }));
  if (reach.kind === "remote" && reach.signs_in) keys.push({ icon: KeyRound, says: t.signIn });
  if (keys.length === 0) keys.push({ icon: KeyRound, says: t.noKeys });
  return summary.knows_folder ? [...keys, { icon: FolderOpen, says: t.knowsFolder }] : keys;
}

function toolFacts({ trust: t }: Text, summary: TrustSummary, count = ""): Fact[] {
  const { trust, asks_before_writes, always_allowed, is_pinned, may_use_model } = summary;
  const unasked = summary.asks_before_destructive ? "destructive" : "none";
  const byEntry = trust === "untrusted" ? "all" : asks_before_writes ? "writes" : unasked;
  const asking = summary.is_waived ? "off" : byEntry;
  const exceptions = asking !== "none" && asking !== "off" ? always_allowed : [];
  return [
    { icon: Sparkles, says: may_use_model ? t.model : t.noModel },
    { icon: Wrench, says: count + t.asking[asking], warns: summary.is_waived },
    ...(exceptions.length > 0 ? [{ icon: Wrench, says: t.alwaysAllowed, items: exceptions }] : []),
    is_pinned ? { icon: Pin, says: t.pinned } : { icon: PinOff, says: t.unpinned },
  ];
}

interface Props {
  summary: TrustSummary;
  /** How many tools are on, once that is known. */
  count?: string;
}

/** What a server is given, in plain words. */
export function Summary({ summary, count }: Props): ReactNode {
  const t = useText();
  const facts = [
    ...reachFacts(t, summary.reach),
    ...credentialFacts(t, summary),
    ...toolFacts(t, summary, count),
  ];
  return (
    <ul className="trust-summary" aria-label={t.trust.summary}>
      {facts.map(({ icon: Icon, says, items = [], warns }) => (
        <li key={says} className={warns ? "warns" : undefined}>
          <Icon />
          <p>
            {says}
            {items.map((item, index) => (
              <code key={index}>{item}</code>
            ))}
          </p>
        </li>
      ))}
    </ul>
  );
}
