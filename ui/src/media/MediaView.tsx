import { convertFileSrc } from "@tauri-apps/api/core";
import { Download, FolderOpen, ImageOff } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";

import { Button, IconButton } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { media } from "../engine/commands";
import type { Media, MediaId } from "../engine/protocol";
import { useText } from "../i18n/text";
import { translateProblem } from "../i18n/wording";
import { runWithToast } from "../problems/report";
import { Player } from "./Player";

const mediaUrl = (id: MediaId): string => convertFileSrc(id, "media");

/** A cached picture or sound. It is fetched by its id: no path or text ever names what is shown. */
export function MediaView({ item, name }: { item: Media; name?: string }): ReactNode {
  const { id, kind } = item;
  if (kind.type === "audio") return <Sound id={id} />;
  return <Picture id={id} name={name} width={kind.width} height={kind.height} />;
}

interface PictureProps {
  id: MediaId;
  name?: string;
  width: number;
  height: number;
}

function Picture({ id, name, width, height }: PictureProps): ReactNode {
  const t = useText();
  const [state, setState] = useState<"inline" | "enlarged" | "missing">("inline");
  const title = name ?? t.attachments.picture;
  const size = `${width} × ${height}`;
  const image = { src: mediaUrl(id), alt: title, width, height, draggable: false };
  if (state === "missing") {
    return (
      <p className="row hint">
        <ImageOff />
        {translateProblem(t.problems, { code: "media_missing" })[0]}
      </p>
    );
  }
  return (
    <figure className="framed media">
      <button aria-label={t.media.enlarge(title)} onClick={() => setState("enlarged")}>
        <img
          {...image}
          loading="lazy"
          // Its box is known before it loads, so the transcript does not jump.
          style={{ width: Math.min(width, 400, (240 * width) / height) }}
          onError={() => setState("missing")}
        />
      </button>
      <Caption id={id} text={name ?? size} />
      {state === "enlarged" && (
        <Dialog wide title={title} onClose={() => setState("inline")}>
          <div className="stack enlarged">
            <img {...image} />
            <div className="actions">
              <span className="hint numeric grow">{size}</span>
              <Button icon={FolderOpen} onClick={() => runWithToast(media.reveal(id))}>
                {t.media.reveal}
              </Button>
              <Button icon={Download} onClick={() => runWithToast(media.save(id))}>
                {t.common.save}
              </Button>
            </div>
          </div>
        </Dialog>
      )}
    </figure>
  );
}

type Playing = { state: "loading" } | { state: "ready"; url: string } | { state: "unplayable" };

function Sound({ id }: { id: MediaId }): ReactNode {
  const t = useText();
  const [sound, setSound] = useState<Playing>({ state: "loading" });

  // WebKitGTK's player cannot load a custom URL scheme, so it is given a blob.
  useEffect(() => {
    const made = fetch(mediaUrl(id))
      .then((response) => response.blob())
      .then((bytes) => URL.createObjectURL(bytes));
    let wanted = true;
    made.then(
      (url) => wanted && setSound({ state: "ready", url }),
      () => wanted && setSound({ state: "unplayable" }),
    );
    return () => {
      wanted = false;
      made.then(
        (url) => URL.revokeObjectURL(url),
        () => undefined,
      );
    };
  }, [id]);

  return (
    <figure className="framed media sound">
      {sound.state === "unplayable" ? (
        <p className="hint">{t.media.unplayable}</p>
      ) : (
        <Player
          url={sound.state === "ready" ? sound.url : undefined}
          onError={() => setSound({ state: "unplayable" })}
        />
      )}
      <Caption id={id} text={t.media.sound} />
    </figure>
  );
}

function Caption({ id, text }: { id: MediaId; text: string }): ReactNode {
  const t = useText();
  return (
    <figcaption>
      <span className="hint numeric truncate grow">{text}</span>
      <IconButton
        small
        icon={Download}
        label={t.common.save}
        onClick={() => runWithToast(media.save(id))}
      />
      <IconButton
        small
        icon={FolderOpen}
        label={t.media.reveal}
        onClick={() => runWithToast(media.reveal(id))}
      />
    </figcaption>
  );
}
