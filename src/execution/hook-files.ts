import fs from 'node:fs';
import path from 'node:path';
import { readOwnJson, writeAtomically } from '../system/files.ts';

/* What a run and the hooks in its worker tell each other, in the run's folder. Every hook loads this file. */

/** What the hooks need beside the frozen plan. It exists only while the worker runs. */
export interface Briefing {
  /** The workspace, or its mirror. */
  root: string;
  snapshot: string;
  /** The paths that the worker may put back. */
  standingViolations: string[];
  /** When the worker's time is up, in milliseconds since 1970. */
  deadline: number;
}

const FILES = {
  briefing: 'briefing.json',
  /** The hooks that were activated for this run have been called. */
  activated: 'activated',
  /** Touched while the stop hook runs. */
  pulse: 'pulse',
  /** The forbidden writes that the stop hook has put back. */
  putBack: 'put-back.json',
  stops: 'stops.json',
};

export function hookFile(runFolder: string, name: keyof typeof FILES): string {
  return path.join(runFolder, 'hooks', FILES[name]);
}

export function readBriefing(runFolder: string): Briefing | undefined {
  return readOwnJson<Briefing>(hookFile(runFolder, 'briefing'));
}

export async function whileBriefed<Value>(
  runFolder: string,
  briefing: Briefing,
  work: () => Promise<Value>,
): Promise<Value> {
  writeAtomically(hookFile(runFolder, 'briefing'), JSON.stringify(briefing), { durable: false });
  try {
    return await work();
  } finally {
    fs.rmSync(hookFile(runFolder, 'briefing'), { force: true });
  }
}

export function msSincePulse(runFolder: string): number {
  return Date.now() - (fs.statSync(hookFile(runFolder, 'pulse'), { throwIfNoEntry: false })?.mtimeMs ?? 0);
}
