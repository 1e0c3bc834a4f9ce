import { EXIT, type ExitCode } from '../../system/errors.ts';
import { reportRun } from '../../tasks/accept.ts';
import type { CommonInput } from '../define.ts';
import { present } from '../output.ts';

export async function run({ run: name, json }: CommonInput & { run: string }): Promise<ExitCode> {
  present(json, await reportRun(name), ({ report }) => report);
  return EXIT.ok;
}
