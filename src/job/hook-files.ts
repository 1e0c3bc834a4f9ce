import path from 'node:path';
import { orUndefined } from '../system/errors.ts';
import { readOwnJson } from '../system/files.ts';
import { isFile } from '../system/paths.ts';
import type { SealedFiles } from './job.ts';

/* The files through which a run and the hooks in its worker talk to each other. Every hook call loads this module. */

/** What the hooks need beside the frozen plan. The file exists only while the worker runs. */
export interface HookContext {
  /** The root of the checkout. */
  root: string;
  snapshot: string;
  /** The paths of earlier violations, which the worker may put back. */
  standingViolations: string[];
  /** When the worker's time is up, in milliseconds since 1970. */
  deadline: number;
  /** Only in the sandbox, where the ledger cannot be asked. */
  sealed?: SealedFiles;
}

/** A forbidden write that the stop hook has put back. */
export interface PutBack {
  path: string;
  /** The file in the store with what had been written. Null for a removal. */
  keptIn: string | null;
}

const FILES = {
  context: 'briefing.json',
  /** Exists once the hooks that were activated for this run have been called. */
  activated: 'activated',
  /** Touched while the stop hook runs, so that the worker is not taken for idle. */
  heartbeat: 'pulse',
  putBack: 'put-back.json',
  stops: 'stops.json',
};

export function hookFile(runFolder: string, name: keyof typeof FILES): string {
  return path.join(runFolder, 'hooks', FILES[name]);
}

/** The worker can reach the file, so it may be anything. */
export function putBackByHook(runFolder: string): PutBack[] {
  const file = hookFile(runFolder, 'putBack');
  const readRecords = () => readOwnJson<PutBack[]>(file)?.filter((record) => typeof record.path === 'string');
  return (isFile(file) && orUndefined(readRecords)) || [];
}
