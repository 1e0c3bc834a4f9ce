import { EXIT, type ExitCode } from '../../system/errors.ts';
import { printable } from '../../system/text.ts';
import { takeOver } from '../../tasks/takeover.ts';
import type { CommonInput } from '../define.ts';
import { present } from '../output.ts';

export async function run({ task, json }: CommonInput & { task: string }): Promise<ExitCode> {
  present(json, await takeOver(process.cwd(), task), ({ brief }) => printable(brief).trimEnd());
  return EXIT.ok;
}
