import { refuseNamedRunFromCopy } from '../../runs/find.ts';
import { EXIT, type ExitCode } from '../../system/errors.ts';
import { displayPath } from '../../system/paths.ts';
import { shellWord } from '../../system/text.ts';
import { draftRetry } from '../../tasks/retry.ts';
import type { RunInput } from '../define.ts';
import { present, tell, warn } from '../output.ts';

type RetryInput = RunInput & { note?: string; dispatch?: boolean; wait?: boolean };

export async function retry(input: RetryInput): Promise<ExitCode> {
  const { run, note, wait, json } = input;
  await refuseNamedRunFromCopy(run);
  const { path: contract } = await draftRetry(run, { note });

  if (!input.dispatch && !wait) {
    present(json, { contract }, () => contract);
    if (!json) tell(`Start it with: agentctl dispatch ${shellWord(displayPath(contract))} --wait`);
    return EXIT.ok;
  }

  const { dispatch } = await import('../../runs/dispatch.ts');
  const { awaitAndPresent } = await import('../waiting.ts');
  const { runId, status, attempt, warnings } = await dispatch(contract);
  if (!json) tell(`Started attempt ${attempt} from ${displayPath(contract)}`);
  if (wait) return awaitAndPresent(runId, json);

  warn(warnings);
  present(json, { contract, runId, status, attempt }, () => runId);
  if (!json) tell(`Wait for it with: agentctl await ${runId}`);
  return EXIT.ok;
}
