import { EXIT, type ExitCode } from '../../system/errors.ts';
import { type AcceptOptions, acceptRun } from '../../tasks/accept.ts';
import type { CommonInput } from '../define.ts';
import { present } from '../output.ts';

export async function run({
  run: name,
  json,
  ...options
}: CommonInput & AcceptOptions & { run: string }): Promise<ExitCode> {
  present(json, await acceptRun(name, options), ({ report }) => report);
  return EXIT.ok;
}
