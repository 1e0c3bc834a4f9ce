import fs from 'node:fs';
import { type Briefing, readBriefing } from '../../execution/hook-files.ts';
import { loadPlan, type RunPlan, runPath } from '../../runs/plan.ts';
import { loadSnapshot } from '../../snapshot/manifests.ts';
import type { Snapshot } from '../../snapshot/snapshot.ts';

/** A run whose worker is at work. */
export interface GuardedRun extends Briefing {
  plan: RunPlan;
  folder: string;
  /** The workspace as the run found it. Read when first asked for, since it can be large. */
  baseline(): Snapshot;
}

export function isRunOfThisHome(runId: string): boolean {
  return /^\w+$/.test(runId) && fs.existsSync(runPath(runId, 'plan.json'));
}

/** Null before its worker has started, and after it has ended. */
export function guardedRun(runId: string): GuardedRun | null {
  const folder = runPath(runId);
  const briefing = readBriefing(folder);
  if (briefing === undefined) return null;

  let snapshot: Snapshot | undefined;
  return { ...briefing, plan: loadPlan(runId), folder, baseline: () => (snapshot ??= loadSnapshot(briefing.snapshot)) };
}
