import { readOwnJson, writeAtomically } from '../../system/files.ts';
import { sha256 } from '../../system/hash.ts';
import { homePath } from '../../system/home.ts';

/** Why a plan, a phase or a long run waits for a person. Every flow says it in this shape. */
export interface Waiting<State extends string> {
  state: State;
  /** May hold a worker's words: untrusted. */
  reason: string;
  /** The command that goes on. */
  next: string;
  /** Differs from one stop to the next, so that a decision on an earlier stop is not applied to this one. */
  version: string;
}

const fileOf = (subject: string) => homePath('dismissed', `${sha256(subject).slice(0, 16)}.json`);

/** Records that a person has given up at this stop of `subject`. A later stop waits for them again. */
export function dismissStop(subject: string, { version }: Pick<Waiting<string>, 'version'>): void {
  writeAtomically(fileOf(subject), JSON.stringify({ version }));
}

export function isDismissed(subject: string, { version }: Pick<Waiting<string>, 'version'>): boolean {
  return readOwnJson<{ version: string }>(fileOf(subject))?.version === version;
}
