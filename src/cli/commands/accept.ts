import { refuseNamedRunFromCopy } from '../../runs/workspace-check.ts';
import { EXIT, type ExitCode } from '../../system/errors.ts';
import { type AcceptOptions, acceptRun } from '../../tasks/accept.ts';
import type { CommonInput } from '../define.ts';
import { present } from '../output.ts';
import { observeFlow } from '../waiting.ts';

export async function run({
  run: name,
  json,
  ...options
}: CommonInput & AcceptOptions & { run: string }): Promise<ExitCode> {
  await refuseNamedRunFromCopy(name);
  const delivery = await observeFlow((observer) => acceptRun(name, options, observer));
  present(json, delivery, ({ report }) => report);
  return EXIT.ok;
}
