import { isDeepStrictEqual } from 'node:util';
import type { AvailableAction } from '../../flows/overview/actions.ts';
import { forAnyFolder } from '../../system/any-folder.ts';
import { AgentctlError, refusal, usageError } from '../../system/errors.ts';

export type OfferOn<Kind> = Extract<AvailableAction, { on: Kind }>;

export function refuseUnlessOffered(current: AvailableAction[], offer: AvailableAction, message: string): void {
  if (!current.some((other) => isDeepStrictEqual(other, offer)))
    throw refusal('WRONG_STATE', message, 'Look at it again.');
}

export function requireWords({ action }: AvailableAction, note: string | null): string {
  if (note === null) throw usageError('USAGE', `${action} needs words for the worker.`, 'Say what is to be done.');
  return note;
}

/** An error of `work` is shown on the board, so the commands that it names must work in any folder. */
export async function inProject<Value>(root: string, work: () => Promise<Value>): Promise<Value> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof AgentctlError)) throw error;
    const { code, message, hint } = forAnyFolder(error.toJSON(), { root });
    throw new AgentctlError(error.exitCode, code, message, hint);
  }
}
