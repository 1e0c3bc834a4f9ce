import type { Activity } from '../../job/activity.ts';
import { awaitRun } from '../../runs/await.ts';
import type { RunSummary } from '../../runs/status.ts';
import type { ExitCode } from '../../system/errors.ts';
import { oneLine } from '../../system/text.ts';
import type { CommonInput } from '../define.ts';
import { print, tell } from '../output.ts';
import { untilInterrupted } from '../signals.ts';
import { describeStage } from '../views/runs.ts';
import { style } from '../views/style.ts';
import { presentAwaited } from '../waiting.ts';

interface Input extends CommonInput {
  run: string;
}

export async function run({ run: name, json }: Input): Promise<ExitCode> {
  let isFirstLook = true;

  const onProgress = (summary: RunSummary, activity: Activity[]) => {
    if (isFirstLook && summary.finishedAt === null) {
      tell(
        `Watching run ${summary.runId} (${oneLine(summary.title)}). ${describeStage(summary)}. Ctrl-C leaves it running.`,
      );
    }
    isFirstLook = false;

    for (const { at, text } of activity) {
      const time = new Date(at).toTimeString().slice(0, 8);
      // Standard output has room for only one JSON value, the result.
      if (json) tell(`${time} ${text}`);
      else print(`${style.dim(time)} ${oneLine(text)}`);
    }
  };

  const awaited = await untilInterrupted((signal) =>
    awaitRun(name, { waitSeconds: Number.POSITIVE_INFINITY, signal, onProgress }),
  );
  if (!json) print('');
  return presentAwaited(awaited, json);
}
