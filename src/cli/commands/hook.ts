import { type HookCall, runHook } from '../../hooks/hook.ts';
import { EXIT, type ExitCode } from '../../system/errors.ts';
import type { CommonInput } from '../define.ts';

export async function run(call: HookCall & CommonInput): Promise<ExitCode> {
  await runHook(call);
  return EXIT.ok;
}
