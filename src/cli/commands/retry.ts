import { dispatch } from '../../runs/dispatch.ts';
import { refuseNamedRunFromCopy } from '../../runs/workspace-check.ts';
import { EXIT, type ExitCode } from '../../system/errors.ts';
import { displayPath } from '../../system/paths.ts';
import { shellWord } from '../../system/text.ts';
import { draftRetry } from '../../tasks/retry.ts';
import type { CommonInput } from '../define.ts';
import { present, tell, warn } from '../output.ts';
import { showWhenEnded } from '../waiting.ts';

interface Input extends CommonInput {
  run: string;
  note?: string;
  dispatch?: boolean;
  wait?: boolean;
}

export async function run({ run: name, note, dispatch: shouldStart, wait, json }: Input): Promise<ExitCode> {
  await refuseNamedRunFromCopy(name);
  const { path: contract } = await draftRetry(name, { note });

  if (!shouldStart && !wait) {
    present(json, { contract }, () => contract);
    if (!json) tell(`Start it with: agentctl dispatch ${shellWord(displayPath(contract))} --wait`);
    return EXIT.ok;
  }

  const { runId, status, attempt, warnings } = await dispatch(contract);
  if (!json) tell(`Started attempt ${attempt} from ${displayPath(contract)}`);
  if (wait) return showWhenEnded(runId, json);

  warn(warnings);
  present(json, { contract, runId, status, attempt }, () => runId);
  if (!json) tell(`Wait for it with: agentctl await ${runId}`);
  return EXIT.ok;
}
