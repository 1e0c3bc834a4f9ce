import type { ExitCode } from '../../system/errors.ts';
import type { CommonInput } from '../define.ts';
import { untilInterrupted } from '../signals.ts';
import { awaitInView, presentAwaited } from '../waiting.ts';

interface Input extends CommonInput {
  run: string;
  waitSeconds?: number;
}

export async function run({ run: name, waitSeconds, json }: Input): Promise<ExitCode> {
  return presentAwaited(await untilInterrupted((signal) => awaitInView(name, { waitSeconds, signal })), json);
}
