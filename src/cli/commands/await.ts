import { awaitRunOrTask, countdown } from '../../flows/runtime/await-named.ts';
import type { ExitCode } from '../../system/errors.ts';
import type { RunsInput } from '../define.ts';
import { findAll, presentEach } from '../several.ts';
import { untilInterrupted } from '../signals.ts';
import { presentAwaited, withSpinner } from '../waiting.ts';

/** In a file of its own, like `dispatch` and `status`: a lead calls these all the time, so they load nothing else. */
export function run({ runs, waitSeconds, json }: RunsInput & { waitSeconds?: number }): Promise<ExitCode> {
  return untilInterrupted(async (signal) => {
    const all = await findAll(runs);
    const secondsLeft = countdown(waitSeconds);

    return presentEach(all, json, async (named) => {
      const options = { waitSeconds: secondsLeft(), signal };
      const awaited = await withSpinner((onProgress) => awaitRunOrTask(named, { ...options, onProgress }));
      return presentAwaited(awaited, json, named.task);
    });
  });
}
