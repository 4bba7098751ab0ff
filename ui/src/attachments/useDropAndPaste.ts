import { type RefObject, useEffectEvent, useLayoutEffect, useState } from "react";

import { listen } from "../engine/events";
import { fileAddresses } from "./addresses";
import type { StagedAttachments } from "./useStagedAttachments";

/** WebKitGTK leaves a copied picture out of the paste event, and gives it only this way. */
async function copiedPictures(): Promise<File[]> {
  const items = (await navigator.clipboard.read()).filter((it) => it.types.includes("image/png"));
  return Promise.all(
    items.map(async (it) => new File([await it.getType("image/png")], "image.png")),
  );
}

/** Attaches what is dropped on the window or pasted into `box`. True while files hover. */
export function useDropAndPaste(
  stage: StagedAttachments,
  box: RefObject<HTMLTextAreaElement | null>,
): boolean {
  const [hovering, setHovering] = useState(false);
  const addPaths = useEffectEvent(stage.addPaths);
  const addFiles = useEffectEvent(stage.addFiles);

  useLayoutEffect(() => {
    /**
     * WebKitGTK reports a paste of files without naming them, and then inserts their paths as text.
     */
    let pastingFiles = false;
    const take = (event: Event, data: DataTransfer | null): void => {
      const plain = data?.getData("text/plain") ?? "";
      const addresses = fileAddresses(data?.getData("text/uri-list") || plain);
      // Office programs offer a picture of the copied cells beside their text.
      const isText = plain !== "" && data?.types.includes("text/html");
      if (addresses.length > 0) addPaths(addresses);
      else if (data?.files.length && !isText) addFiles([...data.files]);
      else return;
      event.preventDefault();
    };
    const onPaste = (event: ClipboardEvent): void => {
      const data = event.clipboardData;
      take(event, data);
      const hidden = !event.defaultPrevented && !data?.getData("text/plain");
      pastingFiles = hidden && data?.types.includes("text/uri-list") === true;
      // A refusal means that there is no picture to paste.
      if (hidden) copiedPictures().then(addFiles, () => undefined);
    };
    const onDrop = (event: DragEvent): void => {
      setHovering(false);
      take(event, event.dataTransfer);
    };
    // WebKitGTK hides a file's address from `paste` and `drop`. It shows only in `beforeinput`.
    const onBeforeInput = (event: InputEvent): void => {
      const pasted = event.inputType === "insertFromPaste";
      if (!pasted && event.inputType !== "insertFromDrop") return;
      const files = fileAddresses(event.data ?? "", pasted && pastingFiles);
      if (files.length === 0) return;
      event.preventDefault();
      addPaths(files);
    };
    const onDragOver = (event: DragEvent): void => {
      const types = event.dataTransfer?.types ?? [];
      if (!types.includes("Files") && !types.includes("text/uri-list")) return;
      setHovering(true);
      if (event.target !== box.current) event.preventDefault();
    };
    const onDragLeave = (event: DragEvent): void => {
      if (!event.relatedTarget) setHovering(false);
    };

    const listening = new AbortController();
    const { signal } = listening;
    box.current?.addEventListener("paste", onPaste, { signal });
    box.current?.addEventListener("beforeinput", onBeforeInput, { signal });
    window.addEventListener("drop", onDrop, { signal });
    window.addEventListener("dragover", onDragOver, { signal });
    window.addEventListener("dragleave", onDragLeave, { signal });
    const stop = listen((event) => {
      if (event.kind !== "files_dropped") return;
      setHovering(false);
      // A link from a browser arrives this way too.
      addPaths(event.paths.filter((path) => !/^https?:/.test(path)));
    });
    return () => {
      listening.abort();
      stop();
    };
  }, [box]);

  return hovering;
}
