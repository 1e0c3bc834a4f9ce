import { refuseNamedRunFromCopy } from '../../runs/find.ts';
import { EXIT, type ExitCode, toAgentctlError, usageError } from '../../system/errors.ts';
import { displayName, plural, shellWord } from '../../system/text.ts';
import { type AcceptOptions, acceptRun } from '../../tasks/accept.ts';
import { wantsCommit } from '../../tasks/commit-target.ts';
import type { Delivery } from '../../tasks/delivery.ts';
import type { CommonInput } from '../define.ts';
import { print, printJson, reportError, tell, warn } from '../output.ts';
import { committedView } from '../views/committed.ts';
import { observeFlow } from '../waiting.ts';

/** Several are accepted in order, up to the first that is refused. Each is checked together with those before it. */
export async function run({
  runs,
  json,
  ...options
}: CommonInput & AcceptOptions & { runs: string[] }): Promise<ExitCode> {
  const isOne = runs.length === 1;
  if (!isOne && (options.branch !== undefined || options.message !== undefined))
    throw usageError('USAGE', '--branch and --message are for one task.', 'Accept each with a command of its own.');
  for (const name of runs) await refuseNamedRunFromCopy(name);

  const accepted: Delivery[] = [];
  for (const [index, name] of runs.entries()) {
    try {
      const delivery = await observeFlow((observer) => acceptRun(name, options, observer));
      accepted.push(delivery);
      if (json) warn(delivery.warnings);
      else show(delivery, options);
    } catch (cause) {
      if (isOne) throw cause;
      const error = toAgentctlError(cause);
      const remaining = runs.slice(index);
      if (json) printJson({ runs: accepted, remaining, error });
      else reportError(error, false);
      tell(`Still to do: ${remaining.map(shellWord).join(' ')}`);
      return error.exitCode;
    }
  }
  if (json) printJson(isOne ? accepted[0] : { runs: accepted });
  return EXIT.ok;
}

function show(delivery: Delivery, options: AcceptOptions): void {
  const { applied, commit, report, warnings } = delivery;
  print(wantsCommit(options) ? committedView(delivery) : report);
  warn(warnings);
  if (commit === null && applied?.files.length)
    tell(`Changed ${plural(applied.files.length, 'file')} in ${displayName(applied.workspace)}. Nothing is committed.`);
}
