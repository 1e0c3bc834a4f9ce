import path from 'node:path';
import { readOwnJson } from '../system/files.ts';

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

export function putBackByHook(runFolder: string): PutBack[] {
  return readOwnJson<PutBack[]>(hookFile(runFolder, 'putBack')) ?? [];
}
