import type { ExitCode } from '../../system/errors.ts';
import type { RunInput } from '../define.ts';
import { untilInterrupted } from '../signals.ts';
import { awaitWithSpinner, presentAwaited } from '../waiting.ts';

/** In a file of its own, like `dispatch` and `status`: a lead calls these all the time, so they load nothing else. */
export async function run({ run: name, waitSeconds, json }: RunInput & { waitSeconds?: number }): Promise<ExitCode> {
  return presentAwaited(await untilInterrupted((signal) => awaitWithSpinner(name, { waitSeconds, signal })), json);
}
