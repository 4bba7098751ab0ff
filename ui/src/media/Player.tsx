import { Pause, Play } from "lucide-react";
import { type ReactNode, type SyntheticEvent, useRef, useState } from "react";

import { IconButton } from "../components/Button";
import { useText } from "../i18n/text";

const formatPosition = (seconds: number): string =>
  `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;

/** The web views' own controls differ, and WebKitGTK's lose their time line at this width. */
export function Player({ url, onError }: { url?: string; onError: () => void }): ReactNode {
  const t = useText();
  const audio = useRef<HTMLAudioElement>(null);
  const [{ paused, at, length }, setState] = useState({ paused: true, at: 0, length: 0 });
  const read = ({ currentTarget: it }: SyntheticEvent<HTMLAudioElement>): void =>
    setState({
      paused: it.paused,
      at: it.currentTime,
      length: Number.isFinite(it.duration) ? it.duration : 0,
    });
  return (
    <div className="row player" role="group" aria-label={t.media.sound}>
      <audio
        ref={audio}
        preload="metadata"
        src={url}
        onDurationChange={read}
        onTimeUpdate={read}
        onPlay={read}
        onPause={read}
        onError={onError}
      />
      <IconButton
        look="plain"
        icon={paused ? Play : Pause}
        label={paused ? t.media.play : t.media.pause}
        disabled={url === undefined}
        // A sound that cannot be played also fires `error`.
        onClick={() =>
          paused ? void audio.current?.play().catch(() => undefined) : audio.current?.pause()
        }
      />
      <input
        type="range"
        className="grow"
        aria-label={t.media.position}
        aria-valuetext={formatPosition(at)}
        max={length}
        step="any"
        value={at}
        onChange={(event) => {
          const wanted = event.target.valueAsNumber;
          setState({ paused, at: wanted, length });
          if (audio.current) audio.current.currentTime = wanted;
        }}
      />
      <span className="hint numeric fixed">
        {formatPosition(at)} / {formatPosition(length)}
      </span>
    </div>
  );
}
