import { EXIT, type ExitCode, usageError } from '../../system/errors.ts';
import { displayPath } from '../../system/paths.ts';
import { printable } from '../../system/text.ts';
import { type CheckByHandOptions, checkByHand } from '../../tasks/check-by-hand.ts';
import { takeOver } from '../../tasks/takeover.ts';
import type { CommonInput } from '../define.ts';
import { isTerminal, present, tell } from '../output.ts';
import { labelled } from '../views/style.ts';
import { takeoverView, waysOnForPerson } from '../views/takeover.ts';
import { awaitAndPresent } from '../waiting.ts';

interface Input extends CommonInput, CheckByHandOptions {
  task: string;
  check?: boolean;
  brief?: boolean;
}

export async function run({ task, json, check, brief, ...options }: Input): Promise<ExitCode> {
  if (check && brief) throw usageError('USAGE', '--check and --brief exclude each other.', 'Leave one out.');
  if (check) {
    const { runId, workspace } = await checkByHand(process.cwd(), task, options);
    if (!json) tell(`Checking your edits in ${displayPath(workspace)}, as run ${runId}.`);
    return awaitAndPresent(runId, json);
  }

  const [flag] = Object.keys(options);
  if (flag !== undefined) throw usageError('USAGE', `--${flag} goes with --check.`, 'Add --check, or leave it out.');

  const takeover = await takeOver(process.cwd(), task);
  const forAgent = printable(takeover.brief).trimEnd();
  // A pipe may lead to a person or to an agent.
  const forEither = () =>
    `${forAgent}\n\n## If you are a person\n\nThose rules are not for you.\n\n${labelled(waysOnForPerson(takeover))}`;
  present(json, takeover, () => (brief ? forAgent : isTerminal(process.stdout) ? takeoverView(takeover) : forEither()));
  return EXIT.ok;
}
