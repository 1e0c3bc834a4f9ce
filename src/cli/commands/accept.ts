import { refuseNamedRunFromCopy } from '../../runs/find.ts';
import { EXIT, type ExitCode, usageError } from '../../system/errors.ts';
import { displayName, plural } from '../../system/text.ts';
import { type AcceptOptions, acceptRun } from '../../tasks/accept.ts';
import { wantsCommit } from '../../tasks/commit-target.ts';
import type { RunsInput } from '../define.ts';
import { present, tell, warn } from '../output.ts';
import { presentEach } from '../several.ts';
import { committedView } from '../views/committed.ts';
import { observeFlow } from '../waiting.ts';

/** Several are accepted in order, so each is checked together with those before it. */
export async function run({ runs, json, ...options }: RunsInput & AcceptOptions): Promise<ExitCode> {
  if (runs.length > 1 && (options.branch !== undefined || options.message !== undefined))
    throw usageError('USAGE', '--branch and --message are for one task.', 'Accept each with a command of its own.');
  for (const name of runs) await refuseNamedRunFromCopy(name);

  let isInterrupted = false;
  return presentEach(runs, json, async (name) => {
    if (isInterrupted) return EXIT.stillRunning;
    const delivery = await observeFlow((observer) =>
      acceptRun(name, options, observer).finally(() => {
        isInterrupted = observer.signal?.aborted === true;
      }),
    );
    const { applied, commit, warnings } = delivery;

    present(json, delivery, wantsCommit(options) ? committedView : ({ report }) => report);
    warn(warnings);
    if (!json && commit === null && applied?.files.length)
      tell(
        `Changed ${plural(applied.files.length, 'file')} in ${displayName(applied.workspace)}. Nothing is committed.`,
      );
    return EXIT.ok;
  });
}
