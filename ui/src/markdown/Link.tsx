import { Image } from "lucide-react";
import type { ReactNode } from "react";

import { app } from "../engine/commands";
import { useText } from "../i18n/text";
import { runWithToast } from "../problems/report";

function externalUrl(written: string | undefined): URL | null {
  try {
    const url = new URL(written ?? "");
    return ["http:", "https:", "mailto:"].includes(url.protocol) ? url : null;
  } catch {
    return null;
  }
}

/** It has no `href`, so the web view can neither follow it, drag it nor look its host up. */
export function Link({ href, children }: { href?: string; children?: ReactNode }): ReactNode {
  const url = externalUrl(href);
  if (!url) return href?.startsWith("#user-content-fnref") ? null : children;
  const open = (event: { stopPropagation: () => void }): void => {
    // An image link may be inside another link.
    event.stopPropagation();
    runWithToast(app.openLink(url.href));
  };
  return (
    <span
      role="link"
      tabIndex={0}
      title={url.href}
      onClick={open}
      onKeyDown={(event) => {
        if (event.key === "Enter") open(event);
      }}
    >
      {children}
    </span>
  );
}

/** Loading an image could leak data through its URL, so it becomes a link that names its host. */
export function ImageLink({ src, alt }: { src?: string; alt?: string }): ReactNode {
  const t = useText();
  const host = externalUrl(src)?.host;
  return (
    <Link href={src}>
      <Image />
      {alt || t.chat.image}
      {host && ` (${host})`}
    </Link>
  );
}
