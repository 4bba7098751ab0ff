// `text_to_speech` with the real Piper and one of its published voices.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { test } from "node:test";

import { repository } from "../support/programs.mjs";
import { mediaIn, withTools } from "../support/tool-calls.mjs";

const VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx";

function installPiper() {
  const venv = join(repository, ".tools", "piper");
  const bin = join(venv, "bin");
  const voice = join(venv, VOICE);
  if (!existsSync(voice)) {
    execFileSync("python3", ["-m", "venv", venv]);
    execFileSync(join(bin, "pip"), ["install", "-q", "piper-tts==1.8.0", "huggingface_hub"]);
    for (const file of [`${VOICE}.json`, VOICE]) {
      execFileSync(join(bin, "hf"), [
        "download",
        "rhasspy/piper-voices",
        file,
        "--local-dir",
        venv,
      ]);
    }
  }
  return { bin, voice };
}

test("Piper speaks every line of a text", async (t) => {
  const { bin, voice } = installPiper();
  const config = `tts: {provider: piper, piper: {voice: ${JSON.stringify(voice)}}}`;
  const env = () => ({ PATH: bin + delimiter + process.env.PATH });
  await withTools(t, { config, env }, async (call) => {
    const samplesOf = async (text) => {
      const result = await call("text_to_speech", { text });
      assert.match(result, /^MEDIA:.*\.wav$/);
      const decode = ["-v", "error", "-i", mediaIn(result)[0], "-ar", "8000", "-f", "u8", "-"];
      return execFileSync("ffmpeg", decode);
    };
    const line = "The café opens at nine.\n";
    const once = await samplesOf(line);
    const thrice = await samplesOf(line.repeat(3));
    assert.ok(once.some((level) => level > 160) && thrice.length > 2 * once.length);
  });
});
