import { refuseNamedRunFromCopy } from '../../runs/workspace-check.ts';
import type { ExitCode } from '../../system/errors.ts';
import { type RecheckOptions, recheck } from '../../tasks/recheck.ts';
import type { CommonInput } from '../define.ts';
import { showWhenEnded } from '../waiting.ts';

export async function run({
  run: name,
  json,
  ...options
}: CommonInput & RecheckOptions & { run: string }): Promise<ExitCode> {
  await refuseNamedRunFromCopy(name);
  const { runId } = await recheck(name, options);
  return showWhenEnded(runId, json);
}
