import { configOf } from '../flows/pipeline/projects.ts';
import { diffOfPlanTask } from '../flows/pipeline/views/task.ts';
import { getProject } from '../ledger/pipeline/projects.ts';
import type { PlanTask } from '../ledger/pipeline/task.ts';
import type { RunRecord } from '../ledger/runs.ts';
import { readDiff } from '../runs/log-and-diff.ts';
import { loadPlan } from '../runs/plan.ts';
import { escapePatch, readablePatchFile } from '../snapshot/patch-text.ts';
import { readTaskDiff } from '../tasks/current-work.ts';
import { testFileMatcher } from '../verdict/path-rules.ts';
import { type Diff, layOutDiff } from './diff-layout.ts';

const LARGEST_PATCH_BYTES = 8 * 1024 * 1024;

/** The sealed patch, verified. */
export async function runDiff({ id }: RunRecord): Promise<Diff> {
  const { modifiedFiles, patchArtifact } = await readDiff(id);
  const patch = patchArtifact === null ? '' : readablePatchFile(patchArtifact, LARGEST_PATCH_BYTES);
  return layOutDiff(escapePatch(patch), modifiedFiles, testFileMatcher(loadPlan(id)));
}

export async function taskDiff({ id }: RunRecord): Promise<Diff> {
  const { modifiedFiles, patch } = await readTaskDiff(id, LARGEST_PATCH_BYTES);
  return layOutDiff(patch, modifiedFiles, testFileMatcher(loadPlan(id)));
}

export async function planTaskDiff(task: PlanTask): Promise<Diff> {
  const { modifiedFiles, patch } = await diffOfPlanTask(task);
  const config = configOf(getProject(task.projectId));
  return layOutDiff(escapePatch(patch), modifiedFiles, testFileMatcher({ config }));
}
