import path from 'node:path';
import { historyOf } from '../../../attempts/history.ts';
import { canWeakenTests, weakeningsIn } from '../../../checks/weakening.ts';
import type { Result } from '../../../evidence/result.ts';
import { holdsOf, TESTS_WEAKENED } from '../../../evidence/status.ts';
import { committedFile } from '../../../git/commit.ts';
import { changedBetween, renamesBetween } from '../../../git/history.ts';
import { type Conflict, insertNote } from '../../../ledger/pipeline/tasks.ts';
import type { RunRecord } from '../../../ledger/runs.ts';
import { provedResultOf } from '../../../runs/proof-under-review.ts';
import { unique } from '../../../system/collections.ts';
import { type Warning, warningsFrom } from '../../../system/errors.ts';
import { listSome } from '../../../system/text.ts';
import { describeRelease, releaseOf } from '../../../tasks/release-hold.ts';
import { testFileMatcher } from '../../../verdict/path-rules.ts';
import { describeWeakening, testOrCheckScriptMatcher, type WeakeningSign } from '../../../verdict/weakened-tests.ts';
import { runChecksAlone } from '../attempts.ts';
import { writeResolutionCheck } from '../contracts.ts';
import { runTaskOf, type SideTask } from '../names.ts';
import { provedRunOf } from '../proof.ts';
import type { StageWork } from '../stage-work.ts';

/* What holds a task's change back for a person: the proof, or where that is off, the text of its tests. */

export async function holdsOnChange(job: StageWork, base: string, head: string): Promise<Warning[]> {
  const proved = job.task.spec.checks.length > 0 ? provedRunOf(job.task) : undefined;
  if (proved !== undefined) return holdsOf(proved.result);
  return warningsFrom({ [TESTS_WEAKENED]: await weakeningBetween(job, base, head) });
}

/** Whether the review that has just passed releases the run's hold. If so, that is put on the task's record. */
export function recordRelease(job: StageWork, held: { run: RunRecord; result: Result }, sideTask?: SideTask): boolean {
  const { task } = job;
  const release = releaseOf(held.run, held.result, historyOf(runTaskOf(task, sideTask)));
  if (release === null) return false;

  const note = { action: 'release-hold', by: release.by, via: 'scheduler', text: describeRelease(release) } as const;
  insertNote({ taskId: task.id, version: task.version, ...note });
  return true;
}

/** Each side has been judged already. A test that either side has lost, or a hold against both, is the merger's doing. */
export async function holdsOnResolution(job: StageWork, conflict: Conflict, commit: string): Promise<Warning[]> {
  const run = mergerRunOf(job);
  const result = run && job.task.spec.checks.length > 0 ? provedResultOf(run) : undefined;
  if (run === undefined || result === undefined) {
    const weakening =
      (await weakeningBetween(job, conflict.theirs, commit)) && (await weakeningBetween(job, conflict.ours, commit));
    return warningsFrom({ [TESTS_WEAKENED]: weakening });
  }

  // The merger's own run was judged against the plan's side.
  const holds = holdsOf(result);
  if (holds.length > 0 && recordRelease(job, { run, result }, 'merge')) return [];

  const lost = testsLostByMerger(provedRunOf(job.task)?.result.proof, result.proof);
  if (lost.length > 0)
    return [
      {
        code: TESTS_WEAKENED,
        message: `These tests passed on one side of the merge, and no longer do: ${listSome(lost)}.`,
      },
    ];
  if (holds.length === 0) return [];

  const againstOurs = await runChecksAlone(job, writeResolutionCheck, 'merge', { proofBase: conflict.ours });
  if (!againstOurs.deliverable) return holds;
  return holdsOf(againstOurs).filter(({ code }) => holds.some((hold) => hold.code === code));
}

/** The task's own change explains what it does to the plan's tests, and its new tests must still be there. */
function testsLostByMerger(own: Result['proof'], merged: Result['proof']): string[] {
  // A resolution that leaves the plan's tests as they are may have had no baseline, but has surely added none.
  const kept = merged?.testFiles.length === 0 ? [] : merged?.added;
  if (!own?.added || !merged || !kept) return [];

  const lostIn = ({ broken, missing }: typeof own) => [...(broken ?? []), ...(missing ?? [])];
  const ofPlan = lostIn(merged).filter((name) => !lostIn(own).includes(name));
  return unique([...ofPlan, ...own.added.filter((name) => !kept.includes(name))]);
}

/** The run that resolved the latest conflict. */
export function mergerRunOf(job: StageWork): RunRecord | undefined {
  return job.runsSince(0, 'implementation', 'merge').findLast(({ deliverable }) => deliverable);
}

/**
 * Judged on the commits themselves. A run's own warning would also blame the task for what a refresh brought in, and
 * would miss a person's or a hook's edits.
 */
async function weakeningBetween(job: StageWork, from: string, to: string): Promise<string | null> {
  const { worktree, config, task } = job;
  const isTestFile = testFileMatcher({ config });
  const isScript = testOrCheckScriptMatcher({ config, contract: task.spec });
  const isEvidence = (file: string) => isTestFile(file) || isScript(path.posix.relative(task.spec.folder, file));
  const moved = new Set((await renamesBetween(worktree, from, to)).filter((pair) => pair.every(isTestFile)).flat());

  const signs: WeakeningSign[] = [];
  for (const file of await changedBetween(worktree, from, to)) {
    if (moved.has(file) || !(isEvidence(file) || canWeakenTests(file))) continue;

    const textIn = async (commit: string) => (await committedFile(worktree, commit, file))?.toString() ?? null;
    const change = { path: file, before: await textIn(from), after: await textIn(to) };
    signs.push(...weakeningsIn(change, isEvidence(file)).map((phrase) => ({ path: file, phrase })));
  }
  return describeWeakening(signs);
}
