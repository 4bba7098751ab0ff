// Deleting and undoing a chat of long tool results, against the turn that wrote it.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

import { onStage } from "./stage.mjs";
import { median } from "./support.mjs";
import { log } from "./texts.mjs";

const RUNS = 5;
const RESULTS = 100;
const RESULT_BYTES = 30_000;
const MAX_WAIT_MS = 100;

export const measureDeletion = () =>
  onStage(async (stage) => {
    let chats = 0;
    /** Each result has the chat's mark. */
    async function writeChat(results = RESULTS) {
      const mark = `mark${(chats += 1)}mark`;
      const calls = Array.from({ length: results }, (_, at) => {
        const text = `${mark}\n${log(RESULT_BYTES, chats * 1000 + at)}`;
        return { name: "read_file", arguments: { path: stage.home.write(`${at}.log`, text) } };
      });
      const { wall } = await stage.turn(calls, new RegExp(mark));
      return { mark, wall, id: await stage.latestChat() };
    }
    const isFound = async ({ mark }) =>
      JSON.parse((await stage.run(["sessions", "search", mark, "--json"])).stdout).hits.length > 0;
    async function remove(chat) {
      const { wall } = await stage.run(["sessions", "delete", chat.id, "--yes"]);
      assert.ok(!readFileSync(stage.home.path(".hermes/state.db")).includes(chat.mark));
      return wall;
    }

    // The deleted chat lies between others, so it shares its parts of the index.
    const times = { writing: [], deleting: [], undoing: [] };
    let kept;
    for (let round = 0; round < RUNS; round += 1) {
      const undone = await writeChat();
      const doomed = await writeChat();
      kept = await writeChat();
      times.writing.push(doomed.wall);
      times.deleting.push(await remove(doomed));
      times.undoing.push((await stage.run(["chat", "--lines", "-r", undone.id], "/undo\n")).wall);
      assert.deepEqual([await isFound(undone), await isFound(kept)], [false, true]);
    }

    const large = await writeChat(5 * RESULTS);
    const waits = [];
    let isDeleting = true;
    const deletion = stage.run(["sessions", "delete", large.id, "--yes"]);
    const ended = deletion.finally(() => (isDeleting = false));
    while (isDeleting) waits.push((await stage.run(["sessions", "rename", kept.id, "Kept"])).wall);
    await ended;

    const against = { baseline: "Writing it", unit: "ms", maxRatio: 1 };
    const theirs = median(times.writing);
    return [
      { work: "Deleting a chat of 3 MB of results", ours: median(times.deleting), theirs },
      { work: "Undoing it", ours: median(times.undoing), theirs },
      { work: "Deleting one of 15 MB", ours: (await deletion).wall, theirs: large.wall },
      {
        work: `The slowest of ${waits.length} commands that wrote meanwhile`,
        ours: Math.max(...waits),
        baseline: "The limit",
        theirs: MAX_WAIT_MS,
      },
    ].map((row) => ({ ...against, ...row }));
  });
