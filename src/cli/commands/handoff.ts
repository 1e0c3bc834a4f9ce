import { handoffOf } from '../../lead/handoff.ts';
import { EXIT, type ExitCode } from '../../system/errors.ts';
import type { CommonInput } from '../define.ts';
import { present } from '../output.ts';

export async function run({ run: name, json }: CommonInput & { run: string }): Promise<ExitCode> {
  present(json, await handoffOf(name), ({ text }) => text);
  return EXIT.ok;
}
