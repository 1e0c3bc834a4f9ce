import { awaitRunOrTask, countdown } from '../../flows/runtime/await-named.ts';
import { isBeingSolved } from '../../flows/runtime/task-locks.ts';
import { type RunOrTask, racersHereNamed } from '../../runs/find.ts';
import type { ExitCode } from '../../system/errors.ts';
import type { RunsInput } from '../define.ts';
import { findAll, presentEach } from '../several.ts';
import { untilInterrupted } from '../signals.ts';
import { presentAwaited, withSpinner } from '../waiting.ts';

/** In a file of its own, like `dispatch` and `status`: a lead calls these all the time, so they load nothing else. */
export function run({ runs, waitSeconds, json }: RunsInput & { waitSeconds?: number }): Promise<ExitCode> {
  return untilInterrupted(async (signal) => {
    const secondsLeft = countdown(waitSeconds);
    const wait = (named: RunOrTask) =>
      withSpinner((onProgress) => awaitRunOrTask(named, { waitSeconds: secondsLeft(), signal, onProgress }));

    // Once a race has ended, its name may stand for a winner, and the cancelled runs of the others are no failure.
    let all = await findAll(runs);
    const racers = runs.flatMap(racersHereNamed).filter(isBeingSolved);
    for (const task of racers) await wait({ task });
    if (racers.length > 0) all = await findAll(runs);

    return presentEach(all, json, async (named) => presentAwaited(await wait(named), json, named.task));
  });
}
